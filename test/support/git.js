import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { devNull } from "node:os";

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
export function commit(gitDir, files, { force = false, time = 1767225600, objectFormat = "sha1" } = {}) {
  const isNew = !existsSync(gitDir);
  if (isNew)
    git(".", ["init", "--bare", "--template=", "--initial-branch=trunk", `--object-format=${objectFormat}`, gitDir]);
  const parent = isNew || force ? "" : "from refs/heads/trunk^0\n";
  const stream = [
    `commit refs/heads/trunk\ncommitter Test <test@example.invalid> ${time} +0000\ndata 0\n${parent}deleteall\n`,
  ];
  for (const [path, file] of Object.entries(files)) {
    if (file === SUBMODULE) stream.push(`M 160000 ${"1".repeat(40)} ${path}\n`);
    else stream.push(`M ${file.mode ?? "100644"} inline ${path}\ndata ${bytesOf(file).length}\n`, bytesOf(file), "\n");
  }
  git(gitDir, ["fast-import", "--quiet", "--force"], Buffer.concat(stream.map((part) => Buffer.from(part))));
  if (force) git(gitDir, ["gc", "--quiet", "--prune=now"]);
  return gitDir;
}
