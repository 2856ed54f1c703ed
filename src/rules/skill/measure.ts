import { decode } from "../../support/decode.js";
import { shorten } from "../../support/text.js";
import { encodeOutline, outlineOf } from "../graph/outline.js";
import { creditedIn } from "../provenance/credits.js";
import type { ContentProblem } from "./content.js";
import { formProblemOf, MAX_NAME_LENGTH, problemOf, proseOf, standInKind, statedTermsOf } from "./content.js";
import type { SkillDocument } from "./document.js";
import { parseSkill } from "./document.js";
import type { Fingerprint } from "./fingerprint.js";
import { wordingOf } from "./fingerprint.js";
import { guessEnglish } from "./guess.js";
import { type DetectedLanguage, detectLanguage, type LanguageRule, languageByThresholds } from "./language.js";
import type { Lexicon } from "./lexicon.js";
import { conflictMarkerAt, fencesOf, readMarkdown, withoutFences } from "./markdown.js";
import type { Profile } from "./profiles.js";
import { extractProse, removeFences } from "./prose.js";

/** Raised whenever the same bytes could be measured or judged differently. */
export const RULES_VERSION = 5;
/** Raised only when `measure` could give another result, since every text in a cache is then measured again. */
export const MEASURE_VERSION = 5;

export interface MeasureRules {
  profile: Profile;
  languages: LanguageRule[];
  lexicon: Lexicon;
  skillBytes: number;
  frontmatterBytes: number;
  parseSeconds: number;
}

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
  /** The least hashes of its shingles, in Base64. */
  sample: string;
  outline: string | null;
  /** Its language, with the shares and the evidence, is that of a sample. */
  isProvisional?: true | undefined;
}

/** A sketch is a measurement that may guess the language from a sample, and so is spared reading the prose. */
export type Tier = "sketch" | "full";

export function measure(bytes: Uint8Array, rules: MeasureRules, tier: Tier = "full"): Measurement {
  if (bytes.length > rules.skillBytes) return unread(bytes.length, "too-large");
  const { text, warnings, isDamaged } = decode(bytes);
  if (isDamaged) return unread(bytes.length, "unreadable");
  const standIn = standInKind(text);
  if (standIn) return unread(bytes.length, standIn);

  const lenient = rules.profile === "default";
  const document = parseSkill(text, { frontmatterBytes: rules.frontmatterBytes, lenient });
  const guessed = tier === "sketch" && lenient ? guessFromSample(document, rules) : null;
  const read = guessed ?? readProse(document, rules);
  if (read.problem === "garbled") return unread(bytes.length, read.problem);
  const name = document.name && shorten(document.name, MAX_NAME_LENGTH);
  return {
    bytes: bytes.length,
    ...read,
    ...statedTermsOf(document),
    source: document.source,
    author: document.author,
    originalAuthor: document.originalAuthor,
    credit: creditedIn(document.body),
    name,
    warnings: [...warnings, ...document.warnings, ...warningsOf(document)],
    ...wordingOf(document.body),
    outline: encodeOutline(outlineOf(document, name ?? "", read.language)),
  };
}

type OfProse = DetectedLanguage & Pick<Measurement, "problem" | "hasCodeBlocks" | "isProvisional">;

function readProse(document: SkillDocument, { profile, languages, lexicon }: MeasureRules): OfProse {
  const lenient = profile === "default";
  const prose = lenient ? proseOf(document) : removeFences(document.markdown());
  return {
    problem: lenient ? problemOf(document, () => prose) : document.problem,
    ...(lenient ? detectLanguage : languageByThresholds)(prose.passages, languages, lexicon),
    hasCodeBlocks: prose.hasCodeBlocks,
  };
}

function guessFromSample(document: SkillDocument, { lexicon }: MeasureRules): OfProse | null {
  const hasCodeBlocks = fencesOf(document.fenced()).length > 0;
  const text = hasCodeBlocks ? withoutFences(document.fenced()).filter(Boolean).join("\n") : document.body;
  const guess = guessEnglish(text, lexicon);
  return guess && { problem: formProblemOf(document), ...guess, hasCodeBlocks, isProvisional: true };
}

/** Agents choose a skill by its description, which may be in another language than the body. Null means unknown. */
export function languageOfDescription(
  { description }: SkillDocument,
  { languages, lexicon }: MeasureRules,
): string | null {
  const { language } = detectLanguage(extractProse(readMarkdown(description ?? "")).passages, languages, lexicon);
  return language === "other" || language === "none" ? null : language;
}

function warningsOf({ name, yaml, fenced }: SkillDocument): string[] {
  const isShortened = name !== null && name !== shorten(name, MAX_NAME_LENGTH);
  const hasConflict = /^<{7} /m.test(yaml) || conflictMarkerAt(fenced()) !== null;
  return [...(isShortened ? ["name-shortened"] : []), ...(hasConflict ? ["conflict-markers"] : [])];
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
    sample: "",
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
