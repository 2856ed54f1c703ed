// A small process that starts programs for the main one. Forking the large main process would block it for
// up to 20 ms each time. The launcher also outlives a main process that is killed, and then ends its programs.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { codeOf, messageOf } from "./errors.js";
import type { Launch, LauncherReply, LauncherRequest, ProcessResult, Start } from "./process.js";

const STDERR_CHARACTERS = 4000;
const HAS_GROUPS = process.platform !== "win32";

const running = new Map<number, AbortController>();
const conversations = new Map<number, Partner>();

process.on("message", async (request: LauncherRequest) => {
  if (request.kind === "cancel") return running.get(request.target)?.abort();
  const { id } = request;
  const reply: LauncherReply = await answer(request).then(
    (result) => ({ id, result }),
    (error: unknown) => ({ id, failure: { message: messageOf(error), code: codeOf(error) } }),
  );
  process.send?.(reply, () => {});
});

process.on("disconnect", () => {
  for (const controller of running.values()) controller.abort();
  for (const partner of conversations.values()) partner.child.kill("SIGKILL");
  process.exit();
});

async function answer(request: Exclude<LauncherRequest, { kind: "cancel" }>): Promise<ProcessResult> {
  if (request.kind === "run") {
    const controller = new AbortController();
    running.set(request.id, controller);
    return launch(request, controller.signal).finally(() => running.delete(request.id));
  }
  if (request.kind === "exchange" && request.start) conversations.set(request.conversation, new Partner(request.start));
  const partner = conversations.get(request.conversation);
  if (request.kind === "end") conversations.delete(request.conversation);
  const stdout = await (request.kind === "end" ? partner?.end() : partner?.exchange(request.input));
  return { status: null, stopped: null, stdout: stdout ?? Buffer.alloc(0), stderr: partner?.stderr ?? "" };
}

/** The running program of a conversation. Its output is read only on request, so a large answer cannot fill the memory. */
class Partner {
  readonly child: ChildProcessWithoutNullStreams;
  stderr = "";
  readonly #output: AsyncIterator<Buffer>;
  readonly #closed: Promise<unknown>;

  constructor({ program, args, env, cwd }: Start) {
    this.child = spawn(program, args, { env, cwd, windowsHide: true });
    this.#output = this.child.stdout[Symbol.asyncIterator]();
    this.#closed = new Promise((resolve) => this.child.on("close", resolve));
    const note = (words: unknown): void => {
      this.stderr = (this.stderr + String(words)).slice(-STDERR_CHARACTERS);
    };
    this.child.on("error", note).stderr.on("data", note);
    this.child.stdin.on("error", () => {});
  }

  async exchange(input: string): Promise<Buffer | undefined> {
    if (input) this.child.stdin.write(input);
    const next = await this.#output.next().catch(() => null);
    if (next && !next.done) return next.value;
    await this.#closed;
    return undefined;
  }

  async end(): Promise<undefined> {
    this.child.kill("SIGKILL");
    for (const stream of this.child.stdio) stream?.destroy();
    await this.#closed;
  }
}

function launch({ program, args, options }: Launch, signal: AbortSignal): Promise<ProcessResult> {
  const { env, cwd } = options;
  return new Promise((resolve, reject) => {
    const sink = options.outputFile ? openSync(options.outputFile, "w") : "pipe";
    const child = spawn(program, args, {
      env,
      cwd,
      detached: HAS_GROUPS,
      windowsHide: true,
      stdio: ["pipe", sink, "pipe"],
    });
    if (sink !== "pipe") closeSync(sink);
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
      child.stdout?.destroy();
      child.stderr?.destroy();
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
      signal.removeEventListener("abort", onAbort);
    };
    signal.addEventListener("abort", onAbort);
    child.stdout?.on("data", (chunk: Buffer) => fits(chunk) && output.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => {
      if (fits(chunk)) stderr = (stderr + chunk.toString()).slice(-STDERR_CHARACTERS);
    });
    child.stdin?.on("error", () => {}).end(options.input);
    child.on("exit", killGroup);
    child.on("error", (error) => {
      release();
      reject(error);
    });
    child.on("close", (status) => {
      release();
      resolve({ status, stopped, stdout: Buffer.concat(output), stderr });
    });
  });
}
