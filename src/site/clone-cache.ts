import type { LimitFunction } from "p-limit";
import pLimit from "p-limit";
import { GitAccess } from "../clients/git/access.js";
import { RemoteRepository } from "../clients/git/remote.js";
import { LocalRepository } from "../clients/git/repository.js";
import { GitLimitError, type GitOptions, GitRefusedError } from "../clients/git/run.js";
import { createSampleRepositories, SAMPLE_HOST } from "../clients/git/sample.js";
import { GithubApi } from "../clients/github/api.js";
import { type Endpoints, endpointsFrom, remoteOn } from "../clients/github/endpoints.js";
import { fetchFactsOf, type PublicFacts } from "../clients/github/facts.js";
import { forgeFrom } from "../clients/github/forge.js";
import { lookForToken } from "../clients/github/token.js";
import { type RepositoryIdentity, repositoryKey } from "../rules/identity.js";
import { DEFAULT_LIMITS } from "../rules/limits.js";
import { RetryableError } from "../support/errors.js";
import { withDiskLimit, withScratchFolder } from "../support/files.js";
import { withDeadline } from "../support/retry.js";
import type { SiteStore } from "./database/store.js";
import { delist } from "./delete-skills.js";
import { HttpError, unsupported } from "./http-error.js";
import { HOUR_MS, type ServiceLimits } from "./options.js";

const API_SECONDS = 45;
const ATTEMPTS = 3;
/** How long the API's word that a repository is public holds for one that is on disk. */
const TRUSTED_MS = 10 * 60_000;

/** Fetches public repositories within the limits, and keeps the recent ones. */
export class CloneCache {
  readonly endpoints: Endpoints;
  readonly #inUse = new Map<string, { inTurn: LimitFunction; users: number }>();
  readonly #confirmedAt = new Map<string, number>();

  constructor(
    private readonly store: SiteStore,
    private readonly limits: ServiceLimits,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.endpoints = endpointsFrom(env);
  }

  /** Asks the API whether a repository is public and small enough. With no answer, nothing is fetched. */
  async admit(place: RepositoryIdentity, signal: AbortSignal): Promise<PublicFacts & RepositoryIdentity> {
    const { endpoints, env } = this;
    const noAnswer = new HttpError(
      502,
      "no_answer",
      `${endpoints.host} did not say whether the repository is public and how large it is. Try again later.`,
    );
    const facts = await withDeadline(API_SECONDS, signal, async (deadline) => {
      const options = { env, signal: deadline, attempts: ATTEMPTS, requestSeconds: API_SECONDS };
      const api = new GithubApi(endpoints, await lookForToken(endpoints.host, env), options);
      return fetchFactsOf(api, place.repositoryId ?? place.repository).finally(() => api.close());
    }).catch((cause: unknown) => {
      signal.throwIfAborted();
      throw Object.assign(noAnswer, { cause });
    });
    if (facts.state !== "public") {
      await this.#forget(place);
      throw unreadable();
    }
    if (facts.kilobytes === undefined || facts.repositoryId === undefined) throw noAnswer;
    if (facts.kilobytes / 1024 > this.limits.repositoryMegabytes) throw this.#tooLarge();
    const admitted = { ...facts, host: endpoints.host, repositoryId: facts.repositoryId };
    this.#confirmedAt.set(repositoryKey(admitted), this.store.now());
    return admitted;
  }

  /** Lends a repository to one task at a time, and watches its size on disk meanwhile. */
  async use<Result>(
    identity: RepositoryIdentity,
    signal: AbortSignal,
    task: (repository: LocalRepository) => Promise<Result>,
  ): Promise<Result> {
    const { store } = this;
    if (identity.host === SAMPLE_HOST) return this.#useSample(identity, signal, task);
    const gitDir = store.clones.gitDir(identity);
    return this.#inTurn(identity, async () => {
      const isFresh =
        store.now() - (this.#confirmedAt.get(repositoryKey(identity)) ?? Number.NEGATIVE_INFINITY) < TRUSTED_MS;
      // The name is what git fetches, so it must still be this repository's.
      const named = { ...identity, repositoryId: null };
      if (!isFresh && (await this.admit(named, signal)).repositoryId !== identity.repositoryId) throw unreadable();
      store.clones.touch(identity, store.now());
      try {
        return await this.#fetchWithinLimit(identity, gitDir, signal, task);
      } finally {
        // Fetching brings all of a repository's files, those of a skill that was removed included.
        if ((await store.rulingsFor(identity)).dropsPartOf(identity)) await store.clones.delete(identity);
      }
    });
  }

  #fetchWithinLimit<Result>(
    identity: RepositoryIdentity,
    gitDir: string,
    signal: AbortSignal,
    task: (repository: LocalRepository) => Promise<Result>,
  ): Promise<Result> {
    return withDiskLimit([gitDir], this.limits.repositoryMegabytes * 1024 ** 2, async (isFull, measure) => {
      const git = this.#gitOptions(AbortSignal.any([signal, isFull]));
      const remote = { url: remoteOn(this.endpoints, identity.repository), eager: true };
      try {
        const result = await new RemoteRepository(remote, gitDir, new GitAccess(git, forgeFrom(git))).use(task);
        await measure();
        isFull.throwIfAborted();
        return result;
      } catch (error) {
        if (!isFull.aborted) throw refusalFor(error);
        await this.store.clones.delete(identity);
        throw this.#tooLarge();
      }
    });
  }

  /** Deletes what has been idle too long, and then the least recently used, but nothing that a job needs. */
  async evict(): Promise<void> {
    const { store, limits } = this;
    const isNeeded = (clone: RepositoryIdentity): boolean =>
      this.#inUse.has(repositoryKey(clone)) ||
      store.jobs
        .active()
        .some(
          ({ input: { place } }) =>
            repositoryKey(place) === repositoryKey(clone) ||
            place.repository.toLowerCase() === clone.repository.toLowerCase(),
        );
    const clones = store.clones.all();
    let count = clones.length;
    for (const clone of clones) {
      const isIdle = store.now() - clone.usedAt >= limits.idleHours * HOUR_MS;
      if (!(isIdle || count > limits.repositories) || isNeeded(clone)) continue;
      this.#confirmedAt.delete(repositoryKey(clone));
      await this.#inTurn(clone, () => store.clones.delete(clone));
      count--;
    }
  }

  /** A repository that is no longer public leaves the board, with all that was read from it. */
  async #forget(place: RepositoryIdentity): Promise<void> {
    const { store } = this;
    const rows = store.skills.inRepository(place);
    for (const row of rows) this.#confirmedAt.delete(repositoryKey(row));
    await delist(store, rows);
    for (const row of rows) await store.clones.delete(row);
  }

  #inTurn<Result>(identity: RepositoryIdentity, task: () => Promise<Result>): Promise<Result> {
    const key = repositoryKey(identity);
    const use = this.#inUse.get(key) ?? { inTurn: pLimit(1), users: 0 };
    this.#inUse.set(key, use);
    use.users++;
    return use.inTurn(task).finally(() => {
      if (--use.users === 0) this.#inUse.delete(key);
    });
  }

  #useSample<Result>(
    { repository }: RepositoryIdentity,
    signal: AbortSignal,
    task: (repository: LocalRepository) => Promise<Result>,
  ): Promise<Result> {
    return withScratchFolder(async (scratch) => {
      const git = this.#gitOptions(signal);
      const gitDir = (await createSampleRepositories(scratch, git)).find(
        (place) => place.repository === repository,
      )?.gitDir;
      if (!gitDir) throw unreadable();
      return new LocalRepository(gitDir, git).use(task);
    });
  }

  #gitOptions(signal: AbortSignal): GitOptions {
    return { ...DEFAULT_LIMITS, attempts: ATTEMPTS, env: this.env, signal };
  }

  #tooLarge(): HttpError {
    return unsupported(
      "too_large",
      `The repository is larger than the limit of ${this.limits.repositoryMegabytes} MB.`,
    );
  }
}

/** The same words for a private repository and for none, so that the service's token tells a visitor nothing. */
function unreadable(): HttpError {
  return unsupported(
    "unreadable",
    "The repository does not exist or is not public. Check its spelling, or make it public and try again.",
  );
}

function refusalFor(error: unknown): unknown {
  if (error instanceof GitRefusedError || error instanceof GitLimitError)
    return unsupported("unreadable", `It cannot be read: ${error.message}.`);
  return error instanceof RetryableError
    ? Object.assign(new HttpError(502, "fetch_failed", "The repository could not be fetched. Try again later."), {
        cause: error,
      })
    : error;
}
