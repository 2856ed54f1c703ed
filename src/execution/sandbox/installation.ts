import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { devNull, homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import which from "which";
import { unique } from "../../support/collections.js";
import { firstBytes } from "../../support/files.js";

const MAX_LINKS = 20;

/** A program's full path, or null if it is not installed. */
export function locate(program: string, env: NodeJS.ProcessEnv): string | null {
  // An empty path would make the library fall back on this process's own.
  const found = which.sync(program, { path: env.PATH || devNull, nothrow: true });
  return found && resolve(found);
}

export function interpreterOf(program: string, env: NodeJS.ProcessEnv): string | null {
  // Python's installers write the second form where a path is too long for the first.
  const start = firstBytes(program, 2048).toString();
  const [, ...wrapped] = /^#!\/bin\/sh\n'''exec' (?:'([^']+)'|"([^"]+)"|(\S+))/.exec(start) ?? [];
  const name = wrapped.find(Boolean) ?? /^#!\s*(?:\S*\/env\s+(?:-S\s+)?)?(\S+)/.exec(start)?.[1];
  return name ? locate(name, env) : null;
}

/** What a sandbox must show for a program to run: it, its interpreter, and the folders that they were installed in. */
export function installationOf(program: string, env: NodeJS.ProcessEnv): string[] {
  const interpreter = interpreterOf(program, env);
  const programs = [program, ...(interpreter ? [interpreter] : [])];
  const paths = programs.flatMap(linksFrom).flatMap(foldersOf);
  return unique([...paths, ...paths.map((path) => realpathSync(path))]);
}

/** A path, and each one that it leads to in turn. */
function linksFrom(path: string): string[] {
  const chain = [path];
  let link = path;
  while (lstatSync(link).isSymbolicLink() && chain.length < MAX_LINKS) {
    link = resolve(realpathSync(dirname(link)), readlinkSync(link));
    chain.push(link);
  }
  return chain;
}

function foldersOf(file: string): string[] {
  const [folder, prefix] = [dirname(file), dirname(dirname(file))];
  const modules = /^.*?\/node_modules(?=\/)/.exec(file)?.[0];
  if (modules) return [modules];
  const config = join(prefix, "pyvenv.cfg");
  const isInPrefix = /^(?:s?bin|shims)$/.test(basename(folder));
  if (isInPrefix && existsSync(config)) {
    const base = /^home\s*=\s*(.+)$/m.exec(readFileSync(config, "utf8"))?.[1]?.trim();
    const isUsable = base && base !== folder && existsSync(base) && !existsSync(join(dirname(base), "pyvenv.cfg"));
    return [...shown(prefix, file), ...(isUsable ? foldersOf(join(base, "python")).filter(existsSync) : [])];
  }
  // A prefix such as ~/.local also holds the user's data, so only the parts that programs live in are shown.
  const parts = isInPrefix ? ["bin", "lib", "lib64", "libexec", "versions", "pyenv.d", "ssl"] : [];
  const installed = isPersonal(prefix) ? [] : parts.map((name) => join(prefix, name)).filter(existsSync);
  return [...shown(folder, file), ...installed];
}

function shown(folder: string, file: string): string[] {
  return isPersonal(folder) ? [file] : [folder];
}

/** Whether a folder is, or holds, a place where the user's own files are. */
function isPersonal(folder: string): boolean {
  return [homedir(), process.cwd(), tmpdir()].some((place) =>
    (place + sep).startsWith(folder.replace(/\/$/, "") + sep),
  );
}
