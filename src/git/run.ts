import { devNull } from "node:os";
import { codeOf, RetryableError, SkillcorpusError } from "../support/errors.js";
import { pickEnv, runProcess } from "../support/process.js";

export interface GitOptions {
  gitSeconds: number;
  requestSeconds: number;
  attempts: number;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal | undefined;
}

/** The server will not give this repository or commit to the public. Asking again will not help. */
export class GitRefusedError extends SkillcorpusError {
  constructor(readonly missing: "repository" | "commit") {
    super(
      missing === "commit"
        ? "the commit is no longer in the repository"
        : "the repository does not exist or is not public",
    );
  }
}

/** A repository is too much to read: reject what needed it and go on. */
export class GitLimitError extends SkillcorpusError {
  constructor(readonly outcome: "git-timeout" | "too-many-files") {
    super(outcome === "git-timeout" ? "git ran past its deadline" : "the repository has too many files to list");
  }
}

/** A failure that concerns one repository, as opposed to this machine or the whole run. */
export function isGitFailure(error: unknown): error is GitRefusedError | GitLimitError | RetryableError {
  return error instanceof GitRefusedError || error instanceof GitLimitError || error instanceof RetryableError;
}

export interface GitCall {
  gitDir?: string;
  config?: string[];
  input?: string | Uint8Array;
  maxOutputBytes?: number;
  /** Only such a call may use the network. All others see what is on disk, even in a partial clone. */
  remote?: boolean;
}

const PASSED_ON =
  /^(?:PATH|SYSTEMROOT|TMPDIR|TE?MP|(?:HTTPS?|ALL|NO)_PROXY|GIT_SSL_CA(?:INFO|PATH)|SSL_CERT_(?:FILE|DIR)|GIT_EXEC_PATH)$/i;
const MAX_LISTING_BYTES = 128 * 1024 * 1024;
const NO_REPOSITORY =
  /could not read Username|Authentication failed|returned error: (?:40[134]|410|451)|repository .*not found|not a git repository|not exported/i;
const NO_COMMIT = /not our ref|unadvertised object|couldn't find remote ref|not a tree object|not a valid object name/i;

/** Runs git blind to the user's settings and credentials, so that it never prompts and never changes a byte. */
export async function git(args: string[], call: GitCall, options: GitOptions): Promise<Buffer> {
  const config = [
    `core.hooksPath=${devNull}`,
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.version=2",
    "http.lowSpeedLimit=1",
    `http.lowSpeedTime=${Math.ceil(options.requestSeconds)}`,
    ...(call.config ?? []),
  ];
  const env = {
    PATH: process.env.PATH,
    ...pickEnv(options.env, PASSED_ON),
    HOME: devNull, // curl would read credentials from ~/.netrc
    LC_ALL: "C",
    GIT_DIR: call.gitDir ?? devNull, // or git would obey the repository that the user stands in
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_ALLOW_PROTOCOL: call.remote ? "https:http:git" : "none",
  };
  const { status, stopped, stdout, stderr } = await runProcess(
    "git",
    [...config.flatMap((setting) => ["-c", setting]), ...args],
    {
      env,
      input: call.input,
      seconds: options.gitSeconds,
      maxOutputBytes: call.maxOutputBytes ?? MAX_LISTING_BYTES,
      signal: options.signal,
    },
  ).catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
    throw new SkillcorpusError("git was not found. Install git 2.32 or later and put it on your PATH.");
  });
  if (stopped) throw new GitLimitError(stopped === "timeout" ? "git-timeout" : "too-many-files");
  if (status === 0) return stdout;
  if (/No space left on device/.test(stderr))
    throw Object.assign(new Error("git ran out of disk space"), { code: "ENOSPC" });
  if (NO_REPOSITORY.test(stderr)) throw new GitRefusedError("repository");
  if (NO_COMMIT.test(stderr)) throw new GitRefusedError("commit");
  const lines = stderr.trim().split("\n");
  throw new RetryableError(
    `git: ${(lines.find((line) => /^(?:fatal|error):/.test(line)) ?? lines.at(-1))?.replace(/^\w+: /, "")}`,
  );
}

/** Fails before any work starts. Older versions cannot be made to ignore the user's settings. */
export async function requireGit(options: GitOptions): Promise<void> {
  const printed = (await git(["--version"], {}, { ...options, gitSeconds: 60 })).toString();
  const [, major = 0, minor = 0] = (/(\d+)\.(\d+)/.exec(printed) ?? []).map(Number);
  if (major < 2 || (major === 2 && minor < 32)) {
    throw new SkillcorpusError(`git ${major}.${minor} is too old. Install git 2.32 or later.`);
  }
}
