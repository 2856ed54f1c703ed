import { codePointIn, codeUnitsOf, IS_LITTLE_ENDIAN, NO_LETTER, SCRIPTS, scriptNumber } from "./scripts.js";

/** A MinHash signature: the share of places where two agree estimates the Jaccard similarity of their texts. */
export type Fingerprint = Uint16Array;

export const FINGERPRINT_LENGTH = 256;
export const SAMPLE_LENGTH = 96;
const SHINGLE_TOKENS = 5;
const FNV_OFFSET = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;
const ROUND_STEP = 0x9e3779b1 | 0;
const NEVER = -1;

const [NO_TOKEN, LETTERS, DIGITS, SINGLE] = [0, 1, 2, 3];
const KIND_BY_SCRIPT = Uint8Array.from(SCRIPTS, (script) =>
  ["cjk", "kana", "thai"].includes(script) ? SINGLE : LETTERS,
);

const KIND_IN_ASCII = Uint8Array.from({ length: 128 }, (_, code) => tokenKind(code));

// Working space that every call shares, since a typed array costs more to make than to fill.
const filledIn = new Int32Array(FINGERPRINT_LENGTH);
const least = new Uint32Array(FINGERPRINT_LENGTH);
let tokenSpace = new Int32Array(0);
let sampleSpace = new Uint32Array(0);

export function fingerprintOf(body: string): Fingerprint | null {
  return fingerprintOfShingles(shinglesInOrder(body));
}

/** The fingerprint tells how alike two texts are. The sample tells how much of one stands in an indexed other. */
export function wordingOf(body: string): { fingerprint: Fingerprint | null; sample: string } {
  const shingles = shinglesInOrder(body);
  const least = leastOf(shingles, (1.3 * SAMPLE_LENGTH * 2 ** 32) / shingles.length);
  const bytes = Buffer.allocUnsafe(4 * least.length);
  for (let at = 0; at < least.length; at++) bytes.writeUInt32LE(least[at] as number, 4 * at);
  return { fingerprint: fingerprintOfShingles(shingles), sample: bytes.toString("base64") };
}

/** Returns the hashes of a sample, the least first. */
export function hashesIn(sample: string): number[] {
  const bytes = Buffer.from(sample, "base64");
  const hashes: number[] = [];
  for (let at = 0; at + 4 <= bytes.length; at += 4) hashes.push(bytes.readUInt32LE(at));
  return hashes;
}

/** Only the hashes below a bound are sorted. The bound is raised if too few of them are distinct. */
function leastOf(shingles: Int32Array, bound: number): Uint32Array {
  if (sampleSpace.length < shingles.length) sampleSpace = new Uint32Array(2 * shingles.length);
  const below = sampleSpace;
  let count = 0;
  for (let at = 0; at < shingles.length; at++) {
    below[count] = shingles[at] as number;
    count += Number((below[count] as number) < bound);
  }
  const distinct = withoutRepeats(below.subarray(0, count).sort());
  const isEnough = distinct.length >= SAMPLE_LENGTH || count === shingles.length;
  return isEnough ? distinct.subarray(0, SAMPLE_LENGTH) : leastOf(shingles, 2 * bound);
}

/** This works in place, on sorted numbers. */
export function withoutRepeats<Numbers extends Int32Array | Uint32Array>(sorted: Numbers): Numbers {
  let count = 0;
  for (let at = 0; at < sorted.length; at++)
    if (count === 0 || sorted[at] !== sorted[count - 1]) sorted[count++] = sorted[at] as number;
  return sorted.subarray(0, count) as Numbers;
}

/**
 * Null for a text too short to have one shingle. Stored fingerprints outlive releases, so this must never change.
 *
 * Instead of one pass for each place, a round throws every shingle at one place, and a place keeps the least hash of
 * the first round that reaches it (Dahlgaard, Knudsen and Thorup, "Fast Similarity Sketching", 2017).
 */
function fingerprintOfShingles(shingles: Int32Array): Fingerprint | null {
  if (shingles.length === 0) return null;
  const fingerprint = new Uint16Array(FINGERPRINT_LENGTH);
  filledIn.fill(NEVER);
  for (let round = 0, empty = FINGERPRINT_LENGTH; empty > 0; round++) {
    const offset = Math.imul(round, ROUND_STEP);
    for (let at = 0; at < shingles.length; at++) {
      const hash = mix(((shingles[at] as number) + offset) | 0);
      const place = hash & (FINGERPRINT_LENGTH - 1);
      if (filledIn[place] === NEVER) empty--;
      else if (filledIn[place] !== round || hash >>> 0 >= (least[place] as number)) continue;
      filledIn[place] = round;
      least[place] = hash;
    }
  }
  for (let place = 0; place < FINGERPRINT_LENGTH; place++) fingerprint[place] = mix((least[place] as number) | 0);
  return fingerprint;
}

/** Every value that these shingles could give to each place of a fingerprint, in so many rounds. */
export function forEachDraw(shingles: Int32Array, rounds: number, each: (place: number, value: number) => void): void {
  for (let round = 0; round < rounds; round++) {
    for (let at = 0; at < shingles.length; at++) {
      const hash = mix(((shingles[at] as number) + Math.imul(round, ROUND_STEP)) | 0);
      each(hash & (FINGERPRINT_LENGTH - 1), mix(hash) & 0xffff);
    }
  }
}

/** The distinct shingles that a fingerprint samples, sorted, for comparing two texts exactly. */
export function shinglesOf(body: string): Int32Array {
  return withoutRepeats(shinglesInOrder(body).toSorted());
}

/** Returns every shingle, repeats included. The next call overwrites the array. */
export function shinglesInOrder(body: string): Int32Array {
  return hashShingles(hashTokens(body.toLowerCase()));
}

export function similarity(a: Fingerprint, b: Fingerprint): number {
  let same = 0;
  for (let place = 0; place < FINGERPRINT_LENGTH; place++) if (a[place] === b[place]) same++;
  return same / FINGERPRINT_LENGTH;
}

/** Little-endian on every machine. */
export function fingerprintToBytes(fingerprint: Fingerprint): Buffer {
  const bytes = Buffer.from(fingerprint.slice().buffer);
  return IS_LITTLE_ENDIAN ? bytes : bytes.swap16();
}

export function fingerprintFromBytes(bytes: Uint8Array): Fingerprint {
  const fingerprint = new Uint16Array(FINGERPRINT_LENGTH);
  const view = Buffer.from(fingerprint.buffer);
  view.set(bytes);
  if (!IS_LITTLE_ENDIAN) view.swap16();
  return fingerprint;
}

/** A token is a run of letters, a run of digits, or one character of a script written without spaces. */
function hashTokens(text: string): Int32Array {
  if (tokenSpace.length <= text.length) tokenSpace = new Int32Array(2 * text.length);
  const tokens = tokenSpace;
  const units = codeUnitsOf(text);
  const { length } = text;
  let count = 0;
  let hash = FNV_OFFSET;
  let open = NO_TOKEN;
  for (let at = 0; at < length; at++) {
    const codePoint = codePointIn(units, at);
    if (codePoint > 0xffff) at++;
    const kind = codePoint < 128 ? (KIND_IN_ASCII[codePoint] as number) : tokenKind(codePoint);
    // No processor can predict where a word ends, so this has no branch: a token is written until it is complete.
    const isNew = Number(kind !== open) | Number(kind === SINGLE);
    count += isNew & Number(open !== NO_TOKEN);
    hash = Math.imul(((hash & (isNew - 1)) | (FNV_OFFSET & -isNew)) ^ codePoint, FNV_PRIME);
    tokens[count] = hash;
    open = kind;
  }
  return tokens.subarray(0, count + Number(open !== NO_TOKEN));
}

function tokenKind(codePoint: number): number {
  const script = scriptNumber(codePoint);
  if (script !== NO_LETTER) return KIND_BY_SCRIPT[script] as number;
  return codePoint >= 0x30 && codePoint <= 0x39 ? DIGITS : NO_TOKEN;
}

/** This works in place: a shingle overwrites its first token, which no later shingle needs. */
function hashShingles(tokens: Int32Array): Int32Array {
  const count = Math.max(0, tokens.length - SHINGLE_TOKENS + 1);
  for (let start = 0; start < count; start++) {
    let hash = 0;
    for (let i = 0; i < SHINGLE_TOKENS; i++) hash = mix(hash ^ (tokens[start + i] as number));
    tokens[start] = hash;
  }
  return tokens.subarray(0, count);
}

/** Spreads every bit of a 32-bit number over all the others. */
export function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}
