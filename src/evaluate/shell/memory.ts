import { posix } from "node:path";
import { Bash, InMemoryFs } from "just-bash";
import { permissionsFor } from "../../rules/tree-file.js";
import { messageOf } from "../../support/errors.js";
import { CAPS, type Ran, SHELL_ENV, type Shell, WORKSPACE } from "./shell.js";

/** A shell that is simulated in this process. It has the common text tools, and no real programs, files or network. */
export async function memoryShell(signal: AbortSignal | undefined): Promise<Shell> {
  const fs = new InMemoryFs({}, { maxTotalBytes: CAPS.diskBytes });
  for (const folder of [WORKSPACE, "/tmp"]) await fs.mkdir(folder, { recursive: true });
  return {
    async add(folder, files) {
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
      return { status: exitCode, output: stdout + stderr, stopped: exitCode === 0 ? null : limitIn(stderr) };
    },
    async texts() {
      const texts = new Map<string, string>();
      for (const path of fs.getAllPaths().filter((each) => each.startsWith(`${WORKSPACE}/`))) {
        const { isFile, size } = await fs.lstat(path);
        if (isFile && size <= CAPS.fileBytes && texts.size < CAPS.files)
          texts.set(posix.relative(WORKSPACE, path), await fs.readFile(path));
      }
      return texts;
    },
    close: async () => {},
  };
}

/** The simulated shell tells a limit only in words. It counts a loop's turns, where a real one is timed. */
function limitIn(stderr: string): Ran["stopped"] {
  if (/output size|maxOutputSize/i.test(stderr)) return "output";
  return /executionLimits|too many (?:iterations|commands)|execution (?:time|deadline)/i.test(stderr)
    ? "timeout"
    : null;
}
