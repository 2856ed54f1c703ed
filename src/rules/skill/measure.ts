import { decode } from "../../support/decode.js";
import { shorten } from "../../support/text.js";
import { encodeOutline, outlineOf } from "../family/outline.js";
import { bansIn } from "../license/statements.js";
import { creditedIn } from "../provenance/credits.js";
import { type Fingerprint, fingerprintOf } from "./fingerprint.js";
import { type Frontmatter, type FrontmatterProblem, readFrontmatter } from "./frontmatter.js";
import { type DetectedLanguage, detectLanguage, type LanguageRule, languageByThresholds } from "./language.js";
import type { Lexicon } from "./lexicon.js";
import { isGarbled } from "./mojibake.js";
import { type NonSkill, nonSkillKind } from "./non-skills.js";
import type { Profile } from "./profiles.js";
import { conflictMarkerAt, extractProse, type Prose, removeFences } from "./prose.js";

/** Raised whenever the same bytes could be measured or judged differently. */
export const RULES_VERSION = 4;

export interface MeasureRules {
  profile: Profile;
  languages: LanguageRule[];
  lexicon: Lexicon;
  skillBytes: number;
  frontmatterBytes: number;
  parseSeconds: number;
}

export type ContentProblem =
  FrontmatterProblem | NonSkill | "garbled" | "unreadable" | "too-large" | "symlink" | "lfs-pointer" | "parse-timeout";

/** What the bytes of one SKILL.md say, wherever they are hosted. */
export interface Measurement extends Omit<DetectedLanguage, "language"> {
  bytes: number;
  problem: ContentProblem | null;
  name: string | null;
  licenses: string[];
  /** Its own text forbids copying it. */
  forbidsCopying: boolean;
  /** The `owner/name` that it says it was taken from. */
  source: string | null;
  author: string | null;
  originalAuthor: string | null;
  /** The repository that a line of its body credits it to. */
  credit: string | null;
  /** Null for a file that was never read. */
  language: string | null;
  hasCodeBlocks: boolean;
  warnings: string[];
  fingerprint: Fingerprint | null;
  /** This is its outline in the stored form. */
  outline: string | null;
}

const MAX_NAME_LENGTH = 200;
const MAX_LICENSE_LENGTH = 1000;
/** With less prose than this in the body, the description counts towards the language too. */
const SHORT_PROSE_CHARACTERS = 80;
export const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\//;
// A download gives no file mode, only the link's target.
const LINK_TARGET = /^[^\n]{0,1000}(?:\.md|\/[^\s/]+)$/i;

export function measure(bytes: Uint8Array, rules: MeasureRules): Measurement {
  if (bytes.length > rules.skillBytes) return unread(bytes.length, "too-large");
  const { text, warnings, isDamaged } = decode(bytes);
  if (isDamaged) return unread(bytes.length, "unreadable");
  if (LFS_POINTER.test(text)) return unread(bytes.length, "lfs-pointer");
  if (LINK_TARGET.test(text)) return unread(bytes.length, "symlink");

  const lenient = rules.profile === "default";
  const front = readFrontmatter(text, { maxBytes: rules.frontmatterBytes, lenient });
  const { passages, hasCodeBlocks } = lenient ? proseOf(front) : removeFences(front.body);
  if (lenient && isGarbled(passages.join(" "))) return unread(bytes.length, "garbled");
  const name = front.name && shorten(front.name, MAX_NAME_LENGTH);
  const detected = (lenient ? detectLanguage : languageByThresholds)(passages, rules.languages, rules.lexicon);
  return {
    bytes: bytes.length,
    problem:
      front.problem ??
      (lenient ? nonSkillKind({ name: name ?? "", description: front.description ?? "", body: front.body }) : null),
    forbidsCopying: bansIn(`${front.remarks}\n\n${front.description ?? ""}\n\n${front.body}`, "skill").length > 0,
    source: front.source,
    author: front.author,
    originalAuthor: front.originalAuthor,
    credit: creditedIn(front.body),
    name,
    licenses: front.licenses.map((value) => shorten(value, MAX_LICENSE_LENGTH)),
    ...detected,
    hasCodeBlocks,
    warnings: [...warnings, ...front.warnings, ...warningsOf(text, front)],
    fingerprint: fingerprintOf(front.body),
    outline: encodeOutline(outlineOf(front.body, name ?? "", detected.language)),
  };
}

/** Agents choose a skill by its description, which may be in another language than the body. Null means unknown. */
export function languageOfDescription(
  text: string,
  { languages, lexicon, frontmatterBytes }: MeasureRules,
): string | null {
  const { description } = readFrontmatter(text, { maxBytes: frontmatterBytes, lenient: true });
  const { language } = detectLanguage(extractProse(description ?? "").passages, languages, lexicon);
  return language === "other" || language === "none" ? null : language;
}

function warningsOf(text: string, { name }: Frontmatter): string[] {
  const isShortened = name !== null && name !== shorten(name, MAX_NAME_LENGTH);
  return [...(isShortened ? ["name-shortened"] : []), ...(conflictMarkerAt(text) === null ? [] : ["conflict-markers"])];
}

function proseOf({ body, description }: Frontmatter): Prose {
  const { passages, hasCodeBlocks } = extractProse(body);
  const isShort = passages.length < SHORT_PROSE_CHARACTERS && passages.join("").length < SHORT_PROSE_CHARACTERS;
  if (isShort && description) passages.push(...extractProse(description).passages);
  return { passages, hasCodeBlocks };
}

export function unread(bytes: number, problem: ContentProblem): Measurement {
  return {
    bytes,
    problem,
    name: null,
    licenses: [],
    forbidsCopying: false,
    source: null,
    author: null,
    originalAuthor: null,
    credit: null,
    language: null,
    shares: {},
    evidence: { basis: "script", letters: 0, functionWords: 0, mix: {} },
    hasCodeBlocks: false,
    warnings: [],
    fingerprint: null,
    outline: null,
  };
}

/** Whether a SKILL.md was read and is no skill. Inside a package, such a file is only one of its files. */
export function isNoSkill({ problem }: Pick<Measurement, "problem">): boolean {
  return (
    problem !== null &&
    !["too-large", "parse-timeout", "frontmatter-too-large", "invalid-frontmatter", "garbled", "unreadable"].includes(
      problem,
    )
  );
}
