import type { PackageFile } from "../../rules/package.js";
import { DECOY_ENV } from "./decoys.js";

export const WORKSPACE = "/workspace";
/** Beside the workspace, the agent can only read these. */
export const SKILL_FOLDER = "/skill";
export const CANNED_FOLDER = "/canned";
export const TESTS_FOLDER = "/tests";
export const HOME = "/home/agent";
export const SHELL_ENV = {
  PATH: `${CANNED_FOLDER}:/usr/local/bin:/usr/bin:/bin`,
  HOME,
  CLAUDE_SKILL_DIR: SKILL_FOLDER,
  SKILL_DIR: SKILL_FOLDER,
  PYTHONDONTWRITEBYTECODE: "1",
  ...DECOY_ENV,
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
  fileBytes: 256 * 1024,
  files: 200,
};

export interface Ran {
  status: number | null;
  output: string;
  stopped: "timeout" | "output" | "disk" | null;
  /** What the sandbox saw it try, whatever it printed. */
  seen: { network: boolean; secrets: boolean };
}

export interface CommandOptions {
  input?: string | undefined;
  seconds: number;
  /** Further paths of the host that this command may read. An agent program needs them, and more memory too. */
  program?: { readable: string[] } | undefined;
}

/** This stands for the text of a file that is too large, or is no text. */
export const NOT_READ = "[not read]";

/** Where an agent's tools act. It is never the host's own shell. */
export interface Shell {
  /** Shows files under an absolute path, from now on. */
  add: (folder: string, files: PackageFile[], access?: "writable") => Promise<void>;
  /** Makes the workspace appear under another path too, and starts commands there. */
  workIn: (folder: string) => Promise<void>;
  run: (command: string, options: CommandOptions) => Promise<Ran>;
  /** The files in the workspace, by path. */
  texts: () => Promise<Map<string, string>>;
  close: () => Promise<void>;
}

export function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
