import { CAPABILITIES } from "../../rules/profile/capabilities.js";
import { quotaOf } from "../../rules/select/round-robin.js";
import { groupBy } from "../../support/collections.js";
import { mean, median, standardDeviation } from "../../support/statistics.js";
import { percent } from "../../support/text.js";
import type { Entry, Manifest } from "../schema.js";
import { languageName } from "./facts.js";

// How alike the language sets are in what scanners react to.

/** Sets count as comparable up to this ratio of median sizes. */
const MAX_MEDIAN_RATIO = 1.35;

const LENGTH_RULE =
  "Length is counted in characters, with a Chinese character as 3 letters, a Korean syllable as 2.5 and a kana as 1.5.";

const MEASURES: [title: string, (entry: Entry) => number][] = [
  ["Length of SKILL.md", (entry) => Math.log(lengthOf(entry))],
  ["Size of package", ({ packageBytes }) => Math.log(packageBytes)],
  ["Has code", ({ codeFiles }) => Number(codeFiles > 0)],
  ["Code files", ({ codeFiles }) => Math.log1p(codeFiles)],
];
const CAPABILITY_MEASURES = CAPABILITIES.map((name): (typeof MEASURES)[number] => [
  `Capability: ${name}`,
  ({ capabilities }) => Number(capabilities?.includes(name)),
]);

export const BALANCE_NOTE =
  "Each figure is a standardised difference: the set's mean less that of the other sets, in pooled standard deviations. " +
  "Sizes and counts are taken as logarithms. Below 0.25 either way is commonly called small.";

export interface Balance {
  header: string[];
  rows: string[][];
  isBalanced: boolean;
  verdict: string;
}

/** Null for a version with fewer than two sets. */
export function balanceOf({ entries, settings }: Pick<Manifest, "entries" | "settings">): Balance | null {
  const sets = [...groupBy(entries, ({ language }) => language)];
  if (sets.length < 2) return null;
  const measures = entries.every(({ capabilities }) => capabilities) ? [...MEASURES, ...CAPABILITY_MEASURES] : MEASURES;
  const rows = measures.map(([title, of]) => [
    title,
    ...sets.map(([language, own]) =>
      difference(own.map(of), entries.filter((entry) => entry.language !== language).map(of)),
    ),
  ]);
  const medians = sets.map(([, own]) => median(own.map(lengthOf)));
  const ratio = Math.max(...medians) / Math.min(...medians);
  const shares = sets.map(([, own]) => own.filter(({ codeFiles }) => codeFiles > 0).length / own.length);
  const smallest = Math.min(...sets.map(([, own]) => own.length));
  const sizes = settings.languages.map((each): [string, number] => [
    each,
    entries.filter(({ language }) => language === each).length,
  ]);
  // Sets of different sizes count as matched only if the curator asked for those sizes.
  const areEven =
    sizes.every(([, size]) => size === sizes[0]?.[1]) ||
    sizes.every(([each, size]) => size === quotaOf(settings, each));
  const isBalanced =
    areEven &&
    ratio <= MAX_MEDIAN_RATIO &&
    Math.round((Math.max(...shares) - Math.min(...shares)) * smallest * 1000) <= 1000;
  const code = `${percent(Math.min(...shares))} to ${percent(Math.max(...shares))}`;
  const unit = entries.every(({ textLength }) => textLength !== undefined)
    ? LENGTH_RULE
    : "Length is counted in bytes.";
  const figures = `Median lengths are within ${ratio.toFixed(2)} times of each other, and ${code} of a set's entries have code.`;
  const counts = areEven
    ? []
    : [`The sets hold different numbers of entries (${sizes.map(([each, size]) => `${each} ${size}`).join(", ")}).`];
  const verdict = [judgement(settings, isBalanced), ...counts, figures, unit].join(" ");
  return { header: ["Measure", ...sets.map(([language]) => languageName(language))], rows, isBalanced, verdict };
}

function lengthOf({ textLength, bytes }: Entry): number {
  return textLength ?? bytes;
}

function judgement({ match, parallel }: Manifest["settings"], isBalanced: boolean): string {
  if (parallel) return "The sets were selected to hold the same skills in each language.";
  if (match)
    return isBalanced
      ? "The sets are matched."
      : "The pool does not allow a match, and these sets are the nearest found.";
  return isBalanced
    ? "The sets were not matched, and happen to be alike."
    : "The sets were not matched, and they differ.";
}

function difference(own: number[], others: number[]): string {
  const gap = (mean(own) ?? 0) - (mean(others) ?? 0);
  const pooled = Math.hypot(standardDeviation(own), standardDeviation(others)) / Math.SQRT2;
  if (pooled < 1e-9) return Math.abs(gap) < 1e-9 ? "0.00" : "no overlap";
  return (gap / pooled).toFixed(2).replace("-0.00", "0.00");
}
