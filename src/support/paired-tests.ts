import jStat from "jstat";
import { sum } from "./collections.js";
import type { ScoreTest } from "./inference.js";
import { seededDraws } from "./statistics.js";

const MOST_SHUFFLES = 20_000;
/** Once so many shuffles are as uneven as the data, p is known well enough (Besag and Clifford's rule). */
const ENOUGH_AS_UNEVEN = 200;
const POWER = 0.8;
const ROUNDING = 1e-9;

/**
 * Tests whether the groups differ in their hits. Each set is one cluster, with its share of hits in every group, in one
 * order. The statistic is Cochran's Q, and p comes from shuffling the groups within each set, which holds however few
 * sets there are. Returns null if there is nothing to compare.
 */
export function matchedSetsTest(sets: number[][]): ScoreTest | null {
  const groups = sets[0]?.length ?? 0;
  if (groups < 2) return null;
  // The sets are sorted, so that p does not depend on the order in which they came.
  const mixed = sets
    .filter((set) => set.some((share) => share !== set[0]))
    .map((set) => set.map((share) => share - sum(set) / groups))
    .sort((a, b) => a.map((share, at) => share - (b[at] ?? 0)).find(Boolean) ?? 0);
  const unevenness = (): number => {
    const totals = new Array<number>(groups).fill(0);
    for (const set of mixed) for (let at = 0; at < groups; at++) totals[at] = (totals[at] ?? 0) + (set[at] ?? 0);
    return sum(totals.map((total) => total ** 2));
  };
  const observed = unevenness();
  const spread = sum(mixed.flat().map((share) => share ** 2));
  const statistic = spread === 0 ? 0 : ((groups - 1) * observed) / spread;
  const draw = seededDraws(0);
  let [shuffles, asUneven] = [0, 0];
  for (; shuffles < MOST_SHUFFLES && asUneven < ENOUGH_AS_UNEVEN; shuffles++) {
    for (const set of mixed) shuffle(set, draw);
    asUneven += Number(unevenness() >= observed - ROUNDING);
  }
  return { statistic, degrees: groups - 1, p: (asUneven + 1) / (shuffles + 1), clusters: sets.length };
}

function shuffle(values: number[], draw: (below: number) => number): void {
  for (let at = values.length - 1; at > 0; at--) {
    const other = draw(at + 1);
    const moved = values[at] ?? 0;
    values[at] = values[other] ?? 0;
    values[other] = moved;
  }
}

/**
 * The smallest share of the sets that one group alone must miss for `matchedSetsTest` to find it four times in five.
 * It assumes that the groups agree otherwise, and so is a best case. Null if not even all would do.
 */
export function detectableShare(sets: number, groups: number, level: number): number | null {
  const needed = Math.floor(1 - Math.log(level) / Math.log(groups)) + 1;
  const shares = Array.from({ length: 100 }, (_, at) => (at + 1) / 100);
  const finds = (share: number): boolean => share === 1 || 1 - jStat.binomial.cdf(needed - 1, sets, share) >= POWER;
  return needed > sets ? null : (shares.find(finds) ?? null);
}

/**
 * Returns the exact two-sided p of a sum of whole differences, one for each cluster, if each is as likely to have
 * either sign. With one pair in each cluster, this is McNemar's exact test.
 */
export function signFlipTest(differences: number[]): number {
  const sizes = differences.map(Math.abs).filter(Boolean);
  const total = sum(sizes);
  // The chance of each sum of the differences that come out positive.
  let chances = [1];
  for (const size of sizes) {
    const before = chances;
    chances = Array.from(
      { length: before.length + size },
      (_, at) => ((before[at] ?? 0) + (before[at - size] ?? 0)) / 2,
    );
  }
  const observed = Math.abs(sum(differences));
  return Math.min(1, sum(chances.filter((_, positive) => Math.abs(2 * positive - total) >= observed)));
}

/** Gives each test of one family its p under Holm's correction. */
export function correctByHolm(tests: { p: number; correctedP?: number }[]): void {
  let highest = 0;
  for (const [rank, test] of tests.toSorted((a, b) => a.p - b.p).entries()) {
    highest = Math.max(highest, Math.min(1, test.p * (tests.length - rank)));
    test.correctedP = highest;
  }
}
