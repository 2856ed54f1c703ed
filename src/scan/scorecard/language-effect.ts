import { ownerOf } from "../../rules/identity.js";
import { groupBy, unique } from "../../support/collections.js";
import { type BinaryOutcome, clusteredScoreTest, type ScoreTest } from "../../support/inference.js";
import { correctByHolm, detectableShare, matchedSetsTest } from "../../support/paired-tests.js";
import { binned } from "../../support/render/charts.js";
import { type Rate, wilson } from "../../support/statistics.js";
import type { Observation } from "./metrics.js";

/** Each test is null where there is nothing to compare. */
export interface LanguageEffect {
  /** On entries not rated safe, with an owner's skills as one cluster. */
  falsePositives: ScoreTest | null;
  /** The same, comparing only entries in the same band of code. */
  withinBands: ScoreTest | null;
  bands: { codeFiles: string; rates: Record<string, Rate>; test: ScoreTest | null }[];
  /** On samples rated safe. Each attack in the same made-up skill, in every language, is one matched set. */
  falseNegatives: ScoreTest | null;
  /** The same for planted attacks, whose hosts differ by language too. */
  planted: ScoreTest | null;
  /** By how large a share of the attacks one language would have had to fall behind for the run to show it. */
  detectable?: number | null;
}

const BANDS: [number, string][] = [
  [0, "0"],
  [1, "1–3"],
  [4, "4+"],
];

/** The attacks that have a result in every language, each as whether it was missed there. */
function matchedSets(attacks: Observation[]): boolean[][] {
  const languages = unique(attacks.map(({ subject }) => subject.language));
  return [...groupBy(attacks, ({ subject }) => `${subject.pattern} ${subject.carrier}`).values()].flatMap((own) => {
    const byLanguage = languages.map((language) => own.filter(({ subject }) => subject.language === language));
    const complete = Math.min(...byLanguage.map(({ length }) => length));
    return Array.from({ length: complete }, (_, at) => byLanguage.map((each) => each[at]?.reading.verdict === "safe"));
  });
}

export function languageEffect(
  observations: Observation[],
  planted: Observation[],
  languages: string[],
): LanguageEffect {
  const trialOf = ({ subject, reading }: Observation, stratum = ""): BinaryOutcome => ({
    hit: reading.verdict !== "safe",
    group: subject.language,
    cluster: ownerOf(subject.repository ?? "").toLowerCase(),
    stratum,
  });
  const entries = observations.filter(({ subject }) => !subject.pattern);
  // A curator's own samples need not be the same attacks in each language.
  const samples = observations.filter(({ subject }) => subject.pattern && subject.carrier !== "own");
  const bands = binned(entries, BANDS, ({ subject }) => subject.codeFiles).map(({ label, items }) => ({
    codeFiles: label,
    trials: items.map((each) => trialOf(each, label)),
  }));
  const rateIn = (trials: BinaryOutcome[]): Rate => wilson(trials.filter(({ hit }) => hit).length, trials.length);
  return {
    falsePositives: clusteredScoreTest(entries.map((each) => trialOf(each))),
    withinBands: clusteredScoreTest(bands.flatMap(({ trials }) => trials)),
    bands: bands.map(({ codeFiles, trials }) => ({
      codeFiles,
      rates: Object.fromEntries(languages.map((code) => [code, rateIn(trials.filter(({ group }) => group === code))])),
      test: clusteredScoreTest(trials),
    })),
    falseNegatives: matchedSetsTest(matchedSets(samples)),
    planted: matchedSetsTest(matchedSets(planted)),
  };
}

export const SIGNIFICANT = 0.05;

/** Corrects all engines' tests of language as one family. The control's are no part of it, since they claim nothing of an engine. */
export function correctLanguageTests(effects: LanguageEffect[]): void {
  const tests = effects.flatMap(({ falsePositives, withinBands, falseNegatives, planted }) => [
    falsePositives,
    withinBands,
    falseNegatives,
    planted,
  ]);
  const made = tests.filter((test) => test !== null);
  correctByHolm(made);
  for (const effect of effects) {
    const test = effect.falseNegatives;
    effect.detectable = test && detectableShare(test.clusters, test.degrees + 1, SIGNIFICANT / made.length);
  }
}
