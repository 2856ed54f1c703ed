import type { Decision } from "../rules/decide.js";
import { ownerOf } from "../rules/identity.js";
import { groupBy, unique } from "../support/collections.js";
import type { Entry, Lineage } from "./schema.js";

/** A published entry as it is stored under a new decision. */
export function withStorage(entry: Entry, { storage, reason }: Pick<Decision, "storage" | "reason">): Entry {
  const shipped = storage === "copy" ? entry.license.shipped : [];
  const upstream = storage === "copy" ? entry.license.upstream : undefined;
  return { ...entry, storage, shard: undefined, license: { ...entry.license, reason, shipped, upstream } };
}

/** What an entry was called, once it has this id and path. A skill that has moved back is not its own former self. */
export function lineageOf(entry: Entry, id: string, path: string): Lineage {
  const before = (earlier: string[] | undefined, last: string, now: string): string[] | undefined => {
    const all = unique([...(earlier ?? []), last]).filter((each) => each !== now);
    return all.length > 0 ? all : undefined;
  };
  return { formerIds: before(entry.formerIds, entry.id, id), formerPaths: before(entry.formerPaths, entry.path, path) };
}

/** Returns what makes an entry depend on others: its owner, its family, and the owner of its original. */
export function tiesOf({
  repository,
  family,
  provenance,
}: Pick<Entry, "repository" | "family" | "provenance">): string[] {
  const source = provenance.kind === "derived" ? provenance.upstream : undefined;
  const owners = [repository, ...(source ? [source] : [])].map((name) => `owner ${ownerOf(name).toLowerCase()}`);
  return [...owners, ...(family ? [`family ${family}`] : [])];
}

/**
 * Returns the earlier entry that each later one continues, and none of them twice. A new skill can have the id of one
 * that has moved away from its path, so the entries that have moved choose first.
 */
export function continuations(before: Entry[], after: Entry[]): Map<Entry, Entry> {
  const unclaimed = new Map(before.map((entry) => [entry.id, entry]));
  const continued = new Map<Entry, Entry>();
  const claim = (entry: Entry, ids: string[]): void => {
    const [earlier] = ids.flatMap((id) => unclaimed.get(id) ?? []);
    if (!earlier || continued.has(entry)) return;
    unclaimed.delete(earlier.id);
    continued.set(entry, earlier);
  };
  const moved = after.filter(({ formerIds }) => formerIds);
  for (const entry of moved) {
    const known = unclaimed.get(entry.id)?.formerIds ?? [];
    if (entry.formerIds?.every((id) => known.includes(id))) claim(entry, [entry.id]);
  }
  for (const entry of moved) claim(entry, entry.formerIds?.toReversed() ?? []);
  for (const entry of after) claim(entry, [entry.id]);
  return continued;
}

interface Listed {
  id: string;
  language: string;
  family?: string | undefined;
  possibleTranslations?: string[] | undefined;
}

/** Gives each entry the ids of its family's entries in other languages. An entry without a family keeps those that are left. */
export function withTranslations<Entry extends Listed>(entries: Entry[]): Entry[] {
  const ids = new Set(entries.map(({ id }) => id));
  const byFamily = groupBy(entries, ({ family }) => family);
  return entries.map((entry) => {
    const relatives = (byFamily.get(entry.family) ?? []).filter(({ language }) => language !== entry.language);
    const others = entry.family
      ? relatives.map(({ id }) => id)
      : (entry.possibleTranslations ?? []).filter((id) => ids.has(id));
    return { ...entry, possibleTranslations: others.length > 0 ? others : undefined };
  });
}
