// Wording that shows what a sentence beside a licence is for. These lists never make a text open on their own:
// a sentence must look like attribution and be free of restricting words, or the text is unrecognised.

const RESTRICTING = anyOf(
  /\b(?:not|no|non|never|only|unless|except\w*|without|must|cannot|shall|require[sd]?|subject to|provided that)\b/,
  /\b(?:prohibit|forbid|restrict|exclu[ds]|proprietar|confidential|commerci|noncommerc|resell|resale|permission|consent)/,
  /\b(?:sell\w*|sale|paid|fees?|royalt\w+|internal|private|personal use|closed|eula|unlicensed|banned|commons clause)\b/,
  /\b(?:nicht|nur|keine?|ohne)\b|verbot|untersag|kommerziell|gewerblich|proprietär|vertraulich|genehmigung/,
  /\b(?:pas|sans|sin|solo|sólo|não|apenas|nie)\b|interdit|prohibid|proibid|vietat|comercia|propietari|propriétaire/,
  /(?:^|[^а-яё])(?:не|без|только|нельзя)(?![а-яё])|запре[тщ]|заборон|коммерч|комерц|проприетар|конфиденц|разрешени/,
  /禁|不[得可能允准许許]|[仅僅]|未[经經]|商[用业業]|[专專]有|保密|授[权權]后|[须須]|のみ|不可|금지|상업|독점/,
);

const FORBIDDING = anyOf(
  /proprietar|proprietär|propietari|propriétaire|confidential|unlicensed|all rights reserved|\beula\b|closed[- ]source/,
  /non-?commercial|\bnc\b|commons clause|source[- ]available|^(?:commercial|private|internal|restricted)\b/,
  /\b(?:internal|personal|private|research|educational|evaluation)(?: use)? only|prohibit|forbid/,
  /\b(?:not|no)\b.{0,30}(?:cop[yi]|distribut|commercial|permitted|allowed|shar[ei])/,
  /rechte vorbehalten|verboten|untersagt|vertraulich|derechos reservados|droits réservés/,
  /проприетар|права защищены|запре[тщ]|конфиденц|некоммерч/,
  /[专專]有|禁止|不得|保留所有[权權]利|版[权權]所有|非商|私有|独占|독점/,
);

const COPYRIGHT =
  /^(?:portions? |parts |original |modifications )?(?:copyright(?! (?:notice|holder|owner|licen|law|and))|\(c\)|©)|copyright (?:\(c\)|©|\d{4})|^(?:版[权權]|著作[权權])/i;
const CREDIT = anyOf(
  /^(?:authors?|maintainers?|contributors?|contact|e-?mail|website|homepage|source|upstream|project|credits?)\b/,
  /\b(?:based on|derived from|adapted from|adaptation of|translat\w+ (?:of|from)|forked from|fork of|inspired by|ported from)\b/,
  /\b(?:created|written|developed|maintained|authored) by\b|\bthanks to\b|^originally\b/,
  /^(?:作者|基于|来源|автор|основано на|urheber|autor|basiert auf)/,
);
const NAMES_A_USE =
  /\b(?:us(?:e|age)|purposes?|educational|academic|personal|trial|evaluation|demo|modified|amended|except)\b|\bfor (?:research|study|students|non)|nutzung|zwecke|использ|цел|用途|使用|[学學][习習]|研究/i;
const BARE_HOLDER = /^\W*copyright (?:\(c\) |© )?[\d, -]+[\w.-]+\s*$/i;
const UNDER_LICENSE = /^\W*(?:\S+ ){1,3}is (?:released|licen[cs]ed|distributed) under the (?:\S+ ){1,2}licen[cs]e\W*$/i;
const RIGHTS_RESERVED = /all\s+rights\s+reserved|alle rechte vorbehalten|все права защищены|保留所有[权權]利/gi;
const ADDRESS = /(?:https?:\/\/|www\.)[!-~]+|[\w.+-]{1,64}@[\w.-]+|&\w+;/g;
const SENTENCE_END =
  /(?<=[^\s.]{4}[.!])\s+|[;。；！]|\s[-–—]+\s(?!\d|[Pp]resent)|(?<!,|\b(?:and|of|by|from|in|on|the))\n/;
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
/** Also bounds the time that the patterns above can take. */
const MAX_PASSAGE_CHARACTERS = 2000;
const MAX_CREDIT_WORDS = 4;
const MAX_UNSPACED_NAME = 20;

/** A word that narrows or conditions a grant, in the languages that we know. */
export function restricts(text: string): boolean {
  // "Work Sans" is a typeface, and not French.
  return RESTRICTING.test(text.replace(/(?<=\p{Lu}\p{L}* )Sans\b/gu, ""));
}

/** Wording that plainly withholds the right to copy. */
export function forbidsCopying(text: string): boolean {
  return FORBIDDING.test(text);
}

/** Whether a passage added to a standard licence only says who made the work or what the licence is called. */
export function isAttribution(passage: string, licenceWords: ReadonlySet<string>): boolean {
  if (passage.length > MAX_PASSAGE_CHARACTERS) return false;
  const sentences = passage
    .replace(ADDRESS, " ")
    .replace(RIGHTS_RESERVED, " ")
    .replace(/,?\s+with\s+Reserved\s+Font\s+Names?/gi, " ")
    .split(SENTENCE_END);
  return sentences.every((sentence) => {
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
    if (CREDIT.test(bare)) return common <= MAX_CREDIT_WORDS;
    if (COPYRIGHT.test(bare)) return common <= (common === unknown.length ? 2 : 1);
    return common === 0 && unknown.length <= 1;
  });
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
    !NAMES_A_USE.test(passage) &&
    lines.every((line) => isName(line) || isAttribution(line, licenceWords))
  );
}

/** Attribution that says outright who made the work. */
export function isCredit(text: string): boolean {
  return (COPYRIGHT.test(text) || CREDIT.test(text)) && isAttribution(text, new Set());
}

/** One case-blind pattern from several. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), "i");
}
