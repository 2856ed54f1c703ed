import type { Coverage, Manifest, SourceKind } from "./schema.js";

export const CENSUS_FILES = { table: "census.parquet", page: "census.html", figures: "census.json" };

export interface Figures {
  files: number;
  /** Blobs. */
  distinct: number;
  /** Of exact and near duplicates. */
  groups: number;
  /** The groups with a member that nothing shows to be a copy, a revision or a translation of another owner's skill. */
  originals: number;
  /** The share of files that repeat another of their group. */
  duplicateShare: number;
  /** These files are translations of another owner's skill that the census has seen. */
  translations: number;
  /** These files have the headings of a template. */
  fromTemplates: number;
  owners: number;
  /** The share of files held by the largest owner, and by the ten largest; and the Gini coefficient of all. */
  concentration: { top1: number; top10: number; gini: number };
  /** Of the files that were read. `bins` counts files from each size up to the next. */
  sizes: { total: number; median: number; p90: number; bins: { from: number; files: number }[] };
  eligible: number;
  /** Files by the first rule that they break. */
  ineligible: Record<string, number>;
}

export interface Census extends Figures {
  version: 1;
  createdAt: string;
  sources: SourceKind[];
  /** Files without a usable text. They are also the language `unread`. */
  unread: number;
  /** Dropped on request, and in no other figure. */
  removed: number;
  /** False if a search left ranges of size unlisted, or anything could not be had. */
  complete: boolean;
  coverage: Coverage[];
  missing: Manifest["missing"];
  languages: Record<string, Figures>;
}
