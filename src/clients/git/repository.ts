import { join } from "node:path";
import type { BlobStore, StreamedFile, TreeFile } from "../../rules/tree-file.js";
import { sum, unique } from "../../support/collections.js";
import { sliceOf, withScratchFolder } from "../../support/files.js";
import { isCutShort, logOfSkills, SkillHistory } from "./history.js";
import { type GitObject, ObjectReader } from "./object-reader.js";
import { GitAbsentError, type GitCall, type GitOptions, git, isGitFailure } from "./run.js";
import { listFiles } from "./trees.js";

const HELD_IN_MEMORY_BYTES = 8 * 1024 * 1024;

/**
 * A repository on disk. It is read through git's object store alone, so no hook, filter or link has any effect.
 * Reading starts a git process that stays until `close` is called.
 */
export class LocalRepository implements BlobStore {
  readonly #sizes = new Map<string, number>();
  #history: { commit: string; read: Promise<SkillHistory> } | undefined;
  protected readonly reader: ObjectReader;

  constructor(
    readonly gitDir: string,
    protected readonly options: GitOptions,
  ) {
    this.reader = new ObjectReader(gitDir, options);
  }

  /** Runs a task on the repository, and closes it afterwards. */
  async use<Result>(task: (repository: this) => Promise<Result>): Promise<Result> {
    try {
      return await task(this);
    } finally {
      await this.close();
    }
  }

  close(): Promise<void> {
    this.#sizes.clear();
    this.#history = undefined;
    return this.reader.close();
  }

  /** Returns null for a repository with no commits. */
  head(): Promise<string | null> {
    return this.commitNamed("HEAD");
  }

  /** Returns the commit of HEAD without fetching it. */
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
    const [commit] = await this.objects([`${id}^{commit}`], 0);
    return commit?.id ?? null;
  }

  async has(commit: string): Promise<boolean> {
    try {
      return (await this.present([commit])).length > 0;
    } catch (error) {
      if (error instanceof GitAbsentError) return false;
      throw error;
    }
  }

  files(commit: string): Promise<TreeFile[]> {
    return listFiles(this.reader, commit, this.options.repositoryFiles);
  }

  /** Returns those of the objects that are on disk. */
  async present(objects: string[]): Promise<string[]> {
    const sizes = await this.#sizesOf(objects);
    return objects.filter((object) => sizes.has(object));
  }

  prefetch?(blobs: string[]): Promise<void>;

  async sizes(blobs: string[]): Promise<ReadonlyMap<string, number>> {
    await this.prefetch?.(blobs);
    const sizes = await this.#sizesOf(blobs);
    if (!blobs.every((blob) => sizes.has(blob))) throw new GitAbsentError();
    return sizes;
  }

  async read(blobs: string[], maxBytes: number): Promise<Map<string, Buffer>> {
    await this.prefetch?.(blobs);
    const contents = new Map<string, Buffer>();
    for (const object of await this.objects(unique(blobs), maxBytes)) {
      if (!object) throw new GitAbsentError();
      this.#sizes.set(object.id, object.size);
      if (object.bytes) contents.set(object.id, object.bytes);
    }
    return contents;
  }

  /** The files can be read until the task ends. Large ones wait in a temporary file, and not in memory. */
  async withFiles<Result>(files: TreeFile[], task: (files: StreamedFile[]) => Promise<Result>): Promise<Result> {
    const blobs = unique(files.map(({ blob }) => blob));
    const sizes = await this.sizes(blobs);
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

  /** The history is empty for a shallow clone, whose oldest commit only seems to add every file. */
  history(commit: string): Promise<SkillHistory> {
    if (this.#history?.commit !== commit) this.#history = { commit, read: this.readHistory(commit, "--find-renames") };
    return this.#history.read;
  }

  protected async readHistory(commit: string, renames: string): Promise<SkillHistory> {
    try {
      const log = (await this.run(logOfSkills(commit, renames))).toString();
      const history = new SkillHistory(isCutShort(log) ? "" : log);
      const authors = await this.run(["log", "--no-show-signature", "--reverse", "--format=%an <%ae>", commit, "--"]);
      history.committers = unique(authors.toString().match(/.+/g) ?? []);
      return history;
    } catch (error) {
      if (!isGitFailure(error)) throw error;
      return new SkillHistory("");
    }
  }

  /** Returns the address of the remote named `origin`, and those of all other remotes. */
  async remotes(): Promise<{ origin: string | null; others: string[] }> {
    const settings = await this.run(["config", "--local", "--list", "-z"]);
    const remotes = [...settings.toString().matchAll(/(?<=^|\0)remote\.([^\n]+)\.url\n([^\0]+)/g)];
    const origin = remotes.find(([, name]) => name === "origin")?.[2] ?? null;
    return { origin, others: unique(remotes.map(([, , url = ""]) => url)).filter((url) => url !== origin) };
  }

  protected run(args: string[], call: GitCall = {}): Promise<Buffer> {
    return git(args, { gitDir: this.gitDir, ...call }, this.options);
  }

  protected objects(names: string[], maxBytes: number): Promise<(GitObject | null)[]> {
    return this.reader.read(names, maxBytes);
  }

  /** Returns the size of each of the objects that is on disk. */
  async #sizesOf(objects: string[]): Promise<Map<string, number>> {
    const sizes = new Map<string, number>();
    const unknown: string[] = [];
    for (const object of unique(objects)) {
      const size = this.#sizes.get(object);
      if (size === undefined) unknown.push(object);
      else sizes.set(object, size);
    }
    for (const object of await this.objects(unknown, 0)) {
      if (!object) continue;
      sizes.set(object.id, object.size);
      this.#sizes.set(object.id, object.size);
    }
    return sizes;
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
