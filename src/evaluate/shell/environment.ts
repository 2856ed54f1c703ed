import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { resultKey } from "../../execution/result-cache.js";
import { installationOf, locate } from "../../execution/sandbox/installation.js";
import { unique } from "../../support/collections.js";
import { SkillcorpusError, UsageError } from "../../support/errors.js";
import { readText, writeWithFolders } from "../../support/files.js";
import { runProcess } from "../../support/process.js";
import type { RunOptions } from "../../support/progress.js";
import { formatVersion, oneOrMore } from "../../support/validate.js";
import { readYaml } from "../../support/yaml-file.js";

/** Programs and packages that trials get beside the system's own. */
export interface Environment {
  /** A digest of what was asked for and what was installed. Empty for none. */
  digest: string;
  readable: string[];
  path: string[];
  env: Record<string, string>;
}

export const NO_ENVIRONMENT: Environment = { digest: "", readable: [], path: [], env: {} };

const names = oneOrMore(z.string().regex(/^[\w@./]/, "must name a package or a program")).default([]);

const environmentFile = z.strictObject({
  version: formatVersion(1).optional(),
  pip: names,
  npm: names,
  programs: names,
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.coerce.string()).default({}),
});

const INSTALL_SECONDS = 900;

/** Installs what the user's file lists, outside the sandbox and with the user's network. It is kept below `home` for the next run. */
export async function prepareEnvironment(path: string, home: string, options: RunOptions): Promise<Environment> {
  if (!existsSync(path))
    throw new UsageError(`${path} does not exist. Give a YAML file that lists pip, npm or programs.`);
  const { env = process.env, signal, onProgress } = options;
  const wanted = readYaml(path, environmentFile);
  const folder = resolve(home, resultKey([wanted.pip, wanted.npm]));
  const found = (name: string): string => {
    const program = locate(name, env);
    if (!program) throw new UsageError(`${path} needs ${name}, which is not on your PATH.`);
    return program;
  };
  const run = async (program: string, args: string[]): Promise<string> => {
    const limits = { seconds: INSTALL_SECONDS, maxOutputBytes: 2 ** 24 };
    const { status, stdout, stderr } = await runProcess(program, args, {
      env,
      signal,
      cwd: dirname(resolve(path)),
      ...limits,
    });
    if (status !== 0)
      throw new SkillcorpusError(`What ${path} lists could not be installed: ${stderr.trim().slice(-400)}`);
    return stdout.toString();
  };
  const python = join(folder, "python/bin/python3");
  const record = join(folder, "installed.txt");
  if (!existsSync(record)) {
    onProgress?.({ type: "note", message: `Preparing ${path}.` });
    const installed: string[] = [];
    if (wanted.pip.length > 0) {
      await run(found("python3"), ["-m", "venv", "--clear", join(folder, "python")]);
      await run(python, ["-m", "pip", "install", "--quiet", ...wanted.pip]);
      installed.push(await run(python, ["-m", "pip", "freeze"]));
    }
    if (wanted.npm.length > 0) {
      await run(found("npm"), ["install", "--ignore-scripts", "--prefix", join(folder, "node"), ...wanted.npm]);
      installed.push(await run(found("npm"), ["ls", "--prefix", join(folder, "node")]));
    }
    await writeWithFolders(record, installed.join("").replaceAll(folder, ""));
  }
  const programs = [...wanted.programs, ...(wanted.npm.length > 0 ? ["node"] : [])].map(found);
  const installations = [...programs, ...(wanted.pip.length > 0 ? [python] : [])].flatMap((each) =>
    installationOf(each, env),
  );
  return {
    digest: resultKey([wanted, await readText(record)]),
    readable: unique([folder, ...installations]),
    path: unique([dirname(python), join(folder, "node/node_modules/.bin"), ...programs.map((each) => dirname(each))]),
    env: { NODE_PATH: join(folder, "node/node_modules"), ...wanted.env },
  };
}
