import { existsSync } from "node:fs";
import { join } from "node:path";
import type { LocalRepository } from "../clients/git/repository.js";
import { GitLimitError, GitRefusedError, isGitFailure, REPOSITORIES_AT_ONCE } from "../clients/git/run.js";
import { requireIntact } from "../format/checksums.js";
import { lineageOf, withStorage } from "../format/entry-facts.js";
import { coveredTexts, findRemovedTextInEntry } from "../format/removals/removed-text.js";
import type { Removals } from "../format/removals/store.js";
import type { Entry } from "../format/schema.js";
import { FILES, licensePath, readStoredTexts, type StoredText, type Version } from "../format/version.js";
import { identityOf, repositoryKey, skillId } from "../rules/identity.js";
import { withEvidenceOfDuplicates } from "../rules/provenance/provenance.js";
import { identitiesOf, type SeenRepository, seenRepository } from "../rules/sighting.js";
import { RULES_VERSION } from "../rules/skill/measure.js";
import { groupBy } from "../support/collections.js";
import { RetryableError } from "../support/errors.js";
import { type RunOptions, startStage } from "../support/progress.js";
import { mapInParallel } from "../support/tasks.js";
import type { RunDb } from "./database/run/run-db.js";
import { removedTextAt } from "./database/run/stage.js";
import type { Cache } from "./database/state/cache.js";
import type { Classifier, KnownCandidate } from "./decide/classifier.js";
import { admit, resolveWith } from "./discover.js";
import type { Missing } from "./missing.js";
import type { RepositoryPinner } from "./pin/repository.js";
import type { Open } from "./sources/plan.js";
import type { Source } from "./sources/source.js";

interface BaseDeps extends RunOptions {
  sources: Source[];
  open: Open;
  cache: Pick<Cache, "scratch" | "blobs">;
  classifier: Classifier;
  pinner: Pick<RepositoryPinner, "examineAgain">;
  removals: Removals;
  missing: Missing;
  /** A reference can show an entry's original, whose licence then bears on it. */
  hasNewReferences: boolean;
}

interface CheckedPin {
  entries: Entry[];
  repository: SeenRepository;
  holds: boolean;
}

/** The part of a candidate that an examination changes. */
type Findings = Pick<KnownCandidate, "stage" | "fetchRejection">;

/** Adds the base version's entries as candidates at their old pins, and returns those whose pin is dead. */
export async function keepBase(db: RunDb, base: Version, entries: Entry[], deps: BaseDeps): Promise<Entry[]> {
  const pins = [...groupBy(entries, (entry) => `${repositoryKey(entry)} ${entry.commit}`).values()];
  const step = startStage("base", pins.length, deps);
  const dead: Entry[] = [];
  const checks = mapInParallel(pins.entries(), REPOSITORIES_AT_ONCE, async ([index, own]) => {
    const checked = await checkPin(own, index, deps);
    const findings = checked.holds ? await findingsAt(checked, base, deps) : new Map<Entry, Findings>();
    step();
    return { ...checked, findings };
  });
  for await (const { entries: own, repository, holds, findings } of checks) {
    const { row } = admit(db, repository);
    if (!holds) dead.push(...own);
    for (const entry of own) {
      const { path, blob, queries } = entry;
      db.candidates.add(row, { repository, path, blob, fetchRejection: "dead-pin" });
      const candidate = db.candidates.find(row, path);
      const found = findings.get(entry);
      if (!candidate || !found) continue;
      deps.removals.learnTexts(coveredTexts(removedTextAt(found.stage)));
      const lineage = lineageOf(entry, skillId(repository, path), path);
      db.candidates.save({ ...candidate, blob, queries, isReference: false, lineage, ...found });
    }
  }
  deps.missing.check();
  return dead;
}

/** Entries are taken as they were published if today's rules examined them. Otherwise they are examined again. */
async function findingsAt(
  { repository, entries }: CheckedPin,
  base: Version,
  deps: BaseDeps,
): Promise<Map<Entry, Findings>> {
  const { removals, cache } = deps;
  const isStale = (entry: Entry): boolean =>
    base.manifest.rulesVersion !== RULES_VERSION ||
    ["unreadable", "unvetted"].includes(entry.license.reason) ||
    (deps.hasNewReferences && entry.license.reason !== "restrictive");
  const isDue = (entry: Entry): boolean => isStale(entry) || deps.classifier.isOutdated(entry);
  const due = entries.filter((entry) => isDue(entry) && !removals.policy.drops(entry));
  const examined = await examinedByPath(repository, due, deps);
  const findings = new Map<Entry, Findings>();
  for (const entry of entries) {
    const again = examined.get(entry.path);
    if (again?.stage.name === "packaged") {
      const { stage, fetchRejection } = again;
      const provenance = withEvidenceOfDuplicates(stage.provenance, entry.provenance);
      findings.set(entry, { stage: { ...stage, provenance, published: entry }, fetchRejection });
      continue;
    }
    // A copy needs proof under today's rules, so one that they could not examine becomes a pointer.
    const isUnproven = isDue(entry) && entry.storage === "copy";
    const kept = isUnproven ? withStorage(entry, { storage: "pointer", reason: "unreadable" }) : entry;
    const matches = await findRemovedTextInEntry(base, entry, removals.policy, (blob) => cache.blobs.content(blob));
    const removedText = matches.filter(({ isCertain }) => isCertain);
    const rejection = again && deps.classifier.decide(again, repository).rejection;
    findings.set(entry, {
      stage: { name: "kept", entry: kept, removedText },
      fetchRejection: rejection && rejection !== "unavailable" ? rejection : null,
    });
  }
  return findings;
}

async function examinedByPath(
  repository: SeenRepository,
  [first, ...others]: Entry[],
  { pinner, missing }: BaseDeps,
): Promise<Map<string, KnownCandidate>> {
  try {
    const examined = first ? await pinner.examineAgain(repository, [first, ...others]) : [];
    return new Map(examined.map((candidate) => [candidate.path, candidate]));
  } catch (error) {
    if (!isGitFailure(error)) throw error;
    missing.add(repository, error.message);
    return new Map();
  }
}

/** Only a pin that is known to be dead is given up. */
async function checkPin(entries: [Entry, ...Entry[]], index: number, deps: BaseDeps): Promise<CheckedPin> {
  const { sources, open, cache, removals, missing } = deps;
  const [first] = entries;
  const before = seenRepository({ ...identityOf(first), remote: first.remote });
  const repository = (await missing.attempt(before, () => resolveWith(sources, before))) ?? before;
  if (repository.state !== "public") return { entries, repository, holds: false };
  removals.learnIdentities(identitiesOf(repository));
  const isDropped = (entry: Entry): boolean => removals.policy.drops(entry);
  // The check gets a folder of its own, since the cache would vouch for a commit that the server no longer has.
  const check = (): Promise<boolean> => pinHolds(open(repository, join(cache.scratch, `base-${index}`)), first.commit);
  const holds = entries.every(isDropped) || ((await missing.attempt(repository, check)) ?? true);
  return { entries, repository: { ...repository, commit: null }, holds };
}

async function pinHolds(repository: LocalRepository, commit: string): Promise<boolean> {
  try {
    return await repository.has(commit);
  } catch (error) {
    if (error instanceof GitRefusedError) return false;
    throw error instanceof GitLimitError ? new RetryableError(error.message) : error;
  }
}

/** Checks all that a build takes over from a version, but for its archives, which are held to their digests later. */
export async function requireSoundBase({ folder, manifest }: Version): Promise<void> {
  const licenses = manifest.entries.flatMap(({ id, license }) => license.shipped.map((name) => licensePath(id, name)));
  const isAlone =
    licenses.length === 0 &&
    !existsSync(join(folder, FILES.checksums)) &&
    !existsSync(join(folder, FILES.fingerprints));
  if (!isAlone) await requireIntact(folder, [FILES.manifest, FILES.fingerprints, ...licenses]);
}

/** Returns what the base version keeps of each entry's text, by blob. */
export async function textsOfBase(base: Version | null): Promise<Map<string, StoredText>> {
  if (!base) return new Map();
  const byId = await readStoredTexts(base);
  return new Map(
    base.manifest.entries.map(({ id, blob }) => [blob, byId.get(id) ?? { fingerprint: null, outline: undefined }]),
  );
}
