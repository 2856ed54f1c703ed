import { lazy } from "../../support/collections.js";
import { KeywordSearch } from "../keyword-search.js";
import type { SkillDocument } from "../skill/document.js";
import type { Markdown } from "../skill/markdown.js";
import { readMarkdown, type Section, sectionsOf } from "../skill/markdown.js";
import { prefilter, wording } from "../wording.js";

// Finds sentences that forbid copying the work that they stand in. A skill about licences is full of the same words,
// so a ban counts only with a sign that it is about this work: a subject, a heading, or the form of a notice.

/** All of a `notice` file is about terms. In the other kinds, only parts are. */
export type DocumentKind = "skill" | "readme" | "notice";

export interface Ban {
  sentence: string;
  /** Paths that its paragraph names. If any are in the repository, the ban is for those alone. */
  paths: string[];
}

/** What surrounds a sentence. */
interface Context {
  kind: DocumentKind;
  paragraph: string;
  isAboutTerms: boolean;
  namesOpenLicense: boolean;
  namesCopyleft: boolean;
}

const BAN = wording("nonCommercial", "ban");
const NON_COMMERCIAL = wording("nonCommercial");
const RESERVED = wording("rightsReserved");
const BAN_KEYS = prefilter("nonCommercial", "ban", "rightsReserved");
const BAN_KEY_SEARCH = lazy(() => new KeywordSearch(BAN_KEYS().source));
const BAN_OR_RESERVED = wording("nonCommercial", "ban", "rightsReserved");
const THIS_WORK = wording("thisWork");
const ITS_JOB = wording("itsJob");
const IS_NO_BAN = wording("permits", "conditional");
const SOMETHING_ELSE = wording("somethingElse");
const COMMERCIAL_OFFER = wording("commercialOffer");
const REFERS_BACK = wording("refersBack");
const CLAUSE_TITLE = wording("clauseTitle");
const NOTICE_FORM = wording("noticeForm");
const TERMS_TITLE = lazy(() => {
  const word = wording("termsTitle")().source;
  const joiner = wording("titleJoiner")().source;
  return new RegExp(`^(?:(?:${word})(?: ?(?:${joiner}) ?| |$))+$|${wording("restrictionsTitle")().source}`, "i");
});

const OPEN_LICENSE = /\b(?:MIT|Apache|BSD|ISC|A?GPL|LGPL|MPL|CC0|Unlicense)(?![a-z])|\bCC[- ]BY(?![- ]N)/;
const SITE = /(?<![@\w.-])(?:[\w-]+\.)+(?:com|org|net|gov|edu|int|eu|[a-z]{2})(?<!\.(?:md|py|js|ts|sh))(?![\w.])/;
const COPYLEFT = /\bA?GPL/;
const PATH = /(?<![\w/:.-])(?:\.\/)?((?:[\w.-]+\/)+[\w.*-]*)|`([\w.-]+)`/g;
const MAX_PARAGRAPH_CHARACTERS = 3000;
const PIECES = new RegExp(`[^]{1,${MAX_PARAGRAPH_CHARACTERS}}(?=\\s|$)|[^]{1,${MAX_PARAGRAPH_CHARACTERS}}`, "g");

/** Wording that plainly bans copying or commercial use, whatever it is said of. */
export function bans(text: string): boolean {
  return paragraphsOf(text).some((paragraph) => BAN().test(paragraph.replace(/\s+/g, " ")));
}

/** The statements in a Markdown or plain text that forbid copying the work that it belongs to. */
export function bansIn(text: string, kind: DocumentKind, markdown = (): Markdown => readMarkdown(text)): Ban[] {
  // Most texts have no ban at all, and are spared the Markdown parser.
  if (!paragraphsWithKeys(text).some(mayHoldBan)) return [];
  return sectionsOf(markdown()).flatMap((section) => {
    const around = {
      kind,
      isAboutTerms: isAboutTerms(section, kind),
      namesOpenLicense: OPEN_LICENSE.test(section.body),
      namesCopyleft: COPYLEFT.test(section.body),
    };
    return paragraphsOf(section.body)
      .filter(mayHoldBan)
      .flatMap((paragraph) => bansInParagraph({ ...around, paragraph }));
  });
}

export function hasBan({ remarks, description, body, markdown }: SkillDocument): boolean {
  return bansIn(`${remarks}\n\n${description ?? ""}`, "skill").length + bansIn(body, "skill", markdown).length > 0;
}

/** Returns the paragraphs in which the key of a ban stands, without cutting up the rest of the text. */
function paragraphsWithKeys(text: string): string[] {
  const paragraphs: string[] = [];
  let end = 0;
  for (const { index, 0: key } of BAN_KEY_SEARCH().matchesIn(text)) {
    if (index < end) continue;
    const start = Math.max(0, text.lastIndexOf("\n\n", index));
    const gap = text.indexOf("\n\n", index + key.length);
    end = gap < 0 ? text.length : gap;
    for (const paragraph of paragraphsOf(text.slice(start, end))) paragraphs.push(paragraph);
  }
  return paragraphs;
}

function mayHoldBan(paragraph: string): boolean {
  if (!BAN_KEYS().test(paragraph)) return false;
  const stretches = [...sentencesOf(paragraph), ...paragraph.split("\n")];
  return stretches.some((each) => BAN_KEYS().test(each) && BAN_OR_RESERVED().test(plain(each)));
}

function isTermsTitle(heading: string): boolean {
  return TERMS_TITLE().test(heading);
}

function isAboutTerms({ heading, parent }: Section, kind: DocumentKind): boolean {
  if (isTermsTitle(heading)) return true;
  // A heading such as "Restrictions" is about this work only below one such as "License".
  const isClause = isTermsTitle(parent) && CLAUSE_TITLE().test(heading);
  return (isClause || kind === "notice") && !SOMETHING_ELSE().test(heading);
}

function bansInParagraph(context: Context): Ban[] {
  return sentencesOf(context.paragraph).flatMap((written) => {
    const sentence = plain(written);
    if (!forbids(sentence, context) || !isAboutThisWork(sentence, context)) return [];
    const own = pathsIn(written);
    const paths = own.length === 0 && REFERS_BACK().test(sentence) ? pathsIn(context.paragraph) : own;
    return { sentence, paths };
  });
}

function forbids(sentence: string, context: Context): boolean {
  if (!BAN().test(sentence) && !reservesRights(sentence, context)) return false;
  // Beside a GPL, an offer of other terms for money takes nothing away.
  const isOffer = context.namesCopyleft && !NON_COMMERCIAL().test(sentence) && COMMERCIAL_OFFER().test(sentence);
  return !isOffer && !IS_NO_BAN().test(sentence);
}

/** Beside an open licence, and in a NOTICE, "all rights reserved" is only the old copyright formula. */
function reservesRights(sentence: string, { kind, isAboutTerms, namesOpenLicense }: Context): boolean {
  if (namesOpenLicense || !RESERVED().test(sentence)) return false;
  return kind === "skill" || (kind === "readme" && isAboutTerms) || THIS_WORK().test(sentence);
}

function isAboutThisWork(sentence: string, { kind, paragraph, isAboutTerms }: Context): boolean {
  const subject = sentence.slice(0, Math.max(0, sentence.search(BAN())));
  if (SOMETHING_ELSE().test(subject)) return false;
  // "Use this skill to find what may not be redistributed" is about the skill's job.
  if (THIS_WORK().test(sentence) && !ITS_JOB().test(sentence)) return true;
  if (SOMETHING_ELSE().test(sentence)) return false;
  // A NOTICE often names another site first, and then gives that site's terms.
  const before = paragraph.slice(0, Math.max(0, paragraph.search(BAN())));
  if (kind === "notice" && namesSiteFirst(before)) return false;
  const isNotice = NOTICE_FORM().test(sentence) || (RESERVED().test(sentence) && NOTICE_FORM().test(paragraph));
  const isListItem = /^\s*[-*+|]\s/.test(paragraph);
  return isAboutTerms || (isNotice && !isListItem);
}

/** Whether the start of a paragraph names a web site, and is no notice of the work's own. */
export function namesSiteFirst(start: string): boolean {
  return SITE.test(start) && !NOTICE_FORM().test(start);
}

/** A list item or a table row is a paragraph. A very long one is cut up, which bounds the time of every pattern. */
function paragraphsOf(text: string): string[] {
  return text
    .split(/\n[^\S\n]{0,200}\n|\n(?=[^\S\n]{0,200}(?:[-*+|]|\d{1,9}[.)])\s)/)
    .flatMap((paragraph) => paragraph.match(PIECES) ?? []);
}

export function sentencesOf(paragraph: string): string[] {
  return paragraph.split(/(?<=[.!?])\s+(?=\P{Ll})|(?<=[。！？])|\n(?=\P{Ll})/u);
}

/** The words of a stretch of Markdown, on one line. */
function plain(markdown: string): string {
  return markdown
    .replace(/\]\([^)]{0,500}\)|[*_`>]|<!--|-->/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

export function pathsIn(text: string): string[] {
  return [...text.matchAll(PATH)].map(([, path, name]) => (path ?? name ?? "").replace(/[/*.]+$/, ""));
}
