import type { BlobStore } from "../../rules/tree-file.js";
import { chunks } from "../../support/collections.js";
import type { SingleTexts } from "./source.js";

const FILES_A_READ = 50;

/** Reads SKILL.md files from a repository, and has them measured. */
export async function readTexts(
  store: BlobStore,
  blobs: string[],
  texts: SingleTexts,
  maxBytes: number,
): Promise<void> {
  await store.prefetch?.(blobs);
  for (const chunk of chunks(blobs, FILES_A_READ)) {
    const contents = await store.read(chunk, maxBytes);
    await texts.add([...contents].map(([blob, bytes]) => ({ blob, bytes })));
    const oversize = chunk.filter((blob) => !contents.has(blob));
    for (const [blob, size] of await store.sizes(oversize)) texts.addOversize(blob, size);
  }
}
