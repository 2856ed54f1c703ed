import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { LocalRepository } from "../../../clients/git/repository.js";
import { type GitOptions, isGitFailure } from "../../../clients/git/run.js";
import { repositoryKey } from "../../../rules/identity.js";
import type { CoveredText, Rulings } from "../../../rules/rulings/rulings.js";
import { skillRef } from "../../../rules/target.js";
import { removeAll, sliceOf } from "../../../support/files.js";
import { inParallel } from "../../../support/tasks.js";
import type { Cache } from "./cache.js";
import type { StoredSighting } from "./sightings.js";

const GIT_AT_ONCE = 4;

export interface CachePurge {
  git: GitOptions;
  /**
   * A skill that was never an entry may also be hosted by someone who asked for nothing. A build spares such text,
   * or each one would download it and purge it again.
   */
  sparesShared: boolean;
  /** Dropped skills that only a version knows of, as a table's are. */
  otherBlobs?: Iterable<string>;
}

/** Deletes dropped text from the cache. */
export async function purgeCache(
  cache: Cache,
  rulings: Rulings,
  { git, sparesShared, otherBlobs = [] }: CachePurge,
): Promise<{ files: number; repositories: number }> {
  if (!rulings.dropsAnything) return { files: 0, repositories: 0 };
  const isDropped = (sighting: StoredSighting): boolean => rulings.drops(skillRef(sighting, sighting.path));
  const doomed = new Set(otherBlobs);
  const theirClones = new Set<string>();
  for (const sighting of cache.sightings.all()) {
    if (!isDropped(sighting)) continue;
    if (!sparesShared || cache.sightings.of(sighting.blob).every(isDropped)) doomed.add(sighting.blob);
    if (!sparesShared) theirClones.add(cache.gitDir(repositoryKey(sighting)));
  }
  for (const text of droppedTexts(cache, rulings)) {
    doomed.add(text.blob);
    cache.blobs.markPurged(text);
  }
  const files = cache.blobs.erase(doomed);
  return { files, repositories: await purgeClones(cache, [...doomed], theirClones, git) };
}

/** A purged text keeps its fingerprint, so that its duplicates can still be told. */
function droppedTexts(cache: Cache, before: Rulings): CoveredText[] {
  const rulings = before.coveringDuplicates(() => cache.blobs.fingerprints());
  const dropped = new Map([...rulings.texts].filter(([blob]) => rulings.dropsText(blob)));
  for (const [blob, fingerprint] of dropped.size > 0 ? cache.blobs.fingerprints() : []) {
    const text = dropped.get(blob);
    if (text && fingerprint) dropped.set(blob, { ...text, fingerprint });
  }
  return [...dropped.values()];
}

/** Deletes the cached repositories that are listed in `certain` or may hold one of the blobs. Returns how many. */
export async function purgeClones(
  cache: Cache,
  blobs: string[],
  certain: Set<string>,
  git: GitOptions,
): Promise<number> {
  const names = existsSync(cache.gitFolder) ? await readdir(cache.gitFolder) : [];
  let deleted = 0;
  await inParallel(names, GIT_AT_ONCE, async (name) => {
    const gitDir = join(cache.gitFolder, name);
    if (!certain.has(gitDir) && !(await mayHold(gitDir, blobs, git))) return;
    await removeAll(gitDir);
    deleted++;
  });
  return deleted;
}

/** What a killed fetch left behind cannot be searched, so it counts as holding the text. */
async function mayHold(gitDir: string, blobs: string[], git: GitOptions): Promise<boolean> {
  try {
    const isUnfinished = (await readdir(join(gitDir, "objects"), { recursive: true })).some((path) =>
      path.includes("tmp_"),
    );
    if (isUnfinished || (await hasShortPack(gitDir))) return true;
    const present = await new LocalRepository(gitDir, git).use((repository) => repository.present(blobs));
    return present.length > 0;
  } catch (error) {
    if (isGitFailure(error) || !existsSync(join(gitDir, "objects"))) return true;
    throw error;
  }
}

/** Git passes over a pack that does not end as its index says, though what is left of it may hold the text. */
async function hasShortPack(gitDir: string): Promise<boolean> {
  const folder = join(gitDir, "objects/pack");
  for (const name of (existsSync(folder) ? await readdir(folder) : []).filter((each) => each.endsWith(".pack"))) {
    const { size } = await stat(join(folder, name));
    const trailer = await buffer(
      Readable.from(sliceOf(join(folder, name), Math.max(0, size - 20), Math.min(size, 20))),
    );
    if (size < 20 || !name.includes(trailer.toString("hex"))) return true;
  }
  return false;
}
