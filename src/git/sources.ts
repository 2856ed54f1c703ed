import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { decode } from "../support/decode.js";
import { messageOf, UsageError } from "../support/errors.js";
import { isFolder } from "../support/files.js";
import { type Address, nameFromPath, parseRemote } from "./address.js";
import { LocalRepository } from "./repository.js";
import type { GitOptions } from "./run.js";

/** A repository to read. `gitDir` is set when it is on this machine. */
export interface Source extends Address {
  gitDir: string | null;
}

const OWNER_AND_NAME = /^[A-Za-z0-9][\w-]*\/(?!\.+$)[\w.-]+$/;
const MAX_FOLDER_DEPTH = 4;
const FORMS = "a git repository, a folder of them, a git URL, owner/name, or a text file that lists such";

/** Turns what `--from` was given into repositories. `server` is where `owner/name` lives. */
export async function resolveSources(written: string[], server: string, options: GitOptions): Promise<Source[]> {
  const sources: Source[] = [];
  for (const place of written.flatMap((text) => expand(text, process.cwd(), server, []))) {
    sources.push(typeof place === "string" ? await describeLocal(place, options) : { ...place, gitDir: null });
  }
  return sources;
}

/** The git directory of a work tree or a bare repository, or null if the folder is neither. */
function gitDirOf(folder: string): string | null {
  if (existsSync(join(folder, ".git"))) return join(folder, ".git");
  return ["HEAD", "objects"].every((name) => existsSync(join(folder, name))) ? folder : null;
}

/** The git directory that a `file:` remote names, or null for any other remote. */
export function localPathOf(remote: string): string | null {
  if (!remote.startsWith("file:///")) return null;
  return gitDirOf(fileURLToPath(remote)) ?? fileURLToPath(remote);
}

function expand(text: string, base: string, server: string, lists: string[]): (string | Address)[] {
  const where = lists.length > 0 ? `${lists.at(-1)}: ` : "--from ";
  const path = /^(?:git\+)?file:\/\//.test(text)
    ? fileURLToPath(text.replace(/^git\+/, ""))
    : resolve(base, text.replace(/^~(?=\/)/, homedir()));
  const kind = text && existsSync(path) ? statSync(path) : null;
  if (kind?.isDirectory()) {
    const found = findRepositories(path, MAX_FOLDER_DEPTH);
    if (found.length === 0)
      throw new UsageError(`${where}${text} holds no git repository. Give the top folder of one, or a folder of them.`);
    return found;
  }
  if (kind) {
    if (lists.includes(path)) throw new UsageError(`${where}${text} lists itself. Take that line out.`);
    const listed = listedIn(path);
    if (listed.length === 0) throw new UsageError(`${where}${text} lists no repository. Put one on each line.`);
    return listed.flatMap((line) => expand(line, dirname(path), server, [...lists, path]));
  }
  const short = text.replace(/\/$/, "").replace(/\.git$/, "");
  const address = parseRemote(OWNER_AND_NAME.test(short) ? `${server}/${short}.git` : text);
  if (!address) throw new UsageError(`${where}"${text.replace(/\/\/[^/]*@/, "//")}" was not found. Give ${FORMS}.`);
  return [address];
}

function listedIn(file: string): string[] {
  const lines = decode(readFileSync(file)).text.split("\n");
  return lines
    .map((line) =>
      line
        .replace(/(?:^|\s)#.*/, "")
        .trim()
        .replace(/^"(.*)"$/, "$1"),
    )
    .filter(Boolean);
}

function findRepositories(folder: string, depth: number): string[] {
  if (gitDirOf(folder)) return [folder];
  if (depth === 0) return [];
  return readdirSync(folder)
    .filter((name) => name !== "node_modules" && name !== ".cache")
    .sort()
    .map((name) => join(folder, name))
    .filter(isFolder)
    .flatMap((path) => findRepositories(path, depth - 1));
}

async function describeLocal(folder: string, options: GitOptions): Promise<Source> {
  const gitDir = gitDirOf(folder) ?? folder;
  const origin = await new LocalRepository(gitDir, options).originUrl().catch((error: unknown) => {
    options.signal?.throwIfAborted();
    throw new UsageError(`git cannot read ${folder} (${messageOf(error)}). Repair it or leave it out.`);
  });
  const address = origin ? parseRemote(origin) : null;
  if (address) return { ...address, gitDir };
  const named = origin?.startsWith("file://") ? fileURLToPath(origin) : resolve(folder, origin ?? "");
  return { host: "local", repository: nameFromPath(named), remote: pathToFileURL(realpathSync(folder)).href, gitDir };
}
