import type { SkillDocument } from "../skill/document.js";
import type { Block, Markdown } from "../skill/markdown.js";
import { fencesOf, withoutFences } from "../skill/markdown.js";
import { hasTitleWord, isMixedTitle, titleKindOf } from "./terms-words.js";

// Finds the places that can carry terms. It goes by their structure, and never by what they say.

/** A stretch of a file that can carry terms. */
export interface Place {
  /** The number of its first line, counted from 1. */
  line: number;
  text: string;
  /** A `remark` is a single line outside any section on terms, so it may well be about something else. */
  kind: "section" | "remark";
}

interface Heading {
  at: number;
  /** The number of lines that the heading itself takes. */
  height: number;
  level: number;
  title: string;
}

const HASH_HEADING = /^\s{0,3}(#{1,6}|={2,6}(?= ))\s*(.+?)[\s#=]*$/;
const HTML_HEADING = /<(?:h([1-6])|summary)\b[^>]*>(.*?)(?:<\/(?:h[1-6]|summary)>|$)/i;
const BOLD_LINE =
  /^[\s>]*[^\p{L}*_<]{0,4}(?:\*\*|__|<b>|<strong>)([^*_<]{1,80})(?:\*\*|__|<\/b>|<\/strong>)[:：]?\s*$/u;
const BARE_LABEL = /^([^\s:：][^:：]{0,40})[:：]\s*$/;
const UNDERLINE = /^\s{0,3}(?:(={3,})|-{3,}|~{3,})\s*$/;
const RULE = /^\s{0,3}(?:([-*_])(?:\s*\1){2,}|<hr\s*\/?>)\s*$/;
const LABEL = /^[^\p{L}|]{0,12}(\p{L}[^:：|]{0,40})[:：](.*\p{L}.*)$/u;
const COPYRIGHT_LINE =
  /^[^\p{L}©(]{0,12}(?:©|(?:copyright|\(c\)) *(?:©|\(c\)|\d{4})|(?:licen[cs]ed|released|distributed) under\b)/iu;
const DEFINITION =
  /^\s*(?:\||(?:[-*+]|\d+\.)?\s*(?:\*\*|`|__)[^*`]+(?:\*\*|`|__)|[-*+]\s+[^:：—–]{1,40}(?:[:：]|\s[—–-]\s))/;
const COMMENT_MARK =
  /^\s*(?:#+!?|\/\/+!?|\/\*+!?|\*+\/?|--+|;+|%+|<!--|<#|#>|rem\b|::|"""|''')\s?|\s*(?:\*\/|-->|#>|"""|''')\s*$/gi;
const BLOCK_COMMENTS: [RegExp, string][] = [
  [/^\s*\/\*/, "*/"],
  [/^\s*<!--/, "-->"],
  [/^\s*<#/, "#>"],
  [/^\s*r?"""/, '"""'],
  [/^\s*r?'''/, "'''"],
];
const LINE_COMMENT = /^\s*(?:#|\/\/|--|;|%|rem\b|::|<\?(?:php|xml)|@echo off|["']use strict|$)/i;
/** A bold line or a bare label is a heading below all real ones. */
const LOWEST_LEVEL = 7;
const MAX_LINE_CHARACTERS = 300;
/** In a skill, a doubtful heading is about the skill's own terms only among its last sections. */
const CLOSING_SECTIONS = 2;

/** Returns the sections under a heading about terms, and the lines elsewhere that have the form of a notice. */
export function placesInPage(markdown: Markdown, kind: "skill" | "readme", skipped = 0): Place[] {
  const { lines } = markdown;
  const prose = withoutFences(
    markdown,
    fencesOf(markdown).filter((fence) => holdsCode(fence, lines)),
  ).fill("", 0, skipped);
  const headings = headingsIn(prose);
  const places: Place[] = [];
  for (const [index, heading] of headings.entries()) {
    const titleKind = prose[heading.at] ? titleKindOf(heading.title) : null;
    if (!titleKind) continue;
    const from = heading.at + heading.height;
    const to = endOfSection(prose, heading, headings.slice(index + 1));
    const isClosing = headings.slice(index + 1).filter(({ level }) => level <= heading.level).length < CLOSING_SECTIONS;
    const hasCode = lines.slice(from, to).some((line) => /^\s*```\w/.test(line));
    const isOtherSubject = isGlossary(lines.slice(from, to)) || hasCode || (kind === "skill" && !isClosing);
    // The title of a whole skill names its subject.
    if ((titleKind === "doubtful" && isOtherSubject) || (kind === "skill" && index === 0 && heading.level === 1))
      continue;
    const section = lines.slice(from, to).join("\n");
    places.push({
      line: from + 1,
      text: isMixedTitle(heading.title) ? withoutSignposts(section) : section,
      kind: "section",
    });
    prose.fill("", heading.at, to);
  }
  return [...places, ...remarksIn(prose)];
}

/** Returns every place in a SKILL.md that is no field: the comment above its frontmatter, and those of its body. */
export function placesAroundFields({ text, markdown, linesAbove, writtenFields }: SkillDocument): Place[] {
  const inBody = placesInPage(markdown(), "skill", Math.max(0, writtenFields().lineCount - linesAbove));
  return [
    ...placesInComment(openingCommentOf(text, true)),
    ...inBody.map((place) => ({ ...place, line: place.line + linesAbove })),
  ];
}

/** Returns the values of the frontmatter's keys about terms, and the sentences of the description that have the form of a notice. */
export function placesInFrontmatter({ writtenFields }: SkillDocument): Place[] {
  return writtenFields().fields.flatMap(({ keys, value, line }): Place[] => {
    if (titleKindOf(keys.at(-1) ?? "")) return [{ line, text: value, kind: "section" }];
    if (keys.at(-1) !== "description") return [];
    const sentences = value.replace(/\s+/g, " ").split(/(?<=[.!?])\s+|(?<=[。！？])/);
    const start = sentences.findIndex(isNotice);
    return start < 0 ? [] : [{ line, text: sentences.slice(start).join(" "), kind: "section" }];
  });
}

/** Returns the comment that a file opens with, without its comment marks. Each line keeps its number. */
export function openingCommentOf(start: string, isMarkdown: boolean): string {
  const comment: string[] = [];
  let closer: string | undefined;
  for (const line of start.split("\n")) {
    const opened = closer ? undefined : BLOCK_COMMENTS.find(([opener]) => opener.test(line));
    if (!closer && !opened && (isMarkdown ? line.trim() !== "" : !LINE_COMMENT.test(line))) break;
    closer ??= opened?.[1];
    if (closer && (opened ? line.replace(opened[0], "") : line).includes(closer)) closer = undefined;
    comment.push(line.replace(COMMENT_MARK, ""));
  }
  return comment.join("\n");
}

/** Returns the paragraphs of a comment from the line on which a notice begins. Lines such as "Version: 2" are left out. */
export function placesInComment(comment: string): Place[] {
  const lines = comment
    .split("\n")
    .map((line) => (LABEL.test(line) && !isNotice(line) && !/:\/\//.test(line) ? "" : line));
  const places: Place[] = [];
  for (let at = 0; at < lines.length; at++) {
    if (!isNotice(lines[at] ?? "")) continue;
    const end = endOfParagraph(lines, at);
    places.push({ line: at + 1, text: lines.slice(at, end).join("\n"), kind: "section" });
    at = end;
  }
  return places;
}

function isNotice(line: string): boolean {
  const start = line.slice(0, MAX_LINE_CHARACTERS);
  return COPYRIGHT_LINE.test(start) || titleKindOf(LABEL.exec(start)?.[1] ?? "") === "sure";
}

function remarksIn(prose: string[]): Place[] {
  return prose.flatMap((line, at): Place[] => {
    if (!/[:：©]|copyright|\(c\)|under/i.test(line) || !isNotice(line.replace(/<[^>]*>/g, ""))) return [];
    // A line that goes on in small letters belongs to the same sentence.
    const wrapped = /^\p{Ll}/u.test(prose[at + 1] ?? "") ? `\n${prose[at + 1]}` : "";
    return [{ line: at + 1, text: line + wrapped, kind: "remark" }];
  });
}

function endOfParagraph(lines: string[], from: number): number {
  const end = lines.findIndex((line, at) => at > from && !/\p{L}/u.test(line));
  return end < 0 ? lines.length : end;
}

/** A fence that is never closed hides nothing, and nor do the tildes that underline a heading in reStructuredText. */
function holdsCode({ from, isClosed }: Block, lines: string[]): boolean {
  const opening = lines[from]?.trim() ?? "";
  return isClosed && !(/^~+$/.test(opening) && lines[from - 1]?.trim().length === opening.length);
}

function headingsIn(prose: string[]): Heading[] {
  return prose.flatMap((line, at) => {
    const found = line.trim() && line.length <= MAX_LINE_CHARACTERS ? headingAt(prose, at) : null;
    if (!found) return [];
    const [level, title = "", height = 1] = found;
    return { at, height, level, title: title.replace(/<[^>]*>|\]\([^)]*\)|:\w+:|\{#.*\}/g, "") };
  });
}

function headingAt(prose: string[], at: number): [level: number, title: string | undefined, height?: number] | null {
  const line = prose[at] ?? "";
  const hash = HASH_HEADING.exec(line);
  if (hash) return [hash[1]?.length ?? 1, hash[2]];
  const html = HTML_HEADING.exec(line);
  if (html) return [Number(html[1] ?? LOWEST_LEVEL), html[2]];
  const underline = UNDERLINE.exec(prose[at + 1] ?? "");
  if (underline && !prose[at - 1]?.trim() && !/[.。]\s*$/.test(line)) return [underline[1] ? 1 : 2, line, 2];
  const label = BOLD_LINE.exec(line) ?? BARE_LABEL.exec(line);
  return label && [LOWEST_LEVEL, label[1]];
}

/** A section ends at the next heading of its own level or above, or at a rule, below which a page has its footer. */
function endOfSection(prose: string[], { at, height, level }: Heading, later: Heading[]): number {
  const next = later.find((each) => each.level <= level)?.at ?? prose.length;
  const start = prose.findIndex((line, index) => index >= at + height && /\p{L}/u.test(line));
  const rule = prose.findIndex((line, index) => index > start && index < next && RULE.test(line));
  return rule < 0 || start < 0 ? next : rule;
}

/** Under a mixed heading, a paragraph that has a link and no word for terms belongs to the heading's other subject. */
function withoutSignposts(section: string): string {
  const isSignpost = (paragraph: string): boolean => /\]\(|https?:/.test(paragraph) && !hasTitleWord(paragraph);
  return section.replace(/(?:.+\n?)+/g, (paragraph) =>
    isSignpost(paragraph) ? paragraph.replace(/.+/g, "") : paragraph,
  );
}

function isGlossary(lines: string[]): boolean {
  const filled = lines.filter((line) => line.trim());
  const definitions = filled.filter((line) => DEFINITION.test(line)).length;
  return definitions >= 2 && definitions >= filled.length - 1;
}
