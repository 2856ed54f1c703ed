import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type GitOptions, requireGit } from "../clients/git/run.js";
import { Removals } from "../format/removals/removals.js";
import type { Entry } from "../format/schema.js";
import type { Rules } from "../format/settings/rules.js";
import { readFingerprints } from "../format/version.js";
import type { Fingerprint } from "../rules/skill/fingerprint.js";
import { messageOf } from "../support/errors.js";
import { withScratchFolder } from "../support/files.js";
import type { RunOptions } from "../support/progress.js";
import { sharedSignal } from "../support/retry.js";
import { keepBase, requireSoundBase } from "./base.js";
import { RunDb } from "./database/run/run-db.js";
import { type Cache, withCache } from "./database/state/cache.js";
import { purgeCache } from "./database/state/purge.js";
import type { Run } from "./database/state/run.js";
import { Classifier } from "./decide/classifier.js";
import { DecisionWriter } from "./decide/decision-writer.js";
import { discover } from "./discover.js";
import { Grouping } from "./group/group.js";
import { measureTheRest } from "./measure/measure.js";
import { Measurer } from "./measure/measurer.js";
import { Missing } from "./missing.js";
import type { Rows } from "./rows.js";
import type { Settings } from "./settings.js";
import { type Open, type PlannedSources, planSources } from "./sources/plan.js";
import type { SearchCoverage, Source } from "./sources/source.js";

/** Every candidate, measured, grouped and judged, with the parts that later stages choose from. */
export interface Gathered extends RunOptions {
  rows: Rows;
  listing: SearchCoverage;
  deadPins: Entry[];
  sources: Source[];
  open: Open;
  cache: Cache;
  run: Run;
  removals: Removals;
  missing: Missing;
  measurer: Measurer;
  grouping: Grouping;
  judge: Classifier;
  ledger: DecisionWriter;
}

export interface Plan {
  settings: Settings;
  rules: Rules;
  /** A census pins nothing, and so asks nothing about a table's repositories. */
  willPin: boolean;
  /** Called once no other run can interfere. */
  onLocked?: () => void;
}

/** Runs the stages that a build and a census share, then `task`, and cleans up after both. */
export async function gather<Result>(
  plan: Plan,
  options: RunOptions,
  task: (gathered: Gathered) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  const signal = sharedSignal(options.signal, stop.signal);
  const git = { ...plan.settings.limits, env: options.env ?? process.env, signal, onProgress: options.onProgress };
  await requireGit(git);
  return withScratchFolder(async (scratch) => {
    const planned = await planSources(plan.settings, git, scratch, plan.willPin);
    try {
      return await withCache(plan.settings.dir, (cache) => inCache(plan, planned, { cache, git, stop }, task));
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      await planned.close();
    }
  });
}

async function inCache<Result>(
  { settings, rules, willPin, onLocked }: Plan,
  planned: PlannedSources,
  { cache, git, stop }: { cache: Cache; git: GitOptions; stop: AbortController },
  task: (gathered: Gathered) => Promise<Result>,
): Promise<Result> {
  const { signal, onProgress } = git;
  const watch = { signal, onProgress };
  onLocked?.();
  const removals = await Removals.load(settings.dir, () => cache.sightings.all());
  if (removals.warning) onProgress?.({ type: "warning", message: removals.warning });
  if (settings.base) await requireSoundBase(settings.base);
  const olderPrints = await knownFingerprints(settings, removals);
  const run = cache.run(JSON.stringify([settings.name, settings.maxHits, settings.reuseSearch, planned.identity]));
  const missing = new Missing(settings.allowMissing, (place) => removals.covering(place)?.as === "drop", watch);
  const measurer = new Measurer(cache.blobs, rules, removals);
  mkdirSync(cache.scratch, { recursive: true });
  const rows: Rows = new RunDb(join(cache.scratch, "work.sqlite"));
  const grouping = new Grouping(rows, join(cache.scratch, "fingerprints"), {
    ...watch,
    removals,
    measurement: (blob) => measurer.measurement(blob),
    olderFingerprint: (blob) => olderPrints.get(blob) ?? cache.blobs.purged(blob)?.fingerprint ?? null,
  });
  const judge = new Classifier({
    settings,
    license: rules.license,
    removals,
    isDroppedText: (blob) => measurer.isDropped(blob),
  });
  const ledger = new DecisionWriter(rows, { ...watch, grouping, judge, removals });
  try {
    const abort = (reason: unknown): void => stop.abort(reason);
    const { sources, open } = planned.connect(
      { ...settings, ...rules },
      { cache, run, texts: measurer, removals, missing, abort },
    );
    await discover(rows, sources);
    const cachedText = (blob: string): Uint8Array | undefined => cache.blobs.content(blob);
    const deadPins = settings.base
      ? await keepBase(rows, settings.base, {
          isOutdated: (entry) => judge.isOutdated(entry),
          ...watch,
          cachedText,
          sources,
          open,
          scratch: cache.scratch,
          removals,
          missing,
        })
      : [];
    rows.candidates.indexBlobs();
    await measureTheRest(rows, willPin ? sources : [], { ...watch, texts: measurer, removals });
    await grouping.groupAll();
    await ledger.judgeAll();
    const listing = sources[0]?.coverage?.() ?? { coverage: [], maxHits: settings.maxHits };
    return await task({
      ...watch,
      rows,
      listing,
      deadPins,
      sources,
      open,
      cache,
      run,
      removals,
      missing,
      measurer,
      grouping,
      judge,
      ledger,
    });
  } finally {
    grouping.close();
    rows.close();
    await tidy(async () => {
      await measurer.close();
      await removals.save();
      await purgeCache(cache, removals, { ...git, signal: undefined }, true);
    }, watch);
  }
}

/** A failure here must neither hide the run's own error nor fail a version that is already published. */
function tidy(chores: () => Promise<void>, { onProgress }: RunOptions): Promise<void> {
  return chores().catch((error: unknown) =>
    onProgress?.({
      type: "warning",
      message: `The cache could not be tidied (${messageOf(error)}), so removed text may still be in it. The next build or remove tries again.`,
    }),
  );
}

/** By blob, for the texts that are grouped without being measured. */
async function knownFingerprints({ base }: Settings, removals: Removals): Promise<Map<string, Fingerprint | null>> {
  const byId = base ? await readFingerprints(base) : new Map<string, Fingerprint | null>();
  return new Map([
    ...(base?.manifest.entries ?? []).map(({ id, blob }) => [blob, byId.get(id) ?? null] as const),
    ...removals.all.flatMap(({ entries }) => [...entries]),
  ]);
}
