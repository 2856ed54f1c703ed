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

/** Like `codePointAt`, which is slow, for text in which surrogates are rare. */
export function codeAt(text: string, at: number): number {
  const unit = text.charCodeAt(at);
  return (unit & 0xfc00) === 0xd800 ? (text.codePointAt(at) as number) : unit;
}

/** The runs of letters in one script. */
export function wordsIn(text: string, script: Script): string[] {
  const wanted = SCRIPTS.indexOf(script);
  const words: string[] = [];
  let start = 0;
  for (let at = 0; at <= text.length; ) {
    const codePoint = at < text.length ? codeAt(text, at) : 0;
    const next = at + (codePoint > 0xffff ? 2 : 1);
    if (scriptNumber(codePoint) !== wanted) {
      if (at > start) words.push(text.slice(start, at));
      start = next;
    }
    at = next;
  }
  return words;
}
