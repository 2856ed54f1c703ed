import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { DEFAULT_BUDGET, TokenBudget } from "../execution/model/budget.js";
import { PROTOCOLS } from "../execution/model/options.js";
import { openQueue } from "../execution/queue/open.js";
import { UsageError } from "../support/errors.js";
import { sharedSignal } from "../support/retry.js";
import { lock } from "../support/sqlite/lock.js";
import { number } from "../support/text.js";
import { validate } from "../support/validate.js";
import type { Session } from "./assess.js";
import { readTasks } from "./cases/tasks.js";
import { EvalDirectory } from "./directory.js";
import { JobCache, remoteJobRunner } from "./jobs/job-cache.js";
import type { ModelJobRunner } from "./jobs/runner.js";
import { ACTIVATIONS, type EvaluateOptions, HARNESSES } from "./options.js";
import type { TrialSettings } from "./trials.js";

const positive = z.int().positive();
const tuning = z.object({
  activation: z.enum(ACTIVATIONS).default("auto"),
  repeat: positive.max(100).default(1),
  maxSteps: positive.max(200).default(20),
  temperature: z.number().min(0).max(2).optional(),
  deep: z.boolean().default(false),
  jobs: positive.default(4),
});

function trialSettings(options: EvaluateOptions): TrialSettings {
  const settings = validate(tuning, options, "Options");
  // A person can answer one question at a time.
  return options.approve ? { ...settings, jobs: 1 } : settings;
}

export function warner({ onProgress }: EvaluateOptions): (message: string) => void {
  return (message) => onProgress?.({ type: "warning", message });
}

export function announce(
  { least, most }: { least: number; most: number },
  { budget = DEFAULT_BUDGET, onProgress }: EvaluateOptions,
): void {
  const message = `Trials to do: ${number(least)} to ${number(most)} model calls, within a budget of ${number(budget)} tokens.`;
  onProgress?.({ type: "note", message });
}

/** Opens the model, here or on a queue, and locks the workspace. `replay` stands in for the model. */
export async function withSession<Result>(
  options: EvaluateOptions,
  task: (session: Session) => Promise<Result>,
  replay?: ModelJobRunner,
): Promise<Result> {
  const { out, queue: url, env, onProgress } = options;
  validate(
    z.object({
      protocol: z.enum(PROTOCOLS).optional(),
      harness: z.enum(HARNESSES).optional(),
      budget: z.int().nonnegative().optional(),
      minLift: z.number("must be a number from -1 to 1").min(-1).max(1).optional(),
    }),
    options,
    "Options",
  );
  if (out === undefined)
    throw new UsageError(
      "Say where the runs and reports go, with --out. To check a skill with no model, use --structure.",
    );
  if (url !== undefined && (!options.model || options.approve || options.environment))
    throw new UsageError("--queue needs --model, and cannot ask for approval. Give --environment to the workers.");
  const settings = trialSettings(options);
  const tasks = options.tasks === undefined ? null : await readTasks(options.tasks, options.only, warner(options));
  const tokenBudget = new TokenBudget(options.budget ?? DEFAULT_BUDGET);
  const signal = sharedSignal(options.signal);
  const queue = url === undefined ? null : await openQueue(url, options);
  let runner = replay;
  try {
    runner ??= queue ? await remoteJobRunner(queue, options, tokenBudget) : await openLocalRunner(options, tokenBudget);
    await mkdir(out, { recursive: true });
    const unlock = lock(join(out, ".lock"), `Another evaluation is running in ${out}. Wait for it to end.`);
    const session = {
      cache: new JobCache(runner, tokenBudget),
      directory: new EvalDirectory(out),
      settings,
      tasks,
      env,
      signal,
      onProgress,
    };
    return await task({ ...session, isReplay: replay !== undefined }).finally(unlock);
  } finally {
    queue?.close();
    await runner?.close().catch(() => {});
  }
}

/** The model's libraries are loaded only where a model is used. */
async function openLocalRunner(options: EvaluateOptions, budget: TokenBudget): Promise<ModelJobRunner> {
  const { openJobRunner } = await import("./jobs/runner.js");
  return openJobRunner(options, budget);
}
