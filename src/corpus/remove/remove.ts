import { existsSync } from "node:fs";
import { join } from "node:path";
import { requireGit } from "../../clients/git/run.js";
import { type Cache, withCache } from "../../crawl/database/state/cache.js";
import { readLock, updateLock, withRulings } from "../../format/lock.js";
import { recordRequest } from "../../format/removals/requests.js";
import { shippedRulings } from "../../format/removals/shipped.js";
import { finishRevisions } from "../../format/revision.js";
import { generationsOf, loadRulings } from "../../format/rulings.js";
import type { Version } from "../../format/version.js";
import { DEFAULT_DIR, listVersions } from "../../format/version.js";
import type { RepositoryIdentity } from "../../rules/identity.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { DEFAULT_MODE, REMOVAL_MODES, type RemovalMode } from "../../rules/rulings/list.js";
import { type RemovalRequest, requestKey } from "../../rules/rulings/ruling.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import type { Fingerprint } from "../../rules/skill/fingerprint.js";
import { formatTarget, keysOfTarget, requireTarget, skillRef, type Target } from "../../rules/target.js";
import { groupBy } from "../../support/collections.js";
import { messageOf, SkillcorpusError, UsageError } from "../../support/errors.js";
import { isFolder, withScratchFolder } from "../../support/files.js";
import { warn } from "../../support/progress.js";
import { nearestTargets, resolveSkillName } from "../find-target.js";
import { lookUpIds, resolveBranch } from "./identify.js";
import type { RemovalImpact } from "./impact.js";
import { type CoveredEntry, joinReceipts, type Receipt, type RemoveOptions } from "./receipt.js";
import { registeredResults } from "./results-registry.js";
import { heldBy, type Purged, type PurgeScope, type Store } from "./store.js";
import { surveyRequest } from "./survey.js";

/** Records a removal request, and has each of the stores take out what it covers. */
export async function removeFrom(stores: Store[], written: string, options: RemoveOptions): Promise<Receipt> {
  const asked = requireTarget(written);
  requireSoundOptions({ ...options, as: options.as ?? DEFAULT_MODE });
  const [first = asked, ...others] = await resolveSkillName(asked, () => listVersions(options.dir ?? DEFAULT_DIR));
  let receipt = await removeTarget(stores, first, options);
  for (const target of others) receipt = joinReceipts(receipt, await removeTarget(stores, target, options));
  return receipt;
}

async function removeTarget(stores: Store[], asked: Target, options: RemoveOptions): Promise<Receipt> {
  const { dir = DEFAULT_DIR, as = DEFAULT_MODE, env = process.env, signal, results = [], redact = false } = options;
  const git = { ...DEFAULT_LIMITS, env, signal };
  await requireGit(git);

  const { dryRun = false } = options;
  return (dryRun ? withCacheIfAny : withCache)(dir, async (cache) => {
    if (!dryRun) await finishRevisions(dir);
    const newestFirst = await listVersions(dir);
    const versions = newestFirst.toReversed();
    const target = await resolveBranch(asked, versions, () => cache.sightings.all());
    const lookup = await lookUpIds(target, versions, env, signal);
    const named = await Promise.all(stores.map((store) => store.repositories?.(dir) ?? []));
    function* known(): Generator<RepositoryIdentity> {
      yield* cache.sightings.all();
      yield* named.flat();
    }
    const cached = (blob: string): Fingerprint | null => cache.blobs.fingerprintOf(blob);
    const loaded = await loadRulings(dir, {
      versions: newestFirst,
      known,
      cached,
      added: [{ target, as, ...lookup.ids }],
    });
    const request = loaded.requests.find(({ key }) => key === requestKey(target)) as RemovalRequest;
    const shown = (await Promise.all(stores.map((store) => store.skills?.(dir) ?? []))).flat();
    const own = loaded.only(request.key);
    const listed = shown.filter((skill) => own.drops(skill)).length;
    if (!dryRun) await record(dir, request, loaded, versions);
    const { rulings, impacts, ...resemblances } = await surveyRequest(request.key, loaded, versions, cache);
    const droppedIds = new Set(
      impacts.flatMap(({ gone, version }) => [...gone, ...version.manifest.tombstones].map(({ id }) => id)),
    );
    const places = coveredPlaces(rulings.only(request.key), impacts, cache);
    const covered = places.size;
    const scope = { dir, cache, git, request: request.key, impacts, droppedIds, results, redact };
    const purged = dryRun ? untouched(impacts) : await purgeAll(stores, rulings, scope);
    const matched = covered + Math.max(purged.delisted ?? 0, listed);
    const entries = coveredEntries(rulings.only(request.key), impacts);
    const wasRedacted = await redactedBefore(impacts, target);
    const isUnknown =
      matched + purged.versions.length + wasRedacted.length + tracesOf(request) === 0 &&
      versions.length + shown.length > 0;
    await warnOfGaps(warningsFor(target, as, request, { matched, lookup: lookup.status }), options);
    return {
      isDryRun: dryRun,
      entries,
      others: [...places].flatMap(([id, place]) => (entries.some((entry) => entry.id === id) ? [] : place)),
      target: formatTarget(target),
      as: request.as,
      matched,
      isUnknown,
      nearest: isUnknown ? await nearestTargets(target, versions) : [],
      lookup: lookup.status,
      redactedBefore: wasRedacted,
      ...purged,
      ...(purged.delisted !== undefined && { delisted: matched - covered }),
      ...resemblances,
    };
  });
}

async function warnOfGaps(warnings: string[], options: RemoveOptions): Promise<void> {
  const { dir = DEFAULT_DIR, results = [], dryRun } = options;
  if (dryRun) return;
  for (const message of [...warnings, ...(await lostResults(dir, results))]) warn(options, message);
}

async function record(
  dir: string,
  { target, as, hostIds }: RemovalRequest,
  rulings: Rulings,
  oldestFirst: Version[],
): Promise<void> {
  await recordRequest(dir, { target, as, date: new Date().toISOString().slice(0, 10), ...hostIds[0] });
  // A redaction takes the fingerprints out of the versions, and an id must stay with its work all the same.
  const generations = await generationsOf(await readLock(dir), oldestFirst.toReversed(), null);
  await updateLock(dir, rulings, (lock) => ({
    ...withRulings(lock, rulings, "requests"),
    generations: generations.toKeep(),
  }));
}

async function lostResults(dir: string, named: string[]): Promise<string[]> {
  const lost = named.length > 0 ? [] : (await registeredResults(dir)).lost;
  return lost.map(
    (folder) => `The results in ${folder} are no longer there. If you moved them, run this again with --results.`,
  );
}

/** Counts the signs that a target once existed. A repository's number says nothing of a path in it. */
function tracesOf({ target, hostIds, work }: RemovalRequest): number {
  const numbers = target.kind === "repository" && target.path ? 0 : hostIds.length;
  return numbers + work.texts.size;
}

function requireSoundOptions({ dir, as, results = [] }: RemoveOptions & { as: RemovalMode }): void {
  if (!REMOVAL_MODES.includes(as))
    throw new UsageError(`A removal is made as ${REMOVAL_MODES.join(" or ")}, not as "${as}".`);
  if (dir === undefined && !existsSync(DEFAULT_DIR))
    throw new UsageError(`There is no corpus in ${DEFAULT_DIR}. Give its folder with --dir.`);
  const absent = results.find((folder) => !isFolder(join(folder, "raw")));
  if (absent) throw new UsageError(`${absent} holds no scan results. Give the folder that scan wrote.`);
}

/** A run that was killed late has redacted these, and could not say that they must be published again. */
async function redactedBefore(impacts: RemovalImpact[], target: Target): Promise<string[]> {
  const names: string[] = [];
  for (const { version, needsRedaction } of impacts) {
    const isRevised = !needsRedaction && version.manifest.revision > 1;
    if (isRevised && (await shippedRulings(version.folder)).modeForKeys(keysOfTarget(target)))
      names.push(version.manifest.name);
  }
  return names;
}

type AllPurged = Pick<Receipt, keyof Purged>;

/** A dry run must not make a cache where there is none. */
function withCacheIfAny<Result>(dir: string, task: (cache: Cache) => Promise<Result>): Promise<Result> {
  return existsSync(join(dir, ".cache")) ? withCache(dir, task) : withScratchFolder((empty) => withCache(empty, task));
}

function untouched(impacts: RemovalImpact[]): AllPurged {
  const versions = impacts.filter(({ needsRedaction }) => needsRedaction).map(heldBy);
  return { purged: { files: 0, repositories: 0 }, results: [], versions };
}

/** Each entry is listed once, as its newest version has it. */
function coveredEntries(rulings: Rulings, impacts: RemovalImpact[]): CoveredEntry[] {
  const byId = new Map(impacts.flatMap(({ entries }) => entries).map((entry) => [entry.id, entry]));
  return [...byId.values()].map((entry) => {
    const { id, repository, path, blob } = entry;
    const naming = rulings.requestsNaming(entry);
    const reachesCopies = naming.some(({ work }) => work.texts.get(blob)?.demand === "removed");
    return { id, repository, path, provenance: entry.provenance, isRequesters: naming.length > 0, reachesCopies };
  });
}

/** A store that fails does not keep the others from being purged, and the removal then fails by naming it. */
async function purgeAll(stores: Store[], rulings: Rulings, scope: PurgeScope): Promise<AllPurged> {
  let all: AllPurged = { purged: { files: 0, repositories: 0 }, results: [], versions: [] };
  const failures: string[] = [];
  for (const store of stores) {
    try {
      const part = await store.purge(rulings, scope);
      all = { ...all, ...part, results: [...all.results, ...(part.results ?? [])] };
    } catch (error) {
      scope.git.signal?.throwIfAborted();
      failures.push(`${store.name} (${messageOf(error)})`);
    }
  }
  if (failures.length > 0)
    throw new SkillcorpusError(
      `The request is recorded, but it could not reach ${failures.join(" and ")}. Mend that, and run the same command again.`,
    );
  const byFolder = groupBy(all.results, ({ folder }) => folder);
  return {
    ...all,
    results: [...byFolder].map(([folder, own]) => ({
      folder,
      entries: Math.max(...own.map(({ entries }) => entries)),
    })),
  };
}

/** Returns the place of each skill in the versions and the cache that a request covers, by id. */
function coveredPlaces(rulings: Rulings, impacts: RemovalImpact[], cache: Cache): Map<string, string> {
  const places = new Map(
    impacts
      .flatMap(({ candidates }) => [...candidates.values()])
      .map(({ id, repository, path }) => [id, `${repository}/${path}`]),
  );
  const known = new Set(places.values());
  for (const sighting of cache.sightings.all()) {
    const skill = skillRef(sighting, sighting.path);
    const place = `${skill.repository}/${skill.path}`;
    if (!known.has(place) && rulings.modeFor({ ...skill, blob: sighting.blob })) places.set(skill.id, place);
  }
  return places;
}

function warningsFor(
  target: Target,
  as: RemovalMode,
  own: RemovalRequest,
  { matched, lookup }: Pick<Receipt, "matched" | "lookup">,
): string[] {
  const name = formatTarget(target);
  const unasked = {
    "unknown-to-host": `GitHub does not know ${name}`,
    unanswered: `GitHub could not be asked for the number of ${name}`,
  };
  const follows =
    own.hostIds.length > 0
      ? "The request holds the numbers that this corpus has seen."
      : "Until a number is learnt, a rename would escape the request: run the same command again later.";
  return [
    own.as !== as &&
      `An earlier request drops ${name}, and the stricter one stands. To change that, edit removals.yaml.`,
    (lookup === "unknown-to-host" || lookup === "unanswered") && `${unasked[lookup]}. ${follows}`,
    matched === 0 &&
      `${name} matches nothing that this corpus knows. It is recorded for later builds; check the spelling.`,
  ].filter((message) => message !== false);
}
