import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { holdsPackage, readPackageFolder } from "../../format/packages/folder.js";
import { holdsListedText } from "../../format/removals/removed-text.js";
import type { Version } from "../../format/version.js";
import { loaded, type PackageFile } from "../../rules/package.js";
import { removeAll } from "../../support/files.js";
import type { RunOptions } from "../../support/progress.js";
import { findClones } from "./fetch.js";
import { fetchFrom, requestsFor } from "./lay-out.js";

export interface LocateOptions extends RunOptions {
  /** The output of `fetch`, which is only read. */
  packages?: string | undefined;
  from?: string[] | undefined;
  removals?: string | undefined;
}

export interface Located {
  read: (id: string) => Promise<PackageFile[] | null>;
  /** By id, why a package could not be had. */
  unfetched: Map<string, string>;
  removed: Set<string>;
}

/** Finds each package of a version among `packages`, or else fetches it into the folder `own`. */
export async function locatePackages(version: Version, own: string, options: LocateOptions): Promise<Located> {
  const { packages = own } = options;
  const requests = await requestsFor(version, options.removals);
  const lacking = [];
  for (const entry of version.manifest.entries) {
    const given = join(packages, entry.id);
    const isUsable = packages !== own && requests.modeOf(entry) !== "drop" && (await holdsPackage(given, entry.digest));
    if (!isUsable || (await holdsListedText(() => readPackageFolder(given), requests))) lacking.push(entry);
  }
  const { failed, removed } = await fetchFrom(
    { ...version, manifest: { ...version.manifest, entries: lacking } },
    { ...options, out: own, clones: await findClones(options) },
    requests,
  );
  const [fetched, known] = [lacking, version.manifest.entries].map((entries) => new Set(entries.map(({ id }) => id)));
  // What an earlier run fetched may since have been removed on request.
  for (const name of await readdir(own)) if (!known?.has(name)) await removeAll(join(own, name));
  return {
    read: (id) => readWhole(join(fetched?.has(id) ? own : packages, id)),
    unfetched: new Map(failed.map(({ id, reason }) => [id, reason])),
    removed: new Set(removed),
  };
}

/** Null unless the folder holds regular files only. */
export async function readWhole(folder: string): Promise<PackageFile[] | null> {
  const files = await readPackageFolder(folder);
  const whole: PackageFile[] = [];
  for (const file of files ?? []) whole.push(await loaded(file));
  return files && whole;
}
