import { codeOf, RetryableError, SkillcorpusError } from "../../support/errors.js";
import { pickEnv, runProcess } from "../../support/process.js";
import type { RunOptions } from "../../support/progress.js";

export interface GitOptions extends RunOptions {
  repositoryFiles: number;
  gitSeconds: number;
  requestSeconds: number;
  attempts: number;
  env: NodeJS.ProcessEnv;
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

/** The server said no, in words that fit a private repository, a deleted one and a throttled client alike. */
export class GitDeniedError extends RetryableError {
  constructor(readonly sign: "credentials" | "forbidden" | "throttled" | "redirect" | "absent") {
    super("git was refused or throttled");
  }
}

/** Objects on this machine are damaged. It says nothing about the repository that they came from. */
export class GitDamageError extends RetryableError {}

/** The server names its objects by SHA-256, and the folder that it was fetched into by SHA-1. */
export class GitHashError extends SkillcorpusError {}

/** Files that a commit lists are not on disk, as in a partial clone. Its other files can still be read. */
export class GitAbsentError extends RetryableError {
  constructor() {
    super("some of its files are not on disk; if it is a partial clone, clone it again without --filter");
  }
}

/** A repository is too much to read: reject what needed it and go on. */
export class GitLimitError extends SkillcorpusError {
  constructor(readonly outcome: "git-timeout" | "too-many-files") {
    super(
      outcome === "git-timeout"
        ? "git ran past its deadline"
        : "the repository lists more files than the limit repositoryFiles, or repeats a few endlessly",
    );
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
  outputFile?: string;
  /** Only such a call may use the network. All others see what is on disk, even in a partial clone. */
  remote?: boolean;
  credential?: Credential | undefined;
}

export interface Credential {
  /** The only server that is sent the token. */
  server: string;
  token: string;
}

export const REPOSITORIES_AT_ONCE = 8;

const PASSED_ON =
  /^(?:PATH|SYSTEMROOT|TMPDIR|TE?MP|(?:HTTPS?|ALL|NO)_PROXY|GIT_SSL_CA(?:INFO|PATH)|SSL_CERT_(?:FILE|DIR)|GIT_EXEC_PATH)$/i;
const MAX_LISTING_BYTES = 128 * 1024 * 1024;
/** Git understands this name on every system. Git for Windows refuses Node's `os.devNull`. */
const NOWHERE = "/dev/null";
const DENIALS: [GitDeniedError["sign"], RegExp][] = [
  [
    "throttled",
    /returned error: 429|rate.?limit|too many requests|unauthenticated.{0,80}limit|limit.{0,80}unauthenticated/i,
  ],
  ["credentials", /could not read Username|Authentication failed|returned error: 401/i],
  ["forbidden", /returned error: 403|HTTP 403/i],
  ["redirect", /returned error: 30\d/i],
  ["absent", /returned error: (?:404|410|451)|repository .*not found|not exported/i],
];
const DAMAGE =
  /packfile .* (?:does not match index|is truncated|signature|cannot be accessed|is far too short)|index file .* is too small|is corrupt|bad shallow line|invalid shallow|object file .* is empty|not a git repository/;
/** In a partial clone git tries to fetch what is absent, and a local call may not. */
const LAZY_FETCH = /transport '[^']*' not allowed|from promisor remote/;
const NO_COMMIT = /not our ref|unadvertised object|couldn't find remote ref|not a tree object|not a valid object name/i;

/** Returns arguments and variables that hide the user's settings and credentials, so that git never prompts or converts a file. */
export function gitCommand(
  args: string[],
  call: GitCall,
  options: GitOptions,
): { args: string[]; env: NodeJS.ProcessEnv } {
  const config = [
    `core.hooksPath=${NOWHERE}`,
    "core.fsmonitor=false",
    // Without these four settings, git holds a large file or a large pack in memory whole.
    "core.bigFileThreshold=8m",
    "core.packedGitWindowSize=8m",
    "core.packedGitLimit=32m",
    "core.deltaBaseCacheLimit=8m",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.version=2",
    "http.version=HTTP/1.1", // GitHub is reported to refuse anonymous git over HTTP/2
    "http.lowSpeedLimit=1",
    `http.lowSpeedTime=${Math.ceil(options.requestSeconds)}`,
    ...(call.config ?? []),
  ];
  const env = {
    PATH: process.env.PATH,
    ...pickEnv(options.env, PASSED_ON),
    HOME: NOWHERE, // curl would read credentials from ~/.netrc
    LC_ALL: "C",
    GIT_DIR: call.gitDir ?? NOWHERE, // or git would obey the repository that the user stands in
    GIT_CONFIG_GLOBAL: NOWHERE,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_ALLOW_PROTOCOL: call.remote ? "https:http:git" : "none",
    ...(call.credential && credentialVariables(call.credential)),
  };
  return { args: [...config.flatMap((setting) => ["-c", setting]), ...args], env };
}

/** Runs one git command to its end, and returns what it printed. */
export async function git(args: string[], call: GitCall, options: GitOptions): Promise<Buffer> {
  const command = gitCommand(args, call, options);
  const { status, stopped, stdout, stderr } = await runProcess("git", command.args, {
    env: command.env,
    input: call.input,
    outputFile: call.outputFile,
    seconds: options.gitSeconds,
    maxOutputBytes: MAX_LISTING_BYTES,
    signal: options.signal,
  }).catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
    throw new SkillcorpusError("git was not found. Install git 2.32 or later and put it on your PATH.");
  });
  if (stopped) throw new GitLimitError(stopped === "timeout" ? "git-timeout" : "too-many-files");
  if (status === 0) return stdout;
  throw failureIn(stderr, call.remote === true);
}

export function failureIn(stderr: string, isRemote: boolean): Error {
  if (/No space left on device/.test(stderr))
    return Object.assign(new Error("git ran out of disk space"), { code: "ENOSPC" });
  if (!isRemote && /not a git repository/.test(stderr)) return new GitRefusedError("repository");
  if (!isRemote && LAZY_FETCH.test(stderr)) return new GitAbsentError();
  if (/mismatched algorithms: client sha1; server sha256/.test(stderr)) return new GitHashError("git: it uses SHA-256");
  // A repository's own name may hold any of the words that are looked for.
  const said = stderr.replace(/'\w+:\/\/[^']*'/g, "'URL'");
  const damage = DAMAGE.exec(said)?.[0];
  if (damage) return new GitDamageError(`git: ${damage}`);
  const denial = isRemote && DENIALS.find(([, wording]) => wording.test(said));
  if (denial) return new GitDeniedError(denial[0]);
  if (NO_COMMIT.test(stderr)) return new GitRefusedError("commit");
  const lines = stderr.trim().split("\n");
  const cause = lines.find((line) => /^(?:fatal|error):/.test(line)) ?? lines.at(-1);
  return new RetryableError(`git: ${cause?.replace(/^\w+: /, "")}`);
}

/** The token goes through the environment, since other users can read arguments. Redirects are off, since one could leak it. */
function credentialVariables({ server, token }: Credential): NodeJS.ProcessEnv {
  return {
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: `http.${server}/.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`,
    GIT_CONFIG_KEY_1: "http.followRedirects",
    GIT_CONFIG_VALUE_1: "false",
  };
}

const versionsByPath = new Map<string | undefined, string>();

/** Returns git's version, and fails before any work starts. Older versions cannot be made to ignore the user's settings. */
export async function requireGit(options: GitOptions): Promise<string> {
  const path = options.env.PATH ?? process.env.PATH;
  if (!versionsByPath.has(path)) versionsByPath.set(path, await readVersion(options));
  return versionsByPath.get(path) as string;
}

async function readVersion(options: GitOptions): Promise<string> {
  const printed = (await git(["--version"], {}, { ...options, gitSeconds: 60 })).toString();
  const [, major = 0, minor = 0] = (/(\d+)\.(\d+)/.exec(printed) ?? []).map(Number);
  if (major < 2 || (major === 2 && minor < 32)) {
    throw new SkillcorpusError(`git ${major}.${minor} is too old. Install git 2.32 or later.`);
  }
  return `${major}.${minor}`;
}
