import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The git directory of a work tree or a bare repository, or null if the folder is neither. */
export function gitDirOf(folder: string): string | null {
  if (existsSync(join(folder, ".git"))) return join(folder, ".git");
  return ["HEAD", "objects"].every((name) => existsSync(join(folder, name))) ? folder : null;
}

/** The top of the work tree that holds a folder. */
export function repositoryRoot(folder: string): string | null {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? null : repositoryRoot(dirname(folder));
}

/** Null for anything but a `file:` URL that names a path on this system. */
export function pathOfFileUrl(url: string): string | null {
  try {
    const path = fileURLToPath(url);
    return path.includes("\0") ? null : path;
  } catch {
    return null;
  }
}

/** The git directory that a `file:` remote names, or null for any other remote. */
export function localPathOf(remote: string): string | null {
  const path = remote.startsWith("file:///") ? pathOfFileUrl(remote) : null;
  return path && (gitDirOf(path) ?? path);
}
