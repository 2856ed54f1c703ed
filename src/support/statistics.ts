import { createHash } from "node:crypto";
import { sum, Tally } from "./collections.js";
import { percent } from "./text.js";

/** A share with its count and its 95 % Wilson interval. With nothing counted there is no rate. */
export interface Rate {
  count: number;
  total: number;
  rate: number | null;
  low: number;
  high: number;
}

const Z_95 = 1.959963984540054;

export function wilson(count: number, total: number): Rate {
  if (total === 0) return { count, total, rate: null, low: 0, high: 1 };
  const rate = count / total;
  const spread = Z_95 ** 2 / total;
  const centre = (rate + spread / 2) / (1 + spread);
  const half = (Z_95 * Math.sqrt((rate * (1 - rate) + spread / 4) / total)) / (1 + spread);
  return { count, total, rate, low: count === 0 ? 0 : centre - half, high: count === total ? 1 : centre + half };
}

export function formatRate({ count, total, rate, low, high }: Rate): string {
  if (rate === null) return "none";
  return `${count} of ${total} (${percent(rate)}; 95 % interval ${(100 * low).toFixed(0)} to ${percent(high)})`;
}

/** Cohen's kappa of two raters' labels. Null where chance alone would give full agreement. */
export function kappa(pairs: [string, string][]): number | null {
  const [first, second] = [Tally.of(pairs, ([a]) => a), Tally.of(pairs, ([, b]) => b)];
  const byChance = sum([...first].map(([label, count]) => count * second.count(label))) / pairs.length ** 2;
  const observed = pairs.filter(([a, b]) => a === b).length / pairs.length;
  return byChance < 1 ? (observed - byChance) / (1 - byChance) : null;
}

/** The value below which this share of the values lies, interpolated. */
export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = share * (sorted.length - 1);
  const [below = 0, above = 0] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  return below + (above - below) * (at % 1);
}

/** Spearman's rank correlation, with tied values sharing their mean rank. Null if either side does not vary. */
export function spearman(xs: number[], ys: number[]): number | null {
  const middle = (xs.length + 1) / 2;
  const [a = [], b = []] = [xs, ys].map((values) => ranks(values).map((rank) => rank - middle));
  const dot = (left: number[], right: number[]): number => sum(left.map((value, index) => value * (right[index] ?? 0)));
  const scale = Math.sqrt(dot(a, a) * dot(b, b));
  return scale === 0 ? null : dot(a, b) / scale;
}

export function median(values: number[]): number {
  return quantile(values, 0.5);
}

export function mean(values: number[]): number | null {
  return values.length === 0 ? null : sum(values) / values.length;
}

function ranks(values: number[]): number[] {
  const spans = new Map<number, { first: number; last: number }>();
  for (const [index, value] of values.toSorted((a, b) => a - b).entries())
    spans.set(value, { first: spans.get(value)?.first ?? index + 1, last: index + 1 });
  return values.map((value) => ((spans.get(value)?.first ?? 0) + (spans.get(value)?.last ?? 0)) / 2);
}

/** Whole numbers from 0 up to `below`, which are the same for the same seed on every machine. */
export function seededDraws(seed: number): (below: number) => number {
  let block = Buffer.alloc(0);
  let blocks = 0;
  let used = 0;
  return (below) => {
    if (used === block.length) {
      block = createHash("shake128", { outputLength: 4096 }).update(`${seed} ${blocks++}`).digest();
      used = 0;
    }
    used += 4;
    return block.readUInt32BE(used - 4) % below;
  };
}

export function standardDeviation(values: number[]): number {
  const centre = mean(values) ?? 0;
  return Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / Math.max(1, values.length - 1));
}
