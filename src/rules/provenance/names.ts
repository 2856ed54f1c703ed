import { unique } from "../../support/collections.js";
import { ownerOf } from "../identity.js";
import { quotable } from "../secrets/quotable.js";

// Reads the names of people and repositories as they are written in the wild, and tells whether two are the same party.

const ADDRESS = /(?:github|gitlab|raw\.githubusercontent)\.com[/:]([\w-]{1,60}\/[\w.-]{0,99}\w)/gi;
const FORGE_PAGE = /^(?:topics|orgs|sponsors|features|user-attachments|marketplace|apps)\//i;
const SHORT_NAME = /(?:^|[\s`[(|*])([A-Za-z\d][\w-]{0,59}\/[\w.-]{0,80}skills?[\w.-]{0,40})(?![\w/.-])/gi;
const LOCAL_FOLDER = /^(?:skills?|plugins?|docs?|src|scripts|references|packages|agents?|tests?)\/|\.\w{2,4}$/i;
const REGISTRY_MARK = /^(?:clawhub|registry):/;
const COPYRIGHT_LINE =
  /^[^\w\n©]{0,8}(?:copyright:? *(?:(?:\(c\)|©) *[\d, –-]*|\d[\d, –-]*)|© *\d[\d, –-]*)(?:present,? *)?(?:by )?(\p{L}.{1,100})$/gimu;
const NO_HOLDER = /free software foundation|yyyy|name of|\bowner\b|\bholder|\byour\b/i;
const COMMON_WORDS = new Set(
  `the and inc ltd llc gmbh corp team labs lab group skill skills agent agents claude code plugin plugins project authors
  contributors github gitlab com org net dev http https www gmail all rights reserved open source`.split(/\s+/),
);
const COMPANY = /\S,? (?:inc|ltd|llc|gmbh|corp|ag|plc|pbc)\.?$/i;
const HANDLE_ENDING = /^(?:|s|ai|hq|io|dev|labs?|inc|app|org|oss|team|tech|code|official)$/;
const MIN_NAME_LETTERS = 3;

/** The repositories that a line links to, or names as `owner/some-skills`. */
export function repositoriesIn(line: string): string[] {
  const linked = [...line.matchAll(ADDRESS)].map(([, name = ""]) => name.replace(/\.git$/, ""));
  const named = [...line.matchAll(SHORT_NAME)].map(([, name = ""]) => name).filter((name) => !LOCAL_FOLDER.test(name));
  return unique([...linked.filter((name) => !FORGE_PAGE.test(name)), ...named]);
}

export function isRepository(upstream: string | undefined): upstream is string {
  return upstream !== undefined && /^[A-Za-z\d][\w-]*\/[\w.-]+$/.test(upstream);
}

/** Returns a source as a version may name it. Whatever is no repository is marked as a name in a registry. */
export function upstreamNamed(written: string | null | undefined): string | undefined {
  if (
    !written ||
    quotable(written) !== written ||
    LOCAL_FOLDER.test(written.replace(/\.(?:js|md|ai|io|sh|dev|com|org)$/i, ""))
  )
    return undefined;
  return isRepository(written) || REGISTRY_MARK.test(written) ? written : `registry:${written}`;
}

/** `upstream` is `owner/name`, or a name in a registry. */
export function isOfAnotherOwner(upstream: string, repository: string): boolean {
  const source = upstream.replace(REGISTRY_MARK, "");
  const [owner, name] = repository.toLowerCase().split("/");
  return ownerOf(`${source}/`).toLowerCase() !== owner && source.toLowerCase() !== name;
}

/** The names in a licence's copyright lines. */
export function holdersIn(license: string): string[] {
  const names = [...license.matchAll(COPYRIGHT_LINE)].map(([, name = ""]) => name.replace(/\.? *all rights.*/i, ""));
  return names.map(nameOnly).filter((name) => name && !NO_HOLDER.test(name));
}

/** A version names authors, and is no place for their addresses or numbers. */
export function nameOnly(name: string): string {
  return quotable(name)
    .replace(/[<(]?\s*(?:(?:e-?mail|tel|phone)\W{0,2})?\[hidden\]\s*[>)]?/gi, "")
    .replace(/^[\s,;]+|[\s,;]+$/g, "");
}

export function isCompany(name: string): boolean {
  return COMPANY.test(name);
}

/**
 * Whether two names are one party's. Names are compared as whole words: "Jane Doe" is "jdoe", "jane-doe" and "Jane", and
 * "someone@example.org" is "Example Inc", but "Jordan" is not "dan".
 */
export function isSameParty(a: string, b: string): boolean {
  return (
    squashed(a) === squashed(b) || partiesIn(a).some((one) => partiesIn(b).some((other) => isSameName(one, other)))
  );
}

/** An initial, or a word such as "team", could be anyone. A company is a name whatever its words are. */
export function isName(written: string): boolean {
  return wordsIn(written).some((word) => Buffer.byteLength(word) >= MIN_NAME_LETTERS) || COMPANY.test(written);
}

/** Thousands of repositories have such a name as `skills` or `claude-config`. */
export function isGenericName(name: string): boolean {
  return wordsIn(name).every((word) =>
    /^(?:my|ai|config|dotfiles|marketplace|tools?|toolkit|codex|cursor)$/.test(word),
  );
}

/** Returns the words of each name in a line such as "Jane Doe (@jdoe) and Example Inc". */
function partiesIn(line: string): string[][] {
  const parts = line.split(/[,;&()<>@/|·（）]| (?:and|und|by|at|-) /);
  return parts.map(wordsIn).filter((words) => Buffer.byteLength(words.join("")) >= MIN_NAME_LETTERS);
}

function isSameName(a: string[], b: string[]): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  const isPart = short.every((word) => long.includes(word));
  return isPart || short.some((word) => isMadeOf(word, long)) || long.some((word) => isMadeOf(word, short));
}

/** Whether an account's name joins two of these words or an initial and one, or adds a word such as "labs" to them. */
function isMadeOf(handle: string, words: string[]): boolean {
  const pairs = words.flatMap((first) =>
    words.flatMap((second) => (first === second ? [] : [first + second, first[0] + second, first + second[0]])),
  );
  const stems = [words.join(""), ...pairs].filter((stem) => stem.length > MIN_NAME_LETTERS);
  const isOnlyStem = words.length === 1 && handle === words[0];
  return !isOnlyStem && stems.some((stem) => handle.startsWith(stem) && HANDLE_ENDING.test(handle.slice(stem.length)));
}

function wordsIn(name: string): string[] {
  const spaced = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return (spaced.toLowerCase().match(/\p{L}+/gu) ?? []).filter((word) => !COMMON_WORDS.has(word));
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
