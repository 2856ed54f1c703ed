import { lstat, mkdir, readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { z } from "zod";
import type { Handler, WorkerHandler } from "../execution/handler.js";
import type { Transport } from "../execution/model/transport.js";
import { resultKey } from "../execution/result-cache.js";
import { BUBBLEWRAP, type Isolation, type Sandbox } from "../execution/sandbox/sandbox.js";
import { writePackageFolder } from "../format/packages/folder.js";
import { isSafePath, type PackageFile, streamed } from "../rules/package.js";
import { groupBy } from "../support/collections.js";
import { RefusedError, UsageError } from "../support/errors.js";
import { toJson } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import type { ProcessResult } from "../support/process.js";
import { type RunOptions, warn } from "../support/progress.js";
import { tryParseJson } from "../support/validate.js";
import { type ProgramEngine, readReport } from "./engines/engine.js";
import type { NamedEngine } from "./engines/index.js";
import { hashOf, MAX_OUTPUT_BYTES, MISSING, Program } from "./program.js";
import { ERRORS } from "./results/folder.js";

/** All that a result depends on, but the package. */
export const setupSchema = z.object({
  engineVersion: z.string(),
  command: z.array(z.string()),
  tools: z.record(z.string(), z.string()),
  isolation: z.string(),
  /** A hash of a curator's engine file. */
  definition: z.string().optional(),
  start: z.enum(["warm", "cold"]),
});
export type Setup = z.infer<typeof setupSchema>;

export const MAX_SECONDS = 86_400;
const taskSchema = z.object({
  /** What the package's folder is called in its repository, which engines hold against its name. */
  folderName: z.string().refine(isFolderName),
  seconds: z.number().positive().max(MAX_SECONDS),
  cold: z.boolean(),
});
export type Task = z.infer<typeof taskSchema>;

export const attemptSchema = z.union([
  z.object({ report: z.string(), seconds: z.number() }),
  z.object({ error: z.enum(ERRORS), detail: z.string(), seconds: z.number() }),
]);
export type Attempt = z.infer<typeof attemptSchema>;
type ScanOutcome = { report: string } | { error: (typeof ERRORS)[number]; detail: string };

/** One engine, ready to scan one package at a time, here or on a worker. */
export interface Runner extends NamedEngine, Handler<Task, Attempt> {
  setup: Setup;
}

const DETAIL_CHARACTERS = 600;
/** Runs of one package, while the engine's own clock keeps stopping it. */
const MAX_RUNS = 3;

/** Engines skip hidden folders, and a very long name leaves no room for a draft's suffix. */
export function isFolderName(name: string): boolean {
  return isSafePath(name) && /^[^.\\/][^\\/]{0,60}$/.test(name);
}

/** The key for reuse. The timeout cannot change a report that was finished; the network can, since engines look things up. */
export function keyOf({ engineVersion, command, isolation, tools, definition }: Setup): string {
  const more = Object.keys(tools).length > 0 || definition ? [tools, definition] : [];
  return sha256(JSON.stringify([engineVersion, command, isolation === "none", ...more])).slice(0, 12);
}

/** All that one engine's result on one package depends on. Engines hold a skill's name against its folder's. */
export function scanInputs({ digest, folderName }: { digest: string; folderName: string }, setupKey: string): unknown {
  return [digest, folderName, setupKey];
}

export function definitionHash({ engine }: NamedEngine): string | undefined {
  return "definition" in engine ? sha256(JSON.stringify(engine.definition)).slice(0, 12) : undefined;
}

export async function prepareRunner(
  { name, engine }: NamedEngine,
  sandbox: Sandbox,
  options: RunOptions & { cold?: boolean | undefined; isolation?: Isolation | undefined },
  transport?: Transport,
): Promise<Runner> {
  const { env = process.env, signal, cold } = options;
  if ("scan" in engine) {
    const setup: Setup = {
      engineVersion: engine.version,
      command: [],
      tools: {},
      isolation: "built in",
      start: "warm",
    };
    const run = (files: PackageFile[]): Promise<Attempt> => timed(async () => ({ report: toJson(engine.scan(files)) }));
    return { name, engine, setup, run, close: async () => {} };
  }
  const program = new Program(name, engine, sandbox, env);
  requireIsolation(name, sandbox, options.isolation, transport !== undefined);
  if (sandbox.isolation !== BUBBLEWRAP && (options.isolation ?? "auto") === "auto")
    warn(
      options,
      `Without bubblewrap, ${name} can read your files while it parses strangers' skills. Install bubblewrap, or scan in a container.`,
    );
  if (cold || transport) program.stayCold();
  try {
    const engineVersion = await program.versionOf(program.path, signal);
    const tools = await toolsOf({ name, engine }, program, options);
    if (transport) tools.model = `${transport.server.model} at ${resultKey(transport.server.baseUrl).slice(0, 8)}`;
    // Paths on this machine belong neither in the key nor in the scorecard.
    const parts = [engine.program, ...engine.args("DIR", "OUT", engineVersion)];
    const command = parts.map((part) => (part.startsWith("/") ? basename(part) : part));
    const start = program.canBeWarm ? "warm" : "cold";
    return {
      name,
      engine,
      setup: {
        engineVersion,
        command,
        tools,
        isolation: sandbox.isolation,
        definition: definitionHash({ name, engine }),
        start,
      },
      run: (files, task, stop) =>
        timed(async () => {
          for (let runs = 1; ; runs++) {
            const outcome = await scanOnce(program, { engine, engineVersion, transport }, files, task, stop);
            if (runs >= MAX_RUNS || !("error" in outcome && outcome.error === "engine-timeout")) return outcome;
          }
        }),
      close: () => program.close(),
    };
  } catch (error) {
    await program.close();
    throw error;
  }
}

function requireIsolation(
  name: string,
  { isolation }: Sandbox,
  wanted: Isolation | undefined,
  usesModel: boolean,
): void {
  if (usesModel && isolation !== BUBBLEWRAP)
    throw new UsageError("--model needs bubblewrap, in which the gateway is an engine's only way out.");
  if (isolation !== "none" || wanted === "none") return;
  throw new UsageError(
    `This system cannot cut ${name} off from the network, and engines send things out, such as the names of a skill's dependencies. ` +
      "Install bubblewrap and allow user namespaces, or accept that with --isolation none.",
  );
}

/** The versions of the programs that an engine calls, and hashes of the files that it reads. */
async function toolsOf(
  { name, engine }: { name: string; engine: ProgramEngine },
  program: Program,
  options: RunOptions,
): Promise<Setup["tools"]> {
  const tools: Setup["tools"] = {};
  for (const [tool, path] of program.tools) {
    tools[tool] = path ? await program.versionOf(path, options.signal) : MISSING;
    if (!path)
      warn(
        options,
        `${name} calls ${tool}, and without it every analysis may be incomplete. Install it with: ${engine.tools?.[tool]}`,
      );
  }
  // Two of the files may have one name, and each must count.
  for (const [file, paths] of groupBy(engine.reads ?? [], (path) => basename(path)))
    tools[file] = (await Promise.all(paths.map(hashOf))).join(" ");
  return tools;
}

/** What a worker offers to a queue. */
export function workerHandlerFor({ name, setup, run, close }: Runner): WorkerHandler {
  return { name, facts: setup, run: (files, input, signal) => run(files, taskSchema.parse(input), signal), close };
}

async function timed(task: () => Promise<ScanOutcome>): Promise<Attempt> {
  const started = performance.now();
  return { ...(await task()), seconds: Math.round((performance.now() - started) / 10) / 100 };
}

function scanOnce(
  program: Program,
  {
    engine,
    engineVersion,
    transport,
  }: { engine: ProgramEngine; engineVersion: string; transport: Transport | undefined },
  files: PackageFile[],
  task: Task,
  signal: AbortSignal | undefined,
): Promise<ScanOutcome> {
  return program.withSlot(async (slot) => {
    const folder = join(slot.folder, "skills", task.folderName);
    const out = join(slot.folder, "out");
    await Promise.all([writePackageFolder(folder, files.map(streamed)), mkdir(out)]);
    const args = engine.args(folder, out, engineVersion);
    const gateway = transport && (await (await import("../execution/model/gateway.js")).Gateway.open(transport));
    const ran = gateway
      ? await program
          .runWithModel(slot, args, { ...task, gateway, model: transport.server.model }, signal)
          .finally(() => gateway.close())
      : await program.run(slot, args, task, signal);
    // An engine may go on without its model and call the package clean.
    if (gateway?.failure instanceof RefusedError) return { error: "model-refused", detail: gateway.failure.message };
    if (gateway?.failure) throw gateway.failure;
    if (gateway?.calls === 0)
      return {
        error: "model-refused",
        detail: `The engine never asked the model. ${ran.stderr.slice(-DETAIL_CHARACTERS)}`,
      };
    return outcomeOf(engine, ran, engine.reportFile ? await reportIn(out, engine) : ran.stdout.toString());
  });
}

/** Exit codes mean something different to each engine, so success is a report that parses. */
function outcomeOf(
  engine: ProgramEngine,
  { status, stopped, stderr }: ProcessResult,
  report: string | null,
): ScanOutcome {
  const detail = stderr.trim().slice(-DETAIL_CHARACTERS);
  if (stopped === "timeout") return { error: "timeout", detail };
  if (stopped || report === null) return { error: "too-much-output", detail };
  const reading = readReport(engine, report);
  if (reading?.ranOutOfTime) return { error: "engine-timeout", detail: reading.reasons?.join(", ") ?? "" };
  if (reading) return { report };
  if (engine.declines.test(stderr)) return { error: "declined", detail };
  const data = tryParseJson(report);
  const problem = data === null ? undefined : engine.report.safeParse(data).error?.issues[0];
  if (problem) return { error: "unreadable-report", detail: `${z.core.toDotPath(problem.path)}: ${problem.message}` };
  return { error: status === 0 ? "unreadable-report" : "crash", detail };
}

/** Empty if there is no report, and null if it is over the cap. */
async function reportIn(out: string, { reportFile }: ProgramEngine): Promise<string | null> {
  const isReal = (await lstat(out).catch(() => null))?.isDirectory();
  const name = (isReal ? await readdir(out) : []).find((each) => reportFile?.test(each));
  const stats = name ? await lstat(join(out, name)) : null;
  if (!name || !stats?.isFile()) return "";
  return stats.size > MAX_OUTPUT_BYTES ? null : readFile(join(out, name), "utf8");
}
