import type { BlobStore } from "../../rules/tree-file.js";
import { chunks, unique } from "../../support/collections.js";
import { inParallel } from "../../support/tasks.js";
import type { SingleTexts } from "./source.js";

const FILES_A_READ = 50;

export async function lackingAmong(blobs: string[], texts: SingleTexts): Promise<string[]> {
  const lacking: string[] = [];
  for (const blob of unique(blobs)) if (await texts.lacks(blob)) lacking.push(blob);
  return lacking;
}

/** Hands SKILL.md files from git to be measured. */
export async function readTexts(
  repository: BlobStore,
  blobs: string[],
  texts: SingleTexts,
  maxBytes: number,
): Promise<void> {
  const sizes = await repository.load(blobs);
  for (const chunk of chunks(blobs, FILES_A_READ)) {
    const contents = await repository.read(chunk, maxBytes);
    await inParallel(chunk, FILES_A_READ, async (blob) => {
      const bytes = contents.get(blob);
      if (bytes) await texts.add(blob, bytes);
      else texts.addOversize(blob, sizes.get(blob) ?? 0);
    });
  }
}
