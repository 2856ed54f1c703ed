import { type Manifest, SCHEMA_VERSION } from "../../format/schema.js";
import { datasetVersionOf } from "../../format/version.js";
import { RULES_VERSION } from "../../rules/skill/measure.js";
import { UsageError } from "../../support/errors.js";
import { TOOL } from "../../support/package-files.js";
import { curationDigest, recordedSettings, type Settings } from "../settings.js";
import type { SearchCoverage } from "../sources/source.js";

type Results = Pick<
  Manifest,
  "createdAt" | "funnel" | "removed" | "unseen" | "missing" | "corrections" | "exclusions" | "entries"
> &
  Pick<NonNullable<Manifest["base"]>, "changes"> &
  SearchCoverage & { deadPins: string[]; heads: string | undefined; references: string | undefined };

export function manifestOf(settings: Settings, results: Results): Manifest {
  const { base, refresh } = settings;
  const { createdAt, maxHits, coverage, deadPins, funnel, removed, unseen, missing, entries } = results;
  return {
    schemaVersion: SCHEMA_VERSION,
    name: settings.name,
    revision: 1,
    datasetVersion: datasetVersionOf({ name: settings.name, revision: 1 }),
    createdAt,
    tool: TOOL,
    rulesVersion: RULES_VERSION,
    about: settings.about,
    settings: recordedSettings(settings, maxHits),
    inputs: { curation: curationDigest(settings), heads: results.heads, references: results.references },
    base: base && {
      name: base.manifest.name,
      revision: base.manifest.revision,
      deadPins,
      changes: results.changes,
      refreshed: refresh || undefined,
    },
    coverage,
    funnel,
    removed,
    unseen,
    missing,
    reviews: settings.reviews.length > 0 ? settings.reviews : undefined,
    corrections: results.corrections,
    exclusions: results.exclusions,
    entries,
    tombstones: [],
  };
}

/** Now, or the time in SOURCE_DATE_EPOCH for a build that can be repeated byte for byte. */
export function buildTime({ SOURCE_DATE_EPOCH: epoch }: NodeJS.ProcessEnv): string {
  if (epoch && !/^\d{1,11}$/.test(epoch)) throw new UsageError("SOURCE_DATE_EPOCH must be a whole number of seconds.");
  return new Date(epoch ? Number(epoch) * 1000 : Date.now()).toISOString();
}
