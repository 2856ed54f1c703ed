import { sum, Tally } from "../../support/collections.js";
import { decode } from "../../support/decode.js";
import { parseSkill } from "../skill/document.js";
import { shinglesOf } from "../skill/fingerprint.js";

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
 * Prefix filtering. A text that is 80 % contained in another lacks at most a fifth of its shingles there, so the
 * other holds at least `PROBES` of its rarest fifth plus `PROBES`. Boilerplate is common, and so is rarely looked up.
 */
export function findContained<Item>(texts: Text<Item>[]): [inner: Item, outer: Item][] {
  const holders = new ShingleHolders(texts.map(({ shingles }) => shingles));
  const pairs: [inner: number, outer: number][] = [];
  for (const [inner, { item, shingles }] of texts.entries()) {
    const needed = Math.ceil(MIN_CONTAINED_SHARE * shingles.length);
    const probes = Math.min(PROBES, needed);
    for (const [outer, hits] of holders.ofRarest(inner, shingles.length - needed + probes)) {
      const other = texts[outer] as Text<Item>;
      if (other.item !== item && hits >= probes && common(shingles, other.shingles) >= needed)
        pairs.push([inner, outer]);
    }
  }
  pairs.sort(([innerA, outerA], [innerB, outerB]) => outerA - outerB || innerA - innerB);
  return pairs.map((pair) => pair.map((at) => texts[at]?.item) as [Item, Item]);
}

/** Knows which texts hold each shingle. A run is the holders of one shingle, which lie together in one array. */
class ShingleHolders {
  readonly #holders: Int32Array;
  /** Each text's runs that have another holder too, as the run's length and start packed together. */
  readonly #sharedRuns: number[][];

  constructor(private readonly texts: Shingles[]) {
    const packed = new Float64Array(sum(texts.map(({ length }) => length)));
    let filled = 0;
    for (const [text, shingles] of texts.entries())
      for (const shingle of shingles) packed[filled++] = (shingle >>> 0) * texts.length + text;
    packed.sort();
    this.#holders = new Int32Array(packed.length);
    this.#sharedRuns = texts.map(() => []);
    for (let start = 0, end = 0; start < packed.length; start = end) {
      const first = Math.floor((packed[start] as number) / texts.length) * texts.length;
      for (; end < packed.length && (packed[end] as number) < first + texts.length; end++)
        this.#holders[end] = (packed[end] as number) - first;
      if (end - start === 1) continue;
      for (const text of this.#holders.subarray(start, end))
        this.#sharedRuns[text]?.push((end - start) * packed.length + start);
    }
  }

  /** Returns how many of a text's `count` rarest shingles each text holds. */
  ofRarest(text: number, count: number): Tally<number> {
    const runs = this.#sharedRuns[text] ?? [];
    const unshared = (this.texts[text]?.length ?? 0) - runs.length;
    const hits = new Tally<number>();
    if (unshared >= count) return hits;
    const { length } = this.#holders;
    for (const run of Float64Array.from(runs)
      .sort()
      .subarray(0, count - unshared)) {
      const start = run % length;
      for (const holder of this.#holders.subarray(start, start + Math.floor(run / length))) hits.add(holder);
    }
    return hits;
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

/** With fewer of its characters changed by converting it, a text was Simplified already. */
const TRADITIONAL_SHARE = 0.05;

let converters: Promise<((text: string) => string)[]> | undefined;

/** The shingles of a skill's body. Traditional Chinese is read as Simplified: by character, and with mainland words too. */
export async function spellingsOf(bytes: Uint8Array): Promise<Int32Array[]> {
  const { body } = parseSkill(decode(bytes).text, { frontmatterBytes: 0 });
  const han = body.replace(/\P{Script=Han}+/gu, "");
  if (han.length < 20) return [shinglesOf(body)];
  converters ??= import("opencc-js/t2cn").then(({ Converter }) =>
    (["tw", "twp"] as const).map((from) => Converter({ from, to: "cn" })),
  );
  const [byCharacter = String, byWord = String] = await converters;
  const sample = han.slice(0, 500);
  const changed = [...byCharacter(sample)].filter((character, at) => character !== sample[at]).length;
  return changed < TRADITIONAL_SHARE * sample.length
    ? [shinglesOf(body)]
    : [byCharacter, byWord].map((convert) => shinglesOf(convert(body)));
}
