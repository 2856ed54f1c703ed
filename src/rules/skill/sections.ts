import type { Node } from "commonmark";
import { hideTags, isFence, visitNodes } from "./prose.js";

export interface Section {
  /** Only the letters of the heading. */
  heading: string;
  /** The heading that this one stands below. The page's title is no parent, since it names the subject. */
  parent: string;
  /** Without fenced code, which holds examples. */
  body: string;
}

const MAX_HEADING_CHARACTERS = 100;

/** Cuts a Markdown text at its headings. */
export function sectionsOf(markdown: string): Section[] {
  const lines = markdown.split("\n");
  const starts = [{ line: 0, heading: "", parent: "" }];
  const headingsByLevel: string[] = [];
  visitNodes(hideTags(markdown), (node) => {
    if (isFence(node)) lines.fill("", node.sourcepos[0][0] - 1, node.sourcepos[1][0]);
    const written = node.type === "heading" ? titleOf(node, lines) : null;
    if (written === null) return;
    const [[first], [last]] = node.sourcepos;
    // An underlined heading may be meant as a line above a rule, so its words stay in the body too.
    if (first === last) lines[first - 1] = "";
    headingsByLevel.length = node.level;
    starts.push({
      line: first - 1,
      heading: lettersOf(written),
      parent: headingsByLevel.slice(2).findLast(Boolean) ?? "",
    });
    headingsByLevel.push(lettersOf(written));
  });
  return starts.map(({ line, heading, parent }, at) => ({
    heading,
    parent,
    body: lines.slice(line, starts[at + 1]?.line).join("\n"),
  }));
}

/** Null for a paragraph that only looks like a heading, because a rule follows it with no blank line. */
function titleOf({ sourcepos: [[first], [last]] }: Node, lines: string[]): string | null {
  const written = lines[first - 1] ?? "";
  const isSentence = last > first && /[.。]\s*$/.test(written);
  return written.length > MAX_HEADING_CHARACTERS || last > first + 1 || isSentence ? null : written;
}

function lettersOf(heading: string): string {
  return heading
    .replace(/[^\p{L}&/ ]+/gu, " ")
    .replace(/\s+/g, " ")
    .trim();
}
