import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const chores = [];

export const atEnd = (chore) => chores.push(chore);

export async function cleanUp() {
  for (const chore of chores.splice(0).reverse()) await chore();
}

/** A temporary folder that holds these files. */
export function folder(files = {}) {
  const root = mkdtempSync(join(tmpdir(), "skillcorpus-test-"));
  atEnd(() => rmSync(root, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

/** Every file below a folder, by its relative path. */
export function contents(root) {
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path)]));
}

/** Returns the files below a folder that hold a text. Git compresses its objects, so those are searched through git. */
export function filesHolding(root, text) {
  const files = contents(root);
  const gitDirs = Object.keys(files).flatMap((path) => (basename(path) === "HEAD" ? dirname(path) : []));
  const objectsOf = (gitDir) =>
    spawnSync("git", ["--git-dir", join(root, gitDir), "cat-file", "--batch-all-objects", "--batch"], {
      maxBuffer: 2 ** 30,
    }).stdout;
  return [
    ...Object.keys(files).filter((path) => files[path].includes(text)),
    ...gitDirs.filter((gitDir) => objectsOf(gitDir).includes(text)).map((gitDir) => join(gitDir, "objects")),
  ];
}

export const jsonLines = (path) => readFileSync(path, "utf8").split("\n").filter(Boolean).map(JSON.parse);

/** A folder with what an earlier release wrote, from test/fixtures/format-1. */
export function unpacked(name) {
  const root = folder();
  execFileSync("tar", [
    "-xzf",
    fileURLToPath(new URL(`../fixtures/format-1/${name}.tar.gz`, import.meta.url)),
    "-C",
    root,
  ]);
  return root;
}
