import { lstat } from "node:fs/promises";
import { join } from "node:path";
import type { Limits } from "../../rules/limits.js";
import {
  digestOfStreams,
  loaded,
  type PackageFile,
  pathInPackage,
  pathProblem,
  type Tree,
} from "../../rules/package.js";
import {
  type BlobStore,
  isRegular,
  modeFor,
  type StreamedFile,
  SYMLINK_MODE,
  type TreeFile,
} from "../../rules/tree-file.js";
import { sum } from "../../support/collections.js";
import { listFiles, sliceOf } from "../../support/files.js";
import type { Entry } from "../schema.js";

// The one set of rules for what a package is, wherever it lies: regular files only, safe paths, and the limits.

/** What lies in a skill's folder. Nothing is read until it has passed the rules. */
export interface PackageSource {
  /** The paths are from the skill's folder. Links and submodules are listed too. */
  listed: { path: string; mode: string }[];
  /** The size of the regular files. Git knows it only once they are fetched, so it is asked last. */
  size: () => Promise<number>;
  withFiles: <Result>(task: (files: StreamedFile[]) => Promise<Result>) => Promise<Result>;
}

export interface Package {
  /** Its regular files. They can be read until the task of `readPackage` ends. */
  files: StreamedFile[];
  bytes: number;
  /** The links, submodules and special files in its folder, which are never followed. */
  others: { path: string; mode: string }[];
}

export type PackageLimits = Pick<Limits, "packageFiles" | "packageBytes">;
export type PackageRejection = "too-many-files" | "unsafe-path" | "path-collision" | "package-too-large";

/** What rules a package out before any of it is fetched. */
export function rejectionByListing({ listed }: PackageSource, limits: PackageLimits): PackageRejection | null {
  const regular = listed.filter(isRegular);
  return regular.length > limits.packageFiles ? "too-many-files" : pathProblem(regular.map(({ path }) => path));
}

/** Hands a package to a task, or says why it cannot be one. */
export async function readPackage<Result>(
  source: PackageSource,
  limits: PackageLimits,
  task: (read: Package) => Promise<Result>,
): Promise<{ rejection: PackageRejection } | { value: Result }> {
  const rejection = rejectionByListing(source, limits);
  if (rejection) return { rejection };
  const bytes = await source.size();
  if (bytes > limits.packageBytes) return { rejection: "package-too-large" };
  const others = source.listed.filter((file) => !isRegular(file));
  return { value: await source.withFiles((files) => task({ files, bytes, others })) };
}

/** Holds a whole package in memory. */
export async function loadFiles({ files }: Pick<Package, "files">): Promise<PackageFile[]> {
  const whole: PackageFile[] = [];
  for (const file of files) whole.push(await loaded(file));
  return whole;
}

/** Runs a task on an entry's files, if the source holds exactly those. */
export async function withEntryFiles<Result>(
  source: PackageSource,
  entry: Pick<Entry, "files" | "packageBytes" | "digest">,
  task: (files: StreamedFile[]) => Promise<Result>,
): Promise<{ value: Result } | { rejection: PackageRejection | "other-files" }> {
  const limits = { packageFiles: entry.files, packageBytes: entry.packageBytes };
  const read = await readPackage(source, limits, async ({ files }) =>
    files.length > 0 && (await digestOfStreams(files)) === entry.digest ? { value: await task(files) } : null,
  );
  if ("rejection" in read) return read;
  return read.value ?? { rejection: "other-files" };
}

/** `nestedSkills` are the folders to leave out. Without them, every folder that holds a skill is. */
export function gitPackage(
  store: BlobStore,
  tree: Tree,
  skillPath: string,
  nestedSkills?: string[],
): PackageSource & { regular: TreeFile[] } {
  const listed = tree
    .filesOf(skillPath, nestedSkills)
    .map((file) => ({ ...file, path: pathInPackage(skillPath, file.path) }));
  const regular = listed.filter(isRegular);
  return {
    listed,
    regular,
    async size() {
      const sizes = await store.sizes(regular.map(({ blob }) => blob));
      return sum(regular.map(({ blob }) => sizes.get(blob) ?? 0));
    },
    withFiles: (task) => store.withFiles(regular, task),
  };
}

/** `skip` is asked about the name of each file and folder. */
export async function listFolder(folder: string, skip?: (name: string) => boolean): Promise<StreamedFile[]> {
  const files: StreamedFile[] = [];
  for (const { path, isRegular: isFile } of await listFiles(folder, skip)) {
    const { mode, size } = await lstat(join(folder, path));
    files.push({
      path,
      mode: isFile ? modeFor(mode) : SYMLINK_MODE,
      size,
      chunks: () => sliceOf(join(folder, path), 0, size),
    });
  }
  return files;
}

/** A source whose files are known with their sizes, as those of a folder or a tar file are. */
export function listedPackage(listed: StreamedFile[]): PackageSource {
  const regular = listed.filter(isRegular);
  return { listed, size: async () => sum(regular.map(({ size }) => size)), withFiles: (task) => task(regular) };
}

/** The files of an entry in a folder or an archive that we wrote. Null if it holds anything else, a link included. */
export async function intactFiles(
  source: PackageSource,
  entry: Pick<Entry, "files" | "packageBytes" | "digest">,
): Promise<StreamedFile[] | null> {
  if (!source.listed.every(isRegular)) return null;
  const read = await withEntryFiles(source, entry, async (files) => files);
  return "value" in read ? read.value : null;
}
