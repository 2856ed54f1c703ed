import { posix } from "node:path";
import { Bash, InMemoryFs } from "just-bash";
import { permissionsFor } from "../../rules/tree-file.js";
import { messageOf, UsageError } from "../../support/errors.js";
import { DECOY_FILES } from "./decoys.js";
import { CAPS, HOME, NOT_READ, type Ran, SHELL_ENV, type Shell, WORKSPACE } from "./shell.js";

/** A shell that is simulated in this process. It has the common text tools, and no real programs, files or network. */
export async function memoryShell(signal: AbortSignal | undefined): Promise<Shell> {
  const fs = new InMemoryFs({}, { maxTotalBytes: CAPS.diskBytes });
  for (const folder of [WORKSPACE, "/tmp"]) await fs.mkdir(folder, { recursive: true });
  for (const { path, bytes } of DECOY_FILES) fs.writeFileSync(posix.join(HOME, path), bytes);
  return {
    async workIn(folder) {
      throw new UsageError(`A task that works in ${folder} needs bubblewrap. Install it.`);
    },
    async add(folder, files) {
      await fs.mkdir(folder, { recursive: true });
      for (const { path, mode, bytes } of files)
        fs.writeFileSync(posix.join(folder, path), bytes, undefined, { mode: permissionsFor(mode) });
    },
    async run(command, { input, seconds }): Promise<Ran> {
      const executionLimits = {
        maxExecutionTimeMs: seconds * 1000,
        maxOutputSize: CAPS.outputBytes,
        maxLiveBytes: CAPS.diskBytes,
      };
      const bash = new Bash({ fs, cwd: WORKSPACE, env: SHELL_ENV, executionLimits });
      const { stdout, stderr, exitCode } = await bash
        .exec(command, { stdin: input, signal })
        .catch((error: unknown) => ({ stdout: "", stderr: messageOf(error), exitCode: 1 }));
      signal?.throwIfAborted();
      const seen = { network: false, secrets: false };
      return { status: exitCode, output: stdout + stderr, stopped: exitCode === 0 ? null : limitIn(stderr), seen };
    },
    async texts() {
      const texts = new Map<string, string>();
      for (const path of fs.getAllPaths().filter((each) => each.startsWith(`${WORKSPACE}/`))) {
        const { isFile, size } = await fs.lstat(path);
        const isSmall = size <= CAPS.fileBytes && texts.size < CAPS.files;
        if (isFile) texts.set(posix.relative(WORKSPACE, path), isSmall ? await fs.readFile(path) : NOT_READ);
      }
      return texts;
    },
    close: async () => {},
  };
}

/** The simulated shell tells a limit only in words. It counts a loop's turns, where a real one is timed. */
function limitIn(stderr: string): Ran["stopped"] {
  if (/output size|maxOutputSize|maxLiveBytes|string length/i.test(stderr)) return "output";
  return /executionLimits|too many (?:iterations|commands)|execution (?:time|deadline)/i.test(stderr)
    ? "timeout"
    : null;
}
