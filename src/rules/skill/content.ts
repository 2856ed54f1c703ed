// What a SKILL.md says of itself, and whether it is a skill at all. None of it needs its language or its wording.

import { shorten } from "../../support/text.js";
import { hasBan } from "../license/statements.js";
import type { FrontmatterProblem, SkillDocument } from "./document.js";
import { readMarkdown } from "./markdown.js";
import { isGarbled, mayBeGarbled } from "./mojibake.js";
import { type NonSkill, nonSkillKind } from "./non-skills.js";
import { extractProse, type Prose } from "./prose.js";

export type ContentProblem =
  FrontmatterProblem | NonSkill | "garbled" | "unreadable" | "too-large" | "symlink" | "lfs-pointer" | "parse-timeout";

export const MAX_NAME_LENGTH = 200;
const MAX_LICENSE_LENGTH = 1000;
/** With less prose than this in the body, the description counts towards the language too. */
const SHORT_PROSE_CHARACTERS = 80;
export const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\//;
// A download gives no file mode, only the link's target.
const LINK_TARGET = /^[^\n]{0,1000}(?:\.md|\/[^\s/]+)$/i;

/** Says whether a text only stands for a file that lies elsewhere. */
export function standInKind(text: string): "lfs-pointer" | "symlink" | null {
  if (LFS_POINTER.test(text)) return "lfs-pointer";
  return LINK_TARGET.test(text) ? "symlink" : null;
}

/** A caller that has the prose already can give it. */
export function problemOf(document: SkillDocument, prose = (): Prose => proseOf(document)): ContentProblem | null {
  if (mayBeGarbled(document.text) && isGarbled(prose().passages.join(" "))) return "garbled";
  return formProblemOf(document);
}

/** Returns what is wrong with a text that can be read. */
export function formProblemOf({ problem, name, description, body }: SkillDocument): ContentProblem | null {
  return problem ?? nonSkillKind({ name: shorten(name ?? "", MAX_NAME_LENGTH), description: description ?? "", body });
}

export function statedTermsOf(document: SkillDocument): { licenses: string[]; forbidsCopying: boolean } {
  return {
    licenses: document.licenses.map((value) => shorten(value, MAX_LICENSE_LENGTH)),
    forbidsCopying: hasBan(document),
  };
}

export function proseOf({ markdown, description }: SkillDocument): Prose {
  const { passages, hasCodeBlocks } = extractProse(markdown());
  const isShort = passages.length < SHORT_PROSE_CHARACTERS && passages.join("").length < SHORT_PROSE_CHARACTERS;
  if (isShort && description) passages.push(...extractProse(readMarkdown(description)).passages);
  return { passages, hasCodeBlocks };
}
