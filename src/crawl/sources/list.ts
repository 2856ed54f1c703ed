import { posix } from "node:path";
import { z } from "zod";
import { readCsv } from "../../support/csv.js";
import { tryParseJson } from "../../support/validate.js";

/** One thing that a list names, or a reason why a line names nothing. */
export interface Listed {
  /** The line's number, or the name of a JSON entry. */
  where: string;
  text: string;
  /** Only this folder or file of the repository is meant, or only the skill of this name. */
  path?: string | undefined;
  name?: string | undefined;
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
const LINK = /(?:https?:\/\/|(?<![\w./-])(?:www\.)?github\.com\/)[^\s<>()[\]|"'`]+/g;

const optionalText = z.string().optional().catch(undefined);
const lockEntry = z.object({
  source: z.string(),
  sourceType: optionalText,
  sourceUrl: optionalText,
  skillPath: optionalText,
});
const lockFile = z.object({ skills: z.record(z.string(), z.unknown()) });
const plugin = z.object({
  name: optionalText,
  source: z.union([
    z.string(),
    z.object({ source: z.string(), repo: optionalText, url: optionalText, path: optionalText }),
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
export function parseList(text: string): Listed[] | null {
  if (/^\s*(?:\{|\[\s*["\]])/.test(text)) return fromJson(text);
  const table = readCsv(text, (cells) => columnIn(cells) >= 0);
  if (table && !/^[ \t]*\|/m.test(text)) {
    const [column, owner] = [columnIn(table.header), table.header.indexOf("owner")];
    return table.rows.flatMap(({ line, cells }): Listed[] => {
      const [cell = "", where] = [cells[column], `line ${line}`];
      if (cells[0]?.startsWith("#")) return [];
      if (!cell) return [{ where, text: cells.join(", "), skipped: `its ${table.header[column]} is empty` }];
      return [{ where, text: cells[owner] && !cell.includes("/") ? `${cells[owner]}/${cell}` : cell }];
    });
  }
  const read = MARKDOWN.test(text) ? fromMarkdown : fromPlain;
  return text.split("\n").flatMap((line, at) => read(line).map((item) => ({ ...item, where: `line ${at + 1}` })));
}

function columnIn(header: string[]): number {
  return COLUMNS.map((pattern) => header.findIndex((cell) => pattern.test(cell))).find((at) => at >= 0) ?? -1;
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
  const item =
    /^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?(.+)/.exec(line)?.[1] ?? /^\s*([\w.~-]*\/[\w./-]+)\s*$/.exec(line)?.[1];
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
  const { source, sourceType = "github", sourceUrl, skillPath } = entry;
  if (!/^git(?:hub|lab)?$/.test(sourceType))
    return { where: name, text: source, skipped: `its source is of the kind ${sourceType}` };
  return { where: name, text: sourceType === "github" ? source : (sourceUrl ?? source), path: skillPath, name };
}

function fromPlugin(written: unknown, at: number, root = "."): Listed[] {
  const { name: where = `plugin ${at + 1}`, source, skills = ["."] } = plugin.safeParse(written).data ?? {};
  if (source === undefined) return [{ where, text: "", skipped: "it has no source" }];
  const below = (folder: string): string[] => skills.map((skill) => posix.join(folder, skill));
  if (typeof source === "string")
    return below(posix.join(root, source)).map((path) => ({ where, text: source, path, isOwn: true }));
  const text = source.repo ?? source.url;
  if (!text || !["github", "url", "git", "git-subdir"].includes(source.source))
    return [{ where, text: text ?? "", skipped: `its source is of the kind ${source.source}` }];
  return below(source.path ?? ".").map((path) => ({ where, text, path }));
}
