import { codeUnitsOf, lowered } from "./scripts.js";

/** For each function word, the languages that use it. */
export type Lexicon = Map<string, string[]>;

export function buildLexicon(functionWords: Record<string, string[]>): Lexicon {
  const lexicon: Lexicon = new Map();
  for (const [language, words] of Object.entries(functionWords)) {
    for (const word of new Set(words)) lexicon.set(word, [...(lexicon.get(word) ?? []), language]);
  }
  return lexicon;
}

const NONE: readonly number[] = [];
const SLOTS = 1 << 13;

/** Looks words up where they stand in a text. Cutting each out to ask a Map took a tenth of all measuring. */
export class WordFinder {
  readonly languages: string[];
  readonly #slots: ({ word: Uint16Array; languages: number[] }[] | undefined)[] = new Array(SLOTS).fill(undefined);
  #longest = 0;

  constructor(lexicon: Lexicon) {
    this.languages = [...new Set([...lexicon.values()].flat())];
    for (const [written, codes] of lexicon) {
      const word = codeUnitsOf(written).slice(0, -1);
      const slot = slotOf(word, 0, word.length);
      const languages = codes.map((code) => this.languages.indexOf(code));
      this.#slots[slot] = [...(this.#slots[slot] ?? []), { word, languages }];
      this.#longest = Math.max(this.#longest, word.length);
    }
  }

  /** The places in `languages` of those that have this word, in any letter case. */
  find(units: Uint16Array, start: number, end: number): readonly number[] {
    const entries = end - start > this.#longest ? undefined : this.#slots[slotOf(units, start, end)];
    if (!entries) return NONE;
    for (const { word, languages } of entries) {
      let same = word.length === end - start;
      for (let at = 0; same && at < word.length; at++) same = word[at] === lowered(units[start + at] as number);
      if (same) return languages;
    }
    return NONE;
  }
}

function slotOf(units: Uint16Array, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ lowered(units[at] as number), 0x01000193);
  return (hash ^ (hash >>> 16)) & (SLOTS - 1);
}
