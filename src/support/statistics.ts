import { sum } from "./collections.js";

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

/** Spearman's rank correlation, with tied values sharing their mean rank. Null if either side does not vary. */
export function spearman(xs: number[], ys: number[]): number | null {
  const middle = (xs.length + 1) / 2;
  const [a = [], b = []] = [xs, ys].map((values) => ranks(values).map((rank) => rank - middle));
  const dot = (left: number[], right: number[]): number => sum(left.map((value, index) => value * (right[index] ?? 0)));
  const scale = Math.sqrt(dot(a, a) * dot(b, b));
  return scale === 0 ? null : dot(a, b) / scale;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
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
