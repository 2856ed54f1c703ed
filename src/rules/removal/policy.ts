import { lazy } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";
import { identityOf, ownerOf, type RepositoryIdentity } from "../identity.js";
import { type Provenance, repeatedFrom } from "../provenance/provenance.js";
import { DuplicateIndex } from "../select/groups.js";
import type { Fingerprint } from "../skill/fingerprint.js";
import { keysOfSkill, type SkillRef, type Target, TargetIndex } from "../target.js";
import { Containment } from "./containment.js";
import { blobKey, isDrop, RemovalList, type RemovalMode, strictestMode } from "./list.js";
import { keysOfRequest, type RemovalRequest, strictest, withAlias, withHostIds } from "./request.js";

/** A skill or a repository that is asked about. Its blob, its former name and the work that it repeats count too. */
export interface AskedSkill extends SkillRef {
  blob?: string | undefined;
  formerly?: string | undefined;
  provenance?: Provenance | undefined;
}

/** A text that a request covers wherever it is hosted. */
export interface CoveredText {
  blob: string;
  fingerprint: Fingerprint | null;
  /** The key of the request. */
  request: string;
}

/** Answers what was asked for a skill. It never changes: whatever learns something returns a new policy. */
export class RemovalPolicy {
  readonly #byKey: Map<string, RemovalRequest>;
  readonly #byPlace = lazy(() => this.#indexBy(({ target }) => target));
  /** This index leaves the requests' paths out, so that it finds those that concern any part of a repository. */
  readonly #byRepository = lazy(() =>
    this.#indexBy(({ target }) => (target.kind === "repository" ? { ...target, path: null } : target)),
  );
  readonly #byFingerprint = lazy(() => {
    const index = new DuplicateIndex<string>();
    for (const { fingerprint, request } of this.texts.values()) index.add(fingerprint, request);
    return index;
  });
  readonly #containment = lazy(() => {
    const containment = new Containment<{ request: RemovalRequest }>();
    for (const request of this.requests)
      for (const fingerprint of request.entries.values()) if (fingerprint) containment.add(fingerprint, { request });
    return containment;
  });

  constructor(
    readonly requests: readonly RemovalRequest[] = [],
    /** By blob. */
    readonly texts: ReadonlyMap<string, CoveredText> = new Map(),
    /** Requests that are known only by the hashes that a version ships. */
    private readonly shipped = new RemovalList(),
  ) {
    this.#byKey = new Map(requests.map((request) => [request.key, request]));
  }

  get isEmpty(): boolean {
    return this.requests.length === 0 && this.shipped.isEmpty;
  }

  get dropsAnything(): boolean {
    return this.requests.some(({ as }) => isDrop(as)) || this.shipped.dropsAnything;
  }

  /** What was asked for this skill, if anything. Of two requests, the stricter counts. */
  modeFor(skill: AskedSkill): RemovalMode | undefined {
    if (this.isEmpty) return undefined;
    const places = skill.formerly ? [skill, { ...skill, repository: skill.formerly }] : [skill];
    const { host, provenance } = skill;
    const repository = provenance && repeatedFrom(provenance);
    if (repository?.includes("/"))
      places.push({ host, repository, repositoryId: null, ownerId: null, ...provenance?.original });
    const keys = places.flatMap(keysOfSkill);
    const requests = this.#byPlace()
      .matching(keys)
      .filter((request) => !spares(request, skill));
    const shippedKeys = this.shipped.spares(skill.blob) ? keysAboveSkill(skill) : keys;
    return strictestMode([
      ...requests.map(({ as }) => as),
      this.shipped.modeOfKeys(shippedKeys),
      this.#modeForRevision(skill),
      skill.blob ? this.modeForText(skill.blob) : undefined,
    ]);
  }

  /** A revision is partly its reviser's work, so it stays, but no copy rests on the licence of an author who has left. */
  #modeForRevision({ host, provenance }: AskedSkill): RemovalMode | undefined {
    if (provenance?.relation !== "revision" || !provenance.upstream) return undefined;
    const original = {
      host,
      repository: provenance.upstream,
      repositoryId: null,
      ownerId: null,
      ...provenance.original,
    };
    return this.modeForKeys(keysOfSkill(original)) && "pointer";
  }

  drops(skill: AskedSkill): boolean {
    return this.dropsAnything && isDrop(this.modeFor(skill));
  }

  modeForKeys(keys: string[]): RemovalMode | undefined {
    return strictestMode([
      ...this.#byPlace()
        .matching(keys)
        .map(({ as }) => as),
      this.shipped.modeOfKeys(keys),
    ]);
  }

  modeForText(blob: string): RemovalMode | undefined {
    return strictestMode([this.requestForText(blob)?.as, this.shipped.modeOfKeys([blobKey(blob)])]);
  }

  dropsText(blob: string): boolean {
    return this.dropsAnything && isDrop(this.modeForText(blob));
  }

  /** Whether a request drops this repository, or any part of it. */
  dropsPartOf(repository: RepositoryIdentity): boolean {
    return this.#byRepository()
      .covering(repository)
      .some(({ as }) => isDrop(as));
  }

  /** The requests that name this skill's place. */
  requestsNaming(skill: AskedSkill): RemovalRequest[] {
    return this.#byPlace()
      .covering(skill)
      .filter((request) => !spares(request, skill));
  }

  /** The strictest request that covers an entry of which this text is a duplicate. */
  requestForText(blob: string, fingerprint: Fingerprint | null = null): RemovalRequest | undefined {
    const keys = [this.texts.get(blob)?.request, ...(fingerprint ? this.#byFingerprint().matching(fingerprint) : [])];
    return strictest(keys.map((key) => this.#byKey.get(key ?? "")));
  }

  outlineOf(blob: string): string | undefined {
    return this.requestForText(blob)?.outlines.get(blob);
  }

  /** Returns the requests that name the original of a translation. */
  requestsForOriginal({ host, provenance }: Pick<AskedSkill, "host" | "provenance">): RemovalRequest[] {
    if (provenance?.relation !== "translation" || !provenance.upstream) return [];
    return this.requestsNaming({
      host,
      repository: provenance.upstream,
      repositoryId: null,
      ownerId: null,
      ...provenance.original,
    });
  }

  /** For each request, the most of any one of its entries that stands in a text. */
  sharesIn(shingles: Int32Array): Map<RemovalRequest, number> {
    const shares = new Map<RemovalRequest, number>();
    for (const [{ request }, share] of this.#containment().sharesIn(shingles))
      shares.set(request, Math.max(share, shares.get(request) ?? 0));
    return shares;
  }

  /** Ties a repository's ids and name to the requests that cover it. Returns this very policy if that is no news. */
  learning({ host, repository, repositoryId, ownerId }: RepositoryIdentity): RemovalPolicy {
    if (this.requests.length === 0) return this;
    if (ownerId === null || repositoryId === null) {
      const hashes = [`${ownerOf(repository)}/`, repository].map((name) => sha256(name.toLowerCase()));
      const wasSeen = ({ aliasHashes }: RemovalRequest): boolean => hashes.some((hash) => aliasHashes.has(hash));
      return this.mapRequests((request) => (wasSeen(request) ? withAlias(request, repository) : request));
    }
    const covering = this.#byRepository().covering({ host, repository, repositoryId, ownerId });
    if (covering.length === 0) return this;
    return this.mapRequests((request) => {
      if (!covering.includes(request)) return request;
      const ids = request.target.kind === "owner" ? { host, ownerId } : { host, repositoryId };
      return withAlias(withHostIds(request, ids), repository);
    });
  }

  mapRequests(change: (request: RemovalRequest) => RemovalRequest): RemovalPolicy {
    const requests = this.requests.map(change);
    const isSame = requests.every((request, at) => request === this.requests[at]);
    return isSame ? this : new RemovalPolicy(requests, this.texts, this.shipped);
  }

  /** Adds texts that hold or repeat a removed entry. One whose request was withdrawn is passed over. */
  withTexts(texts: Iterable<CoveredText>): RemovalPolicy {
    const news = new Map<string, CoveredText>();
    for (const text of texts) {
      const request = this.#byKey.get(text.request);
      const earlier = this.#byKey.get((news.get(text.blob) ?? this.texts.get(text.blob))?.request ?? "");
      if (request && strictest([earlier, request]) !== earlier) news.set(text.blob, text);
    }
    return news.size === 0 ? this : new RemovalPolicy(this.requests, new Map([...this.texts, ...news]), this.shipped);
  }

  /** Adds every one of these texts that is a duplicate of a removed entry, or of such a duplicate. */
  withDuplicatesAmong(texts: () => Iterable<[blob: string, Fingerprint | null]>): RemovalPolicy {
    if (this.texts.size === 0) return this;
    const duplicates: CoveredText[] = [];
    for (const [blob, fingerprint] of texts()) {
      const request = this.requestForText(blob, fingerprint);
      if (request) duplicates.push({ blob, fingerprint, request: request.key });
    }
    const next = this.withTexts(duplicates);
    return next === this ? this : next.withDuplicatesAmong(texts);
  }

  including(list: RemovalList): RemovalPolicy {
    return new RemovalPolicy(this.requests, this.texts, this.shipped.plus(list));
  }

  /** The policy of one request alone. */
  only(key: string): RemovalPolicy {
    const requests = this.requests.filter((request) => request.key === key);
    return new RemovalPolicy(requests, new Map([...this.texts].filter(([, { request }]) => request === key)));
  }

  /** The hashes that a version ships. */
  toList(): RemovalList {
    const keys = this.requests.flatMap((request): [RemovalMode, string][] => {
      const blobs = [...this.texts.values()].filter((text) => text.request === request.key);
      return [...keysOfRequest(request), ...blobs.map(({ blob }) => blobKey(blob))].map((key) => [request.as, key]);
    });
    return this.shipped.plus(
      RemovalList.ofKeys(
        keys,
        this.requests.flatMap(({ binding }) => [...binding.spared]),
      ),
    );
  }

  #indexBy(targetOf: (request: RemovalRequest) => Target): TargetIndex<RemovalRequest> {
    const index = new TargetIndex<RemovalRequest>();
    for (const request of this.requests) index.add(keysOfRequest(request, targetOf(request)), request);
    return index;
  }
}

function spares({ binding }: RemovalRequest, { blob = "" }: AskedSkill): boolean {
  return binding.spared.has(blob);
}

/** Returns the keys of the requests that would cover more than this one skill. */
function keysAboveSkill({ path = "", ...skill }: AskedSkill): string[] {
  const above = path.split("/").slice(0, -2);
  return keysOfSkill({ ...identityOf(skill), path: above.length > 0 ? above.join("/") : undefined });
}

/** A run learns about requests as it goes, so its stages ask for the policy each time. */
export interface CurrentPolicy {
  readonly policy: RemovalPolicy;
}
