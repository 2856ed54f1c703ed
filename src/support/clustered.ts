import jStat from "jstat";
import { groupBy, sum } from "./collections.js";
import { type Rate, wilson } from "./statistics.js";

/** Trials of one cluster need not be independent. */
export interface ClusteredHit {
  hit: boolean;
  cluster: string;
}

/**
 * Returns the share of hits with a 95 % interval that allows for the clusters. It is Wilson's interval at the effective
 * sample size of Korn and Graubard (1998), and plain Wilson where every trial is a cluster of its own.
 */
export function clusteredRate(trials: ClusteredHit[]): Rate {
  const [count, total] = [trials.filter(({ hit }) => hit).length, trials.length];
  const clusters = [...groupBy(trials, ({ cluster }) => cluster).values()];
  if (clusters.length === total) return wilson(count, total);
  const rate = count / total;
  // This is the size if every cluster were all hits or all misses, which is the worst case.
  const least = total ** 2 / sum(clusters.map(({ length }) => length ** 2));
  const residuals = clusters.map((own) => own.filter(({ hit }) => hit).length - rate * own.length);
  const degrees = clusters.length - 1;
  const canEstimate = degrees > 0 && count > 0 && count < total;
  const variance = ((clusters.length / degrees) * sum(residuals.map((each) => each ** 2))) / total ** 2;
  const estimated = canEstimate ? Math.min(total, (rate * (1 - rate)) / variance) : least;
  const forFewClusters = canEstimate ? (jStat.studentt.inv(0.975, total) / jStat.studentt.inv(0.975, degrees)) ** 2 : 1;
  const size = Math.max(1, estimated * forFewClusters);
  return { ...wilson(rate * size, size), count, total, rate };
}
