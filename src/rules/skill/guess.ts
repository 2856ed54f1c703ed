import type { DetectedLanguage } from "./language.js";
import type { Lexicon } from "./lexicon.js";
import { isNearlyAscii } from "./mojibake.js";
import { survey } from "./survey.js";

const WINDOWS = 12;
const WINDOW_CHARACTERS = 60;
const LEAST = { hits: 8, lead: 2 };

/**
 * Takes a text for English if it has hardly a letter outside ASCII, and if English function words are far ahead in short
 * windows that are evenly spread over it. Any other text gets null, since a sample is too often wrong about those.
 */
export function guessEnglish(text: string, lexicon: Lexicon): DetectedLanguage | null {
  if (!isNearlyAscii(text)) return null;
  const step = Math.max(WINDOW_CHARACTERS, Math.floor(text.length / WINDOWS));
  const windows: string[] = [];
  for (let start = 0; start < text.length; start += step) windows.push(text.slice(start, start + WINDOW_CHARACTERS));
  const { functionWords, letters, words } = survey(windows, lexicon);
  const hits = functionWords.count("en");
  const hasRival = [...functionWords].some(([language, count]) => language !== "en" && LEAST.lead * count > hits);
  if (hits < LEAST.hits || hasRival) return null;
  return {
    language: "en",
    shares: { latin: 1, cyrillic: 0, cjk: 0 },
    evidence: { basis: "function-words", letters: letters.count("latin"), functionWords: hits / words, mix: { en: 1 } },
  };
}
