import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type GitOptions, requireGit } from "../clients/git/run.js";
import { Removals } from "../format/removals/store.js";
import type { Entry } from "../format/schema.js";
import type { Rules } from "../format/settings/rules.js";
import { readFingerprints, type Version } from "../format/version.js";
import { LicenseResolver } from "../rules/license/resolve.js";
import type { Fingerprint } from "../rules/skill/fingerprint.js";
import { messageOf } from "../support/errors.js";
import { withScratchFolder } from "../support/files.js";
import { type RunOptions, warn } from "../support/progress.js";
import { sharedSignal } from "../support/retry.js";
import { keepBase, requireSoundBase } from "./base.js";
import { RunDb } from "./database/run/run-db.js";
import { type Cache, withCache } from "./database/state/cache.js";
import { purgeCache, purgeClones } from "./database/state/purge.js";
import type { Run } from "./database/state/run.js";
import { Classifier } from "./decide/classifier.js";
import { DecisionWriter } from "./decide/decision-writer.js";
import { disownBorrowed } from "./decide/disown.js";
import { discover } from "./discover.js";
import { Grouping } from "./group/group.js";
import { measureTheRest } from "./measure/measure.js";
import { Measurer } from "./measure/measurer.js";
import { Missing } from "./missing.js";
import { RepositoryPinner } from "./pin/repository.js";
import { refreshBase } from "./refresh.js";
import type { Settings } from "./settings.js";
import { type Open, type PlannedSources, planSources } from "./sources/plan.js";
import type { SearchCoverage, Source } from "./sources/source.js";

/** The parts of one run, once every candidate is measured, grouped and decided. Only a verb holds all of them. */
export interface BuildContext extends Parts {
  coverage: SearchCoverage;
  deadPins: Entry[];
}

interface Parts extends RunOptions {
  db: RunDb;
  sources: Source[];
  open: Open;
  cache: Cache;
  run: Run;
  removals: Removals;
  missing: Missing;
  measurer: Measurer;
  grouping: Grouping;
  classifier: Classifier;
  writer: DecisionWriter;
  pinner: RepositoryPinner;
  /** The blobs in which a secret was found. */
  secrets: Set<string>;
}

export interface Plan {
  settings: Settings;
  rules: Rules;
  /** A census pins nothing, and so asks nothing about a table's repositories. */
  willPin: boolean;
  /** It is called once no other run can interfere. */
  onLocked?: () => void;
}

/** Runs the stages that a build and a census share, then `task`, and cleans up after both. */
export async function withBuildContext<Result>(
  plan: Plan,
  options: RunOptions,
  task: (context: BuildContext) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  const signal = sharedSignal(options.signal, stop.signal);
  const git = { ...plan.settings.limits, env: options.env ?? process.env, signal, onProgress: options.onProgress };
  await requireGit(git);
  return withScratchFolder(async (scratch) => {
    const planned = await planSources(plan.settings, git, scratch, plan.willPin);
    try {
      return await withCache(plan.settings.dir, async (cache) => {
        plan.onLocked?.();
        for (;;) {
          const parts = await assemble(plan, planned, cache, { ...git, abort: (reason) => stop.abort(reason) });
          try {
            const context = await gather(plan, parts);
            // A text that a request turns out not to cover has yet to be read, so the stages start again.
            if (!disownBorrowed(context)) return await task(context);
          } finally {
            await tidy(parts, git);
          }
        }
      });
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      await planned.close();
    }
  });
}

async function assemble(
  { settings, rules }: Plan,
  planned: PlannedSources,
  cache: Cache,
  { signal, onProgress, abort }: RunOptions & { abort: (reason: unknown) => void },
): Promise<Parts> {
  const watch = { signal, onProgress };
  const removals = await Removals.load(settings.dir, () => cache.sightings.all());
  if (removals.warning) warn(watch, removals.warning);
  removals.addTexts(cache.blobs.purged());
  if (settings.base) await requireSoundBase(settings.base);
  const baseFingerprints = await fingerprintsByBlob(settings.base);
  const classifier = new Classifier({ settings, license: rules.license, removals });
  const run = cache.run(JSON.stringify([settings.name, settings.maxHits, settings.reuseSearch, planned.identity]));
  const missing = new Missing(settings.allowMissing, removals, watch);
  const measurer = new Measurer(cache.blobs, rules, removals);
  const { sources, open } = planned.connect(
    { ...settings, ...rules },
    { cache, run, texts: measurer, removals, missing, abort },
  );
  mkdirSync(cache.scratch, { recursive: true });
  rmSync(join(cache.scratch, "run.sqlite"), { force: true });
  const db = new RunDb(join(cache.scratch, "run.sqlite"));
  const grouping = new Grouping(db, join(cache.scratch, "fingerprints"), {
    ...watch,
    removals,
    measurement: (blob) => measurer.measurement(blob),
    olderFingerprint: (blob) => baseFingerprints.get(blob) ?? removals.policy.texts.get(blob)?.fingerprint ?? null,
  });
  const writer = new DecisionWriter(db, { ...watch, grouping, classifier, removals, ranking: settings });
  const secrets = new Set<string>();
  const shared = { open, run, removals, missing, classifier };
  const pinner = new RepositoryPinner({
    ...shared,
    sightings: cache.sightings,
    texts: measurer,
    licenses: new LicenseResolver(rules.license),
    license: rules.license,
    limits: settings.limits,
    onSecrets(blobs) {
      for (const blob of blobs) secrets.add(blob);
    },
  });
  return { ...watch, ...shared, db, sources, cache, measurer, grouping, writer, pinner, secrets };
}

/** Discover, measure, group and decide. */
async function gather({ settings, willPin }: Plan, parts: Parts): Promise<BuildContext> {
  const { db, sources, removals, signal, onProgress } = parts;
  await discover(db, sources);
  const deadPins = await carryBase(settings, parts);
  db.candidates.indexBlobs();
  await measureTheRest(db, willPin ? sources : [], { texts: parts.measurer, removals, signal, onProgress });
  await parts.grouping.groupAll();
  await parts.writer.decideAll();
  const coverage = sources[0]?.coverage?.() ?? { coverage: [], maxHits: settings.maxHits };
  return { ...parts, coverage, deadPins };
}

/** Returns the entries of the base version that can no longer be had. */
async function carryBase({ base, refresh, limits }: Settings, parts: Parts): Promise<Entry[]> {
  if (!base) return [];
  if (refresh) return refreshBase(base, { ...parts, skillBytes: limits.skillBytes });
  const { db, sources, open, cache, removals, missing, classifier, pinner, signal, onProgress } = parts;
  return keepBase(db, base, {
    pinner,
    sources,
    open,
    scratch: cache.scratch,
    cachedText: (blob) => cache.blobs.content(blob),
    isOutdated: (entry) => classifier.isOutdated(entry),
    removals,
    missing,
    signal,
    onProgress,
  });
}

/** A failure here must neither hide the run's own error nor fail a version that is already published. */
async function tidy({ grouping, db, measurer, removals, cache, secrets }: Parts, git: GitOptions): Promise<void> {
  grouping.close();
  db.close();
  try {
    await measurer.close();
    await removals.save();
    await purgeCache(cache, removals.policy, { git: { ...git, signal: undefined }, sparesShared: true });
    if (secrets.size > 0) {
      cache.blobs.eraseContents(secrets);
      await purgeClones(cache, [...secrets], new Set(), { ...git, signal: undefined });
    }
  } catch (error) {
    const cure = "The next build or remove tries again.";
    warn(git, `The cache could not be tidied (${messageOf(error)}), so removed text may still be in it. ${cure}`);
  }
}

/** A kept entry is grouped without being measured. */
async function fingerprintsByBlob(base: Version | null): Promise<Map<string, Fingerprint | null>> {
  if (!base) return new Map();
  const byId = await readFingerprints(base);
  return new Map(base.manifest.entries.map(({ id, blob }) => [blob, byId.get(id) ?? null]));
}
