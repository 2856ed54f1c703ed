import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { LocalRepository } from "../../clients/git/repository.js";
import { readStoredCopy } from "../../format/packages/archive.js";
import {
  changedFileIn,
  readPackageFolder,
  removeFetchedFiles,
  sweepDrafts,
  writePackageFolder,
} from "../../format/packages/folder.js";
import type { PackageSource } from "../../format/packages/reader.js";
import { gitPackage, withEntryFiles } from "../../format/packages/reader.js";
import { holdsDroppedText } from "../../format/removals/removed-text.js";
import type { Entry } from "../../format/schema.js";
import type { Version } from "../../format/version.js";
import { readCandidates } from "../../format/version.js";
import type { RepositoryIdentity } from "../../rules/identity.js";
import { identityOf } from "../../rules/identity.js";
import { isWindowsPath, Tree } from "../../rules/package.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import { skillRef } from "../../rules/target.js";
import type { BlobStore } from "../../rules/tree-file.js";
import { blobsOf, type StreamedFile } from "../../rules/tree-file.js";
import { compareText, groupBy } from "../../support/collections.js";
import { codeOf, UsageError } from "../../support/errors.js";
import { type RunOptions, startStage, warn } from "../../support/progress.js";
import type { FetchResult, Origin } from "./result.js";
import { HEAD, TRY_LATER, type UpstreamOptions, visitUpstream } from "./upstream.js";

export interface FetchRequest extends UpstreamOptions {
  /** Each package is laid out as `out/<id>/`. */
  out: string;
  languages?: string[] | undefined;
  storage?: Entry["storage"] | undefined;
  fromDuplicates?: boolean | undefined;
  overwrite?: boolean | undefined;
}

/** Lays out packages at their pins. Running it again skips what is there and restores files that are missing. */
export async function fetchFrom(version: Version, options: FetchRequest, rulings: Rulings): Promise<FetchResult> {
  const { out, signal } = options;
  const { entries, tombstones } = version.manifest;
  const dropped = new Set([...tombstones, ...entries.filter((entry) => rulings.drops(entry))].map(({ id }) => id));
  const wanted = entriesAskedFor(version, options).filter(({ id }) => !dropped.has(id));
  const layout = new Layout(wanted, rulings, options);
  await mkdir(out, { recursive: true });
  await sweepDrafts(out);
  for (const id of dropped)
    await removeDropped(
      join(out, id),
      entries.find((entry) => entry.id === id),
      options,
    );
  for (const entry of wanted) {
    signal?.throwIfAborted();
    await layout.takeFromDisk(version, entry);
  }
  await visitUpstream([...layout.pending.values()], options, {
    wantsFiles: true,
    read: (repository, commit, own) => layout.takeFromGit(repository, commit, own),
    failed: (own, reason) => layout.miss(own, reason),
  });
  const rescue = (places: Entry[], from: Origin["from"]): Promise<void> =>
    visitUpstream(places, options, {
      wantsFiles: false,
      lacks: ({ id }) => layout.pending.has(id),
      read: (repository, _, own) => layout.takeFromHead(repository, own, from),
      failed() {},
    });
  await rescue(
    layout.lost().map((entry) => atHead(entry)),
    "head",
  );
  if (options.fromDuplicates)
    await rescue(await atDuplicates(version, [...layout.pending.values()], rulings), "duplicate");
  const { fetched, present, removed, origins, failed } = layout.finish();
  return {
    fetched: fetched.sort(),
    present: present.sort(),
    removed: [...dropped, ...removed].sort(),
    origins: origins.sort((a, b) => compareText(a.id, b.id)),
    failed: failed.sort((a, b) => compareText(a.id, b.id)),
  };
}

export async function removeDropped(folder: string, entry: Entry | undefined, options: RunOptions): Promise<void> {
  const kept = await removeFetchedFiles(folder, entry);
  if (kept.length > 0)
    warn(
      options,
      `${folder} was removed on request. The files that you added or edited are kept: ${kept.join(", ")}. Delete any that hold its text.`,
    );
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
  readonly result: FetchResult = { fetched: [], present: [], removed: [], origins: [], failed: [] };
  /** By id. */
  readonly pending: Map<string, Entry>;
  /** Why an entry could not be had at its pin. */
  readonly #missed = new Map<string, string>();
  readonly #step: () => void;

  constructor(
    wanted: Entry[],
    private readonly rulings: Rulings,
    private readonly options: FetchRequest,
  ) {
    this.pending = new Map(wanted.map((entry) => [entry.id, entry]));
    this.#step = startStage("fetch", wanted.length, options);
  }

  /** Settles an entry that is already laid out, or that the version has a copy of. */
  async takeFromDisk(version: Version, entry: Entry): Promise<void> {
    const present = await readPackageFolder(this.#folderOf(entry), entry);
    if (present) {
      if (!(await this.#removeIfDropped(entry, present))) this.#recordOutcome(entry, "present");
      return;
    }
    if (entry.storage !== "copy" || this.rulings.modeFor(entry)) return;
    const stored = await readStoredCopy(version, entry);
    if (stored === "altered")
      warn(this.options, `The stored copy of ${entry.id} is altered; fetching it from its repository.`);
    else if (stored !== "absent") await this.#place(entry, stored, "copy");
  }

  async takeFromGit(repository: LocalRepository, commit: string, entries: Entry[]): Promise<void> {
    const tree = new Tree(await repository.files(commit));
    const packages = entries.map((entry) => ({
      entry,
      source: gitPackage(repository, tree, entry.path, entry.nestedSkills),
    }));
    const likely = packages.filter(({ entry, source }) => source.regular.length === entry.files);
    await repository.prefetch?.(likely.flatMap(({ source }) => blobsOf(source.regular)));
    for (const { entry, source } of packages) {
      const read = await withEntryFiles(source, entry, (files) => this.#place(entry, files, "pin"));
      if ("value" in read) continue;
      const isUnsafe = read.rejection === "unsafe-path" || read.rejection === "path-collision";
      this.miss(
        [entry],
        isUnsafe ? "its package is not safe to write" : "the files at its pin do not match the manifest",
      );
    }
  }

  /** Looks for the entries' digests anywhere in what a repository has now. */
  async takeFromHead(repository: LocalRepository, entries: Entry[], from: Origin["from"]): Promise<void> {
    const commit = await repository.head();
    if (!commit) return;
    const tree = new Tree(await repository.files(commit));
    for (const entry of entries)
      for (const { path, source } of lookalikes(entry, repository, tree, this.rulings))
        if (this.pending.has(entry.id))
          await withEntryFiles(source, entry, (files) => this.#place({ ...entry, path, commit }, files, from));
  }

  miss(entries: Entry[], why: string): void {
    for (const { id } of entries) this.#missed.set(id, why);
  }

  /** The entries whose pin is gone, as opposed to those whose host did not answer. */
  lost(): Entry[] {
    return [...this.pending.values()].filter(({ id }) => !this.#missed.get(id)?.endsWith(TRY_LATER));
  }

  finish(): FetchResult {
    for (const entry of this.pending.values()) this.#fail(entry, this.#missed.get(entry.id) ?? "it was not found");
    return this.result;
  }

  #fail(entry: Entry, why: string): void {
    if (!this.pending.delete(entry.id)) return;
    const reason = existsSync(this.#folderOf(entry)) ? `${why}; the folder that is there is altered` : why;
    this.result.failed.push({ id: entry.id, repository: entry.repository, path: entry.path, reason });
    this.#step();
  }

  async #place(entry: Entry, files: StreamedFile[], from: Origin["from"]): Promise<void> {
    if (await this.#removeIfDropped(entry, files)) return;
    const refused = process.platform === "win32" && files.find(({ path }) => !isWindowsPath(path));
    if (refused) return this.#fail(entry, `Windows cannot hold a file named ${refused.path}`);
    const changed = this.options.overwrite ? undefined : await changedFileIn(this.#folderOf(entry), files);
    if (changed) return this.#fail(entry, `${changed} was edited or added, and is kept unless you pass --overwrite`);
    const problem = await writePackageFolder(this.#folderOf(entry), files).catch(unlessOfWholeDisk);
    if (problem) return this.#fail(entry, problem);
    const { id, repository, path, commit } = entry;
    if (this.pending.has(id)) this.result.origins.push({ id, from, repository, path, commit });
    this.#recordOutcome(entry, "fetched");
  }

  async #removeIfDropped(entry: Entry, files: StreamedFile[]): Promise<boolean> {
    if (!(await holdsDroppedText(files, this.rulings))) return false;
    await removeDropped(this.#folderOf(entry), entry, this.options);
    this.#recordOutcome(entry, "removed");
    return true;
  }

  #recordOutcome(entry: Entry, outcome: "fetched" | "present" | "removed"): void {
    if (!this.pending.delete(entry.id)) return;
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

// Where else a package may lie once its pin is gone. Only files with the entry's own digest are ever taken.

/** The entry as it would be at the HEAD of a repository. */
function atHead(entry: Entry, place: RepositoryIdentity = entry): Entry {
  const remote = entry.remote.replace(/[^/]+\/[^/]+?(\.git|\/\.git)?$/, (_, ending = "") => place.repository + ending);
  return { ...entry, ...identityOf(place), commit: HEAD, remote: place === entry ? entry.remote : remote };
}

/** Each entry at the recorded duplicates that have its very SKILL.md, on the same host. */
async function atDuplicates(version: Version, entries: Entry[], rulings: Rulings): Promise<Entry[]> {
  const byBlob = groupBy(entries, ({ blob }) => blob);
  const places = new Map<string, Entry>();
  for await (const candidate of readCandidates(version)) {
    if (rulings.drops(candidate)) continue;
    const elsewhere = ({ host, repository }: Entry): boolean =>
      host === candidate.host && repository !== candidate.repository;
    for (const entry of byBlob.get(candidate.blob)?.filter(elsewhere) ?? [])
      places.set(`${entry.id} ${candidate.repository}`, atHead(entry, candidate));
  }
  return [...places.values()];
}

/** The packages in a tree that may be the entry's, less those at a place that was removed on request. */
function lookalikes(
  entry: Entry,
  store: BlobStore,
  tree: Tree,
  rulings: Rulings,
): { path: string; source: PackageSource }[] {
  const paths = tree.skills().flatMap(({ path, blob }) => (blob === entry.blob ? path : []));
  return paths
    .filter((path) => !rulings.drops(skillRef(entry, path)))
    .map((path) => ({ path, source: gitPackage(store, tree, path, entry.nestedSkills) }));
}
