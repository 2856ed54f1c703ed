import { type ChildProcess, fork } from "node:child_process";
import { SkillcorpusError } from "./errors.js";
import { packagePath } from "./package-files.js";

export interface ProcessOptions {
  env: NodeJS.ProcessEnv;
  seconds: number;
  maxOutputBytes: number;
  cwd?: string | undefined;
  /** Output goes into this file, past `maxOutputBytes`, and never through memory. */
  outputFile?: string | undefined;
  input?: string | Uint8Array | undefined;
  signal?: AbortSignal | undefined;
}

export interface ProcessResult {
  status: number | null;
  /** Set when a limit ended the program. */
  stopped: "timeout" | "output" | null;
  stdout: Buffer;
  /** Only its end. */
  stderr: string;
}

/** What the main process can ask of the launcher. Each request but `cancel` gets one reply. */
export type LauncherRequest =
  | ({ kind: "run" } & Launch)
  | { kind: "cancel"; id: number; target: number }
  /** The first exchange of a conversation starts its program. */
  | { kind: "exchange"; id: number; conversation: number; start: Start | undefined; input: string }
  | { kind: "end"; id: number; conversation: number };

export interface Launch {
  id: number;
  program: string;
  args: string[];
  options: Omit<ProcessOptions, "signal">;
}

export interface Start {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
}

export type LauncherReply = { id: number } & (
  | { result: ProcessResult }
  | { failure: { message: string; code: string | undefined } }
);

const waiting = new Map<number, (reply: LauncherReply) => void>();
let launcher: ChildProcess | undefined;
let lastId = 0;

/** Runs a program with no shell and no terminal, in a process group of its own that never outlives this process. */
export async function runProcess(
  program: string,
  args: string[],
  { signal, ...options }: ProcessOptions,
): Promise<ProcessResult> {
  signal?.throwIfAborted();
  const id = ++lastId;
  const cancel = (): void => void launcher?.send({ kind: "cancel", id: ++lastId, target: id }, () => {});
  signal?.addEventListener("abort", cancel);
  const portable = { ...options, env: { ...options.env }, cwd: options.cwd ?? process.cwd() };
  const reply = await ask({ kind: "run", id, program, args, options: portable });
  signal?.removeEventListener("abort", cancel);
  signal?.throwIfAborted();
  return resultOf(reply, program);
}

/** A program that keeps running, and answers what is written to its input. It never outlives this process. */
export class Conversation {
  readonly #id = ++lastId;
  #hasStarted = false;

  constructor(private readonly start: Omit<Start, "cwd">) {}

  /** Writes to the program, and returns the next piece of its output. That is empty once the program has ended. */
  async exchange(input = ""): Promise<Pick<ProcessResult, "stdout" | "stderr">> {
    const start = this.#hasStarted ? undefined : { ...this.start, cwd: process.cwd() };
    this.#hasStarted = true;
    const reply = await ask({ kind: "exchange", id: ++lastId, conversation: this.#id, start, input });
    return resultOf(reply, this.start.program);
  }

  /** Kills the program, and waits until it is gone. */
  async end(): Promise<void> {
    if (this.#hasStarted) await ask({ kind: "end", id: ++lastId, conversation: this.#id });
  }
}

async function ask(request: LauncherRequest): Promise<LauncherReply> {
  launcher ??= startLauncher();
  const helper = launcher;
  helper.channel?.ref();
  const reply = await new Promise<LauncherReply>((resolve) => {
    waiting.set(request.id, resolve);
    helper.send(request, () => {});
  });
  waiting.delete(request.id);
  if (waiting.size === 0) helper.channel?.unref();
  return reply;
}

function resultOf(reply: LauncherReply, program: string): ProcessResult {
  if ("result" in reply) return reply.result;
  const { message, code } = reply.failure;
  throw Object.assign(new SkillcorpusError(`Could not run ${program}: ${message}.`), { code });
}

function startLauncher(): ChildProcess {
  const helper = fork(packagePath("dist/support/launcher.js"), {
    serialization: "advanced",
    detached: true,
    stdio: "ignore",
    execArgv: [],
    env: pickEnv(process.env, /^(?:PATH|SYSTEMROOT|(?:DY)?LD_LIBRARY_PATH)$/i),
  });
  const fail = (): void => {
    if (launcher !== helper) return;
    launcher = undefined;
    for (const [id, resolve] of waiting)
      resolve({ id, failure: { message: "the helper process was ended; run the command again", code: undefined } });
  };
  helper.on("message", (reply: LauncherReply) => waiting.get(reply.id)?.(reply));
  helper.on("disconnect", fail).on("error", fail).unref();
  return helper;
}

/** The variables whose names match, and no others. */
export function pickEnv(env: NodeJS.ProcessEnv, names: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));
}
