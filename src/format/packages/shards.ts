// Hugging Face takes fewer than 10,000 files in a folder, and 100,000 in all. So a large version spreads its copies over
// 256 folders, and packs the licence texts of each folder's copies into one archive.

import { existsSync } from "node:fs";
import { mkdir, readFile, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { loaded, streamed } from "../../rules/package.js";
import type { StreamedFile } from "../../rules/tree-file.js";
import { REGULAR_MODE } from "../../rules/tree-file.js";
import { groupBy, memoised } from "../../support/collections.js";
import { removeAll, requireRegularBelow } from "../../support/files.js";
import type { Entry } from "../schema.js";
import { archivePath, licensePath } from "../version.js";
import { listArchive, writeArchive } from "./archive.js";

const MAX_UNSHARDED_COPIES = 9000;
const MAX_SHARD_FILES = 1_000_000;

/** Moves the copies of a draft into shards if they are too many, and returns the entries that say so. */
export async function shardIfMany(draft: string, entries: Entry[], most = MAX_UNSHARDED_COPIES): Promise<Entry[]> {
  if (entries.filter(({ storage }) => storage === "copy").length <= most) return entries;
  const sharded = entries.map((entry) => (entry.storage === "copy" ? { ...entry, shard: entry.id.slice(-2) } : entry));
  const loose = new ShippedLicenses(draft);
  for (const [shard, own] of groupBy(sharded, (entry) => entry.shard)) {
    if (!shard) continue;
    await mkdir(dirname(join(draft, archivePath(own[0]))), { recursive: true });
    await packLicenses(draft, own, (entry, name) => loose.read({ id: entry.id }, name));
    for (const entry of own) {
      await rename(join(draft, archivePath({ id: entry.id })), join(draft, archivePath(entry)));
      await removeAll(join(draft, licensePath({ id: entry.id }, "")));
    }
  }
  return sharded;
}

/** Writes the archive of one shard, with the texts of these entries alone. */
export async function packLicenses(
  draft: string,
  entries: [Entry, ...Entry[]],
  read: ShippedLicenses["read"],
): Promise<void> {
  const files: StreamedFile[] = [];
  for (const entry of entries)
    for (const name of entry.license.shipped)
      files.push(streamed({ path: `${entry.id}/${name}`, mode: REGULAR_MODE, bytes: await read(entry, name) }));
  if (files.length > 0) await writeArchive(join(draft, licensePath(entries[0], "")), files);
}

/** Reads the licence texts that a version ships, in either layout. A text that is not there is empty. */
export class ShippedLicenses {
  readonly #membersOf = memoised(async (path: string) => {
    const members = await listArchive(join(this.folder, path), MAX_SHARD_FILES);
    return new Map(members.map((member) => [member.path, member]));
  });

  constructor(private readonly folder: string) {}

  readonly read = async (entry: Pick<Entry, "id" | "shard">, name: string): Promise<Buffer> => {
    const path = licensePath(entry, name);
    if (!existsSync(join(this.folder, path))) return Buffer.alloc(0);
    requireRegularBelow(this.folder, path, entry.shard ? 2 ** 32 : 2 ** 27);
    if (!entry.shard) return readFile(join(this.folder, path));
    const member = (await this.#membersOf(path)).get(`${entry.id}/${name}`);
    return Buffer.from(member ? (await loaded(member)).bytes : []);
  };
}
