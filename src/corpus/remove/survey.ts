import type { Cache } from "../../crawl/database/state/cache.js";
import { coveredTexts, findRemovedTextInEntry } from "../../format/removals/removed-text.js";
import type { Entry } from "../../format/schema.js";
import type { Version } from "../../format/version.js";
import { isRepetition } from "../../rules/provenance/provenance.js";
import type { RemovedTextMatch, Rulings } from "../../rules/rulings/rulings.js";
import { measureImpact, type RemovalImpact } from "./impact.js";
import type { Receipt, Resemblance } from "./receipt.js";

export interface RequestSurvey extends Pick<Receipt, "holders" | "nearMisses"> {
  /** It also covers the texts that were found to hold or repeat the request's. */
  rulings: Rulings;
  impacts: RemovalImpact[];
}

/** Finds all that one request covers in a corpus, and changes nothing. */
export async function surveyRequest(
  key: string,
  before: Rulings,
  versions: Version[],
  cache: Cache,
): Promise<RequestSurvey> {
  const found = new Map<Version, Found[]>();
  const own = before.only(key);
  for (const version of versions) found.set(version, await matchesInVersion(version, own, cache));
  const all = [...found.values()].flat();
  const rulings = before.covering(coveredTexts(all)).coveringDuplicates(() => cache.blobs.fingerprints());

  const impacts: RemovalImpact[] = [];
  for (const [version, matches] of found) {
    const holders = new Map(matches.filter(({ isCertain }) => isCertain).map(({ entry, as }) => [entry.id, as]));
    impacts.push(await measureImpact(version, rulings.only(key), holders));
  }
  return {
    rulings,
    impacts,
    holders: resemblances(all.filter(({ isCertain }) => isCertain)),
    nearMisses: resemblances(all.filter(({ isCertain }) => !isCertain)),
  };
}

type Found = RemovedTextMatch & { entry: Entry };

/** Looks for the request's texts in every entry that it does not name. */
async function matchesInVersion(version: Version, rulings: Rulings, cache: Cache): Promise<Found[]> {
  const found: Found[] = [];
  for (const entry of version.manifest.entries.filter(
    (each) => !rulings.modeFor(each) || isOnlyRevision(each, rulings),
  )) {
    const matches = await findRemovedTextInEntry(version, entry, rulings, (blob) => cache.blobs.content(blob));
    found.push(...matches.map((match) => ({ ...match, entry })));
  }
  return found;
}

/** A revision is a pointer in any case, and goes altogether if it holds most of the text. */
function isOnlyRevision(entry: Entry, rulings: Rulings): boolean {
  return !isRepetition(entry.provenance) && !rulings.modeFor({ ...entry, provenance: undefined });
}

/** A file is listed once, however many versions hold it. */
function resemblances(found: Found[]): Resemblance[] {
  const byFile = new Map(found.map((each) => [`${each.entry.id}/${each.path}`, each]));
  return [...byFile.values()].map(({ entry: { id, repository }, path, share }) => ({
    id,
    repository,
    path,
    share: Number(share.toFixed(2)),
  }));
}
