import { sum, Tally } from "../support/collections.js";
import { forEachWord, type Script } from "./scripts.js";

/** For each function word, the languages that use it. */
export type Lexicon = Map<string, string[]>;

/** The part of a document that is written in one script. */
export interface ScriptPart {
  passages: string[];
  /** Length in Latin letters, or the like amount of another script. */
  weight: number;
  words: number;
  functionWords: Tally<string>;
  /** The weight of the passages whose function words point to each language. */
  weightByLanguage: Tally<string>;
}

export interface Survey {
  letters: Tally<Script>;
  words: number;
  functionWords: Tally<string>;
  /** Chinese characters, kana and Hangul share the part `cjk`. */
  parts: Map<Script, ScriptPart>;
}

/** One such character says about as much as this many Latin letters. */
const LETTER_WEIGHT: Partial<Record<Script, number>> = { cjk: 3, kana: 2, hangul: 2 };
/** Other scripts borrow Latin terms far more than the reverse, so this much of one claims the passage. */
const CLAIMING_SHARE = 0.25;

export function buildLexicon(functionWords: Record<string, string[]>): Lexicon {
  const lexicon: Lexicon = new Map();
  for (const [language, words] of Object.entries(functionWords)) {
    for (const word of new Set(words)) lexicon.set(word, [...(lexicon.get(word) ?? []), language]);
  }
  return lexicon;
}

/** Counts letters and function words, and sorts passages by script. It decides nothing. */
export function survey(passages: string[], lexicon: Lexicon): Survey {
  const whole: Survey = { letters: new Tally(), words: 0, functionWords: new Tally(), parts: new Map() };
  const weights = new Tally<Script>();
  const words = new Tally<Script>();
  const hits = new Tally<string>();
  for (const passage of passages) {
    forEachWord(passage, (word, script) => {
      const part = script === "kana" || script === "hangul" ? "cjk" : script;
      whole.letters.add(script, word.length);
      weights.add(part, word.length * (LETTER_WEIGHT[script] ?? 1));
      words.add(part);
      const languages = lexicon.get(word.toLowerCase());
      if (languages) for (const language of languages) hits.add(language);
    });
    if (weights.size === 0) continue;
    const weight = sum(weights.values());
    const script = claimant(weights, weight);
    const part = whole.parts.get(script) ?? emptyPart();
    whole.parts.set(script, part);
    whole.words += sum(words.values());
    part.passages.push(passage);
    part.weight += weight;
    part.words += words.count(script);
    for (const [language, count] of hits) {
      part.functionWords.add(language, count);
      whole.functionWords.add(language, count);
    }
    const language = soleLeader(hits);
    if (language) part.weightByLanguage.add(language, weight);
    for (const tally of [weights, words, hits]) tally.clear();
  }
  return whole;
}

function claimant(weights: Tally<Script>, total: number): Script {
  let best: Script = "latin";
  let most = 0;
  for (const [script, weight] of weights) {
    if (script !== "latin" && weight > most) [best, most] = [script, weight];
  }
  return most >= CLAIMING_SHARE * total || !weights.has("latin") ? best : "latin";
}

function soleLeader(hits: Tally<string>): string | null {
  let leader: string | null = null;
  let most = 0;
  for (const [language, count] of hits) {
    if (count >= most) [leader, most] = [count > most ? language : null, count];
  }
  return leader;
}

function emptyPart(): ScriptPart {
  return { passages: [], weight: 0, words: 0, functionWords: new Tally(), weightByLanguage: new Tally() };
}
