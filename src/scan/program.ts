import { mkdir, mkdtemp, readdir, readFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Gateway } from "../execution/model/gateway.js";
import { GATEWAY_URL } from "../execution/model/options.js";
import { installationOf, interpreterOf, locate } from "../execution/sandbox/installation.js";
import type { Sandbox } from "../execution/sandbox/sandbox.js";
import { SkillcorpusError } from "../support/errors.js";
import { isFolder, listFiles, removeAll } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { packagePath } from "../support/package-files.js";
import { type ProcessResult, pickEnv, runProcess } from "../support/process.js";
import type { ProgramEngine } from "./engines/engine.js";
import { WarmProcess } from "./warm.js";

export const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
export const MISSING = "missing";
const ALLOWED_VARIABLES = /^(?:PATH|LANG|LC_ALL|LC_CTYPE|TZ|SYSTEMROOT)$/i;
const WARM_FOLDER = packagePath("data/warm");
const VERSION_SECONDS = 180;

/** A folder that one run at a time has to itself, and the process that is kept loaded for it. */
export interface Slot {
  folder: string;
  warm: WarmProcess | null;
}

/** An installed engine, run in the sandbox with no secrets and a home of its own. */
export class Program {
  readonly path: string;
  /** The programs that it calls. Null for one that is not installed. */
  readonly tools: Map<string, string | null>;
  readonly #readable: string[];
  readonly #idle: Slot[] = [];
  #python: string | null;

  constructor(
    name: string,
    private readonly engine: ProgramEngine,
    private readonly sandbox: Sandbox,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    const path = locate(engine.program, env);
    if (!path)
      throw new SkillcorpusError(`${name} needs ${engine.program} on your PATH. Install it with: ${engine.install}`);
    this.path = path;
    const interpreter = interpreterOf(path, env);
    // An extra of a Python tool lies beside its interpreter, and not on the PATH.
    const find = (tool: string): string | null =>
      locate(tool, env) ?? (interpreter && locate(join(dirname(interpreter), tool), env));
    this.tools = new Map(Object.keys(engine.tools ?? {}).map((tool) => [tool, find(tool)]));
    const programs = [path, ...this.tools.values()].filter((each) => each !== null);
    this.#readable = [...programs.flatMap((each) => installationOf(each, env)), ...(engine.reads ?? []), WARM_FOLDER];
    this.#python = engine.warm && interpreter && /^python/.test(basename(interpreter)) ? interpreter : null;
  }

  get canBeWarm(): boolean {
    return this.#python !== null;
  }

  /** Lends an empty folder, which is all that the engine can write to. */
  async withSlot<Result>(task: (slot: Slot) => Promise<Result>): Promise<Result> {
    const slot = this.#idle.pop() ?? { folder: await mkdtemp(join(tmpdir(), "skillcorpus-")), warm: null };
    try {
      await mkdir(join(slot.folder, "home"));
      return await task(slot);
    } finally {
      for (const name of await readdir(slot.folder)) await removeAll(join(slot.folder, name));
      this.#idle.push(slot);
    }
  }

  async run(
    slot: Slot,
    args: string[],
    { seconds, cold }: { seconds: number; cold: boolean },
    signal: AbortSignal | undefined,
  ): Promise<ProcessResult> {
    if (this.#python && !cold && !slot.warm?.isAlive) {
      const command = [
        this.#python,
        join(WARM_FOLDER, "fork.py"),
        this.path,
        ...(this.engine.warm ?? []).map((name) => join(WARM_FOLDER, name)),
      ];
      slot.warm = await WarmProcess.start(this.#wrap(command, slot), this.#envIn(slot), slot.folder, signal);
      if (!slot.warm) this.#python = null;
    }
    if (cold || !slot.warm) return this.#runCold(slot, [this.path, ...args], seconds, signal);
    return slot.warm.run({ args, cwd: join(slot.folder, "home"), seconds, maxOutputBytes: MAX_OUTPUT_BYTES }, signal);
  }

  /** Runs it once, with the gateway as its only way out. */
  runWithModel(
    slot: Slot,
    args: string[],
    { gateway, model, seconds }: { gateway: Gateway; model: string; seconds: number },
    signal: AbortSignal | undefined,
  ): Promise<ProcessResult> {
    const view = {
      readable: [...this.#readable, ...gateway.readable, ...installationOf(process.execPath, this.env)],
      writable: [slot.folder],
    };
    const [program = "", ...rest] = this.sandbox.wrap(gateway.wrap([this.path, ...args]), view);
    const env = { ...this.#envIn(slot), ...this.engine.model?.env(GATEWAY_URL, model) };
    return runProcess(program, rest, {
      env,
      cwd: join(slot.folder, "home"),
      seconds,
      maxOutputBytes: MAX_OUTPUT_BYTES,
      signal,
    });
  }

  /** A program that will not say is known by its bytes, so that results are still not reused across a change. */
  async versionOf(program: string, signal: AbortSignal | undefined): Promise<string> {
    const flags = basename(program) === "semgrep" ? ["--version", "--disable-version-check"] : ["--version"];
    const { status, stdout } = await this.withSlot((slot) =>
      // Asking the warm process spares loading the engine twice.
      program === this.path && this.canBeWarm
        ? this.run(slot, flags, { seconds: VERSION_SECONDS, cold: false }, signal)
        : this.#runCold(slot, [program, ...flags], VERSION_SECONDS, signal),
    );
    // SkillEvaluator first logs where its tools are, and those paths may hold numbers too.
    const answer = stdout.toString().replace(/^(?:WARNING|INFO)\b.*\n(?: .*\n)*/gm, "");
    const stated = status === 0 && answer.length < 500 ? /\d+\.\d+[\w.+-]*/.exec(answer)?.[0] : undefined;
    return stated ?? `unknown-${await hashOf(program)}`;
  }

  /** From now on every run starts a process of its own. */
  stayCold(): void {
    this.#python = null;
  }

  async close(): Promise<void> {
    for (const { folder, warm } of this.#idle.splice(0)) {
      await warm?.close();
      await removeAll(folder);
    }
  }

  #runCold(slot: Slot, command: string[], seconds: number, signal: AbortSignal | undefined): Promise<ProcessResult> {
    const [program = "", ...args] = this.#wrap(command, slot);
    const limits = { seconds, maxOutputBytes: MAX_OUTPUT_BYTES, signal };
    return runProcess(program, args, { env: this.#envIn(slot), cwd: join(slot.folder, "home"), ...limits });
  }

  #wrap(command: string[], { folder }: Slot): string[] {
    return this.sandbox.wrap(command, { readable: this.#readable, writable: [folder] });
  }

  #envIn({ folder }: Slot): NodeJS.ProcessEnv {
    const { toolVariable } = this.engine;
    const toolPaths = [...this.tools].flatMap(([tool, path]) =>
      toolVariable && path ? [[toolVariable(tool), path]] : [],
    );
    return {
      ...pickEnv(this.env, ALLOWED_VARIABLES),
      ...Object.fromEntries(toolPaths),
      HOME: join(folder, "home"),
      TMPDIR: join(folder, "home"),
      NO_COLOR: "1",
      PYTHONUTF8: "1",
      PYTHONHASHSEED: "0", // or some of Cisco's findings come and go from run to run
      PYTHONUSERBASE: this.env.PYTHONUSERBASE ?? join(homedir(), ".local"), // or an engine from `pip install --user` is lost
      LITELLM_LOCAL_MODEL_COST_MAP: "True", // or importing that library calls home
    };
  }
}

/** A hash of a file, or of all the files in a folder with their names. */
export async function hashOf(path: string): Promise<string> {
  const listed = isFolder(path)
    ? await listFiles(path, (name) => name === ".git" || name === "__pycache__")
    : [{ path: "", isRegular: true }];
  const lines: string[] = [];
  for (const file of listed.filter(({ isRegular }) => isRegular))
    lines.push(sha256(await readFile(join(path, file.path))) + file.path);
  return (isFolder(path) ? sha256(lines.sort().join()) : lines.join()).slice(0, 12);
}
