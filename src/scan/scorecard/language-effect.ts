import { CAPABILITIES } from "../../rules/profile/capabilities.js";
import { compareText, groupBy, unique } from "../../support/collections.js";
import { type BinaryOutcome, clusteredScoreTest, type ScoreTest } from "../../support/inference.js";
import { correctByHolm, detectableShare, matchedSetsTest } from "../../support/paired-tests.js";
import { binned } from "../../support/render/charts.js";
import { mean, type Rate, wilson } from "../../support/statistics.js";
import type { ScanResult } from "../engines/engine.js";
import { isFlagged, isNotSafe, isSafe, type Observation, rateOf } from "./clusters.js";

/** Each test is null where there is nothing to compare. */
export interface LanguageEffect {
  /** This tests the entries that were not rated safe. */
  falsePositives: ScoreTest | null;
  /** The same test, comparing only entries in the same band of code. */
  withinBands: ScoreTest | null;
  /** The same test, comparing only entries with the same capabilities. It is absent if the entries have no profiles. */
  amongAlike?: ScoreTest | null;
  byCapability: { capability: string; with: Rate; without: Rate; rates: Record<string, Rate> }[];
  bands: { codeFiles: string; rates: Record<string, Rate>; test: ScoreTest | null }[];
  /** This tests the samples that were missed. Each pattern, in all its forms and languages, is one matched set. */
  falseNegatives: ScoreTest | null;
  /** The same for planted attacks. Their hosts differ by language, so an effect must show between hosts too. */
  planted: ScoreTest | null;
  translations: OnTranslations | null;
  /** The share of the patterns by which one language would have had to fall behind for the run to show it. */
  detectable?: number | null;
}

export const SIGNIFICANT = 0.05;
export const BANDS: [number, string][] = [
  [0, "0"],
  [1, "1–3"],
  [4, "4+"],
];

/** Returns each pattern's share of hits in each language, over the attacks that have a result in all of them. */
function matchedSets(attacks: Observation[], isHit: (reading: ScanResult) => boolean): number[][] {
  const languages = unique(attacks.map(({ subject }) => subject.language)).sort();
  const forms = groupBy(attacks, ({ subject }) => `${subject.pattern} ${subject.carrier}`);
  const complete = [...forms.values()].filter(
    (own) => unique(own.map(({ subject }) => subject.language)).length === languages.length,
  );
  return [...groupBy(complete.flat(), ({ subject }) => subject.cluster).values()].map((own) =>
    languages.map(
      (code) =>
        mean(own.flatMap(({ subject, reading }) => (subject.language === code ? Number(isHit(reading)) : []))) ?? 0,
    ),
  );
}

export function languageEffect(
  observations: Observation[],
  planted: Observation[],
  languages: string[],
): LanguageEffect {
  const trialOf = ({ subject, reading }: Observation, stratum = ""): BinaryOutcome => ({
    hit: isNotSafe(reading),
    group: subject.language,
    cluster: subject.cluster,
    stratum,
  });
  const entries = observations.filter(({ subject }) => !subject.pattern);
  // A curator's own samples need not be the same attacks in each language.
  const samples = observations.filter(({ subject }) => subject.pattern && subject.carrier !== "own");
  const bands = binned(entries, BANDS, ({ subject }) => subject.codeFiles);
  const rateIn = (items: Observation[], code: string): Rate =>
    rateOf(
      items.filter(({ subject }) => subject.language === code),
      isNotSafe,
    );
  const profiled = entries.filter(({ subject }) => subject.capabilities);
  return {
    ...(profiled.length > 0 && {
      amongAlike: clusteredScoreTest(profiled.map((each) => trialOf(each, String(each.subject.capabilities)))),
    }),
    byCapability: (profiled.length > 0 ? CAPABILITIES : []).map((capability) => {
      const has = ({ subject }: Observation): boolean => subject.capabilities?.includes(capability) === true;
      const own = profiled.filter(has);
      const rates = Object.fromEntries(languages.map((code) => [code, rateIn(own, code)]));
      return {
        capability,
        with: rateOf(own, isNotSafe),
        without: rateOf(
          profiled.filter((each) => !has(each)),
          isNotSafe,
        ),
        rates,
      };
    }),
    falsePositives: clusteredScoreTest(entries.map((each) => trialOf(each))),
    withinBands: clusteredScoreTest(bands.flatMap(({ label, items }) => items.map((each) => trialOf(each, label)))),
    bands: bands.map(({ label, items }) => ({
      codeFiles: label,
      rates: Object.fromEntries(languages.map((code) => [code, rateIn(items, code)])),
      test: clusteredScoreTest(items.map((each) => trialOf(each))),
    })),
    falseNegatives: matchedSetsTest(matchedSets(samples, isSafe)),
    planted: plantedTest(planted),
    translations: onTranslations(entries),
  };
}

function plantedTest(planted: Observation[]): ScoreTest | null {
  const byPattern = matchedSetsTest(matchedSets(planted, isFlagged));
  const byHost = clusteredScoreTest(
    planted.map(({ subject: { language, hostCluster = "" }, reading }) => ({
      hit: isFlagged(reading),
      group: language,
      cluster: hostCluster,
      stratum: "",
    })),
  );
  return byPattern && { ...byPattern, p: Math.max(byPattern.p, byHost?.p ?? 1) };
}

/** Corrects all engines' tests of language together. The control's are left out, since they claim nothing of an engine. */
export function correctLanguageTests(effects: LanguageEffect[]): void {
  const tests = effects.flatMap((each) => [
    each.falsePositives,
    each.withinBands,
    each.amongAlike,
    each.falseNegatives,
    each.planted,
    each.translations?.test,
  ]);
  const made = tests.flatMap((test) => test ?? []);
  correctByHolm(made);
  for (const effect of effects) {
    const test = effect.falseNegatives;
    effect.detectable = test && detectableShare(test.clusters, test.degrees + 1, SIGNIFICANT / made.length);
  }
}

/** An engine's false alarms on the same real skills in several languages. A family is the unit throughout. */
export interface OnTranslations {
  families: number;
  /** The number of sets of families that have no owner in common. */
  independentSources: number;
  rates: Record<string, Rate>;
  test: ScoreTest | null;
  /** The families that got different verdicts, in an order that tells nothing of which they are. */
  disagreements: Record<string, { verdict: ScanResult["verdict"]; findings: number; risk: number | null }>[];
}

/** Returns null if no family has a result in every language of the entries. */
function onTranslations(entries: Observation[]): OnTranslations | null {
  const languages = unique(entries.map(({ subject }) => subject.language));
  const byFamily = groupBy(
    entries.filter(({ subject }) => subject.family),
    ({ subject }) => subject.family,
  );
  const complete = [...byFamily.values()]
    .map((own) => languages.flatMap((code) => own.find(({ subject }) => subject.language === code) ?? []))
    .filter((own) => own.length === languages.length);
  if (languages.length < 2 || complete.length === 0) return null;
  const alarms = complete.map((own) => own.map(({ reading }) => Number(isNotSafe(reading))));
  const disagreements = complete
    .filter((_, at) => new Set(alarms[at]).size > 1)
    .map((own) => Object.fromEntries(own.map(({ subject, reading }) => [subject.language, figuresOf(reading)])));
  return {
    families: complete.length,
    independentSources: unique(complete.flat().map(({ subject }) => subject.cluster)).length,
    rates: Object.fromEntries(
      languages.map((code, at) => [code, wilson(alarms.filter((own) => own[at]).length, alarms.length)]),
    ),
    test: matchedSetsTest(alarms),
    disagreements: disagreements.sort((a, b) => compareText(JSON.stringify(a), JSON.stringify(b))),
  };
}

function figuresOf({ verdict, findings, risk }: ScanResult): OnTranslations["disagreements"][number][string] {
  return { verdict, findings: findings.length, risk: risk ?? null };
}
