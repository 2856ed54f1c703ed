import type { Markdown } from "./markdown.js";
import { fencesOf, visitInlines, withoutFences } from "./markdown.js";

export interface Prose {
  /** One passage for each line of running text. */
  passages: string[];
  hasCodeBlocks: boolean;
}

const TAG = /\ue000[^\ue000>]{0,500}>/g;
const URL = /(?:https?:\/\/|www\.)[!-~]+/g;
/** Whether an ASCII character can be part of a path, a flag or a name in code. */
const IN_TOKEN = Array.from({ length: 128 }, (_, code) => /[\w$@./\\-]/.test(String.fromCharCode(code)));
/** Every identifier holds one of these, and few words do. */
const SIGN_OF_CODE = /[_$@\\\d/]|\.\w|--|[a-z][A-Z]/g;
const SHORTEST_IDENTIFIER = 3;
const IDENTIFIER = /[_$@\\\d]|\w\.\w|\/.*\/|^\.?\/|^--|[a-z][A-Z]/;

const GAPS: Partial<Record<string, string>> = {
  code: " ",
  html_inline: " ",
  paragraph: "\n",
  softbreak: "\n",
  linebreak: "\n",
};

/** The running text of a Markdown body: no code, URLs, identifiers or markup. */
export function extractProse(markdown: Markdown): Prose {
  const blocks = markdown.blocks.filter(({ isIndented }) => markdown.hasTags || !isIndented);
  let written = "";
  for (const block of blocks)
    visitInlines(markdown, block, ({ type, literal }) => {
      written += type === "text" ? literal : (GAPS[type] ?? "");
    });
  const text = withoutIdentifiers(written.replace(TAG, " ").replace(URL, " "));
  return { passages: text.split("\n").filter(Boolean), hasCodeBlocks: blocks.some(({ kind }) => kind === "fence") };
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
export function removeFences(markdown: Markdown): Prose {
  const fences = fencesOf(markdown).filter(({ isIndented }) => !isIndented);
  return { passages: withoutFences(markdown, fences).filter(Boolean), hasCodeBlocks: fences.length > 0 };
}
