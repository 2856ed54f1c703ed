import { join } from "node:path";
import { CENSUS_FILES, type Census } from "../../format/census.js";
import { censusPage } from "../../format/export/census-page.js";
import { type Column, column, writeParquet } from "../../format/export/parquet.js";
import { generationsOf, saveRulings } from "../../format/rulings.js";
import { loadRules } from "../../format/settings/rules.js";
import { toJson, writeAtomically } from "../../support/files.js";
import { UNREAD } from "../database/run/population.js";
import { type NamedCandidate, namedCandidates } from "../database/run/run-db.js";
import { discover } from "../discover.js";
import { NO_MEMORY } from "../examine/memory.js";
import { buildTime } from "../publish/manifest.js";
import { KnownTexts, templateName } from "../rounds/known-texts.js";
import { Rounds } from "../rounds/rounds.js";
import { type BuildOptions, resolveSettings } from "../settings.js";
import { coverageOf } from "../sources/source.js";
import { withWorkspace } from "../workspace.js";
import { figuresOf } from "./figures.js";

export type CensusOptions = Pick<
  BuildOptions,
  | "dir"
  | "from"
  | "reference"
  | "search"
  | "sample"
  | "languages"
  | "profile"
  | "limits"
  | "maxHits"
  | "allowMissing"
  | "assumePublic"
  | "onProgress"
  | "signal"
  | "env"
>;

/** No version can have this name, so a census and a build never resume one another. */
const RUN_NAME = "(census)";
const COLUMNS: Column<NamedCandidate>[] = [
  column("repository", "STRING", "owner/name", ({ repository }) => repository.repository),
  column("path", "STRING", "Of SKILL.md", ({ candidate }) => candidate.path),
  column("blob", "STRING", "Git's id of SKILL.md", ({ candidate }) => candidate.blob),
  column("group", "INT64", "The same for exact and near duplicates", ({ decision }) => decision.group),
  column("language", "STRING", "Null if unread", ({ decision }) => decision.language),
  column("bytes", "INT64", "Null if unread", ({ candidate }) => candidate.facts?.bytes ?? null),
  column("rejection", "STRING", "Null if eligible", ({ decision }) => decision.rejection),
];

function familyColumns(known: KnownTexts): Column<NamedCandidate>[] {
  return [
    column("family", "STRING", "The same for the versions of one text", ({ decision }) =>
      known.familyName(decision.family),
    ),
    column("template", "STRING", "Null if it has none", ({ decision }) => templateName(decision.template) ?? null),
  ];
}

/** Counts what the sources hold, with no selection and no pins, and writes a table and a page into `dir`. */
export async function census(options: CensusOptions = {}): Promise<Census & { written: string[] }> {
  const settings = {
    ...(await resolveSettings(options)),
    name: RUN_NAME,
    maxHits: options.maxHits ?? ("all" as const),
  };
  const rules = { ...loadRules(settings), phrases: new Map([["", "any"]]) };
  const createdAt = buildTime(options.env ?? process.env);
  return withWorkspace({ settings, rules, willPin: false }, options, async (workspace) => {
    const { cache, run, db, current, lock, versions, measurer: texts, missing, sources, readBlobs, watch } = workspace;
    await discover(db, sources);
    const known = new KnownTexts(db, {
      ...watch,
      texts,
      current,
      generations: await generationsOf(lock, versions, null),
      remembered: lock.texts,
      memory: NO_MEMORY,
      originals: rules.originals,
    });
    const policy = { ...settings, license: rules.license };
    const rounds = new Rounds(db, {
      ...watch,
      known,
      current,
      policy,
      readBlobs,
      memory: NO_MEMORY,
      blobs: cache.blobs,
      ranking: settings,
      baseLinks: [],
      pin: async () => [],
    });
    await rounds.start([]);
    await saveRulings(settings.dir, current.rulings);
    const { coverage } = coverageOf(sources, settings);
    const { languages, ...whole } = figuresOf(db.population);
    const result: Census = {
      version: 1,
      createdAt,
      sources: settings.sources,
      ...whole,
      unread: languages[UNREAD]?.files ?? 0,
      removed: db.population.hidden("removed"),
      complete: coverage.every(({ complete }) => complete) && missing.items.length === 0,
      coverage,
      missing: missing.items,
      languages,
    };
    const at = (name: string): string => join(settings.dir, name);
    await writeParquet(at(CENSUS_FILES.table), [...COLUMNS, ...familyColumns(known)], namedCandidates(db));
    await writeAtomically(at(CENSUS_FILES.page), censusPage(result));
    await writeAtomically(at(CENSUS_FILES.figures), toJson(result));
    run.finish();
    return { ...result, written: Object.values(CENSUS_FILES).map(at) };
  });
}
