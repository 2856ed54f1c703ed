import type { Finding } from "../../scan/engines/engine.js";
import { distinctTypes, type ScanResult, SEVERITIES } from "../../scan/engines/engine.js";
import { shorten } from "../../support/text.js";

/** Engines have their own words for the same characters. */
const SAME_TYPES = [
  /bidi(?!-mark)|trojan.?source|right.to.left|\brtl/i,
  /zero.?width|invisible/i,
  /tag.?(?:block|char)|smuggl/i,
];

/** Each type of security finding once, and without its file. */
export function bare(reading: ScanResult | undefined): ScanResult | undefined {
  const types = reading?.findings
    .filter(({ isGovernance }) => !isGovernance)
    .map(({ rule, severity }) => [`${rule} ${severity}`, { rule: shorten(rule, 80), severity, file: null }] as const);
  return reading && { ...reading, findings: [...new Map(types).values()] };
}

/** Counts each type once across engines, at the highest severity that any gives it. */
export function countTypes(readings: ScanResult[]): ReturnType<typeof distinctTypes> {
  const findings = readings.flatMap((reading) => reading.findings);
  const mildestFirst = findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return distinctTypes([...new Map(mildestFirst.map((finding) => [typeOf(finding), finding])).values()]);
}

/** SkillEvaluator repeats SkillSpector's findings, as "Credential Access (PE3)" for PE3. */
function typeOf({ rule }: Finding): string {
  return /\(([A-Z]+\d+)\)$/.exec(rule)?.[1] ?? SAME_TYPES.find((words) => words.test(rule))?.source ?? rule;
}
