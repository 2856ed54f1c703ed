import { existsSync } from "node:fs";
import { join } from "node:path";
import type { LocalRepository } from "../clients/git/repository.js";
import { GitLimitError, GitRefusedError, isGitFailure, REPOSITORIES_AT_ONCE } from "../clients/git/run.js";
import { requireIntact } from "../format/checksums.js";
import { lineageOf } from "../format/entry-facts.js";
import { coveredTexts, findRemovedTextInEntry } from "../format/removals/removed-text.js";
import type { Removals } from "../format/removals/store.js";
import type { Entry } from "../format/schema.js";
import { FILES, licensePath, type Version } from "../format/version.js";
import { identityOf, repositoryKey, skillId } from "../rules/identity.js";
import { identitiesOf, type SeenRepository, seenRepository } from "../rules/sighting.js";
import { RULES_VERSION } from "../rules/skill/measure.js";
import { groupBy } from "../support/collections.js";
import { RetryableError } from "../support/errors.js";
import { type RunOptions, startStage } from "../support/progress.js";
import { mapInParallel } from "../support/tasks.js";
import type { RunDb } from "./database/run/run-db.js";
import { admit, resolveWith } from "./discover.js";
import type { Missing } from "./missing.js";
import type { RepositoryPinner } from "./pin/repository.js";
import type { Open } from "./sources/plan.js";
import type { Source } from "./sources/source.js";

interface BaseDeps extends RunOptions {
  sources: Source[];
  open: Open;
  scratch: string;
  cachedText: (blob: string) => Uint8Array | undefined;
  /** An outdated entry is not kept, and competes again like any other candidate. */
  isOutdated: (entry: Entry) => boolean;
  pinner: Pick<RepositoryPinner, "catchUp">;
  removals: Removals;
  missing: Missing;
}

interface CheckedPin {
  entries: Entry[];
  repository: SeenRepository;
  holds: boolean;
}

/** Adds the base version's entries as candidates at their old pins, and returns those whose pin is dead. */
export async function keepBase(db: RunDb, base: Version, deps: BaseDeps): Promise<Entry[]> {
  const entries = base.manifest.entries.filter((entry) => !deps.isOutdated(entry));
  const pins = [...groupBy(entries, (entry) => `${repositoryKey(entry)} ${entry.commit}`).values()];
  const step = startStage("base", pins.length, deps);
  const dead: Entry[] = [];
  const checks = mapInParallel(pins.entries(), REPOSITORIES_AT_ONCE, ([index, own]) =>
    checkPin(own, index, deps)
      .then((checked) => (base.manifest.rulesVersion < RULES_VERSION ? caughtUp(checked, deps) : checked))
      .finally(step),
  );
  for await (const { entries: own, repository, holds } of checks) {
    const { row } = admit(db, repository);
    if (!holds) dead.push(...own);
    for (const entry of own) {
      const { path, blob, queries } = entry;
      db.candidates.add(row, { repository, path, blob, fetchRejection: "dead-pin" });
      const candidate = db.candidates.find(row, path);
      if (!candidate || !holds) continue;
      const matches = await findRemovedTextInEntry(base, entry, deps.removals.policy, deps.cachedText);
      const removedText = matches.filter(({ isCertain }) => isCertain);
      deps.removals.addTexts(coveredTexts(removedText));
      const lineage = lineageOf(entry, skillId(repository, path), path);
      const stage = { name: "kept", entry, removedText } as const;
      db.candidates.save({ ...candidate, blob, queries, fetchRejection: null, isReference: false, lineage, stage });
    }
  }
  deps.missing.check();
  return dead;
}

async function caughtUp(checked: CheckedPin, { pinner, missing, removals }: BaseDeps): Promise<CheckedPin> {
  const { repository, holds, entries } = checked;
  const due = entries.filter((entry) => !removals.policy.drops(entry));
  if (!holds || !due[0]) return checked;
  try {
    const examined = await pinner.catchUp(repository, due[0].commit, due);
    return { ...checked, entries: [...examined, ...entries.filter((entry) => !due.includes(entry))] };
  } catch (error) {
    if (!isGitFailure(error)) throw error;
    missing.add(repository, error.message);
    return checked;
  }
}

/** Only a pin that is known to be dead is given up. */
async function checkPin(entries: [Entry, ...Entry[]], index: number, deps: BaseDeps): Promise<CheckedPin> {
  const { sources, open, scratch, removals, missing } = deps;
  const [first] = entries;
  const before = seenRepository({ ...identityOf(first), remote: first.remote });
  const repository = (await missing.attempt(before, () => resolveWith(sources, before))) ?? before;
  if (repository.state !== "public") return { entries, repository, holds: false };
  removals.learn(identitiesOf(repository));
  const isDropped = (entry: Entry): boolean => removals.policy.drops(entry);
  // The check gets a folder of its own, since the cache would vouch for a commit that the server no longer has.
  const check = (): Promise<boolean> => pinHolds(open(repository, join(scratch, `base-${index}`)), first.commit);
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
