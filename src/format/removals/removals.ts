import { join } from "node:path";
import { z } from "zod";
import { ownerOf, type RepositoryIdentity } from "../../rules/identity.js";
import { Containment } from "../../rules/removal/containment.js";
import { DuplicateIndex } from "../../rules/select/groups.js";
import type { Fingerprint } from "../../rules/skill/fingerprint.js";
import {
  GITHUB,
  type HostIds,
  keyOfAlias,
  keysOfTarget,
  type SkillRef,
  type Target,
  TargetIndex,
} from "../../rules/target.js";
import { readJsonIfPresent, toJson, writeAtomically } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { formatVersion } from "../../support/validate.js";
import { fingerprintSchema, objectId } from "../schema.js";
import { listVersions, parseMinhash, readCandidates, readFingerprints, toMinhash } from "../version.js";
import { blobKey, RemovalList, type RemovalMode } from "./list.js";
import { numberFields, type Request, readRequests, requestKey } from "./requests.js";

const LOCK_FILE = "removals.lock.json";
const lockFile = z.object({
  version: formatVersion(1),
  requests: z.record(
    z.string(),
    z.object({
      ...numberFields,
      numbers: z.array(z.object(numberFields)).default([]),
      /** Hashes, since a name is no more needed here than in a version. */
      aliases: z.array(z.string()).default([]),
      entries: z.record(objectId, fingerprintSchema.shape.minhash),
    }),
  ),
});

export interface Removal {
  key: string;
  target: Target;
  as: RemovalMode;
  /** Every number that its name has been seen with. */
  numbers: HostIds[];
  /** Repositories seen with one of those numbers under another name. */
  aliases: Set<string>;
  /** Of every alias that was ever seen. */
  aliasHashes: Set<string>;
  /** The SKILL.md of each entry that it covers in any version, by blob. Duplicates of these are treated alike. */
  entries: Map<string, Fingerprint | null>;
}

/** The requests in force, and what has been learnt about them. That is kept beside them, so it outlives the cache. */
export class Removals {
  #byPlace = new TargetIndex<Removal>();
  /** The same requests without their paths, for learning about a whole repository. */
  #byRepository = new TargetIndex<Removal>();
  /** Texts that a request covers wherever they are hosted. */
  readonly #byBlob = new Map<string, Removal>();
  readonly #byFingerprint = new DuplicateIndex<Removal>();

  #containment: Containment<{ removal: Removal }> | undefined;

  private constructor(
    private readonly dir: string,
    readonly all: Removal[],
    /** Set when there were requests and now there are none, which may be an accident. */
    readonly warning: string | null,
  ) {
    this.#reindex();
  }

  /** `added` is a request that is not in removals.yaml yet. `known` is everything else that names a repository. */
  static async load(
    dir: string,
    known: () => Iterable<RepositoryIdentity> = () => [],
    added: Request[] = [],
  ): Promise<Removals> {
    const learnt = (await readJsonIfPresent(join(dir, LOCK_FILE), lockFile))?.requests ?? {};
    const byKey = new Map<string, Removal>();
    for (const { target, as, host, ownerId, repositoryId } of [...readRequests(dir), ...added]) {
      const key = requestKey(target);
      // Earlier releases made no difference between a name and its address on GitHub.
      const formerKey =
        target.kind !== "id" && target.host === GITHUB ? requestKey({ ...target, host: undefined }) : key;
      const { entries = {}, numbers = [], aliases = [], ...first } = learnt[key] ?? learnt[formerKey] ?? {};
      const prints = Object.entries(entries).map(([blob, minhash]) => [blob, parseMinhash(minhash)] as const);
      const removal = byKey.get(key) ?? {
        key,
        target,
        as,
        numbers: [],
        aliases: new Set(),
        aliasHashes: new Set(aliases),
        entries: new Map(prints),
      };
      if (as === "drop") removal.as = as;
      for (const each of [first, ...numbers, { host, ownerId, repositoryId }]) addNumbers(removal, each);
      byKey.set(key, removal);
    }
    const isEmptied = byKey.size === 0 && Object.keys(learnt).length > 0;
    const warning = `removals.yaml holds no requests any more. Restore it, or delete ${LOCK_FILE} if all were withdrawn.`;
    const removals = new Removals(dir, [...byKey.values()], isEmptied ? warning : null);
    if (byKey.size > 0) await removals.#study(known);
    return removals;
  }

  get dropsAnything(): boolean {
    return this.all.some(({ as }) => as === "drop");
  }

  drops(key: string): boolean {
    return this.all.some((removal) => removal.key === key && removal.as === "drop");
  }

  /** The strictest request that names this skill. */
  covering(skill: SkillRef): Removal | undefined {
    return strictest(this.#byPlace.covering(skill));
  }

  /** Whether a request drops this repository, or any part of it. */
  concerns(repository: RepositoryIdentity): boolean {
    return this.#byRepository.covering(repository).some(({ as }) => as === "drop");
  }

  /** The strictest request that covers an entry of which this text is a duplicate. */
  coveringText(blob: string, fingerprint: Fingerprint | null = null): Removal | undefined {
    return strictest([this.#byBlob.get(blob), ...this.#byFingerprint.matching(fingerprint)]);
  }

  /** For each request, the most of any one of its entries that stands in a text. */
  sharesIn(shingles: Int32Array): Map<Removal, number> {
    if (!this.#containment) {
      this.#containment = new Containment();
      for (const removal of this.all)
        for (const print of removal.entries.values()) if (print) this.#containment.add(print, { removal });
    }
    const shares = new Map<Removal, number>();
    for (const [{ removal }, share] of this.#containment.sharesIn(shingles))
      shares.set(removal, Math.max(share, shares.get(removal) ?? 0));
    return shares;
  }

  /** Notes the texts that were found in packages, and that certainly hold a removed entry's. */
  noteTraces(traces: { key: string; blob: string; isCertain: boolean }[]): void {
    for (const { key, blob, isCertain } of traces) {
      const removal = this.all.find((each) => each.key === key);
      if (removal && blob && isCertain) this.noteText(blob, null, removal);
    }
  }

  /** Ties a repository's numbers and name to the requests that cover it. Returns whether they now cover more. */
  learn({ host, repository, repositoryId, ownerId }: RepositoryIdentity): boolean {
    let isNews = false;
    const aliasFor = ({ target }: Removal): string =>
      (target.kind === "owner" ? `${ownerOf(repository)}/` : repository).toLowerCase();
    const addAlias = (removal: Removal): void => {
      if (!removal.aliases.has(aliasFor(removal))) isNews = true;
      removal.aliases.add(aliasFor(removal));
      removal.aliasHashes.add(sha256(aliasFor(removal)));
    };
    if (ownerId === null || repositoryId === null) {
      const hashes =
        this.all.length > 0 ? [`${ownerOf(repository)}/`, repository].map((name) => sha256(name.toLowerCase())) : [];
      for (const removal of this.all) if (hashes.some((hash) => removal.aliasHashes.has(hash))) addAlias(removal);
    } else {
      for (const removal of new Set(this.#byRepository.covering({ host, repository, repositoryId, ownerId }))) {
        if (addNumbers(removal, removal.target.kind === "owner" ? { host, ownerId } : { host, repositoryId }))
          isNews = true;
        addAlias(removal);
      }
    }
    if (isNews) this.#reindex();
    return isNews;
  }

  /** Records that a text is a duplicate of a removed entry. Versions then ship it in their list. */
  noteText(blob: string, fingerprint: Fingerprint | null, removal: Removal): void {
    const earlier = this.#byBlob.get(blob);
    if (earlier && strictest([earlier, removal]) === earlier) return;
    this.#byBlob.set(blob, removal);
    this.#byFingerprint.add(fingerprint, removal);
  }

  /** Notes every one of these texts that is a duplicate of a removed entry, or of such a duplicate. */
  noteDuplicatesAmong(texts: () => Iterable<[blob: string, Fingerprint | null]>): void {
    for (let known = 0; known < this.#byBlob.size; ) {
      known = this.#byBlob.size;
      for (const [blob, fingerprint] of texts()) {
        const removal = this.coveringText(blob, fingerprint);
        if (removal) this.noteText(blob, fingerprint, removal);
      }
    }
  }

  texts(): ReadonlyMap<string, Removal> {
    return this.#byBlob;
  }

  list(removals = this.all): RemovalList {
    const list = new RemovalList();
    for (const removal of removals) list.add(removal.as, keysOf(removal, removal.target));
    for (const [blob, removal] of this.#byBlob) if (removals.includes(removal)) list.add(removal.as, [blobKey(blob)]);
    return list;
  }

  async save(): Promise<void> {
    if (this.all.length === 0) return;
    const requests = this.all.map(({ key, numbers, aliasHashes, entries }) => [
      key,
      {
        numbers,
        aliases: [...aliasHashes].sort(),
        entries: Object.fromEntries([...entries].map(([blob, print]) => [blob, toMinhash(print)])),
      },
    ]);
    await writeAtomically(join(this.dir, LOCK_FILE), toJson({ version: 1, requests: Object.fromEntries(requests) }));
  }

  /** Numbers come first, since an older version may know a removed owner by an older name. */
  async #study(known: () => Iterable<RepositoryIdentity>): Promise<void> {
    const versions = await listVersions(this.dir);
    const repositories = new Map<string, RepositoryIdentity>();
    const note = ({ host, repository, repositoryId, ownerId }: RepositoryIdentity): void => {
      repositories.set(`${host} ${repository} ${repositoryId}`, { host, repository, repositoryId, ownerId });
    };
    for (const version of versions) {
      for (const entry of version.manifest.entries) note(entry);
      for await (const candidate of readCandidates(version)) {
        note(candidate);
        if (candidate.formerly) note({ ...candidate, repository: candidate.formerly });
      }
    }
    for (const identity of known()) note(identity);
    // The second pass finds the other names of a number that the first has learnt.
    for (let pass = 0; pass < 2; pass++) for (const identity of repositories.values()) this.learn(identity);

    const published: [string, Fingerprint | null][] = [];
    for (const version of versions) {
      const fingerprints = await readFingerprints(version);
      for (const entry of version.manifest.entries) {
        const fingerprint = fingerprints.get(entry.id) ?? null;
        published.push([entry.blob, fingerprint]);
        for (const { entries } of this.#byPlace.covering(entry))
          entries.set(entry.blob, fingerprint ?? entries.get(entry.blob) ?? null);
      }
    }
    for (const removal of this.all) for (const [blob, print] of removal.entries) this.noteText(blob, print, removal);
    this.noteDuplicatesAmong(() => published);
  }

  #reindex(): void {
    this.#byPlace = new TargetIndex();
    this.#byRepository = new TargetIndex();
    for (const removal of this.all) {
      const { target } = removal;
      this.#byPlace.add(keysOf(removal, target), removal);
      this.#byRepository.add(
        keysOf(removal, target.kind === "repository" ? { ...target, path: null } : target),
        removal,
      );
    }
  }
}

export function strictest(removals: (Removal | undefined)[]): Removal | undefined {
  return removals.find((removal) => removal?.as === "drop") ?? removals.find(Boolean);
}

function keysOf({ numbers, aliases }: Removal, target: Target): string[] {
  const others = target.kind === "id" ? [] : [...aliases].map((alias) => keyOfAlias(target, alias));
  return [...keysOfTarget(target, numbers), ...others];
}

function addNumbers({ numbers }: Removal, { host, ownerId, repositoryId }: HostIds): boolean {
  const isKnown = numbers.some(
    (each) => each.host === host && each.ownerId === ownerId && each.repositoryId === repositoryId,
  );
  if (!host || isKnown) return false;
  numbers.push({ host, ownerId, repositoryId });
  return true;
}
