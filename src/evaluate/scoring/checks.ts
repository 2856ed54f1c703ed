import { runInNewContext } from "node:vm";
import type { Trial } from "../agents/transcript.js";
import { type Assertion, type Expectation, regexOf } from "../cases/cases.js";
import { NOT_READ } from "../shell/shell.js";
import { type Output, wholeText } from "./output.js";

/** What code can say of an expectation. */
export interface CodeScore {
  failures: string[];
  /** Why a check could not be made. */
  troubles: string[];
  hasChecks: boolean;
  /** Code can check all that is expected, or there is no judge for the words beside the checks. */
  decides: boolean;
  /** Something had to be there, and was. */
  isProven: boolean;
  /** Where in the output a forbidden thing stands, if one does. */
  at: number;
  results: Map<Assertion, { passed: boolean | null; evidence: string }>;
}

const REGEX_MS = 1000;
const AROUND_CHARACTERS = 60;

export function checkByCode(
  expectation: Expectation,
  test: Trial["test"],
  output: Output,
  hasJudge: boolean,
): CodeScore {
  const { must_contain, must_not_contain, expected_output } = expectation;
  const all = [...must_contain, ...must_not_contain];
  const byCode = all.filter(({ check_type }) => check_type !== "semantic");
  const results = byCode.map((check) => ({ check, isWanted: must_contain.includes(check), at: find(check, output) }));
  const failed = results.filter(({ isWanted, at }) => at !== null && at >= 0 !== isWanted);
  const failures = [
    ...(test?.passed === false ? ["The task's test failed."] : []),
    ...failed.map(({ check, isWanted }) => `${isWanted ? "Lacks" : "Has"} ${showCheck(check)}.`),
  ];
  const troubles = results
    .filter(({ at }) => at === null)
    .map(({ check }) => `Could not look for ${showCheck(check)}.`);
  const hasChecks = test !== null || byCode.length > 0;
  const decides = hasChecks && troubles.length === 0 && byCode.length === all.length && !(hasJudge && expected_output);
  const isProven = decides && failures.length === 0 && (must_contain.length > 0 || test !== null);
  const each = results.map(({ check, isWanted, at }) => {
    const result = { passed: at === null ? null : at >= 0 === isWanted, evidence: evidenceOf(check, output, at) };
    return [check, result] as const;
  });
  return {
    failures,
    troubles,
    hasChecks,
    decides,
    isProven,
    at: Math.max(0, ...failed.map(({ at }) => at ?? 0)),
    results: new Map(each),
  };
}

function evidenceOf({ check_type, path }: Assertion, output: Output, at: number | null): string {
  if (at === null) return "It could not be looked for.";
  if (check_type === "exists") return at < 0 ? "There is no such file." : "The file is there.";
  if (at < 0) return `It is nowhere in ${path ?? "the answer or the files"}.`;
  const text = path ? filesAt(path, output.workspace).join("\n") : wholeText(output);
  return `Found in: ${text
    .slice(Math.max(0, at - AROUND_CHARACTERS), at + 2 * AROUND_CHARACTERS)
    .replace(/\s+/g, " ")
    .trim()}`;
}

/** -1 if it is absent. Null for a file that was not read, and for a pattern that does not finish, as a stranger's may not. */
function find({ value, check_type, path }: Assertion, output: Output): number | null {
  if (check_type === "exists") return filesAt(value, output.workspace).length > 0 ? 0 : -1;
  const files = path ? filesAt(path, output.workspace) : null;
  if (files?.includes(NOT_READ)) return null;
  if (files?.length === 0) return -1;
  const text = files?.join("\n") ?? wholeText(output);
  if (check_type === "exact") return text.normalize().indexOf(value.normalize());
  try {
    return runInNewContext("text.search(pattern)", { pattern: regexOf(value), text }, { timeout: REGEX_MS });
  } catch {
    return null;
  }
}

/** The texts of the files at a path, in which `*` stands for any part of a name. */
function filesAt(written: string, workspace: Output["workspace"]): string[] {
  const [start = "", ...rest] = written.replace(/^(?:\.\/|\/workspace\/)/, "").split(/\*+\/?/);
  const fits = (path: string): boolean => {
    if (rest.length === 0) return path === start || path.startsWith(`${start.replace(/\/$/, "")}/`);
    return (
      path.startsWith(start) &&
      path.endsWith(rest.at(-1) ?? "") &&
      rest.every((part) => path.includes(part, start.length))
    );
  };
  return Object.entries(workspace).flatMap(([path, text]) => (fits(path) ? text : []));
}

export function showCheck({ value, check_type, path }: Assertion): string {
  const shown = { regex: `/${value}/`, exact: `"${value}"`, semantic: value, exists: `the file ${value}` }[check_type];
  return path ? `${shown} in ${path}` : shown;
}
