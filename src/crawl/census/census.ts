import { join } from "node:path";
import { CENSUS_FILES, type Census } from "../../format/census.js";
import { censusPage } from "../../format/export/census-page.js";
import { type Column, column, writeParquet } from "../../format/export/parquet.js";
import { loadRules } from "../../format/settings/rules.js";
import { toJson, writeAtomically } from "../../support/files.js";
import { type NamedCandidate, namedCandidates } from "../database/run/named.js";
import { UNREAD } from "../database/run/population.js";
import { Classifier } from "../decide/classifier.js";
import { decideAll } from "../decide/decision-writer.js";
import { releaseOthersTexts } from "../decide/release.js";
import { discover } from "../discover.js";
import { Derivations } from "../families/derivations.js";
import { findFamilies } from "../families/find.js";
import type { Kinship } from "../families/kinship.js";
import { olderOutlineReader } from "../families/older-versions.js";
import { groupAll } from "../group/group.js";
import { buildTime } from "../publish/manifest.js";
import { type BuildOptions, resolveSettings } from "../settings.js";
import { coverageOf } from "../sources/source.js";
import { withWorkspace } from "../workspace.js";
import { figuresOf } from "./figures.js";

export type CensusOptions = Pick<
  BuildOptions,
  | "dir"
  | "from"
  | "search"
  | "sample"
  | "languages"
  | "profile"
  | "limits"
  | "maxHits"
  | "allowMissing"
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

function familyColumns(kinship: Kinship): Column<NamedCandidate>[] {
  return [
    column("family", "STRING", "The same for the versions of one text", ({ decision }) =>
      kinship.familyName(decision.group),
    ),
    column("template", "STRING", "Null if it has none", ({ decision }) => kinship.templateName(decision.group) ?? null),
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
    const { cache, run, db, removals, measurer: texts, missing, sources, open, watch } = workspace;
    const classifier = new Classifier({ settings, license: rules.license, removals });
    await discover(db, sources);
    const grouping = await groupAll(db, { ...watch, texts, removals });
    const writer = await decideAll(db, { ...watch, grouping, classifier, removals, ranking: settings });
    await releaseOthersTexts(db, { ...watch, blobs: cache.blobs, removals, grouping, classifier, writer });
    await removals.save();
    const olderOutlines = olderOutlineReader(db, open, settings.limits);
    const kinship = await findFamilies(db, {
      ...watch,
      grouping,
      classifier,
      olderOutlines,
      base: null,
      profile: settings.profile,
    });
    const derivations = new Derivations(db, { kinship, grouping, classifier, writer });
    derivations.weighAll();
    const isTranslation = (group: number): boolean => writer.factsOf(group).original?.relation === "translation";

    const { coverage } = coverageOf(sources, settings);
    const { languages, ...whole } = figuresOf(db.population, {
      translations: isTranslation,
      fromTemplates: (group) => kinship.templateOf(group) !== null,
    });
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
    await writeParquet(at(CENSUS_FILES.table), [...COLUMNS, ...familyColumns(kinship)], namedCandidates(db));
    await writeAtomically(at(CENSUS_FILES.page), censusPage(result));
    await writeAtomically(at(CENSUS_FILES.figures), toJson(result));
    run.finish();
    return { ...result, written: Object.values(CENSUS_FILES).map(at) };
  });
}
