import type { Assessed } from "../../rules/assess/assess.js";
import { publishedAt, textOf } from "../../rules/candidate.js";
import { CAPABILITIES } from "../../rules/profile/capabilities.js";
import { type Matchable, matchSets } from "../../rules/select/match.js";
import { type LanguagePool, quotaOf, select } from "../../rules/select/round-robin.js";
import type { Selection } from "../../rules/select/selection.js";
import { groupBy } from "../../support/collections.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { Settings } from "../settings.js";
import type { RowMember } from "./known-texts.js";
import type { Rounds } from "./rounds.js";

/** Matching chooses among so many times as many skills as it takes. Each of them is pinned and read. */
const CHOICE = 6;

/** Selects a wide shortlist as any build does, and then sets from it that are alike in size, in code and in capabilities. */
export async function selectMatched(rounds: Rounds, settings: Settings): Promise<Selection<RankedCandidate>> {
  const { perLanguage, perRepository, languages } = settings;
  const quotas = Object.fromEntries(languages.map((code) => [code, CHOICE * quotaOf(settings, code)]));

  const wide = { ...settings, quotas, perLanguage: CHOICE * perLanguage, perRepository: CHOICE * perRepository };
  const { taken: shortlist } = await rounds.select(wide);
  const assessed = await rounds.assessments.of(shortlist);
  const byLanguage = groupBy(
    assessed.map((each, at) => matchable(shortlist[at] as RankedCandidate, each)),
    ({ language }) => language,
  );
  const owners = (items: Item[]): number => new Set(items.map(({ owner }) => owner)).size;
  const pools = languages
    .map((language): Item[] => byLanguage.get(language) ?? [])
    .sort((a, b) => owners(a) - owners(b));
  const isDefault = settings.profile === "default";
  const rules = { ...settings, onePerGroup: isDefault, onePerFamily: isDefault };
  const selectFrom = (ordered: Item[][]): Selection<Item> => select(ordered.map(poolOf), rules);
  const first = new Set(selectFrom(pools).taken);
  const sets = pools.map((items) => ({
    taken: items.filter((item) => first.has(item)),
    spare: items.filter((item) => !first.has(item)),
  }));
  const matched = new Set(matchSets(sets, settings).flat());
  // The ordinary rules have the last word, with the matched skills first in line.
  const ordered = pools.map((items) => items.toSorted((a, b) => Number(matched.has(b)) - Number(matched.has(a))));
  return selectFrom(ordered);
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

function matchable(
  ranked: RankedCandidate,
  { member: { candidate }, language, storage, corrections }: Assessed<RowMember>,
): Item {
  const { stage } = candidate;
  const contents = stage.name === "packaged" ? stage.package : publishedAt(stage);
  const capabilities =
    stage.name === "packaged" ? stage.package.profile.capabilities : publishedAt(stage)?.capabilities;
  return {
    ...ranked,
    language,
    textLength: contents?.textLength ?? textOf(candidate)?.bytes ?? 0,
    traits: [Boolean(contents?.codeFiles), ...CAPABILITIES.map((each) => capabilities?.includes(each) ?? false)],
    isCopy: storage === "copy",
    isFixed: corrections.membership?.effect === "include" || candidate.lineage !== null,
  };
}
