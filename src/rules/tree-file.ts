import { memoised, oncePerObject } from "../support/collections.js";

/** A file at a commit. */
export interface TreeFile {
  path: string;
  mode: string;
  blob: string;
}

export const REGULAR_MODE = "100644";
export const EXECUTABLE_MODE = "100755";
export const SYMLINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

export function isRegular({ mode }: { mode: string }): boolean {
  return mode === REGULAR_MODE || mode === EXECUTABLE_MODE;
}

/** Git's mode for a regular file with these permissions. */
export function modeFor(permissions: number): string {
  return permissions & 0o100 ? EXECUTABLE_MODE : REGULAR_MODE;
}

export function permissionsFor(mode: string): number {
  return mode === EXECUTABLE_MODE ? 0o755 : 0o644;
}

/** The files of a commit, by the folder that holds them. The root is ".". */
export type Folders = ReadonlyMap<string, TreeFile[]>;

/** Makes a search of one folder run once for each tree. Every skill asks the same of the folders above it. */
export function oncePerFolder<Found>(
  search: (folder: string, folders: Folders) => Found,
): (folder: string, folders: Folders) => Found {
  const searchIn = oncePerObject((folders: Folders) => memoised((folder: string) => search(folder, folders)));
  return (folder, folders) => searchIn(folders)(folder);
}

/** One file of a package that may be too large to hold, with its path from the skill's folder. */
export interface StreamedFile {
  path: string;
  mode: string;
  size: number;
  chunks: () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** Where the bytes of a tree's files come from: a git repository, or a folder that is read like one. */
export interface BlobStore {
  sizes(blobs: string[]): Promise<ReadonlyMap<string, number>>;
  /** Fetches, with one request, blobs that are about to be read in several steps. A store on disk needs none. */
  prefetch?(blobs: string[]): Promise<void>;
  /** A blob over `maxBytes` is left out of the result. */
  read(blobs: string[], maxBytes: number): Promise<Map<string, Buffer>>;
  /** The files can be read until the task ends. */
  withFiles<Result>(files: TreeFile[], task: (files: StreamedFile[]) => Promise<Result>): Promise<Result>;
}

export function blobsOf(files: { blob: string }[]): string[] {
  return files.map(({ blob }) => blob);
}
