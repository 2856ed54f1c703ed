import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { LocalRepository } from "../../clients/git/repository.js";
import { readStoredCopy } from "../../format/packages/archive.js";
import { readPackageFolder, sweepDrafts, writePackageFolder } from "../../format/packages/folder.js";
import { gitPackage, withEntryFiles } from "../../format/packages/reader.js";
import { holdsDroppedText } from "../../format/removals/removed-text.js";
import type { Entry } from "../../format/schema.js";
import type { Version } from "../../format/version.js";
import { Tree } from "../../rules/package.js";
import type { RemovalPolicy } from "../../rules/removal/policy.js";
import { blobsOf, type StreamedFile } from "../../rules/tree-file.js";
import { compareText } from "../../support/collections.js";
import { codeOf, UsageError } from "../../support/errors.js";
import { removeAll } from "../../support/files.js";
import { startStage, warn } from "../../support/progress.js";
import type { FetchResult } from "./result.js";
import { type UpstreamOptions, visitUpstream } from "./upstream.js";

export interface FetchRequest extends UpstreamOptions {
  /** Each package is laid out as `out/<id>/`. */
  out: string;
  languages?: string[] | undefined;
  storage?: Entry["storage"] | undefined;
}

/** Lays out packages at their pins. Running it again skips what is there and mends what was altered. */
export async function fetchFrom(version: Version, options: FetchRequest, policy: RemovalPolicy): Promise<FetchResult> {
  const { out, signal } = options;
  const { entries, tombstones } = version.manifest;
  const dropped = new Set([...tombstones, ...entries.filter((entry) => policy.drops(entry))].map(({ id }) => id));
  const wanted = entriesAskedFor(version, options).filter(({ id }) => !dropped.has(id));
  const layout = new Layout(wanted, policy, options);
  await mkdir(out, { recursive: true });
  await sweepDrafts(out);
  for (const id of dropped) await removeAll(join(out, id));
  for (const entry of wanted) {
    signal?.throwIfAborted();
    await layout.takeFromDisk(version, entry);
  }
  await visitUpstream([...layout.pending], options, {
    wantsFiles: true,
    read: (repository, commit, own) => layout.takeFromGit(repository, commit, own),
    failed: (own, reason) => layout.fail(own, reason),
  });
  const { fetched, present, removed, failed } = layout.result;
  return {
    fetched: fetched.sort(),
    present: present.sort(),
    removed: [...dropped, ...removed].sort(),
    failed: failed.sort((a, b) => compareText(a.id, b.id)),
  };
}

function entriesAskedFor({ manifest: { entries, settings } }: Version, { languages, storage }: FetchRequest): Entry[] {
  const unknown = languages?.find((language) => !settings.languages.includes(language));
  if (unknown !== undefined)
    throw new UsageError(`This version has no language "${unknown}". Use ${settings.languages.join(", ")}.`);
  return entries.filter(
    (entry) => (languages?.includes(entry.language) ?? true) && (storage ?? entry.storage) === entry.storage,
  );
}

/** Puts packages into the folder `out`, and keeps count of what became of each. */
class Layout {
  readonly result: FetchResult = { fetched: [], present: [], removed: [], failed: [] };
  readonly pending: Set<Entry>;
  readonly #step: () => void;

  constructor(
    wanted: Entry[],
    private readonly policy: RemovalPolicy,
    private readonly options: FetchRequest,
  ) {
    this.pending = new Set(wanted);
    this.#step = startStage("fetch", wanted.length, options);
  }

  /** Settles an entry that is already laid out, or that the version has a copy of. */
  async takeFromDisk(version: Version, entry: Entry): Promise<void> {
    const present = await readPackageFolder(this.#folderOf(entry), entry);
    if (present) {
      if (!(await this.#removeIfDropped(entry, present))) this.#settle(entry, "present");
      return;
    }
    if (entry.storage !== "copy" || this.policy.modeFor(entry)) return;
    const stored = await readStoredCopy(version, entry);
    if (stored === "altered")
      warn(this.options, `The stored copy of ${entry.id} is altered; fetching it from its repository.`);
    else if (stored !== "absent") await this.#place(entry, stored);
  }

  async takeFromGit(repository: LocalRepository, commit: string, entries: Entry[]): Promise<void> {
    const tree = new Tree(await repository.files(commit));
    const packages = entries.map((entry) => ({
      entry,
      source: gitPackage(repository, tree, entry.path, entry.nestedSkills),
    }));
    const likely = packages.filter(({ entry, source }) => source.regular.length === entry.files);
    await repository.preload(likely.flatMap(({ source }) => blobsOf(source.regular)));
    for (const { entry, source } of packages) {
      const read = await withEntryFiles(source, entry, (files) => this.#place(entry, files));
      if ("value" in read) continue;
      const isUnsafe = read.rejection === "unsafe-path" || read.rejection === "path-collision";
      this.fail(
        [entry],
        isUnsafe ? "its package is not safe to write" : "the files at its pin do not match the manifest",
      );
    }
  }

  fail(entries: Entry[], why: string): void {
    for (const entry of entries.filter((each) => this.pending.delete(each))) {
      const reason = existsSync(this.#folderOf(entry)) ? `${why}; the folder that is there is altered` : why;
      this.result.failed.push({ id: entry.id, repository: entry.repository, path: entry.path, reason });
      this.#step();
    }
  }

  async #place(entry: Entry, files: StreamedFile[]): Promise<void> {
    if (await this.#removeIfDropped(entry, files)) return;
    const problem = await writePackageFolder(this.#folderOf(entry), files).catch(unlessOfWholeDisk);
    if (problem) this.fail([entry], problem);
    else this.#settle(entry, "fetched");
  }

  async #removeIfDropped(entry: Entry, files: StreamedFile[]): Promise<boolean> {
    if (!(await holdsDroppedText(files, this.policy))) return false;
    await removeAll(this.#folderOf(entry));
    this.#settle(entry, "removed");
    return true;
  }

  #settle(entry: Entry, outcome: "fetched" | "present" | "removed"): void {
    if (!this.pending.delete(entry)) return;
    this.result[outcome].push(entry.id);
    this.#step();
  }

  #folderOf({ id }: Entry): string {
    return join(this.options.out, id);
  }
}

/** A name that this disk cannot hold concerns one package. */
function unlessOfWholeDisk(error: unknown): string {
  if (!/^(?:ENAMETOOLONG|EINVAL|EILSEQ|EISDIR|ENOTDIR|EEXIST|ENOTEMPTY)$/.test(codeOf(error) ?? "")) throw error;
  return `this disk cannot hold its paths (${codeOf(error)})`;
}
