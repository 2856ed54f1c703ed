import type { TreeFile } from "../../rules/tree-file.js";
import { GitLimitError } from "./run.js";

const RECORD_START = /^(\d{6}) \w+ ([0-9a-f]{40,64})$/;
/** A small repository can repeat one folder until it lists millions of files. No real one of this size is so alike. */
const BOMB = { files: 50_000, distinctShare: 0.01 };

/** Reads what `git ls-tree -r -z` prints. */
export function parseListing(listing: Buffer, mostFiles: number): TreeFile[] {
  const ends: number[] = [];
  for (let end = listing.indexOf(0); end >= 0; end = listing.indexOf(0, end + 1))
    if (ends.push(end) > mostFiles) throw new GitLimitError("too-many-files");
  const files = ends.flatMap((end, index) => {
    const record = listing.subarray((ends[index - 1] ?? -1) + 1, end);
    const tab = record.indexOf("\t");
    const [, mode, blob] = RECORD_START.exec(record.toString("latin1", 0, Math.max(tab, 0))) ?? [];
    return mode && blob ? { path: record.toString("utf8", tab + 1), mode, blob } : [];
  });
  if (files.length > BOMB.files && new Set(files.map(({ blob }) => blob)).size < BOMB.distinctShare * files.length)
    throw new GitLimitError("too-many-files");
  return files;
}
