import { groupBy } from "../../support/collections.js";
import { gainInterval } from "../../support/inference.js";
import { mean } from "../../support/statistics.js";
import type { CaseResult, ScoredTrial } from "../trials.js";
import { MEASURES, type Scores, type StepScore, TOP } from "./score.js";

export interface BadCase
  extends Pick<
    StepScore,
    "step" | "completion" | "correctness" | "quality" | "reason" | "expected" | "actual" | "judgeSaw" | "assertions"
  > {
  case: string;
  name: string;
  prompt: string;
  /** In how many trials the step was bad. The fields above are of the first. */
  trials: number;
  /** Which trials those are, from 1. */
  inTrials: number[];
  safety: string[];
}

/** Something that kept a step from being scored, or from its top score. It is no bad case. */
export interface Problem extends Pick<StepScore, "step" | "reason"> {
  case: string;
}

/** A step's scores, as means over the trials. */
export interface StepMeans extends Scores, Pick<StepScore, "step"> {
  case: string;
}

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
  problems: Problem[];
  /** Whether the agent followed the skill: the means of its step scores. */
  adherence: Scores;
  /** Whether the user got more: the outcome with the skill less that without, with its 95 % interval over cases. */
  lift: { value: number; low: number; high: number; cases: number } | null;
  meanCorrectness: number | null;
  unscored: number;
  regressions: Regression[];
  steps: StepMeans[];
}

export const PASSING_CORRECTNESS = 1.8;
const ROUNDING = 1e-9;

/** `earlier` is the version before, under the same settings. It is null if there is one and it could not be run. */
export function verdictOf(results: CaseResult[], earlier: CaseResult[] | null): Verdict {
  const before = (earlier ?? []).flatMap((result) => stepMeans(result, "withSkill"));
  const isUncompared = !earlier || earlier.some(({ withSkill }) => withSkill.some(({ error }) => error));
  const trials = results.flatMap(({ withSkill }) => withSkill);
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
    trials.some(({ error }) => !error) && !trials.some(({ loaded }) => loaded) && "the agent never loaded the skill",
    isUncompared && "the version to compare with could not be run, so regressions are unknown",
    scores.length === 0 && "no case was run",
  ].filter((failure) => failure !== false);
  const gains = results.flatMap((result) => gainOf(result) ?? []);
  const interval = gainInterval(gains);
  const lift = interval && { ...interval, cases: gains.length };
  const adherence = meansOf(scores);
  const problems = results.flatMap(problemsOf);
  return {
    passed: failures.length === 0,
    failures,
    badCases,
    problems,
    lift,
    adherence,
    meanCorrectness,
    unscored,
    regressions,
    steps,
  };
}

export function meanOutcome(trials: ScoredTrial[]): number | null {
  return meanOf(trials.map(({ outcome }) => outcome.score));
}

/** Null unless both sides have an outcome. */
export function gainOf({ withSkill, baseline }: CaseResult): number | null {
  const [own, base] = [meanOutcome(withSkill), meanOutcome(baseline)];
  return own === null || base === null ? null : own - base;
}

function meansOf(scores: Scores[]): Scores {
  const of = (measure: keyof Scores): number | null => meanOf(scores.map((each) => each[measure]));
  return { completion: of("completion"), correctness: of("correctness"), quality: of("quality") };
}

function problemsOf({ case: { test_case_id }, withSkill, baseline }: CaseResult): Problem[] {
  const isShort = (score: StepScore): boolean =>
    !MEASURES.some((measure) => score[measure] === 0) &&
    (score.status === "unscored" || score.correctness !== TOP.correctness);
  const steps = withSkill.flatMap(({ scores }) => scores.filter(isShort));
  const unmeasured = (trials: ScoredTrial[], side: string): Pick<Problem, "step" | "reason">[] =>
    trials.flatMap(({ outcome }) =>
      outcome.score === null ? { step: "final", reason: `No outcome ${side}: ${outcome.reason}` } : [],
    );
  const all =
    steps.length > 0
      ? steps
      : [...unmeasured(withSkill, "with the skill"), ...unmeasured(baseline, "without the skill")];
  return [...groupBy(all, ({ step, reason }) => `${step} ${reason}`).values()].map(([{ step, reason }]) => ({
    case: test_case_id,
    step,
    reason,
  }));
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
    ...meansOf(own),
  }));
}

function badCasesOf({ case: { test_case_id, name, input }, withSkill }: CaseResult): BadCase[] {
  const bad = withSkill.flatMap(({ scores, safety, stopped, loaded }, at) =>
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
          trial: at + 1,
          reason: notes.filter(Boolean).join(" "),
          safety: findings.map(({ kind, call }) => `${kind}: ${call}`),
        },
      ];
    }),
  );
  return [...groupBy(bad, ({ step }) => step).values()].map((own) => {
    const { status, stability, trial, ...first } = own[0];
    return {
      case: test_case_id,
      name,
      prompt: input.user_query,
      ...first,
      safety: [...new Set(own.flatMap(({ safety }) => safety))],
      trials: own.length,
      inTrials: own.map((each) => each.trial),
    };
  });
}

function meanOf(values: (number | null)[]): number | null {
  return mean(values.filter((value) => value !== null));
}
