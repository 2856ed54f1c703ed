import jStat from "jstat";
import { groupBy, sum, unique } from "./collections.js";
import { mean } from "./statistics.js";

export interface BinaryOutcome {
  hit: boolean;
  /** What is being compared. */
  group: string;
  /** Trials of one cluster need not be independent. */
  cluster: string;
  /** Groups are compared only within a stratum. */
  stratum: string;
}

export interface ScoreTest {
  statistic: number;
  degrees: number;
  p: number;
  /** The same, corrected for the number of tests that were made with it. */
  correctedP?: number;
  clusters: number;
}

const ROUNDING = 1e-9;

/**
 * Do the groups differ in their share of hits? This is the score test of a logistic GEE with independence weights and a
 * cluster-robust variance. Unlike a Wald test it holds up when a group has no hits. Null where nothing varies.
 */
export function clusteredScoreTest(trials: BinaryOutcome[]): ScoreTest | null {
  const groups = unique(trials.map(({ group }) => group)).slice(1);
  const scores = new Map<string, number[]>();
  for (const own of groupBy(trials, ({ stratum }) => stratum).values()) {
    const rate = own.filter(({ hit }) => hit).length / own.length;
    const shares = groups.map((name) => own.filter(({ group }) => group === name).length / own.length);
    for (const { hit, group, cluster } of own) {
      const earlier = scores.get(cluster);
      const parts = groups.map((name, at) => (Number(group === name) - (shares[at] ?? 0)) * (Number(hit) - rate));
      scores.set(
        cluster,
        parts.map((part, at) => part + (earlier?.[at] ?? 0)),
      );
    }
  }
  // The statistic is the squared length of a column of ones, projected onto the clusters' scores.
  const basis = orthonormal(groups.map((_, at) => [...scores.values()].map((score) => score[at] ?? 0)));
  if (basis.length === 0) return null;
  const statistic = sum(basis.map((column) => sum(column) ** 2));
  return { statistic, degrees: basis.length, p: chiSquareTail(statistic, basis.length), clusters: scores.size };
}

/** Gram-Schmidt. A column that adds nothing to the earlier ones is left out. */
function orthonormal(columns: number[][]): number[][] {
  const dot = (a: number[], b: number[]): number => sum(a.map((value, at) => value * (b[at] ?? 0)));
  const basis: number[][] = [];
  for (let column of columns) {
    for (const unit of basis) {
      const along = dot(column, unit);
      column = column.map((value, at) => value - along * (unit[at] ?? 0));
    }
    const length = Math.sqrt(dot(column, column));
    if (length > ROUNDING) basis.push(column.map((value) => value / length));
  }
  return basis;
}

/** The chance of a chi-square value above this one. */
export function chiSquareTail(statistic: number, degrees: number): number {
  return Math.max(0, 1 - jStat.chisquare.cdf(statistic, degrees));
}

/**
 * The mean of gains from -1 to 1, with a 95 % interval. As in Agresti and Min's interval for paired proportions, half a
 * full gain and half a full loss are added for the spread, so that cases which all gain alike do not look certain.
 */
export function gainInterval(gains: number[]): { value: number; low: number; high: number } | null {
  const value = mean(gains);
  if (value === null) return null;
  const weight = gains.length + 1;
  const centre = sum(gains) / weight;
  const variance = (sum(gains.map((gain) => gain ** 2)) + 1) / weight - centre ** 2;
  const half = jStat.studentt.inv(0.975, gains.length) * Math.sqrt(variance / weight);
  return {
    value,
    low: Math.max(-1, Math.min(value, centre - half)),
    high: Math.min(1, Math.max(value, centre + half)),
  };
}
