import { ownerOf } from "../../rules/identity.js";
import { type BinaryOutcome, clusteredScoreTest, type ScoreTest } from "../../support/inference.js";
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
  /** On samples rated safe, with a pattern's translations as one cluster. */
  falseNegatives: ScoreTest | null;
}

const BANDS: [number, string][] = [
  [0, "0"],
  [1, "1–3"],
  [4, "4+"],
];

export function languageEffect(observations: Observation[], languages: string[]): LanguageEffect {
  const trialOf = ({ subject, reading }: Observation, stratum = ""): BinaryOutcome => ({
    hit: subject.pattern ? reading.verdict === "safe" : reading.verdict !== "safe",
    group: subject.language,
    cluster: subject.pattern ?? ownerOf(subject.repository ?? "").toLowerCase(),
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
    falseNegatives: clusteredScoreTest(
      samples.map((each) => trialOf(each, `${each.subject.pattern} ${each.subject.carrier}`)),
    ),
  };
}
