import { FINGERPRINT_LENGTH, type Fingerprint, similarity } from "../skill/fingerprint.js";
import { compareText } from "../support/collections.js";

/** A little under 0.8, so that the estimate's error rarely lets a pair above 0.8 through. */
export const COPY_SIMILARITY = 0.78;
const BAND_ROWS = 8;
/** Bounds the work in a bucket that thousands of look-alike templates fall into. */
const MAX_COMPARISONS = 64;

export function areCopies(a: Fingerprint | null, b: Fingerprint | null): boolean {
  return a !== null && b !== null && similarity(a, b) >= COPY_SIMILARITY;
}

/**
 * Gives each blob the name of its group of exact and near copies: the least blob id in it.
 * Only blobs that agree on a whole band of their fingerprints are compared, which keeps the cost linear.
 */
export function groupCopies(fingerprints: ReadonlyMap<string, Fingerprint | null>): Map<string, string> {
  const blobs = [...fingerprints.keys()].sort(compareText);
  const prints = blobs.map((blob) => fingerprints.get(blob) ?? null);
  const sets = new DisjointSets(blobs.length);
  for (let start = 0; start < FINGERPRINT_LENGTH; start += BAND_ROWS) {
    const buckets = new Map<number, number[] | number>();
    for (const [index, print] of prints.entries()) {
      if (!print) continue;
      const key = bandKey(print, start);
      const held = buckets.get(key);
      if (held === undefined) {
        buckets.set(key, index);
        continue;
      }
      const bucket = typeof held === "number" ? [held] : held;
      for (const other of bucket.slice(-MAX_COMPARISONS)) {
        if (sets.find(other) !== sets.find(index) && areCopies(print, prints[other] ?? null)) sets.join(index, other);
      }
      bucket.push(index);
      buckets.set(key, bucket);
    }
  }
  return new Map(blobs.map((blob, index) => [blob, blobs[sets.find(index)] ?? blob]));
}

function bandKey(print: Fingerprint, start: number): number {
  let key = 0;
  for (let row = start; row < start + BAND_ROWS; row++)
    key = Math.imul(key ^ (print[row] ?? 0), 0x9e3779b1) ^ (key >>> 15);
  return key >> 1;
}

class DisjointSets {
  readonly #parents: Int32Array;

  constructor(size: number) {
    this.#parents = Int32Array.from({ length: size }, (_, index) => index);
  }

  find(member: number): number {
    let root = member;
    while (this.#parents[root] !== root) root = this.#parents[root] ?? root;
    this.#parents[member] = root;
    return root;
  }

  join(a: number, b: number): void {
    const [rootA, rootB] = [this.find(a), this.find(b)];
    this.#parents[Math.max(rootA, rootB)] = Math.min(rootA, rootB);
  }
}
