import { endianness } from "node:os";

export const IS_LITTLE_ENDIAN = endianness() === "LE";

const PATTERNS = {
  latin: /\p{Script=Latin}/u,
  cyrillic: /\p{Script=Cyrillic}/u,
  cjk: /\p{Script=Han}/u,
  kana: /[\p{Script=Hiragana}\p{Script=Katakana}ー]/u,
  hangul: /\p{Script=Hangul}/u,
  arabic: /\p{Script=Arabic}/u,
  devanagari: /\p{Script=Devanagari}/u,
  greek: /\p{Script=Greek}/u,
  hebrew: /\p{Script=Hebrew}/u,
  thai: /\p{Script=Thai}/u,
  other: /\p{L}/u,
};

export type Script = keyof typeof PATTERNS;
export const SCRIPTS = Object.keys(PATTERNS) as Script[];

/** In place of a script's number, for a character that is no letter. */
export const NO_LETTER = SCRIPTS.length;
const UNSEEN = 255;
const table = new Uint8Array(0x110000).fill(UNSEEN);

/** The place of a letter's script in `SCRIPTS`. Each code point is looked up once. */
export function scriptNumber(codePoint: number): number {
  const known = table[codePoint] as number;
  return known === UNSEEN ? lookUp(codePoint) : known;
}

function lookUp(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  const isLetter = PATTERNS.other.test(character);
  table[codePoint] = isLetter ? SCRIPTS.findIndex((script) => PATTERNS[script].test(character)) : NO_LETTER;
  return table[codePoint];
}

let unitSpace = Buffer.alloc(0);

/**
 * Returns the UTF-16 code units of a text, with a zero after them. A loop reads these three times as fast as it reads a
 * string. The next call overwrites the array.
 */
export function codeUnitsOf(text: string): Uint16Array {
  const bytes = 2 * text.length + 2;
  if (unitSpace.length < bytes) unitSpace = Buffer.allocUnsafeSlow(2 * bytes);
  unitSpace.write(text, "utf16le");
  if (!IS_LITTLE_ENDIAN) unitSpace.subarray(0, bytes).swap16();
  const units = new Uint16Array(unitSpace.buffer, 0, text.length + 1);
  units[text.length] = 0;
  return units;
}

export function codePointIn(units: Uint16Array, at: number): number {
  const unit = units[at] as number;
  if ((unit & 0xfc00) !== 0xd800) return unit;
  const next = units[at + 1] as number;
  return (next & 0xfc00) === 0xdc00 ? 0x10000 + ((unit & 0x3ff) << 10) + (next & 0x3ff) : unit;
}

/** The runs of letters in one script. */
export function wordsIn(text: string, script: Script): string[] {
  const wanted = SCRIPTS.indexOf(script);
  const words: string[] = [];
  const units = codeUnitsOf(text);
  let start = 0;
  for (let at = 0; at <= text.length; ) {
    const codePoint = codePointIn(units, at);
    const next = at + (codePoint > 0xffff ? 2 : 1);
    if (scriptNumber(codePoint) !== wanted) {
      if (at > start) words.push(text.slice(start, at));
      start = next;
    }
    at = next;
  }
  return words;
}

const lowerCase = new Uint16Array(0x10000);

/** Returns a code unit in lower case. Each is looked up once. */
export function lowered(unit: number): number {
  if (lowerCase[unit] === 0) {
    const lower = String.fromCharCode(unit).toLowerCase();
    lowerCase[unit] = lower.length === 1 ? lower.charCodeAt(0) : unit;
  }
  return lowerCase[unit] as number;
}
