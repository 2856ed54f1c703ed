import { type ChildProcessByStdio, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { z } from "zod";
import { toJsonLine } from "../support/files.js";
import type { ProcessResult } from "../support/process.js";
import { untilAborted, withDeadline } from "../support/retry.js";
import { tryParseJson } from "../support/validate.js";

const reply = z.object({
  status: z.number().nullable(),
  stopped: z.enum(["timeout", "output"]).nullable(),
  stdout: z.string().transform((text) => Buffer.from(text)),
  stderr: z.string(),
});
const LOADING_SECONDS = 180;
/** The process keeps the time itself. This is for when it has hung. */
const GRACE_SECONDS = 15;

/** The other end of data/warm/fork.py: an engine that is loaded once, and forked for each package. */
export class WarmProcess {
  isAlive = true;
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #lines: AsyncIterator<string>;
  readonly #ended: Promise<unknown>;

  private constructor([program = "", ...args]: string[], env: NodeJS.ProcessEnv, cwd: string) {
    this.#child = spawn(program, args, { env, cwd, detached: true, stdio: ["pipe", "pipe", "ignore"] });
    this.#child.stdin.on("error", () => {});
    this.#lines = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
    this.#ended = new Promise((resolve) => this.#child.on("exit", resolve).on("error", resolve));
  }

  /** Null if the engine cannot be loaded this way. */
  static async start(
    command: string[],
    env: NodeJS.ProcessEnv,
    cwd: string,
    signal: AbortSignal | undefined,
  ): Promise<WarmProcess | null> {
    const warm = new WarmProcess(command, env, cwd);
    return (await warm.#read(LOADING_SECONDS, signal)) === null ? null : warm;
  }

  async run(
    request: { args: string[]; cwd: string; seconds: number; maxOutputBytes: number },
    signal: AbortSignal | undefined,
  ): Promise<ProcessResult> {
    this.#child.stdin.write(toJsonLine(request));
    const result = reply.safeParse(
      tryParseJson((await this.#read(request.seconds + GRACE_SECONDS, signal)) ?? ""),
    ).data;
    if (!result) await this.close();
    return result ?? { status: null, stopped: null, stdout: Buffer.alloc(0), stderr: "The engine's process ended." };
  }

  /** At the end of its input it ends its fork and itself. It is killed only if it does not. */
  async close(): Promise<void> {
    this.isAlive = false;
    this.#child.stdin.end();
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), 1000);
    await this.#ended;
    clearTimeout(timer);
    this.#child.stdout.destroy();
  }

  async #read(seconds: number, signal: AbortSignal | undefined): Promise<string | null> {
    const next = (deadline: AbortSignal): Promise<IteratorResult<string> | null> =>
      untilAborted(Promise.race([this.#lines.next(), this.#ended.then(() => null)]), deadline);
    const line = await withDeadline(seconds, signal, next).catch(() => null);
    if (line?.done === false) return line.value;
    await this.close();
    signal?.throwIfAborted();
    return null;
  }
}
