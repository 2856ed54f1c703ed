import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { type ProcessResult, pickEnv, runProcess } from "../support/process.js";

export const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
const ALLOWED_VARIABLES = /^(?:PATH|LANG|LC_ALL|LC_CTYPE|TZ|SYSTEMROOT)$/i;
/** The first needs root; the second, user namespaces. */
const NETWORK_CUTS = [
  ["unshare", "-n"],
  ["unshare", "-rn"],
];

/** Runs third-party programs with no secrets, a home of their own, and no network where the system allows. */
export class Sandbox {
  private constructor(
    private readonly prefix: string[],
    private readonly env: NodeJS.ProcessEnv,
    private readonly signal: AbortSignal | undefined,
  ) {}

  static async create(env: NodeJS.ProcessEnv, signal: AbortSignal | undefined): Promise<Sandbox> {
    for (const [program = "", ...flags] of NETWORK_CUTS) {
      const trial = await runProcess(program, [...flags, process.execPath, "--version"], {
        env,
        seconds: 30,
        maxOutputBytes: 4096,
      }).catch(() => null);
      if (trial?.status === 0) return new Sandbox([program, ...flags], env, signal);
    }
    return new Sandbox([], env, signal);
  }

  get isolation(): string {
    return this.prefix.join(" ") || "none";
  }

  /** The program's full path, or null if it is not installed. */
  locate(program: string): string | null {
    const folders = (this.env.PATH ?? "").split(delimiter).filter(Boolean);
    return folders.map((folder) => resolve(folder, program)).find(isExecutable) ?? null;
  }

  run(command: string[], home: string, seconds: number): Promise<ProcessResult> {
    const [program = "", ...args] = [...this.prefix, ...command];
    const env = {
      ...pickEnv(this.env, ALLOWED_VARIABLES),
      HOME: home,
      TMPDIR: home,
      NO_COLOR: "1",
      PYTHONUTF8: "1",
      PYTHONUSERBASE: this.env.PYTHONUSERBASE ?? join(homedir(), ".local"), // or an engine from `pip install --user` is lost
      LITELLM_LOCAL_MODEL_COST_MAP: "True", // or importing that library calls home
    };
    return runProcess(program, args, {
      env,
      cwd: home,
      seconds,
      maxOutputBytes: MAX_OUTPUT_BYTES,
      signal: this.signal,
    });
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
