import { unique } from "../../support/collections.js";
import type { Outline } from "../graph/outline.js";
import { decodeOutline } from "../graph/outline.js";
import { AnchorCounts, resemblanceOf } from "../graph/resemblance.js";
import { hashesIn, SAMPLE_LENGTH } from "../skill/fingerprint.js";
import type { Measurement } from "../skill/measure.js";

/** `none` is for terms that are absent, unclear or were not read. */
export const INDEXED_TERMS = ["open", "closed", "none"] as const;

/** Where a skill was published, and under which terms. */
export interface Publication {
  host: string;
  repository: string;
  path: string;
  /** When it was first committed, as an ISO time. */
  since: string | null;
  terms: (typeof INDEXED_TERMS)[number];
  spdx: string | null;
}

/** One skill in all its versions, as an index holds it. Nothing here can give a word of the text back. */
export interface IndexedWork extends Publication {
  language: string;
  /** The `nameHash` of its name. */
  name: number;
  /** Every shingle of every version whose hash is at most this has its key in `keys`. */
  limit: number;
  keys: Buffer;
  outlines: Buffer[];
}

export type IndexedText = Pick<Measurement, "sample" | "outline">;

/** A key is the end of a hash. Among a million keys, chance matches are common, but they fall on different works. */
export const KEY_BYTES = 3;
export const KEY_MASK = 2 ** (8 * KEY_BYTES) - 1;
const MAX_OUTLINES = 4;
/** A translation of one version still matches the outline of another that has this share of its blocks. */
const ALIKE_BLOCKS = 0.7;

/** Sums up the versions of a skill, which come newest first. Returns null if none of them has a text. */
export function indexedWorkOf(publication: Publication, versions: IndexedText[]): IndexedWork | null {
  const samples = versions.map(({ sample }) => hashesIn(sample));
  const outlines = distinctOutlines(versions.flatMap(({ outline }) => (outline ? Buffer.from(outline, "base64") : [])));
  const newest = outlines[0] && decodeOutline(outlines[0]);
  const limit = samples.reduce((least, sample) => Math.min(least, sample[SAMPLE_LENGTH - 1] ?? least), 2 ** 32 - 1);
  const sampled = unique(samples.flat().flatMap((hash) => (hash <= limit ? hash & KEY_MASK : [])));
  if (!newest || sampled.length === 0) return null;
  const keys = Buffer.alloc(KEY_BYTES * sampled.length);
  for (const [at, key] of sampled.sort((a, b) => a - b).entries()) keys.writeUIntLE(key, KEY_BYTES * at, KEY_BYTES);
  return { ...publication, language: newest.language, name: newest.name, limit, keys, outlines };
}

/** Keeps the newest outline, and a few older ones that are unlike those kept, spread over the skill's history. */
function distinctOutlines(stored: Buffer[]): Buffer[] {
  const counts = new AnchorCounts(0);
  const kept = new Map<Buffer, Outline>();
  for (const bytes of stored) {
    const outline = decodeOutline(bytes) as Outline;
    const isAlike = (other: Outline): boolean => resemblanceOf(outline, other, counts).blocks >= ALIKE_BLOCKS;
    if (![...kept.values()].some(isAlike)) kept.set(bytes, outline);
  }
  return [...kept.keys()].filter((_, at) => at % Math.ceil(kept.size / MAX_OUTLINES) === 0);
}
