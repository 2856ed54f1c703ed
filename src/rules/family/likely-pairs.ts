import { mix } from "../skill/fingerprint.js";
import { IS_LITTLE_ENDIAN } from "../skill/scripts.js";
import { isIdentifier, LAST_PLAIN_BLOCK, type Outline } from "./outline.js";
import type { AnchorCounts } from "./resemblance.js";

const ANCHOR_KEYS = 10;
const BLOCK_KEYS = 8;
const KEYS = ANCHOR_KEYS + BLOCK_KEYS + 2;
const BLOCKS_A_KEY = 4;
const NO_KEY = 0;
/** A key that more works share than this comes from a template or a common tool, and does not tell them apart. */
const MAX_SHARING = 40;
/** A work is compared with this many others at most, which keeps the cost linear. */
const MAX_PARTNERS = 8;
/** One shared key is enough for a comparison only if this few works have it. */
const RARELY_SHARED = 6;

/** Finds the pairs of works that are worth comparing, as those that share rare keys. Works are numbered from zero. */
export class LikelyPairs {
  /** The keys of one kind lie together, in the order of the works. */
  readonly #keys: Uint32Array;

  constructor(private readonly size: number) {
    this.#keys = new Uint32Array(KEYS * size);
  }

  add(work: number, outline: Outline, folder: number, counts: AnchorCounts): void {
    const keys = [...anchorKeys(outline, counts), ...blockKeys(outline.blocks), outline.name, folder];
    for (const [kind, key] of keys.entries()) this.#keys[kind * this.size + work] = key;
  }

  /** Yields each work with its likeliest partners. A pair may come twice. This uses up the keys. */
  *partners(): Generator<[work: number, partners: number[]]> {
    const { size } = this;
    const next = this.#keys;
    for (let kind = 0; kind < KEYS; kind++) intoRings(next.subarray(kind * size, (kind + 1) * size));
    const shared = new Uint8Array(size);
    for (let work = 0; work < size; work++) {
      const met: number[] = [];
      for (let kind = 0; kind < KEYS; kind++) countRing(next.subarray(kind * size), work, shared, met);
      const likely = met.filter((other) => (shared[other] as number) > 1);
      likely.sort((a, b) => (shared[b] as number) - (shared[a] as number) || a - b);
      for (const other of met) shared[other] = 0;
      if (likely.length > 0) yield [work, likely.slice(0, MAX_PARTNERS)];
    }
  }
}

/** Replaces each key by the number of the next work that has it, so that such works form a ring. */
function intoRings(keys: Uint32Array): void {
  // Each number holds a key in its upper half and a work in its lower, so that one sort brings equal keys together.
  const packed = new BigUint64Array(keys.length);
  const halves = new Uint32Array(packed.buffer);
  const [upper, lower] = IS_LITTLE_ENDIAN ? [1, 0] : [0, 1];
  for (const [work, key] of keys.entries()) {
    halves[2 * work + upper] = key;
    halves[2 * work + lower] = work;
  }
  packed.sort();
  const keyAt = (at: number): number | undefined => halves[2 * at + upper];
  const workAt = (at: number): number => halves[2 * at + lower] as number;
  for (let start = 0, end = 0; start < keys.length; start = end) {
    while (keyAt(end) === keyAt(start)) end++;
    const isTelling = keyAt(start) !== NO_KEY && end - start <= MAX_SHARING;
    for (let at = start; at < end; at++)
      keys[workAt(at)] = workAt(isTelling ? start + ((at + 1 - start) % (end - start)) : at);
  }
}

function countRing(next: Uint32Array, work: number, shared: Uint8Array, met: number[]): void {
  if (next[work] === work) return;
  const ring: number[] = [];
  for (let other = next[work] as number; other !== work; other = next[other] as number) ring.push(other);
  for (const other of ring) {
    if (shared[other] === 0) met.push(other);
    shared[other] = (shared[other] as number) + (ring.length < RARELY_SHARED ? 2 : 1);
  }
}

/** Each key is the rarest anchor in one part of the hashes. An anchor that only one text holds can link nothing. */
function anchorKeys({ anchors }: Outline, counts: AnchorCounts): number[] {
  const keys = new Array<number>(ANCHOR_KEYS).fill(NO_KEY);
  const rarity = (anchor: number): number => counts.of(anchor) * (isIdentifier(anchor) ? 1 : 4);
  for (const anchor of anchors) {
    const kind = (anchor >>> 1) % ANCHOR_KEYS;
    const held = keys[kind] as number;
    if (counts.of(anchor) > 1 && (held === NO_KEY || rarity(anchor) < rarity(held))) keys[kind] = anchor;
  }
  return keys;
}

/** The keys are a MinHash of the short runs of blocks. */
function blockKeys(blocks: Uint8Array): number[] {
  const keys = new Array<number>(BLOCK_KEYS).fill(NO_KEY);
  let run = 0;
  for (const block of blocks.filter((each) => each > LAST_PLAIN_BLOCK || blocks.length < 8 * BLOCKS_A_KEY)) {
    run = (run << 8) | block;
    const hash = mix(run) >>> 0;
    const kind = hash % BLOCK_KEYS;
    if (keys[kind] === NO_KEY || hash < (keys[kind] as number)) keys[kind] = hash;
  }
  return keys;
}
