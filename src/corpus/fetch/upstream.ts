import { join, posix } from "node:path";
import { GitAccess } from "../../clients/git/access.js";
import { type Place, parseRemote } from "../../clients/git/address.js";
import { localPathOf } from "../../clients/git/local.js";
import { RemoteRepository } from "../../clients/git/remote.js";
import { LocalRepository } from "../../clients/git/repository.js";
import { type GitOptions, isGitFailure, requireGit } from "../../clients/git/run.js";
import { createSampleRepositories, SAMPLE_HOST } from "../../clients/git/sample.js";
import { endpointsFrom, remoteOn } from "../../clients/github/endpoints.js";
import { forgeFrom } from "../../clients/github/forge.js";
import type { Entry } from "../../format/schema.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { groupBy, Tally } from "../../support/collections.js";
import { RetryableError, SkillcorpusError } from "../../support/errors.js";
import { removeAll, withScratchFolder } from "../../support/files.js";
import type { RunOptions } from "../../support/progress.js";
import { sharedSignal } from "../../support/retry.js";
import { inParallel } from "../../support/tasks.js";

/** This entry cannot be had from upstream, whatever is tried. */
export class UnusableError extends SkillcorpusError {}

export interface UpstreamOptions extends RunOptions {
  /** Repositories on this machine, which are asked first. */
  clones?: Place[] | undefined;
}

export interface UpstreamReader {
  /** Reads the pin of some entries that share a repository and a commit. */
  read: (repository: LocalRepository, commit: string, entries: Entry[]) => Promise<void>;
  failed: (entries: Entry[], reason: string) => void;
  /** Whether an entry is still sought, after a clone has been read. */
  lacks?: (entry: Entry) => boolean;
  /** Whether packages will be read, and not only pins. */
  wantsFiles: boolean;
}

/** In place of an entry's commit, this asks for whatever its repository has now. */
export const HEAD = "HEAD";
export const TRY_LATER = "; try again later";

const AT_ONCE = 8;
/** Up to this size a whole repository is cheaper than a second request. */
const SMALL_REPOSITORY_FILES = 2000;
const ATTEMPTS = 8;

/** The entries that one visit serves: those with the same remote and commit. */
export function groupByPin(entries: Entry[]): [Entry, ...Entry[]][] {
  return [...groupBy(entries, ({ remote, commit }) => `${remote} ${commit}`).values()];
}

/** Goes to the repositories of entries, several at once, with no state and no need of a token. One that fails stops no other. */
export async function visitUpstream(entries: Entry[], options: UpstreamOptions, visit: UpstreamReader): Promise<void> {
  if (entries.length === 0) return;
  const signal = sharedSignal(options.signal);
  const git: GitOptions = {
    ...DEFAULT_LIMITS,
    attempts: ATTEMPTS,
    env: options.env ?? process.env,
    signal,
    onProgress: options.onProgress,
  };
  const access = new GitAccess(git, forgeFrom(git));
  await requireGit(git);
  await withScratchFolder(async (scratch) => {
    const samples = entries.some(({ host }) => host === SAMPLE_HOST)
      ? await createSampleRepositories(scratch, git)
      : [];
    const pins = groupByPin(entries);
    // A fork or a renamed clone serves as well, since the commit and the digest are checked.
    const shortName = ({ repository }: { repository: string }): string => posix.basename(repository).toLowerCase();
    const clones = groupBy(options.clones ?? [], shortName);
    const failuresInARow = new Tally<string>();
    const open = (entry: Entry, gitDir: string): LocalRepository => {
      const local = samples.find(({ remote }) => remote === entry.remote)?.gitDir ?? localPathOf(entry.remote);
      if (local) return new LocalRepository(local, git);
      const eager = visit.wantsFiles && entry.repositoryFiles <= SMALL_REPOSITORY_FILES;
      // Once a host is plainly down, the rest of its repositories are not waited for.
      const attempts = failuresInARow.count(entry.host) >= AT_ONCE ? 1 : ATTEMPTS;
      return new RemoteRepository({ url: remoteOf(entry, git.env), eager, attempts }, gitDir, access);
    };
    await inParallel(pins.entries(), AT_ONCE, async ([index, own]) => {
      const [first] = own;
      const gitDir = join(scratch, String(index));
      if (isDone(own, visit)) return;
      if (await readFromClone(clones.get(shortName(first)) ?? [], own, git, visit)) return;
      try {
        await open(first, gitDir).use((repository) => visit.read(repository, first.commit, own));
        failuresInARow.delete(first.host);
      } catch (error) {
        if (error instanceof RetryableError) failuresInARow.add(first.host);
        visit.failed(own, reasonFor(error));
      } finally {
        await removeAll(gitDir);
      }
    });
  });
}

function isDone(entries: Entry[], { lacks }: UpstreamReader): boolean {
  return lacks !== undefined && !entries.some(lacks);
}

/** An error that concerns more than one repository is thrown again. */
function reasonFor(error: unknown): string {
  if (!isGitFailure(error) && !(error instanceof UnusableError)) throw error;
  return error instanceof RetryableError ? error.message + TRY_LATER : error.message;
}

async function readFromClone(
  clones: Place[],
  own: [Entry, ...Entry[]],
  git: GitOptions,
  visit: UpstreamReader,
): Promise<boolean> {
  const [{ commit, repository: name }] = own;
  const likeliestFirst = clones.toSorted((a, b) => Number(b.repository === name) - Number(a.repository === name));
  // Another repository's HEAD says nothing of this one's, and its owner may have asked for removal.
  const usable = likeliestFirst.filter((clone) => commit !== HEAD || clone.repository === name);
  for (const gitDir of usable.flatMap((clone) => clone.gitDir ?? [])) {
    const repository = new LocalRepository(gitDir, git);
    try {
      if (commit !== HEAD && !(await repository.has(commit))) continue;
      await visit.read(repository, commit, own);
      if (commit !== HEAD || isDone(own, visit)) return true;
    } catch (error) {
      if (!isGitFailure(error)) throw error;
    } finally {
      await repository.close();
    }
  }
  return false;
}

/** A manifest's URL is rebuilt from its parts, so that it can only name a repository on a server. */
function remoteOf(entry: Entry, env: NodeJS.ProcessEnv): string {
  const endpoints = endpointsFrom(env);
  const isOnServer = entry.repositoryId !== null && entry.host === endpoints.host && /^https?:/.test(entry.remote);
  const address = parseRemote(isOnServer ? remoteOn(endpoints, entry.repository) : entry.remote);
  if (!address || !/^(?:https?|git):\/\//.test(entry.remote) || address.host === SAMPLE_HOST)
    throw new UnusableError("its remote is not the URL of a public repository");
  return address.remote;
}
