import type { Dates } from "./provenance/first-holder.js";
import type { Fingerprint } from "./skill/fingerprint.js";
import { similarity } from "./skill/fingerprint.js";
/** What a hidden text demands of its relatives. A `disowned` text lay at a removed place, and was someone else's work. */
export const DEMANDS = ["closed", "no-grant", "removed", "disowned"] as const;

/** What is remembered of a SKILL.md whose bytes may be gone. Versions, rulings and the lock all keep texts in this shape. */
export interface KnownText {
  blob: string;
  fingerprint: Fingerprint | null;
  outline?: string | undefined;
  bytes?: number | undefined;
  /** The `ownerHash` of whoever held it, and when they first did. */
  owner?: string | undefined;
  dates?: Dates | undefined;
  demand?: (typeof DEMANDS)[number] | undefined;
}

type Wording = Pick<KnownText, "fingerprint" | "bytes">;

/** Unrelated skills share next to none of their wording. */
const ONE_WORK = { similarity: 0.08, held: 0.25, similarityIfHeld: 0.03 };

/** Whether two texts at one place are one work. A text without a fingerprint may be any. */
export function isOneWork(a: Wording, b: Wording): boolean {
  if (!a.fingerprint || !b.fingerprint) return true;
  const alike = similarity(a.fingerprint, b.fingerprint);
  const isShortened = alike >= ONE_WORK.similarityIfHeld && heldShare(alike, a.bytes, b.bytes) >= ONE_WORK.held;
  return alike >= ONE_WORK.similarity || isShortened;
}

/** Turns the similarity of two texts into the share of the shorter that the longer holds. Unknown sizes count as equal. */
export function heldShare(alike: number, bytes = 0, otherBytes = 0): number {
  const ratio = bytes && otherBytes ? Math.max(bytes, otherBytes) / Math.min(bytes, otherBytes) : 1;
  return Math.min(1, (alike * (1 + ratio)) / (1 + alike));
}

/** Adds what is newly known of a text to what was. Evidence that a text was someone else's is never forgotten. */
export function mergeTexts(known: KnownText | undefined, news: KnownText): KnownText {
  return {
    blob: news.blob,
    fingerprint: news.fingerprint ?? known?.fingerprint ?? null,
    outline: news.outline ?? known?.outline,
    bytes: news.bytes ?? known?.bytes,
    owner: news.owner ?? known?.owner,
    dates: news.dates ?? known?.dates,
    demand: known?.demand === "disowned" ? known.demand : (news.demand ?? known?.demand),
  };
}
