import { dirname, join, resolve } from "node:path";
import { withCache } from "../crawl/database/state/cache.js";
import { readChecksums, requireIntact } from "../format/checksums.js";
import { writeVersionFiles } from "../format/export/write.js";
import { rememberLocalRemotes } from "../format/local-remotes.js";
import { shippedRemovals } from "../format/removals/shipped.js";
import { finishRevisions, revise } from "../format/revision.js";
import type { Manifest } from "../format/schema.js";
import type { Version } from "../format/version.js";
import { datasetVersionOf, FILES, readFingerprintLines } from "../format/version.js";
import { isFolder } from "../support/files.js";

/** Publishes other metadata for a version, as its next revision. */
export async function amend(version: Version, wanted: Manifest, signal?: AbortSignal): Promise<Manifest> {
  const { folder } = version;
  await requireIntact(folder, [FILES.manifest, FILES.fingerprints, FILES.removals]);
  const manifest = { ...wanted, revision: wanted.revision + 1, datasetVersion: datasetVersionOf(wanted, "metadata") };
  const contents = {
    manifest,
    fingerprints: await readFingerprintLines(version),
    removals: await shippedRemovals(folder),
  };
  const checksums = await readChecksums(folder);
  await rememberLocalRemotes(dirname(resolve(folder)), manifest.entries);
  await revise(
    folder,
    () => true,
    (draft) => writeVersionFiles(draft, contents, { known: checksums, signal }),
  );
  return manifest;
}

/** The lock of the corpus's cache keeps a redaction from being undone by an amendment. */
export function whileAmending<Result>(dir: string, task: () => Promise<Result>): Promise<Result> {
  const run = async (): Promise<Result> => {
    await finishRevisions(dir);
    return task();
  };
  return isFolder(join(dir, ".cache")) ? withCache(dir, run) : run();
}

/** `path` is a version's folder or its manifest. */
export function corpusOf(path: string): string {
  return dirname(resolve(path.endsWith(FILES.manifest) ? dirname(path) : path));
}
