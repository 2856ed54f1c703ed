import { francAll } from "franc";
import { lazy } from "../../support/collections.js";
import { wording } from "../wording.js";
import { isAttribution, namesAUse, restricts } from "./attribution.js";
import { readDeclared } from "./declared.js";
import type { Place } from "./places.js";
import { licenseName } from "./spdx.js";
import { bans, namesSiteFirst } from "./statements.js";
import { arePlain, hasTitleWord, wordsOfTerms } from "./terms-words.js";

// Takes away from a place whatever is known to be harmless. A sentence of which anything is left is unexplained.

/** What a passage may name without being in doubt. */
export interface Grant {
  /** The ids of the licences that the skill is under. */
  ids: string[];
  /** The names of its repository, its owner and its copyright holders. */
  names: string[];
}

export interface Sentence {
  line: number;
  text: string;
}

const HARMLESS = lazy(() => new RegExp(wording("harmless")(), "gi"));
const RESERVED = wording("rightsReserved");
const CREDIT = wording("credit", "takenFrom");
const COPYRIGHT = wording("copyright");
const THIS_WORK = wording("thisWork");
const OTHERS_MATERIAL = wording("othersMaterial");
const SETS_A_RULE = wording("setsARule");

const IMAGE = /!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])|<img\b[^>]*>/gi;
const LINK = /\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])|<a\b[^>]*>(.*?)<\/a>/gi;
const LINK_DEFINITION = /^\s*\[[^\]]+\]:\s*\S+.*$/gm;
const ADDRESS = /(?:https?:\/\/|www\.)[^\s)>"'\]]+|[\w.+-]{1,64}@[\w.-]+|(?<![\w.])@[\w-]+/g;
const TAG = /<\/?[a-z][^>]*>|<!--|-->|&\w+;|```\w*/gi;
/** These files are read as evidence themselves, so a sentence may point at them. */
const KNOWN_FILE =
  /[\w./-]*\b(?:LICEN[CS]E|COPYING|NOTICE|README|SKILL(?=\.md)|CONTRIBUTING|AUTHORS|CREDITS|THIRD[-_]PARTY)[\w.-]*/g;
const CLOSED_LICENSE =
  /(?<![a-z])by[-_ ]+n[cd](?![a-z])|non-?commercial|polyform|\bBUSL|\bSSPL|elastic licen|commons clause/i;
const SENTENCE_END = /(?<=[^\s.]{2}[.!?][*_)"]{0,2})\s+(?=\P{Ll})|(?<=[。！？；;])/u;
const TICK = /^[-*+| ]*[✅✔☑✓]/u;
const COMMERCIAL = /\bcommercial|\bkommerziell|(?<!\p{L})коммерческ|(?<!非)商[用业業]/iu;
const KIND_OF_USE =
  /\b(?:commercial|kommerziell|priva|personal|internal)\p{L}*|(?<!\p{L})(?:коммерческ|личн)\p{L}*|商[用业業]|[个個私]人/giu;
const NEW_ITEM = /^\s*(?:[-*+|>#]|\d+[.)]|<|$)/;
/** Whatever a grant calls its subject, it is the verb and the licence that matter. */
const SUBJECT =
  /^[^\p{L}\p{N}]*(?:[\p{L}\p{N}_.@/-]+ +){1,4}(?=(?:is|are) (?:\w+[- ])?(?:licen[cs]ed|released|distributed|open[- ]source)|распространя|лицензи(?:рова|руе|рую)|(?:steht|stehen|ist|sind) unter)/iu;
/** A label of a few words before a link, as in "Report a bug: …". */
const LABELLED_LINK =
  /^[^\p{L}[]*(?:[\p{L}/&' -]{1,40}[*_]*[:：][*_ ]*)?(?:\[[^\]]*\]\([^)]*\)|<?https?:\S+|[·|, ])+\.?$/u;
const BOLD_WORD = /^\*\*\p{L}+:?\*\*:?$/u;
export const ENGLISH = /\b(?:the|of|and|is|are|to|from|by|for|in|this|with)\b/i;
/** Spellings that SPDX's name for a licence does not have. */
const OTHER_SPELLINGS: [RegExp, string][] = [
  [/^CC-BY-SA/, "sharealike share alike"],
  [/^CC0|^Unlicense/, "public domain dedication"],
  [/GPL/, "gpl gplv agplv lgplv"],
  [/^Apache/, "foundation"],
  [/^BSD/, "bsd"],
];
const NAME = /(?<!^)\b\p{Lu}[\p{L}\p{N}.'’-]*|[\w.-]+\/[\w./-]+/gu;
/** A credit names people and projects. These words go on to say whom the work is for, or what holds of it. */
const NEW_CLAUSE =
  /\b(?:for|but|so|solely|exclusively|(?:to|and|who|which) (?:is|are|be|remains?|stays?|keeps?|\w+ed|meant|kept))\b|;/i;
const NEW_STATEMENT =
  /[;:] |,? (?:but|while|whereas|so|as (?:is|are|do|does)) |(?:, and|,| and) (?=(?:the|you|so|all|every|any|this|these|our) )/i;
const JOINER = /,? (?:and|or|plus|like|as well as|(?:along|together) with) |, /i;
const SUBJECT_BEFORE = new RegExp(`^((?:\\S+ ){0,4}?\\S+?)(?:${JOINER.source})(?:\\S+ )?$`, "i");
const SUBJECTS_AFTER = new RegExp(`^\\S+?(?: \\S+?)?((?:(?:${JOINER.source})(?:\\S+ ){0,1}[^\\s,]+)+)`, "i");
const PART_OF_OTHERS =
  /\b(?:names?|marks?|brand\w*|dependenc\w+|librar\w+|components?|assets|images?|notices?|licen[cs]\w+)\b/i;
const MAX_SIGNPOST_CHARACTERS = 400;
const MAX_CREDIT_WORDS = 30;
/** franc gives the likeliest language 1, and a close relative of it a little less. */
const MIN_ENGLISH_SCORE = 0.95;

/** Returns the sentences of a place that are not known to be harmless. The `context` is searched for the licence's name. */
export function unexplainedIn(place: Place, grant: Grant, context = place.text): Sentence[] {
  const licenseWords = licenseWordsOf(grant.ids);
  const known = new Set([...licenseWords, ...grant.names.flatMap(wordsOfTerms)]);
  const namesLicense = grant.ids.some((id) => isNamedIn(context, id));
  const sentences = sentencesOf(place);
  // A list of ticks that allows commercial use sums up an open licence. One that leaves it out may mean to withhold it.
  const ticksEveryUse = sentences.some(({ text }) => isTick(text) && COMMERCIAL.test(text));
  let isUnderOthers = false;
  return sentences.filter(({ text }) => {
    if (ticksEveryUse && isTick(text)) return false;
    if (text.startsWith("#")) isUnderOthers = OTHERS_MATERIAL().test(text);
    if (isUnderOthers && !THIS_WORK().test(text)) return false;
    return namesOtherLicense(text, new Set(licenseWords)) || !isHarmless(text, known, namesLicense);
  });
}

function isTick(text: string): boolean {
  return TICK.test(text) && !restricts(text.replace(KIND_OF_USE, " ")) && !CLOSED_LICENSE.test(text);
}

/**
 * A NOTICE mostly tells of other people's material, at any length. So an English sentence in it is in doubt only if it
 * sets a rule for this work. A sentence in another language must be explained like any other.
 */
export function unexplainedInNotice(text: string, grant: Grant): Sentence[] {
  const lines = text.split("\n");
  // In a NOTICE, "all rights reserved" is only the old copyright formula, so the licence counts as named.
  return unexplainedIn({ line: 1, text, kind: "section" }, grant, grant.ids.join(" ")).filter((sentence) => {
    if (followsAnotherSite(lines, sentence)) return false;
    const words = wordsOfTerms(sentence.text.replace(ADDRESS, " "));
    const isLatin = words.every((word) => /^[a-z]+$/.test(word));
    const isName = isLatin && words.length <= 4 && !/[.!]\W*$/.test(sentence.text);
    const isEnglish = isLatin && (looksEnglish(sentence, lines) || !/[.!]\W*$/.test(sentence.text));
    if (!isName && !isEnglish) return !OTHERS_MATERIAL().test(sentence.text);
    return SETS_A_RULE().test(sentence.text) && !OTHERS_MATERIAL().test(sentence.text);
  });
}

/** A terse sentence may have no function word. Its trigrams alone can mislead, so the rest of its paragraph must be English too. */
function looksEnglish({ line, text }: Sentence, lines: string[]): boolean {
  if (ENGLISH.test(text)) return true;
  const [paragraph = ""] = lines
    .slice(line - 1)
    .join("\n")
    .split(/\n\s*\n/, 1);
  return (
    ENGLISH.test(paragraph) && francAll(text).some(([code, score]) => code === "eng" && score >= MIN_ENGLISH_SCORE)
  );
}

/** Whether a text has the name of a licence's family, such as "Apache" or "BSD", as a word. */
export function isNamedIn(text: string, id: string): boolean {
  const family = id.split("-")[0] ?? id;
  return text.includes(family) && new RegExp(`(?<![A-Za-z])${family}(?![A-Za-uw-z])`).test(text);
}

/** A NOTICE often names another site first, and then gives that site's terms. */
function followsAnotherSite(lines: string[], { line, text }: Sentence): boolean {
  const paragraph =
    lines
      .slice(0, line)
      .join("\n")
      .split(/\n\s*\n/)
      .at(-1) ?? "";
  const before = paragraph.split(text.slice(0, 20))[0] ?? "";
  return namesSiteFirst(before) && !THIS_WORK().test(text) && !/skill/i.test(text);
}

function isHarmless(written: string, known: Set<string>, namesLicense: boolean): boolean {
  const sentence = written.replace(HARMLESS(), " ");
  if (CLOSED_LICENSE.test(sentence) || pointsAtOtherTerms(sentence)) return false;
  if (RESERVED().test(sentence) && !namesLicense) return false;
  const shown = sentence.replace(IMAGE, " ").replace(TAG, (tag) => (/^<\/?a\b/i.test(tag) ? tag : " "));
  const text = shown
    .replace(LINK, " $1$2 ")
    .replace(TAG, " ")
    .replace(ADDRESS, " ")
    .replace(KNOWN_FILE, " ")
    .replace(RESERVED(), " ");
  const unknownIn = (part: string): string[] => wordsOfTerms(part).filter((word) => !known.has(word));
  const subject = SUBJECT.exec(text)?.[0] ?? "";
  if (arePlain(unknownIn(restricts(subject) ? text : text.slice(subject.length)))) return true;
  if (isOnlyAboutOthers(text)) return true;
  if (restricts(text) || namesAUse(text) || bans(text)) return false;
  const isOnlyLinks = wordsOfTerms(shown.replace(LINK, " ")).length === 0;
  if (isOnlyLinks || isSignpost(shown, known)) return !hasTitleWord(text);
  return isOnlyCredit(text, known);
}

function isOnlyCredit(text: string, known: Set<string>): boolean {
  const bare = text.replace(/^[^\p{L}(©]+/u, "").replace(/[*_]/g, "");
  if (COPYRIGHT().test(bare)) return isAttribution(bare.replace(/\s+/g, " "), known);
  const rest = restOfCredit(bare) ?? restBesideOthers(bare);
  if (rest === null || wordsOfTerms(bare).length > MAX_CREDIT_WORDS) return false;
  return arePlain(wordsOfTerms(rest.replace(NAME, " ")).filter((word) => !known.has(word)));
}

/** Below a licence often stand links to the project's own pages. Any other link might lead to further terms. */
function isSignpost(line: string, known: Set<string>): boolean {
  const owners = [...line.matchAll(/https?:\/\/(?:github\.com\/([\w-]+))?/g)].map(([, owner = ""]) =>
    wordsOfTerms(owner),
  );
  const isOwn =
    owners.length > 0 && owners.every((words) => words.length > 0 && words.every((word) => known.has(word)));
  return BOLD_WORD.test(line) || (isOwn && line.length < MAX_SIGNPOST_CHARACTERS && LABELLED_LINK.test(line));
}

/** Returns what a sentence says besides naming whom it credits, or null if it is no credit. */
function restOfCredit(sentence: string): string | null {
  const credit = /^contact\b(?!\W*:)/i.test(sentence) ? null : CREDIT().exec(sentence);
  if (!credit) return null;
  const [before, after] = [sentence.slice(0, credit.index), sentence.slice(credit.index + credit[0].length)];
  // Thanks are given for something, and the subject of a credit is whatever was made or taken.
  const credited = /thank/i.test(credit[0]) ? after.replace(/\bfor\b/, " ") : after;
  const clauses = [...before.split(NEW_CLAUSE).slice(0, -1), ...credited.split(NEW_CLAUSE).slice(1)];
  return clauses.join(" ");
}

/** Returns what a sentence says of anything but a logo or third-party code, or null if it names no such thing. */
function restBesideOthers(sentence: string): string | null {
  const at = sentence.search(OTHERS_MATERIAL());
  if (at < 0 || THIS_WORK().test(sentence.slice(0, at))) return null;
  const [own = "", ...clauses] = sentence.slice(at).split(NEW_STATEMENT);
  const isOthers = (part: string): boolean => OTHERS_MATERIAL().test(part) || PART_OF_OTHERS.test(part);
  const subjects = [
    ...(SUBJECT_BEFORE.exec(sentence.slice(0, at))?.slice(1) ?? []),
    ...(SUBJECTS_AFTER.exec(own)?.[1]?.split(JOINER) ?? []),
  ];
  // What is said of the logos is said of whatever is named together with them.
  if (subjects.some((subject) => subject.trim() && !isOthers(subject))) return sentence;
  return clauses.filter((clause) => !isOthers(clause)).join(" ");
}

/** A sentence may say anything of a logo or of third-party code, if that is its only subject. */
function isOnlyAboutOthers(sentence: string): boolean {
  const lead = sentence.slice(0, Math.max(0, sentence.search(OTHERS_MATERIAL())));
  const isSubject = wordsOfTerms(lead).length <= 2 && !restricts(lead);
  return (
    isSubject &&
    !THIS_WORK().test(sentence) &&
    !/\b(?:skills?|prompts?|everything)\b/i.test(sentence) &&
    restBesideOthers(sentence) === ""
  );
}

/** A link whose address speaks of terms must lead to a licence file, or to the page of a known licence. */
function pointsAtOtherTerms(sentence: string): boolean {
  const addresses = sentence.replace(IMAGE, " ").match(/https?:\/\/[^\s)>"'\]]+|(?<=\]\()[^)\s]+/g) ?? [];
  return addresses.some((address) => {
    const isKnown = address.search(KNOWN_FILE) >= 0 || readDeclared(address.replace(/\.$/, "")).kind === "spdx";
    const isSteward = /(?:opensource|apache|gnu|creativecommons|mit-license|unlicense|spdx)\.org|choosealicense/.test(
      address,
    );
    return !isKnown && !isSteward && hasTitleWord(address.replace(/#.*/, ""));
  });
}

/** "The Community License" has only plain words, and yet it names a licence that is not the granted one. */
function namesOtherLicense(text: string, known: Set<string>): boolean {
  const names = [...text.matchAll(/(?<=\p{Ll} )((?:\p{Lu}\p{Ll}+ )+)Licen[cs]e\b(?!:)/gu)].map(([, name = ""]) =>
    wordsOfTerms(name),
  );
  const isOfPlainWords = (words: string[]): boolean => arePlain(words) && !words.some((word) => known.has(word));
  return names.some(isOfPlainWords);
}

function licenseWordsOf(ids: string[]): string[] {
  const others = (id: string): string[] =>
    OTHER_SPELLINGS.filter(([family]) => family.test(id)).map(([, words]) => words);
  // SPDX calls a GNU licence "v3.0 only", and that word must not count as harmless.
  return ids
    .flatMap((id) => wordsOfTerms([id, licenseName(id), ...others(id)].join(" ")))
    .filter((word) => !restricts(word));
}

/** A paragraph is joined into one line first, since authors wrap their sentences. */
function sentencesOf({ line, text }: Place): Sentence[] {
  const paragraphs: Sentence[] = [];
  for (const [at, written] of text.replace(LINK_DEFINITION, "").split("\n").entries()) {
    const last = paragraphs.at(-1);
    const isWrapped =
      last?.text && !NEW_ITEM.test(written) && !/^\s*#/.test(last.text) && !COPYRIGHT().test(written.trim());
    const isLabel = /^\s*[\p{L} ]{1,20}: /u.test(written);
    const goesOn = !isLabel && (/^\s*[\p{Ll}[(`]/u.test(written) || /(?:\p{Ll}|,)\s*$/u.test(last?.text ?? ""));
    if (last && isWrapped && goesOn) last.text += ` ${written.trim()}`;
    else paragraphs.push({ line: line + at, text: written.trim() });
  }
  return paragraphs.flatMap((paragraph) =>
    paragraph.text
      .split(SENTENCE_END)
      .filter((sentence) => /\p{L}/u.test(sentence))
      .map((sentence) => ({ line: paragraph.line, text: sentence.trim() })),
  );
}
