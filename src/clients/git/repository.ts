import { join, posix } from "node:path";
import type { BlobStore, StreamedFile, TreeFile } from "../../rules/tree-file.js";
import { sum, unique } from "../../support/collections.js";
import { sliceOf, withScratchFolder } from "../../support/files.js";
import { parseListing } from "./listing.js";
import { GitAbsentError, type GitCall, type GitOptions, git, isGitFailure } from "./run.js";

const LISTED_BYTES_A_FILE = 200;
const HELD_IN_MEMORY_BYTES = 2 * 1024 * 1024;

/** A repository on disk, read through git's object store alone: no checkout, so no hooks, filters or links. */
export class LocalRepository implements BlobStore {
  protected readonly sizes = new Map<string, number>();
  /** `sizes` has every object that is on disk, so git need not be asked about any. */
  protected isListed = false;
  /** The blobs of the last `preload`. */
  #held = new Map<string, Buffer>();

  constructor(
    readonly gitDir: string,
    protected readonly options: GitOptions,
  ) {}

  /** Null for a repository with no commits. */
  head(): Promise<string | null> {
    return this.commitNamed("HEAD");
  }

  /** Tells HEAD, and fetches nothing. */
  listHead(): Promise<string | null> {
    return this.head();
  }

  /** The commit of each branch and tag. A clone's remote branches count as its own. */
  async refs(): Promise<Map<string, string>> {
    const format = "--format=%(objectname)%09%(refname)%0a%(*objectname)%09%(refname)";
    return refsIn((await this.run(["for-each-ref", "--sort=-refname", format])).toString());
  }

  /** The commit that a full or a short id names, or null if there is none. */
  async commitNamed(id: string): Promise<string | null> {
    const [line = ""] = await this.#describe([`${id}^{commit}`]);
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
    const unknown = this.isListed ? [] : unique(objects).filter((object) => !this.sizes.has(object));
    try {
      this.#noteSizes(await this.#describe(unknown));
    } catch (error) {
      if (!(error instanceof GitAbsentError)) throw error;
      // Git stops at the first object that a partial clone lacks, but it can list those that it has.
      await this.listObjects();
    }
    return objects.filter((object) => this.sizes.has(object));
  }

  /** If the blobs are small they are held in memory, so that one git process serves every step. */
  async preload(blobs: string[]): Promise<void> {
    const sizes = await this.load(blobs);
    const bytes = sum(unique(blobs).map((blob) => sizes.get(blob) ?? 0));
    if (blobs.length > 0 && bytes <= HELD_IN_MEMORY_BYTES) this.#held = await this.read(blobs, HELD_IN_MEMORY_BYTES);
  }

  /** Makes sure that the blobs are on disk, and gives their sizes. */
  async load(blobs: string[]): Promise<ReadonlyMap<string, number>> {
    if ((await this.present(blobs)).length < blobs.length) throw new GitAbsentError();
    return this.sizes;
  }

  /** A blob over `maxBytes` is left out of the result. */
  async read(blobs: string[], maxBytes: number): Promise<Map<string, Buffer>> {
    const sizes = await this.load(blobs);
    const contents = new Map<string, Buffer>();
    const wanted: string[] = [];
    for (const blob of unique(blobs).filter((each) => (sizes.get(each) ?? 0) <= maxBytes)) {
      const held = this.#held.get(blob);
      if (held) contents.set(blob, held);
      else wanted.push(blob);
    }
    if (wanted.length === 0) return contents;
    const maxOutputBytes = sum(wanted.map((blob) => (sizes.get(blob) ?? 0) + 1000));
    const output = await this.run(["cat-file", "--batch"], { input: asLines(wanted), maxOutputBytes });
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
      await this.run(["cat-file", "--batch=%(objectname)"], { input: asLines(blobs), outputFile });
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
  async firstCommits(commit: string, renames = "--find-renames"): Promise<Map<string, string>> {
    const times = new Map<string, string>();
    try {
      if ((await this.run(["rev-parse", "--is-shallow-repository"])).toString().trim() !== "false") return times;
      // The repository's own settings must not get a program started.
      const log = [
        "log",
        "--no-show-signature",
        "--no-ext-diff",
        "--no-textconv",
        renames,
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
        commit,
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

  protected async listObjects(): Promise<void> {
    const listing = await this.run(["cat-file", "--batch-check", "--batch-all-objects", "--unordered"]);
    this.#noteSizes(listing.toString().split("\n"));
    this.isListed = true;
  }

  #noteSizes(lines: string[]): void {
    for (const line of lines) {
      const [object = "", , size] = line.split(" ");
      if (size) this.sizes.set(object, Number(size));
    }
  }

  async #describe(objects: string[]): Promise<string[]> {
    if (objects.length === 0) return [];
    return (await this.run(["cat-file", "--batch-check"], { input: asLines(objects) })).toString().split("\n");
  }
}

/** Of two lines for one name the later counts, which for a tag is the commit that it points at. */
export function refsIn(listing: string): Map<string, string> {
  const lines = listing.matchAll(/^([0-9a-f]+)\trefs\/(?:heads|tags|remotes\/origin)\/(.+?)(?:\^\{\})?$/gm);
  return new Map([...lines].map(([, commit = "", name = ""]) => [name, commit]));
}

export function asLines(objects: string[]): string {
  return objects.map((object) => `${object}\n`).join("");
}
