import { continuations } from "../format/entry-facts.js";
import { describeLicense, describeOutcome, NO_REASON } from "../format/reasons.js";
import { shippedRulings } from "../format/removals/shipped.js";
import type { Candidate, Entry } from "../format/schema.js";
import { readCandidates, readVersion, type Version } from "../format/version.js";
import { describeProvenance } from "../rules/provenance/provenance.js";

export interface Change {
  change:
    | "added"
    | "dropped"
    | "gone"
    | "moved"
    | "edited"
    | "re-pinned"
    | "license"
    | "storage"
    | "language"
    | "credit"
    | "renamed";
  id: string;
  repository: string;
  path: string;
  from: string | null;
  to: string | null;
  reason: string;
}

export interface Difference {
  from: string;
  to: string;
  unchanged: number;
  changes: Change[];
}

/** What differs between two versions, each change with its reason. */
export async function diff(olderPath: string, newerPath: string): Promise<Difference> {
  const older = await readVersion(olderPath);
  const newer = await readVersion(newerPath);
  const continued = continuations(older.manifest.entries, newer.manifest.entries);
  const claimed = new Set(continued.values());
  const byName = matcher(older.manifest.entries.filter((entry) => !claimed.has(entry)));
  const pairs = newer.manifest.entries.map((entry) => ({
    before: continued.get(entry) ?? byName(entry),
    after: entry,
  }));
  const carried = new Set(pairs.map(({ before }) => before));
  const dropped = older.manifest.entries.filter((entry) => !carried.has(entry));
  const added = pairs.filter(({ before }) => !before).map(({ after }) => after);
  const wasBefore = await candidatesFor(older, added);
  const isNow = await candidatesFor(newer, dropped);
  const rulings = await shippedRulings(newer.folder);
  const deadPins = new Set(newer.manifest.base?.deadPins);

  const { name, base, tombstones } = newer.manifest;
  const leaving = (entry: Entry): Change => {
    if (rulings.drops(entry) || tombstones.some(({ id }) => id === entry.id))
      return change("dropped", entry, "it was removed on request");
    if (deadPins.has(entry.id) && base?.refreshed)
      return change("gone", entry, "it is nowhere at its repository's HEAD");
    if (deadPins.has(entry.id)) return change("dropped", entry, "its pinned commit can no longer be had");
    const candidate = isNow.get(entry);
    return change(
      "dropped",
      entry,
      candidate ? describeOutcome(candidate) : `it is not among the candidates of ${name}`,
    );
  };
  const whyAdded = (entry: Entry): string => {
    if (entry.includedBecause) return `the curator included it: ${entry.includedBecause}`;
    const candidate = wasBefore.get(entry);
    return candidate ? `in ${older.manifest.name} it was left out as ${candidate.outcome}` : "it is newly found";
  };
  const altered = pairs.flatMap(({ before, after }) =>
    before ? [changesOf(before, after, deadPins.has(after.id))] : [],
  );
  return {
    from: titleOf(older, newer),
    to: titleOf(newer, older),
    unchanged: altered.filter((changes) => changes.length === 0).length,
    changes: [
      ...added.map((entry) => change("added", entry, whyAdded(entry))),
      ...dropped.map(leaving),
      ...altered.flat(),
    ],
  };
}

/** Two revisions of one version have the same name. */
function titleOf({ manifest }: Version, other: Version): string {
  const { name, revision } = manifest;
  return name === other.manifest.name && revision !== other.manifest.revision ? `${name} revision ${revision}` : name;
}

function changesOf(before: Entry, after: Entry, pinDied: boolean): Change[] {
  const content = before.digest === after.digest ? "the package is the same" : "the package changed";
  const aspects: [Change["change"], (entry: Entry) => string | null, string][] = [
    ["moved", ({ path }) => path, content],
    [
      "edited",
      ({ digest }) => digest,
      before.blob === after.blob ? "a file beside SKILL.md changed" : "SKILL.md changed",
    ],
    [
      "re-pinned",
      ({ commit }) => commit,
      `${pinDied ? "the old commit can no longer be had" : "HEAD moved"}; ${content}`,
    ],
    ["license", ({ license }) => license.spdx, describeLicense(after)],
    ["storage", ({ storage }) => storage, describeLicense(after)],
    [
      "language",
      ({ language }) => language,
      after.languageEvidence.basis === "curator"
        ? `the curator relabelled it: ${after.relabelledBecause ?? NO_REASON}`
        : "it was measured anew",
    ],
    [
      "credit",
      creditOf,
      after.recreditedBecause
        ? `the curator corrected it: ${after.recreditedBecause}`
        : describeProvenance(after.provenance),
    ],
    ["renamed", ({ repository }) => repository, "the repository was renamed or transferred"],
  ];
  return aspects
    .filter(([, of]) => of(before) !== of(after))
    .map(([kind, of, reason]) => ({ ...change(kind, after, reason), from: of(before), to: of(after) }));
}

function creditOf({ provenance: { kind, relation, upstream, original }, recreditedBecause }: Entry): string {
  const source = [upstream, original?.path].filter(Boolean).join("/");
  return `${relation ?? kind}${source && ` of ${source}`}${recreditedBecause ? ", by the curator's word" : ""}`;
}

function change(kind: Change["change"], { id, repository, path }: Entry, reason: string): Change {
  return { change: kind, id, repository, path, from: null, to: null, reason };
}

/** By id, which rests on the repository's number; by name where either side has no number. */
function matcher(entries: Entry[]): (skill: Entry | Candidate) => Entry | undefined {
  const nameOf = (skill: Entry | Candidate): string =>
    `${skill.repository.toLowerCase()}/${skill.path} ${skill.generation ?? 0}`;
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const byName = new Map(entries.map((entry) => [nameOf(entry), entry]));
  return (skill) => {
    const named = byName.get(nameOf(skill));
    const [same] = [skill.id, ...(skill.formerIds ?? [])].flatMap((id) => byId.get(id) ?? []);
    return same ?? (named?.repositoryId === null || skill.repositoryId === null ? named : undefined);
  };
}

async function candidatesFor(version: Version, entries: Entry[]): Promise<Map<Entry, Candidate>> {
  const counterpart = matcher(entries);
  const found = new Map<Entry, Candidate>();
  for await (const candidate of readCandidates(version)) {
    const entry = counterpart(candidate);
    if (entry) found.set(entry, candidate);
  }
  return found;
}
