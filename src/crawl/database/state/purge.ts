import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { LocalRepository } from "../../../clients/git/repository.js";
import { type GitOptions, isGitFailure } from "../../../clients/git/run.js";
import type { Removals } from "../../../format/removals/removals.js";
import { repositoryKey, skillId } from "../../../rules/identity.js";
import type { Fingerprint } from "../../../rules/skill/fingerprint.js";
import { removeAll, sliceOf } from "../../../support/files.js";
import { inParallel } from "../../../support/tasks.js";
import type { Cache } from "./cache.js";
import type { StoredSighting } from "./sightings.js";

const GIT_AT_ONCE = 4;

/**
 * Deletes dropped text from the cache. A skill that was never an entry may also be hosted by someone who asked for
 * nothing: `spareShared` keeps such text, or each build would download it and purge it again.
 */
export async function purgeCache(
  cache: Cache,
  removals: Removals,
  git: GitOptions,
  spareShared: boolean,
  /** Dropped skills that only a version knows of, as a table's are. */
  otherBlobs: Iterable<string> = [],
): Promise<{ files: number; repositories: number }> {
  if (!removals.dropsAnything) return { files: 0, repositories: 0 };
  const doomed = new Set(otherBlobs);
  const theirs = new Set<string>();
  const isDropped = (sighting: StoredSighting): boolean =>
    removals.covering({ ...sighting, id: skillId(sighting, sighting.path) })?.as === "drop";
  for (const sighting of cache.sightings.all()) {
    if (!isDropped(sighting)) continue;
    if (!spareShared || cache.sightings.of(sighting.blob).every(isDropped)) doomed.add(sighting.blob);
    if (!spareShared) theirs.add(cache.gitDir(repositoryKey(sighting)));
  }

  removals.noteDuplicatesAmong(() => cache.blobs.fingerprints());
  const dropped = new Map([...removals.texts()].filter(([, { as }]) => as === "drop"));
  const prints = new Map<string, Fingerprint | null>();
  if (dropped.size > 0)
    for (const [blob, print] of cache.blobs.fingerprints()) if (dropped.has(blob)) prints.set(blob, print);
  for (const [blob, { key }] of dropped) {
    doomed.add(blob);
    cache.blobs.markPurged({ blob, request: key, fingerprint: prints.get(blob) ?? null });
  }

  const receipt = { files: cache.blobs.erase(doomed), repositories: 0 };
  const gitDirs = existsSync(cache.gitFolder)
    ? (await readdir(cache.gitFolder)).map((name) => join(cache.gitFolder, name))
    : [];
  await inParallel(gitDirs, GIT_AT_ONCE, async (gitDir) => {
    if (!theirs.has(gitDir) && !(await mayHold(gitDir, [...doomed], git))) return;
    await removeAll(gitDir);
    receipt.repositories++;
  });
  return receipt;
}

/** What a killed fetch left behind cannot be searched, so it counts as holding the text. */
async function mayHold(gitDir: string, blobs: string[], git: GitOptions): Promise<boolean> {
  try {
    const isUnfinished = (await readdir(join(gitDir, "objects"), { recursive: true })).some((path) =>
      path.includes("tmp_"),
    );
    return (
      isUnfinished || (await hasShortPack(gitDir)) || (await new LocalRepository(gitDir, git).present(blobs)).length > 0
    );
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
