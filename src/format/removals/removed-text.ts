import { posix } from "node:path";
import { identityOf, type RepositoryIdentity } from "../../rules/identity.js";
import { isBinary, loaded, type PackageFile, streamed } from "../../rules/package.js";
import type { CoveredText, RemovalPolicy } from "../../rules/removal/policy.js";
import { type RemovalRequest, strictest } from "../../rules/removal/request.js";
import { MIN_CONTAINED_SHARE } from "../../rules/select/contained.js";
import { shinglesOf } from "../../rules/skill/fingerprint.js";
import { REGULAR_MODE, type StreamedFile } from "../../rules/tree-file.js";
import { decode } from "../../support/decode.js";
import { blobId } from "../../support/hash.js";
import { readStoredCopy } from "../packages/archive.js";
import type { Entry } from "../schema.js";
import type { Version } from "../version.js";

/** A file of a package that holds text which was removed on request. */
export interface RemovedTextMatch extends Pick<RemovalRequest, "key" | "as"> {
  path: string;
  /** Null where the request names the file's place, which says nothing of the same bytes elsewhere. */
  blob: string | null;
  /** How much of the removed text it holds. */
  share: number;
  /** Otherwise it is a near miss, for the curator to judge. */
  isCertain: boolean;
}

const NEAR_MISS_SHARE = 0.4;
/** No SKILL.md comes near this size. */
const MAX_COMPARED_BYTES = 4 * 1024 * 1024;

/** Looks for removed entries' texts in every file of a package, whatever it is called. `skill` says where the package lies. */
export async function findRemovedText(
  files: StreamedFile[],
  skill: RepositoryIdentity & { path: string; blob: string | undefined },
  policy: RemovalPolicy,
): Promise<RemovedTextMatch[]> {
  if (policy.requests.length === 0) return [];
  const matches: RemovedTextMatch[] = [];
  for (const file of files) {
    const { path } = file;
    const place = { ...identityOf(skill), path: posix.join(posix.dirname(skill.path), path) };
    const naming = strictest(policy.requestsNaming({ ...place, blob: skill.blob }));
    if (naming) matches.push({ path, blob: null, key: naming.key, as: naming.as, share: 1, isCertain: true });
    if (file.size > 0 && file.size <= MAX_COMPARED_BYTES) matches.push(...matchesIn(await loaded(file), policy));
  }
  return matches;
}

/** Looks in an entry's stored copy, or else in its SKILL.md if the cache has that. */
export async function findRemovedTextInEntry(
  version: Version,
  entry: Entry,
  policy: RemovalPolicy,
  cachedText: (blob: string) => Uint8Array | undefined,
): Promise<RemovedTextMatch[]> {
  if (policy.requests.length === 0) return [];
  const stored = entry.storage === "copy" ? await readStoredCopy(version, entry) : "absent";
  if (typeof stored !== "string") return findRemovedText(stored, entry, policy);
  const bytes = cachedText(entry.blob);
  if (!bytes) return [];
  return findRemovedText([streamed({ path: posix.basename(entry.path), mode: REGULAR_MODE, bytes })], entry, policy);
}

/** The files that certainly hold a removed text, as texts that the request now covers too. */
export function coveredTexts(matches: RemovedTextMatch[]): CoveredText[] {
  return matches.flatMap(({ blob, key, isCertain }) =>
    blob && isCertain ? { blob, fingerprint: null, request: key } : [],
  );
}

/** With only a version's list of hashes, exact copies are all that can be recognised. */
export async function holdsDroppedText(files: StreamedFile[], policy: RemovalPolicy): Promise<boolean> {
  if (!policy.dropsAnything) return false;
  for (const file of files.filter(({ size }) => size <= MAX_COMPARED_BYTES))
    if (policy.dropsText(blobId((await loaded(file)).bytes))) return true;
  return false;
}

function matchesIn({ path, bytes }: PackageFile, policy: RemovalPolicy): RemovedTextMatch[] {
  const blob = blobId(bytes);
  const exact = policy.requestForText(blob);
  const shares = exact ? new Map([[exact, 1]]) : sharesIn(bytes, policy);
  return [...shares]
    .filter(([, share]) => share >= NEAR_MISS_SHARE)
    .map(([{ key, as }, share]) => ({ path, blob, key, as, share, isCertain: share >= MIN_CONTAINED_SHARE }));
}

function sharesIn(bytes: Uint8Array, policy: RemovalPolicy): Map<RemovalRequest, number> {
  if (policy.texts.size === 0 || isBinary(bytes)) return new Map();
  return policy.sharesIn(shinglesOf(decode(bytes).text));
}
