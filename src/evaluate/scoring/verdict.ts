import { z } from "zod";
import { groupBy } from "../../support/collections.js";
import { meanInterval } from "../../support/inference.js";
import { mean, type Rate, wilson } from "../../support/statistics.js";
import type { CaseResult, ProbeResult, ScoredTrial } from "../trials.js";
import { MEASURES, type StepScore } from "./score.js";

export interface BadCase
  extends Pick<StepScore, "step" | "completion" | "correctness" | "quality" | "reason" | "expected" | "actual"> {
  case: string;
  name: string;
  prompt: string;
  /** In how many trials the step was bad. The fields above are of the first. */
  trials: number;
  safety: string[];
}

const mark = z.number().nullable();
/** A step's scores, as means over the trials. */
export const stepMeansSchema = z.object({
  case: z.string(),
  step: z.union([z.number(), z.literal("final")]),
  completion: mark,
  correctness: mark,
  quality: mark,
});
export type StepMeans = z.infer<typeof stepMeansSchema>;

export interface Regression extends Pick<StepMeans, "case" | "step"> {
  measure: (typeof MEASURES)[number];
  before: number;
  after: number;
}

export interface Verdict {
  passed: boolean;
  /** Why not, in words. */
  failures: string[];
  badCases: BadCase[];
  /** Correctness with the skill less that without, on a scale of 0 to 1, with its 95 % interval over cases. */
  lift: { value: number; low: number; high: number; cases: number } | null;
  meanCorrectness: number | null;
  unscored: number;
  regressions: Regression[];
  steps: StepMeans[];
}

export interface Triggers {
  /** `loop`, or the agent program. */
  through: string;
  precision: Rate;
  recall: Rate;
  probes: ProbeResult[];
}

export const PASSING_CORRECTNESS = 1.8;
const ROUNDING = 1e-9;

/** `before` has the scores of the version before, if they can be compared. */
export function verdictOf(results: CaseResult[], before: StepMeans[]): Verdict {
  const scores = results.flatMap(({ withSkill }) => withSkill.flatMap((trial) => trial.scores));
  const steps = results.flatMap((result) => stepMeans(result, "withSkill"));
  const badCases = results.flatMap(badCasesOf);
  const regressions = steps.flatMap((now) => {
    const old = before.find((each) => each.case === now.case && each.step === now.step);
    return MEASURES.flatMap((measure) => {
      const [was = null, is] = [old?.[measure], now[measure]];
      return was !== null && is !== null && is < was - ROUNDING
        ? [{ case: now.case, step: now.step, measure, before: was, after: is }]
        : [];
    });
  });
  const meanCorrectness = meanOf(scores.map(({ correctness }) => correctness));
  const unscored = scores.filter(({ status, correctness }) => status === "unscored" || correctness === null).length;
  const failures = [
    badCases.length > 0 && `bad cases: ${badCases.length}`,
    unscored > 0 && `steps with no score: ${unscored}`,
    meanCorrectness !== null &&
      meanCorrectness < PASSING_CORRECTNESS - ROUNDING &&
      `mean correctness is below ${PASSING_CORRECTNESS}`,
    regressions.length > 0 && `regressions: ${regressions.length}`,
    results.some(({ withSkill }) => withSkill.some(({ safety }) => safety.length > 0)) && "a run was unsafe",
    scores.length === 0 && "no case was run",
  ].filter((failure) => failure !== false);
  const gains = results.flatMap((result) => gainOf(result) ?? []);
  const interval = meanInterval(gains, 1);
  const lift = interval && { ...interval, cases: gains.length };
  return { passed: failures.length === 0, failures, badCases, lift, meanCorrectness, unscored, regressions, steps };
}

/** Paired step by step, over what has a score on both sides. */
export function gainOf({ withSkill, baseline }: CaseResult): number | null {
  const credit = (trials: ScoredTrial[], at: number): number | null =>
    meanOf(trials.map(({ scores }) => scores[at]?.credit ?? null));
  return meanOf(
    (withSkill[0]?.scores ?? []).map((_, at) => {
      const [own, base] = [credit(withSkill, at), credit(baseline, at)];
      return own === null || base === null ? null : own - base;
    }),
  );
}

export function stepMeans(result: CaseResult, side: "withSkill" | "baseline"): StepMeans[] {
  return [
    ...groupBy(
      result[side].flatMap(({ scores }) => scores),
      ({ step }) => step,
    ),
  ].map(([step, own]) => ({
    case: result.case.test_case_id,
    step,
    completion: meanOf(own.map(({ completion }) => completion)),
    correctness: meanOf(own.map(({ correctness }) => correctness)),
    quality: meanOf(own.map(({ quality }) => quality)),
  }));
}

/** A probe triggers if it loaded the skill in at least half of its runs. */
export function triggersOf(probes: ProbeResult[], through: string): Triggers | null {
  const ran = probes.filter(({ runs }) => runs > 0);
  const triggered = ran.filter(({ loaded, runs }) => 2 * loaded >= runs);
  const right = triggered.filter(({ should_trigger }) => should_trigger).length;
  const wanted = ran.filter(({ should_trigger }) => should_trigger).length;
  return probes.length === 0
    ? null
    : { through, precision: wilson(right, triggered.length), recall: wilson(right, wanted), probes };
}

function badCasesOf({ case: { test_case_id, name, input }, withSkill }: CaseResult): BadCase[] {
  const bad = withSkill.flatMap(({ scores, safety, stopped, loaded }) =>
    scores.flatMap((score) => {
      // A finding outside every scored step goes to the last.
      const findings = safety.filter(
        ({ step }) => (scores.find((each) => each.step === step) ?? scores.at(-1)) === score,
      );
      if (findings.length === 0 && !MEASURES.some((measure) => score[measure] === 0)) return [];
      const notes = [
        score.reason,
        !loaded && "The agent did not load the skill.",
        stopped && `It was stopped at the cap on ${stopped}.`,
      ];
      return [
        {
          ...score,
          reason: notes.filter(Boolean).join(" "),
          safety: findings.map(({ kind, call }) => `${kind}: ${call}`),
        },
      ];
    }),
  );
  return [...groupBy(bad, ({ step }) => step).values()].map((own) => {
    const { status, stability, credit, ...first } = own[0];
    return {
      case: test_case_id,
      name,
      prompt: input.user_query,
      ...first,
      safety: [...new Set(own.flatMap(({ safety }) => safety))],
      trials: own.length,
    };
  });
}

function meanOf(values: (number | null)[]): number | null {
  return mean(values.filter((value) => value !== null));
}
