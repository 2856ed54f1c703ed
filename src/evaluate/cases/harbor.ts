import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join, posix, resolve } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { groupBy } from "../../support/collections.js";
import { messageOf, UsageError } from "../../support/errors.js";
import { isFolder, readText } from "../../support/files.js";
import { shorten } from "../../support/text.js";
import { validate } from "../../support/validate.js";
import { CAPS, TESTS_FOLDER } from "../shell/shell.js";
import { type Case, caseSchema, type Fixture } from "./cases.js";
import { fixturesIn, taskCase } from "./task-case.js";
import type { TaskSet } from "./tasks.js";

// Harbor's tasks are made for Docker. Of a Dockerfile, only WORKDIR and COPY are followed here.

type Warn = (message: string) => void;

const limits = z.object({ verifier: z.object({ timeout_sec: z.number().positive() }).partial().optional() });
const DEFAULT_WORKDIR = "/app";
const MAX_TEST_SECONDS = 3600;

/** `root` is one task, a folder of them, or a repository with such a folder called `tasks`. */
export async function readHarborTasks(root: string, warn: Warn): Promise<TaskSet> {
  const below = (folder: string): string[] =>
    (isFolder(folder) ? readdirSync(folder).sort() : []).map((name) => join(folder, name));
  const folders = [root, ...below(root), ...below(join(root, "tasks"))].filter((each) =>
    existsSync(join(each, "instruction.md")),
  );
  const cases: Case[] = [];
  const building: string[] = [];
  for (const folder of folders) {
    const files = await fixturesIn(join(folder, "environment"), warn);
    const dockerfile = files.find(({ path }) => path === "Dockerfile")?.content;
    if (/^\s*RUN\s/im.test(dockerfile ?? "")) building.push(basename(folder));
    // The skills that a task brings along would reach the baseline too.
    const own = files.filter(({ path }) => !/^(?:Dockerfile$|docker-compose\.ya?ml$|skills\/)/.test(path));
    cases.push(
      await readTask(
        folder,
        dockerfile === undefined
          ? { workdir: DEFAULT_WORKDIR, placed: inFolder(own, DEFAULT_WORKDIR) }
          : placeFiles(dockerfile, own),
        warn,
      ),
    );
  }
  if (building.length > 0)
    warn(
      `The RUN lines in the Dockerfiles of ${shorten(building.join(", "), 200)} are not run. Give what they install with --environment.`,
    );
  return { name: basename(resolve(root)), source: "a folder of Harbor tasks", license: "their own licence", cases };
}

async function readTask(folder: string, { workdir, placed }: ReturnType<typeof placeFiles>, warn: Warn): Promise<Case> {
  const files = await fixturesIn(join(folder, "tests"), warn);
  if (!files.some(({ path }) => path === "test.sh")) throw new UsageError(`${folder} has no tests/test.sh.`);
  const seconds = Math.min(
    limitsOf(join(folder, "task.toml")).verifier?.timeout_sec ?? CAPS.trialSeconds,
    MAX_TEST_SECONDS,
  );
  const relativeTo = (top: string, own: Fixture[]): Fixture[] =>
    own.map((file) => ({ ...file, path: posix.relative(top, file.path) }));
  const isInside = ({ path }: Fixture): boolean => path.startsWith(`${workdir}/`);
  const byTop = groupBy(
    placed.filter((file) => !isInside(file)),
    ({ path }) => `/${path.split("/")[1]}`,
  );
  const others = Object.fromEntries([...byTop].map(([top, own]) => [top, relativeTo(top, own)]));
  const test = { command: `bash ${TESTS_FOLDER}/test.sh`, files, seconds, needsReward: true };
  const task = taskCase(
    basename(resolve(folder)),
    await readText(join(folder, "instruction.md")),
    relativeTo(workdir, placed.filter(isInside)),
    test,
  );
  return validate(caseSchema, { ...task, layout: { workdir, others } }, folder);
}

function limitsOf(path: string): z.infer<typeof limits> {
  try {
    return existsSync(path) ? limits.parse(parse(readFileSync(path, "utf8"))) : {};
  } catch (error) {
    throw new UsageError(`${path} cannot be read: ${messageOf(error).split("\n")[0]}`);
  }
}

/** The files under the absolute paths that the image would have them at. */
function placeFiles(dockerfile: string, files: Fixture[]): { workdir: string; placed: Fixture[] } {
  let workdir = "/";
  const placed: Fixture[] = [];
  for (const line of dockerfile.replace(/\\\r?\n/g, " ").split("\n")) {
    const [instruction = "", ...words] = line
      .replace(/["[\],]/g, " ")
      .trim()
      .split(/\s+/);
    const paths = words.filter((word) => !word.startsWith("--"));
    const target = posix.resolve(workdir, paths.at(-1) ?? ".");
    if (/^WORKDIR$/i.test(instruction)) workdir = target;
    if (!/^(?:COPY|ADD)$/i.test(instruction)) continue;
    const isIntoFolder = paths.length > 2 || /(?:^|\/)\.?$/.test(paths.at(-1) ?? "") || target === workdir;
    placed.push(...paths.slice(0, -1).flatMap((source) => copied(files, source, target, isIntoFolder)));
  }
  return { workdir: workdir === "/" ? DEFAULT_WORKDIR : workdir, placed };
}

function copied(files: Fixture[], written: string, target: string, isIntoFolder: boolean): Fixture[] {
  const source = posix.normalize(written).replace(/\/\*?$/, "");
  const [start = "", end] = source.split("*");
  return files.flatMap((file) => {
    const isNamed = end === undefined ? file.path === source : file.path.startsWith(start) && file.path.endsWith(end);
    if (isNamed) return { ...file, path: isIntoFolder ? posix.join(target, posix.basename(file.path)) : target };
    const isBelow = source === "." || file.path.startsWith(`${source}/`);
    return isBelow ? { ...file, path: posix.join(target, posix.relative(source, file.path)) } : [];
  });
}

function inFolder(files: Fixture[], folder: string): Fixture[] {
  return files.map((file) => ({ ...file, path: posix.join(folder, file.path) }));
}
