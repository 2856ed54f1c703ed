import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { droppedByNow } from "../format/removals/shipped.js";
import { readVersion } from "../format/version.js";
import { sum } from "../support/collections.js";
import { SkillcorpusError, UsageError } from "../support/errors.js";
import { makeIgnoredFolder } from "../support/files.js";
import { startStage } from "../support/progress.js";
import { sharedSignal } from "../support/retry.js";
import { lock, withLock } from "../support/sqlite/lock.js";
import { inParallel } from "../support/tasks.js";
import { describePlan, planOf } from "./dry-run.js";
import { enginesFrom, withModelModes } from "./engines/index.js";
import { EngineResults } from "./results/engine-results.js";
import { ResultsFolder } from "./results/folder.js";
import { purgeScans } from "./results/purge.js";
import { MAX_SECONDS, type Runner } from "./runner.js";
import { type RunnerOptions, withRunners } from "./runners.js";
import type { Scannable } from "./samples/scannable.js";
import { collectSubjects, type SampleOptions, samplesFor } from "./subjects.js";

export interface ScanOptions extends RunnerOptions, SampleOptions {
  /** Names of built-in engines, or paths of YAML files. */
  engines: string[];
  results: string;
  /** The output of `fetch`, which is only read. What it lacks is fetched below `results`. */
  packages?: string | undefined;
  /** Clones on this machine, which are asked before the network. */
  from?: string[] | undefined;
  /** A newer version, or its removals.json, whose removals are honoured besides those of the version's own corpus. */
  removals?: string | undefined;

  jobs?: number | undefined;
  timeoutSeconds?: number | undefined;
}

export interface ScanSummary {
  engines: {
    engine: string;
    version: string;
    isolation: string;
    reused: number;
    completed: number;
    failed: number;
    unsupported: number;
    /** What went wrong in the first run that failed. */
    firstFailure?: string | undefined;
  }[];
  unfetched: { id: string; reason: string }[];
}

const DEFAULT_TIMEOUT_SECONDS = 900;
/** Enough to keep many workers busy, and few enough packages to hold in memory. */
const QUEUED_AT_ONCE = 32;
const HEAVY = { bytes: 16_000_000, atOnce: 4 };

/** Runs engines over a version's packages and the attack samples. Running it again does only what is not done. */
export async function scan(path: string, options: ScanOptions): Promise<ScanSummary> {
  const { jobs = options.queue ? QUEUED_AT_ONCE : availableParallelism(), timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } =
    options;
  if (options.engines.length === 0 || !(jobs >= 1 && timeoutSeconds > 0 && timeoutSeconds <= MAX_SECONDS)) {
    throw new UsageError("A scan needs at least one engine, at least one job, and a timeout of at most a day.");
  }
  if (options.packages && !existsSync(options.packages))
    throw new UsageError(
      `${options.packages} does not exist. Give the folder that fetch wrote, or leave --packages out.`,
    );
  const engines = withModelModes(enginesFrom(options.engines), options);
  const version = await readVersion(path);
  const attacks = await samplesFor(version, options);
  const signal = sharedSignal(options.signal);
  const folder = new ResultsFolder(options.results);
  const unlocks: (() => void)[] = [];

  return withRunners(engines, { ...options, signal }, async (runners) => {
    await makeIgnoredFolder(folder.raw);
    for (const { name } of runners)
      unlocks.push(
        lock(
          join(folder.raw, `_lock-${name}`),
          `Another scan by ${name} is running in ${options.results}. Wait for it to end.`,
        ),
      );
    const { subjects, kept } = await withLock(join(folder.raw, "_lock"), signal, () =>
      collectSubjects(version, attacks, folder, options),
    );
    const work: { results: EngineResults; runner: Runner; due: Scannable[] }[] = [];
    for (const runner of runners) {
      const results = await EngineResults.open(folder, runner, timeoutSeconds, options.samples === false);
      work.push({ results, runner, due: await results.begin(subjects, kept) });
    }
    options.onProgress?.({
      type: "note",
      message: describePlan(
        planOf(
          subjects,
          runners.map(({ name }) => name),
        ),
      ),
    });
    const step = startStage("scan", sum(work.map(({ due }) => due.length)), options);
    for (const { results, runner, due } of work) {
      // With the largest first, no slow package is left to run alone at the end.
      if (jobs > 1) due.sort((a, b) => b.packageBytes - a.packageBytes);
      const scanOne = async (subject: Scannable): Promise<void> => {
        signal.throwIfAborted();
        await results.scan(subject, async () => {
          const files = await subject.read();
          if (!files)
            throw new SkillcorpusError(`The package ${subject.id} changed during the scan. Run the scan again.`);
          const task = { folderName: subject.folderName, seconds: timeoutSeconds, cold: options.cold ?? false };
          return runner.run(files, task, signal);
        });
        step();
      };
      const isHeavy = ({ packageBytes }: Scannable): boolean =>
        options.queue !== undefined && packageBytes > HEAVY.bytes;
      await inParallel(due.filter(isHeavy), Math.min(jobs, HEAVY.atOnce), scanOne);
      await inParallel(
        due.filter((subject) => !isHeavy(subject)),
        jobs,
        scanOne,
      );
      await results.finish();
      await runner.close();
    }
    return {
      engines: work.map(({ results }) => summaryOf(results)),
      unfetched: subjects.flatMap(({ id, unfetched }) => (unfetched ? [{ id, reason: unfetched }] : [])),
    };
  }).finally(async () => {
    if (unlocks.length > 0) await purgeScans(folder, await droppedByNow(version, options.removals));
    for (const unlock of unlocks) unlock();
  });
}

function summaryOf({ run, counts }: EngineResults): ScanSummary["engines"][number] {
  const { reused, completed, failed, unsupported } = counts;
  const first = failed > 0 ? Object.values(run.results).find(({ status }) => status === "failed") : undefined;
  const firstFailure = first && [first.error, first.detail?.trim().split("\n").at(-1)].filter(Boolean).join(": ");
  const { engine, engineVersion: version, isolation } = run;
  return { engine, version, isolation, reused, completed, failed, unsupported, firstFailure };
}
