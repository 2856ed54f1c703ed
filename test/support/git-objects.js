// Writes git's objects without git, because the tests make some 800 repositories, and each process costs 30 ms.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";

const FOLDER_MODE = "40000";

/** Makes an empty bare repository whose branch is `trunk`. */
export function initBare(gitDir, objectFormat) {
  const format =
    objectFormat === "sha1"
      ? "repositoryformatversion = 0\n"
      : `repositoryformatversion = 1\n[extensions]\nobjectformat = ${objectFormat}\n`;
  for (const path of ["objects/info", "objects/pack", "refs/heads"]) mkdirSync(join(gitDir, path), { recursive: true });
  writeFileSync(join(gitDir, "HEAD"), "ref: refs/heads/trunk\n");
  writeFileSync(join(gitDir, "config"), `[core]\nbare = true\n${format}`);
}

/** Stores a loose object, and returns its id. */
export function writeObject(gitDir, objectFormat, type, content) {
  const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
  const id = createHash(objectFormat).update(object).digest("hex");
  const shelf = join(gitDir, "objects", id.slice(0, 2));
  const path = join(shelf, id.slice(2));
  if (existsSync(path)) return id;
  mkdirSync(shelf, { recursive: true });
  writeFileSync(path, deflateSync(object, { level: 1 }));
  return id;
}

/** Stores the trees that hold these `{ path, mode, id }` items, and returns the id of the top one. */
export function writeTree(gitDir, objectFormat, items) {
  const entries = [];
  const folders = new Map();
  for (const { path, mode, id } of items) {
    const [name, ...below] = path.split("/");
    if (below.length === 0) entries.push({ name, mode, id });
    else if (folders.has(name)) folders.get(name).push({ path: below.join("/"), mode, id });
    else folders.set(name, [{ path: below.join("/"), mode, id }]);
  }
  for (const [name, inside] of folders)
    entries.push({ name, mode: FOLDER_MODE, id: writeTree(gitDir, objectFormat, inside) });
  // Git sorts a folder as if its name ended with a slash.
  const keyOf = ({ name, mode }) => Buffer.from(mode === FOLDER_MODE ? `${name}/` : name);
  entries.sort((first, second) => Buffer.compare(keyOf(first), keyOf(second)));
  const parts = entries.flatMap(({ name, mode, id }) => [Buffer.from(`${mode} ${name}\0`), Buffer.from(id, "hex")]);
  return writeObject(gitDir, objectFormat, "tree", Buffer.concat(parts));
}

/** The commit that `trunk` is at. After `git gc`, the branch has no file of its own. */
export function tipOf(gitDir) {
  const loose = join(gitDir, "refs/heads/trunk");
  if (existsSync(loose)) return readFileSync(loose, "utf8").trim();
  return /^(\w+) refs\/heads\/trunk$/m.exec(readFileSync(join(gitDir, "packed-refs"), "utf8"))[1];
}
