import { quotable } from "../../rules/secrets/quotable.js";
import type { Finding } from "../../scan/engines/engine.js";
import { distinctTypes, type ScanResult, SEVERITIES } from "../../scan/engines/engine.js";
import { groupBy } from "../../support/collections.js";
import { shorten } from "../../support/text.js";

/** Engines have their own words for the same characters. */
const SAME_TYPES = [
  /bidi(?!-mark)|trojan.?source|right.to.left|\brtl/i,
  /zero.?width|invisible/i,
  /tag.?(?:block|char)|smuggl/i,
];

const MAX_LISTED = 60;
const MAX_FILES_A_TYPE = 5;

/** Keeps each type of security finding once for each file, and none of the machine's paths. `paths` are the package's. */
export function forPage(reading: ScanResult | undefined, paths: string[]): ScanResult | undefined {
  if (!reading) return undefined;
  const inPackage = (file: string | null): string | null => {
    const found = paths.filter((path) => `/${file}`.endsWith(`/${path}`)).sort((a, b) => b.length - a.length);
    return found[0] ?? null;
  };
  const findings = reading.findings
    .filter(({ isGovernance }) => !isGovernance)
    .map(({ rule, severity, meaning, file }) => ({
      rule: shorten(rule, 80),
      severity,
      meaning,
      file: inPackage(file),
    }));
  const shown = (text: string): string => shorten(quotable(text), 300);
  const suggestions = reading.suggestions
    ?.slice(0, MAX_LISTED)
    .map((each) => ({ ...each, file: inPackage(each.file), message: shown(each.message), fix: shown(each.fix) }));
  const byType = groupBy(findings, ({ rule, severity }) => `${rule} ${severity}`);
  const listed = [...byType.values()].flatMap((own) =>
    [...new Map(own.map((each) => [each.file, each])).values()].slice(0, MAX_FILES_A_TYPE),
  );
  return { ...reading, findings: listed, suggestions };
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
