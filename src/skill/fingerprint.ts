import { scriptOf } from "./scripts.js";

/** A MinHash signature: the share of places where two agree estimates the Jaccard similarity of their texts. */
export type Fingerprint = Uint16Array;

export const FINGERPRINT_LENGTH = 256;
const SHINGLE_TOKENS = 5;
const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;
const ROUND_STEP = 0x9e3779b1;

/**
 * Null for a text too short to have one shingle. Stored fingerprints outlive releases, so this must never change.
 *
 * Instead of one pass for each place, a round throws every shingle at one place, and a place keeps the least hash of
 * the first round that reaches it (Dahlgaard, Knudsen and Thorup, "Fast Similarity Sketching", 2017).
 */
export function fingerprintOf(body: string): Fingerprint | null {
  const shingles = hashShingles(hashTokens(body.toLowerCase()));
  if (shingles.length === 0) return null;
  const fingerprint = new Uint16Array(FINGERPRINT_LENGTH);
  const least = new Float64Array(FINGERPRINT_LENGTH).fill(Number.POSITIVE_INFINITY);
  for (let round = 0; least.includes(Number.POSITIVE_INFINITY); round++) {
    for (const shingle of shingles) {
      const hash = mix(shingle + Math.imul(round, ROUND_STEP)) >>> 0;
      const place = hash % FINGERPRINT_LENGTH;
      const order = round * 2 ** 32 + hash;
      if (order >= (least[place] as number)) continue;
      least[place] = order;
      fingerprint[place] = mix(hash);
    }
  }
  return fingerprint;
}

export function similarity(a: Fingerprint, b: Fingerprint): number {
  let same = 0;
  for (let place = 0; place < FINGERPRINT_LENGTH; place++) if (a[place] === b[place]) same++;
  return same / FINGERPRINT_LENGTH;
}

/** Little-endian on every machine. */
export function fingerprintToBytes(fingerprint: Fingerprint): Buffer {
  const bytes = Buffer.allocUnsafe(2 * FINGERPRINT_LENGTH);
  for (const [place, value] of fingerprint.entries()) bytes.writeUInt16LE(value, 2 * place);
  return bytes;
}

export function fingerprintFromBytes(bytes: Buffer): Fingerprint {
  const fingerprint = new Uint16Array(FINGERPRINT_LENGTH);
  for (let place = 0; place < FINGERPRINT_LENGTH; place++) fingerprint[place] = bytes.readUInt16LE(2 * place);
  return fingerprint;
}

/** A token is a run of letters, a run of digits, or one character of a script written without spaces. */
function hashTokens(text: string): number[] {
  const tokens: number[] = [];
  let hash = FNV_OFFSET;
  let open: "letters" | "digits" | "single" | null = null;
  for (let at = 0; at <= text.length; ) {
    const codePoint = text.codePointAt(at) ?? 0;
    const script = scriptOf(codePoint);
    const isDigit = codePoint >= 0x30 && codePoint <= 0x39;
    const unspaced = script === "cjk" || script === "kana" || script === "thai";
    const kind = unspaced ? "single" : script ? "letters" : isDigit ? "digits" : null;
    if (open && (kind !== open || open === "single")) {
      tokens.push(hash);
      hash = FNV_OFFSET;
    }
    if (kind) hash = Math.imul(hash ^ codePoint, FNV_PRIME);
    open = kind;
    at += codePoint > 0xffff ? 2 : 1;
  }
  return tokens;
}

function hashShingles(tokens: number[]): Int32Array {
  const shingles = new Int32Array(Math.max(0, tokens.length - SHINGLE_TOKENS + 1));
  for (let start = 0; start < shingles.length; start++) {
    let hash = 0;
    for (let i = 0; i < SHINGLE_TOKENS; i++) hash = mix(hash ^ (tokens[start + i] as number));
    shingles[start] = hash;
  }
  return shingles;
}

/** Spreads every bit of a 32-bit number over all the others. */
function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}
