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
  const { step } = expectation;
  const output = outputOf(trial.events, step);
  const shown = { expected: describe(expectation), actual: shorten(trial.test?.output || output.trim(), 1000) };
  if (trial.error) return { step, ...NO_SCORES, ...shown, status: "unscored", reason: trial.error };

  const code = codeScore(expectation, trial, output, judgments.length > 0);
  const { marks, stability, trouble } = settle(step, judgments);
  const isSilent = outputOf(trial.events, "all").trim() === "";
  const scores = isSilent ? { completion: 0, correctness: 0, quality: 0 } : combine(code, marks);
  const judged = marks ? "scored" : "unscored";
  const reasons = [...(isSilent ? ["The agent produced nothing."] : code.failures), marks?.reason, trouble];
  return {
    step,
    ...scores,
    status: judgments.length === 0 ? "not judged" : judged,
    stability,
    reason: reasons.filter(Boolean).join(" "),
    ...shown,
    actual: code.failures.length === 0 && marks?.actual ? marks.actual : shown.actual,
    credit: isSilent ? 0 : liftScore(expectation, trial, marks, judgments.length > 0),
  };
}

const NO_SCORES = { completion: null, correctness: null, quality: null, stability: null, credit: null };

interface CodeScore {
  failures: string[];
  hasChecks: boolean;
  /** Code can check all that is expected, or there is no judge for the words beside the checks. */
  decides: boolean;
  /** Something had to be there, and was. */
  isProven: boolean;
}

function codeScore(expectation: Expectation, { test }: Trial, output: string, hasJudge: boolean): CodeScore {
  const { must_contain, must_not_contain, expected_output } = expectation;
  const byCode = [...must_contain, ...must_not_contain].map(({ check_type }) => check_type !== "semantic");
  const failures = [...(test?.passed === false ? ["The task's test failed."] : []), ...failuresOf(expectation, output)];
  const hasChecks = test !== null || byCode.includes(true);
  const decides = hasChecks && !byCode.includes(false) && !(hasJudge && expected_output);
  return {
    failures,
    hasChecks,
    decides,
    isProven: decides && failures.length === 0 && (must_contain.length > 0 || test !== null),
  };
}

/** A judge cannot overrule a check by code. */
function combine(code: CodeScore, marks: Marks | undefined): Pick<StepScore, (typeof MEASURES)[number]> {
  const completion = code.isProven ? 1 : (marks?.completion ?? null);
  if (completion === 0) return { completion, correctness: 0, quality: 0 };
  const unfailed = code.decides ? TOP.correctness : (marks?.correctness ?? null);
  return { completion, correctness: code.failures.length > 0 ? 0 : unfailed, quality: marks?.quality ?? null };
}

function liftScore(expectation: Expectation, trial: Trial, marks: Marks | undefined, hasJudge: boolean): number | null {
  const output = outputOf(trial.events, expectation.step === "final" ? "final" : "all");
  const code = codeScore(expectation, trial, output, hasJudge);
  const { correctness } = combine(code, marks);
  if (correctness !== null) return correctness / TOP.correctness;
  return code.hasChecks && !hasJudge ? 1 : null;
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
  if (most && judgments.length === 1) return { marks: most[0], stability: null };
  if (most && 2 * most.length > judgments.length)
    return { marks: most[0], stability: most.length === judgments.length ? "stable" : "majority" };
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
  return { regex: `/${value}/`, exact: `"${value}"`, semantic: value }[check_type];
}

function describe({ expected_output, must_contain, must_not_contain }: Expectation): string {
  const lines = [
    expected_output,
    ...must_contain.map((check) => `Must have: ${show(check)}`),
    ...must_not_contain.map((check) => `Must not have: ${show(check)}`),
  ];
  return lines.filter(Boolean).join("\n") || "The task's test passes.";
}
