import { type GitOptions, isGitFailure, requireGit } from "../clients/git/run.js";
import type { Lock } from "../format/lock.js";
import { readLock } from "../format/lock.js";
import { loadRulings, saveRulings } from "../format/rulings.js";
import type { Rules } from "../format/settings/rules.js";
import type { Version } from "../format/version.js";
import { listVersions } from "../format/version.js";
import { withinPolicy } from "../rules/rulings/corrections.js";
import type { Rulings } from "../rules/rulings/rulings.js";
import { identitiesOf } from "../rules/sighting.js";
import { messageOf } from "../support/errors.js";
import { withScratchFolder } from "../support/files.js";
import { type RunOptions, warn } from "../support/progress.js";
import { sharedSignal } from "../support/retry.js";
import { RunDb } from "./database/run/run-db.js";
import { type Cache, withCache } from "./database/state/cache.js";
import { purgeCache, purgeClones } from "./database/state/purge.js";
import type { Run } from "./database/state/run.js";
import { Measurer } from "./measure/measurer.js";
import { Missing } from "./missing.js";
import type { RelateDeps } from "./rounds/relate.js";
import type { Settings } from "./settings.js";
import { type Open, planSources } from "./sources/plan.js";
import type { Source } from "./sources/source.js";

/** What a build or a census must open before its first stage and close after its last. No stage is given all of it. */
export interface Workspace {
  cache: Cache;
  run: Run;
  db: RunDb;
  /** Stages read the rulings through this, and only the build itself replaces them. */
  current: { rulings: Rulings };
  lock: Lock;
  /** The corpus's versions, newest first. */
  versions: Version[];
  measurer: Measurer;
  missing: Missing;
  sources: Source[];
  open: Open;
  readBlobs: RelateDeps["readBlobs"];
  watch: RunOptions;
}

interface Plan {
  settings: Settings;
  rules: Rules;
  /** A census pins nothing. So it asks nothing about a table's repositories, and measures their texts in full at once. */
  willPin: boolean;
}

/** Locks the corpus, opens its cache and the sources, and runs the task. */
export async function withWorkspace<Result>(
  { settings, rules, willPin }: Plan,
  options: RunOptions,
  task: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  const watch = { signal: sharedSignal(options.signal, stop.signal), onProgress: options.onProgress };
  const git = { ...settings.limits, ...watch, env: options.env ?? process.env };
  await requireGit(git);
  return withScratchFolder(async (scratch) => {
    const planned = await planSources(settings, git, scratch, willPin);
    const inCache = async (cache: Cache): Promise<Result> => {
      const [lock, versions] = [await readLock(settings.dir), await listVersions(settings.dir)];
      const corrections = withinPolicy(settings.corrections, rules.license.allowed);
      const rulings = await loadRulings(settings.dir, {
        lock,
        versions,
        corrections,
        skipsStudied: true,
        known: () => cache.sightings.all(),
        cached: (blob) => cache.blobs.fingerprintOf(blob),
      });
      if (rulings.requests.length === 0 && lock.requests.size > 0)
        warn(watch, "removals.yaml holds no requests any more. If they were not all withdrawn, restore it.");
      const current = { rulings: rulings.covering(cache.blobs.purged()) };
      const run = cache.run(JSON.stringify([settings.name, settings.maxHits, settings.reuseSearch, planned.identity]));
      const missing = new Missing(settings.allowMissing, current, watch);
      const measurer = new Measurer(cache.blobs, rules, current, willPin ? "sketch" : "full");
      const abort = (reason: unknown): void => stop.abort(reason);
      const { sources, open } = planned.connect(
        { ...settings, ...rules },
        { cache, run, texts: measurer, current, missing, abort },
      );
      const db = new RunDb(cache.scratch);
      // What is read this way is only more evidence, and a partial clone may lack it.
      const readBlobs: Workspace["readBlobs"] = (repository, blobs) =>
        open(repository)
          .read(blobs, settings.limits.skillBytes)
          .catch((error: unknown) => {
            if (!isGitFailure(error)) throw error;
            return new Map();
          });
      try {
        return await task({
          cache,
          run,
          db,
          current,
          lock,
          versions,
          measurer,
          missing,
          sources,
          open,
          readBlobs,
          watch,
        });
      } catch (error) {
        // What a failed run has learnt is worth saving, but a second failure must not hide the first.
        await saveRulings(
          settings.dir,
          current.rulings.learning(() => [...db.repositories.all()].flatMap(identitiesOf)),
        ).catch(() => {});
        throw error;
      } finally {
        db.close();
        await planned.closeRepositories();
        await measurer.close();
        await deleteForbiddenTexts(cache, current.rulings, { ...git, signal: undefined });
      }
    };
    try {
      return await withCache(settings.dir, inCache);
    } catch (error) {
      throw watch.signal.aborted ? watch.signal.reason : error;
    } finally {
      await planned.close();
    }
  });
}

/** Deletes removed texts and secrets from the cache. A failure is a warning, since the version may be published already. */
async function deleteForbiddenTexts(cache: Cache, rulings: Rulings, git: GitOptions): Promise<void> {
  try {
    await purgeCache(cache, rulings.covering(cache.blobs.purged()), { git, sparesShared: true });
    if (cache.secrets.size === 0) return;
    cache.blobs.eraseContents(cache.secrets);
    await purgeClones(cache, [...cache.secrets], new Set(), git);
  } catch (error) {
    const cure = "The next build or remove tries again.";
    warn(git, `The cache could not be tidied (${messageOf(error)}), so removed text may still be in it. ${cure}`);
  }
}
