import { existsSync } from "node:fs";
import { join } from "node:path";
import { requireGit } from "../../clients/git/run.js";
import { type Cache, withCache } from "../../crawl/database/state/cache.js";
import { purgeCache } from "../../crawl/database/state/purge.js";
import { CENSUS_FILES } from "../../format/census.js";
import { REMOVAL_MODES, type RemovalMode } from "../../format/removals/list.js";
import { type Removal, Removals } from "../../format/removals/removals.js";
import { findRemovedTextInEntry, type RemovedTextMatch } from "../../format/removals/removed-text.js";
import { recordRequest, requestKey } from "../../format/removals/requests.js";
import { finishRevisions } from "../../format/revision.js";
import { DEFAULT_DIR, listVersions, type Version } from "../../format/version.js";
import { type RepositoryIdentity, skillId } from "../../rules/identity.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { formatTarget, requireTarget, type Target } from "../../rules/target.js";
import { purgeService, repositoriesOf, withService } from "../../site/purge.js";
import { unique } from "../../support/collections.js";
import { messageOf, SkillcorpusError, UsageError } from "../../support/errors.js";
import { isFolder, removeAll } from "../../support/files.js";
import type { RunOptions } from "../../support/progress.js";
import { type Lookup, lookUpNumber, settleBranch } from "./identify.js";
import { measureImpact } from "./impact.js";
import { redact } from "./redact.js";
import { purgeResults, registeredResults } from "./results.js";

export interface RemoveOptions extends RunOptions {
  dir?: string | undefined;
  as?: RemovalMode | undefined;
  /** Also take it out of the versions that exist. */
  redact?: boolean | undefined;
  /** Folders of scan results to purge, besides those that `scan` has noted in the corpus. */
  results?: string[] | undefined;
}

/** Someone else's entry whose package holds much of a removed text. */
export interface Resemblance extends Pick<RemovedTextMatch, "path" | "share"> {
  id: string;
  repository: string;
}

export interface Receipt {
  target: string;
  /** An earlier request for the same target stands, if it is the stricter. */
  as: RemovalMode;
  /** Skills in the versions and the cache that the request covers, duplicates that others host included. */
  matched: number;
  /** Nothing shows that the target exists or ever did, so it may be misspelt. It is recorded all the same. */
  isUnknown: boolean;
  /** Whether the host gave the target's number. */
  lookup: Lookup["status"];
  /** Distinct SKILL.md texts deleted from the cache, and cached git repositories deleted for holding such text. */
  purged: { files: number; repositories: number };
  /** Skills taken off the board, if the folder is a service's. */
  delisted?: number | undefined;
  /** How many entries were deleted from each folder of scan results. */
  results: { folder: string; entries: number }[];
  /** The versions that held any of them. Unless `revision` is set, they still do. */
  versions: { name: string; entries: string[]; copies: number; candidates: number; revision: number | null }[];
  /** These hold so much that the request covers them too. */
  holders: Resemblance[];
  /** These hold less, and are left for the curator to judge. */
  nearMisses: Resemblance[];
}

/** Records a removal request, which every later build honours, and purges the cache and scan results. */
export async function remove(written: string, options: RemoveOptions = {}): Promise<Receipt> {
  const { dir = DEFAULT_DIR, as = "drop", env = process.env, signal } = options;
  const asked = requireTarget(written);
  if (!REMOVAL_MODES.includes(as))
    throw new UsageError(`A removal is made as ${REMOVAL_MODES.join(" or ")}, not as "${as}".`);
  if (options.dir === undefined && !existsSync(dir))
    throw new UsageError(`There is no corpus in ${dir}. Give its folder with --dir.`);
  const absent = options.results?.find((folder) => !isFolder(join(folder, "raw")));
  if (absent) throw new UsageError(`${absent} holds no scan results. Give the folder that scan wrote.`);
  await requireGit({ ...DEFAULT_LIMITS, env, signal });
  return withCache(dir, async (cache) => {
    await finishRevisions(dir);
    const versions = (await listVersions(dir)).reverse();
    const target = await settleBranch(asked, versions, () => cache.sightings.all());
    const lookup = await lookUpNumber(target, versions, env, signal);
    const served = (await withService(dir, (sql) => repositoriesOf(sql, dir))) ?? [];
    function* known(): Generator<RepositoryIdentity> {
      yield* cache.sightings.all();
      yield* served;
    }
    const removals = await Removals.load(dir, known, [{ target, as, ...lookup.numbers }]);
    const own = removals.all.find(({ key }) => key === requestKey(target)) as Removal;
    await recordRequest(dir, { target, as: own.as, date: new Date().toISOString().slice(0, 10), ...own.numbers[0] });
    await removals.save();
    const delisted = await withService(dir, (sql) => purgeService(sql, dir, removals));
    const honoured = await honour(own, removals, versions, cache, { ...options, dir, env });
    const receipt = { ...honoured, matched: honoured.matched + (delisted ?? 0), delisted, lookup: lookup.status };
    const isUnknown =
      receipt.matched + receipt.versions.length + own.numbers.length + own.entries.size === 0 && versions.length > 0;
    for (const message of warningsFor(target, as, own, receipt)) options.onProgress?.({ type: "warning", message });
    return { ...receipt, isUnknown };
  });
}

async function honour(
  own: Removal,
  removals: Removals,
  versions: Version[],
  cache: Cache,
  options: RemoveOptions & { dir: string; env: NodeJS.ProcessEnv },
): Promise<Omit<Receipt, "lookup" | "isUnknown">> {
  const { dir, env, signal } = options;
  const { certain, holders, nearMisses } = await trace(own, removals, versions, cache);
  removals.noteDuplicatesAmong(() => cache.blobs.fingerprints());
  const list = removals.list([own]);
  const held = [];
  for (const version of versions)
    held.push({ version, ...(await measureImpact(version, list, certain.get(version) ?? new Map())) });
  const matched = new Set(held.flatMap(({ candidates }) => [...candidates.keys()]));
  for (const sighting of cache.sightings.all()) {
    const id = skillId(sighting, sighting.path);
    if (list.modeOf({ ...sighting, id })) matched.add(id);
  }

  // Versions come last: they are what tells a rerun which texts and results are still to go.
  const droppedIds = new Set(
    held.flatMap(({ gone, version }) => [...gone, ...version.manifest.tombstones].map(({ id }) => id)),
  );
  const results: Receipt["results"] = [];
  for (const folder of unique([...(await registeredResults(dir)), ...(options.results ?? [])]))
    results.push({ folder, entries: await purgeResults(folder, droppedIds) });
  const blobs = held.flatMap(({ candidates, unnamed }) => [...unnamed].flatMap((id) => candidates.get(id) ?? []));
  const purged = await purgeCache(cache, removals, { ...DEFAULT_LIMITS, env, signal }, false, blobs).catch(messageOf);
  if (options.redact && own.as === "drop") await removeAll(join(dir, CENSUS_FILES.table));
  const owed: Receipt["versions"] = [];
  for (const holdings of held.filter(({ needsRedaction }) => needsRedaction)) {
    const { version, entries, candidates } = holdings;
    owed.push({
      name: version.manifest.name,
      entries: entries.map(({ id }) => id),
      copies: entries.filter(({ storage }) => storage === "copy").length,
      candidates: candidates.size,
      revision: options.redact ? await redact(version, list, holdings) : null,
    });
  }
  if (typeof purged === "string")
    throw new SkillcorpusError(
      `The request is recorded${options.redact ? " and the versions are redacted" : ""}, but the cache could not be purged (${purged}). Run the same command again, or delete ${join(dir, ".cache")}.`,
    );
  return {
    target: formatTarget(own.target),
    as: own.as,
    matched: matched.size,
    purged,
    results,
    versions: owed,
    holders,
    nearMisses,
  };
}

/** Looks for the request's texts in every entry that it does not name. */
async function trace(
  own: Removal,
  removals: Removals,
  versions: Version[],
  cache: Cache,
): Promise<Pick<Receipt, "holders" | "nearMisses"> & { certain: Map<Version, Map<string, RemovedTextMatch[]>> }> {
  const named = removals.list([own]);
  const certain = new Map<Version, Map<string, RemovedTextMatch[]>>();
  const [holders, nearMisses] = [new Map<string, Resemblance>(), new Map<string, Resemblance>()];
  for (const version of versions) {
    const byEntry = new Map<string, RemovedTextMatch[]>();
    for (const entry of version.manifest.entries.filter((each) => !named.modeOf(each))) {
      const { id, repository } = entry;
      const traces = (
        await findRemovedTextInEntry(version, entry, removals, (blob) => cache.blobs.content(blob))
      ).filter(({ key }) => key === own.key);
      for (const { path, share, isCertain } of traces)
        (isCertain ? holders : nearMisses).set(`${id}/${path}`, {
          id,
          repository,
          path,
          share: Number(share.toFixed(2)),
        });
      byEntry.set(
        id,
        traces.filter(({ isCertain }) => isCertain),
      );
    }
    certain.set(version, byEntry);
  }
  for (const byEntry of certain.values()) removals.noteTraces([...byEntry.values()].flat());
  return { certain, holders: [...holders.values()], nearMisses: [...nearMisses.values()] };
}

function warningsFor(
  target: Target,
  as: RemovalMode,
  own: Removal,
  { matched, lookup }: Pick<Receipt, "matched" | "lookup">,
): string[] {
  const name = formatTarget(target);
  const unasked = {
    "unknown-to-host": `GitHub does not know ${name}`,
    unanswered: `GitHub could not be asked for the number of ${name}`,
  };
  const follows =
    own.numbers.length > 0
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
