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
