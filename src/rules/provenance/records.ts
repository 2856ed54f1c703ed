import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { append, oncePerObject } from "../../support/collections.js";
import { tryParseJson } from "../../support/validate.js";
import type { Folders, TreeFile } from "../tree-file.js";
import { repositoriesIn, slugOf } from "./names.js";

// Reads the records that installers and crawlers leave, by their structure and without knowing any tool.

/** A key with such a word says where something came from. */
export const ORIGIN_KEY =
  /source|upstream|origin|repo|from|identifier|remote|fork|based|derived|^(?:git|github|url|ref|spec|package|id)$/i;
/** A key with such a word names something that a skill needs or mentions. */
export const MENTION_KEY =
  /homepage|website|doc(?:s|umentation)|bugs|issues|funding|support|requires|depend|install(?!ed)|related|see.?also|references|links|tools?$|schema|image|icon|logo|licen[cs]e|description|summary|example/i;

const RECORD_NAME =
  /\.(?:json|jsonl|ya?ml|toml|lock|csv|tsv)$|^\.(?:source|origin|upstream)$|^skillfile$|(?:lock|sources?|skills|installed|manifest)\.txt$/i;
/** Package managers and editors write these, and they never list skills. */
const OTHER_TOOLS =
  /^(?:package-lock|npm-shrinkwrap|pnpm-lock|yarn|bun|cargo|poetry|uv|composer|gemfile|flake|deno|pipfile|tsconfig|biome|\.?eslint|\.?prettier|\.pre-commit|\.?markdownlint|docker-compose|mkdocs)\b/i;
const OTHER_FOLDERS =
  /(?:^|\/)\.(?:git|github\/(?:workflows|ISSUE_TEMPLATE)|vscode|idea|devcontainer|circleci)(?:\/|$)/;
const SHORT_ADDRESS = /^(?:github:|gh:|@)?([A-Za-z\d][\w-]{0,59}\/[\w.-]{0,99}\w)(?:[/@#:]\S*)?$/;
const MAX_RECORDS_A_FOLDER = 30;
const MAX_WORDS_A_CELL = 5;
const MAX_DEPTH = 8;

/** Returns the files that may record where the skills at or below a folder came from: its own, and those of its hidden folders. */
export function recordFilesIn(folder: string, folders: Folders): TreeFile[] {
  const places = [folder, ...(hiddenFoldersOf(folders).get(folder) ?? [])];
  const isRecord = ({ path }: TreeFile): boolean =>
    RECORD_NAME.test(posix.basename(path)) && !OTHER_TOOLS.test(posix.basename(path));
  const files = places.flatMap((place) => folders.get(place) ?? []).filter(isRecord);
  const isLikely = ({ path }: TreeFile): boolean => /lock|skill|source|install|manifest|origin|meta/i.test(path);
  return [...files.filter(isLikely), ...files.filter((file) => !isLikely(file))].slice(0, MAX_RECORDS_A_FOLDER);
}

/** Returns, for each folder, its hidden folders and the folders right inside those. */
const hiddenFoldersOf = oncePerObject((folders: Folders): Map<string, string[]> => {
  const byParent = new Map<string, string[]>();
  for (const folder of folders.keys()) {
    const hidden = /(?:^|\/)\.[^/.][^/]*(?:\/[^/]+)?$/.exec(folder);
    if (hidden && !OTHER_FOLDERS.test(folder)) append(byParent, folder.slice(0, hidden.index) || ".", folder);
  }
  return byParent;
});

/** Returns the repositories that a record names together with each name or path, by the slug of that name. */
export function sourcesInRecord(path: string, text: string, folders: Folders): Map<string, string[]> {
  const sources = new Map<string, string[]>();
  const note = (names: string[], addresses: string[]): void => {
    for (const name of names.flatMap(slugsIn)) for (const address of addresses) append(sources, name, address);
  };
  const visit = (node: unknown, key: string, inherited: string[], depth: number): void => {
    if (depth > MAX_DEPTH || typeof node !== "object" || node === null) return;
    const fields = fieldsOf(node, key);
    const own = [
      ...addressesIn("source", key, folders),
      ...fields.flatMap(([name, value]) => addressesIn(name, value, folders)),
    ];
    const addresses = own.length > 0 ? own : inherited;
    const named = fields.filter(([name]) => !MENTION_KEY.test(name) && !/tags|keywords|categor/i.test(name));
    if (!Array.isArray(node)) note([key, ...named.map(([, value]) => value)], addresses);
    // A name may stand as the key of its address, or a list may hold nothing but addresses.
    for (const [name, value] of textsOf(node)) note([name, value], addressesIn("source", value, folders));
    // The address at the top of a file may be that of the project itself, so only a list of skills inherits it.
    const passedTo = (name: string): string[] => (depth > 0 || /^skills$/i.test(name) ? addresses : []);
    for (const [name, value] of Object.entries(node)) visit(value, name, passedTo(name), depth + 1);
  };
  const data = dataOf(path, text);
  if (data) visit(data, "", [], 0);
  else
    for (const cells of rowsOf(text))
      note(
        cells,
        cells.flatMap((cell) => addressesIn("source", cell, folders)),
      );
  return sources;
}

/** A record in a skill's own folder is about that skill, so an address near its top counts without the skill's name. */
export function sourcesInOwnRecord(path: string, text: string, folders: Folders): string[] {
  const data = /\.\w+$/.test(posix.basename(path).slice(1)) ? dataOf(path, text) : { source: text.trim() };
  if (typeof data !== "object" || data === null || Array.isArray(data)) return [];
  const fields = fieldsOf(data, "").filter(([name]) => ORIGIN_KEY.test(name) && !/^(?:url|ref|id)$/.test(name));
  return fields.flatMap(([name, value]) => addressesIn(name, value, folders));
}

/** Returns the repositories that a value names. A bare `owner/name` counts only under a key about origin. */
export function addressesIn(key: string, value: string, folders: Folders): string[] {
  if (MENTION_KEY.test(key) || value.length > 500) return [];
  const linked = /git(?:hub(?:usercontent)?|lab)\.com/.test(value) ? repositoriesIn(value).slice(0, 1) : [];
  const elsewhere =
    /^(?:https?:\/\/[^/]+\/|git@[^:]+:)([\w.-]+\/[\w.-]+?)(?:\.git|\/(?:-\/)?(?:tree|blob|src)\/.*)$/.exec(value)?.[1];
  if (linked.length > 0 || elsewhere) return linked.length > 0 ? linked : [elsewhere ?? ""];
  const short = ORIGIN_KEY.test(key) && !/path|dir|file|type/i.test(key) ? SHORT_ADDRESS.exec(value)?.[1] : undefined;
  return short && !isLocalPath(short, folders) ? [short] : [];
}

const folderNamesOf = oncePerObject(
  (folders: Folders) => new Set([...folders.keys()].flatMap((folder) => folder.split("/"))),
);

function isLocalPath(written: string, folders: Folders): boolean {
  const names = folderNamesOf(folders);
  const [first = "", second = ""] = written.split("/");
  return (
    names.has(first) ||
    /^(?:skills?|plugins?|src|docs?|refs|origin|application|text|n|ci)$/i.test(first) ||
    /\.(?:md|json|py|[jt]s|sh|ya?ml)$/i.test(second)
  );
}

/** Returns a node's text values with their keys. The values of a nested `source` object or of a list count as its own. */
function fieldsOf(node: object, key: string): [string, string][] {
  return Object.entries(node).flatMap(([name, value]): [string, string][] => {
    if (typeof value === "string") return Array.isArray(node) ? [] : [[name, value]];
    if (Array.isArray(value))
      return value.filter((each) => typeof each === "string" && !ORIGIN_KEY.test(name)).map((each) => [name, each]);
    if (typeof value !== "object" || value === null || !ORIGIN_KEY.test(name) || Array.isArray(node)) return [];
    const inner = fieldsOf(value, key);
    const [owner, repo] = ["owner", "repo"].map((wanted) => inner.find(([each]) => each === wanted)?.[1]);
    return owner && repo
      ? [[name, `${owner}/${repo}`]]
      : inner.filter(([each]) => ORIGIN_KEY.test(each) || each === "path");
  });
}

function textsOf(node: object): [string, string][] {
  return Object.entries(node).filter(([name, value]) => typeof value === "string" && !MENTION_KEY.test(name));
}

/** A path names the skill in its last folder. */
function slugsIn(value: string): string[] {
  if (value.length > 300 || /\s.*\s.*\s/.test(value)) return [];
  return [slugOf(posix.basename(value.replace(/\/SKILL\.md$|[@#][^/]*$/i, "")))].filter(Boolean);
}

function dataOf(path: string, text: string): unknown {
  if (/\.(?:csv|tsv|txt)$/i.test(path)) return undefined;
  if (/\.jsonl$/i.test(path)) return text.split("\n").map((line) => tryParseJson(line));
  try {
    const isToml = /\.toml$/i.test(path) || (/\.lock$/i.test(path) && /^\[\[?\w/m.test(text));
    const data: unknown =
      tryParseJson(text) ?? (isToml ? parseToml(text) : parseYaml(text, { schema: "failsafe", logLevel: "error" }));
    return typeof data === "object" ? data : undefined;
  } catch {
    // A file that does not parse is read as rows of words.
    return undefined;
  }
}

function rowsOf(text: string): string[][] {
  const cells = text
    .split("\n")
    .map((line) => (line.trim().startsWith("#") ? [] : line.slice(0, 1000).split(/[\t,;=|"']+/)));
  // A cell of many words is prose, in which a slash only joins two of them.
  const wordsOf = (cell: string): string[] => cell.trim().split(/ +/);
  return cells.map((row) =>
    row.flatMap((cell) =>
      wordsOf(cell).filter((word, _, all) => all.length <= MAX_WORDS_A_CELL || word.includes("://")),
    ),
  );
}
