import { JobLostError } from "../execution/handler.js";
import { DEFAULT_BUDGET, TokenBudget } from "../execution/model/budget.js";
import { type ModelOptions, validateModelOptions } from "../execution/model/options.js";
import type { Transport } from "../execution/model/transport.js";
import { openQueue } from "../execution/queue/open.js";
import type { RemoteQueue } from "../execution/queue/remote.js";
import { locate } from "../execution/sandbox/installation.js";
import { type Isolation, Sandbox } from "../execution/sandbox/sandbox.js";
import { UsageError } from "../support/errors.js";
import type { RunOptions } from "../support/progress.js";
import type { NamedEngine } from "./engines/index.js";
import {
  type Attempt,
  attemptSchema,
  definitionHash,
  keyOf,
  prepareRunner,
  type Runner,
  type Setup,
  setupSchema,
  type Task,
} from "./runner.js";

export interface RunnerOptions
  extends RunOptions,
    Pick<ModelOptions, "model" | "baseUrl" | "keyEnv" | "maxOutputTokens"> {
  /** The tokens that engines' models may use in this run. */
  budget?: number | undefined;
  /** Start a process for each package, as the published method does. */
  cold?: boolean | undefined;
  isolation?: Isolation | undefined;
  /** A Redis or Valkey server, whose workers do the scanning. */
  queue?: string | undefined;
}

/** Makes engines ready, here or on a queue's workers, for the length of a task. */
export async function withRunners<Result>(
  engines: NamedEngine[],
  options: RunnerOptions,
  task: (runners: Runner[], queue: RemoteQueue | null) => Promise<Result>,
): Promise<Result> {
  const { env = process.env } = options;
  const transport = engines.some(({ usesModel }) => usesModel) ? await openTransport(options) : undefined;
  const queue = options.queue === undefined ? null : await openQueue(options.queue, options);
  const runners: Runner[] = [];
  try {
    const sandbox = await Sandbox.create(env, options.isolation);
    for (const each of engines)
      runners.push(
        queue
          ? await remoteRunner(each, queue, sandbox, options)
          : await prepareRunner(each, sandbox, options, each.usesModel ? transport : undefined),
      );
    return await task(runners, queue);
  } finally {
    queue?.close();
    await transport?.close();
    await Promise.allSettled(runners.map((runner) => runner.close()));
  }
}

async function openTransport(options: RunnerOptions): Promise<Transport> {
  if (options.queue !== undefined) throw new UsageError("--model runs engines on this machine. Leave --queue out.");
  const server = validateModelOptions(options, options.env ?? process.env);
  const { Transport } = await import("../execution/model/transport.js");
  return new Transport(server, new TokenBudget(options.budget ?? DEFAULT_BUDGET), options);
}

/** Where the engine is installed here too, only workers with the same version and tools will do. */
async function remoteRunner(
  named: NamedEngine,
  queue: RemoteQueue,
  sandbox: Sandbox,
  options: RunnerOptions,
): Promise<Runner> {
  const { engine } = named;
  const isHere = "scan" in engine || locate(engine.program, options.env ?? process.env) !== null;
  const local = isHere
    ? await prepareRunner(named, sandbox, { ...options, cold: true, isolation: "none", onProgress: undefined })
    : null;
  await local?.close();
  const runner = await runnerOnQueue(named, queue, local?.setup);
  return options.cold ? { ...runner, setup: { ...runner.setup, start: "cold" } } : runner;
}

/** Waits for a worker with this engine, and with this set-up if one is given. */
export async function runnerOnQueue(named: NamedEngine, queue: RemoteQueue, wanted?: Setup): Promise<Runner> {
  const offer = await queue.find(named.name, `${named.name} ${wanted?.engineVersion ?? ""}`.trim(), (facts) => {
    const setup = setupSchema.safeParse(facts).data;
    const isSame = setup && (!wanted || keyOf({ ...wanted, isolation: setup.isolation }) === keyOf(setup));
    return isSame && setup.definition === definitionHash(named) ? setup : undefined;
  });
  const { run, close } = queue.handler<Task, Attempt>(offer, attemptSchema);
  return {
    ...named,
    setup: offer.read,
    run: (files, task, signal) =>
      run(files, task, signal).catch((error: unknown) => {
        if (error instanceof JobLostError) return { error: "worker-lost", detail: error.message, seconds: 0 };
        throw error;
      }),
    close,
  };
}
