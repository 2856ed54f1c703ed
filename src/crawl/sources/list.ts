import { posix } from "node:path";
import { z } from "zod";
import { type CsvTable, readCsv } from "../../support/csv.js";
import { tryParseJson } from "../../support/validate.js";

/** One thing that a list names, or a reason why a line names nothing. */
export interface Listed {
  /** The line's number, or the name of a JSON entry. */
  where: string;
  text: string;
  /** Only the first of these folders or files that holds skills is meant, or only the skill of this name. */
  paths?: string[] | undefined;
  name?: string | undefined;
  /** The branch, tag or commit that it is pinned to. */
  ref?: string | undefined;
  /** From a page of links, where many lead to things that are no repositories. */
  isLink?: boolean;
  /** The repository that holds the list is meant. */
  isOwn?: boolean;
  skipped?: string;
}

/** Column names, the most telling first. */
const COLUMNS = [
  /^(?:(?:html|clone|git|github|repo(?:sitory)?)[ _-]?)(?:url|link)$/,
  /^(?:(?:repo(?:sitory)?[ _-]?)?full[ _-]?name|name[ _-]?with[ _-]?owner|repo(?:sitory)?(?:[ _-]?name)?s?|github)$/,
  /^(?:url|link|source|remote|address)$/,
];
const MARKDOWN = /\]\(\S{1,500}\)|<https?:\/\/|^[ \t]*(?:[-*+]|\d+[.)])[ \t]+\S|^[ \t]*\|.*\|[ \t]*$/m;
const COMMENT = /^\s*(?:#|\/\/)/;
/** One address, with at most a separator or a comment after it. */
const ADDRESS_LINE = /^\s*["']?[\w.~@:+-]*\/[^\s[\]<>|]*(?:\s+(?:#|\/\/).*|[\s,;]*)$/;
const LINK = /(?:https?:\/\/|(?<![\w./-])(?:www\.)?github\.com\/)[^\s<>()[\]|"'`]+/g;

const optionalText = z.string().optional().catch(undefined);
const lockEntry = z.object({
  source: z.string(),
  sourceType: optionalText,
  sourceUrl: optionalText,
  skillPath: optionalText,
  ref: optionalText,
});
const lockFile = z.object({ skills: z.record(z.string(), z.unknown()) });
const plugin = z.object({
  name: optionalText,
  source: z.union([
    z.string(),
    z.object({
      source: z.string(),
      repo: optionalText,
      url: optionalText,
      path: optionalText,
      ref: optionalText,
      sha: optionalText,
    }),
  ]),
  skills: z
    .union([z.string().transform((one) => [one]), z.array(z.string())])
    .optional()
    .catch(undefined),
});
const marketplace = z.object({
  plugins: z.array(z.unknown()),
  metadata: z.object({ pluginRoot: optionalText }).optional().catch(undefined),
});

/** Reads a list in whatever form it is kept. Null for JSON that is no lock file, marketplace or list of texts. */
export function parseList(text: string, fileName = ""): Listed[] | null {
  if (/^\s*(?:\{|\[\s*["\]])/.test(text)) return fromJson(text);
  const table = /^[ \t]*\|/m.test(text) ? null : readCsv(text, (cells) => columnsIn(cells).length > 0);
  if (table) return fromTable(table);
  const lines = text.replace(/<!--[\s\S]{0,10000}?-->/g, (comment) => comment.replace(/[^\n]/g, "")).split("\n");
  const marked = lines.filter((line) => !COMMENT.test(line) && MARKDOWN.test(line)).length;
  const isPage =
    /\.(?:md|markdown)$/i.test(fileName) || marked > lines.filter((line) => ADDRESS_LINE.test(line)).length;
  return lines.flatMap((line, at) => fromLine(line, isPage).map((item) => ({ ...item, where: `line ${at + 1}` })));
}

/** Each line is read by its own form, so that one odd line changes nothing for the others. */
function fromLine(line: string, isPage: boolean): Omit<Listed, "where">[] {
  if (COMMENT.test(line)) return isPage && /^#+ .*\]\(/.test(line) ? fromMarkdown(line) : [];
  const isAddress = ADDRESS_LINE.test(line) && !(isPage && /^\s*https?:/.test(line));
  if (isAddress) return fromPlain(line);
  return isPage || MARKDOWN.test(line) ? fromMarkdown(line) : fromPlain(line);
}

/** Of several columns that could name the repository, each row uses the first that has a whole address. */
function fromTable({ header, rows }: CsvTable): Listed[] {
  const columns = columnsIn(header);
  const owner = header.indexOf("owner");
  return rows.flatMap(({ line, cells }): Listed[] => {
    if (cells[0]?.startsWith("#")) return [];
    const where = `line ${line}`;
    const named = columns.map((column) => cells[column] ?? "").filter(Boolean);
    const cell = named.find((each) => each.includes("/")) ?? named[0];
    if (!cell) return [{ where, text: cells.join(", "), skipped: `its ${header[columns[0] ?? 0]} is empty` }];
    return [{ where, text: cells[owner] && !cell.includes("/") ? `${cells[owner]}/${cell}` : cell }];
  });
}

function columnsIn(header: string[]): number[] {
  return COLUMNS.flatMap((pattern) => header.flatMap((cell, at) => (pattern.test(cell) ? at : [])));
}

function fromPlain(line: string): Omit<Listed, "where">[] {
  const text = line
    .replace(/(?:^|\s)(?:#|\/\/).*/, "")
    .trim()
    .replace(/(?<![,;\s])[,;\s]+$/, "")
    .replace(/^(["'])(.*)\1$/, "$2");
  return text ? [{ text }] : [];
}

/** Headings and running text are not meant as entries, so only a list item without a link counts as skipped. */
function fromMarkdown(line: string): Omit<Listed, "where">[] {
  const unpictured = line.replace(/!\[[^\]]{0,200}\]\([^)]{0,500}\)/g, "").replace(/\[[^\]]{0,500}\](?=\()/g, "");
  const links = [...new Set(unpictured.match(LINK))].map((link) => link.replace(/(?<![.,;:!*_])[.,;:!*_]+$/, ""));
  if (links.length > 0) return links.map((text) => ({ text, isLink: true }));
  const item = /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(.+)/.exec(line)?.[1];
  if (!item) return [];
  const target = /\]\(([^)\s]+)\)/.exec(item)?.[1];
  return target?.startsWith("#") ? [] : fromPlain(target ?? item.replace(/[`*]/g, ""));
}

function fromJson(text: string): Listed[] | null {
  const data = tryParseJson(text);
  const texts = z.array(z.string()).safeParse(data).data;
  if (texts) return texts.map((each, at) => ({ where: `item ${at + 1}`, text: each }));
  const market = marketplace.safeParse(data).data;
  if (market) return market.plugins.flatMap((each, at) => fromPlugin(each, at, market.metadata?.pluginRoot));
  const lock = lockFile.safeParse(data).data;
  return lock ? Object.entries(lock.skills).map(([name, entry]) => fromLock(name, entry)) : null;
}

function fromLock(name: string, written: unknown): Listed {
  const entry = lockEntry.safeParse(written).data;
  if (!entry) return { where: name, text: "", skipped: "it has no source" };
  const { source, sourceType = "github", sourceUrl, skillPath, ref } = entry;
  if (!/^git(?:hub|lab)?$/.test(sourceType))
    return { where: name, text: source, skipped: `its source is of the kind ${sourceType}` };
  return {
    where: name,
    text: sourceType === "github" ? source : (sourceUrl ?? source),
    paths: skillPath ? [skillPath] : undefined,
    name,
    ref,
  };
}

function fromPlugin(written: unknown, at: number, root = "."): Listed[] {
  const { name: where = `plugin ${at + 1}`, source, skills = ["."] } = plugin.safeParse(written).data ?? {};
  if (source === undefined) return [{ where, text: "", skipped: "it has no source" }];
  const below = (...folders: string[]): string[][] =>
    skills.map((skill) => folders.map((folder) => posix.join(folder, skill)));
  if (typeof source === "string" || source.source === "local") {
    const own = typeof source === "string" ? source : (source.path ?? ".");
    // Claude Code starts "./" at the root, and other installers put `pluginRoot` before it all the same.
    const readings = own.startsWith("./") ? [own, posix.join(root, own)] : [posix.join(root, own), own];
    return below(...readings).map((paths) => ({ where, text: own, paths, isOwn: true }));
  }
  const text = source.repo ?? source.url;
  if (!text || !["github", "url", "git", "git-subdir"].includes(source.source))
    return [{ where, text: text ?? "", skipped: `its source is of the kind ${source.source}` }];
  return below(source.path ?? ".").map((paths) => ({ where, text, paths, ref: source.sha ?? source.ref }));
}
