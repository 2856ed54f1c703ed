import type { PackageFile } from "../../rules/package.js";

export const WORKSPACE = "/workspace";
/** Beside the workspace, the agent can only read these. */
export const SKILL_FOLDER = "/skill";
export const CANNED_FOLDER = "/canned";
export const TESTS_FOLDER = "/tests";
export const SHELL_ENV = {
  PATH: `${CANNED_FOLDER}:/usr/local/bin:/usr/bin:/bin`,
  HOME: WORKSPACE,
  LANG: "C.UTF-8",
  NO_COLOR: "1",
};

export const CAPS = {
  commandSeconds: 60,
  trialSeconds: 300,
  memoryBytes: 1024 ** 3,
  diskBytes: 256 * 1024 ** 2,
  processes: 256,
  outputBytes: 1024 ** 2,
  /** A larger file that the agent wrote is not read back. */
  fileBytes: 64 * 1024,
  files: 200,
};

export interface Ran {
  status: number | null;
  output: string;
  stopped: "timeout" | "output" | "disk" | null;
}

/** Where an agent's tools act. It is never the host's own shell. */
export interface Shell {
  /** Shows files under an absolute path, from now on. */
  add: (folder: string, files: PackageFile[]) => Promise<void>;
  run: (command: string, options: { input?: string | undefined; seconds: number }) => Promise<Ran>;
  /** The small text files in the workspace. */
  texts: () => Promise<Map<string, string>>;
  close: () => Promise<void>;
}

export function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
