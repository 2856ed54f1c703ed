import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { RemovalList } from "../../rules/rulings/list.js";
import { Rulings } from "../../rules/rulings/rulings.js";
import { UsageError } from "../../support/errors.js";
import { isFolder, readJson } from "../../support/files.js";
import { formatVersion } from "../../support/validate.js";
import { loadRulings } from "../rulings.js";
import { FILES, readVersion, type Version } from "../version.js";
import { hasRequests } from "./requests.js";

const hashes = z.array(z.string().regex(/^[0-9a-f]{64}$/));
const removalsFile = z.looseObject({
  version: formatVersion(1),
  drop: hashes,
  pointer: hashes,
  spared: hashes.optional(),
});

/** `path` is a version's folder, its manifest.json or its removals.json. */
export async function readRemovalList(path: string): Promise<RemovalList> {
  const folder = basename(path) === FILES.manifest ? dirname(path) : path;
  const file = isFolder(folder) ? join(folder, FILES.removals) : path;
  if (!existsSync(file)) throw new UsageError(`${file} does not exist. Give a version's folder or its removals.json.`);
  return new RemovalList(await readJson(file, removalsFile));
}

/** The list is empty for a manifest that stands alone. */
export async function shippedRemovals(folder: string): Promise<RemovalList> {
  return existsSync(join(folder, FILES.removals)) ? readRemovalList(folder) : new RemovalList();
}

export async function shippedRulings(folder: string): Promise<Rulings> {
  return new Rulings().including(await shippedRemovals(folder));
}

/** The requests of the corpus that a version lies in, if it does, and those of a newer version. */
export async function rulingsFor({ folder }: Version, newer?: string): Promise<Rulings> {
  const corpus = dirname(resolve(folder));
  const rulings = hasRequests(corpus) ? await loadRulings(corpus) : new Rulings();
  return newer ? rulings.including(await readRemovalList(newer)) : rulings;
}

/** The ids of a version's entries that are dropped by now. A long run asks at its end, so that it undoes no removal. */
export async function droppedByNow(version: Version, newer?: string): Promise<Set<string>> {
  const rulings = await rulingsFor(version, newer);
  const latest = existsSync(join(version.folder, FILES.manifest)) ? await readVersion(version.folder) : version;
  const dropped = version.manifest.entries.filter((entry) => rulings.drops(entry));
  return new Set([...dropped, ...latest.manifest.tombstones].map(({ id }) => id));
}
