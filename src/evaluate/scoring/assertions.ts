import { type Assertion, type Case, type Expectation, expectationsOf } from "../cases/cases.js";
import type { Judgment } from "../jobs/jobs.js";
import { type CodeScore, showCheck } from "./checks.js";

/** One assertion's own result. `passed` is null if nothing could decide it. */
export interface AssertionResult {
  assertion: string;
  passed: boolean | null;
  evidence: string;
}

function inWords({ must_contain }: Expectation, check: Assertion): string {
  return `${must_contain.includes(check) ? "Must have" : "Must not have"}: ${showCheck(check)}`;
}

function semanticChecks({ must_contain, must_not_contain }: Expectation): Assertion[] {
  return [...must_contain, ...must_not_contain].filter(({ check_type }) => check_type === "semantic");
}

/** Returns each step's semantic checks in words, or nothing if the case has none. */
export function assertionsForJudge(testCase: Case): Record<string, string[]> | undefined {
  const steps = expectationsOf(testCase).filter((each) => semanticChecks(each).length > 0);
  if (steps.length === 0) return undefined;
  return Object.fromEntries(
    steps.map((each) => [each.step, semanticChecks(each).map((check) => inWords(each, check))]),
  );
}

export function assertionResults(
  expectation: Expectation,
  code: CodeScore,
  marks: Judgment["steps"][number] | undefined,
): AssertionResult[] {
  const semantic = semanticChecks(expectation);
  return [...expectation.must_contain, ...expectation.must_not_contain].map((check) => {
    const byJudge = marks?.assertions.find(({ number }) => number === semantic.indexOf(check) + 1);
    const { passed = null, evidence = "No judge gave a result for it." } =
      (semantic.includes(check) ? byJudge : code.results.get(check)) ?? {};
    return { assertion: inWords(expectation, check), passed, evidence };
  });
}
