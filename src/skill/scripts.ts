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

const UNSEEN = 0;
const NO_LETTER = 255;
const table = new Uint8Array(0x110000);

/** The script of a letter, or undefined for any other character. Each code point is looked up once. */
export function scriptOf(codePoint: number): Script | undefined {
  if (table[codePoint] === UNSEEN) {
    const character = String.fromCodePoint(codePoint);
    const isLetter = PATTERNS.other.test(character);
    table[codePoint] = isLetter ? SCRIPTS.findIndex((script) => PATTERNS[script].test(character)) + 1 : NO_LETTER;
  }
  const index = table[codePoint] ?? NO_LETTER;
  return index === NO_LETTER ? undefined : SCRIPTS[index - 1];
}

/** Calls `each` for every run of letters in one script. */
export function forEachWord(text: string, each: (word: string, script: Script) => void): void {
  let start = 0;
  let current: Script | undefined;
  for (let at = 0; at <= text.length; ) {
    const codePoint = text.codePointAt(at) ?? 0;
    const script = scriptOf(codePoint);
    if (script !== current) {
      if (current) each(text.slice(start, at), current);
      start = at;
      current = script;
    }
    at += codePoint > 0xffff ? 2 : 1;
  }
}
