import { posix } from "node:path";
import { type CandidateFacts, type Decision, NO_OVERRIDES, type TextFacts } from "../rules/decide.js";
import { ownerOf } from "../rules/identity.js";
import { type LicenseReason, reasonWithoutGrant } from "../rules/license/terms.js";
import { OWN } from "../rules/provenance/provenance.js";
import type { RemovalMode } from "../rules/removal/list.js";
import { unique } from "../support/collections.js";
import type { Entry, Lineage } from "./schema.js";

/** What a published entry says of its own text. An entry is never measured again at the same pin. */
export function textFactsOfEntry({ bytes, language, license, shares }: Entry): TextFacts {
  const licenses = license.declared ? license.declared.split("; ") : [];
  return { bytes, problem: null, language, licenses, shares, forbidsCopying: false, source: null };
}

/**
 * An entry of a later release may have a reason that this one does not know. It is a pointer either way.
 * A copy that has turned out to be another's stays one only if no file outside its folder granted it.
 */
export function termsOfEntry({ license, path }: Entry, provenance = OWN): NonNullable<CandidateFacts["terms"]> {
  const isHostsGrant = license.files.some((file) => !file.path.startsWith(`${posix.dirname(path)}/`));
  if (license.reason === "open" && provenance.kind !== "own" && isHostsGrant && !license.upstream)
    return { reason: reasonWithoutGrant(provenance), spdx: null };
  return { reason: license.reason as LicenseReason, spdx: license.spdx };
}

/** A published entry as a candidate, so that it can be decided again under a new removal request. */
export function factsOfEntry(entry: Entry, removal: RemovalMode | undefined): CandidateFacts {
  return {
    path: entry.path,
    repository: { state: "public", fork: false, licenseHint: null },
    text: textFactsOfEntry(entry),
    fetchRejection: null,
    terms: termsOfEntry(entry),
    isTaggedClosed: false,
    holdsSecret: entry.license.reason === "holds-secret",
    isReference: false,
    isPublished: true,
    removal,
    removalInPackage: undefined,
    overrides: NO_OVERRIDES,
  };
}

/** A published entry as it is stored under a new decision. */
export function withStorage(entry: Entry, { storage, reason }: Pick<Decision, "storage" | "reason">): Entry {
  const shipped = storage === "copy" ? entry.license.shipped : [];
  const upstream = storage === "copy" ? entry.license.upstream : undefined;
  return { ...entry, storage, license: { ...entry.license, reason, shipped, upstream } };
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
