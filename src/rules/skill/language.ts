import { sum, Tally } from "../../support/collections.js";
import type { Lexicon } from "./lexicon.js";
import { SCRIPTS, type Script } from "./scripts.js";
import { identify, type Opinion } from "./second-opinion.js";
import { type ScriptPart, type Survey, survey } from "./survey.js";

/** The thresholds that a document must reach to count as one language. */
export interface LanguageRule {
  code: string;
  scripts: Script[];
  minShare: number;
  minFunctionWords?: number | undefined;
  /** One of these letters must occur. The published profile alone asks for them. */
  letters?: string | undefined;
}

export interface LanguageEvidence {
  basis: Opinion["basis"] | "thresholds" | "curator";
  letters: number;
  /** The share of words that are function words of the language found. */
  functionWords: number;
  /** The share of the prose in each language seen. */
  mix: Record<string, number>;
}

export interface DetectedLanguage {
  /** An ISO 639-1 code, or `mixed`, `other` or `none`. */
  language: string;
  shares: Record<string, number>;
  evidence: LanguageEvidence;
}

const MIN_LETTERS = 20;
/** A second language with this much of the prose makes a document mixed. */
const MIXED_SHARE = 0.35;
/** A smaller part is not worth a second opinion. */
const MINOR_SHARE = 0.1;
const RUNNING_TEXT_DENSITY = 0.08;
const MIN_RIVAL_WORDS = 8;

/** The published method: the first rule whose thresholds hold names the language. */
export function languageByThresholds(passages: string[], rules: LanguageRule[], lexicon: Lexicon): DetectedLanguage {
  const counts = survey(passages, lexicon);
  const text = passages.join("\n").toLowerCase();
  const hasLetters = ({ letters }: LanguageRule): boolean => !letters || [...letters].some((l) => text.includes(l));
  const passed = rules.toSorted(mostSpecificFirst).filter((each) => passes(each, counts) && hasLetters(each));
  // Rules that only ask for the same letters cannot tell their languages apart.
  const [rule] = passed
    .filter((each) => mostSpecificFirst(each, passed[0] ?? each) === 0)
    .sort((a, b) => density(b.code, counts) - density(a.code, counts));
  return verdict(rule?.code ?? "other", "thresholds", counts, new Tally());
}

/** The published thresholds, with a second opinion that keeps look-alike languages out. */
export function detectLanguage(passages: string[], rules: LanguageRule[], lexicon: Lexicon): DetectedLanguage {
  const counts = survey(passages, lexicon);
  const { mix, bases } = languageMix(counts, rules);
  const [[first] = ["none"], [second, secondShare] = ["none", 0]] = mix.ranked();
  const basis = bases.get(first) ?? "function-words";
  if (sum(counts.letters.values()) < MIN_LETTERS) return verdict("none", "script", counts, new Tally());
  if (secondShare >= MIXED_SHARE && second !== "other") return verdict("mixed", basis, counts, mix);
  const rule = rules.find(({ code }) => code === first);
  if (!rule || passes(rule, counts)) return verdict(first, basis, counts, mix);
  return verdict(secondShare >= MINOR_SHARE ? "mixed" : "other", "thresholds", counts, mix);
}

function languageMix(
  counts: Survey,
  rules: LanguageRule[],
): { mix: Tally<string>; bases: Map<string, Opinion["basis"]> } {
  const mix = new Tally<string>();
  const bases = new Map<string, Opinion["basis"]>();
  const heaviest = Math.max(...[...counts.parts.values()].map(({ weight }) => weight));
  const parts = [...counts.parts].filter(([script, part]) => part.weight === heaviest || !isOnlyTerms(script, part));
  const total = sum(parts.map(([, { weight }]) => weight));
  for (const [script, part] of parts) {
    const share = part.weight / total;
    if (share < MINOR_SHARE) continue;
    const { language, basis } = named(identify(script, part, counts), script, rules);
    bases.set(language, basis);
    const rival = script === "cjk" ? null : rivalOf(language, part);
    if (rival) mix.add(rival.language, share * rival.share);
    mix.add(language, share * (1 - (rival?.share ?? 0)));
  }
  return { mix, bases };
}

/** Trigrams often take Hindi for a neighbour that has no two-letter code. The one rule for such a script then names it. */
function named(opinion: Opinion, script: Script, rules: LanguageRule[]): Opinion {
  if (opinion.language !== "other" || ["latin", "cyrillic", "cjk"].includes(script)) return opinion;
  const [rule, another] = rules.filter(({ scripts }) => scripts.includes(script));
  return rule && !another ? { language: rule.code, basis: "script" } : opinion;
}

/** Product names and English headings in a Russian or Chinese document are not a second language. */
function isOnlyTerms(script: Script, { functionWords, words }: ScriptPart): boolean {
  return script === "latin" && Math.max(0, ...functionWords.values()) < RUNNING_TEXT_DENSITY * words;
}

/** Two languages in one script show in the function words of single passages. */
function rivalOf(language: string, part: ScriptPart): { language: string; share: number } | null {
  const [rival, weight = 0] = part.weightByLanguage.ranked().find(([code]) => code !== language) ?? [];
  if (rival === undefined || part.functionWords.count(rival) < MIN_RIVAL_WORDS) return null;
  const share = weight / (weight + part.weightByLanguage.count(language));
  return weight >= MINOR_SHARE * part.weight ? { language: rival, share } : null;
}

function passes(rule: LanguageRule, counts: Survey): boolean {
  const share = sum(rule.scripts.map((script) => counts.letters.count(script))) / sum(counts.letters.values());
  const dense = rule.minFunctionWords === undefined || density(rule.code, counts) > rule.minFunctionWords;
  return share >= rule.minShare && dense;
}

function mostSpecificFirst(a: LanguageRule, b: LanguageRule): number {
  const specificity = (rule: LanguageRule): number =>
    (rule.scripts.includes("latin") ? 0 : 2) + (rule.minFunctionWords === undefined && !rule.letters ? 0 : 1);
  return specificity(b) - specificity(a) || b.minShare - a.minShare;
}

function density(language: string, { functionWords, words }: Survey): number {
  return words === 0 ? 0 : functionWords.count(language) / words;
}

function verdict(
  language: string,
  basis: LanguageEvidence["basis"],
  counts: Survey,
  mix: Tally<string>,
): DetectedLanguage {
  const round = (share: number): number => Math.round(share * 1000) / 1000;
  const letters = sum(counts.letters.values());
  const shown = SCRIPTS.filter((script) => ["latin", "cyrillic", "cjk"].includes(script) || counts.letters.has(script));
  return {
    language,
    shares: Object.fromEntries(shown.map((script) => [script, round(counts.letters.count(script) / (letters || 1))])),
    evidence: {
      basis,
      letters,
      functionWords: round(density(language, counts)),
      mix: Object.fromEntries(mix.ranked().map(([code, share]) => [code, round(share)])),
    },
  };
}
