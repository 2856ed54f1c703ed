import type { Figures } from "../../format/census.js";
import { sum, Tally } from "../../support/collections.js";
import type { Counts, Population } from "../database/run/population.js";
import { KIND } from "../database/run/population.js";

const SIZE_BINS = [0, 2000, 4000, 8000, 16_000, 32_000];

export function figuresOf(population: Population): Figures & { languages: Record<string, Figures> } {
  const translations = talliesOf(population.tally<number>(KIND.translations));
  const fromTemplates = talliesOf(population.tally<number>(KIND.fromTemplates));
  const sizes = talliesOf(population.tally<number>("bytes"));
  const reasons = talliesOf(population.tally<string>("rejection"));
  const holdings = talliesOf(population.filesPerOwner());
  const figures = ({ files, distinct, groups, originals, owners, bytes }: Counts, language: string | null): Figures => {
    const ineligible = reasons.get(language) ?? new Tally();
    return {
      files,
      distinct,
      groups,
      originals,
      duplicateShare: files === 0 ? 0 : 1 - groups / files,
      translations: translations.get(language)?.count(1) ?? 0,
      fromTemplates: fromTemplates.get(language)?.count(1) ?? 0,
      owners,
      concentration: concentrationOf(
        language === null ? population.filesPerOwnerOverall() : (holdings.get(language) ?? new Tally()),
      ),
      sizes: sizesOf(sizes.get(language) ?? new Tally(), bytes),
      eligible: files - sum(ineligible.values()),
      ineligible: Object.fromEntries(ineligible.ranked()),
    };
  };
  const languages = population.byLanguage().map((counts) => [counts.language, figures(counts, counts.language)]);
  return { ...figures(population.whole(), null), languages: Object.fromEntries(languages) };
}

/** By language, and under null for all of them. */
function talliesOf<Value>(
  rows: Iterable<{ language: string; value: Value; count: number }>,
): Map<string | null, Tally<Value>> {
  const tallies = new Map<string | null, Tally<Value>>();
  for (const { language, value, count } of rows) {
    for (const key of [language, null]) {
      const tally = tallies.get(key) ?? new Tally();
      tally.add(value, count);
      tallies.set(key, tally);
    }
  }
  return tallies;
}

function sizesOf(filesBySize: Tally<number>, total: number): Figures["sizes"] {
  const ascending = [...filesBySize].sort(([a], [b]) => a - b);
  const files = sum(filesBySize.values());
  const quantile = (share: number): number => {
    let below = 0;
    for (const [size, count] of ascending) {
      below += count;
      if (below >= share * files) return size;
    }
    return 0;
  };
  const inBin = new Tally<number>();
  for (const [size, count] of ascending) inBin.add(SIZE_BINS.findLast((from) => from <= size) ?? 0, count);
  return {
    total,
    median: quantile(0.5),
    p90: quantile(0.9),
    bins: SIZE_BINS.map((from) => ({ from, files: inBin.count(from) })),
  };
}

/** `ownersByFiles` says how many owners hold each number of files. */
export function concentrationOf(ownersByFiles: Tally<number>): Figures["concentration"] {
  const descending = [...ownersByFiles].sort(([a], [b]) => b - a);
  const owners = sum(ownersByFiles.values());
  const files = sum(descending.map(([each, count]) => each * count));
  if (files === 0) return { top1: 0, top10: 0, gini: 0 };
  let [ahead, topTen, differences] = [0, 0, 0];
  for (const [each, count] of descending) {
    topTen += each * Math.max(0, Math.min(count, 10 - ahead));
    // Over all pairs of owners, a holding is added once for each smaller one and taken away for each larger one.
    differences += each * count * (owners - ahead - count - ahead);
    ahead += count;
  }
  return { top1: (descending[0]?.[0] ?? 0) / files, top10: topTen / files, gini: differences / (owners * files) };
}
