import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import tar from "tar-stream";
import { inPathOrder } from "../../rules/package.js";
import { modeFor, permissionsFor, type StreamedFile } from "../../rules/tree-file.js";
import { codeOf } from "../../support/errors.js";
import { requireRegularBelow, sliceOf, writeWithFolders } from "../../support/files.js";
import type { Entry } from "../schema.js";
import { archivePath } from "../version.js";
import { intactFiles, listedPackage } from "./reader.js";

const MAX_BYTES_A_HEADER = 10_240;

export function writeArchive(archive: string, files: StreamedFile[]): Promise<void> {
  return writeWithFolders(archive, toTar(files));
}

/** The same files always give the same bytes. */
export function toTar(files: StreamedFile[]): AsyncIterable<Uint8Array> {
  const pack = tar.pack();
  const fill = async (): Promise<void> => {
    for (const { path, mode, size, chunks } of inPathOrder(files)) {
      const header = { name: path, size, mode: permissionsFor(mode), mtime: new Date(0), uid: 0, gid: 0 };
      await pipeline(Readable.from(chunks()), pack.entry(header));
    }
    pack.finalize();
  };
  fill().catch((error: Error) => pack.destroy(error));
  return pack as AsyncIterable<Uint8Array>;
}

/** The package that a version stores for an entry, if it is there and matches the entry's digest. */
export async function readStoredCopy(
  { folder }: { folder: string },
  entry: Entry,
): Promise<StreamedFile[] | "absent" | "altered"> {
  try {
    requireRegularBelow(folder, archivePath(entry), mostArchiveBytes(entry));
    const listed = await listArchive(join(folder, archivePath(entry)), entry.files);
    return (await intactFiles(listedPackage(listed), entry)) ?? "altered";
  } catch (error) {
    return codeOf(error) === "ENOENT" ? "absent" : "altered";
  }
}

/** Nothing is unpacked: what an archive says about paths and links never reaches the disk from here. */
export async function listArchive(archive: string | Buffer, mostFiles: number): Promise<StreamedFile[]> {
  const isPath = typeof archive === "string";
  const extract = tar.extract();
  const files: StreamedFile[] = [];
  extract.on("entry", (header, content, next) => {
    const { name, type, mode = 0, size = 0, byteOffset } = header as typeof header & { byteOffset: number };
    files.push({
      path: name,
      mode: type === "file" ? modeFor(mode) : "irregular",
      size,
      chunks: () => (isPath ? sliceOf(archive, byteOffset, size) : [archive.subarray(byteOffset, byteOffset + size)]),
    });
    content.on("error", () => {}).resume();
    // The parser waits for ever on an entry that is no file and yet claims a size.
    const isOdd = files.length > mostFiles || !Number.isSafeInteger(size) || size < 0 || (type !== "file" && size > 0);
    next(isOdd ? new Error("the archive is not one that a build wrote") : undefined);
  });
  await pipeline(isPath ? sliceOf(archive) : [archive], extract);
  return files;
}

export function mostArchiveBytes({ packageBytes, files }: Entry): number {
  return packageBytes + (files + 2) * MAX_BYTES_A_HEADER;
}
