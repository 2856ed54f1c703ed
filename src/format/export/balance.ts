import { groupBy } from "../../support/collections.js";
import { mean, median, standardDeviation } from "../../support/statistics.js";
import { percent } from "../../support/text.js";
import type { Entry, Manifest } from "../schema.js";
import { languageName } from "./facts.js";

// How alike the language sets are in what scanners react to.

/** Sets count as comparable up to this ratio of median sizes. */
const MAX_MEDIAN_RATIO = 1.35;

const MEASURES: [title: string, (entry: Entry) => number][] = [
  ["Size of SKILL.md", ({ bytes }) => Math.log(bytes)],
  ["Size of package", ({ packageBytes }) => Math.log(packageBytes)],
  ["Has code", ({ codeFiles }) => Number(codeFiles > 0)],
  ["Code files", ({ codeFiles }) => Math.log1p(codeFiles)],
];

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
  const rows = sets.map(([language, own]) => {
    const others = entries.filter((entry) => entry.language !== language);
    return [languageName(language), ...MEASURES.map(([, of]) => difference(own.map(of), others.map(of)))];
  });
  const medians = sets.map(([, own]) => median(own.map(({ bytes }) => bytes)));
  const ratio = Math.max(...medians) / Math.min(...medians);
  const shares = sets.map(([, own]) => own.filter(({ codeFiles }) => codeFiles > 0).length / own.length);
  const smallest = Math.min(...sets.map(([, own]) => own.length));
  const isBalanced =
    ratio <= MAX_MEDIAN_RATIO && Math.round((Math.max(...shares) - Math.min(...shares)) * smallest * 1000) <= 1000;
  const code = `${percent(Math.min(...shares))} to ${percent(Math.max(...shares))}`;
  const figures = `Median sizes are within ${ratio.toFixed(2)} times of each other, and ${code} of a set's entries have code.`;
  const verdict = `${judgement(settings.match === true, isBalanced)} ${figures}`;
  return { header: ["Language", ...MEASURES.map(([title]) => title)], rows, isBalanced, verdict };
}

function judgement(isMatched: boolean, isBalanced: boolean): string {
  if (isMatched)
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
