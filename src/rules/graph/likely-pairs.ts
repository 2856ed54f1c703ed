import { unique } from "../../support/collections.js";
import { mix } from "../skill/fingerprint.js";
import { NO_KEY } from "./duplicates.js";
import type { PlacedText } from "./links.js";
import { isIdentifier, LAST_PLAIN_BLOCK, type Outline } from "./outline.js";
import type { AnchorCounts } from "./resemblance.js";

const ANCHOR_KEYS = 10;
const BLOCK_KEYS = 8;
const WORDING_KEYS = 12;
export const KEY_KINDS = WORDING_KEYS + ANCHOR_KEYS + BLOCK_KEYS + 2;
const BLOCKS_A_KEY = 4;
/** More holders of one key are a crowd. Each of them is then paired with the crowd's representatives, and not with all. */
const MAX_SHARING = 40;
const REPRESENTATIVES = { earliest: 3, mostTypical: 3 };
/** One shared key is enough for a comparison if it is one of wording, or if this few texts have it. */
const RARELY_SHARED = 6;
const IN_CROWD = 2 ** 30;
const MAX_VOTES = 2 * KEY_KINDS;
/** This is room for 67 million texts. */
const RANK_BITS = 26;
const RANK_MASK = 2 ** RANK_BITS - 1;

export function keysOf({ outline, fingerprint, folder }: PlacedText, counts: AnchorCounts): number[] {
  const wording = Array.from({ length: WORDING_KEYS }, (_, at) =>
    fingerprint ? ((fingerprint[2 * at] as number) << 16) | (fingerprint[2 * at + 1] as number) : NO_KEY,
  );
  return [...wording, ...anchorKeys(outline, counts), ...blockKeys(outline.blocks), outline.name, folder];
}

/** Finds the pairs that are worth comparing, as those that share keys. The items are numbered from zero. */
export class LikelyPairs {
  /** For each kind of key, the next item in the ring of that key's holders, or else the number of their crowd. */
  readonly #rings: Uint32Array[] = [];
  readonly #representatives: number[][] = [];
  readonly #ranks: Uint32Array;
  readonly #votes: Uint8Array;
  readonly #sorted = new Uint32Array(KEY_KINDS * MAX_SHARING);

  constructor(private readonly earliestFirst: Uint32Array) {
    this.#votes = new Uint8Array(earliestFirst.length);
    this.#ranks = new Uint32Array(earliestFirst.length);
    for (const [rank, item] of earliestFirst.entries()) this.#ranks[item] = rank;
  }

  /** Takes in the keys, in steps. */
  *read(keysOfKind: (kind: number) => Uint32Array): Generator<number> {
    const { earliestFirst } = this;
    // The text that many others were made from shares each of its keys with a crowd, whatever its date says.
    const typicality = new Float32Array(earliestFirst.length);
    const crowds: { ring: Uint32Array; head: number }[] = [];
    for (let kind = 0; kind < KEY_KINDS; kind++) {
      const ring = keysOfKind(kind);
      this.#rings.push(ring);
      for (const head of intoRings(ring, earliestFirst)) {
        const crowd = ringFrom(head, ring);
        for (const item of crowd) typicality[item] = (typicality[item] as number) + Math.log2(crowd.length);
        crowds.push({ ring, head });
      }
      yield 0;
    }
    for (const { ring, head } of crowds) {
      yield 0;

      const crowd = ringFrom(head, ring);
      const typical = crowd.toSorted((a, b) => (typicality[b] as number) - (typicality[a] as number));
      for (const item of crowd) ring[item] = IN_CROWD + this.#representatives.length;
      this.#representatives.push(
        unique([...crowd.slice(0, REPRESENTATIVES.earliest), ...typical.slice(0, REPRESENTATIVES.mostTypical)]),
      );
    }
  }

  /** Those that share the most keys come first, and of those the earliest. The next call overwrites the array. */
  partnersOf(item: number): Uint32Array {
    const votes = this.#votes;
    const met = this.#vote(item);
    // Votes and rank are packed into one number, since numbers sort many times faster without a comparing function.
    let count = 0;
    for (const other of met) {
      const lacking = MAX_VOTES - (votes[other] as number);
      if (other !== item && lacking < MAX_VOTES - 1)
        this.#sorted[count++] = (lacking << RANK_BITS) | (this.#ranks[other] as number);
      votes[other] = 0;
    }
    const likely = this.#sorted.subarray(0, count).sort();
    for (let at = 0; at < count; at++) likely[at] = this.earliestFirst[(likely[at] as number) & RANK_MASK] as number;
    return likely;
  }

  /** Gives votes to the items that share keys with one, and returns those items. */
  #vote(item: number): number[] {
    const votes = this.#votes;
    const met: number[] = [];
    for (let kind = 0; kind < KEY_KINDS; kind++) {
      const ring = this.#rings[kind] as Uint32Array;
      const next = ring[item] as number;
      if (next === item) continue;
      const holders = next < IN_CROWD ? ringFrom(item, ring) : (this.#representatives[next - IN_CROWD] as number[]);
      const isTelling = kind < WORDING_KEYS || (next < IN_CROWD && holders.length <= RARELY_SHARED);
      for (const other of holders) {
        if (votes[other] === 0) met.push(other);
        votes[other] = (votes[other] as number) + (isTelling ? 2 : 1);
      }
    }
    return met;
  }
}

/** Replaces each key by the next item that has it, in this order and in a ring. Returns the first item of each crowd. */
function intoRings(keys: Uint32Array, order: Uint32Array): number[] {
  const slots = 2 * keys.length + 1;
  const [keyIn, lastIn, countIn] = [new Uint32Array(slots), new Uint32Array(slots), new Uint8Array(slots)];
  const crowds: number[] = [];
  for (const item of order) {
    const key = keys[item] as number;
    keys[item] = item;
    if (key === NO_KEY) continue;
    let slot = (mix(key) >>> 0) % slots;
    while (keyIn[slot] !== NO_KEY && keyIn[slot] !== key) slot = (slot + 1) % slots;
    const count = countIn[slot] as number;
    const last = count > 0 ? (lastIn[slot] as number) : item;
    [keys[item], keys[last]] = [keys[last] as number, item];
    if (count === MAX_SHARING) crowds.push(keys[item] as number);
    keyIn[slot] = key;
    lastIn[slot] = item;
    countIn[slot] = Math.min(count, MAX_SHARING) + 1;
  }
  return crowds;
}

function ringFrom(item: number, ring: Uint32Array): number[] {
  const items = [item];
  for (let other = ring[item] as number; other !== item; other = ring[other] as number) items.push(other);
  return items;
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
