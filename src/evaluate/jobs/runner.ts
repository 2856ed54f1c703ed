import type { Handler, WorkerHandler } from "../../execution/handler.js";
import { BudgetError, type TokenBudget } from "../../execution/model/budget.js";
import { type JobUsage, ModelClient } from "../../execution/model/client.js";
import { type ModelOptions, validateModelOptions } from "../../execution/model/options.js";
import { resultKey } from "../../execution/result-cache.js";
import { BUBBLEWRAP, Sandbox } from "../../execution/sandbox/sandbox.js";
import type { PackageFile } from "../../rules/package.js";
import { messageOf, RefusedError } from "../../support/errors.js";
import type { RunOptions } from "../../support/progress.js";
import { shorten } from "../../support/text.js";
import { runTrial } from "../agents/loop.js";
import type { EvaluateOptions } from "../options.js";
import { bubblewrapShell } from "../shell/bubblewrap.js";
import type { Shell } from "../shell/shell.js";
import { skillOf } from "../skill.js";
import { EVALUATOR, type Job, type JobResult, jobSchema, type RunnerFacts } from "./jobs.js";
import { draft, improve, judge } from "./prompts.js";

/** A model and a sandbox, which do jobs. `replies` is a folder where a job that is cut short keeps what it paid for. */
export interface ModelJobRunner extends Handler<Job & { replies?: string }, JobResult> {
  facts: RunnerFacts;
}

export async function openJobRunner(
  options: ModelOptions & RunOptions & Pick<EvaluateOptions, "approve">,
  tokenBudget: TokenBudget,
): Promise<ModelJobRunner> {
  const { approve, env = process.env, onProgress } = options;
  const server = validateModelOptions(options, env);
  const { model, protocol } = server;
  const endpoint = new ModelClient(server, tokenBudget, options);
  const sandbox = await Sandbox.create(env);
  const isReal = sandbox.isolation === BUBBLEWRAP;
  if (!isReal)
    onProgress?.({
      type: "warning",
      message:
        "bubblewrap cannot run here, so the agent gets an in-memory shell, in which Python, Node and other real programs are missing.",
    });
  const openShell = async (signal: AbortSignal | undefined): Promise<Shell> =>
    isReal ? bubblewrapShell(sandbox, signal) : (await import("../shell/memory.js")).memoryShell(signal);
  const facts = {
    model,
    judge: options.judge ?? model,
    protocol,
    server: resultKey(server.baseUrl),
    shell: isReal ? BUBBLEWRAP : "in-memory",
  };

  const perform = async (
    files: PackageFile[],
    job: Job,
    jobUsage: JobUsage,
    signal: AbortSignal | undefined,
  ): Promise<unknown> => {
    const asker = { model: endpoint.model(job.kind === "judge" ? facts.judge : model, jobUsage), signal };
    if (job.kind === "judge") return judge(job, skillOf(files), asker);
    if (job.kind === "draft") return draft(job, skillOf(files), asker);
    if (job.kind === "improve") return improve(job, skillOf(files), asker);
    const shell = await openShell(signal);
    return runTrial(job, files.length > 0 ? skillOf(files) : null, { ...asker, shell, approve }).finally(shell.close);
  };
  return {
    facts,
    async run(files, { replies, ...job }, signal) {
      const jobUsage = { tokens: 0, calls: 0, replies };
      const outcome = await perform(files, job, jobUsage, signal).then(
        (value) => ({ value }),
        (error: unknown) => {
          signal?.throwIfAborted();
          // Whatever befalls the judge leaves a step unscored. For other jobs, a server that is down stops the run.
          const isDown = jobUsage.calls === 0 && !(error instanceof RefusedError);
          if (error instanceof BudgetError || job.kind === "trial" || (isDown && job.kind !== "judge")) throw error;
          return { failure: shorten(messageOf(error), 300) };
        },
      );
      return { ...outcome, tokens: jobUsage.tokens, calls: jobUsage.calls };
    },
    close: () => endpoint.close(),
  };
}

/** What a worker offers to a queue. The model, its address and the key are the worker's own. */
export function jobRunnerHandler({ facts, run, close }: ModelJobRunner): WorkerHandler {
  return { name: EVALUATOR, facts, run: (files, input, signal) => run(files, jobSchema.parse(input), signal), close };
}
