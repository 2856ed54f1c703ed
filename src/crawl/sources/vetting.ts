import type { Address } from "../../clients/git/address.js";
import type { GitOptions } from "../../clients/git/run.js";
import { SAMPLE_HOST } from "../../clients/git/sample.js";
import { type Endpoints, endpointsFrom, remoteOn } from "../../clients/github/endpoints.js";
import { type Facts, lookUpFacts, type PublicFacts } from "../../clients/github/facts.js";
import { lookForToken } from "../../clients/github/token.js";
import { identityOf } from "../../rules/identity.js";
import type { CurrentRulings } from "../../rules/rulings/rulings.js";
import type { SeenRepository } from "../../rules/sighting.js";
import { GITHUB } from "../../rules/target.js";
import { lazy, Tally, unique } from "../../support/collections.js";
import { askOnce, type HttpOptions } from "../../support/http.js";
import { warn } from "../../support/progress.js";
import type { Run } from "../database/state/run.js";
import type { Missing } from "../missing.js";
import type { ListedPlace } from "./places.js";

interface VettingDeps {
  run: Pick<Run, "facts" | "saveFacts">;
  current: CurrentRulings;
  missing: Missing;
  assumePublic: boolean;
}

type CloneFacts = Pick<ListedPlace, "isAuthenticated" | "otherRemotes">;

const ANSWER_SECONDS = 10;
/** A host that has failed so often in a row is not asked again in this run, so that offline work does not wait. */
const GIVE_UP_AFTER = 3;

/** Asks hosts about the repositories that a curator names: whether each is public, a fork, or now called something else. */
export class Vetting {
  readonly #failures = new Tally<string>();
  readonly #endpoints: Endpoints;
  readonly #token = lazy(() => lookForToken(this.#endpoints.host, this.git.env));

  constructor(
    private readonly git: GitOptions,
    private readonly deps: VettingDeps,
  ) {
    this.#endpoints = endpointsFrom(git.env);
  }

  /** Returns the repository with what its host adds, or null if it must not be read. Its id still rests on its name. */
  async vet(listed: SeenRepository, clone: CloneFacts): Promise<SeenRepository | null> {
    const hasOrigin = /^(?:https?|git):/.test(listed.remote) && listed.host !== SAMPLE_HOST;
    const facts = hasOrigin ? await this.#factsOf(listed) : null;
    const known = facts?.state === "public" ? this.#withFacts(listed, facts) : listed;
    if (!listed.gitDir)
      return hasOrigin && facts?.state !== "public" ? this.#unlessRequestMayCover(listed, facts) : known;
    if (this.deps.assumePublic) return known;
    return this.#vetClone(known, hasOrigin ? [await this.#isPublic(listed, facts)] : [], clone);
  }

  /** A clone may be copied from only if every one of its remotes is public. `origin` holds its origin's answer, if it has one. */
  async #vetClone(
    listed: SeenRepository,
    origin: (boolean | null)[],
    { isAuthenticated = false, otherRemotes = [] }: CloneFacts,
  ): Promise<SeenRepository | null> {
    const others: (boolean | null)[] = [];
    for (const remote of otherRemotes) others.push(await this.#isPublic(remote, await this.#factsOf(remote)));
    const answers = [...origin, ...others];
    const isPrivate = origin[0] === false || (answers.length > 0 && answers.every((answer) => answer === false));
    if (isPrivate || (origin[0] === null && isAuthenticated)) {
      const why = isPrivate
        ? "its host does not show it to the public"
        : "it was cloned with a key, and its host cannot be asked";
      warn(this.git, `The clone of ${listed.repository} is left out: ${why}. If it is public, add --assume-public.`);
      return null;
    }
    if (answers.every(Boolean)) return listed;
    const doubted = [...origin.map(() => listed), ...otherRemotes].find((_, at) => !answers[at]);
    warn(
      this.git,
      `The clone of ${listed.repository} gives only pointers, since its remote ${doubted?.remote} could not be shown to be public. If it is public, add --assume-public.`,
    );
    return { ...listed, isUnvetted: true };
  }

  /** Returns null if the host cannot be asked. */
  async #isPublic(place: Address, facts: Facts | null): Promise<boolean | null> {
    return facts ? facts.state === "public" : this.#greetsStrangers(place);
  }

  /** Git shows by itself whether a URL is public, but it follows a rename in silence, which could pass by a removal. */
  #unlessRequestMayCover(listed: SeenRepository, facts: Facts | null): SeenRepository | null {
    const mustKnow =
      !facts &&
      this.#isOnGithub(listed) &&
      this.deps.current.rulings.requests.some(({ hostIds }) => hostIds.length > 0);
    if (!mustKnow) return listed;
    this.deps.missing.add(listed, "GitHub's API did not say whose it is, and a removal request may cover it");
    return null;
  }

  #withFacts(listed: SeenRepository, facts: PublicFacts): SeenRepository {
    const { repositoryId = null, ownerId, fork, createdAt = null, license } = facts;
    const names = unique([facts.repository, listed.repository]);
    const aliases = names.map((repository) => ({ host: listed.host, repository, repositoryId, ownerId }));

    const known = { ...listed, aliases, fork, createdAt, licenseHint: license };
    if (facts.repository.toLowerCase() === listed.repository.toLowerCase()) return known;
    warn(this.git, `${listed.repository} is now called ${facts.repository}, and is read under that name.`);
    return {
      ...known,
      repository: facts.repository,
      remote: remoteOn(this.#endpoints, facts.repository),
      former: identityOf(listed),
    };
  }

  async #factsOf(listed: Address): Promise<Facts | null> {
    if (!this.#isOnGithub(listed)) return null;
    const { run } = this.deps;
    const name = listed.repository.toLowerCase();
    const ask = async (): Promise<Facts | null> => lookUpFacts(listed.repository, await this.#token(), this.#options());
    const known = run.facts(name);
    const facts = known?.state === "public" ? known : await this.#unlessDown("api", ask);
    if (facts?.state === "public") run.saveFacts(name, facts);
    return facts;
  }

  /** Null if the host cannot be asked. */
  async #greetsStrangers({ host, remote }: Address): Promise<boolean | null> {
    // Where another server is configured in GitHub's place, GitHub itself is never asked.
    if (!remote.startsWith("http") || (host === GITHUB && this.#endpoints.host !== GITHUB)) return null;
    return this.#unlessDown(host, async () => {
      const answer = await askOnce(`${remote}/info/refs?service=git-upload-pack`, {}, this.#options());
      if (answer?.status === 200) return /^[0-9a-f]{4}(?:# service|version 2)/.test(answer.text);
      return answer && [401, 404].includes(answer.status) ? false : null;
    });
  }

  async #unlessDown<Answer>(host: string, ask: () => Promise<Answer | null>): Promise<Answer | null> {
    if (this.#failures.count(host) >= GIVE_UP_AFTER) return null;
    const answer = await ask();
    if (answer === null) this.#failures.add(host);
    else this.#failures.delete(host);
    return answer;
  }

  #isOnGithub({ remote }: Address): boolean {
    return remote.startsWith(`${this.#endpoints.server}/`);
  }

  #options(): HttpOptions {
    return { ...this.git, requestSeconds: ANSWER_SECONDS };
  }
}
