import { homedir } from "node:os";
import { type GitOptions, requireGit } from "../../clients/git/run.js";
import { GithubApi } from "../../clients/github/api.js";
import { endpointsFrom } from "../../clients/github/endpoints.js";
import { findToken } from "../../clients/github/token.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { TOOL } from "../../support/package-files.js";
import type { RunOptions } from "../../support/progress.js";
import { sharedSignal } from "../../support/retry.js";
import { STATE_FORMAT } from "../database/state/format.js";
import { Checklist, type DoctorCheck } from "./checklist.js";
import { checkGithub, describeToken } from "./github-checks.js";

export interface Diagnosis {
  ok: boolean;
  checks: DoctorCheck[];
}

const CHECKS = 15;
const OLDEST_NODE = "20.18.1";
/** A check should end in about a minute, even against a server that fails. */
const PATIENCE = { attempts: 3, requestSeconds: 20, gitSeconds: 40, searchBudget: 8 };

/** Checks that this machine and GitHub behave as a crawl assumes. Faults are a result, not an error. */
export async function doctor({ env = process.env, signal, onProgress }: RunOptions = {}): Promise<Diagnosis> {
  const options = { ...DEFAULT_LIMITS, ...PATIENCE, env, signal: sharedSignal(signal), onProgress };
  const endpoints = endpointsFrom(env);
  const list = new Checklist(CHECKS, options);
  list.hide(homedir(), "~");
  for (const url of [endpoints.server, endpoints.api, endpoints.raw])
    if (endpoints.host !== "github.com") list.hide(new URL(url).hostname, "<host>");
  await checkMachine(list, options);

  const opened: GithubApi[] = [];
  try {
    const isAccepted = await list.run("token", "Nothing more can be checked, and a crawl cannot start.", async () => {
      const token = await findToken(endpoints.host, env);
      list.hide(token, "<token>");
      const api = new GithubApi(endpoints, token, options);
      opened.push(api);
      return describeToken(api);
    });
    if (isAccepted && opened[0]) await checkGithub(list, opened[0], options);
  } finally {
    await opened[0]?.close();
  }
  return { ok: list.checks.every(({ ok }) => ok), checks: list.checks };
}

async function checkMachine(list: Checklist, git: GitOptions): Promise<void> {
  await list.run("node", `Install Node ${OLDEST_NODE} or later.`, async () => {
    const { node } = process.versions;
    const seen = `Node ${node} on ${process.platform} ${process.arch}, with ${TOOL.name} ${TOOL.version}`;
    if (node.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0) throw new Error(seen);
    return `${seen}. That is new enough.`;
  });
  await list.run("git", "Nothing can be pinned.", async () => `git ${await requireGit(git)}. That is new enough.`);
  await list.run("sqlite", "A crawl cannot keep its state; run `npm rebuild better-sqlite3`.", async () => {
    const { sqliteVersion } = await import("../../support/sqlite/database.js");
    return `SQLite ${sqliteVersion(STATE_FORMAT)} opens the state's tables. A crawl can be resumed.`;
  });
}
