import { Node, Parser } from "commonmark";
import { oneLine } from "../../support/text.js";

/** A paragraph, a heading or a fence of code. */
export interface Block {
  kind: "paragraph" | "heading" | "fence";
  /** The index of its first line, and the index after its last. */
  from: number;
  to: number;
  level: number;
  /** The Markdown inside a paragraph or a heading, without the marks of the lists and quotes around it. */
  source: string;
  isClosed: boolean;
  /** CommonMark takes it for part of a block of indented code. */
  isIndented: boolean;
}

export interface Markdown {
  lines: string[];
  blocks: Block[];
  /** Some line is only a tag such as `<example>`. Indentation then shows the nesting of tags, and does not mean code. */
  hasTags: boolean;
  linkDefinitions: object;
}

/** The parts of the library's parser by which it reads blocks and their contents in two steps. */
interface TwoStepParser extends Parser {
  processInlines: () => void;
  refmap: object;
  inlineParser: { refmap: object; parse: (node: Node) => void };
}

type Leaf = Node & { _string_content: string };

// CommonMark reads everything from an opening tag to the next blank line as HTML, fences included. Authors who
// write <example> mean no such thing, so the parser is shown a private-use character in place of the bracket.
const HIDDEN_BRACKET = "\ue000";
const TAG_START = /<(?=\/?[A-Za-z])(?!\/?(?:pre|script)\b)/g;
const TAG_ALONE_ON_LINE = /^([ \t>]*)\ue000\/?[A-Za-z][^\n>]*>[ \t]*$/gm;
const MAX_INDENT_DEPTH = 4;
/** The parser takes the square of a line's depth of quotes and lists, and no real line is this deep. */
const DEEP_NESTING = /^[ \t>*+\d.)-]{200,}/gm;
/** The parser makes an object of each mark, so a long paragraph is read in pieces that end at white space if they can. */
const PIECES = /[\s\S]{1,8000}(?=\s|$)|[\s\S]{1,8000}/g;

const parser = new Parser() as TwoStepParser;
parser.processInlines = () => {};

/** Reads the blocks of a text. Every rule that needs to know what is code or a heading asks this one reader. */
export function readMarkdown(text: string): Markdown {
  const shown = text.replace(TAG_START, HIDDEN_BRACKET);
  const untagged = shown.includes(HIDDEN_BRACKET) ? shown.replace(TAG_ALONE_ON_LINE, "$1") : shown;
  const root = parseBlocks(untagged);
  const markdown = { lines: text.split("\n"), blocks: [], hasTags: untagged !== shown, linkDefinitions: parser.refmap };
  addBlocks(markdown, root, 0, 0);
  return markdown;
}

/**
 * Returns CommonMark's tree of blocks, for a caller that needs to know how they are nested.
 * @internal
 */
export function parseBlocks(text: string): Node {
  return parser.parse(text.replace(DEEP_NESTING, ""));
}

function addBlocks(markdown: Markdown, root: Node, linesAbove: number, depth: number): void {
  visitNodes(root, (node) => {
    const isIndentedCode = node.type === "code_block" && node.info === null;
    const code = node.literal ?? "";
    if (!isIndentedCode) markdown.blocks.push(...blockOf(node, linesAbove, depth > 0));
    else if (depth < MAX_INDENT_DEPTH && (markdown.hasTags || /```|~~~/.test(code)))
      addBlocks(markdown, parser.parse(code), linesAbove + node.sourcepos[0][0] - 1, depth + 1);
  });
}

function blockOf(node: Node, linesAbove: number, isIndented: boolean): Block[] {
  const { type, level } = node;
  if (type !== "paragraph" && type !== "heading" && type !== "code_block") return [];
  const [from, to] = [linesAbove + node.sourcepos[0][0] - 1, linesAbove + node.sourcepos[1][0]];
  if (type !== "code_block")
    return [{ kind: type, from, to, level, source: (node as Leaf)._string_content, isClosed: true, isIndented }];
  // The code ends with a line feed, and only a closed fence has a further line after that.
  const isClosed = to - from > (node.literal ?? "").split("\n").length;
  return [{ kind: "fence", from, to, level, source: "", isClosed, isIndented }];
}

/**
 * Visits the text, the code spans and the links of a paragraph or a heading.
 * @internal
 */
export function visitInlines({ linkDefinitions }: Markdown, { source }: Block, enter: (node: Node) => void): void {
  parser.inlineParser.refmap = linkDefinitions;
  for (const piece of source.match(PIECES) ?? []) {
    const paragraph = Object.assign(new Node("paragraph"), { _string_content: piece });
    parser.inlineParser.parse(paragraph);
    visitNodes(paragraph, enter);
  }
}

/**
 * Visits the nodes in document order. The library's own walker is slower, since it makes an object for each step.
 * @internal
 */
export function visitNodes(root: Node, enter: (node: Node) => void): void {
  let node: Node | null = root;
  while (node) {
    enter(node);
    let next: Node | null = node.firstChild;
    for (let above: Node | null = node; !next && above; above = above.parent) next = above.next;
    node = next;
  }
}

/** A text's lines, and of its blocks at least the fences. */
export type Fenced = Pick<Markdown, "lines" | "blocks">;

/** A text without the marks of a fence is spared the parser. */
export function readFences(text: string, markdown: () => Markdown): Fenced {
  return text.includes("```") || text.includes("~~~") ? markdown() : { lines: text.split("\n"), blocks: [] };
}

export function fencesOf({ blocks }: Fenced): Block[] {
  return blocks.filter(({ kind }) => kind === "fence");
}

/** Returns the lines, with those of the fences emptied. */
export function withoutFences(markdown: Fenced, fences = fencesOf(markdown)): string[] {
  const lines = [...markdown.lines];
  for (const { from, to } of fences) lines.fill("", from, to);
  return lines;
}

/** Returns the line of a merge conflict's first marker. A skill about merging shows markers in fenced code, as examples. */
export function conflictMarkerAt(markdown: Fenced): number | null {
  const isOpening = (line: string): boolean => line.startsWith("<<<<<<< ");
  if (!markdown.lines.some(isOpening)) return null;
  const lines = withoutFences(markdown);
  const at = lines.findIndex(isOpening);
  return at >= 0 && lines.some((line) => line.startsWith(">>>>>>> ")) ? at + 1 : null;
}

export interface Section {
  /** Only the letters of the heading. */
  heading: string;
  /** The heading that this one stands below. The page's title is no parent, since it names the subject. */
  parent: string;
  /** Without fenced code, which holds examples. */
  body: string;
}

const MAX_HEADING_CHARACTERS = 100;

export function sectionsOf(markdown: Markdown): Section[] {
  const lines = withoutFences(markdown);
  const starts = [{ line: 0, heading: "", parent: "" }];
  const headingsByLevel: string[] = [];
  for (const { from, to, level } of markdown.blocks.filter((block) => isHeading(block, lines))) {
    const heading = lettersOf(lines[from] ?? "");
    // An underlined heading may be meant as a line above a rule, so its words stay in the body too.
    if (to === from + 1) lines[from] = "";
    headingsByLevel.length = level;
    starts.push({ line: from, heading, parent: headingsByLevel.slice(2).findLast(Boolean) ?? "" });
    headingsByLevel.push(heading);
  }
  return starts.map(({ line, heading, parent }, at) => ({
    heading,
    parent,
    body: lines.slice(line, starts[at + 1]?.line).join("\n"),
  }));
}

/** A paragraph only looks like a heading if a rule follows it with no blank line. */
function isHeading({ kind, from, to, isIndented }: Block, lines: string[]): boolean {
  if (kind !== "heading" || isIndented) return false;
  const written = lines[from] ?? "";
  const isSentence = to > from + 1 && /[.。]\s*$/.test(written);
  return written.length <= MAX_HEADING_CHARACTERS && to <= from + 2 && !isSentence;
}

function lettersOf(heading: string): string {
  return oneLine(heading.replace(/[^\p{L}&/ ]+/gu, " "));
}
