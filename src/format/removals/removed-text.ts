import { posix } from "node:path";
import type { RepositoryIdentity } from "../../rules/identity.js";
import { loaded, type StreamedFile, streamed } from "../../rules/package.js";
import { MIN_CONTAINED_SHARE } from "../../rules/select/contained.js";
import { shinglesOf } from "../../rules/skill/fingerprint.js";
import { REGULAR_MODE } from "../../rules/tree-file.js";
import { decode } from "../../support/decode.js";
import { blobId } from "../../support/hash.js";
import { readStoredCopy } from "../packages/archive.js";
import type { Entry } from "../schema.js";
import type { Version } from "../version.js";
import { blobKey, type RemovalList } from "./list.js";
import type { Removal, Removals } from "./removals.js";

/** A file of a package that holds text which was removed on request. */
export interface RemovedTextMatch extends Pick<Removal, "key" | "as"> {
  path: string;
  blob: string;
  /** Of the removed text. */
  share: number;
  /** Otherwise it is a near miss, for the curator to judge. */
  isCertain: boolean;
}

const NEAR_MISS_SHARE = 0.4;
/** Larger than any SKILL.md by far. */
const MAX_COMPARED_BYTES = 4 * 1024 * 1024;

/** Looks for removed entries' texts in every file of a package, whatever it is called. `skill` says where the package lies. */
export async function findRemovedText(
  files: StreamedFile[],
  skill: RepositoryIdentity & { path: string },
  removals: Removals,
): Promise<RemovedTextMatch[]> {
  const traces: RemovedTextMatch[] = [];
  for (const file of removals.all.length > 0 ? files : []) {
    const { path } = file;
    const bytes = file.size <= MAX_COMPARED_BYTES ? (await loaded(file)).bytes : new Uint8Array();
    const blob = bytes.length > 0 ? blobId(bytes) : "";
    const byPlace = removals.covering({ ...skill, id: undefined, path: posix.join(posix.dirname(skill.path), path) });
    // That a request names this place says nothing of the same bytes elsewhere.
    if (byPlace) traces.push({ path, blob: "", key: byPlace.key, as: byPlace.as, share: 1, isCertain: true });
    const exact = removals.coveringText(blob);
    const shares = exact ? new Map([[exact, 1]]) : sharesIn(bytes, removals);
    for (const [{ key, as }, share] of shares)
      if (share >= NEAR_MISS_SHARE)
        traces.push({ path, blob, key, as, share, isCertain: share >= MIN_CONTAINED_SHARE });
  }
  return traces;
}

/** In an entry's stored copy, or else in its SKILL.md if the cache has that. */
export async function findRemovedTextInEntry(
  version: Version,
  entry: Entry,
  removals: Removals,
  cachedText: (blob: string) => Uint8Array | undefined,
): Promise<RemovedTextMatch[]> {
  if (removals.all.length === 0) return [];
  const stored = entry.storage === "copy" ? await readStoredCopy(version, entry) : "absent";
  if (typeof stored !== "string") return findRemovedText(stored, entry, removals);
  const bytes = cachedText(entry.blob);
  return bytes
    ? findRemovedText([streamed({ path: posix.basename(entry.path), mode: REGULAR_MODE, bytes })], entry, removals)
    : [];
}

function sharesIn(bytes: Uint8Array, removals: Removals): Map<Removal, number> {
  // UTF-16 has zeros too, but in every other byte.
  const isBinary = Buffer.from(bytes.subarray(0, 4096)).includes("\0\0\0");
  if (removals.texts().size === 0 || isBinary) return new Map();
  return removals.sharesIn(shinglesOf(decode(bytes).text));
}

/** With only a version's list of hashes, exact copies are all that can be recognised. */
export async function holdsListedText(read: () => Promise<StreamedFile[] | null>, list: RemovalList): Promise<boolean> {
  for (const file of list.dropsAnything ? ((await read()) ?? []) : []) {
    if (file.size <= MAX_COMPARED_BYTES && list.modeOfKeys([blobKey(blobId((await loaded(file)).bytes))]) === "drop")
      return true;
  }
  return false;
}
