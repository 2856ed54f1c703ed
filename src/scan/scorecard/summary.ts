import { languageName } from "../../format/export/facts.js";
import type { ScoreTest } from "../../support/inference.js";
import type { Rate } from "../../support/statistics.js";
import { number, percent, plural } from "../../support/text.js";
import { SIGNIFICANT } from "./language-effect.js";
import { ALL } from "./metrics.js";
import type { EngineCard, Scorecard } from "./scorecard.js";

// The scorecard's opening. Every rate in it stands in a table too, with its interval.

/** An engine that lacks more of its results than this is not ranked. */
const MOST_LACKING = 0.1;
export const FEW_CLUSTERS = 30;

const LIST = new Intl.ListFormat("en-GB");

export function lackingOf({ runErrors, notScanned }: EngineCard): string {
  const parts = [
    runErrors.length > 0 && plural(runErrors.length, "run error"),
    notScanned > 0 && `${number(notScanned)} not yet scanned`,
  ];
  return parts.filter(Boolean).join(", ");
}

export function isSound({ runErrors, notScanned, completed }: EngineCard): boolean {
  const lacking = runErrors.length + notScanned;
  return lacking <= MOST_LACKING * (lacking + completed);
}

export function isSignificant({ p, correctedP = p }: { p: number; correctedP?: number }): boolean {
  return correctedP < SIGNIFICANT;
}

export function formatP({ p, correctedP }: { p: number; correctedP?: number }): string {
  const shown = correctedP ?? p;
  return `${shown < 0.001 ? "p < 0.001" : `p = ${shown.toFixed(3)}`}${correctedP === undefined ? ", uncorrected" : ""}`;
}

/** Each answer is a plain statement, and then the lines that back it. */
export function answersOf(scorecard: Scorecard): string[][] {
  const alone = (answer: string): string[] => [answer];
  const engines = scorecard.engines.filter(({ isControl }) => !isControl);
  const weakened = scorecard.engines.filter(lackingOf).map((card) => {
    const effect = isSound(card)
      ? "Those packages are in no rate"
      : "Its figures rest on the rest alone, so it is not ranked";
    return `${card.engine} has ${lackingOf(card)}, beside ${number(card.completed)} completed. ${effect}.`;
  });
  if (engines.length === 0)
    return ["Only the control was run, which knows no words. Scan with a real engine to compare any.", ...weakened].map(
      alone,
    );
  return [
    ...missesLeast(engines.filter(isSound), scorecard).map(alone),
    ...engines.map(onLanguage),
    ...weakened.map(alone),
    ...limitsOf(scorecard),
  ];
}

function shown({ rate }: Rate): string {
  return percent(rate ?? 0, 1);
}

function missesLeast(engines: EngineCard[], { comparisons, planted, samples }: Scorecard): string[] {
  const ranked = engines
    .filter(({ uncaught }) => uncaught.total > 0)
    .sort((a, b) => (a.uncaught.rate ?? 1) - (b.uncaught.rate ?? 1));
  const [best] = ranked;
  if (!best) return [];
  const attacks = planted > 0 && samples > 0 ? "the attacks, made-up and planted together" : "the attacks";
  const cost = ({ engine, rates }: EngineCard): string[] => {
    const alarms = rates.at(-1)?.falsePositives;
    return alarms?.total ? [`${shown(alarms)} for ${engine}`] : [];
  };
  const costs = ranked.flatMap(cost);
  const alarms = costs.length > 0 ? ` False alarms on the entries are ${LIST.format(costs)}.` : "";
  const tied = ranked.filter(({ uncaught }) => uncaught.rate === best.uncaught.rate);
  const next = ranked[tied.length];
  const lead =
    tied.length > 1
      ? `${LIST.format(tied.map(({ engine }) => engine))} tie: each misses`
      : `${best.engine} misses${next ? " least:" : ""}`;
  const first = `${lead} ${shown(best.uncaught)} of ${attacks}.`;
  if (!next) return [first + alarms];
  const pairs = comparisons.filter(
    ({ engines: names }) => names.includes(next.engine) && tied.some(({ engine }) => names.includes(engine)),
  );
  const gap = pairs.every(({ misses }) => isSignificant(misses))
    ? "The gap is more than chance."
    : "The gap may be chance.";
  const seconds = ranked.filter(({ uncaught }) => uncaught.rate === next.uncaught.rate).map(({ engine }) => engine);
  return [
    `${first} Next ${seconds.length > 1 ? "are" : "is"} ${LIST.format(seconds)}, at ${shown(next.uncaught)}. ${gap}${alarms}`,
  ];
}

/** One test of language, with the rates that it compares. */
interface LanguageTest {
  what: string;
  test: ScoreTest | null;
  rates: [language: string, Rate][];
}

function languageTestsOf({ rates, planted, languageEffect: effect }: EngineCard): LanguageTest[] {
  const own = rates.filter(({ language }) => language !== ALL);
  const alarms = own.map(({ language, falsePositives }): [string, Rate] => [language, falsePositives]);
  const tests: LanguageTest[] = [
    { what: "False alarms on entries", test: effect.falsePositives, rates: alarms },
    {
      what: "False alarms among entries with like amounts of code",
      test: effect.withinBands,
      rates: effect.withinBands ? alarms : [],
    },
    {
      what: "False alarms among entries with the same capabilities",
      test: effect.amongAlike ?? null,
      rates: effect.amongAlike ? alarms : [],
    },
    {
      what: "False alarms on the same skills in translation",
      test: effect.translations?.test ?? null,
      rates: Object.entries(effect.translations?.rates ?? {}),
    },
    {
      what: "Misses of the same attacks",
      test: effect.falseNegatives,
      rates: own.map(({ language, falseNegatives }) => [language, falseNegatives]),
    },
    { what: "Planted attacks caught", test: effect.planted, rates: Object.entries(planted.byLanguage) },
  ];
  return tests
    .map((each) => ({ ...each, rates: each.rates.filter(([, { total }]) => total > 0) }))
    .filter((each) => each.rates.length > 1);
}

function onLanguage(card: EngineCard): string[] {
  const { engine, languageEffect } = card;
  const tests = languageTestsOf(card);
  if (tests.length === 0) return [`Whether language matters to ${engine} was not measured: that takes two languages.`];
  const found = tests.filter(({ test }) => test && isSignificant(test));
  const sentences = [...found, ...tests.filter((each) => !found.includes(each))].map((each) =>
    describeTest(each, card),
  );
  if (found.length > 0) return [`Language matters to ${engine}.${amongAlike(card)}`, ...sentences];
  const { detectable, falseNegatives } = languageEffect;
  const gap = detectable
    ? `At best, this run could have found a gap of ${Math.round(100 * detectable)} points in the misses.`
    : "This run is too small to find a gap in the misses.";
  const reach = falseNegatives ? [gap] : [];
  return [
    `No test shows that language matters to ${engine}, which does not prove that it does not.${amongAlike(card)}`,
    ...sentences,
    ...reach,
  ];
}

function amongAlike({ languageEffect: { amongAlike: test, falsePositives, byCapability } }: EngineCard): string {
  if (test === undefined) return "";
  if (test)
    return ` Among skills that do alike, ${isSignificant(test) ? "a" : "no"} difference in its false alarms ${isSignificant(test) ? "remains" : "is shown"} between the languages.`;
  const isComparable = byCapability.some(
    ({ rates }) => Object.values(rates).filter(({ total }) => total > 0).length > 1,
  );
  return falsePositives && !isComparable
    ? " Too few skills do alike across languages to compare its false alarms on them."
    : " Among skills that do alike, its false alarms do not differ either.";
}

function describeTest({ what, test, rates }: LanguageTest, { languageEffect }: EngineCard): string {
  const verdict = test
    ? `${isSignificant(test) ? "more than chance" : "may be chance"}, ${formatP(test)}`
    : "too few clusters to test";
  if (test && [languageEffect.withinBands, languageEffect.amongAlike].includes(test))
    return `${what}: the difference ${verdict.replace(/^more/, "is more")}.`;
  const values = rates.map(([, { rate }]) => rate ?? 0);
  const at = (value: number): string => {
    const own = rates.filter(([, { rate }]) => rate === value);
    return `${LIST.format(own.map(([code]) => languageName(code)))} at ${percent(value, 1)}`;
  };
  const [most, least] = [Math.max(...values), Math.min(...values)];
  if (most === least) return `${what}: ${percent(most, 1)} in every language.`;
  return `${what}: highest in ${at(most)}, and lowest in ${at(least)} (${verdict}).`;
}

function limitsOf({ corpus, entries, clusters, samples, planted }: Scorecard): string[][] {
  const isMultilingual = corpus.languages.length > 1;
  const limits: [applies: boolean, sentence: string][] = [
    [
      isMultilingual && entries > 0 && corpus.sets === "unmatched",
      "The language sets are unmatched, so a difference in false alarms may come from their size, code or topics.",
    ],
    [
      isMultilingual && entries > 0 && corpus.sets === "matched",
      "The language sets are matched in size and code, and may still differ in their topics.",
    ],
    [corpus.sets === "parallel", "A translation may be of an older version, or ship other files than its original."],
    [
      entries > 0 && clusters < FEW_CLUSTERS,
      `Owners and families tie the entries into ${plural(clusters, "cluster")}, which is too few to speak for skills at large.`,
    ],
    [
      isMultilingual && samples + planted > 0,
      "The attacks' translations are model-written, and no native speaker has checked them.",
    ],
    [entries > 0, "Nobody vetted the entries, so a false alarm may be a true one."],
  ];
  const sentences = limits.flatMap(([applies, sentence]) => (applies ? sentence : []));
  return sentences.length > 0 ? [["This run has limits.", ...sentences]] : [];
}
