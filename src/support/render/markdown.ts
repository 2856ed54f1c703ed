import type { BlockContent, PhrasingContent, RootContent } from "mdast";
import { gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown as serialise } from "mdast-util-to-markdown";
import { printable } from "../text.js";

// Documents are built as trees and never as strings, so that a stranger's text cannot become markup.

export type Inline = string | number | PhrasingContent;

const STYLE = { bullet: "-" as const, extensions: [gfmToMarkdown({ tablePipeAlign: false })] };

export function toMarkdown(blocks: RootContent[]): string {
  return serialise({ type: "root", children: blocks }, STYLE);
}

export function heading(depth: 1 | 2 | 3, ...content: Inline[]): BlockContent {
  return { type: "heading", depth, children: content.map(toNode) };
}

export function paragraph(...content: Inline[]): BlockContent {
  return { type: "paragraph", children: content.map(toNode) };
}

export function list(items: (Inline | Inline[])[]): BlockContent {
  return {
    type: "list",
    spread: false,
    children: items.map((item) => ({ type: "listItem", spread: false, children: [paragraph(...[item].flat())] })),
  };
}

/** Each item is a sentence, and then the sentences that stand below it. */
export function nestedList(items: string[][]): BlockContent {
  const children = items.map(([first = "", ...below]) => ({
    type: "listItem" as const,
    spread: false,
    children: [paragraph(first), ...(below.length > 0 ? [list(below)] : [])],
  }));
  return { type: "list", spread: false, children };
}

export function table(header: string[], rows: Inline[][]): BlockContent {
  return {
    type: "table",
    children: [header, ...rows].map((row) => ({
      type: "tableRow",
      children: row.map((cell) => ({ type: "tableCell", children: [toNode(cell)] })),
    })),
  };
}

export function codeBlock(value: string, lang: string): BlockContent {
  return { type: "code", lang, value };
}

/** Someone else's Markdown, passed through exactly as it is. */
export function verbatim(value: string): BlockContent {
  return { type: "html", value };
}

export function code(value: string): PhrasingContent {
  return { type: "inlineCode", value: printable(value) };
}

/** Plain text, unless the address is a web page. */
export function link(text: string, url: string): Inline {
  return /^https?:\/\//.test(url) ? { type: "link", url: printable(url), children: [toNode(text)] } : text;
}

function toNode(content: Inline): PhrasingContent {
  return typeof content === "object" ? content : { type: "text", value: printable(String(content)) };
}
