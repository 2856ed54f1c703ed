import { type Matchable, matchSets } from "../../rules/select/match.js";
import { type LanguagePool, quotaOf, select } from "../../rules/select/round-robin.js";
import type { Selection } from "../../rules/select/selection.js";
import { groupBy } from "../../support/collections.js";
import type { RankedCandidate, StoredDecision } from "../database/run/decisions.js";
import type { RunDb } from "../database/run/run-db.js";
import { type CandidateStage, textOf } from "../database/run/stage.js";
import type { Settings } from "../settings.js";
import { includedIn } from "./included.js";
import { type SelectDeps, type Selected, selectInWaves } from "./select.js";

/** Matching chooses among so many times as many skills as it takes. Each of them is pinned and read. */
const CHOICE = 6;

/** Selects a wide shortlist as any build does, and then sets from it that are alike in size and in code. */
export async function selectMatched(db: RunDb, settings: Settings, deps: SelectDeps): Promise<Selected> {
  const { perLanguage, perRepository, languages } = settings;
  const quotas = Object.fromEntries(languages.map((code) => [code, CHOICE * quotaOf(settings, code)]));
  const included = new Set(includedIn(db, deps.classifier).map(({ row }) => row));
  const wide = { ...settings, quotas, perLanguage: CHOICE * perLanguage, perRepository: CHOICE * perRepository };
  const { selection: shortlist, findings } = await selectInWaves(db, wide, deps);
  const byLanguage = groupBy(
    shortlist.taken.map((each) => matchable(db, each, included.has(each.candidate))),
    ({ language }) => language,
  );
  const owners = (items: Item[]): number => new Set(items.map(({ owner }) => owner)).size;
  const pools = languages
    .map((language): Item[] => byLanguage.get(language) ?? [])
    .sort((a, b) => owners(a) - owners(b));
  const rules = { ...settings, kin: deps.kin, onePerGroup: settings.profile === "default" };
  const selectFrom = (ordered: Item[][]): Selection<Item> => select(ordered.map(poolOf), rules);
  const first = new Set(selectFrom(pools).taken);
  const sets = pools.map((items) => ({
    taken: items.filter((item) => first.has(item)),
    spare: items.filter((item) => !first.has(item)),
  }));
  const matched = new Set(matchSets(sets, settings).flat());
  // The ordinary rules have the last word, with the matched skills first in line.
  const ordered = pools.map((items) => items.toSorted((a, b) => Number(matched.has(b)) - Number(matched.has(a))));
  return { selection: selectFrom(ordered), findings };
}

type Item = RankedCandidate & Matchable & { language: string | null };

function poolOf(items: Item[]): LanguagePool<Item> {
  return {
    language: items[0]?.language ?? undefined,
    kept: items.filter(({ isFixed }) => isFixed),
    refreshed: [],
    fresh: () => items.filter(({ isFixed }) => !isFixed),
  };
}

function matchable(db: RunDb, ranked: RankedCandidate, isIncluded: boolean): Item {
  const candidate = db.candidates.at(ranked.candidate);
  const { language, storage } = db.decisions.of(ranked.candidate) as StoredDecision;
  return {
    ...ranked,
    language,
    textLength: textLengthAt(candidate.stage) ?? textOf(candidate)?.bytes ?? 0,
    hasCode: codeFilesAt(candidate.stage) > 0,
    isCopy: storage === "copy",
    isFixed: isIncluded || candidate.lineage !== null,
  };
}

function textLengthAt(stage: CandidateStage): number | undefined {
  if (stage.name === "kept") return stage.entry.textLength;
  return stage.name === "packaged" ? stage.package.textLength : undefined;
}

function codeFilesAt(stage: CandidateStage): number {
  if (stage.name === "kept") return stage.entry.codeFiles;
  return stage.name === "packaged" ? stage.package.codeFiles : 0;
}
