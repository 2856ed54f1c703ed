import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { compareText } from "../support/collections.js";
import type { Manifest } from "./schema.js";
import { archivePath, FILES, licensePath } from "./version.js";

/** Every file that a version must hold but its checksums, with the id of the entry that it belongs to. */
export function filesOf({ entries }: Manifest): Map<string, string | null> {
  const own = Object.values(FILES).filter((name) => name !== FILES.checksums);
  const files = new Map<string, string | null>(own.map((name) => [name, null]));
  for (const { id, license } of entries.filter(({ storage }) => storage === "copy")) {
    for (const path of [archivePath(id), ...license.shipped.map((name) => licensePath(id, name))]) files.set(path, id);
  }
  return files;
}

export async function checksumOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

/** In the form that `sha256sum -c` reads. */
export function formatChecksums(checksums: Map<string, string>): string {
  return [...checksums]
    .sort(([a], [b]) => compareText(a, b))
    .map(([path, checksum]) => `${checksum}  ${path}\n`)
    .join("");
}

export async function readChecksums(folder: string): Promise<Map<string, string>> {
  const text = await readFile(join(folder, FILES.checksums), "utf8");
  return new Map(
    [...text.matchAll(/^([0-9a-f]{64}) {2}(.+)$/gm)].map(([, checksum = "", path = ""]) => [path, checksum]),
  );
}
