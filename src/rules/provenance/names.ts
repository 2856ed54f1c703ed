import { unique } from "../../support/collections.js";
import { ownerOf } from "../identity.js";

// Reads the names of people and repositories as they are written in the wild, and tells whether two are the same party.

const ADDRESS = /(?:github|gitlab)\.com[/:]([\w-]{1,60}\/[\w.-]{0,99}\w)/gi;
const FORGE_PAGE = /^(?:topics|orgs|sponsors|features|user-attachments|marketplace|apps)\//i;
const SHORT_NAME = /(?:^|[\s`[(|*])([A-Za-z\d][\w-]{0,59}\/[\w.-]{0,80}skills?[\w.-]{0,40})(?![\w/.-])/gi;
const LOCAL_FOLDER = /^(?:skills?|plugins?|docs?|src|scripts|references|packages|agents?|tests?)\/|\.\w{2,4}$/i;
const COPYRIGHT_LINE =
  /^\W{0,8}copyright:? *(?:(?:\(c\)|©) *[\d, –-]*|\d[\d, –-]*)(?:present,? *)?(?:by )?(\p{L}.{1,100})$/gimu;
const NO_HOLDER = /free software foundation|yyyy|name of|\bowner\b|\bholder|\byour\b/i;
const COMMON_WORDS = new Set(
  `the and inc ltd llc gmbh corp team labs lab group skill skills agent agents claude code plugin plugins project authors
  contributors github gitlab com org net dev http https www gmail all rights reserved open source`.split(/\s+/),
);
const MIN_NAME_LETTERS = 3;

/** The repositories that a line links to, or names as `owner/some-skills`. */
export function repositoriesIn(line: string): string[] {
  const linked = [...line.matchAll(ADDRESS)].map(([, name = ""]) => name.replace(/\.git$/, ""));
  const named = [...line.matchAll(SHORT_NAME)].map(([, name = ""]) => name).filter((name) => !LOCAL_FOLDER.test(name));
  return unique([...linked.filter((name) => !FORGE_PAGE.test(name)), ...named]);
}

/** `source` is `owner/name`, or the bare name of a collection. */
export function isOfAnotherOwner(source: string, repository: string): boolean {
  const [owner, name] = repository.toLowerCase().split("/");
  return ownerOf(`${source}/`).toLowerCase() !== owner && source.toLowerCase() !== name;
}

/** The names in a licence's copyright lines. */
export function holdersIn(license: string): string[] {
  const names = [...license.matchAll(COPYRIGHT_LINE)].map(([, name = ""]) => name.replace(/\.? *all rights.*/i, ""));
  return names.map(withoutEmail).filter((name) => name && !NO_HOLDER.test(name));
}

/** A version names authors, and is no place for their addresses. */
export function withoutEmail(name: string): string {
  return name.replace(/[<(]?[\w.+-]{1,64}@[\w-]+\.[\w.-]+[>)]?/g, "").trim();
}

/** "Jane Doe" is the same party as "jdoe", and "someone@example.org" as "Example Inc". */
export function isSameParty(a: string, b: string): boolean {
  const holdsWordOf = (whole: string, other: string): boolean =>
    wordsIn(other).some((word) => squashed(whole).includes(word));
  return squashed(a) === squashed(b) || holdsWordOf(a, b) || holdsWordOf(b, a);
}

/** An initial, or a word such as "team", could be anyone. */
export function isName(written: string): boolean {
  return wordsIn(written).length > 0;
}

function wordsIn(name: string): string[] {
  const words = name.toLowerCase().match(/\p{L}+/gu) ?? [];
  return words.filter((word) => !COMMON_WORDS.has(word) && Buffer.byteLength(word) >= MIN_NAME_LETTERS);
}

function squashed(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** An installer makes a folder's name from a skill's name in this way. */
export function slugOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "");
}
