import { existsSync } from "node:fs";
import { join } from "node:path";
import type { TokenBudget } from "../../execution/model/budget.js";
import type { RemoteQueue } from "../../execution/queue/remote.js";
import type { PackageFile } from "../../rules/package.js";
import { SkillcorpusError } from "../../support/errors.js";
import { readJsonIfPresent, removeAll, toJson, writeAtomically } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import type { RunOptions } from "../../support/progress.js";
import { formatVersion, validate } from "../../support/validate.js";
import type { EvaluateOptions } from "../options.js";
import {
  EVALUATOR,
  type Job,
  type JobResult,
  jobResultSchema,
  runnerFactsSchema,
  VALUES,
  type ValueOf,
} from "./jobs.js";
import type { ModelJobRunner } from "./runner.js";

const doneFile = jobResultSchema.extend({ version: formatVersion(1) });

/** Gets each job done once: its result is a file, and a job whose file is there costs nothing. */
export class JobCache {
  readonly #running = new Map<string, Promise<JobResult>>();

  constructor(
    readonly runner: ModelJobRunner,
    readonly budget: TokenBudget,
  ) {}

  /** `folder` stands for the skill, and `label` is for people who look into it. */
  pathOf(folder: string, label: string, job: Job): string {
    const { judge, ...agent } = this.runner.facts;
    const key = sha256(JSON.stringify([job.kind === "judge" ? judge : agent, job])).slice(0, 16);
    return join(folder, `${label.replace(/[^\w.-]+/g, "_").slice(0, 80)}-${key}.json`);
  }

  isDone(folder: string, label: string, job: Job): boolean {
    return existsSync(this.pathOf(folder, label, job));
  }

  /** For an answer that turned out to be of no use, so that the next run asks again. */
  forget(folder: string, label: string, job: Job): Promise<void> {
    return removeAll(this.pathOf(folder, label, job));
  }

  async do<Kind extends Job["kind"]>(
    folder: string,
    label: string,
    files: PackageFile[],
    job: Job & { kind: Kind },
    signal: AbortSignal | undefined,
  ): Promise<JobResult<ValueOf<Kind>>> {
    const path = this.pathOf(folder, label, job);
    // Skills that share a task share its baseline, and may ask for it at the same moment.
    const running =
      this.#running.get(path) ?? this.#obtain(path, files, job, signal).finally(() => this.#running.delete(path));
    this.#running.set(path, running);
    const done = await running;
    const value = done.value === undefined ? undefined : validate(VALUES[job.kind], done.value, path, SkillcorpusError);
    return { ...done, value: value as ValueOf<Kind> | undefined };
  }

  async #obtain(path: string, files: PackageFile[], job: Job, signal: AbortSignal | undefined): Promise<JobResult> {
    const stored = await readJsonIfPresent(path, doneFile);
    if (stored) return stored;
    const replies = `${path}.replies`;
    const done = await this.runner.run(files, { ...job, replies }, signal);
    // What failed is tried again by the next run.
    const hasFailed = done.value === undefined || VALUES.trial.safeParse(done.value).data?.error;
    if (!hasFailed) await writeAtomically(path, toJson({ version: 1, ...done }));
    if (!hasFailed || job.kind !== "trial") await removeAll(replies);
    return done;
  }
}

/** A runner on a queue's workers. Each has its own address and key for the model, so neither is sent. */
export async function remoteJobRunner(
  queue: RemoteQueue,
  { model, judge }: EvaluateOptions & RunOptions,
  tokenBudget: TokenBudget,
): Promise<ModelJobRunner> {
  const offer = await queue.find(EVALUATOR, `--model ${model}`, (written) => {
    const facts = runnerFactsSchema.safeParse(written).data;
    return facts?.model === model && [undefined, "none", facts?.judge].includes(judge) ? facts : undefined;
  });
  const { run, close } = queue.handler<Job, JobResult>(offer, jobResultSchema);
  return {
    facts: { ...offer.read, judge: judge ?? offer.read.judge },
    async run(files, { replies, ...job }, signal) {
      tokenBudget.check();
      const done = await run(files, job, signal);
      tokenBudget.add(done);
      return done;
    },
    close,
  };
}
