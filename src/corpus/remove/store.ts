import { join, resolve } from "node:path";
import type { GitOptions } from "../../clients/git/run.js";
import type { Cache } from "../../crawl/database/state/cache.js";
import { purgeCache } from "../../crawl/database/state/purge.js";
import { CENSUS_FILES } from "../../format/census.js";
import { purgePrivateSources } from "../../format/given-sources.js";
import { forgetLocalRemotes } from "../../format/local-remotes.js";
import type { RepositoryIdentity } from "../../rules/identity.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import type { SkillRef } from "../../rules/target.js";
import { removeWithDrafts } from "../../support/files.js";
import type { RemovalImpact } from "./impact.js";
import type { Receipt } from "./receipt.js";
import { redactVersion } from "./redact.js";
import { registeredResults } from "./results-registry.js";

/** A place that holds skills' texts or their owners' names. src/stores.ts lists all of them. */
export interface Store {
  /** It completes the sentence "The request could not reach …". */
  name: string;
  /** The repositories that it names, from which a request learns their ids and other names. */
  repositories?: (dir: string) => Promise<RepositoryIdentity[]>;
  /** The skills that it shows. A running service may take them off before `purge` can count them. */
  skills?: (dir: string) => Promise<SkillRef[]>;
  /** Takes out what the rulings covers. After a failure or a kill, calling it again finishes the work. */
  purge: (rulings: Rulings, scope: PurgeScope) => Promise<Purged>;
}

export interface PurgeScope {
  dir: string;
  cache: Cache;
  git: GitOptions;
  /** The key of the request that is being made. */
  request: string;
  /** What that request covers in each version, oldest first. */
  impacts: RemovalImpact[];
  /** The ids of the entries that it drops, and of those that were redacted before. */
  droppedIds: ReadonlySet<string>;
  /** Folders of results that the user named. */
  results: string[];
  /** Whether what is already published is changed too. */
  redact: boolean;
}

/** A store's part of the receipt. */
export type Purged = Partial<Pick<Receipt, "purged" | "delisted" | "results" | "versions">>;

export const CACHE_STORE: Store = {
  name: "the cache",
  async purge(rulings, { dir, cache, git, impacts, redact }) {
    if (redact) await Promise.all([forgetLocalRemotes(dir, rulings), purgePrivateSources(dir, rulings)]);
    const otherBlobs = impacts.flatMap(({ candidates, unnamed }) =>
      [...unnamed].flatMap((id) => candidates.get(id)?.blob ?? []),
    );
    return { purged: await purgeCache(cache, rulings, { git, sparesShared: false, otherBlobs }) };
  },
};

export const CENSUS_STORE: Store = {
  name: "the census",
  async purge(rulings, { dir, request, redact }) {
    if (redact && rulings.only(request).dropsAnything) await removeWithDrafts(join(dir, CENSUS_FILES.table));
    return {};
  },
};

export const VERSIONS_STORE: Store = {
  name: "the versions",
  async purge(rulings, { request, impacts, redact, git }) {
    const versions: Receipt["versions"] = [];
    for (const impact of impacts.filter(({ needsRedaction }) => needsRedaction)) {
      const revision = redact ? await redactVersion(impact, rulings.only(request), git.signal) : null;
      versions.push({ ...heldBy(impact), revision });
    }
    return { versions };
  },
};

export function heldBy({ version, entries, candidates }: RemovalImpact): Receipt["versions"][number] {
  return {
    name: version.manifest.name,
    entries: entries.map(({ id }) => id),
    copies: entries.filter(({ storage }) => storage === "copy").length,
    candidates: candidates.size,
    revision: null,
  };
}

/** A store for one kind of results, in every folder that the corpus has noted or the user names. */
export function resultsStore(
  name: string,
  purgeFolder: (folder: string, ids: ReadonlySet<string>) => Promise<number>,
): Store {
  return {
    name,
    async purge(_, { dir, results: named, droppedIds }) {
      const results: Receipt["results"] = [];
      const purge = async (folder: string): Promise<void> => {
        results.push({ folder, entries: await purgeFolder(folder, droppedIds) });
      };
      for (const folder of named) await purge(folder);
      const given = named.map((folder) => resolve(folder));
      for (const folder of (await registeredResults(dir)).folders) if (!given.includes(folder)) await purge(folder);
      return { results };
    },
  };
}
