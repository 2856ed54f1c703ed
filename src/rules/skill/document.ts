import { type Document, isMap, isNode, isScalar, type Pair, parseDocument } from "yaml";
import { lazy } from "../../support/collections.js";
import { oneLine, shorten } from "../../support/text.js";
import { DEFAULT_LIMITS } from "../limits.js";
import type { WrittenFields } from "./fields.js";
import { readWrittenFields } from "./fields.js";
import type { Fenced, Markdown } from "./markdown.js";
import { readFences, readMarkdown } from "./markdown.js";

export type FrontmatterProblem =
  "no-frontmatter" | "frontmatter-too-large" | "invalid-frontmatter" | "no-name" | "no-description";

export type FrontmatterWarning =
  "loose-marker" | "invalid-yaml" | "repeated-key" | "value-not-text" | "leading-comment" | "value-cut";

/** A SKILL.md, parsed once for every rule. What few rules need is worked out when one first asks. */
export interface SkillDocument {
  text: string;
  name: string | null;
  description: string | null;
  /** Every licence value given, since a repeated key must not hide a restriction. */
  licenses: string[];
  /** The `owner/name` that it says it was taken from. */
  source: string | null;
  author: string | null;
  originalAuthor: string | null;
  /** Comments and free text in and above the frontmatter, where terms may stand too. */
  remarks: string;
  /** What stands between the markers. */
  yaml: string;
  body: string;
  /** The number of lines above the body. */
  linesAbove: number;
  /** The blocks of the body. */
  markdown: () => Markdown;
  fenced: () => Fenced;

  /**
   * The frontmatter as YAML reads it, with its faults.
   * @internal
   */
  syntax: () => Document;
  /** The frontmatter as it is written, line by line. */
  writtenFields: () => WrittenFields;
  problem: FrontmatterProblem | null;
  warnings: FrontmatterWarning[];
}

interface Field {
  key: string;
  value: string;
  isText: boolean;
  /** What follows a `#` on the line of a bare value. */
  comment?: string | undefined;
}

// Only a bare marker opens frontmatter: other readers would run a block that opens with `---js`.
const OPENING = /^\s*---[^\S\n]*\n/;
const CLOSING = /(?<=^|\n)(?:---+|\.\.\.)[^\S\n]*(?=\n|$)/;
const TOP_LEVEL_KEY = /^["']?([\p{L}\p{N}_-]+)["']?[ \t]*:/u;
/** A line that YAML can read in one way only. Most frontmatter has no other kind, and is then spared the parser. */
const PLAIN_LINE = /^([A-Za-z][\w-]{0,63}): +([\p{L}\p{N}](?:[^:#\p{Cc}\u2028\u2029\ufeff]|:(?=[^\s:#]))*)$/u;
const NULL = /^(?:~|null|Null|NULL)$/;
const NUMBER_OR_BOOLEAN = /^(?:[-+]?\d+(?:\.\d*)?|true|false)$/i;
const LICENSE_KEY = /^(?:metadata\.(?:[^.]+\.)?)?(?:licen[cs]e|spdx-license-identifier)$/i;
const SOURCE_KEY =
  /^(?:metadata\.(?:[^.]+\.)?)?(?:source|upstream|origin|(?:source|original|upstream|github)[-_]?(?:repo(?:sitory)?|url)|(?:adapted|imported|forked)[-_]from)$/i;
const AUTHOR_KEY = /^(?:metadata\.(?:[^.]+\.)?)?(?:skill[-_]?)?authors?(?:\.name)?$/i;
const ORIGINAL_AUTHOR_KEY = /^(?:metadata\.(?:[^.]+\.)?)?(?:original|upstream|source)[-_]?author$/i;
const MAX_AUTHOR_LENGTH = 120;
/** An agent's own keys stand one level below `metadata`, and an author's name one below that. */
const MAX_KEY_DEPTH = 3;
const CONFLICT_MARKER = /^(?:<{7}|={7}|>{7}|\|{7})(?: .*)?$/gm;
const WANTED_KEY = /^(?:name|description)$/;
const BANNER =
  /^(?:\s*(?:<!--[\s\S]{0,4000}?-->|\[\/\/\]: #.*|(?:#|\/\/).*(?:generated|copyright|spdx|do not edit).*)[^\S\n]*\n){1,20}/i;
const SPDX_TAG = /^\W*SPDX-License-Identifier:[ \t]*(.+?)(?:\s*-->)?\s*$/gim;
const SOURCE_NAME =
  /^(?:(?:https?:\/\/)?(?:www\.)?(?:github|gitlab)\.com\/|github:|https?:\/\/[^/\s]+\/(?=\S+(?:\.git$|\/(?:tree|blob)\/))|(?=[\w-]+\/[\w.-]+(?:$|[\s@#])))([\w-]+\/[\w.-]*\w)/i;
/** A collection that is named without its owner, as in "some-skills (Apache 2.0)". */
const BARE_SOURCE = /^(community$|clawhub$|[\w.]+-[\w.-]*skills|[\w.-]+(?= \((?:MIT|Apache|BSD|CC|A?GPL)))\b/i;
/** Stands for a licence value that was lost in broken YAML. No rule recognises it, so the skill is a pointer. */
const LOST_LICENSE = "(lost in broken YAML)";

/** Splits decoded text into frontmatter and body. With `lenient` off, a file that needs repair has a problem. */
export function parseSkill(
  text: string,
  { frontmatterBytes = DEFAULT_LIMITS.frontmatterBytes, lenient = true } = {},
): SkillDocument {
  const nobody = { source: null, author: null, originalAuthor: null };
  const nothing = { name: null, description: null, licenses: [], ...nobody, remarks: "", warnings: [] };
  const banner = (lenient && !text.startsWith("---") && BANNER.exec(text)?.[0]) || "";
  const opening = OPENING.exec(text.slice(banner.length))?.[0] ?? "";
  const rest = text.slice(banner.length + opening.length);
  const closing = opening ? CLOSING.exec(rest) : null;
  if (!closing) return { ...nothing, ...partsOf(text, "", text), problem: "no-frontmatter" };

  const yaml = rest.slice(0, closing.index);
  const body = rest.slice(closing.index + closing[0].length + 1);
  if (Buffer.byteLength(yaml) > frontmatterBytes)
    return { ...nothing, ...partsOf(text, "", body), problem: "frontmatter-too-large" };
  const parts = partsOf(text, yaml, body);

  const strict = parseFields(yaml, parts.syntax);
  const all = strict ?? salvageFields(yaml.replace(CONFLICT_MARKER, ""));
  const under = (key: RegExp): Field[] => all.filter((field) => key.test(field.key));
  const topLevel = all.filter(({ key }) => !key.includes("."));
  const repeats = new Set(topLevel.map(({ key }) => key)).size < topLevel.length;
  const noticed: [FrontmatterWarning, boolean][] = [
    ["leading-comment", banner !== ""],
    ["loose-marker", opening !== "---\n" || closing[0] !== "---"],
    ["invalid-yaml", !strict],
    ["repeated-key", repeats],
    ["value-not-text", [...under(WANTED_KEY), ...under(LICENSE_KEY)].some(({ isText }) => !isText)],
    ["value-cut", under(WANTED_KEY).some(({ comment }) => comment)],
  ];
  const name = under(/^name$/).findLast(({ value }) => value)?.value ?? null;
  const description = descriptionIn(under(/^description$/), lenient);
  const needsRepair = !strict || repeats || !text.startsWith("---");
  const comments = yaml.match(/(?<=^|\s)#.*/gm) ?? [];
  const aroundFields = [banner, ...comments, openingOf(body)].join("\n");

  return {
    name,
    ...parts,
    description,
    licenses: licensesIn(under(LICENSE_KEY), strict ? "" : yaml, aroundFields, description ?? ""),
    source: sourceIn(under(SOURCE_KEY)),
    author: authorIn(under(AUTHOR_KEY)),
    originalAuthor: authorIn(under(ORIGINAL_AUTHOR_KEY)),
    remarks: [
      banner,
      ...comments.map((comment) => comment.replace(/^#+/, "")),
      ...under(/^(?:metadata\.)?(?:copyright|terms|rights)$/i).map(({ value }) => value),
    ].join("\n\n"),
    problem: needsRepair && !lenient ? "invalid-frontmatter" : missingField(name, description),
    warnings: noticed.filter(([, isSo]) => isSo).map(([warning]) => warning),
  };
}

function partsOf(
  text: string,
  yaml: string,
  body: string,
): Pick<SkillDocument, "text" | "yaml" | "body" | "linesAbove" | "markdown" | "fenced" | "syntax" | "writtenFields"> {
  const linesAbove = text.slice(0, text.length - body.length).split("\n").length - 1;
  const markdown = lazy(() => readMarkdown(body));
  return {
    text,
    yaml,
    body,
    linesAbove,
    markdown,
    fenced: lazy(() => readFences(body, markdown)),
    syntax: lazy(() => parseYaml(yaml)),
    writtenFields: lazy(() => readWrittenFields(text.split("\n"))),
  };
}

function parseYaml(source: string): Document {
  return parseDocument(source, { schema: "failsafe", uniqueKeys: false, prettyErrors: false });
}

function missingField(name: string | null, description: string | null): FrontmatterProblem | null {
  if (!name) return "no-name";
  return description ? null : "no-description";
}

/** YAML ends a value at " #". In a description that is far more often "ticket #12" than a comment. */
function descriptionIn(fields: Field[], lenient: boolean): string | null {
  const whole = ({ value, comment }: Field): string => (comment && lenient ? `${value} ${comment}`.trim() : value);
  return fields.map(whole).findLast(Boolean) ?? null;
}

function sourceIn(fields: Field[]): string | null {
  const named = fields.map(({ value }) => (SOURCE_NAME.exec(value) ?? BARE_SOURCE.exec(value))?.[1]);
  return named.find(Boolean)?.replace(/\.git$/, "") ?? null;
}

/** An author that is given as a map has its name in a later field. */
function authorIn(fields: Field[]): string | null {
  const written = fields.findLast(({ value }) => value)?.value.replace(/^[-[\s"']+|["'\]]+$/g, "");
  return written ? shorten(oneLine(written), MAX_AUTHOR_LENGTH) : null;
}

/** A tag that stands further down, or in code, is an example and not this file's own. */
function openingOf(body: string): string {
  return body.slice(0, 500).split(/```|~~~/)[0] ?? "";
}

function licensesIn(fields: Field[], brokenYaml: string, comments: string, description: string): string[] {
  const tags = comments.includes("SPDX-") ? [...comments.matchAll(SPDX_TAG)].map(([, id = ""]) => id) : [];
  const written = brokenYaml.match(/\blicen[cs]e["']?[ \t]*:/gi)?.length ?? 0;
  const isLost =
    written > fields.filter(({ key }) => /licen[cs]e$/i.test(key)).length || /\nlicen[cs]e:/i.test(description);
  return [...new Set([...fields.map(({ value }) => value), ...tags, isLost ? LOST_LICENSE : ""])].filter(Boolean);
}

/** Reads the syntax tree and never builds values from it, so aliases and tags have no effect. */
function parseFields(source: string, syntax = (): Document => parseYaml(source)): Field[] | null {
  const plain = source
    .split("\n")
    .filter(Boolean)
    .map((line) => PLAIN_LINE.exec(line));
  if (plain.every((match) => match !== null))
    return plain.map(([, key = "", value = ""]) => bareField(key, value.trim()));
  const { contents, errors } = syntax();
  if (errors.length > 0) return null;
  if (!isMap(contents)) return contents === null ? [] : null;
  const fieldOf = ({ key, value }: Pair<unknown, unknown>, prefix = ""): Field => {
    const name = prefix + (isScalar(key) ? String(key.value) : "");
    if (!isScalar(value)) {
      const written = isNode(value) && value.range ? source.slice(value.range[0], value.range[1]) : "";
      return { key: name, value: /^[[\]{}\s]*$/.test(written) ? "" : oneLine(written), isText: false };
    }
    const scalar = String(value.value ?? "").trim();
    if (value.type !== "PLAIN") return { key: name, value: scalar, isText: true };
    return { ...bareField(name, scalar), comment: /^[ \t]*(#.*)/.exec(source.slice(value.range?.[1]))?.[1] };
  };
  const fieldsOf = (pair: Pair<unknown, unknown>, prefix: string, depth: number): Field[] => {
    const field = fieldOf(pair, prefix);
    const isOpened = /^(?:metadata|author)(?:\.|$)/.test(field.key) && depth < MAX_KEY_DEPTH;
    const inner = isOpened && isMap(pair.value) ? pair.value.items : [];
    return [field, ...inner.flatMap((each) => fieldsOf(each, `${field.key}.`, depth + 1))];
  };
  return contents.items.flatMap((pair) => fieldsOf(pair, "", 0));
}

function bareField(key: string, value: string): Field {
  return { key, value: NULL.test(value) ? "" : value, isText: !NUMBER_OR_BOOLEAN.test(value) };
}

/** Reads broken YAML one top-level key at a time, taking a value that does not parse as plain text. */
function salvageFields(source: string): Field[] {
  const blocks: { key: string; lines: string[] }[] = [];
  for (const line of source.split("\n")) {
    const key = TOP_LEVEL_KEY.exec(line)?.[1];
    if (key) blocks.push({ key, lines: [line] });
    else blocks.at(-1)?.lines.push(line);
  }
  return blocks.flatMap(({ key, lines }) => {
    const block = lines.join("\n");
    const parsed = WANTED_KEY.test(key) || LICENSE_KEY.test(key) || key === "metadata" ? parseFields(block) : null;
    if (parsed?.[0]?.key === key && parsed.slice(1).every((inner) => inner.key.startsWith("metadata."))) return parsed;
    const written = oneLine(block.replace(TOP_LEVEL_KEY, "").replace(/^[ \t]*[|>][-+]?[ \t]*\n/, ""));
    return { key, value: written.replace(/^(["'])(.*)\1$/, "$2"), isText: true };
  });
}
