import { append } from "../../support/collections.js";
import { FINGERPRINT_LENGTH, type Fingerprint, similarity } from "../skill/fingerprint.js";

/** A little under 0.8, so that the estimate's error rarely lets a pair above 0.8 through. */
export const DUPLICATE_SIMILARITY = 0.78;
const BAND_ROWS = 8;
/** Bounds the work in a bucket that thousands of look-alike templates fall into. */
const MAX_COMPARISONS = 64;

export function areDuplicates(a: Fingerprint | null, b: Fingerprint | null): boolean {
  return a !== null && b !== null && similarity(a, b) >= DUPLICATE_SIMILARITY;
}

export const LSH_BANDS = FINGERPRINT_LENGTH / BAND_ROWS;
/** The key of a text that has no fingerprint. */
const NO_KEY = 0;

/** Fingerprints by number, of which only one band at a time need be in memory. */
export interface FingerprintStore {
  at: (number: number) => Fingerprint | null;
  /** `bandKey` of every text. */
  keysOf: (band: number) => Uint32Array;
}

export function lshKey(print: Fingerprint | null, band: number): number {
  if (!print) return NO_KEY;
  let key = 0;
  for (let row = band * BAND_ROWS; row < (band + 1) * BAND_ROWS; row++)
    key = Math.imul(key ^ (print[row] ?? 0), 0x9e3779b1) ^ (key >>> 15);
  return key >>> 0 || 1;
}

/** Groups of exact and near duplicates among numbered texts. A group is named by its least number. */
export class Groups {
  #parents = new Int32Array(0);

  of(text: number): number {
    let root = text;
    while (this.#parents[root] !== root) root = this.#parents[root] ?? root;
    this.#parents[text] = root;
    return root;
  }

  /**
   * Takes in the texts that are new in the store, and returns the earlier groups that they merged into others.
   * Only texts that agree on a whole band of their fingerprints are compared, which keeps the cost linear.
   */
  extend(fingerprints: FingerprintStore, size: number): number[] {
    const known = this.#parents.length;
    const earlierParents = this.#parents;
    this.#parents = Int32Array.from({ length: size }, (_, text) => earlierParents[text] ?? text);
    const absorbed: number[] = [];
    // A hash table in flat arrays: `newest` starts each slot's chain, and `earlier` links it.
    const newest = new Int32Array(2 * size + 1);
    const earlier = new Int32Array(size);
    for (let band = 0; band < LSH_BANDS && size > known; band++) {
      const keys = fingerprints.keysOf(band);
      newest.fill(-1);
      for (let text = 0; text < size; text++) {
        const key = keys[text] ?? NO_KEY;
        if (key === NO_KEY) continue;
        const slot = key % newest.length;
        earlier[text] = newest[slot] ?? -1;
        newest[slot] = text;
        if (text >= known) this.#joinBucket(text, { keys, earlier, fingerprints }, absorbed);
      }
    }
    return absorbed.filter((group) => group < known);
  }

  /** Compares a text with the earlier ones in its LSH bucket, and notes each group that is merged into another. */
  #joinBucket(
    text: number,
    { keys, earlier, fingerprints }: { keys: Uint32Array; earlier: Int32Array; fingerprints: FingerprintStore },
    absorbed: number[],
  ): void {
    let other = earlier[text] ?? -1;
    for (let looked = 0; other >= 0 && looked < MAX_COMPARISONS; looked++) {
      const own = this.of(text);
      const theirs = keys[other] === keys[text] ? this.of(other) : own;
      if (own !== theirs && areDuplicates(fingerprints.at(text), fingerprints.at(other))) {
        this.#parents[Math.max(own, theirs)] = Math.min(own, theirs);
        absorbed.push(Math.max(own, theirs));
      }
      other = earlier[other] ?? -1;
    }
  }
}

/** A few fingerprints, each with a value, against which very many others can be held. */
export class DuplicateIndex<Value> {
  readonly #byKey = new Map<number, { print: Fingerprint; value: Value }[]>();

  add(print: Fingerprint | null, value: Value): void {
    for (let band = 0; print && band < LSH_BANDS; band++) {
      const key = lshKey(print, band);
      append(this.#byKey, key, { print, value });
    }
  }

  /** The values of the fingerprints that this one is a duplicate of. */
  matching(print: Fingerprint | null): Value[] {
    const found = new Set<Value>();
    for (let band = 0; this.#byKey.size > 0 && band < LSH_BANDS; band++) {
      for (const each of this.#byKey.get(lshKey(print, band)) ?? [])
        if (!found.has(each.value) && areDuplicates(each.print, print)) found.add(each.value);
    }
    return [...found];
  }
}
