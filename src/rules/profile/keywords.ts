import { compareText, Tally } from "../../support/collections.js";
import { stopWords } from "../search/stop-words.js";
import { wordsIn } from "../search/words.js";
import { quotable } from "../secrets/quotable.js";
import type { SkillDocument } from "../skill/document.js";

const MAX_KEYWORDS = 16;
/** The start of a text says what it is about, and splitting Chinese into words is slow. */
const READ_CHARACTERS = 4000;
const KEYWORD =
  /^(?:[\p{Script=Han}\p{Script=Katakana}\p{Script=Hangul}ー]{2,12}|(?=\d?\p{L})[^\p{Script=Hiragana}]{2,30})$/u;
/** Two forms of a word mostly agree in this many letters, which is near enough for counting. */
const STEM_LENGTH = 5;
const WEIGHTS = { description: 6, firstSentence: 2, heading: 1.5 };

/** Returns the single words that best say what a skill is about. They are in alphabetical order, so they make no sentence. */
export function keywordsOf({ description, body }: SkillDocument): string[] {
  const tellingWords = (text: string): string[] =>
    wordsIn(text).filter((word) => KEYWORD.test(word) && !stopWords().has(word));
  const stemOf = (word: string): string => word.slice(0, STEM_LENGTH);
  const start = body.slice(0, READ_CHARACTERS).replace(/```[\s\S]*?(?:```|$)|`[^`\n]*`|\S*[/@]\S*/g, " ");
  const said = quotable((description ?? "").slice(0, READ_CHARACTERS)).replace(/\[hidden\]|\w+:\/\/\S+/g, " ");
  const inBody = Tally.of(tellingWords(start), stemOf);
  const scores = new Tally<string>();
  const spellings = new Map<string, string>();
  const weigh = (text: string, weight: number): void => {
    const words = new Map(tellingWords(text).map((word) => [stemOf(word), word]));
    for (const [stem, word] of words) {
      scores.add(stem, weight + (spellings.has(stem) ? 0 : Math.log2(1 + inBody.count(stem))));
      if (!spellings.has(stem)) spellings.set(stem, word);
    }
  };
  weigh(said, WEIGHTS.description);
  weigh(said.split(/[.!?]\s|[。！？]/, 1)[0] ?? "", WEIGHTS.firstSentence);
  weigh(quotable(start.match(/^#.*/gm)?.join(" ") ?? ""), WEIGHTS.heading);
  weigh(
    tellingWords(start)
      .filter((word) => inBody.count(stemOf(word)) > 2 && quotable(word) === word)
      .join(" "),
    0,
  );
  const best = [...scores].sort(([, a], [, b]) => b - a).slice(0, MAX_KEYWORDS);
  return best.map(([stem]) => spellings.get(stem) as string).sort(compareText);
}
