import { spawn } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { commit } from "./git.js";
import { folder, jsonLines } from "./scratch.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Runs the compiled command. The promise carries the `child`, for tests that send it a signal. */
export function skillcorpus(args, { env = process.env, cwd = folder() } = {}) {
  const child = spawn(process.execPath, [join(ROOT, "dist/cli/main.js"), ...args], { env, cwd });
  const exit = new Promise((resolve) => child.on("close", resolve));
  const result = Promise.all([exit, text(child.stdout), text(child.stderr)]).then(([status, stdout, stderr]) => ({
    status,
    stdout,
    stderr,
  }));
  return Object.assign(result, { child });
}

/** A folder of bare repositories, for `from`. */
export function repositories(world) {
  const root = folder();
  for (const [name, files] of Object.entries(world)) commit(join(root, `${name}.git`), files);
  return root;
}

export const placeOf = ({ repository, path }) => `${repository}/${path}`;
export const candidatesOf = (version) => jsonLines(join(version.folder, "candidates.jsonl"));
export const outcomesOf = (version) =>
  Object.fromEntries(candidatesOf(version).map((row) => [placeOf(row), row.outcome]));
export const entryIn = (version, repository) =>
  version.manifest.entries.find((entry) => entry.repository === repository);
