import { posix } from "node:path";
import { MIN_CONTAINED_SHARE } from "../../rules/graph/contained.js";
import { identityOf, type RepositoryIdentity } from "../../rules/identity.js";
import { isBinary, loaded, type PackageFile, streamed } from "../../rules/package.js";
import { type RemovalRequest, strictest } from "../../rules/rulings/ruling.js";
import type { CoveredText, RemovedTextMatch, Rulings } from "../../rules/rulings/rulings.js";
import { REGULAR_MODE, type StreamedFile } from "../../rules/tree-file.js";
import { oncePerObject } from "../../support/collections.js";
import { decode } from "../../support/decode.js";
import { blobId } from "../../support/hash.js";
import { yieldToEventLoop } from "../../support/tasks.js";
import { readStoredCopy } from "../packages/archive.js";
import type { Entry } from "../schema.js";
import type { Version } from "../version.js";

const NEAR_MISS_SHARE = 0.4;
/** No SKILL.md comes near this size. */
const MAX_COMPARED_BYTES = 4 * 1024 * 1024;

/** Looks for removed entries' texts in every file of a package, whatever it is called. `skill` says where the package lies. */
export async function findRemovedText(
  files: StreamedFile[],
  skill: RepositoryIdentity & { path: string; blob: string | undefined },
  rulings: Rulings,
): Promise<RemovedTextMatch[]> {
  if (rulings.requests.length === 0) return [];
  const matches: RemovedTextMatch[] = [];
  for (const file of files) {
    const { path } = file;
    const place = { ...identityOf(skill), path: posix.join(posix.dirname(skill.path), path) };
    const naming = strictest(rulings.requestsNaming({ ...place, blob: skill.blob }));
    if (naming) matches.push({ path, blob: null, key: naming.key, as: naming.as, share: 1, isCertain: true });
    if (file.size > 0 && file.size <= MAX_COMPARED_BYTES) matches.push(...matchesIn(await loaded(file), rulings));
  }
  return matches;
}

/** Looks in an entry's stored copy, or else in its SKILL.md if the cache has that. */
export async function findRemovedTextInEntry(
  version: Version,
  entry: Entry,
  rulings: Rulings,
  cachedText: (blob: string) => Uint8Array | undefined,
): Promise<RemovedTextMatch[]> {
  if (rulings.requests.length === 0) return [];
  await yieldToEventLoop(undefined);
  const stored = entry.storage === "copy" ? await readStoredCopy(version, entry) : "absent";
  if (typeof stored !== "string") return findRemovedText(stored, entry, rulings);
  const bytes = cachedText(entry.blob);
  if (!bytes) return [];
  return findRemovedText([streamed({ path: posix.basename(entry.path), mode: REGULAR_MODE, bytes })], entry, rulings);
}

/** The files that certainly hold a removed text, as texts that the request now covers too. */
export function coveredTexts(matches: RemovedTextMatch[]): CoveredText[] {
  return matches.flatMap(({ blob, key, isCertain }) =>
    blob && isCertain ? { blob, fingerprint: null, request: key } : [],
  );
}

/** With only a version's list of hashes, exact copies are all that can be recognised. */
export async function holdsDroppedText(files: StreamedFile[], rulings: Rulings): Promise<boolean> {
  if (!rulings.dropsAnything) return false;
  for (const file of files.filter(({ size }) => size <= MAX_COMPARED_BYTES))
    if (rulings.dropsText(blobId((await loaded(file)).bytes))) return true;
  return false;
}

function matchesIn({ path, bytes }: PackageFile, rulings: Rulings): RemovedTextMatch[] {
  const blob = blobId(bytes);
  const exact = rulings.requestForText(blob);
  const shares = exact ? new Map([[exact, 1]]) : sharesIn({ blob, bytes }, rulings);
  return [...shares]
    .filter(([, share]) => share >= NEAR_MISS_SHARE)
    .map(([{ key, as }, share]) => ({ path, blob, key, as, share, isCertain: share >= MIN_CONTAINED_SHARE }));
}

/** Most files hold nothing, and are in one version after another. */
const cleanUnder = oncePerObject((_: Rulings) => new Set<string>());

function sharesIn({ blob, bytes }: { blob: string; bytes: Uint8Array }, rulings: Rulings): Map<RemovalRequest, number> {
  const clean = cleanUnder(rulings);
  if (rulings.texts.size === 0 || clean.has(blob) || isBinary(bytes)) return new Map();
  const shares = rulings.sharesIn(decode(bytes).text);
  if (shares.size === 0) clean.add(blob);
  return shares;
}
