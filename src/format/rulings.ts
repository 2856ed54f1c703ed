import type { RepositoryIdentity } from "../rules/identity.js";
import { identityOf, skillId } from "../rules/identity.js";
import { strictestMode } from "../rules/rulings/list.js";
import type { PublishedSkill } from "../rules/rulings/published.js";
import { learnFromVersions } from "../rules/rulings/published.js";
import type { Ruling, WrittenRuling } from "../rules/rulings/ruling.js";
import { isFollowed, namesByName, requestKey, rulingOf, withHostIds } from "../rules/rulings/ruling.js";
import { Rulings } from "../rules/rulings/rulings.js";
import { Generations, withTexts } from "../rules/rulings/work.js";
import type { Fingerprint } from "../rules/skill/fingerprint.js";
import { groupBy } from "../support/collections.js";
import type { Lock } from "./lock.js";
import { readLock, updateLock, withRulings } from "./lock.js";
import type { WrittenRequest } from "./removals/requests.js";
import { readRequests } from "./removals/requests.js";
import type { Entry } from "./schema.js";
import { formerKeyOf } from "./upgrade.js";
import type { Version } from "./version.js";
import { listVersions, parseMinhash, readCandidates, readFingerprintLines } from "./version.js";
export interface RulingSources {
  lock?: Lock;
  /** The corpus's versions, newest first. */
  versions?: Version[];
  corrections?: WrittenRuling[];
  /** Requests that are not in removals.yaml yet. */
  added?: WrittenRequest[];
  /** Everything besides the versions that names a repository. */
  known?: () => Iterable<RepositoryIdentity>;
  /** Gives the fingerprint of a text that no version has kept. */
  cached?: (blob: string) => Fingerprint | null;
}

/** Returns a corpus's removal requests and these corrections, with all that its lock and its versions tell about them. */
export async function loadRulings(dir: string, sources: RulingSources = {}): Promise<Rulings> {
  const { corrections = [], added = [], known = () => [], cached = () => null } = sources;
  const written = groupBy([...readRequests(dir), ...added], ({ target }) => requestKey(target));
  if (written.size + corrections.length === 0) return new Rulings();
  const lock = sources.lock ?? (await readLock(dir));
  const versions = sources.versions ?? (await listVersions(dir));
  const requests = [...written.values()].map((same) => {
    const [{ target, as }] = same;
    const strictest = strictestMode(same.map((each) => each.as)) ?? as;
    const request = rulingOf(
      { effect: "remove", target, as: strictest },
      (key) => lock.requests.get(key) ?? lock.requests.get(formerKeyOf(target)),
    );
    return same.reduce<Ruling>(withHostIds, request);
  });
  const others = corrections.map((each) =>
    withReviewedText(
      rulingOf(each, (key) => lock.corrections.get(key)),
      cached,
    ),
  );
  // Ids come first, since an older version may know a removed owner by an older name.
  const repositories = await repositoriesIn(versions, known());
  const rulings = new Rulings([...requests, ...others]).learning(() => repositories);
  const published: PublishedSkill[][] = [];
  for (const version of versions) published.push(await publishedSkills(version, rulings, versions, cached));
  return learnFromVersions(
    rulings,
    published,
    added.map(({ target }) => requestKey(target)),
  );
}

/** A redaction may have taken the text that a review was made for out of every version. */
function withReviewedText(ruling: Ruling, cached: (blob: string) => Fingerprint | null): Ruling {
  const { reviewed: blob, work } = ruling;
  return blob && !work.texts.has(blob)
    ? { ...ruling, work: withTexts(work, [{ blob, fingerprint: cached(blob) }]) }
    : ruling;
}

/** Saves what has been learnt about the removal requests, so that it outlives the cache and the versions. */
export async function saveRulings(dir: string, rulings: Rulings): Promise<void> {
  if (rulings.requests.length > 0) await updateLock(dir, rulings, (lock) => withRulings(lock, rulings, "requests"));
}

export async function publishedEntries(version: Version): Promise<(Entry & PublishedSkill)[]> {
  const texts = new Map((await readFingerprintLines(version)).map((line) => [line.id, line]));
  return version.manifest.entries.map((entry) => {
    const { minhash = null, outline } = texts.get(entry.id) ?? {};
    return { ...entry, outcome: "selected", fingerprint: parseMinhash(minhash), outline };
  });
}

/** Returns the works that a corpus has published at each place. The base comes last, since its entries go on. */
export async function generationsOf(lock: Lock, versions: Version[], base: Version | null): Promise<Generations> {
  const generations = new Generations(lock.generations);
  // Each version that a build with this lock has made is in the lock already.
  const unlearnt = versions.filter(({ manifest }) =>
    manifest.entries.some((entry) => !generations.has(skillId(entry, entry.path))),
  );
  for (const version of [...unlearnt.toReversed(), ...(base ? [base] : [])])
    for (const { blob, fingerprint, bytes, generation = 0, ...place } of await publishedEntries(version))
      generations.add(skillId(place, place.path), generation, { blob, fingerprint, bytes });
  for (const { id } of versions.flatMap(({ manifest }) => manifest.tombstones))
    if (!generations.has(id)) generations.add(id, 0, null);
  return generations;
}

/** Returns a version's entries, and those of its other candidates that a ruling may concern. There can be millions of the rest. */
async function publishedSkills(
  version: Version,
  rulings: Rulings,
  all: Version[],
  cached: (blob: string) => Fingerprint | null,
): Promise<PublishedSkill[]> {
  const skills: PublishedSkill[] = await publishedEntries(version);
  const formerIds = new Set(all.flatMap(({ manifest }) => manifest.entries.flatMap((entry) => entry.formerIds ?? [])));
  const unseen = rulings.all.filter(
    (ruling) => isFollowed(ruling) && !ruling.work.owner && ruling.target.kind !== "id",
  );
  for await (const candidate of readCandidates(version)) {
    const isNamed =
      rulings.naming({ ...candidate, blob: undefined }).length + rulings.requestsForOriginal(candidate).length > 0;
    const mayMatter =
      isNamed || formerIds.has(candidate.id) || unseen.some(({ target }) => namesByName(target, candidate));
    if (mayMatter && candidate.outcome !== "selected")
      skills.push({ ...candidate, fingerprint: cached(candidate.blob) });
  }
  return skills;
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
