import { join } from "node:path";
import { z } from "zod";
import { identityOf, type RepositoryIdentity } from "../../rules/identity.js";
import { OWN } from "../../rules/provenance/provenance.js";
import { type RemovalList, strictestMode } from "../../rules/removal/list.js";
import { type CoveredText, type CurrentPolicy, RemovalPolicy } from "../../rules/removal/policy.js";
import {
  keysOfRequest,
  type RemovalRequest,
  requestKey,
  withDisowned,
  withHostIds,
} from "../../rules/removal/request.js";
import { type Binding, UNBOUND, withSeen } from "../../rules/select/binding.js";
import { keysOfTarget, type Target } from "../../rules/target.js";
import { groupBy } from "../../support/collections.js";
import { readJsonIfPresent, toJson, writeAtomically } from "../../support/files.js";
import { formatVersion } from "../../support/validate.js";
import {
  bindingSchema,
  bindToPublished,
  type FingerprintOf,
  parseBinding,
  publishedTextsAt,
  storeBinding,
} from "../bindings.js";
import { datesSchema, fingerprintSchema, idSchema, objectId } from "../schema.js";
import { upgradeLock } from "../upgrade.js";
import { listVersions, parseMinhash, readCandidates, readStoredTexts, toMinhash, type Version } from "../version.js";
import { outrankedIn, type PublishedText, withFormerIds, withPublished } from "./authorship.js";
import { hostIdFields, readRequests, type WrittenRequest } from "./requests.js";

const LOCK_FILE = "removals.lock.json";

const learnt = z.object({
  ...hostIdFields,
  numbers: z.array(z.object(hostIdFields)).default([]),
  /** These are hashes, since a name is no more needed here than in a version. */
  aliases: z.array(z.string()).default([]),
  entries: z.record(objectId, fingerprintSchema.shape.minhash),
  outlines: z.record(objectId, z.base64()).default({}),
  dates: z.record(objectId, datesSchema).default({}),
  formerIds: z.array(idSchema).default([]),
  disowned: z.array(objectId).default([]),
  binding: bindingSchema.optional(),
});
const lockFile = z.object({ version: formatVersion(1), requests: z.record(z.string(), learnt) });
type Learnt = z.output<typeof learnt>;

/**
 * A corpus's removal requests, with what has been learnt about their targets. That is saved beside the requests, so it
 * outlives the cache. Callers report what they have seen, and only this class derives a policy from it.
 */
export class Removals implements CurrentPolicy {
  #policy: RemovalPolicy;

  private constructor(
    private readonly dir: string,
    policy: RemovalPolicy,
    /** This is set when there were requests and now there are none, which may be an accident. */
    readonly warning: string | null,
  ) {
    this.#policy = policy;
  }

  get policy(): RemovalPolicy {
    return this.#policy;
  }

  /** `added` are requests that are not in removals.yaml yet. `known` is everything else that names a repository. */
  static async load(
    dir: string,
    known: () => Iterable<RepositoryIdentity> = () => [],
    added: WrittenRequest[] = [],
    cached: FingerprintOf = () => null,
  ): Promise<Removals> {
    const written = groupBy([...readRequests(dir), ...added], ({ target }) => requestKey(target));
    const lock = await readLock(
      dir,
      [...written.values()].map(([{ target }]) => target),
    );
    const requests = [...written.values()].map((same) => requestFrom(same, lock));
    const isEmptied = requests.length === 0 && Object.keys(lock).length > 0;
    const warning = `removals.yaml holds no requests any more. Restore it, or delete ${LOCK_FILE} if all were withdrawn.`;
    const removals = new Removals(dir, new RemovalPolicy(requests), isEmptied ? warning : null);
    if (requests.length > 0)
      await removals.#learnFromVersions(known, { added: added.map(({ target }) => requestKey(target)), cached });
    return removals;
  }

  /** Returns whether the requests now cover more. */
  learnIdentities(identities: Iterable<RepositoryIdentity>): boolean {
    const before = this.policy;
    for (const identity of identities) this.#policy = this.policy.learning(identity);
    return this.policy !== before;
  }

  learnTexts(texts: Iterable<CoveredText>): void {
    this.#policy = this.policy.withTexts(texts);
  }

  /** Makes each request cover the texts that its requester has published. `outranked` holds the ids of known copies. */
  learnPublished(published: PublishedText[], outranked: Set<string>): void {
    this.#policy = withPublished(this.policy, published, outranked);
  }

  learnBinding(key: string, binding: Binding): void {
    this.#policy = this.policy.mapRequests((request) => (request.key === key ? { ...request, binding } : request));
  }

  /** Adds requests that are known only by the hashes that a version ships. */
  learnShipped(list: RemovalList): void {
    this.#policy = this.policy.including(list);
  }

  /** Ends a request's reach over an entry's text and its duplicates. Returns the blobs that it no longer covers. */
  release(key: string, blob: string, duplicates: string[]): string[] {
    const requests = this.policy.requests.map((each) => (each.key === key ? withDisowned(each, [blob]) : each));
    const stillOwn = requests.find((each) => each.key === key)?.entries;
    const alike = new Set([blob, ...duplicates]);
    // A text without a fingerprint was covered for holding an entry. If it holds another, its next reading shows that.
    const isReleased = (text: CoveredText): boolean =>
      text.request === key && !stillOwn?.has(text.blob) && (alike.has(text.blob) || !text.fingerprint);
    const texts = [...this.policy.texts.values()];
    const kept = texts.filter((text) => !isReleased(text));
    this.#policy = new RemovalPolicy(requests, new Map(kept.map((text) => [text.blob, text])));
    return texts.filter(isReleased).map((text) => text.blob);
  }

  async save(): Promise<void> {
    if (this.policy.requests.length === 0) return;
    const requests = this.policy.requests.map(
      ({ key, hostIds, aliasHashes, formerIds, entries, outlines, dates, disowned, binding }) => {
        const minhashes = [...entries].map(([blob, fingerprint]) => [blob, toMinhash(fingerprint)]);
        const texts = {
          entries: Object.fromEntries(minhashes),
          outlines: Object.fromEntries(outlines),
          dates: Object.fromEntries(dates),
          disowned: [...disowned],
          binding: storeBinding(binding),
        };
        return [key, { numbers: hostIds, aliases: [...aliasHashes].sort(), formerIds: [...formerIds], ...texts }];
      },
    );
    await writeAtomically(join(this.dir, LOCK_FILE), toJson({ version: 1, requests: Object.fromEntries(requests) }));
  }

  /** Ids come first, since an older version may know a removed owner by an older name. */
  async #learnFromVersions(
    known: () => Iterable<RepositoryIdentity>,
    news: { added: string[]; cached: FingerprintOf },
  ): Promise<void> {
    const versions = await listVersions(this.dir);
    const repositories = await repositoriesIn(versions, known());
    this.learnIdentities(repositories);
    // The second pass finds the other names of an id that the first has learnt.
    this.learnIdentities(repositories);

    await this.#bind(versions, news.added, news.cached);
    this.#policy = withFormerIds(
      this.policy,
      versions.flatMap(({ manifest }) => manifest.entries),
    );
    await this.#spareAtFormerPlaces(versions, news.cached);

    const published: PublishedText[] = [];
    for (const version of versions) {
      const texts = await readStoredTexts(version);
      for (const entry of version.manifest.entries)
        published.push({ entry, fingerprint: null, ...texts.get(entry.id) });
      // A text that gave way to a member of its family would have been an entry, so a request covers it like one.
      for await (const { provenance = OWN, ...candidate } of readCandidates(version))
        if (candidate.outcome === "same-family" || (provenance.kind === "derived" && candidate.outcome !== "selected"))
          published.push({ entry: { ...candidate, provenance }, fingerprint: news.cached(candidate.blob) });
    }
    this.learnPublished(published, await outrankedIn(versions, this.policy));
  }

  /** A request reaches the places that its work has left, and another skill may lie there by now. */
  async #spareAtFormerPlaces(versions: Version[], cached: FingerprintOf): Promise<void> {
    const moved = this.policy.requests.filter(({ binding, formerIds }) => binding.texts.size > 0 && formerIds.size > 0);
    const places = moved.flatMap(({ key, formerIds }) =>
      [...formerIds].map((id) => ({ key, target: { kind: "id" as const, id } })),
    );
    const seen = await publishedTextsAt(
      places.map(({ target }) => ({ target, keys: keysOfTarget(target) })),
      versions,
      cached,
    );
    for (const { key, binding } of moved)
      this.learnBinding(key, withSeen(binding, seen.filter((_, at) => places[at]?.key === key).flat()));
  }

  /** A request that is made again also takes the work that lies at its place by now. */
  async #bind(versions: Version[], added: string[], cached: FingerprintOf): Promise<void> {
    const due = this.policy.requests
      .filter(({ target }) => target.kind === "id" || (target.kind === "repository" && target.path))
      .filter(({ key, binding }) => binding.texts.size === 0 || added.includes(key));
    const unbound = due.map((request) => ({
      target: request.target,
      keys: keysOfRequest({ ...request, binding: UNBOUND, formerIds: new Set() }),
    }));
    for (const [at, found] of (await bindToPublished(unbound, versions, cached)).entries()) {
      const { key, binding } = due[at] as RemovalRequest;
      const texts = new Map([...binding.texts, ...found.texts]);
      const spared = new Set([...binding.spared, ...found.spared].filter((blob) => !texts.has(blob)));
      this.learnBinding(key, { texts, spared, movedTo: binding.movedTo, owner: binding.owner ?? found.owner });
    }
  }
}

async function readLock(dir: string, targets: Target[]): Promise<Record<string, Learnt>> {
  const lock = await readJsonIfPresent(join(dir, LOCK_FILE), lockFile);
  return upgradeLock(lock?.requests ?? {}, targets);
}

/** One request from all that were written for one target. */
function requestFrom(written: [WrittenRequest, ...WrittenRequest[]], lock: Record<string, Learnt>): RemovalRequest {
  const [{ target, as }] = written;
  const key = requestKey(target);
  const known = lock[key];
  const request: RemovalRequest = {
    key,
    target,
    as: strictestMode(written.map((each) => each.as)) ?? as,
    hostIds: [],
    aliases: new Set(),
    aliasHashes: new Set(known?.aliases),
    outlines: new Map(Object.entries(known?.outlines ?? {})),
    dates: new Map(Object.entries(known?.dates ?? {})),
    binding: parseBinding(known?.binding),
    disowned: new Set(known?.disowned),
    formerIds: new Set(known?.formerIds),
    entries: new Map(Object.entries(known?.entries ?? {}).map(([blob, minhash]) => [blob, parseMinhash(minhash)])),
  };
  return [known ?? {}, ...(known?.numbers ?? []), ...written].reduce<RemovalRequest>(withHostIds, request);
}

async function repositoriesIn(
  versions: Version[],
  others: Iterable<RepositoryIdentity>,
): Promise<RepositoryIdentity[]> {
  const repositories = new Map<string, RepositoryIdentity>();
  const note = (identity: RepositoryIdentity): void => {
    repositories.set(`${identity.host} ${identity.repository} ${identity.repositoryId}`, identityOf(identity));
  };
  for (const version of versions) {
    version.manifest.entries.forEach(note);
    for await (const candidate of readCandidates(version)) {
      note(candidate);
      if (candidate.formerly) note({ ...candidate, repository: candidate.formerly });
    }
  }
  for (const identity of others) note(identity);
  return [...repositories.values()];
}
