import { existsSync } from "node:fs";
import { join } from "node:path";
import { compareText } from "../support/collections.js";
import { SkillcorpusError } from "../support/errors.js";
import { readText, requireRegular, requireRegularBelow, sliceOf } from "../support/files.js";
import { sha256OfChunks } from "../support/hash.js";
import type { Manifest } from "./schema.js";
import { archivePath, FILES, licensePath } from "./version.js";

const MAX_CHECKED_BYTES = 2 ** 30;

/** Every file that a version must hold but its checksums, with the id of the entry that it belongs to. */
export function filesOf({ entries, datasetVersion }: Manifest): Map<string, string | null> {
  const absent: string[] = datasetVersion ? [] : [FILES.texts, FILES.files, FILES.citation, FILES.zenodo];
  const own = Object.values(FILES).filter((name) => name !== FILES.checksums && !absent.includes(name));
  const files = new Map<string, string | null>(own.map((name) => [name, null]));
  for (const entry of entries.filter(({ storage }) => storage === "copy")) {
    files.set(archivePath(entry), entry.id);
    for (const name of entry.license.shipped) files.set(licensePath(entry, name), entry.shard ? null : entry.id);
  }
  return files;
}

export async function checksumOf(path: string): Promise<string> {
  requireRegular(path);
  return sha256OfChunks(sliceOf(path));
}

/** Throws unless these files of a version are regular, and are as they were published. */
export async function requireIntact(folder: string, paths: string[]): Promise<void> {
  const checksums = existsSync(join(folder, FILES.checksums)) ? await readChecksums(folder) : new Map<string, string>();
  for (const path of paths) {
    if (existsSync(join(folder, path))) requireRegularBelow(folder, path, MAX_CHECKED_BYTES);
    if (!existsSync(join(folder, path)) || checksums.get(path) !== (await checksumOf(join(folder, path))))
      throw new SkillcorpusError(
        `${join(folder, path)} is missing or altered. Restore that version; \`skillcorpus verify\` lists its faults.`,
      );
  }
}

/** In the form that `sha256sum -c` reads. */
export function formatChecksums(checksums: Map<string, string>): string {
  return [...checksums]
    .sort(([a], [b]) => compareText(a, b))
    .map(([path, checksum]) => `${checksum}  ${path}\n`)
    .join("");
}

export async function readChecksums(folder: string): Promise<Map<string, string>> {
  const text = await readText(join(folder, FILES.checksums));
  return new Map(
    [...text.matchAll(/^([0-9a-f]{64}) {2}(.+)$/gm)].map(([, checksum = "", path = ""]) => [path, checksum]),
  );
}
