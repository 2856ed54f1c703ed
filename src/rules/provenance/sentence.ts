import { quotable } from "../secrets/quotable.js";
import type { SkillDocument } from "../skill/document.js";
import { extractProse } from "../skill/prose.js";

/** Code search treats signs in its own way, so a phrase is a run of letters and single spaces. */
const RUN = /[\p{L}\p{M}]+(?: [\p{L}\p{M}]+)*/gu;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;
const WORDS = { least: 5, most: 12 };
const UNSPACED_CHARACTERS = { least: 8, most: 40 };
const MAX_CHARACTERS = 120;

/** Returns a run of a skill's prose that no unrelated skill is likely to have, or undefined if it has none. */
export function tellingSentence({ body, markdown }: SkillDocument): string | undefined {
  const runs = extractProse(markdown()).passages.flatMap((passage) => passage.match(RUN) ?? []);
  const phrases = runs.flatMap((run) => phraseIn(run) ?? []);
  // Long and varied words are the rare ones.
  const weightOf = (phrase: string): number =>
    UNSPACED.test(phrase)
      ? 2 * new Set(phrase).size
      : [...new Set(phrase.split(" "))].filter(({ length }) => length > 3).join("").length;
  const asWritten = (phrase: string): boolean => body.includes(phrase) && quotable(phrase) === phrase;
  return phrases.sort((a, b) => weightOf(b) - weightOf(a)).find(asWritten);
}

function phraseIn(run: string): string | undefined {
  // A search may match only a whole run of a script without spaces, so that is never cut.
  if (UNSPACED.test(run))
    return run.length >= UNSPACED_CHARACTERS.least && run.length <= UNSPACED_CHARACTERS.most ? run : undefined;
  // The first and the last word may be part of a longer one, such as "don't".
  const words = run.split(" ").slice(1, -1).slice(0, WORDS.most);
  while (words.join(" ").length > MAX_CHARACTERS) words.pop();
  return words.length >= WORDS.least ? words.join(" ") : undefined;
}
