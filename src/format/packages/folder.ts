import { randomUUID } from "node:crypto";
import { lstat, readdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { digestOfStreams, type StreamedFile } from "../../rules/package.js";
import { modeFor, permissionsFor } from "../../rules/tree-file.js";
import { codeOf } from "../../support/errors.js";
import { listFiles, removeAll, sliceOf, writeWithFolders } from "../../support/files.js";

const PLACING_ATTEMPTS = 5;

/** Null unless the folder is a real one that holds regular files only. */
export async function readPackageFolder(folder: string): Promise<StreamedFile[] | null> {
  if (!(await lstat(folder).catch(() => null))?.isDirectory()) return null;
  const files: StreamedFile[] = [];
  for (const { path, isRegular } of await listFiles(folder)) {
    if (!isRegular) return null;
    const { mode, size } = await lstat(join(folder, path));
    files.push({ path, mode: modeFor(mode), size, chunks: () => sliceOf(join(folder, path), 0, size) });
  }
  return files;
}

export async function holdsPackage(folder: string, digest: string): Promise<boolean> {
  try {
    const files = await readPackageFolder(folder);
    return files !== null && (await digestOfStreams(files)) === digest;
  } catch (error) {
    if (/^(?:ENOENT|ENAMETOOLONG)$/.test(codeOf(error) ?? "")) return false;
    throw error;
  }
}

/** The folder appears whole or not at all, even if another run is writing it too. The caller has checked the paths. */
export async function writePackageFolder(folder: string, files: StreamedFile[]): Promise<void> {
  const hidden = (): string => join(dirname(folder), `.${process.pid}-${randomUUID()}.partial`);
  const [draft, replaced] = [hidden(), hidden()];
  try {
    for (const { path, mode, chunks } of files)
      await writeWithFolders(join(draft, path), chunks(), permissionsFor(mode));
    for (let attempt = 1; ; attempt++) {
      try {
        return await rename(draft, folder);
      } catch (error) {
        if (attempt >= PLACING_ATTEMPTS || !/^(?:ENOTEMPTY|EEXIST|ENOTDIR|EPERM)$/.test(codeOf(error) ?? ""))
          throw error;
      }
      if (await holdsPackage(folder, await digestOfStreams(files))) return;
      await removeAll(replaced);
      // It is gone already if the other run has moved it aside.
      await rename(folder, replaced).catch(() => {});
    }
  } finally {
    await Promise.all([draft, replaced].map(removeAll));
  }
}

/** Deletes what runs that were killed left in a folder of packages. */
export async function sweepDrafts(out: string): Promise<void> {
  for (const name of (await readdir(out)).filter((each) => /^\..*\.partial$/.test(each)))
    if (!isRunning(Number(/^\.(\d+)-[\da-f-]{36}\./.exec(name)?.[1]))) await removeAll(join(out, name));
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
