import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { lstat, readdir, rename, utimes } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { isFileManagerLitter } from "../../rules/file-kinds.js";
import { digestOfStreams } from "../../rules/package.js";
import { EXECUTABLE_MODE, isRegular, permissionsFor, REGULAR_MODE, type StreamedFile } from "../../rules/tree-file.js";
import { sum } from "../../support/collections.js";
import { codeOf } from "../../support/errors.js";
import {
  listFiles,
  readJsonIfPresent,
  removeAll,
  toJson,
  writeAtomically,
  writeWithFolders,
} from "../../support/files.js";
import { sha256OfChunks } from "../../support/hash.js";
import type { Entry } from "../schema.js";
import { intactFiles, listedPackage, listFolder } from "./reader.js";

const PLACING_ATTEMPTS = 5;
/** Every file of a package gets this time, by which it can be told from the user's own once its entry is redacted. */
const FETCHED_TIME = new Date("2001-02-03T04:05:06Z");

/** The package in a folder that `writePackageFolder` wrote. Null if it is absent, or is no longer the one described. */
export async function readPackageFolder(
  folder: string,
  entry: Pick<Entry, "files" | "packageBytes" | "digest">,
): Promise<StreamedFile[] | null> {
  try {
    if (!(await lstat(folder)).isDirectory()) return null;
    const files = await withRecordedModes(folder, await listFolder(folder));
    const withoutLitter = files.filter(({ path }) => !isFileManagerLitter(path));
    // A package may have such a file of its own, and then the entry counts it.
    return await intactFiles(listedPackage(files.length === entry.files ? files : withoutLitter), entry);
  } catch (error) {
    if (/^(?:ENOENT|ENOTDIR|ENAMETOOLONG)$/.test(codeOf(error) ?? "")) return null;
    throw error;
  }
}

/** The folder appears whole or not at all, even if another run is writing it too. The caller has checked the paths. */
export async function writePackageFolder(folder: string, files: StreamedFile[]): Promise<void> {
  const hidden = (): string => join(dirname(folder), `.${process.pid}-${randomUUID()}.partial`);
  const draft = hidden();
  const replaced = hidden();
  try {
    for (const { path, mode, chunks } of files) {
      await writeWithFolders(join(draft, path), chunks(), permissionsFor(mode));
      await utimes(join(draft, path), FETCHED_TIME, FETCHED_TIME);
    }
    await recordLostModes(folder, files, await listFolder(draft));
    for (let attempt = 1; ; attempt++) {
      try {
        return await rename(draft, folder);
      } catch (error) {
        if (attempt >= PLACING_ATTEMPTS || !/^(?:ENOTEMPTY|EEXIST|ENOTDIR|EPERM)$/.test(codeOf(error) ?? ""))
          throw error;
      }
      const packageBytes = sum(files.map(({ size }) => size));
      if (await readPackageFolder(folder, { files: files.length, packageBytes, digest: await digestOfStreams(files) }))
        return;
      await removeAll(replaced);
      // It is gone already if the other run has moved it aside.
      await rename(folder, replaced).catch(() => {});
    }
  } finally {
    await Promise.all([draft, replaced].map(removeAll));
  }
}

export async function removePackageFolder(folder: string): Promise<void> {
  await removeAll(folder);
  await removeAll(modesPathOf(folder));
}

/**
 * Deletes the files that were fetched into a folder, and SKILL.md even if it was edited. Returns the user's own files,
 * which stay. A folder that has lost its files' times is known to be all fetched only if it still matches its entry.
 */
export async function removeFetchedFiles(folder: string, entry: Entry | undefined): Promise<string[]> {
  if (!(await lstat(folder).catch(() => null))?.isDirectory()) return [];
  const isIntact = entry !== undefined && (await readPackageFolder(folder, entry)) !== null;
  const own: string[] = [];
  for (const { path } of isIntact ? [] : await listFiles(folder, isFileManagerLitter)) {
    const { mtimeMs } = await lstat(join(folder, path));
    if (mtimeMs === FETCHED_TIME.getTime() || path.toLowerCase() === "skill.md") await removeAll(join(folder, path));
    else own.push(path);
  }
  if (own.length === 0) await removePackageFolder(folder);
  return own;
}

/** A digest covers each file's mode. Where the disk has no execute bit, as on Windows, a file beside the folder keeps it. */
async function recordLostModes(folder: string, wanted: StreamedFile[], written: StreamedFile[]): Promise<void> {
  const executablesAmong = (files: StreamedFile[]): string[] =>
    files.filter(({ mode }) => mode === EXECUTABLE_MODE).map(({ path }) => path);
  const executables = executablesAmong(wanted);
  if (executables.length === executablesAmong(written).length) await removeAll(modesPathOf(folder));
  else await writeAtomically(modesPathOf(folder), toJson(executables));
}

async function withRecordedModes(folder: string, files: StreamedFile[]): Promise<StreamedFile[]> {
  const executables = await readJsonIfPresent(modesPathOf(folder), z.array(z.string()));
  if (!executables) return files;
  const modeOf = (path: string): string => (executables.includes(path) ? EXECUTABLE_MODE : REGULAR_MODE);
  return files.map((file) => (isRegular(file) ? { ...file, mode: modeOf(file.path) } : file));
}

/** Deletes all that a folder of packages holds for any entry but these. */
export async function removeOtherPackages(out: string, ids: string[]): Promise<void> {
  const kept = new Set(ids.flatMap((id) => [id, modesPathOf(id)]));
  for (const name of await readdir(out)) if (!kept.has(name)) await removeAll(join(out, name));
}

function modesPathOf(folder: string): string {
  return join(dirname(folder), `.${basename(folder)}.executables.json`);
}

/** A file in the folder that the package lacks or has otherwise, which writing the package would lose. */
export async function changedFileIn(folder: string, files: StreamedFile[]): Promise<string | undefined> {
  if (!(await lstat(folder).catch(() => null))?.isDirectory()) return undefined;
  const wanted = new Map(files.map((file) => [file.path.normalize(), file]));
  for (const { path, isRegular: isFile } of await listFiles(folder, isFileManagerLitter)) {
    const file = wanted.get(path.normalize());
    if (!file || !isFile) return path;
    if ((await sha256OfChunks(file.chunks())) !== (await sha256OfChunks(createReadStream(join(folder, path)))))
      return path;
  }
  return undefined;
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
