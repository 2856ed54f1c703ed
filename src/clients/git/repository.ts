import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import type { StreamedFile } from "../../rules/package.js";
import type { TreeFile } from "../../rules/tree-file.js";
import { sum, unique } from "../../support/collections.js";
import { removeAll, sliceOf, withScratchFolder } from "../../support/files.js";
import type { GitAccess, Remote, RemoteCall } from "./access.js";
import { parseListing } from "./listing.js";
import {
  GitAbsentError,
  type GitCall,
  GitDamageError,
  GitLimitError,
  type GitOptions,
  GitRefusedError,
  git,
  isGitFailure,
} from "./run.js";

const LISTED_BYTES_A_FILE = 200;
const HELD_IN_MEMORY_BYTES = 2 * 1024 * 1024;

/** A repository on disk, read through git's object store alone: no checkout, so no hooks, filters or links. */
export class LocalRepository {
  protected readonly sizes = new Map<string, number>();

  constructor(
    readonly gitDir: string,
    protected readonly options: GitOptions,
  ) {}

  /** Null for a repository with no commits. */
  async head(): Promise<string | null> {
    const [line = ""] = await this.#describe(["HEAD^{commit}"]);
    return /^([0-9a-f]+) commit /.exec(line)?.[1] ?? null;
  }

  async has(commit: string): Promise<boolean> {
    return (await this.present([commit])).length > 0;
  }

  async files(commit: string): Promise<TreeFile[]> {
    const { repositoryFiles } = this.options;
    const maxOutputBytes = Math.min(Math.max(repositoryFiles * LISTED_BYTES_A_FILE, 2 ** 24), 2 ** 30);
    return parseListing(
      await this.run(["ls-tree", "-r", "-z", "--full-tree", commit], { maxOutputBytes }),
      repositoryFiles,
    );
  }

  /** The objects among these that are on disk. */
  async present(objects: string[]): Promise<string[]> {
    const unknown = new Set(objects.filter((object) => !this.sizes.has(object)));
    const described = await this.#describe([...unknown]).catch(async (error: unknown) => {
      if (!(error instanceof GitAbsentError)) throw error;
      // Git stops at the first object that a partial clone lacks, but it can list those that it has.
      return (await this.run(["cat-file", "--batch-check", "--batch-all-objects"])).toString().split("\n");
    });
    for (const line of described) {
      const [object = "", , size] = line.split(" ");
      if (size && unknown.has(object)) this.sizes.set(object, Number(size));
    }
    return objects.filter((object) => this.sizes.has(object));
  }

  /** Makes sure that the blobs are on disk, and gives their sizes. */
  async load(blobs: string[]): Promise<ReadonlyMap<string, number>> {
    if ((await this.present(blobs)).length < blobs.length) throw new GitAbsentError();
    return this.sizes;
  }

  /** A blob over `maxBytes` is left out of the result. */
  async read(blobs: string[], maxBytes: number): Promise<Map<string, Buffer>> {
    const sizes = await this.load(blobs);
    const wanted = unique(blobs).filter((blob) => (sizes.get(blob) ?? 0) <= maxBytes);
    const contents = new Map<string, Buffer>();
    if (wanted.length === 0) return contents;
    const maxOutputBytes = sum(wanted.map((blob) => (sizes.get(blob) ?? 0) + 1000));
    const output = await this.run(["cat-file", "--batch"], { input: lines(wanted), maxOutputBytes });
    let at = 0;
    for (const blob of wanted) {
      const start = output.indexOf("\n", at) + 1;
      const end = start + (sizes.get(blob) ?? 0);
      contents.set(blob, output.subarray(start, end));
      at = end + 1;
    }
    return contents;
  }

  /** The files can be read until the task ends. Large ones wait in a temporary file, and not in memory. */
  async withFiles<Result>(files: TreeFile[], task: (files: StreamedFile[]) => Promise<Result>): Promise<Result> {
    const blobs = unique(files.map(({ blob }) => blob));
    const sizes = await this.load(blobs);
    const sizeOf = (blob: string): number => sizes.get(blob) ?? 0;
    const runWith = (chunksOf: (blob: string) => ReturnType<StreamedFile["chunks"]>): Promise<Result> =>
      task(files.map(({ path, mode, blob }) => ({ path, mode, size: sizeOf(blob), chunks: () => chunksOf(blob) })));
    if (sum(blobs.map(sizeOf)) <= HELD_IN_MEMORY_BYTES) {
      const contents = await this.read(blobs, HELD_IN_MEMORY_BYTES);
      return runWith((blob) => [contents.get(blob) ?? Buffer.alloc(0)]);
    }
    return withScratchFolder(async (scratch) => {
      const outputFile = join(scratch, "blobs");
      await this.run(["cat-file", "--batch=%(objectname)"], { input: lines(blobs), outputFile });
      const starts = new Map<string, number>();
      let end = 0;
      for (const blob of blobs) {
        // Each stands on the line after its name, and is followed by a line feed.
        starts.set(blob, end + blob.length + 1);
        end += blob.length + 1 + sizeOf(blob) + 1;
      }
      return runWith((blob) => sliceOf(outputFile, starts.get(blob) ?? 0, sizeOf(blob)));
    });
  }

  /** When a SKILL.md was first committed in a folder of each name, wherever that lay and whatever it was called. Empty without the whole history. */
  async firstCommits(): Promise<Map<string, string>> {
    const times = new Map<string, string>();
    try {
      if ((await this.run(["rev-parse", "--is-shallow-repository"])).toString().trim() !== "false") return times;
      // The repository's own settings must not get a program started.
      const log = [
        "log",
        "--no-show-signature",
        "--no-ext-diff",
        "--no-textconv",
        "--find-renames",
        "--no-follow",
        "--root",
        "--diff-filter=AR",
      ];
      const listing = await this.run([
        ...log,
        "--reverse",
        "--name-status",
        "-z",
        "--format=%x00%at",
        "HEAD",
        "--",
        ":(top,icase,glob)**/skill.md",
      ]);
      const fields = listing
        .toString()
        .split("\0")
        .map((each) => each.trim())
        .values();
      const nextName = (): string => posix.basename(posix.dirname(fields.next().value ?? ""));
      let time = "";
      for (const field of fields) {
        if (/^\d{1,11}$/.test(field)) time = new Date(Number(field) * 1000).toISOString();
        if (!/^(?:A|R\d+)$/.test(field)) continue;
        const since = (field === "A" ? undefined : times.get(nextName())) ?? time;
        const name = nextName();
        if (since < (times.get(name) ?? "9")) times.set(name, since);
      }
    } catch (error) {
      if (!isGitFailure(error)) throw error;
    }
    return times;
  }

  async originUrl(): Promise<string | null> {
    const settings = await this.run(["config", "--local", "--list", "-z"]);
    return /(?:^|\0)remote\.origin\.url\n([^\0]+)/.exec(settings.toString())?.[1] ?? null;
  }

  protected run(args: string[], call: GitCall = {}): Promise<Buffer> {
    return git(args, { gitDir: this.gitDir, ...call }, this.options);
  }

  async #describe(objects: string[]): Promise<string[]> {
    if (objects.length === 0) return [];
    return (await this.run(["cat-file", "--batch-check"], { input: lines(objects) })).toString().split("\n");
  }
}

export interface RemoteOptions extends Remote {
  /** Brings small files along with a commit, which saves a request where most of them are wanted. */
  eager?: boolean | undefined;
  attempts?: number | undefined;
}

/** A public repository, of which `gitDir` holds only the trees and blobs that were asked for. */
export class RemoteRepository extends LocalRepository {
  /** The commits that have been asked for, so that they can be fetched again if `gitDir` turns out to be damaged. */
  readonly #commits = new Set<string>();
  #healing: Promise<void> | undefined;

  constructor(
    private readonly remote: RemoteOptions,
    gitDir: string,
    private readonly access: GitAccess,
  ) {
    super(gitDir, access.options);
  }

  override async head(): Promise<string | null> {
    const refs = await this.#ask((url, credential) =>
      git(["ls-remote", "--", url, "HEAD"], { remote: true, credential }, this.options),
    );
    return /^([0-9a-f]+)\tHEAD$/m.exec(refs.toString())?.[1] ?? null;
  }

  /** Asks the server, unless this very `gitDir` has fetched the commit before. */
  override async has(commit: string): Promise<boolean> {
    try {
      if ((await this.head()) !== commit) await this.#fetchCommit(commit);
      return true;
    } catch (error) {
      if (error instanceof GitRefusedError) return false;
      throw error;
    }
  }

  override async files(commit: string): Promise<TreeFile[]> {
    this.#commits.add(commit);
    await this.#healed(() => this.#fetchCommit(commit));
    return super.files(commit);
  }

  override async load(blobs: string[]): Promise<ReadonlyMap<string, number>> {
    await this.present(blobs);
    const absent = unique(blobs).filter((blob) => !this.sizes.has(blob));
    if (absent.length > 0) await this.#healed(() => this.#fetchBlobs(absent));
    return super.load(blobs);
  }

  protected override run(args: string[], call: GitCall = {}): Promise<Buffer> {
    // Git fails on what it has itself put here only if that has been damaged since.
    return call.remote ? super.run(args, call) : this.#healed(() => super.run(args, call), true);
  }

  /** Starts the folder afresh, once, and runs the task again. */
  async #healed<Result>(task: () => Promise<Result>, isLocal = false): Promise<Result> {
    try {
      return await task();
    } catch (error) {
      if (!(error instanceof GitDamageError || (isLocal && isGitFailure(error) && !(error instanceof GitLimitError))))
        throw error;
      this.#healing ??= this.#startAfresh();
      await this.#healing;
      return task();
    }
  }

  async #startAfresh(): Promise<void> {
    await removeAll(this.gitDir);
    await this.#makeFolder();
    for (const commit of this.#commits) await this.#fetchCommit(commit);
    if (this.sizes.size > 0) await this.#fetchBlobs([...this.sizes.keys()]);
  }

  async #makeFolder(): Promise<void> {
    await Promise.all(["objects", "refs"].map((folder) => mkdir(join(this.gitDir, folder), { recursive: true })));
    await writeFile(join(this.gitDir, "HEAD"), "ref: refs/heads/main\n");
  }

  #fetchBlobs(blobs: string[]): Promise<void> {
    return this.#fetch(["--stdin"], "blob:none", lines(blobs));
  }

  async #fetchCommit(commit: string): Promise<void> {
    // Written last, so that a fetch that was killed half-way is made again.
    const marker = join(this.gitDir, `fetched-${commit}`);
    if (existsSync(marker)) return;
    await this.#makeFolder();
    await this.#fetch(["--depth=1", commit], this.remote.eager ? "blob:limit=1m" : "blob:none");
    await writeFile(marker, "");
  }

  async #fetch(what: string[], filter: string, input = ""): Promise<void> {
    // The remote is named only for this call, so that no other can fetch a missing object unasked.
    const config = [
      "core.bare=true",
      "remote.origin.promisor=true",
      `remote.origin.partialCloneFilter=${filter}`,
      "fetch.negotiationAlgorithm=noop",
    ];
    const args = [
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-write-fetch-head",
      "--recurse-submodules=no",
      `--filter=${filter}`,
    ];
    await this.#ask(async (url, credential) => {
      await rm(join(this.gitDir, "shallow.lock"), { force: true });
      const call = { config: [...config, `remote.origin.url=${url}`], input, remote: true, credential };
      return this.run([...args, "origin", ...what], call);
    });
  }

  async #ask(call: RemoteCall): Promise<Buffer> {
    try {
      return await this.access.call(this.remote, call, this.remote.attempts);
    } catch (error) {
      // It may have turned private, and then nothing that the token read of it may stay.
      if (error instanceof GitRefusedError && error.missing === "repository") await removeAll(this.gitDir);
      throw error;
    }
  }
}

function lines(objects: string[]): string {
  return objects.map((object) => `${object}\n`).join("");
}
