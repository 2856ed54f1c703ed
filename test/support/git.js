import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { initBare, tipOf, writeObject, writeTree } from "./git-objects.js";

export const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

export function git(cwd, args, input) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  return execFileSync("git", [...identity, ...args], { cwd, input, env: GIT_ENV, stdio: "pipe" })
    .toString()
    .trim();
}

export const link = (target) => ({ mode: "120000", content: target });
export const executable = (content) => ({ mode: "100755", content });
export const SUBMODULE = { mode: "160000", content: "" };

export const bytesOf = (file) => Buffer.from(file.content ?? file);
export const blobOf = (file, objectFormat = "sha1") =>
  createHash(objectFormat)
    .update(`blob ${bytesOf(file).length}\0`)
    .update(bytesOf(file))
    .digest("hex");

/** Makes `files` the whole of a bare repository's next commit. With `force`, the earlier commits cease to exist. */
export function commit(gitDir, files, { force = false, time = 1767225600, objectFormat = "sha1", by = "Test" } = {}) {
  const isNew = !existsSync(gitDir);
  if (isNew) initBare(gitDir, objectFormat);
  const items = Object.entries(files).map(([path, file]) => ({
    path,
    mode: file.mode ?? "100644",
    id: file === SUBMODULE ? "1".repeat(40) : writeObject(gitDir, objectFormat, "blob", bytesOf(file)),
  }));
  const tree = writeTree(gitDir, objectFormat, items);
  const parent = isNew || force ? "" : `parent ${tipOf(gitDir)}\n`;
  const signature = `${by} <${by.toLowerCase().replace(" ", ".")}@example.invalid> ${time} +0000`;
  const text = `tree ${tree}\n${parent}author ${signature}\ncommitter ${signature}\n\n`;
  const id = writeObject(gitDir, objectFormat, "commit", Buffer.from(text));
  mkdirSync(join(gitDir, "refs/heads"), { recursive: true });
  writeFileSync(join(gitDir, "refs/heads/trunk"), `${id}\n`);
  if (force) git(gitDir, ["gc", "--quiet", "--prune=now"]);
  return gitDir;
}
