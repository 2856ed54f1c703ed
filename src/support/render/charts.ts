import type { Rate } from "../statistics.js";
import { number, percent } from "../text.js";
import { type Html, html } from "./html.js";

// Charts are plain elements and not pictures, so they reflow on a phone, follow the theme and can be read aloud.

const SERIES = 6;

/** One of several like charts, in the colour of its series. */
export function panel(series: number, title: string, subtitle: string, ...content: Html[]): Html {
  return html`\n<figure class="series-${series % SERIES}"><figcaption><b>${title}</b> <span>${subtitle}</span></figcaption>${content}</figure>`;
}

export function panels(content: Html[]): Html {
  return html`<div class="panels">${content}</div>`;
}

/** `most` is the value of a full bar. Panels that share it can be compared. */
export function bars(
  rows: { label: string; value: number; text?: string | undefined; faint?: boolean }[],
  most: number,
): Html {
  const drawn = rows.map(
    ({ label, value, text = number(value), faint }) =>
      html`<span class="label">${label}</span><span class="track"><i class="${faint ? "faint" : ""}" style="width:${share(value, most)}"></i></span><span class="value">${text}</span>`,
  );
  return html`<div class="bars">${drawn}</div>`;
}

export function histogram(bins: { label: string; value: number }[], most: number): Html {
  const drawn = bins.map(
    ({ label, value }) =>
      html`<div><span class="column"><em>${value ? number(value) : ""}</em><i style="height:${share(0.85 * value, most)}"></i></span><span class="label">${label}</span></div>`,
  );
  return html`<div class="histogram">${drawn}</div>`;
}

/** Rates from 0 to 1, each as a dot on its interval. */
export function intervals(
  rows: { label: string; text: string; rate: number | null; low: number; high: number }[],
): Html {
  const drawn = rows.map(({ label, text, rate, low, high }) => {
    const marks =
      rate === null
        ? null
        : html`<i class="faint" style="left:${share(low, 1)};width:${share(high - low, 1)}"></i><b style="left:${share(rate, 1)}"></b>`;
    return html`<span class="label">${label}</span><span class="track interval">${marks}</span><span class="value">${text}</span>`;
  });
  return html`<div class="bars">${drawn}<span></span><span class="axis"><span>0</span><span>50</span><span>100 %</span></span></div>`;
}

const NEAR = 0.06;

/** Pairs of rates, each as a numbered dot with its two intervals. A pair that lacks a rate is only in the legend. */
export function scatter(
  points: { label: string; series: number; x: Rate; y: Rate; hollow: boolean }[],
  titles: { x: string; y: string },
): Html {
  const at = (rate: number): string => share(rate, 1);
  const marks = points.map(({ series, x, y, hollow }, index) => {
    if (x.rate === null || y.rate === null) return null;
    const across = html`<i style="left:${at(x.low)};width:${at(x.high - x.low)};bottom:${at(y.rate)}"></i>`;
    const up = html`<i style="bottom:${at(y.low)};height:${at(y.high - y.low)};left:${at(x.rate)}"></i>`;
    // A dot that would cover earlier ones steps aside, towards the middle, and its lines still cross at its place.
    const isNear = (own: Rate, other: Rate): boolean => Math.abs((own.rate ?? 0) - (other.rate ?? 9)) < NEAR;
    const covered = points.slice(0, index).filter((other) => isNear(x, other.x) && isNear(y, other.y)).length;
    const place = `left:calc(${at(x.rate)} + ${covered * (x.rate > 0.5 ? -1.6 : 1.6)}rem);bottom:${at(y.rate)}`;
    const dot = html`<b class="dot ${hollow ? "hollow" : ""}" style="${place}">${index + 1}</b>`;
    return html`<span class="series-${series % SERIES}">${across}${up}${dot}</span>`;
  });
  const shown = ({ rate }: Rate): string => (rate === null ? "no data" : percent(rate));
  const legend = points.map(
    ({ label, series, x, y, hollow }, index) =>
      html`<li class="series-${series % SERIES}"><b class="dot ${hollow ? "hollow" : ""}">${index + 1}</b><span><b>${label}</b><br>false alarms ${shown(x)}, misses ${shown(y)}</span></li>`,
  );
  const side = html`<span class="side"><span>100 %</span><span>${titles.y}</span><span>0</span></span>`;
  const axis = html`<span class="axis"><span>0</span><span>${titles.x}</span><span>100 %</span></span>`;
  const frame = html`<div class="frame" aria-hidden="true">${side}<div class="plot">${marks}</div><span></span>${axis}</div>`;
  return html`<div class="scatter">${frame}<ol>${legend}</ol></div>`;
}

/** Each bin takes the items from its own start up to the next one's. */
export function binned<Item>(
  items: Item[],
  starts: [number, string][],
  measure: (item: Item) => number,
): { label: string; items: Item[] }[] {
  return starts.map(([start, label], index) => {
    const end = starts[index + 1]?.[0] ?? Number.POSITIVE_INFINITY;
    return { label, items: items.filter((item) => measure(item) >= start && measure(item) < end) };
  });
}

function share(value: number, most: number): string {
  return `${((100 * value) / (most || 1)).toFixed(1)}%`;
}
