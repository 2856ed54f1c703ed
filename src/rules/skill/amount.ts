import { SCRIPTS, type Script, scriptNumber } from "./scripts.js";

/** One character of these scripts says about as much as this many Latin letters. docs/method.md gives the measurement. */
const LATIN_LETTERS: Partial<Record<Script, number>> = { cjk: 3, hangul: 2.5, kana: 1.5 };
const WEIGHTS = SCRIPTS.map((script) => LATIN_LETTERS[script] ?? 1);

/** Returns the characters of a text, and its length as it would be in Latin letters. */
export function amountOf(text: string): { characters: number; textLength: number } {
  let characters = 0;
  let length = 0;
  for (const character of text) {
    characters++;
    length += WEIGHTS[scriptNumber(character.codePointAt(0) ?? 0)] ?? 1;
  }
  return { characters, textLength: Math.round(length) };
}
