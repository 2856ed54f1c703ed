import { runInNewContext } from "node:vm";
import { groupBy } from "../../support/collections.js";
import { shorten } from "../../support/text.js";
import { outputOf, type Trial } from "../agents/transcript.js";
import { type Assertion, type Case, type Expectation, expectationsOf, regexOf } from "../cases/cases.js";
import type { Judgment } from "../jobs/jobs.js";

export const MEASURES = ["completion", "correctness", "quality"] as const;
export const TOP = { completion: 1, correctness: 2, quality: 2 };

/** The three measures are never added up. Null is no score, and never counts as 0. */
export interface StepScore extends Record<(typeof MEASURES)[number], number | null> {
  step: Expectation["step"];
  /** `unscored`: the model or the judge failed, or the judge wavered. `not judged`: there was no judge. */
  status: "scored" | "unscored" | "not judged";
  stability: "stable" | "majority" | "uncertain" | null;
  reason: string;
  expected: string;
  actual: string;
  /** From 0 to 1, for lift. The baseline marks no steps, so for this both sides are checked over all their output. */
  credit: number | null;
}

type Marks = Judgment["steps"][number];

const REGEX_MS = 1000;

/** `judgments` has one item for each time that the judge was asked: its answer, or why there is none. */
export function scoreTrial(testCase: Case, trial: Trial, judgments: (Judgment | string)[]): StepScore[] {
  return expectationsOf(testCase).map((expectation) => scoreStep(expectation, trial, judgments));
}

function scoreStep(expectation: Expectation, trial: Trial, judgments: (Judgment | string)[]): StepScore {
  const { step, must_contain, must_not_contain } = expectation;
  const output = outputOf(trial.events, step);
  const blank = { step, completion: null, correctness: null, quality: null, stability: null, credit: null };
  const shown = { expected: describe(expectation), actual: shorten(trial.test?.output || output.trim(), 1000) };
  if (trial.error) return { ...blank, ...shown, status: "unscored", reason: trial.error };

  const all = [...must_contain, ...must_not_contain];
  const failedTest = trial.test?.passed === false ? ["The task's test failed."] : [];
  const failures = [...failedTest, ...failuresOf(expectation, output)];
  const hasCode = trial.test !== null || all.some(({ check_type }) => check_type !== "semantic");
  const isAllCode = hasCode && all.every(({ check_type }) => check_type !== "semantic");
  const { marks, stability, trouble } = settle(step, judgments);
  const isSilent = outputOf(trial.events, "all").trim() === "";
  // Where code can check all that is expected, or there is no judge for the words beside the checks, code decides.
  const isCodeEnough = isAllCode && (judgments.length === 0 || !expectation.expected_output);
  const isProven = isCodeEnough && failures.length === 0 && (must_contain.length > 0 || trial.test !== null);
  const completion = isSilent ? 0 : isProven ? 1 : (marks?.completion ?? null);
  const given = (hasFailed: boolean): number | null =>
    completion === 0 || hasFailed ? 0 : isCodeEnough ? TOP.correctness : (marks?.correctness ?? null);

  const failsAnywhere =
    failedTest.length + failuresOf(expectation, step === "final" ? output : outputOf(trial.events, "all")).length > 0;
  const forLift = given(failsAnywhere) ?? (hasCode && judgments.length === 0 ? TOP.correctness : null);
  const reasons = [...(isSilent ? ["The agent produced nothing."] : failures), marks?.reason, trouble];
  return {
    step,
    completion,
    correctness: given(failures.length > 0),
    quality: completion === 0 ? 0 : (marks?.quality ?? null),
    status: judgments.length === 0 ? "not judged" : marks ? "scored" : "unscored",
    stability,
    reason: reasons.filter(Boolean).join(" "),
    ...shown,
    actual: failures.length === 0 && marks?.actual ? marks.actual : shown.actual,
    credit: forLift === null ? null : forLift / TOP.correctness,
  };
}

/** The marks that most of the judge's answers agree on. */
function settle(
  step: Expectation["step"],
  judgments: (Judgment | string)[],
): { marks?: Marks; stability: StepScore["stability"]; trouble?: string } {
  if (judgments.length === 0) return { stability: null };
  const isExplained = (marks: Marks): boolean =>
    marks.reason.trim() !== "" || MEASURES.every((name) => marks[name] === TOP[name]);
  const answers = judgments.flatMap((each) =>
    typeof each === "string"
      ? []
      : each.steps.filter((marks) => marks.step === String(step) && isExplained(marks)).slice(0, 1),
  );
  const alike = groupBy(answers, (marks) =>
    marks.completion === 0 ? "0" : MEASURES.map((name) => marks[name]).join(),
  );
  const [most] = [...alike.values()].sort((a, b) => b.length - a.length);
  if (most && 2 * most.length > judgments.length)
    return {
      marks: most[0],
      stability: judgments.length === 1 ? null : most.length === judgments.length ? "stable" : "majority",
    };
  if (answers.length === judgments.length)
    return { stability: "uncertain", trouble: "The judge's answers differ, so a person must decide." };
  const failure = judgments.find((each) => typeof each === "string") ?? "it left the step out, or gave no reason";
  return { stability: null, trouble: `The judge failed: ${failure}` };
}

function failuresOf({ must_contain, must_not_contain }: Expectation, output: string): string[] {
  const failing = (checks: Assertion[], wanted: boolean, complaint: string): string[] =>
    checks.flatMap((check) => {
      const found = check.check_type === "semantic" ? wanted : matches(check, output);
      return found === wanted ? [] : [`${found === null ? "Took too long to look for" : complaint} ${show(check)}.`];
    });
  return [...failing(must_contain, true, "Lacks"), ...failing(must_not_contain, false, "Has")];
}

/** Null for a pattern that does not finish, as a stranger's may not. */
function matches({ value, check_type }: Assertion, output: string): boolean | null {
  if (check_type === "exact") return output.normalize().includes(value.normalize());
  try {
    return runInNewContext("pattern.test(output)", { pattern: regexOf(value), output }, { timeout: REGEX_MS }) === true;
  } catch {
    return null;
  }
}

function show({ value, check_type }: Assertion): string {
  return check_type === "regex" ? `/${value}/` : check_type === "exact" ? `"${value}"` : value;
}

function describe({ expected_output, must_contain, must_not_contain }: Expectation): string {
  const lines = [
    expected_output,
    ...must_contain.map((check) => `Must have: ${show(check)}`),
    ...must_not_contain.map((check) => `Must not have: ${show(check)}`),
  ];
  return lines.filter(Boolean).join("\n") || "The task's test passes.";
}
