import { spawn } from "node:child_process";

export interface ProcessOptions {
  env: NodeJS.ProcessEnv;
  seconds: number;
  maxOutputBytes: number;
  cwd?: string | undefined;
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

const STDERR_CHARACTERS = 4000;
const HAS_GROUPS = process.platform !== "win32";

/** Runs a program with no shell and no terminal, in a process group of its own that ends with it. */
export function runProcess(program: string, args: string[], options: ProcessOptions): Promise<ProcessResult> {
  const { env, cwd, signal } = options;
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { env, cwd, detached: HAS_GROUPS, windowsHide: true });
    const output: Buffer[] = [];
    let [bytes, stderr] = [0, ""];
    let stopped: ProcessResult["stopped"] = null;
    const killGroup = (): void => {
      try {
        if (child.pid) process.kill(HAS_GROUPS ? -child.pid : child.pid, "SIGKILL");
      } catch {
        // The group has already ended.
      }
    };
    const stop = (why: ProcessResult["stopped"]): void => {
      stopped ??= why;
      killGroup();
      // A grandchild that left the group could hold the pipes open for ever.
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const fits = (chunk: Buffer): boolean => {
      bytes += chunk.length;
      if (bytes > options.maxOutputBytes) stop("output");
      return stopped === null;
    };
    const onAbort = (): void => stop(null);
    const timer = setTimeout(() => stop("timeout"), options.seconds * 1000);
    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", onAbort);
    };
    signal?.addEventListener("abort", onAbort);
    child.stdout.on("data", (chunk: Buffer) => fits(chunk) && output.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => {
      if (fits(chunk)) stderr = (stderr + chunk.toString()).slice(-STDERR_CHARACTERS);
    });
    child.stdin.on("error", () => {}).end(options.input);
    child.on("exit", killGroup);
    child.on("error", (error) => {
      release();
      reject(error);
    });
    child.on("close", (status) => {
      release();
      if (signal?.aborted) reject(signal.reason);
      else resolve({ status, stopped, stdout: Buffer.concat(output), stderr });
    });
  });
}

/** The variables whose names match, and no others. */
export function pickEnv(env: NodeJS.ProcessEnv, names: RegExp): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.test(name)));
}
