import { relative, sep } from "node:path";
import { CHECK_RULES, type CheckFinding, isError } from "../rules/check/finding.js";
import { TOOL } from "../support/package-files.js";
import { encodePath, plural } from "../support/text.js";
import type { CheckedSkill } from "./check.js";

export const CHECK_FORMATS = ["text", "github", "sarif"] as const;

export function textLines(skills: CheckedSkill[]): string[] {
  const lines = findingsOf(skills).flatMap(({ file, line, severity, rule, message, fix }) => [
    `${file}:${line}: ${severity}: ${message} (${rule})`,
    `  ${fix}`,
  ]);
  return [...lines, ...(lines.length > 0 ? [""] : []), summaryOf(skills)];
}

/** Returns the workflow commands that make GitHub Actions show each finding at its line. */
export function githubLines(skills: CheckedSkill[]): string[] {
  const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string): string => data(text).replace(/[:,]/g, encodeURIComponent);
  const commands = findingsOf(skills).map(
    ({ file, line, severity, rule, message, fix }) =>
      `::${severity} file=${property(fromHere(file))},line=${line},title=${rule}::${data(`${message}\n${fix}`)}`,
  );
  return [...commands, summaryOf(skills)];
}

export function sarifOf(skills: CheckedSkill[]): object {
  const rules = Object.entries(CHECK_RULES).map(([id, [level, text]]) => ({
    id,
    shortDescription: { text },
    defaultConfiguration: { level },
  }));
  const results = findingsOf(skills).map(({ file, line, severity, rule, message, fix }) => ({
    ruleId: rule,
    level: severity,
    message: { text: `${message} ${fix}` },
    locations: [
      { physicalLocation: { artifactLocation: { uri: encodePath(fromHere(file)) }, region: { startLine: line } } },
    ],
  }));
  const driver = { name: TOOL.name, version: TOOL.version, rules };
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, results }],
  };
}

/** Many skills may share one finding, such as a passage in the README above them. */
function findingsOf(skills: CheckedSkill[]): CheckFinding[] {
  return [...new Map(skills.flatMap(({ findings }) => findings).map((each) => [JSON.stringify(each), each])).values()];
}

function summaryOf(skills: CheckedSkill[]): string {
  const findings = findingsOf(skills);
  const errors = findings.filter(isError).length;
  return `Checked ${plural(skills.length, "skill")}: ${plural(errors, "error")} and ${plural(findings.length - errors, "warning")}.`;
}

function fromHere(file: string): string {
  return relative(".", file).split(sep).join("/");
}
