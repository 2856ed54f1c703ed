import pLimit from "p-limit";
import type { Visibility } from "../../clients/git/access.js";
import type { GithubApi } from "../../clients/github/api.js";
import { remoteOn } from "../../clients/github/endpoints.js";
import { FACTS_BATCH, type Facts, fetchFacts, fetchFactsOf } from "../../clients/github/facts.js";
import type { RawFiles } from "../../clients/github/raw.js";
import type { Hit } from "../../clients/github/search.js";
import { identityOf, type RepositoryIdentity } from "../../rules/identity.js";
import { type SeenRepository, seenRepository } from "../../rules/sighting.js";
import { plural } from "../../support/text.js";
import type { Run } from "../database/state/run.js";
import type { Sightings } from "../database/state/sightings.js";
import type { Missing } from "../missing.js";

/** What GitHub says of repositories now. Each is asked about once a run, and hits in batches as full as they can be. */
export class Host {
  readonly #queued = new Map<number, Hit>();
  /** Retries ran out on these repositories, so their other hits do not ask again. */
  readonly #unanswered = new Set<number>();
  readonly #lane = pLimit(1);

  constructor(
    readonly api: GithubApi,
    readonly raw: RawFiles,
    private readonly state: { run: Run; sightings: Sightings; missing: Missing },
  ) {}

  /** Undefined if the API was not asked yet, or could not answer. */
  factsOf({ repositoryId, repository }: RepositoryIdentity): Facts | undefined {
    return this.state.run.facts(repositoryId ?? repository.toLowerCase());
  }

  want(hit: Hit): void {
    const { repositoryId } = hit;
    if (this.#queued.has(repositoryId) || this.#unanswered.has(repositoryId)) return;
    if (!this.state.run.facts(repositoryId)) this.#queued.set(repositoryId, hit);
  }

  /** Asks about what is wanted, leaving fewer than `atLeast` repositories for a later batch. */
  send(atLeast = 1): Promise<void> {
    return this.#lane(async () => {
      while (this.#queued.size >= atLeast) {
        const batch = [...this.#queued.values()].slice(0, FACTS_BATCH);
        const what = `the facts of ${plural(batch.length, "repository", "repositories")}`;
        const facts = await this.state.missing.attempt(what, () => fetchFacts(this.api, this.raw, batch));
        for (const [index, { repositoryId }] of batch.entries()) {
          this.#queued.delete(repositoryId);
          if (facts?.[index]) this.#keep(repositoryId, facts[index]);
          else this.#unanswered.add(repositoryId);
        }
      }
    });
  }

  /** Null for a repository elsewhere, and for one that a curator named and that so needs no check. */
  async resolve(seen: SeenRepository): Promise<SeenRepository | null> {
    if (seen.host !== this.api.endpoints.host || (seen.repositoryId === null && seen.state !== "unchecked"))
      return null;
    if (!this.factsOf(seen)) await this.#ask(seen);
    return {
      ...this.current(seen),
      gitDir: seen.gitDir,
      commit: seen.commit,
      tableName: seen.state === "unchecked" ? seen.repository : undefined,
    };
  }

  /** Asks anew, whatever is known. */
  async visibility(identity: RepositoryIdentity): Promise<Visibility> {
    return (await this.#ask(identity)).state;
  }

  /** The repository under the name and numbers that the API has given, if it has. */
  current(seen: RepositoryIdentity): SeenRepository {
    const facts = this.factsOf(seen);
    const { endpoints } = this.api;
    if (facts?.state !== "public")
      return seenRepository({
        ...identityOf(seen),
        remote: remoteOn(endpoints, seen.repository),
        state: facts?.state ?? "unavailable",
      });
    const { repository, ownerId, fork, license, createdAt = null, kilobytes = null, refusesTokens = false } = facts;
    const repositoryId = seen.repositoryId ?? facts.repositoryId ?? null;
    return seenRepository({
      host: seen.host,
      repository,
      repositoryId,
      ownerId,
      remote: remoteOn(endpoints, repository),
      former: repository === seen.repository ? null : identityOf(seen),
      fork,
      licenseHint: license,
      createdAt,
      kilobytes,
      refusesTokens,
    });
  }

  async #ask({ repositoryId, repository }: RepositoryIdentity): Promise<Facts> {
    const key = repositoryId ?? repository.toLowerCase();
    const facts = await fetchFactsOf(this.api, repositoryId ?? repository);
    this.#keep(key, facts);
    return facts;
  }

  #keep(key: number | string, facts: Facts): void {
    this.state.run.saveFacts(key, facts);
    if (facts.state === "private" && typeof key === "number") this.state.sightings.forget(this.api.endpoints.host, key);
  }
}
