import { spawn } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import { runCommand } from "../../dist/cli/program.js";
import { commit } from "./git.js";
import { folder, jsonLines } from "./scratch.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const inTurn = pLimit(1);

/** Runs a command line in this process, which saves the second that a new process takes to load. */
export function skillcorpus(args, { env = process.env, cwd = folder() } = {}) {
  return inTurn(async () => {
    const before = { env: process.env, cwd: process.cwd(), stdout: process.stdout.write, stderr: process.stderr.write };
    const written = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"])
      process[name].write = (chunk) => {
        written[name] += chunk;
        return true;
      };
    process.env = { ...env };
    process.chdir(cwd);
    try {
      await runCommand(args);
      return { status: process.exitCode ?? 0, ...written };
    } finally {
      process.exitCode = undefined;
      process.env = before.env;
      process.chdir(before.cwd);
      for (const name of ["stdout", "stderr"]) process[name].write = before[name];
    }
  });
}

/** Runs the command as a process of its own. The promise carries the `child`, for tests that send it a signal. */
export function spawnSkillcorpus(args, { env = process.env, cwd = folder() } = {}) {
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
