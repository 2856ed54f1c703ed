import { type Node, Parser } from "commonmark";

export interface Prose {
  /** One passage for each line of running text. */
  passages: string[];
  hasCodeBlocks: boolean;
}

// CommonMark reads everything from an opening tag to the next blank line as HTML, fences included. Authors who
// write <example> mean no such thing, so the parser is shown a private-use character in place of the bracket.
const HIDDEN_BRACKET = "\ue000";
const TAG_START = /<(?=\/?[A-Za-z])(?!\/?(?:pre|script)\b)/g;
const TAG_ALONE_ON_LINE = /^([ \t>]*)\ue000\/?[A-Za-z][^\n>]*>[ \t]*$/gm;
const TAG = /\ue000[^\ue000>]{0,500}>/g;
const URL = /(?:https?:\/\/|www\.)[!-~]+/g;
/** Whether an ASCII character can be part of a path, a flag or a name in code. */
const IN_TOKEN = Array.from({ length: 128 }, (_, code) => /[\w$@./\\-]/.test(String.fromCharCode(code)));
/** Every identifier holds one of these, and few words do. */
const SIGN_OF_CODE = /[_$@\\\d/]|\.\w|--|[a-z][A-Z]/g;
const SHORTEST_IDENTIFIER = 3;
const IDENTIFIER = /[_$@\\\d]|\w\.\w|\/.*\/|^\.?\/|^--|[a-z][A-Z]/;
const MAX_INDENT_DEPTH = 4;

/** The parser takes the square of a line's depth of quotes and lists, and no real line is this deep. */
const DEEP_NESTING = /^[ \t>*+\d.)-]{200,}/gm;
const parser = new Parser();

/** The running text of a Markdown body: no code, URLs, identifiers or markup. */
export function extractProse(markdown: string): Prose {
  const shown = markdown.replace(TAG_START, HIDDEN_BRACKET);
  const untagged = shown.includes(HIDDEN_BRACKET) ? shown.replace(TAG_ALONE_ON_LINE, "$1") : shown;
  const pieces: string[] = [];
  // Where there are tags, indentation shows their nesting and does not mean code.
  const hasCodeBlocks = collectText(untagged, pieces, untagged === shown ? 0 : MAX_INDENT_DEPTH);
  const text = withoutIdentifiers(pieces.join("").replace(TAG, " ").replace(URL, " "));
  return { passages: text.split("\n").filter(Boolean), hasCodeBlocks };
}

/** The same lines, with no tag that could swallow the Markdown after it. */
export function hideTags(markdown: string): string {
  return markdown.replace(TAG_START, HIDDEN_BRACKET).replace(TAG_ALONE_ON_LINE, "$1");
}

function withoutIdentifiers(text: string): string {
  let kept = "";
  let from = 0;
  SIGN_OF_CODE.lastIndex = 0;
  while (SIGN_OF_CODE.test(text)) {
    let end = SIGN_OF_CODE.lastIndex;
    let start = end - 1;
    while (start > 0 && IN_TOKEN[text.charCodeAt(start - 1)]) start--;
    while (end < text.length && IN_TOKEN[text.charCodeAt(end)]) end++;
    SIGN_OF_CODE.lastIndex = end;
    if (end - start < SHORTEST_IDENTIFIER || !IDENTIFIER.test(text.slice(start, end))) continue;
    kept += `${text.slice(from, start)} `;
    from = end;
  }
  return kept + text.slice(from);
}

/** The body less its fenced code and nothing else, which is what the published method measures. */
export function removeFences(markdown: string): Prose {
  const lines = markdown.split("\n");
  let hasCodeBlocks = false;
  visitNodes(markdown, (node) => {
    if (!isFence(node)) return;
    hasCodeBlocks = true;
    lines.fill("", node.sourcepos[0][0] - 1, node.sourcepos[1][0]);
  });
  return { passages: lines.filter(Boolean), hasCodeBlocks };
}

/** Returns the line of a merge conflict's first marker. A skill about merging shows markers in fenced code, as examples. */
export function conflictMarkerAt(markdown: string): number | null {
  if (!markdown.includes("\n<<<<<<< ")) return null;
  const { passages } = removeFences(markdown);
  const opening = passages.find((line) => line.startsWith("<<<<<<< "));
  const isClosed = passages.some((line) => line.startsWith(">>>>>>> "));
  return opening && isClosed ? markdown.split("\n").indexOf(opening) + 1 : null;
}

function collectText(markdown: string, pieces: string[], indentDepth: number): boolean {
  let fenced = false;
  visitNodes(markdown, (node) => {
    switch (node.type) {
      case "text":
        pieces.push(node.literal ?? "");
        break;
      case "code":
      case "html_inline":
        pieces.push(" ");
        break;
      case "paragraph":
      case "heading":
      case "softbreak":
      case "linebreak":
        pieces.push("\n");
        break;
      case "code_block":
        if (isFence(node)) fenced = true;
        else if (indentDepth > 0) fenced = collectText(node.literal ?? "", pieces, indentDepth - 1) || fenced;
    }
  });
  return fenced;
}

/** Visits the nodes in document order. The library's own walker is slower, since it makes an object for each step. */
export function visitNodes(markdown: string, enter: (node: Node) => void): void {
  let node: Node | null = parser.parse(markdown.replace(DEEP_NESTING, ""));
  while (node) {
    enter(node);
    let next: Node | null = node.firstChild;
    for (let above: Node | null = node; !next && above; above = above.parent) next = above.next;
    node = next;
  }
}

export function isFence(node: Node): boolean {
  return node.type === "code_block" && node.info !== null;
}
