import type { RemovalList } from "../../format/removals/list.js";
import type { RemovedTextMatch } from "../../format/removals/removed-text.js";
import { withoutDropped, withoutDroppedSource } from "../../format/removals/scrub.js";
import type { Candidate, Entry } from "../../format/schema.js";
import { readCandidates, type Version } from "../../format/version.js";
import type { SkillRef } from "../../rules/target.js";

/** What one request covers in one version. */
export interface RemovalImpact {
  /** Entries that must go: they are covered, or their package holds dropped text. */
  gone: Entry[];
  /** Copies that must become pointers. */
  demoted: Entry[];
  /** Every entry that it covers, whatever must be done about it. */
  entries: Entry[];
  /** The blob of each candidate that it covers, by id. */
  candidates: Map<string, string>;
  /** Ids that may no longer be named. */
  unnamed: Set<string>;
  /** Whether the version is not yet as the request wants it. */
  needsRedaction: boolean;
}

/** `traces` are the certain ones of this request, by entry id. */
export async function measureImpact(
  version: Version,
  list: RemovalList,
  traces: Map<string, RemovedTextMatch[]>,
): Promise<RemovalImpact> {
  const { entries: all, missing, base } = version.manifest;
  const modeOf = (entry: Entry): string | undefined => list.modeOf(entry) ?? traces.get(entry.id)?.[0]?.as;
  const entries = all.filter(modeOf);
  const gone = entries.filter((entry) => modeOf(entry) === "drop");
  const demoted = entries.filter((entry) => modeOf(entry) === "pointer" && entry.storage === "copy");
  const candidates = new Map(entries.map(({ id, blob }) => [id, blob]));
  const droppedEntries = new Set(gone.filter((entry) => list.modeOf(entry)).map(({ id }) => id));
  const unnamed = new Set(droppedEntries);
  const modeOfCandidate = (each: Candidate): string | undefined =>
    droppedEntries.has(each.duplicateOf ?? "") && each.originalBecause !== "contains-it" ? "drop" : list.modeOf(each);
  for await (const candidate of readCandidates(version)) {
    const mode = modeOfCandidate(candidate);
    if (mode) candidates.set(candidate.id, candidate.blob);
    if (mode === "drop") unnamed.add(candidate.id);
  }
  for (const id of base?.deadPins ?? []) if (list.modeOfKeys([`id ${id}`]) === "drop") unnamed.add(id);
  const isDropped = (place: SkillRef): boolean => list.modeOf(place) === "drop";
  const isNamedElsewhere =
    withoutDropped(missing, isDropped).length < missing.length ||
    all.some((entry) => withoutDroppedSource(entry, isDropped) !== entry);
  return {
    gone,
    demoted,
    entries,
    candidates,
    unnamed,
    needsRedaction: gone.length + demoted.length + unnamed.size > 0 || isNamedElsewhere,
  };
}
