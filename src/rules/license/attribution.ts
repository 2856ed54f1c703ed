import { lazy } from "../../support/collections.js";
import { wording } from "../wording.js";

// Wording that shows what a sentence beside a licence is for. These lists never make a text open on their own:
// a sentence must look like attribution and be free of restricting words, or the text is unrecognised.

const RESTRICTING = wording("restricting");

const CLOSED_VALUE = wording("closedValue", "rightsReserved");

const COPYRIGHT = wording("copyright");
const CREDIT = wording("credit");
const NAMES_A_USE = wording("namesAUse");
const BARE_HOLDER = /^\W*copyright (?:\(c\) |© )?[\d, -]+[\w.-]+\s*$/i;
const UNDER_LICENSE = /^\W*(?:\S+ ){1,3}is (?:released|licen[cs]ed|distributed) under the (?:\S+ ){1,2}licen[cs]e\W*$/i;
const RIGHTS_RESERVED = lazy(() => new RegExp(wording("rightsReserved")().source.replaceAll(" ", "\\s+"), "gi"));
const ADDRESS = /(?:https?:\/\/|www\.)[!-~]+|[\w.+-]{1,64}@[\w.-]+|&\w+;/g;
const SENTENCE_END =
  /(?<=[^\s.]{4}[.!])\s+|[;。；！]|\s[-–—]+\s(?!\d|[Pp]resent)|(?<!,|\b(?:and|of|by|from|in|on|the))\n/;
/** A holder may be a group that is described by what it did, as in "and the other people who have worked on it". */
const HOLDERS_CLAUSE =
  /\b(?:and|&)\s+(?:all\s+)?(?:the\s+)?(?:(?:other|many|various)\s+)?\w+(?:\s+else)?\s+(?:who|that)\s+(?:ha(?:ve|s)\s+)?(?:worked|contributed|helped|written|made|built)(?:\s+(?:on|to|with))?/gi;
const HANDLE = /[\d_/]|\w[.-]\w/;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;
const PLAIN_WORDS = new Set(
  `a an and the of by to for from in on at as is are was this its it their our all other others see file files work works
  copyright c present author authors developers contributors contributor maintainers team project projects software code skill skills
  portion portions parts original originally based derived adapted adaptation translation translated forked fork inspired
  ported thanks created written developed maintained authored modifications modified includes contains listed license
  licence licensed licenses released distributed under version available text full copy terms following below details
  applies notice readme spdx-license-identifier individual affiliates or also et al inc ltd llc co gmbh van von de der und
  auf year yyyy name owner holder holders fullname`.split(/\s+/),
);
/** This limit also bounds the time that the patterns above can take. */
const MAX_PASSAGE_CHARACTERS = 2000;
const MAX_CREDIT_WORDS = 6;
const MAX_UNSPACED_NAME = 20;

/** A word that narrows or conditions a grant, in the languages that we know. */
export function restricts(text: string): boolean {
  // "Work Sans" is a typeface, and not French.
  return RESTRICTING().test(text.replace(/(?<=\p{Lu}\p{L}* )Sans\b/gu, ""));
}

export function isPlainWord(word: string): boolean {
  return PLAIN_WORDS.has(word.toLowerCase());
}

export function namesAUse(text: string): boolean {
  return NAMES_A_USE().test(text);
}

/** Wording that plainly withholds the right to copy. */
export function forbidsCopying(text: string): boolean {
  return CLOSED_VALUE().test(text);
}

/** Whether a passage added to a standard licence only says who made the work or what the licence is called. */
export function isAttribution(passage: string, licenceWords: ReadonlySet<string>): boolean {
  if (passage.length > MAX_PASSAGE_CHARACTERS) return false;
  const sentences = passage
    .replace(/<\/?(?:a|div|p|span|br|sub|small|b|i|em|strong)\b[^>]*>/gi, " ")
    .replace(ADDRESS, " ")
    .replace(HOLDERS_CLAUSE, " ")
    .replace(RIGHTS_RESERVED(), " ")
    .replace(/,?\s+with\s+Reserved\s+Font\s+Names?/gi, " ")
    .split(SENTENCE_END);
  return sentences.every((sentence) => isAttributionSentence(sentence, licenceWords));
}

function isAttributionSentence(sentence: string, licenceWords: ReadonlySet<string>): boolean {
  if (BARE_HOLDER.test(sentence)) return true;
  if (restricts(sentence) || (sentence.match(UNSPACED)?.length ?? 0) > MAX_UNSPACED_NAME) return false;
  if (UNDER_LICENSE.test(sentence)) return true;
  const bare = sentence.replace(/^[^\p{L}(©]+/u, "").replace(/\s+/g, " ");
  const unknown = (bare.match(/\p{L}[\p{L}\p{N}_'’./-]*/gu) ?? []).filter((word) => {
    const lower = word.toLowerCase().replace(/\.$/, "");
    return !PLAIN_WORDS.has(lower) && !licenceWords.has(lower) && !(HANDLE.test(word) && /^[!-~]+$/.test(word));
  });
  // A credit names people and projects. A run of other words is a sentence, in whatever language.
  const common = unknown.filter((word) => !/^\p{Lu}/u.test(word)).length;
  if (CREDIT().test(bare)) return common <= (namesAUse(bare) ? MAX_CREDIT_WORDS - 2 : MAX_CREDIT_WORDS);
  if (COPYRIGHT().test(bare)) return common <= (common === unknown.length ? 2 : 1);
  return common === 0 && unknown.length <= 1;
}

/** A few short lines that give a project's name, subtitle or address, and that neither form a sentence nor name a use. */
export function isLetterhead(passage: string, licenceWords: ReadonlySet<string>): boolean {
  const lines = passage.split("\n");
  const isName = (line: string): boolean => {
    const words = line.replace(ADDRESS, " ").match(/\p{L}[\p{L}\p{N}_.'-]*/gu) ?? [];
    const common = words.filter((word) => !/^\p{Lu}/u.test(word) && !HANDLE.test(word) && !PLAIN_WORDS.has(word));
    const isUnspacedName = (line.match(UNSPACED)?.length ?? 0) <= MAX_UNSPACED_NAME / 2;
    const isSentence = /(?<!\b(?:Inc|Ltd|Co|St))[.!。！]\W*$/.test(line.replace(ADDRESS, ""));
    return words.length <= 10 && common.length <= (/^[ -~–—]*$/.test(line) ? 3 : 1) && isUnspacedName && !isSentence;
  };
  return (
    lines.length <= 5 &&
    !restricts(passage) &&
    !NAMES_A_USE().test(passage) &&
    lines.every((line) => isName(line) || isAttribution(line, licenceWords))
  );
}

/** Attribution that says outright who made the work. */
export function isCredit(text: string): boolean {
  return (COPYRIGHT().test(text) || CREDIT().test(text)) && isAttribution(text, new Set());
}
