/** An error is something that the Agent Skills specification forbids. A warning is anything else worth changing. */
export const CHECK_RULES = {
  unreadable: ["error", "SKILL.md cannot be read as text"],
  "no-frontmatter": ["error", "SKILL.md does not open with frontmatter"],
  "invalid-yaml": ["error", "The frontmatter is not valid YAML"],
  "no-name": ["error", "The frontmatter has no name"],
  "illegal-name": ["error", "The name is not allowed"],
  "name-not-folder": ["error", "The name is not that of the folder"],
  "no-description": ["error", "The frontmatter has no description"],
  "long-description": ["error", "The description is too long"],
  "long-compatibility": ["error", "The compatibility field is too long"],
  encoding: ["warning", "SKILL.md is not plain UTF-8"],
  "file-name": ["warning", "The file is not named SKILL.md in capitals"],
  "unknown-key": ["warning", "No agent is known to read this key"],
  "cut-value": ["warning", "YAML takes part of a value for a comment"],
  "no-when-to-use": ["warning", "The description does not say when to use the skill"],
  "empty-body": ["warning", "The skill has no instructions"],
  "long-body": ["warning", "The instructions are longer than recommended"],
  "dead-link": ["warning", "A link leads to a file that is not there"],
  "conflict-markers": ["warning", "A merge conflict was left in the text"],
  secret: ["warning", "A file holds what looks like a secret"],
  terms: ["warning", "Its terms would keep a corpus from storing a copy"],
} as const;

export type CheckRule = keyof typeof CHECK_RULES;

export interface CheckFinding {
  rule: CheckRule;
  severity: "error" | "warning";
  /** The rules give this from the skill's folder. */
  file: string;
  line: number;
  message: string;
  fix: string;
}

export function finding(rule: CheckRule, line: number, message: string, fix: string, file = "SKILL.md"): CheckFinding {
  return { rule, severity: CHECK_RULES[rule][0], file, line, message, fix };
}

export function isError({ severity }: Pick<CheckFinding, "severity">): boolean {
  return severity === "error";
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
