import { withoutDropped, withoutDroppedSource } from "../../format/removals/scrub.js";
import type { Entry } from "../../format/schema.js";
import { readCandidates, type Version } from "../../format/version.js";
import { isDrop, type RemovalMode, strictestMode } from "../../rules/removal/list.js";
import type { RemovalPolicy } from "../../rules/removal/policy.js";
import { keysOfTarget } from "../../rules/target.js";

/** What one request covers in one version. */
export interface RemovalImpact {
  version: Version;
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
  /** The version is not yet as the request wants it. */
  needsRedaction: boolean;
}

/** `holders` says, by entry id, what was asked for a text that the entry's package certainly holds. */
export async function measureImpact(
  version: Version,
  policy: RemovalPolicy,
  holders: ReadonlyMap<string, RemovalMode>,
): Promise<RemovalImpact> {
  const { entries: all, missing, base } = version.manifest;
  const modeOf = (entry: Entry): RemovalMode | undefined =>
    strictestMode([policy.modeFor(entry), holders.get(entry.id)]);
  const entries = all.filter(modeOf);
  const gone = entries.filter((entry) => isDrop(modeOf(entry)));
  const demoted = entries.filter((entry) => !gone.includes(entry) && entry.storage === "copy");
  const candidates = new Map(entries.map(({ id, blob }) => [id, blob]));
  const droppedEntries = new Set(gone.filter((entry) => policy.drops(entry)).map(({ id }) => id));
  const droppedTexts = new Set(gone.filter(({ blob }) => policy.dropsText(blob)).map(({ id }) => id));
  const unnamed = new Set(droppedEntries);
  for await (const candidate of readCandidates(version)) {
    const repeatsDropped = droppedTexts.has(candidate.duplicateOf ?? "") && candidate.originalBecause !== "contains-it";
    const mode = policy.modeFor(candidate);
    if (mode || repeatsDropped) candidates.set(candidate.id, candidate.blob);
    if (isDrop(mode) || repeatsDropped) unnamed.add(candidate.id);
  }
  for (const id of base?.deadPins ?? [])
    if (isDrop(policy.modeForKeys(keysOfTarget({ kind: "id", id })))) unnamed.add(id);
  const isNamedElsewhere =
    withoutDropped(missing, policy).length < missing.length ||
    all.some((entry) => withoutDroppedSource(entry, policy) !== entry);
  const needsRedaction = gone.length + demoted.length + unnamed.size > 0 || isNamedElsewhere;
  return { version, gone, demoted, entries, candidates, unnamed, needsRedaction };
}
