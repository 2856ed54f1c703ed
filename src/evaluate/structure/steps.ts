import type { Node } from "commonmark";
import { parseBlocks, visitNodes } from "../../rules/skill/markdown.js";
import { groupBy } from "../../support/collections.js";
import { shorten } from "../../support/text.js";
import { STEP_KINDS, WORDS } from "./words.js";

export interface Step {
  number: number;
  title: string;
  kind: (typeof STEP_KINDS)[number];
  /** The skill does not set it out as a step. It was read from a verb. */
  inferred: boolean;
  /** What it starts from and should give, in the skill's words. Where the skill has none, they are filled in. */
  input: string | null;
  output: string | null;
  /** Which of those two were filled in. */
  filledIn?: ("input" | "output")[];
}

/** A step's words, and all that stands under it. */
export interface Passage {
  title: string;
  text: string;
}

export interface Layout {
  headings: (Passage & { level: number })[];
  /** Numbered lists that lie in no other list, with the heading above each. */
  lists: { heading: string; items: Passage[] }[];
  paragraphs: string[];
  hasCode: boolean;
}

const TABLE_ROW = /^(?:[ \t]*\|.*|.* \| .*|[-:| ]*\|[-:| ]*)$/gm;
const MAX_STEPS = 40;
const MAX_INFERRED = 12;
const NUMBERED =
  /^[^\p{L}\p{N}]{0,6}(?:(?:step|phase|stage|schritt|stufe|шаг|этап|фаза|步骤|步驟|阶段)\s*[\d一二三四五六七八九十]|第\s*[\d一二三四五六七八九十]+\s*(?:步|阶段)|\d{1,2}\s*[.)、:：](?!\d))/iu;

export function layoutOf(body: string): Layout {
  const lines = body.split(/\r\n?|\n/);
  const layout: Layout = { headings: [], lists: [], paragraphs: [], hasCode: false };
  const between = (first: number, last: number): string => lines.slice(first - 1, last).join("\n");
  const plain = (line = ""): string => line.replace(/^\s*(?:#+|\d+[.)]|[-*+>])\s+|[*`]/g, "").trim();
  const starts: { line: number; level: number; title: string }[] = [];
  visitNodes(parseBlocks(lines.join("\n")), (node) => {
    if (!node.sourcepos) return;
    const [[first], [last]] = node.sourcepos;
    const title = plain(lines[first - 1]);
    const level = headingLevel(node, title);
    if (level) starts.push({ line: first, level, title });
    if (node.type === "code_block") layout.hasCode = true;
    // CommonMark knows no tables, and takes their rows for a paragraph.
    if (node.type === "paragraph") layout.paragraphs.push(plain(between(first, last).replace(TABLE_ROW, "")));
    if (!isNumberedItem(node)) return;
    // A list that a code block interrupts goes on with its next number.
    if (layout.lists.length === 0 || (!node.prev && node.listStart <= 1))
      layout.lists.push({ heading: starts.at(-1)?.title ?? "", items: [] });
    layout.lists.at(-1)?.items.push({ title, text: between(first, last) });
  });
  layout.headings = starts.slice(0, 2000).map(({ line, level, title }, at, all) => {
    const end = all.find((other, later) => later > at && other.level <= level)?.line ?? lines.length + 1;
    return { level, title, text: between(line, end - 1) };
  });
  return layout;
}

/** A bold "Step 1" at the start of a paragraph serves as a heading below all others. */
function headingLevel(node: Node, title: string): number | null {
  if (node.type === "heading") return node.level;
  return node.type === "paragraph" && node.parent?.type === "document" && NUMBERED.test(title) && !title.includes("|")
    ? 7
    : null;
}

function isNumberedItem(node: Node): boolean {
  return node.type === "item" && node.listType === "ordered" && node.parent?.parent?.type === "document";
}

/** Numbered headings, or else the numbered list that is likeliest to be the procedure. */
export function explicitSteps({ headings, lists }: Layout): Passage[] {
  const numbered = headings.filter(({ title }) => NUMBERED.test(title));
  const byLevel = [...groupBy(numbered, ({ level }) => level)].sort(([a], [b]) => a - b).map(([, own]) => own);
  const isNamed = ({ heading }: Layout["lists"][number]): number => Number(WORDS.workflow.test(heading));
  const byPromise = lists.toSorted((a, b) => isNamed(b) - isNamed(a) || b.items.length - a.items.length);
  // "Step 1" beats a procedure's list, and that beats sections which are merely numbered.
  const worded = byLevel.filter(([first]) => !/^\P{L}*\d/u.test(first.title));
  const choices = [
    ...worded,
    ...byPromise.filter(isNamed).map(({ items }) => items),
    ...byLevel,
    ...byPromise.map(({ items }) => items),
  ];
  return (choices.find((steps) => steps.length >= 2) ?? []).slice(0, MAX_STEPS);
}

/** The clauses that have a verb of some kind of step, in order. */
export function inferredSteps({ paragraphs }: Layout): Passage[] {
  const clauses = paragraphs
    .slice(0, 200)
    .flatMap((text) =>
      text.split(/(?<=[.!?;])\s+|(?<=[。！？；])|,? (?:and )?(?:then|dann|danach|затем|потом) |，?然后/),
    );
  const hasVerb = (clause: string): boolean => STEP_KINDS.some((kind) => WORDS.kinds[kind].test(clause));
  return clauses
    .filter(hasVerb)
    .slice(0, MAX_INFERRED)
    .map((clause) => ({ title: clause.replace(/\s+/g, " "), text: clause }));
}

export function toSteps(passages: Passage[], inferred: boolean): Step[] {
  return passages.map((passage, at) => ({
    number: at + 1,
    title: shorten(passage.title, 120),
    kind: kindOf(passage),
    inferred,
    input: sentenceWith(WORDS.input, passage),
    output: sentenceWith(WORDS.output, passage),
  }));
}

function sentenceWith(words: RegExp, { text }: Passage): string | null {
  const found = text.split(/\n|(?<=[.!?])\s+|(?<=[。！？])/).find((sentence) => words.test(sentence));
  return found ? shorten(found.replace(/^\s*(?:#+|\d+[.)]|[-*+>])\s+/, "").trim(), 160) : null;
}

/** For each kind of step: how late it must come, since it needs what the earlier ones give, and what it gives. */
const FLOW: Record<Step["kind"], { stage: number; gives: string }> = {
  "driving-a-page": { stage: 0, gives: "The page in its new state" },
  scraping: { stage: 0, gives: "The values from the page" },
  "calling-an-api": { stage: 0, gives: "The service's reply" },
  "reading-data": { stage: 0, gives: "The data as it was read" },
  "processing-data": { stage: 1, gives: "The processed data" },
  branching: { stage: 1, gives: "The branch that was taken" },
  "generating-content": { stage: 2, gives: "The text that was asked for" },
  "writing-files": { stage: 3, gives: "The written file" },
};

/** Prose often names the result first. Data must be had before it is worked on, and worked on before it is written. */
export function inDependencyOrder(steps: Step[]): Step[] {
  return steps
    .toSorted((a, b) => FLOW[a.kind].stage - FLOW[b.kind].stage)
    .map((step, at) => ({ ...step, number: at + 1 }));
}

/** A step that names no input starts from the step before, and one that names no output gives what its kind does. */
export function withExpectations(steps: Step[]): Step[] {
  return steps.map((step) => ({
    ...step,
    input: step.input ?? (step.number === 1 ? "The user's request" : `The output of step ${step.number - 1}`),
    output: step.output ?? FLOW[step.kind].gives,
    filledIn: (["input", "output"] as const).filter((part) => step[part] === null),
  }));
}

/** The first telling word decides, but words for the web are surer than any verb. */
function kindOf({ title, text }: Passage): Step["kind"] {
  for (const words of [title, text]) {
    const found = STEP_KINDS.map((kind) => ({ kind, at: words.search(WORDS.kinds[kind]) })).filter(({ at }) => at >= 0);
    const [first] = found.toSorted((a, b) => a.at - b.at);
    const sure = found.find(({ kind }) => STEP_KINDS.indexOf(kind) <= STEP_KINDS.indexOf("writing-files"));
    if (first) return first.kind === "branching" ? first.kind : (sure ?? first).kind;
  }
  return "processing-data";
}
