import { sum, Tally } from "../../support/collections.js";

/** A text's distinct five-word sequences, as sorted hashes. */
export type Shingles = Int32Array;

export const MIN_CONTAINED_SHARE = 0.8;

const PROBES = 32;

interface Text<Item> {
  item: Item;
  shingles: Shingles;
}

/**
 * Every pair in which the first is mostly contained in the second, by exact count. An item may have several spellings.
 *
 * This is prefix filtering. A text that is 80 % contained in another lacks at most a fifth of its shingles there, so the
 * other holds at least `PROBES` of its rarest fifth plus `PROBES`. Boilerplate is common, and so is rarely looked up.
 */
export function findContained<Item>(texts: Text<Item>[]): [inner: Item, outer: Item][] {
  const holders = new ShingleHolders(texts.map(({ shingles }) => shingles));
  const pairs: [inner: number, outer: number][] = [];
  for (const [inner, { item, shingles }] of texts.entries()) {
    const needed = Math.ceil(MIN_CONTAINED_SHARE * shingles.length);
    const probes = Math.min(PROBES, needed);
    for (const [outer, hits] of holders.ofRarest(shingles, shingles.length - needed + probes)) {
      const other = texts[outer] as Text<Item>;
      if (other.item !== item && hits >= probes && common(shingles, other.shingles) >= needed)
        pairs.push([inner, outer]);
    }
  }
  pairs.sort(([innerA, outerA], [innerB, outerB]) => outerA - outerB || innerA - innerB);
  return pairs.map((pair) => pair.map((at) => texts[at]?.item) as [Item, Item]);
}

/** Which texts hold each shingle, as one sorted array of shingle and text number packed together. */
class ShingleHolders {
  readonly #packed: Float64Array;
  readonly #texts: number;

  constructor(texts: Shingles[]) {
    this.#texts = texts.length;
    this.#packed = new Float64Array(sum(texts.map(({ length }) => length)));
    let at = 0;
    for (const [text, shingles] of texts.entries())
      for (const shingle of shingles) this.#packed[at++] = this.#firstOf(shingle) + text;
    this.#packed.sort();
  }

  /** How many of the `count` rarest of these shingles each text holds. */
  ofRarest(shingles: Shingles, count: number): Tally<number> {
    const spans = Array.from(shingles, (shingle) => {
      const first = this.#firstOf(shingle);
      return { first, start: this.#indexOf(first), end: this.#indexOf(first + this.#texts) };
    });
    const shared = spans
      .filter(({ start, end }) => end - start > 1)
      .sort((a, b) => a.end - a.start - (b.end - b.start));
    const hits = new Tally<number>();
    for (const { first, start, end } of shared.slice(0, Math.max(0, count - (spans.length - shared.length))))
      for (const packed of this.#packed.subarray(start, end)) hits.add(packed - first);
    return hits;
  }

  #firstOf(shingle: number): number {
    return (shingle >>> 0) * this.#texts;
  }

  #indexOf(packed: number): number {
    let low = 0;
    let high = this.#packed.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#packed[middle] as number) < packed) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function common(a: Shingles, b: Shingles): number {
  let both = 0;
  let inB = 0;
  for (const hash of a) {
    while (inB < b.length && (b[inB] as number) < hash) inB++;
    if (b[inB] === hash) both++;
  }
  return both;
}
