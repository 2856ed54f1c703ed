import { posix } from "node:path";
import { isReadme, isShippedNotice, isTermsPage, isThirdPartyList } from "../file-kinds.js";
import { type Folders, oncePerFolder, type TreeFile } from "../tree-file.js";
import type { Declared } from "./declared.js";
import { idFor } from "./spdx.js";

export interface LicenseFiles {
  /** The files that set the terms: those of the nearest folder that has any, and those that frontmatter names. */
  terms: TreeFile[];
  notices: TreeFile[];
  /** Licences of parts: those inside the package, and a `LICENSE-something` on the way up. They bind, but grant nothing. */
  inner: TreeFile[];
  /** Files that frontmatter names and the commit lacks. */
  missing: string[];
  /** There were more files than any honest skill has, so none is listed or read. */
  tooMany: boolean;
}

/** Files on the way to the root that are no licence, but can speak against a copy or say what applies. */
export interface EvidenceFiles {
  readmes: TreeFile[];
  notices: TreeFile[];
  manifests: TreeFile[];
  reuse: TreeFile[];
}

const PLAIN_NAME = /^(?:(?:un)?licen[cs]es?|copying|lizenz|eula|commons[-_ ]?clause)(?![a-z])(.*)$/i;
const PREFIXED_NAME = /^(.+)[-_.](?:licen[cs]es?|OFL)(?:\.\w+)?$|^OFL(?:\.\w+)?$/i;
const NOT_A_DOCUMENT =
  /\.(?:[cm]?[jt]sx?|py|sh|rb|go|rs|java|kt|c|h|cpp|cs|php|ps1|json|ya?ml|toml|xml|csv|css|vue|svg|png|jpe?g|gif|lock|tpl|tmpl|template|hbs)$/i;
const TOPIC = /[-_](?:check|header|template|guide|compliance|audit|scan|report|polic|key|manag|review|analy|faq)/i;
/** What may stand beside "LICENSE" in the name of a file that is about the work itself. */
const OWN_QUALIFIER =
  /^(?:|[a-z]{2}(?:[-_][a-z]{2,4})?|[al]?gpl.*|bsd.*|cc.*|mpl|lesser|lib|code|docs?|documentation|contents?|skills?|software|text|data|commercial|enterprise|proprietary|translation|english|chinese|russian|german|中文)$/i;
const MAX_FILES = 100;
const MAX_READMES_A_FOLDER = 60;

/** `own` sets the terms of its folder. `side` is named LICENSE and something unknown. `library` is someone else's. */
function kindOf(path: string): "own" | "side" | "library" | null {
  const name = posix.basename(path);
  const [plain, prefixed] = [PLAIN_NAME.exec(name), PREFIXED_NAME.exec(name)];
  if ((!plain && !prefixed) || NOT_A_DOCUMENT.test(name) || TOPIC.test(name)) return null;
  if (isThirdPartyList(name) || /OFL/.test(name)) return "library";
  const qualifier = (plain?.[1] ?? prefixed?.[1] ?? "")
    .replace(/\.(?:md|txt|rst|markdown|html?|pdf)$/i, "")
    .replace(/^[-_. ]+/, "");
  const isOwn =
    OWN_QUALIFIER.test(qualifier) || idFor(qualifier) !== null || qualifier === posix.basename(posix.dirname(path));
  if (isOwn && (plain || qualifier.length > 2)) return "own";
  return plain ? "side" : "library";
}

/** `chain` is the folders whose licence could apply, from the skill's own upwards. */
export function findLicenseFiles(
  chain: string[],
  packageFiles: TreeFile[],
  declared: Declared[],
  folders: Folders,
): LicenseFiles {
  const found = chain.map((folder) => licensesIn(folder, folders));
  const nearest = found.findIndex(({ terms }) => terms.length > 0);
  const reach = nearest < 0 ? found : found.slice(0, nearest + 1);
  const terms = reach.flatMap((folder) => folder.terms);
  const missing: string[] = [];
  for (const reference of declared.filter((each) => each.kind === "file")) {
    // A bare file name means the skill's own folder. A re-host's LICENSE further up is not the file that was meant.
    const searched = reference.atRoot || reference.expression ? chain : chain.slice(0, 1);
    const file = searched.map((folder) => fileAt(posix.join(folder, reference.file), folders)).find(Boolean);
    if (!file) missing.push(reference.file);
    else if (!terms.includes(file)) terms.push(file);
  }
  const isOther = (file: TreeFile): boolean => !terms.includes(file);
  const notices = reach.flatMap((folder) => folder.notices).filter(isOther);
  const isPartLicense = ({ path }: TreeFile): boolean =>
    kindOf(path) !== null || /(?:^|\/)LICENSES\/[^/]+$/.test(path) || (isThirdPartyList(path) && isShippedNotice(path));
  const inner = [
    ...new Set([
      ...packageFiles.filter(isPartLicense).filter(isOther),
      ...reach.flatMap((folder) => folder.side).filter(isOther),
    ]),
  ];
  const tooMany = terms.length + notices.length + inner.length > MAX_FILES;
  return { ...(tooMany ? { terms: [], notices: [], inner: [] } : { terms, notices, inner }), missing, tooMany };
}

export function findEvidenceFiles(chain: string[], folders: Folders): EvidenceFiles {
  const found = chain.map((folder) => evidenceIn(folder, folders));
  return {
    readmes: [...found.flatMap(({ readmes }) => readmes), ...found.flatMap(({ githubReadme }) => githubReadme)],
    notices: found.flatMap(({ notices }) => notices),
    manifests: found.flatMap(({ manifests }) => manifests),
    reuse: found.flatMap(({ reuse }) => reuse),
  };
}

const licensesIn = oncePerFolder((folder, folders) => {
  const files = folders.get(folder) ?? [];
  const inLicensesFolder = folders.get(posix.join(folder, "LICENSES")) ?? [];
  return {
    terms: [...files.filter(({ path }) => kindOf(path) === "own"), ...inLicensesFolder],
    notices: files.filter(({ path }) => isShippedNotice(path) && !NOT_A_DOCUMENT.test(path)),
    side: files.filter(({ path }) => kindOf(path) === "side"),
  };
});

const evidenceIn = oncePerFolder((folder, folders) => {
  const named = (isWanted: (path: string) => boolean): TreeFile[] =>
    (folders.get(folder) ?? []).filter(({ path }) => isWanted(path)).slice(0, MAX_READMES_A_FOLDER);
  const at = (...paths: string[]): TreeFile[] =>
    paths.flatMap((path) => fileAt(posix.join(folder, path), folders) ?? []);
  return {
    readmes: named(isReadme),
    githubReadme: at(".github/README.md"),
    notices: named(isTermsPage),
    manifests: at(
      "package.json",
      "plugin.json",
      ".claude-plugin/plugin.json",
      ".codex-plugin/plugin.json",
      ".cursor-plugin/plugin.json",
    ),
    reuse: at("REUSE.toml", ".reuse/dep5"),
  };
});

/** The file at a path, in any letter case if none has it exactly. */
export function fileAt(path: string, folders: Folders): TreeFile | undefined {
  const files = folders.get(posix.dirname(path));
  return files?.find((file) => file.path === path) ?? files?.find((f) => f.path.toLowerCase() === path.toLowerCase());
}

export function foldersUpFrom(folder: string): string[] {
  const parent = posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}
