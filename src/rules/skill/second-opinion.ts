import { franc } from "franc";
import { Tally } from "../../support/collections.js";
import { SCRIPTS, type Script, scriptNumber, wordsIn } from "./scripts.js";
import type { ScriptPart, Survey } from "./survey.js";

export interface Opinion {
  /** An ISO 639-1 code, or `other`. */
  language: string;
  basis: "script" | "function-words" | "trigrams";
}

/** Chinese may quote a little kana; Japanese cannot do without it. */
const JAPANESE_KANA_SHARE = 0.1;
const SURE_DENSITY = 0.08;
const WEAK_DENSITY = 0.02;
/** Passages with fewer words than this, on average, are lists and headings and not sentences. */
const TERSE_WORDS = 7;
const SURE_LEAD = 1.5;
const WINDOW_CHARACTERS = 600;
const MAX_WINDOWS = 5;
const CYRILLIC = SCRIPTS.indexOf("cyrillic");
const NOT_ENGLISH = /[^A-Za-z\P{Script=Latin}]/u;

/** Names the language of one script's part of a document, by the cheapest evidence that settles it. */
export function identify(script: Script, part: ScriptPart, { letters }: Survey): Opinion {
  if (script === "cjk") return { language: eastAsianLanguage(letters), basis: "script" };
  if (script === "cyrillic" && isSpeltAsRussian(part.passages, letters.count("cyrillic"))) {
    return { language: "ru", basis: "script" };
  }
  return identifyByWords(script, part);
}

function eastAsianLanguage(letters: Survey["letters"]): string {
  const kana = letters.count("kana");
  const hanAndKana = letters.count("cjk") + kana;
  if (letters.count("hangul") > hanAndKana / 2) return "ko";
  return kana >= JAPANESE_KANA_SHARE * hanAndKana ? "ja" : "zh";
}

function identifyByWords(script: Script, part: ScriptPart): Opinion {
  const [[leader, hits] = ["other", 0], [, rivalHits] = ["other", 0]] = part.functionWords.ranked();
  const leads = hits > 0 && hits >= SURE_LEAD * rivalHits;
  if (leads && hits >= SURE_DENSITY * part.words) return { language: leader, basis: "function-words" };

  const votes = voteByTrigrams(script, part.passages);
  const [[winner, count] = ["other", 0]] = votes.ranked();
  // Trigrams scatter on terse technical prose, so a lone vote or one that function words deny counts for little.
  const winnerHits = part.functionWords.count(winner);
  const isFirm = count > 1 && count > votes.count(leader) && 2 * winnerHits >= hits;
  if (isFirm || (winnerHits > 0 && !leads)) return { language: winner, basis: "trigrams" };
  const isTerse = part.words < TERSE_WORDS * part.passages.length;
  if (leads && (isTerse || hits >= WEAK_DENSITY * part.words)) return { language: leader, basis: "function-words" };
  // Bare terms and headings with no accents: as in the published rule, Latin letters mean English.
  const isBareEnglish = isTerse && script === "latin" && !NOT_ENGLISH.test(part.passages.join(" "));
  return isBareEnglish ? { language: "en", basis: "script" } : { language: winner, basis: "trigrams" };
}

/** It has ы and э, which among its neighbours only Belarusian and Central Asian languages share, and no foreign letters. */
function isSpeltAsRussian(passages: string[], letters: number): boolean {
  let telling = 0;
  let foreign = 0;
  for (const passage of passages) {
    for (let at = 0; at < passage.length; at++) {
      const code = passage.charCodeAt(at);
      const isRussian = (code >= 0x410 && code <= 0x44f) || code === 0x401 || code === 0x451; // А to я, Ё and ё
      if (code === 0x44b || code === 0x44d || code === 0x42b || code === 0x42d) telling++;
      else if (!isRussian && scriptNumber(code) === CYRILLIC) foreign++;
    }
  }
  return telling / letters >= 0.005 && foreign / letters < 0.005;
}

/** franc reads only the start of its input, so it is asked about evenly spaced windows. */
function voteByTrigrams(script: Script, passages: string[]): Tally<string> {
  const text = wordsIn(passages.join(" "), script).join(" ");
  const windows = Math.max(1, Math.min(MAX_WINDOWS, Math.floor(text.length / WINDOW_CHARACTERS)));
  const step = Math.floor(text.length / windows);
  const votes = new Tally<string>();
  for (let i = 0; i < windows; i++) {
    votes.add(twoLetterCode(franc(text.slice(i * step, i * step + Math.min(step, 2 * WINDOW_CHARACTERS)))));
  }
  return votes;
}

function twoLetterCode(threeLetters: string): string {
  if (threeLetters === "sco") return "en"; // What franc calls terse English.
  const language = new Intl.Locale(threeLetters).language;
  return language?.length === 2 ? language.replace(/^n[bn]$/, "no") : "other";
}
