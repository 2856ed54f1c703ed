import { randomUUID } from "node:crypto";
import {
  closeSync,
  createReadStream,
  existsSync,
  lstatSync,
  openSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { cp, lstat, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { z } from "zod";
import { sum } from "./collections.js";
import { codeOf, SkillcorpusError, UsageError } from "./errors.js";
import { validate } from "./validate.js";

export type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** About the most that Node can hold in one string. */
const MAX_TEXT_BYTES = 500 * 1024 * 1024;
const MAX_LINE_CHARACTERS = 4 * 1024 * 1024;

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Whether an absolute path is a folder's own or lies below it. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** A stranger's file may be a pipe, which never ends, or a device. A link is followed only with `followLink`. */
export function requireRegular(path: string, maxBytes = Number.POSITIVE_INFINITY, followLink = true): void {
  const stats = (followLink ? statSync : lstatSync)(path);
  const cure = "Restore it from where it was published.";
  if (!stats.isFile()) throw new SkillcorpusError(`${path} is not a regular file. ${cure}`);
  if (stats.size > maxBytes) throw new SkillcorpusError(`${path} is far larger than it can be. ${cure}`);
}

/** Like `requireRegular`, and no link may stand anywhere between `root` and the file. */
export function requireRegularBelow(root: string, path: string, maxBytes: number): void {
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    if (!lstatSync(join(root, folder)).isDirectory())
      throw new SkillcorpusError(`${join(root, folder)} is not a real folder. Restore it from where it was published.`);
  }
  requireRegular(join(root, path), maxBytes, isHubLink(root, path));
}

/** Hugging Face downloads into `snapshots/<commit>/`, as links to the files in `blobs/` beside that. */
export function isHubLink(root: string, path: string): boolean {
  const snapshots = dirname(realpathSync(root));
  if (basename(snapshots) !== "snapshots" || !existsSync(join(root, path))) return false;
  const target = realpathSync(join(root, path));
  return dirname(target) === join(dirname(snapshots), "blobs") && statSync(target).isFile();
}

export async function readText(path: string): Promise<string> {
  requireRegular(path, MAX_TEXT_BYTES);
  return readFile(path, "utf8");
}

export async function writeWithFolders(path: string, content: Content, mode?: number): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content, { mode });
}

/** A reader sees the old file or the new one, never a part. */
export async function writeAtomically(path: string, content: string | Uint8Array): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, Buffer.from(content));
}

/** Like `writeAtomically`, for a file that is too large to hold. `write` makes it under the name that it is given. */
export async function replaceFile(path: string, write: (draft: string) => Promise<void>): Promise<void> {
  const draft = `${path}.${randomUUID()}.partial`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await write(draft);
    await rename(draft, path);
  } finally {
    await removeAll(draft);
  }
}

export function streamAtomically(path: string, content: Content): Promise<void> {
  return replaceFile(path, (draft) => writeFile(draft, content, { flush: true, flag: "wx" }));
}

/** Deletes a file, and the drafts of it that a killed process left. */
export async function removeWithDrafts(path: string): Promise<void> {
  const names = isFolder(dirname(path)) ? await readdir(dirname(path)) : [];
  for (const name of names.filter((each) => each === basename(path) || each.startsWith(`${basename(path)}.`)))
    await removeAll(join(dirname(path), name));
}

/**
 * Returns the bytes of all files below a folder. What vanishes meanwhile counts as empty. A folder that cannot be listed
 * could hide any amount, so it counts as infinite.
 */
export async function sizeOfFolder(folder: string): Promise<number> {
  const unmeasured = (error: unknown): number =>
    ["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "") ? 0 : Number.POSITIVE_INFINITY;
  let bytes = 0;
  try {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      bytes += await (entry.isDirectory() ? sizeOfFolder(path) : lstat(path).then(({ size }) => size, unmeasured));
    }
  } catch (error) {
    return unmeasured(error);
  }
  return bytes;
}

const WATCH_MS = 500;

/** Runs a task with a signal that fires once these folders hold more than `maxBytes` together. */
export async function withDiskLimit<Result>(
  folders: string[],
  maxBytes: number,
  task: (isFull: AbortSignal, measure: () => Promise<void>) => Promise<Result>,
): Promise<Result> {
  const full = new AbortController();
  const measure = async (): Promise<void> => {
    if (sum(await Promise.all(folders.map(sizeOfFolder))) > maxBytes) full.abort();
  };
  const watch = setInterval(measure, WATCH_MS);
  try {
    return await task(full.signal, measure);
  } finally {
    clearInterval(watch);
  }
}

/** Up to this size, setting up a stream costs more than the reading. */
const READ_AT_ONCE_BYTES = 1024 * 1024;

/** A file or a stretch of it, a chunk at a time. */
export function sliceOf(path: string, start = 0, size = statSync(path).size): AsyncIterable<Uint8Array> | Uint8Array[] {
  if (size > READ_AT_ONCE_BYTES) return createReadStream(path, { start, end: start + size - 1 });
  return size === 0 ? [] : [firstBytes(path, size, start)];
}

export function removeAll(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** Makes a folder that git will not offer to commit. */
export function makeIgnoredFolder(path: string): Promise<void> {
  return writeWithFolders(join(path, ".gitignore"), "*\n");
}

export async function withScratchFolder<Result>(task: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "skillcorpus-"));
  try {
    return await task(folder);
  } finally {
    await removeAll(folder);
  }
}

/** Everything but folders below `root`, with forward slashes. Links are listed and not followed. */
export async function listFiles(
  root: string,
  skip: (name: string, path: string) => boolean = () => false,
  prefix = "",
): Promise<{ path: string; isRegular: boolean }[]> {
  const found = [];
  for (const entry of await readdir(join(root, prefix), { withFileTypes: true })) {
    const path = prefix + entry.name;
    if (skip(entry.name, path)) continue;
    if (entry.isDirectory()) for (const file of await listFiles(root, skip, `${path}/`)) found.push(file);
    else found.push({ path, isRegular: entry.isFile() });
  }
  return found;
}

export function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** JSON allows Unicode's other line ends in a string, but many readers of JSON lines split at them. */
export function toJsonLine(row: unknown): string {
  const escaped = (end: string): string => `\\u${end.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(row).replace(/[\u0085\u2028\u2029]/g, escaped)}\n`;
}

export async function* toJsonLines(rows: Iterable<unknown> | AsyncIterable<unknown>): AsyncGenerator<string> {
  let lines = "";
  for await (const row of rows) {
    lines += toJsonLine(row);
    if (lines.length < 256 * 1024) continue;
    yield lines;
    lines = "";
  }
  yield lines;
}

export async function readJson<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.output<Schema>> {
  return validate(schema, parseJson(await readText(path), path), path, SkillcorpusError);
}

/** Null for a file that is not there. One that is there and wrong is still an error. */
export async function readJsonIfPresent<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
): Promise<z.output<Schema> | null> {
  try {
    return await readJson(path, schema);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw error;
  }
}

/** Upgrades and checks a file, and keeps the fields of later releases. The schema must transform nothing. */
export async function readJsonWhole<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
  upgrade: (json: unknown) => unknown,
): Promise<z.output<Schema>> {
  return checked(upgrade(parseJson(await readText(path), path)), schema, path);
}

/** Each line as `readJsonWhole` would give it. */
export async function* readJsonLines<Schema extends z.ZodType>(
  path: string,
  schema: Schema,
): AsyncGenerator<z.output<Schema>> {
  requireRegular(path);
  let number = 0;
  let rest = "";
  const parse = (line: string): z.output<Schema>[] => {
    const source = `${path}, line ${++number}`;
    return line.trim() ? [checked(parseJson(line, source), schema, source)] : [];
  };
  for await (const chunk of createReadStream(path, "utf8")) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    if (rest.length > MAX_LINE_CHARACTERS)
      throw new SkillcorpusError(`${path} has a line of several megabytes. Restore it from where it was published.`);
    yield* lines.flatMap(parse);
  }
  yield* parse(rest);
}

function checked<Schema extends z.ZodType>(data: unknown, schema: Schema, source: string): z.output<Schema> {
  validate(schema, data, source, SkillcorpusError);
  return data as z.output<Schema>;
}

function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text.replace(/^\ufeff/, ""));
  } catch {
    requireMerged(text, source);
    throw new SkillcorpusError(`${source} is not valid JSON. Restore it from where it was published.`);
  }
}

/** A folder on another disk cannot be renamed from, so the draft then goes by way of a hidden one. */
export async function moveIntoPlace(draft: string, folder: string): Promise<void> {
  try {
    await rename(draft, folder);
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    const hidden = join(dirname(folder), `.${basename(folder)}.partial`);
    await removeAll(hidden);
    await cp(draft, hidden, { recursive: true });
    await rename(hidden, folder);
  }
}

export function firstBytes(path: string, most: number, start = 0): Buffer {
  const file = openSync(path, "r");
  try {
    const buffer = Buffer.alloc(most);
    return buffer.subarray(0, readSync(file, buffer, { position: start }));
  } finally {
    closeSync(file);
  }
}

/** A file that git could not merge is no damaged one: restoring it would discard a colleague's work. */
export function requireMerged(text: string, source: string): void {
  if (!/^(?:<{7}|>{7})(?: |$)/m.test(text)) return;
  throw new UsageError(
    `${source} has the markers of a merge conflict. Keep the lines of both sides, delete those that begin with <<<<<<<, ======= and >>>>>>>, and run the command again.`,
  );
}
