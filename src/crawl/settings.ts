import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { QUERY_CAP } from "../clients/github/search-plan.js";
import { type GivenSources, sourcesGivenFor } from "../format/given-sources.js";
import { isIndexFile } from "../format/index-file.js";
import { readLock } from "../format/lock.js";
import { curationOf } from "../format/reviews/verdicts.js";
import { type Manifest, type Review, type SourceKind, VERSION_NAME } from "../format/schema.js";
import { aboutOf, holderOfDoi } from "../format/settings/about.js";
import { type CorpusFile, readCorpusFile, tuning } from "../format/settings/corpus-file.js";
import { DEFAULT_LANGUAGES } from "../format/settings/languages.js";
import { DEFAULT_DIR, listVersions, readVersion, type Version } from "../format/version.js";
import { DEFAULT_LIMITS, type Limits } from "../rules/limits.js";
import type { WrittenRuling } from "../rules/rulings/ruling.js";
import type { Quotas } from "../rules/select/round-robin.js";
import { requireTarget } from "../rules/target.js";
import { UsageError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { type RunOptions, warn } from "../support/progress.js";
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
  match: false,
  originals: false,
  parallel: false,
  licensePolicy: "open",
} satisfies Partial<Manifest["settings"]>;

export interface BuildOptions extends RunOptions {
  /** The corpus's folder. */
  dir?: string | undefined;
  /** The version's name. */
  name?: string | undefined;
  languages?: string[] | undefined;
  /** One number, or one for each language and a `default`. */
  perLanguage?: number | Record<string, number> | undefined;
  perRepository?: number | undefined;
  maxHits?: number | "all" | undefined;
  profile?: Manifest["settings"]["profile"] | undefined;
  rank?: Manifest["settings"]["rank"] | undefined;
  seed?: number | undefined;
  licensePolicy?: Manifest["settings"]["licensePolicy"] | undefined;
  limits?: Partial<Limits> | undefined;
  /** Read these repositories, lists or tables instead of searching GitHub. */
  from?: string[] | undefined;
  /** Sources like those of `from`, or indexes. They are read as evidence of authorship and give no entries. */
  reference?: string[] | undefined;
  /** Take every clone on this machine to be of a public repository. */
  assumePublic?: boolean | undefined;
  /** Search GitHub as well as reading `from`. */
  search?: boolean | undefined;
  /** Owners or repositories whose skills stand for their groups. */
  prefer?: string[] | undefined;
  sample?: boolean | undefined;
  /** Select sets that are alike in size and in code. */
  match?: boolean | undefined;
  /** Leave out translations and revisions of other owners' skills. */
  originals?: boolean | undefined;
  /** Select only families that have a member in every language. */
  parallel?: boolean | undefined;
  /** A version whose entries are kept at their pins, or `latest`. */
  base?: string | undefined;
  /** Move the base version's entries to their repositories' HEAD. */
  refresh?: boolean | undefined;
  /** With `refresh`, write nothing and give the base version back if nothing has changed. */
  ifChanged?: boolean | undefined;
  /** Publish without what could not be had, and list it. */
  allowMissing?: boolean | undefined;
  /** Select again from the last search instead of searching. */
  reuseSearch?: boolean | undefined;
}

export interface Settings extends Omit<Manifest["settings"], "limits" | "sources"> {
  sources: [SourceKind, ...SourceKind[]];
  /** GitSkills files and folders. `from` has the rest of what was given. */
  tables: string[];
  dir: string;
  name: string;
  limits: Limits;
  from: string[];
  references: Pick<Settings, "tables" | "from"> & { indexes: string[] };
  assumePublic: boolean;
  base: Version | null;
  allowMissing: boolean;
  reuseSearch: boolean;
  about: Manifest["about"];
  /** What corpus.yaml, the reviews and `prefer` rule. */
  corrections: WrittenRuling[];
  reviews: Review[];
  /** By blob. */
  reviewedTopics: Record<string, string>;
  refresh: boolean;
  ifChanged: boolean;
  /** The sources that the command line gave, or that of the base version. */
  given: GivenSources;
}

/** Options win over corpus.yaml, that over the base version's settings, and those over the defaults. */
export async function resolveSettings(options: BuildOptions): Promise<Settings> {
  const dir = folderOf(options);
  const file = readCorpusFile(dir);
  const given = validate(tuning, options, "Options");
  const base = await readBase(dir, options.base);
  requireSoundRefresh(options);
  const flags = await withSourcesOfBase(given, file, base);
  const { sources, tables, from } = chooseSources(dir, { ...options, ...flags }, file, base);
  const isSample = sources[0] === "sample";
  const defaults = isSample ? { ...DEFAULTS, perLanguage: SAMPLE_PER_LANGUAGE } : DEFAULTS;
  const pick = <Key extends keyof typeof DEFAULTS>(key: Key): Settings[Key] =>
    (given[key] ?? file[key] ?? base?.manifest.settings[key] ?? defaults[key]) as Settings[Key];

  const quotas = quotasFrom(
    given.perLanguage ?? file.perLanguage,
    base?.manifest.settings ?? defaults,
    pick("languages"),
  );
  const isUncapped =
    pick("parallel") && ![given.perRepository, file.perRepository, base?.manifest.settings.parallel].some(Boolean);
  const name = nameOf(options, dir, base !== null || isSample);
  const about = aboutOf(file, isSample ? "The skillcorpus sample" : "A corpus of agent skills");
  return {
    dir,
    name,

    sources,
    tables,
    // A few repositories hold most translations, so a parallel corpus has no cap unless one is asked for.
    perRepository: isUncapped ? quotas.perLanguage * pick("languages").length : pick("perRepository"),
    languages: pick("languages"),
    ...quotas,
    ...kindOfSets({
      parallel: pick("parallel"),
      originals: pick("originals"),
      match: pick("match"),
      profile: pick("profile"),
      languages: pick("languages"),
    }),
    maxHits: pick("maxHits"),
    profile: pick("profile"),
    // Matching chooses the sizes, so it starts from a draw.
    rank: pick("match") ? "random" : pick("rank"),
    match: pick("match"),
    seed: pick("seed"),
    licensePolicy: pick("licensePolicy"),
    limits: limitsFrom(file.limits, given.limits),
    from,
    references: sortReferences(flags.reference ?? besideCorpus(dir, file.reference)),
    assumePublic: flags.assumePublic ?? file.assumePublic ?? false,
    base,
    allowMissing: options.allowMissing === true,
    reuseSearch: options.reuseSearch ?? false,
    about: await withoutTakenDoi(about, dir, base, options),
    refresh: options.refresh === true,
    ifChanged: options.ifChanged === true,
    given: flags,
    ...(await curationOf(dir, { ...file, prefer: options.prefer?.map(requireTarget) ?? file.prefer })),
  };
}

type KindOfSets = Pick<Settings, "parallel" | "originals">;

function kindOfSets(asked: KindOfSets & Pick<Settings, "match" | "profile" | "languages">): KindOfSets {
  const { parallel, originals, match, profile, languages } = asked;
  const conflicts: [boolean | undefined, string][] = [
    [parallel && originals, "--parallel needs translations, which --originals leaves out. Give one of them."],
    [parallel && match, "--parallel sets hold the same skills, so they need no --match. Give one of them."],
    [parallel && languages.length < 2, "--parallel needs two languages or more, as in --languages en,zh."],
    [
      (parallel || originals) && profile !== "default",
      `The ${profile} profile knows no families. Leave out --parallel and --originals.`,
    ],
  ];
  const [, conflict] = conflicts.find(([applies]) => applies) ?? [];
  if (conflict) throw new UsageError(conflict);
  return { parallel: parallel || undefined, originals: originals || undefined };
}

/** What the base version's command line gave counts again, unless this one or corpus.yaml gives the same option. */
async function withSourcesOfBase(given: GivenSources, file: CorpusFile, base: Version | null): Promise<GivenSources> {
  const [dir, name] = base ? [dirname(resolve(base.folder)), base.manifest.name] : [];
  const earlier = dir && name ? await sourcesGivenFor(dir, name, (await readLock(dir)).sources.get(name)) : {};
  if (earlier.isPrivate && ![given.from, given.reference, file.from].some(Boolean))
    throw new UsageError(
      `${base?.manifest.name} was built from paths on another machine, or its cache is gone. Give --from and --reference again.`,
    );
  const { from, search, assumePublic } = (given.from ?? file.from) ? given : earlier;
  const reference = given.reference ?? (file.reference ? undefined : earlier.reference);
  return { from, reference, search: given.search ?? search, assumePublic: given.assumePublic ?? assumePublic };
}

function folderOf({ dir, sample }: BuildOptions): string {
  return dir ?? (sample ? SAMPLE_DIR : DEFAULT_DIR);
}

function nameOf({ name }: BuildOptions, dir: string, takesNext: boolean): string {
  return requireVersionName(name ?? (takesNext ? nextFreeName(dir) : "v1"));
}

async function withoutTakenDoi(
  about: Manifest["about"],
  dir: string,
  base: Version | null,
  options: RunOptions,
): Promise<Manifest["about"]> {
  const holder = about.doi && holderOfDoi(about.doi, [...(await listVersions(dir)), ...(base ? [base] : [])]);
  if (!holder) return about;
  warn(options, `The DOI in corpus.yaml stands for ${holder}, so this version is built without it.`);
  return { ...about, doi: undefined };
}

function quotasFrom(written: BuildOptions["perLanguage"], earlier: Quotas, languages: string[]): Quotas {
  if (written === undefined) return { perLanguage: earlier.perLanguage, quotas: earlier.quotas };
  if (typeof written === "number") return { perLanguage: written };
  const { default: perLanguage = earlier.perLanguage, ...quotas } = written;
  const stray = Object.keys(quotas).find((code) => !languages.includes(code));
  if (stray)
    throw new UsageError(`perLanguage names ${stray}, which is not among the languages ${languages.join(", ")}.`);
  return { perLanguage, quotas };
}

function requireSoundRefresh({ base, refresh, ifChanged }: BuildOptions): void {
  if (refresh && !base) throw new UsageError("--refresh needs a version to refresh. Add --base latest.");
  if (ifChanged && !refresh) throw new UsageError("--if-changed goes with --refresh. Add that.");
}

/** `base` is a version's name, or a path with a slash in it. */
async function readBase(dir: string, base: string | undefined): Promise<Version | null> {
  if (base === undefined) return null;
  if (base === "latest" && !existsSync(join(dir, base))) {
    const [newest] = await listVersions(dir);
    if (!newest) throw new UsageError(`There is no version in ${dir} yet. Build once without --base.`);
    return newest;
  }
  const isPath = existsSync(base) && /[/\\]/.test(base);
  return readVersion(isPath ? base : join(dir, base));
}

function requireVersionName(name: string): string {
  if (VERSION_NAME.test(name) && name !== "queries") return name;
  throw new UsageError(`"${name}" cannot name a version. Use letters, digits, dots and hyphens, as in v2 or 2027-01.`);
}

type Sources = Pick<Settings, "sources" | "tables" | "from">;

function chooseSources(
  dir: string,
  options: Pick<BuildOptions, "from" | "search" | "sample" | "reuseSearch">,
  file: CorpusFile,
  base: Version | null,
): Sources {
  const given = options.from ?? [];
  if (options.sample && (given.length > 0 || options.search))
    throw new UsageError("--sample and --from are two sources. Give one of them.");
  const written = given.length > 0 ? given : besideCorpus(dir, file.from);
  const isOnSample = written.length === 0 && base !== null && base.manifest.settings.sources.includes("sample");
  const search = options.search ?? (given.length === 0 && file.search === true);
  const chosen: Sources =
    options.sample || isOnSample ? { sources: ["sample"], tables: [], from: [] } : sortSources(written, search);
  if (base) requireSameKind(base.manifest, chosen.sources);
  if (options.reuseSearch && chosen.sources[0] !== "github")
    throw new UsageError("--reuse-search is for a search of GitHub. Leave it out with --from or --sample.");
  return chosen;
}

/** A path in corpus.yaml starts from the corpus's folder. */
function besideCorpus(dir: string, sources: string[] = []): string[] {
  return sources.map((source) => (existsSync(resolve(dir, source)) ? resolve(dir, source) : source));
}

function sortReferences(written: string[]): Settings["references"] {
  const indexes = written.filter(isIndexFile);
  return {
    ...sortSources(
      written.filter((each) => !indexes.includes(each)),
      false,
    ),
    indexes,
  };
}

/** The kinds come in the order in which they are read. */
function sortSources(written: string[], search: boolean): Sources {
  const index = written.find(isIndexFile);
  if (index) throw new UsageError(`${index} is an index, which holds no skills to select. Give it with --reference.`);
  const tables = written.filter((text) => tableFormOf(text));
  const from = written.filter((text) => !tables.includes(text));
  const given = { github: search, git: from.length > 0, table: tables.length > 0 };
  const [first = "github", ...others] = (["github", "git", "table"] as const).filter((kind) => given[kind]);
  return { sources: [first, ...others], tables, from };
}

/** A search and a table both give numbered repositories, and so the same ids. */
function requireSameKind(base: Manifest, sources: SourceKind[]): void {
  const family = (kind: SourceKind): string => (kind === "table" ? "github" : kind);
  const lacking = base.settings.sources.find((kind) => !sources.map(family).includes(family(kind)));
  const how = { git: "with --from", sample: "with --sample", github: "by searching GitHub", table: "from a table" };
  if (lacking) throw new UsageError(`${base.name} was built ${how[lacking]}. Build on it the same way.`);
}

function limitsFrom(...layers: (object | undefined)[]): Limits {
  const set = layers.flatMap((layer) => Object.entries(layer ?? {})).filter(([, value]) => value !== undefined);
  return { ...DEFAULT_LIMITS, ...Object.fromEntries(set) };
}

/** The settings that a manifest records. */
export function recordedSettings(settings: Settings, maxHits = settings.maxHits): Manifest["settings"] {
  const { sources, languages, perLanguage, perRepository, profile, rank, seed, match, licensePolicy, limits } =
    settings;
  const { quotas, parallel, originals } = settings;
  return {
    sources,
    languages,
    perLanguage,
    ...(quotas && { quotas }),
    perRepository,
    maxHits,
    profile,
    rank,
    seed,
    match,
    ...(parallel && { parallel }),
    ...(originals && { originals }),
    licensePolicy,
    limits,
  };
}

/** A hash of the settings that the manifest does not record, so that --if-changed notices when they change. */
export function curationDigest({ corrections, reviews, reviewedTopics }: Settings): string {
  return sha256(JSON.stringify([corrections, reviews, ...Object.entries(reviewedTopics)])).slice(0, 16);
}

export function nextFreeName(dir: string): string {
  let number = 1;
  while (existsSync(join(dir, `v${number}`))) number++;
  return `v${number}`;
}
