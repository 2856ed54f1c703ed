import jStat from "jstat";
import { sum } from "./collections.js";
import type { ScoreTest } from "./inference.js";
import { seededDraws } from "./statistics.js";

const MOST_SHUFFLES = 20_000;
/** Once so many shuffles are as uneven as the data, p is known well enough (Besag and Clifford's rule). */
const ENOUGH_AS_UNEVEN = 200;
const POWER = 0.8;

/**
 * Do the groups differ in their hits? Each set has one outcome for every group, in one order. The statistic is Cochran's Q,
 * and p comes from shuffling the groups within each set, which holds however few sets there are. Null with nothing to compare.
 */
export function matchedSetsTest(sets: boolean[][]): ScoreTest | null {
  const groups = sets[0]?.length ?? 0;
  if (groups < 2) return null;
  const mixed = sets.filter((set) => set.includes(true) && set.includes(false)).map((set) => set.map(Number));
  const unevenness = (): number =>
    sum(Array.from({ length: groups }, (_, group) => sum(mixed.map((set) => set[group] ?? 0)) ** 2));
  const observed = unevenness();
  const hits = mixed.map(sum);
  const spread = sum(hits.map((count) => count * (groups - count)));
  const statistic = spread === 0 ? 0 : ((groups - 1) * (groups * observed - sum(hits) ** 2)) / spread;
  const draw = seededDraws(0);
  let [shuffles, asUneven] = [0, 0];
  for (; shuffles < MOST_SHUFFLES && asUneven < ENOUGH_AS_UNEVEN; shuffles++) {
    for (const set of mixed) shuffle(set, draw);
    asUneven += Number(unevenness() >= observed);
  }
  return { statistic, degrees: groups - 1, p: (asUneven + 1) / (shuffles + 1), clusters: sets.length };
}

function shuffle(values: number[], draw: (below: number) => number): void {
  for (let at = values.length - 1; at > 0; at--) {
    const other = draw(at + 1);
    [values[at], values[other]] = [values[other] ?? 0, values[at] ?? 0];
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

/** McNemar's exact test, from the counts of pairs in which only the first or only the second has a hit. */
export function mcNemar(onlyFirst: number, onlySecond: number): number {
  if (onlyFirst === onlySecond) return 1;
  return Math.min(1, 2 * jStat.binomial.cdf(Math.min(onlyFirst, onlySecond), onlyFirst + onlySecond, 0.5));
}

/** Gives each test of one family its p under Holm's correction. */
export function correctByHolm(tests: { p: number; correctedP?: number }[]): void {
  let highest = 0;
  for (const [rank, test] of tests.toSorted((a, b) => a.p - b.p).entries()) {
    highest = Math.max(highest, Math.min(1, test.p * (tests.length - rank)));
    test.correctedP = highest;
  }
}
