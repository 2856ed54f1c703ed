import pLimit from "p-limit";
import { Conversation } from "../../support/process.js";
import { failureIn, GitLimitError, type GitOptions, gitCommand } from "./run.js";

export interface GitObject {
  id: string;
  size: number;
  /** The bytes are null if the object is larger than the caller allowed. */
  bytes: Buffer | null;
}

/** Git cannot be told to skip an object. Above this size, starting git again is cheaper than reading past it. */
const MAX_SKIPPED_BYTES = 4 * 1024 * 1024;
const HEADER = /^([0-9a-f]{40,64}) \w+ (\d+)$/;

/** Reads the objects of one repository through a single `git cat-file --batch`, which is started on first use. */
export class ObjectReader {
  readonly #inTurn = pLimit(1);
  #process: BatchProcess | undefined;

  constructor(
    private readonly gitDir: string,
    private readonly options: GitOptions,
  ) {}

  /** Returns one answer for each name, in order. The answer is null if the repository has no such object. */
  read(names: string[], maxBytes: number): Promise<(GitObject | null)[]> {
    return this.#inTurn(async () => {
      const objects: (GitObject | null)[] = [];
      const deadline = Date.now() + this.options.gitSeconds * 1000;
      while (objects.length < names.length) {
        this.options.signal?.throwIfAborted();
        if (!this.#process?.isRunning) this.#process = new BatchProcess(this.gitDir, this.options);
        for (const object of await this.#process.ask(names.slice(objects.length), maxBytes, deadline))
          objects.push(object);
      }
      return objects;
    });
  }

  /** Ends the process once earlier reads are done. A later read starts a new one. */
  close(): Promise<void> {
    return this.#inTurn(() => this.#process?.stop());
  }
}

/** One running `git cat-file --batch`. */
class BatchProcess {
  isRunning = true;
  readonly #git: Conversation;
  #unread: Buffer = Buffer.alloc(0);

  constructor(
    gitDir: string,
    private readonly options: GitOptions,
  ) {
    this.#git = new Conversation({ program: "git", ...gitCommand(["cat-file", "--batch"], { gitDir }, options) });
  }

  /** Returns fewer answers than names if it had to stop at a large object. */
  async ask(names: string[], maxBytes: number, deadline: number): Promise<(GitObject | null)[]> {
    const { signal } = this.options;
    const stop = (): void => void this.stop();
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      stop();
    }, deadline - Date.now());
    signal?.addEventListener("abort", stop);
    try {
      await this.#receive(names.map((name) => `${name}\n`).join(""));
      const objects: (GitObject | null)[] = [];
      while (objects.length < names.length && this.isRunning) objects.push(await this.#nextObject(maxBytes));
      if (isLate) throw new GitLimitError("git-timeout");
      return objects;
    } catch (error) {
      await this.stop();
      signal?.throwIfAborted();
      throw isLate ? new GitLimitError("git-timeout") : error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", stop);
    }
  }

  async stop(): Promise<void> {
    this.isRunning = false;
    await this.#git.end();
  }

  async #nextObject(maxBytes: number): Promise<GitObject | null> {
    while (!this.#unread.includes("\n")) await this.#receive();
    const end = this.#unread.indexOf("\n");
    const [, id, written] = HEADER.exec(this.#unread.toString("latin1", 0, end)) ?? [];
    this.#unread = this.#unread.subarray(end + 1);
    if (!id) return null;
    const size = Number(written);
    if (size > maxBytes && size > MAX_SKIPPED_BYTES) {
      await this.stop();
      return { id, size, bytes: null };
    }
    const bytes = size > maxBytes ? null : Buffer.allocUnsafe(size);
    // A line feed follows the object's bytes.
    for (let done = 0; done <= size; ) {
      if (this.#unread.length === 0) await this.#receive();
      const part = this.#unread.subarray(0, size + 1 - done);
      if (bytes) part.copy(bytes, done);
      done += part.length;
      this.#unread = this.#unread.subarray(part.length);
    }
    return { id, size, bytes };
  }

  async #receive(input = ""): Promise<void> {
    const { stdout, stderr } = await this.#git.exchange(input);
    if (stdout.length === 0) throw failureIn(stderr, false);
    this.#unread = this.#unread.length === 0 ? stdout : Buffer.concat([this.#unread, stdout]);
  }
}
