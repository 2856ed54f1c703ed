import { join } from "node:path";
import { readPackageFolder, removeOtherPackages } from "../../format/packages/folder.js";
import { loadFiles } from "../../format/packages/reader.js";
import { holdsDroppedText } from "../../format/removals/removed-text.js";
import { rulingsFor } from "../../format/removals/shipped.js";
import type { Entry } from "../../format/schema.js";
import type { Version } from "../../format/version.js";
import type { PackageFile } from "../../rules/package.js";
import type { RunOptions } from "../../support/progress.js";
import { findClones } from "./fetch.js";
import { fetchFrom } from "./lay-out.js";

export interface LocateOptions extends RunOptions {
  /** The output of `fetch`, which is only read. */
  packages?: string | undefined;
  from?: string[] | undefined;
  removals?: string | undefined;
}

export interface Located {
  /** Null if the package is not there, or no longer matches its digest. */
  read: (id: string) => Promise<PackageFile[] | null>;
  /** By id, why a package could not be had. */
  unfetched: Map<string, string>;
  removed: Set<string>;
}

/** Finds each package of a version among `packages`, or else fetches it into the folder `own`. */
export async function locatePackages(version: Version, own: string, options: LocateOptions): Promise<Located> {
  const { packages = own } = options;
  const rulings = await rulingsFor(version, options.removals);
  const entries = new Map(version.manifest.entries.map((entry) => [entry.id, entry]));
  const lacking: Entry[] = [];
  for (const entry of entries.values()) {
    const given =
      packages !== own && !rulings.drops(entry) && (await readPackageFolder(join(packages, entry.id), entry));
    if (!given || (await holdsDroppedText(given, rulings))) lacking.push(entry);
  }
  const { failed, removed } = await fetchFrom(
    { ...version, manifest: { ...version.manifest, entries: lacking } },
    { ...options, out: own, overwrite: true, clones: await findClones(options) },
    rulings,
  );
  // What an earlier run fetched may since have been removed on request.
  await removeOtherPackages(own, [...entries.keys()]);
  const fetched = new Set(lacking.map(({ id }) => id));
  const read = async (id: string): Promise<PackageFile[] | null> => {
    const entry = entries.get(id);
    const files = entry && (await readPackageFolder(join(fetched.has(id) ? own : packages, id), entry));
    return files ? loadFiles({ files }) : null;
  };
  return { read, unfetched: new Map(failed.map(({ id, reason }) => [id, reason])), removed: new Set(removed) };
}
