import { gitPackage, type PackageSource } from "../../format/packages/reader.js";
import type { Entry } from "../../format/schema.js";
import { readCandidates, type Version } from "../../format/version.js";
import { identityOf, type RepositoryIdentity } from "../../rules/identity.js";
import type { Tree } from "../../rules/package.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import { skillRef } from "../../rules/target.js";
import type { BlobStore } from "../../rules/tree-file.js";
import { groupBy } from "../../support/collections.js";
import { HEAD } from "./upstream.js";

// Where else a package may lie once its pin is gone. Only files with the entry's own digest are ever taken.

/** The entry as it would be at the HEAD of a repository. */
export function atHead(entry: Entry, place: RepositoryIdentity = entry): Entry {
  const remote = entry.remote.replace(/[^/]+\/[^/]+?(\.git|\/\.git)?$/, (_, ending = "") => place.repository + ending);
  return { ...entry, ...identityOf(place), commit: HEAD, remote: place === entry ? entry.remote : remote };
}

/** Each entry at the recorded duplicates that have its very SKILL.md, on the same host. */
export async function atDuplicates(version: Version, entries: Entry[], rulings: Rulings): Promise<Entry[]> {
  const byBlob = groupBy(entries, ({ blob }) => blob);
  const places = new Map<string, Entry>();
  for await (const candidate of readCandidates(version)) {
    if (rulings.drops(candidate)) continue;
    const elsewhere = ({ host, repository }: Entry): boolean =>
      host === candidate.host && repository !== candidate.repository;
    for (const entry of byBlob.get(candidate.blob)?.filter(elsewhere) ?? [])
      places.set(`${entry.id} ${candidate.repository}`, atHead(entry, candidate));
  }
  return [...places.values()];
}

/** The packages in a tree that may be the entry's, less those at a place that was removed on request. */
export function lookalikes(
  entry: Entry,
  store: BlobStore,
  tree: Tree,
  rulings: Rulings,
): { path: string; source: PackageSource }[] {
  const paths = tree.skills().flatMap(({ path, blob }) => (blob === entry.blob ? path : []));
  return paths
    .filter((path) => !rulings.drops(skillRef(entry, path)))
    .map((path) => ({ path, source: gitPackage(store, tree, path, entry.nestedSkills) }));
}
