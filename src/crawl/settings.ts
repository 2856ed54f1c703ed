import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { QUERY_CAP } from "../clients/github/search-plan.js";
import { type Manifest, type Review, VERSION_NAME } from "../format/schema.js";
import { aboutOf } from "../format/settings/about.js";
import { type Relabel, type Relicense, readCorpusFile, tuning } from "../format/settings/corpus-file.js";
import { DEFAULT_LANGUAGES } from "../format/settings/languages.js";
import { DEFAULT_DIR, readVersion, type Version } from "../format/version.js";
import { DEFAULT_LIMITS, type Limits } from "../rules/limits.js";
import type { Target } from "../rules/target.js";
import { requireTarget } from "../rules/target.js";
import { UsageError } from "../support/errors.js";
import type { RunOptions } from "../support/progress.js";
import { validate } from "../support/validate.js";
import { tableFormOf } from "./sources/table/table-file.js";

const SAMPLE_DIR = "sample-corpus";
const SAMPLE_PER_LANGUAGE = 3;
const DEFAULTS = {
  languages: DEFAULT_LANGUAGES,
  perLanguage: 100,
  perRepository: 3,
  maxHits: QUERY_CAP,
  profile: "default",
  rank: "size",
  seed: 0,
  licensePolicy: "open",
} satisfies Partial<Manifest["settings"]>;

export interface BuildOptions extends RunOptions {
  /** The corpus's folder. */
  dir?: string | undefined;
  /** The version's name. */
  name?: string | undefined;
  languages?: string[] | undefined;
  perLanguage?: number | undefined;
  perRepository?: number | undefined;
  maxHits?: number | "all" | undefined;
  profile?: Manifest["settings"]["profile"] | undefined;
  rank?: Manifest["settings"]["rank"] | undefined;
  seed?: number | undefined;
  licensePolicy?: Manifest["settings"]["licensePolicy"] | undefined;
  limits?: Partial<Limits> | undefined;
  /** Read these repositories, lists or tables instead of searching GitHub. */
  from?: string[] | undefined;
  /** Search GitHub as well as reading `from`. */
  search?: boolean | undefined;
  /** Owners or repositories whose skills stand for their groups. */
  prefer?: string[] | undefined;
  sample?: boolean | undefined;
  /** A version whose entries are kept at their pins. */
  base?: string | undefined;
  /** Publish without what could not be had, and list it. */
  allowMissing?: boolean | undefined;
  /** Select again from the last search instead of searching. */
  reuseSearch?: boolean | undefined;
  /** Stop before publishing if an exclusion or a correction matches nothing. */
  strict?: boolean | undefined;
}

type SourceKind = Manifest["settings"]["source"];

export interface Settings extends Omit<Manifest["settings"], "limits" | "source" | "sources"> {
  sources: [SourceKind, ...SourceKind[]];
  /** GitSkills files and folders. `from` has the rest of what was given. */
  tables: string[];
  dir: string;
  name: string;
  limits: Limits;
  from: string[];
  base: Version | null;
  allowMissing: boolean;
  reuseSearch: boolean;
  about: Manifest["about"];
  /** Whose skills stand for their groups, the most preferred first. */
  prefer: Target[];
  exclude: Target[];
  relabel: Relabel[];
  relicense: Relicense[];
  reviews: Review[];
  strict: boolean;
}

/** Options win over corpus.yaml, that over the base version's settings, and those over the defaults. */
export async function resolveSettings(options: BuildOptions): Promise<Settings> {
  const dir = options.dir ?? (options.sample ? SAMPLE_DIR : DEFAULT_DIR);
  const file = readCorpusFile(dir);
  const given = validate(tuning, options, "Options");
  const base =
    options.base === undefined
      ? null
      : await readVersion(
          existsSync(options.base) && /[/\\]/.test(options.base) ? options.base : join(dir, options.base),
        );
  const inherited = base?.manifest.settings;

  const listed = (file.from ?? []).map((source) => (existsSync(resolve(dir, source)) ? resolve(dir, source) : source));
  const written = given.from?.length ? given.from : options.sample ? [] : listed;
  const search = given.search ?? (given.from?.length ? false : file.search);
  if (options.sample && (written.length > 0 || given.search))
    throw new UsageError("--sample and --from are two sources. Give one of them.");
  const isSample = options.sample === true || (written.length === 0 && inherited?.source === "sample");
  const { sources, tables, from } = sourcesOf(written, search ?? false, isSample);
  const [source] = sources;
  if (base) requireSameKind(base.manifest, sources);
  if (options.reuseSearch && source !== "github")
    throw new UsageError("--reuse-search is for a search of GitHub. Leave it out with --from or --sample.");
  const name = options.name ?? (base || source === "sample" ? nextFreeName(dir) : "v1");
  if (!VERSION_NAME.test(name) || name === "queries") {
    throw new UsageError(
      `"${name}" cannot name a version. Use letters, digits, dots and hyphens, as in v2 or 2027-01.`,
    );
  }
  const defaults = source === "sample" ? { ...DEFAULTS, perLanguage: SAMPLE_PER_LANGUAGE } : DEFAULTS;
  const pick = <Key extends keyof typeof DEFAULTS>(key: Key): Settings[Key] =>
    (given[key] ?? file[key] ?? inherited?.[key] ?? defaults[key]) as Settings[Key];
  return {
    dir,
    name,
    sources,
    tables,
    perRepository: pick("perRepository"),
    languages: pick("languages"),
    perLanguage: pick("perLanguage"),
    maxHits: pick("maxHits"),
    profile: pick("profile"),
    rank: pick("rank"),
    seed: pick("seed"),
    licensePolicy: pick("licensePolicy"),
    limits: limitsFrom(file.limits, given.limits),
    from,
    base,
    allowMissing: options.allowMissing ?? false,
    reuseSearch: options.reuseSearch ?? false,
    about: aboutOf(file, source === "sample" ? "The skillcorpus sample" : "A corpus of agent skills"),
    reviews: file.reviews.map(({ sheet, ...review }) => review),
    strict: options.strict ?? false,
    prefer: options.prefer?.map(requireTarget) ?? file.prefer,
    exclude: file.exclude,
    relabel: file.relabel,
    relicense: file.relicense,
  };
}

/** In the order in which they are read. `--from github` means a search, unless a folder has that name. */
function sourcesOf(
  written: string[],
  search: boolean,
  isSample: boolean,
): Pick<Settings, "sources" | "tables" | "from"> {
  if (isSample) return { sources: ["sample"], tables: [], from: [] };
  const meansSearch = (text: string): boolean => text === "github" && !existsSync(text);
  const tables = written.filter((text) => tableFormOf(text));
  const from = written.filter((text) => !tables.includes(text) && !meansSearch(text));
  const given = { github: search || written.some(meansSearch), git: from.length > 0, table: tables.length > 0 };
  const [first = "github", ...others] = (["github", "git", "table"] as const).filter((kind) => given[kind]);
  return { sources: [first, ...others], tables, from };
}

/** A search and a table both give numbered repositories, and so the same ids. */
function requireSameKind({ name, settings }: Manifest, sources: SourceKind[]): void {
  const family = (kind: SourceKind): string => (kind === "table" ? "github" : kind);
  const lacking = (settings.sources ?? [settings.source]).find((kind) => !sources.map(family).includes(family(kind)));
  const how = { git: "with --from", sample: "with --sample", github: "by searching GitHub", table: "from a table" };
  if (lacking) throw new UsageError(`${name} was built ${how[lacking]}. Build on it the same way.`);
}

function limitsFrom(...layers: (object | undefined)[]): Limits {
  const set = layers.flatMap((layer) => Object.entries(layer ?? {})).filter(([, value]) => value !== undefined);
  return { ...DEFAULT_LIMITS, ...Object.fromEntries(set) };
}

export function nextFreeName(dir: string): string {
  let number = 1;
  while (existsSync(join(dir, `v${number}`))) number++;
  return `v${number}`;
}
