import { posix } from "node:path";

// Says what a file or a folder is, by its name alone. Licence files have rules of their own, in license/files.ts.

const THIRD_PARTY = "(?:third|3rd)[-_ ]?party";
const TRANSLATED = "(?:[-_.](?:[a-z]{2,3}(?:[-_][a-z]{2,4})?|中文))?";
const PAGE_EXTENSION = String.raw`(?:\.(?:md|markdown|mdx|txt|rst|adoc|html?))?`;

const named = (pattern: string): ((path: string) => boolean) => {
  const expression = new RegExp(pattern, "i");
  return (path) => expression.test(posix.basename(path));
};

export const isReadme = named(`^readme${TRANSLATED}${PAGE_EXTENSION}$`);

export const isPlainLicense = named(String.raw`^(?:licen[cs]e|copying)(?:\.(?:md|txt))?$`);

/** All of such a page is about the terms of the work. */
export const isTermsPage = named(
  String.raw`^(?:notices?|copyright|licensing|legal|disclaimer|terms(?:[-_ ](?:of[-_ ](?:use|service)|and[-_ ]conditions))?|usage[-_ ]?(?:terms|policy|rights)|acceptable[-_ ]use|nutzungsbedingungen)${TRANSLATED}(?:${PAGE_EXTENSION}|\.(?:pdf|docx?))$`,
);

/** Such a page says whose work the repository holds. */
export const isCreditsPage = named(
  String.raw`^(?:notices?|credits|attributions?|sources?|upstream|provenance|${THIRD_PARTY}[\w-]*|[\w-]*source[-_]?map)(?:\.(?:md|txt|rst|tsv|csv))?$`,
);

/** Licences ask that such a notice travels with every copy. */
export const isShippedNotice = named(
  String.raw`^(?:notices?|copyright)${PAGE_EXTENSION}$|${THIRD_PARTY}.*(?:notice|licen)|licen\w*[-_. ]+(?:third|3rd)`,
);

/** Such a file lists the licences of other people's code that the work uses. */
export const isThirdPartyList = named(`${THIRD_PARTY}|(?<![a-z0-9])oss(?![a-z0-9])|vendor|dependenc|bundled`);

/** A package manager fills such a folder, so a skill in it is no candidate. */
export const isDependencyFolder = named(
  String.raw`^(?:node_modules|bower_components|jspm_packages|vendor|vendored|_vendor|third[-_]?party|site-packages|dist-packages|\.venv|venv|\.pnpm|\.yarn)$`,
);

/** An owner keeps other people's skills in such a folder. */
export const isBorrowedFolder = named(
  String.raw`^(?:[._]?(?:external|imported|upstream|mirror(?:s|ed)?|vendor(?:s|ed)?|${THIRD_PARTY}|forks|downloaded|installed)(?:[-_](?:skills|plugins))?|community[-_]skills|\.system|marketplaces)$`,
);

/** Agents install skills into hidden folders, such as `.claude/skills`. */
export function agentFolderOf(path: string): string | null {
  return /(?:^|\/)(\.[\w-]+)\//.exec(path)?.[1] ?? null;
}

export function isInAgentFolder(path: string): boolean {
  return agentFolderOf(path) !== null;
}

/** A file manager writes such a file into any folder that it shows. */
export const isFileManagerLitter = named(String.raw`^(?:\.DS_Store|\._.+|Thumbs\.db|desktop\.ini)$`);
