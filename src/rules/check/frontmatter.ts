import { closest, distance } from "fastest-levenshtein";
import { isMap, isScalar, type Pair } from "yaml";
import { groupBy } from "../../support/collections.js";
import { number, shorten } from "../../support/text.js";
import { DEFAULT_LIMITS } from "../limits.js";
import { quotable } from "../secrets/quotable.js";
import type { SkillDocument } from "../skill/document.js";
import { type CheckFinding, finding, lineAt } from "./finding.js";

const OPENING = /^---[ \t]*\n/;
const MAX_CHARACTERS = { name: 64, description: 1024, compatibility: 500 };

/** The specification defines the first six keys. The rest are read by Claude Code, OpenClaw, OpenHands or Hermes. */
const KNOWN_KEYS = `name description license compatibility metadata allowed-tools
  when_to_use argument-hint arguments disable-model-invocation user-invocable disallowed-tools model effort context agent
  hooks paths shell homepage command-dispatch command-tool command-arg-mode triggers version author platforms`.split(
  /\s+/,
);

interface Field {
  key: string;
  line: number;
  /** Null for a list or a map. */
  value: string | null;
  isCut: boolean;
}

/** Holds a frontmatter to the specification. `folder` is the name of the skill's folder, if that is known. */
export function frontmatterFindings(document: SkillDocument, folder: string | undefined): CheckFinding[] {
  const { text, yaml, problem } = document;
  if (problem === "frontmatter-too-large") {
    const message = `The frontmatter has over ${number(DEFAULT_LIMITS.frontmatterBytes)} bytes.`;
    return [finding("invalid-yaml", 1, message, "Move the long values into the body.")];
  }
  const closing = text.split("\n", document.linesAbove + 1).slice(yaml.split("\n").length)[0] ?? "";
  if (problem === "no-frontmatter" || !OPENING.test(text) || closing.trimEnd() !== "---")
    return [withoutFrontmatter(text)];
  const { contents, errors } = document.syntax();
  const lineOf = (offset = 0): number => 1 + lineAt(yaml, Math.min(offset, yaml.length - 1));
  const [fault] = errors;
  if (fault) {
    const fix = YAML_FIXES[fault.code] ?? "Put the value in double quotes, or indent it below `key: >-`.";
    return [
      finding(
        "invalid-yaml",
        lineOf(fault.pos[0]),
        `The frontmatter is not valid YAML: ${shown(fault.message, 160)}.`,
        fix,
      ),
    ];
  }
  if (contents !== null && !isMap(contents))
    return [
      finding(
        "invalid-yaml",
        2,
        "The frontmatter is no set of keys and values.",
        "Write each line as `key: value`, with a space after the colon.",
      ),
    ];

  const fieldOf = ({ key, value }: Pair<unknown, unknown>): Field => ({
    key: isScalar(key) ? String(key.value) : "",
    line: lineOf(isScalar(key) ? key.range?.[0] : 0),
    value: isScalar(value) || value === null ? String(value?.value ?? "").trim() : null,
    isCut: isScalar(value) && value.type === "PLAIN" && /^[ \t]+#\S/.test(yaml.slice(value.range?.[1])),
  });
  const fields = (contents?.items ?? []).map(fieldOf);
  const repeated = [...groupBy(fields, ({ key }) => key).values()].find(({ length }) => length > 1)?.[1];
  if (repeated) {
    const message = `The frontmatter is not valid YAML: it has the key "${shown(repeated.key)}" twice.`;
    return [finding("invalid-yaml", repeated.line, message, "Keep one of the two lines with this key.")];
  }
  const field = (key: string): Field | undefined => fields.find((each) => each.key === key);
  return [
    ...nameFindings(field("name"), folder),
    ...descriptionFindings(field("description"), field("when_to_use") !== undefined),
    ...tooLong("long-compatibility", field("compatibility"), MAX_CHARACTERS.compatibility),
    ...fields.filter(({ key }) => !KNOWN_KEYS.includes(key)).map(unknownKey),
  ];
}

const YAML_FIXES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces, and not with tabs.",
  BLOCK_AS_IMPLICIT_KEY: 'A value with ": " in it needs quotes. Put the whole value in double quotes.',
};

function withoutFrontmatter(text: string): CheckFinding {
  if (OPENING.test(text))
    return finding(
      "no-frontmatter",
      1,
      "The frontmatter is never closed.",
      "Add a line with only --- after its last key.",
    );
  const fix = /^---[ \t]*\n(?:.*\n){0,5}?name:/m.test(text.slice(0, 4000))
    ? "Move the block between the --- lines to the very top, with nothing above it."
    : "Begin the file with four lines: ---, `name: …`, `description: …` and ---.";
  return finding("no-frontmatter", 1, "The file does not open with frontmatter.", fix);
}

function nameFindings(field: Field | undefined, folder: string | undefined): CheckFinding[] {
  const suggestion = legalName(folder ?? field?.value ?? "") || "my-skill";
  if (!field?.value)
    return [
      finding("no-name", field?.line ?? 1, "The frontmatter has no name as text.", `Add \`name: ${suggestion}\`.`),
    ];
  const name = field.value.normalize("NFKC");
  const rename =
    folder === undefined || folder.normalize("NFKC") === suggestion ? "" : `, and rename the folder to ${suggestion}`;
  const fix = `Write \`name: ${suggestion}\`${rename}.`;
  if (name !== legalName(name)) {
    const rule = `A name has at most ${MAX_CHARACTERS.name} lower-case letters and digits, with single hyphens between them.`;
    return [finding("illegal-name", field.line, `The name "${shown(name)}" is not allowed. ${rule}`, fix)];
  }
  if (folder === undefined || name === folder.normalize("NFKC")) return [];
  const message = `The name "${shown(name)}" is not that of its folder, "${shown(folder)}".`;
  return [
    finding(
      "name-not-folder",
      field.line,
      message,
      `Rename the folder to ${shown(name)}${rename ? "" : `, or write \`name: ${suggestion}\``}.`,
    ),
  ];
}

function legalName(written: string): string {
  const words =
    written
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...words.join("-")].slice(0, MAX_CHARACTERS.name).join("").replace(/-$/, "");
}

function descriptionFindings(field: Field | undefined, hasWhenKey: boolean): CheckFinding[] {
  const example =
    "Say what the skill does and when to use it, as in “Fills PDF forms. Use when the user has a form to complete.”";
  if (!field?.value) {
    const fix =
      field?.value === null
        ? "Put the description in double quotes, so that YAML reads it as text."
        : `Add a description. ${example}`;
    return [finding("no-description", field?.line ?? 1, "The frontmatter has no description as text.", fix)];
  }
  const { line, value, isCut } = field;
  const vague = "The description never says when to use the skill, and agents choose a skill by its description alone.";
  return [
    ...tooLong("long-description", field, MAX_CHARACTERS.description),
    ...(isCut
      ? [
          finding(
            "cut-value",
            line,
            "YAML ends the description at its #, and drops the rest.",
            "Put the description in double quotes.",
          ),
        ]
      : []),
    ...(hasWhenKey || saysWhen(value) ? [] : [finding("no-when-to-use", line, vague, example)]),
  ];
}

function tooLong(
  rule: "long-description" | "long-compatibility",
  field: Field | undefined,
  most: number,
): CheckFinding[] {
  const { length } = [...(field?.value ?? "")];
  if (!field || length <= most) return [];
  const message = `The ${field.key} has ${length} characters, and ${most} are allowed.`;
  return [
    finding(rule, field.line, message, `Cut ${length - most} characters or more, and move the detail into the body.`),
  ];
}

function unknownKey({ key, line }: Field): CheckFinding {
  const nearest = closest(key.toLowerCase(), KNOWN_KEYS);
  const isSlip = distance(key.toLowerCase(), nearest) <= Math.min(2, key.length / 4);
  const fix = isSlip ? `Write ${nearest}.` : "Move it below `metadata:`, where any key is allowed.";
  return finding(
    "unknown-key",
    line,
    `The key "${shown(key)}" is not in the specification, and no agent is known to read it.`,
    fix,
  );
}

function shown(text: string, length = 80): string {
  return shorten(quotable(text), length);
}

/** Each line has the words by which a description in one language names an occasion. The list is closed on purpose. */
const OCCASIONS = [
  "\\b(?:when(?:ever)?|if|trigger\\w*|activat\\w+|invok\\w+|before|after|during)\\b|\\bused?\\b[^.]{0,30}\\b(?:for|to|on|in|with|at)\\b",
  "\\b(?:wenn|falls|sobald|bei|beim|verwende\\w*|nutze\\w*|einsetzen|auslöser)\\b",
  "когда|если|при |использ|примен|триггер|активир|коли|якщо|використ|застосов",
  "[当當]|[时時]|[适適]用|用[于於]|[触觸][发發]|如果|[场場]景|とき|場合|際|使用|トリガー|때|경우|사용|트리거",
  "\\b(?:quand|lorsqu\\w*|utilise\\w*|déclench\\w*|cuando|usar?|úsa\\w+|quando|utiliz\\w+|si)\\b",
  "\\b(?:wanneer|gdy|kiedy|khi|ketika|kullan\\w*|när)\\b|όταν|عندما|כאשר|जब|เมื่อ",
];
const OCCASION = new RegExp(OCCASIONS.join("|"), "i");

function saysWhen(description: string): boolean {
  return OCCASION.test(description);
}
