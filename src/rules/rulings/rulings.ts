import { groupBy, lazy } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";
import { areDuplicates, DuplicateIndex } from "../graph/duplicates.js";
import type { RepositoryIdentity } from "../identity.js";
import { identityOf, ownerOf } from "../identity.js";
import type { KnownText } from "../known-text.js";
import { isRepository } from "../provenance/names.js";
import type { Provenance } from "../provenance/provenance.js";
import { isIndexedCopy, isInstalled, isRepetition } from "../provenance/provenance.js";
import type { Fingerprint } from "../skill/fingerprint.js";
import type { SkillRef, Target } from "../target.js";
import { keysOfSkill, TargetIndex } from "../target.js";
import { Containment } from "./containment.js";
import type { RemovalMode } from "./list.js";
import { blobKey, isDrop, RemovalList, strictestMode } from "./list.js";
import type { RemovalRequest, Ruling } from "./ruling.js";
import { isRequest, keysOfRuling, removedTextsOf, strictest, withAlias, withHostIds } from "./ruling.js";
import { withTexts } from "./work.js";
/** A skill or a repository that is asked about. Its blob, its former name and the work that it repeats count too. */
export interface AskedSkill extends SkillRef {
  blob?: string | undefined;
  formerly?: string | undefined;
  provenance?: Provenance | undefined;
}

/** A text that a request covers wherever it is hosted. */
export interface CoveredText extends Pick<KnownText, "blob" | "fingerprint"> {
  /** The key of the request. */
  request: string;
}

/** A stage that must not store removed text reads the rulings through this, since a build learns more as it goes. */
export interface CurrentRulings {
  readonly rulings: Rulings;
}

/** All that people have decided of a corpus. It never changes: whatever learns something returns new rulings. */
export class Rulings {
  readonly requests: RemovalRequest[];
  readonly dropsAnything: boolean;
  /** By blob. */
  readonly texts: ReadonlyMap<string, CoveredText>;
  readonly #byKey: Map<string, RemovalRequest>;
  readonly #byPlace = lazy(() => this.#indexBy(({ target }) => target));
  /** This index leaves the paths out, so that it finds the rulings that concern any part of a repository. */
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
      for (const { fingerprint } of removedTextsOf(request)) if (fingerprint) containment.add(fingerprint, { request });
    return containment;
  });

  constructor(
    readonly all: readonly Ruling[] = [],
    /** The texts that hold or repeat a removed one. Those whose request was withdrawn are passed over. */
    covered: Iterable<CoveredText> = [],
    /** Requests that are known only by the hashes that a version ships. */
    private readonly shipped = new RemovalList(),
  ) {
    this.requests = all.filter(isRequest);
    this.dropsAnything = this.requests.some(({ as }) => isDrop(as)) || shipped.dropsAnything;
    this.#byKey = new Map(this.requests.map((request) => [request.key, request]));
    const own = this.requests.flatMap((request) =>
      removedTextsOf(request).map(({ blob, fingerprint }) => ({ blob, fingerprint, request: request.key })),
    );
    const texts = new Map<string, CoveredText>();
    for (const text of [...own, ...covered])
      if (this.#isStricter(text, texts.get(text.blob))) texts.set(text.blob, text);
    this.texts = texts;
  }

  get removesAnything(): boolean {
    return this.requests.length > 0 || !this.shipped.isEmpty;
  }

  /** Returns the rulings that name a skill's place, and were not made for another work that once lay there. */
  naming(skill: AskedSkill): Ruling[] {
    return this.#byPlace()
      .covering(skill)
      .filter(({ work }) => !work.spared.has(skill.blob ?? ""));
  }

  requestsNaming(skill: AskedSkill): RemovalRequest[] {
    return this.naming(skill).filter(isRequest);
  }

  /** What was asked for this skill, if anything. Of two requests, the stricter counts. */
  modeFor(skill: AskedSkill): RemovalMode | undefined {
    if (!this.removesAnything) return undefined;
    const places = skill.formerly ? [skill, { ...skill, repository: skill.formerly }] : [skill];
    const shippedKeys = (): string[] =>
      this.shipped.spares(skill.blob) ? keysAboveSkill(skill) : places.flatMap(keysOfSkill);

    return strictestMode([
      ...places.flatMap((place) => this.requestsNaming(place)).map(({ as }) => as),
      this.shipped.isEmpty ? undefined : this.shipped.modeOfKeys(shippedKeys()),
      this.#modeForSource(skill),
      skill.blob ? this.modeForText(skill.blob) : undefined,
    ]);
  }

  /** A skill that only builds on a removed one is partly its host's work. It stays, but no copy rests on the licence of an author who has left. */
  #modeForSource(skill: AskedSkill): RemovalMode | undefined {
    const { provenance } = skill;
    const source = sourceOf(skill);
    if (!provenance || !source || !(provenance.kind === "derived" || isInstalled(provenance))) return undefined;
    const mode = this.modeForKeys(keysOfSkill(source));
    return isRepetition(provenance) ? mode : mode && "pointer";
  }

  drops(skill: AskedSkill): boolean {
    return this.dropsAnything && isDrop(this.modeFor(skill));
  }

  modeForKeys(keys: string[]): RemovalMode | undefined {
    const requests = this.#byPlace().matching(keys).filter(isRequest);
    return strictestMode([...requests.map(({ as }) => as), this.shipped.modeOfKeys(keys)]);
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
      .some((ruling) => isRequest(ruling) && isDrop(ruling.as));
  }

  /** The strictest request that covers a text of which this one is a duplicate. */
  requestForText(blob: string, fingerprint: Fingerprint | null = null): RemovalRequest | undefined {
    if (this.texts.size === 0) return undefined;
    const keys = [this.texts.get(blob)?.request, ...(fingerprint ? this.#byFingerprint().matching(fingerprint) : [])];
    return strictest(keys.map((key) => this.#byKey.get(key ?? "")));
  }

  /** Returns the requests that name the original of a translation, or of a copy that an index knows. */
  requestsForOriginal(skill: Pick<AskedSkill, "host" | "provenance">): RemovalRequest[] {
    const source =
      skill.provenance?.relation === "translation" || (skill.provenance && isIndexedCopy(skill.provenance))
        ? sourceOf(skill)
        : undefined;
    return source ? this.requestsNaming(source) : [];
  }

  /** For each request, the most of any one of its texts that stands in another. */
  sharesIn(text: string): Map<RemovalRequest, number> {
    const shares = new Map<RemovalRequest, number>();
    for (const [{ request }, share] of this.#containment().sharesIn(text))
      shares.set(request, Math.max(share, shares.get(request) ?? 0));
    return shares;
  }

  /** Ties the ids and names of repositories to the rulings that cover them. Returns these very rulings if that is no news. */
  learning(identities: () => Iterable<RepositoryIdentity>): Rulings {
    let rulings: Rulings = this;
    for (const identity of this.all.length > 0 ? identities() : []) rulings = rulings.#learningOf(identity);
    // A number that one repository has shown may cover another that came before it.
    return rulings === this ? this : rulings.learning(identities);
  }

  #learningOf({ host, repository, repositoryId, ownerId }: RepositoryIdentity): Rulings {
    if (ownerId === null || repositoryId === null) {
      const hashes = [`${ownerOf(repository)}/`, repository].map((name) => sha256(name.toLowerCase()));
      return this.map((ruling) =>
        hashes.some((hash) => ruling.aliasHashes.has(hash)) ? withAlias(ruling, repository) : ruling,
      );
    }
    const covering = this.#byRepository().covering({ host, repository, repositoryId, ownerId });
    if (covering.length === 0) return this;
    return this.map((ruling) => {
      const ids = ruling.target.kind === "owner" ? { host, ownerId } : { host, repositoryId };
      return covering.includes(ruling) ? withAlias(withHostIds(ruling, ids), repository) : ruling;
    });
  }

  map(change: (ruling: Ruling) => Ruling): Rulings {
    const all = this.all.map(change);
    return all.every((ruling, at) => ruling === this.all[at])
      ? this
      : new Rulings(all, this.texts.values(), this.shipped);
  }

  covering(texts: Iterable<CoveredText>): Rulings {
    const news = [...texts].filter((text) => this.#isStricter(text, this.texts.get(text.blob)));
    return news.length === 0 ? this : new Rulings(this.all, [...this.texts.values(), ...news], this.shipped);
  }

  /** Adds every one of these texts that is a duplicate of a removed one, or of such a duplicate. */
  coveringDuplicates(texts: () => Iterable<[blob: string, Fingerprint | null]>): Rulings {
    if (this.texts.size === 0) return this;
    const duplicates: CoveredText[] = [];
    for (const [blob, fingerprint] of texts()) {
      const request = this.requestForText(blob, fingerprint);
      if (request) duplicates.push({ blob, fingerprint, request: request.key });
    }
    const next = this.covering(duplicates);
    return next === this ? this : next.coveringDuplicates(texts);
  }

  /** Ends a request's reach over texts that turned out to be someone else's work, and over their duplicates. */
  releasing(key: string, blobs: string[], duplicates: string[] = []): Rulings {
    const disowned = blobs.map((blob): KnownText => ({ blob, fingerprint: null, demand: "disowned" }));
    const all = this.all.map((ruling) =>
      ruling.key === key ? { ...ruling, work: withTexts(ruling.work, disowned) } : ruling,
    );
    const released = new Set([...blobs, ...duplicates]);
    // A text without a fingerprint was covered for holding a removed one. If it holds another, its next reading shows that.
    const prints = blobs.map((blob) => this.texts.get(blob)?.fingerprint ?? null);
    const stays = ({ request, blob, fingerprint }: CoveredText): boolean =>
      request !== key ||
      !(released.has(blob) || !fingerprint || prints.some((print) => areDuplicates(print, fingerprint)));
    return new Rulings(all, [...this.texts.values()].filter(stays), this.shipped);
  }

  including(list: RemovalList): Rulings {
    return new Rulings(this.all, this.texts.values(), this.shipped.plus(list));
  }

  /** One request alone. */
  only(key: string): Rulings {
    return new Rulings(
      this.requests.filter((request) => request.key === key),
      this.texts.values(),
    );
  }

  /** The hashes that a version ships. */
  toList(): RemovalList {
    const byRequest = groupBy(this.texts.values(), ({ request }) => request);
    const keys = this.requests.flatMap((request): [RemovalMode, string][] => {
      const blobs = (byRequest.get(request.key) ?? []).map(({ blob }) => blobKey(blob));
      return [...keysOfRuling(request), ...blobs].map((key) => [request.as, key]);
    });
    return this.shipped.plus(
      RemovalList.ofKeys(
        keys,
        this.requests.flatMap(({ work }) => [...work.spared]),
      ),
    );
  }

  #isStricter(text: CoveredText, known: CoveredText | undefined): boolean {
    const earlier = this.#byKey.get(known?.request ?? "");
    return strictest([earlier, this.#byKey.get(text.request)]) !== earlier;
  }

  #indexBy(targetOf: (ruling: Ruling) => Target): TargetIndex<Ruling> {
    const index = new TargetIndex<Ruling>();
    for (const ruling of this.all) index.add(keysOfRuling(ruling, targetOf(ruling)), ruling);
    return index;
  }
}

function sourceOf({ host, provenance }: Pick<AskedSkill, "host" | "provenance">): SkillRef | undefined {
  // An account on ClawHub is one on GitHub.
  const repository = provenance?.upstream?.replace(/^clawhub:/, "");
  return isRepository(repository)
    ? { host, repository, repositoryId: null, ownerId: null, ...provenance?.original }
    : undefined;
}

/** Returns the keys of the requests that would cover more than this one skill. */
function keysAboveSkill({ path = "", ...skill }: AskedSkill): string[] {
  const above = path.split("/").slice(0, -2);
  return keysOfSkill({ ...identityOf(skill), path: above.length > 0 ? above.join("/") : undefined });
}

/** A file of a package that holds text which was removed on request. */
export interface RemovedTextMatch extends Pick<RemovalRequest, "key" | "as"> {
  path: string;
  /** Null where the request names the file's place, which says nothing of the same bytes elsewhere. */
  blob: string | null;
  /** How much of the removed text it holds. */
  share: number;
  /** Otherwise it is a near miss, for the curator to judge. */
  isCertain: boolean;
}
