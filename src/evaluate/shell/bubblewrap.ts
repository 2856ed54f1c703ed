import { lstat, mkdir, mkdtemp, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sandbox } from "../../execution/sandbox/sandbox.js";
import { permissionsFor } from "../../rules/tree-file.js";
import { listFiles, removeAll, withDiskLimit, writeWithFolders } from "../../support/files.js";
import { type ProcessResult, runProcess } from "../../support/process.js";
import { sharedSignal } from "../../support/retry.js";
import { CAPS, type Ran, SHELL_ENV, type Shell, WORKSPACE } from "./shell.js";

const WRITABLE = [WORKSPACE, "/tmp"];

/** Each command gets a sandbox of its own, so no process is left running while the workspace is read from outside. */
export async function bubblewrapShell(sandbox: Sandbox, signal: AbortSignal | undefined): Promise<Shell> {
  const root = await mkdtemp(join(tmpdir(), "skillcorpus-"));
  const folders = new Set(WRITABLE);
  for (const folder of WRITABLE) await mkdir(join(root, folder));
  const limits = `ulimit -d ${CAPS.memoryBytes / 1024} -f ${CAPS.diskBytes / 1024} -u ${CAPS.processes} -c 0 2>/dev/null`;

  const start = (
    command: string,
    input: string | undefined,
    seconds: number,
    stop?: AbortSignal,
  ): Promise<ProcessResult> => {
    const binds = [...folders].flatMap((folder) => [
      WRITABLE.includes(folder) ? "--bind" : "--ro-bind",
      join(root, folder),
      folder,
    ]);
    // The sandbox's root and /dev lie in memory, so they are made read-only, or a command could fill them without limit.
    const flags = [...binds, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORKSPACE];
    const script = `${limits}; exec 2>&1; exec bash -c "$0"`;
    const [program = "", ...args] = sandbox.wrap(
      ["/bin/bash", "-c", script, command],
      { readable: [], writable: [] },
      flags,
    );
    return runProcess(program, args, {
      env: SHELL_ENV,
      cwd: "/",
      input,
      seconds,
      maxOutputBytes: CAPS.outputBytes,
      signal: stop,
    });
  };
  const sizes = async (folder: string): Promise<{ path: string; size: number }[]> => {
    const found = [];
    for (const { path, isRegular } of await listFiles(join(root, folder)).catch(() => []))
      if (isRegular) found.push({ path, size: (await lstat(join(root, folder, path)).catch(() => null))?.size ?? 0 });
    return found;
  };

  return {
    async add(folder, files) {
      folders.add(folder);
      await mkdir(join(root, folder), { recursive: true });
      for (const { path, mode, bytes } of files)
        await writeWithFolders(join(root, folder, path), bytes, permissionsFor(mode));
    },
    run(command, { input, seconds }) {
      const watched = WRITABLE.map((folder) => join(root, folder));
      return withDiskLimit(watched, CAPS.diskBytes, async (isFull): Promise<Ran> => {
        try {
          const { status, stopped, stdout, stderr } = await start(
            command,
            input,
            seconds,
            sharedSignal(signal, isFull),
          );
          return { status, stopped, output: stdout.toString() + stderr };
        } catch (error) {
          if (signal?.aborted || !isFull.aborted) throw error;
          return { status: null, stopped: "disk", output: "" };
        }
      });
    },
    async texts() {
      const texts = new Map<string, string>();
      for (const { path } of (await sizes(WORKSPACE)).filter(({ size }) => size <= CAPS.fileBytes).slice(0, CAPS.files))
        texts.set(path, await readFile(join(root, WORKSPACE, path), "utf8").catch(() => ""));
      return texts;
    },
    // A folder that the agent made unreadable cannot be deleted as it is.
    close: () =>
      removeAll(root).catch(() =>
        start(`chmod -R u+rwX ${WRITABLE.join(" ")}`, undefined, CAPS.commandSeconds).then(() => removeAll(root)),
      ),
  };
}
