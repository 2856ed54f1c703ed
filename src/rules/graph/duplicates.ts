import { append } from "../../support/collections.js";
import { FINGERPRINT_LENGTH, type Fingerprint, similarity } from "../skill/fingerprint.js";
import type { Components } from "./components.js";
import type { Outline } from "./outline.js";

/** A little under 0.8, so that the estimate's error rarely lets a pair above 0.8 through. */
const DUPLICATE_SIMILARITY = 0.78;
const BAND_ROWS = 8;
/** Bounds the work in a bucket of thousands of look-alikes. Duplicates share several bands, and the rarer ones find them. */
const MAX_COMPARISONS = 64;

export function areDuplicates(a: Fingerprint | null, b: Fingerprint | null): boolean {
  return a !== null && b !== null && similarity(a, b) >= DUPLICATE_SIMILARITY;
}

export const LSH_BANDS = FINGERPRINT_LENGTH / BAND_ROWS;
/** The key of a text that has no fingerprint. */
export const NO_KEY = 0;

export function lshKey(print: Fingerprint | null, band: number): number {
  if (!print) return NO_KEY;
  let key = 0;
  for (let row = band * BAND_ROWS; row < (band + 1) * BAND_ROWS; row++)
    key = Math.imul(key ^ (print[row] ?? 0), 0x9e3779b1) ^ (key >>> 15);
  return key >>> 0 || 1;
}

/** The fingerprints and outlines of numbered texts, and columns of keys to them. Millions do not fit in memory. */
export interface TextStore {
  readonly size: number;
  fingerprintAt: (text: number) => Fingerprint | null;
  /** The same without a copy, so the next call may overwrite it. */
  glanceAt: (text: number) => Fingerprint | null;
  outlineAt: (text: number) => Outline | null;
  /** The columns below `LSH_BANDS` hold the `lshKey` of every text. The caller may overwrite what it gets. */
  keysIn: (column: number) => Uint32Array;
  appendKeys: (column: number, keys: Uint32Array) => void;
}

/**
 * Calls `join` for the texts from `firstNew` on, each with the earlier duplicates that are not in its group yet.
 * Only texts that agree on a whole band of their fingerprints are compared, which keeps the cost linear. Each band is a step.
 */
export function* findDuplicates(
  store: TextStore,
  firstNew: number,
  groups: Components,
  join: (a: number, b: number) => void,
): Generator<number> {
  // A hash table in flat arrays: `newest` starts each slot's chain, and `earlier` links it.
  const newest = new Int32Array(2 * store.size + 1);
  const earlier = new Int32Array(store.size);
  const compareInBucket = (text: number, keys: Uint32Array): void => {
    let other = earlier[text] as number;
    for (let looked = 0; other >= 0 && looked < MAX_COMPARISONS; looked++) {
      const isApart = keys[other] === keys[text] && groups.of(other) !== groups.of(text);
      if (isApart && areDuplicates(store.fingerprintAt(text), store.glanceAt(other))) join(text, other);
      other = earlier[other] as number;
    }
  };
  for (let band = 0; band < LSH_BANDS; band++) {
    const keys = store.keysIn(band);
    newest.fill(-1);
    for (let text = 0; text < keys.length; text++) {
      if (keys[text] === NO_KEY) continue;
      const slot = (keys[text] as number) % newest.length;
      earlier[text] = newest[slot] as number;
      newest[slot] = text;
      if (text >= firstNew) compareInBucket(text, keys);
    }
    yield 0;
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
