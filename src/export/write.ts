import { join } from "node:path";
import { checksumOf, filesOf, formatChecksums } from "../corpus/checksums.js";
import type { RemovalList } from "../corpus/removal-list.js";
import type { Candidate, Manifest } from "../corpus/schema.js";
import { FILES, toMinhash } from "../corpus/version.js";
import type { Fingerprint } from "../skill/fingerprint.js";
import { type Content, toJson, toJsonLines, writeAtomically } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { croissant } from "./croissant.js";
import { attribution, datasheet } from "./datasheet.js";
import { reportPage } from "./report-page.js";
import { entriesToCsv, toParquet } from "./tables.js";

export interface VersionContents {
  manifest: Manifest;
  candidates: Candidate[];
  /** By entry id. */
  fingerprints: Map<string, Fingerprint | null>;
  removals: RemovalList;
}

/**
 * Writes all of a version but its copies, which must be in place. The manifest comes last, so a redaction that was cut
 * short is done again. `known` spares reading copies, and keeps a rewrite from vouching for one that was altered.
 */
export async function writeVersionFiles(
  folder: string,
  { manifest, candidates, fingerprints, removals }: VersionContents,
  known = new Map<string, string>(),
): Promise<void> {
  const { entries } = manifest;
  const parquet = toParquet(entries);
  const files: Record<string, Content> = {
    [FILES.gitattributes]:
      "# Checksums depend on exact bytes, so git must not convert anything here.\n* -text -filter -ident\n",
    [FILES.candidates]: toJsonLines(candidates),
    [FILES.fingerprints]: toJsonLines(entries.map(({ id }) => ({ id, minhash: toMinhash(fingerprints.get(id)) }))),
    [FILES.removals]: toJson(removals),
    [FILES.readme]: datasheet(manifest),
    [FILES.attribution]: attribution(manifest),
    [FILES.jsonl]: toJsonLines(entries),
    [FILES.csv]: entriesToCsv(entries),
    [FILES.parquet]: parquet,
    [FILES.croissant]: toJson(croissant(manifest, sha256(parquet))),
    [FILES.report]: reportPage(manifest),
  };
  for (const [name, content] of Object.entries(files)) await writeAtomically(join(folder, name), content);
  const manifestJson = toJson(manifest);
  const checksums = new Map([[FILES.manifest as string, sha256(manifestJson)]]);
  for (const [path, id] of filesOf(manifest)) {
    if (!checksums.has(path)) checksums.set(path, (id && known.get(path)) || (await checksumOf(join(folder, path))));
  }
  await writeAtomically(join(folder, FILES.checksums), formatChecksums(checksums));
  await writeAtomically(join(folder, FILES.manifest), manifestJson);
}
