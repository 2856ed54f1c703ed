import { posix } from "node:path";
import { shorten } from "../../support/text.js";
import { isCreditsPage, isReadme } from "../file-kinds.js";
import { quotable } from "../secrets/quotable.js";
import type { SkillDocument } from "../skill/document.js";
import type { Markdown } from "../skill/markdown.js";
import type { Folders, TreeFile } from "../tree-file.js";
import { restricts } from "./attribution.js";
import { covers } from "./evidence-files.js";
import type { EvidenceReader } from "./evidence-reader.js";
import { ENGLISH, type Grant, isNamedIn, type Sentence, unexplainedIn, unexplainedInNotice } from "./explain-terms.js";
import { identifyLicense } from "./identify.js";
import {
  openingCommentOf,
  type Place,
  placesAroundFields,
  placesInComment,
  placesInFrontmatter,
  placesInPage,
} from "./places.js";
import { bansIn, pathsIn } from "./statements.js";
import type { LicenseRules } from "./terms.js";

/** Words that may be terms and that no rule explains. A curator reads them, and can clear them. */
export interface Passage {
  path: string;
  line: number;
  text: string;
}

export const MAX_PASSAGES = 3;
const MAX_QUOTED_CHARACTERS = 300;
/** A place of this length may hold a whole licence text. */
const LICENSE_TEXT_CHARACTERS = 400;
/** Nobody writes more than this under one heading on terms, so a longer place is unexplained without being read. */
const MAX_PLACE_CHARACTERS = 60_000;
/** A translated section may be this many times as long as the original and still say the same. */
const TRANSLATION_GROWTH = 1.5;
const LANGUAGE_FOLDER = /^[a-z]{2}(?:[-_][A-Za-z]{2,4})?$/;

/** Returns what the frontmatter and the body of a SKILL.md say about terms that the grant does not explain. */
export function unexplainedInSkill(
  path: string,
  document: SkillDocument,
  declared: string[],
  grant: Grant,
  rules: LicenseRules,
): Passage[] {
  const isDeclared = (place: Place): boolean => declared.includes(place.text.replace(/\s+#.*|\s+/g, " ").trim());
  const fields = placesInFrontmatter(document).filter((place) => !isDeclared(place));

  const places = [...fields, ...placesAroundFields(document)].sort((a, b) => a.line - b.line);
  return places.flatMap((place) => sentencesAgainst(place, grant, rules)).map((sentence) => quoted(path, sentence));
}

/** Returns the unexplained passages that bear on a skill in the READMEs and notices on its way to the root. */
export function unexplainedInPages(
  pages: TreeFile[],
  skill: { path: string; folders: Folders },
  { documents, grant, rules }: { documents: EvidenceReader; grant: Grant; rules: LicenseRules },
): Passage[] {
  const sentencesOf = (file: TreeFile): Sentence[] =>
    documents.once(file, `terms ${grant.ids} ${grant.names}`, () => sentencesOfPage(file, documents, grant, rules));
  const isFaithful = (file: TreeFile): boolean => {
    const shapeOf = (each: TreeFile): Shape =>
      documents.once(each, "shape", () => shapeOfTerms(documents.markdown(each)));
    const isForeign = sentencesOf(file).every(({ text }) => !ENGLISH.test(text) && !restricts(text));
    const originals = pages.filter((each) => mayTranslate(file.path, each.path) && sentencesOf(each).length === 0);
    return isForeign && originals.some((original) => isSameShape(shapeOf(original), shapeOf(file)));
  };
  return pages.flatMap((file) => {
    const own = sentencesOf(file).filter(({ text }) =>
      covers({ sentence: text, paths: pathsIn(text) }, file.path, skill.path, skill.folders),
    );
    return own.length === 0 || isFaithful(file) ? [] : own.map((sentence) => quoted(file.path, sentence));
  });
}

/** Returns what the opening comment of a packaged file says about terms. Such a file may be under any allowed licence. */
export function unexplainedInComment(path: string, start: string, rules: LicenseRules): Passage[] {
  const comment = openingCommentOf(start, /\.(?:md|markdown|mdx|txt|rst)$/i.test(path));
  if (!/\p{L}/u.test(comment)) return [];
  const places = placesInComment(comment);
  const notice = comment
    .split("\n")
    .slice((places[0]?.line ?? 1) - 1)
    .join("\n");
  if (places.length > 0 && isLicenseText(notice, [...rules.allowed], rules)) return [];
  const ids = [...rules.allowed].filter((id) => isNamedIn(comment, id));
  const sentences = places.flatMap((place) => unexplainedIn(place, { ids, names: [] }, comment));
  // In a comment, "this file" is the work that the comment stands in.
  const bans = bansIn(comment.replace(/\bthis (?:file|script|code|program|module)\b/gi, "this software"), "skill");
  const found = sentences.length > 0 ? sentences : bans.map(({ sentence }) => ({ line: 1, text: sentence }));
  return found.map((sentence) => quoted(path, sentence));
}

function sentencesOfPage(file: TreeFile, documents: EvidenceReader, grant: Grant, rules: LicenseRules): Sentence[] {
  const { path } = file;
  const text = documents.text(file);
  const inSections = (): Sentence[] =>
    placesInPage(documents.markdown(file), "readme").flatMap((place) => sentencesAgainst(place, grant, rules));
  if (isReadme(path) || /^disclaimer/i.test(posix.basename(path))) return inSections();
  if (isCreditsPage(path) || /^notice/i.test(posix.basename(path))) return unexplainedInNotice(text, grant);
  // The name of any other page is its heading.
  return sentencesAgainst({ line: 1, text, kind: "section" }, grant, rules);
}

function sentencesAgainst(place: Place, grant: Grant, rules: LicenseRules): Sentence[] {
  if (place.text.length > MAX_PLACE_CHARACTERS) return [{ line: place.line, text: place.text.trim() }];
  if (isLicenseText(place.text, grant.ids, rules)) return [];
  // A single line that names another open licence is about a tool or a listed project far more often than about the skill.
  const ids =
    place.kind === "remark"
      ? [...grant.ids, ...[...rules.allowed].filter((id) => isNamedIn(place.text, id))]
      : grant.ids;
  return unexplainedIn(place, { ...grant, ids });
}

/** Whether a text is one of these licences, or the notice that applies one, with nothing added. */
function isLicenseText(text: string, ids: string[], rules: LicenseRules): boolean {
  if (text.length < LICENSE_TEXT_CHARACTERS) return false;
  const found = identifyLicense(Buffer.from(text), rules.templates());
  const familyOf = (id: string): string => id.replace(/-(?:only|or-later)$/, "");
  return (
    (found.kind === "standard" || found.kind === "name-only") &&
    found.ids.every((id) => ids.map(familyOf).includes(familyOf(id)))
  );
}

/** A translated README lies beside its original, or in a folder that is named after its language. */
function mayTranslate(translation: string, original: string): boolean {
  const folder = posix.dirname(translation);
  const isPlaced = folder === posix.dirname(original) || LANGUAGE_FOLDER.test(posix.basename(folder));
  return isPlaced && translation !== original && isReadme(translation) && isReadme(original);
}

/** What a translation keeps of a page's terms: the number of clauses, and roughly the length. */
interface Shape {
  clauses: number;
  length: number;
}

function shapeOfTerms(page: Markdown): Shape {
  const text = placesInPage(page, "readme")
    .map((place) => place.text)
    .join("\n")
    .replace(/\]\([^)]*\)/g, "");
  const clauses = text.split(/[.,;!\n]\s|[。，、；！\n]|\s[-–—]\s/).filter((clause) => /\p{L}/u.test(clause));
  const wide = text.match(/[\p{Script=Han}\p{Script=Hangul}]/gu)?.length ?? 0;
  return { clauses: clauses.length, length: text.trim().length + 2 * wide };
}

/** Our plain words are few in most languages. So a translated README passes if its terms have the shape of the original's. */
function isSameShape(original: Shape, translation: Shape): boolean {
  return translation.clauses <= original.clauses && translation.length <= TRANSLATION_GROWTH * original.length;
}

function quoted(path: string, { line, text }: Sentence): Passage {
  const start = text.slice(0, 10 * MAX_QUOTED_CHARACTERS).replace(/\s+/g, " ");
  return { path, line, text: shorten(quotable(start), MAX_QUOTED_CHARACTERS) };
}
