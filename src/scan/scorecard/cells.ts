import { languageName } from "../../format/export/facts.js";
import type { Rate } from "../../support/statistics.js";
import { percent } from "../../support/text.js";
import { ALL } from "./metrics.js";
import type { EngineCard } from "./scorecard.js";

export function labelOf(language: string): string {
  return language === ALL ? "All" : languageName(language);
}

export function nameOf({ engine, isControl }: EngineCard): string {
  return isControl ? `${engine} (control)` : engine;
}

export function formatRate(shown: Rate | undefined): string {
  if (!shown || shown.rate === null) return "no data";
  const { count, total, rate, low, high } = shown;
  return `${percent(rate, 1)} (${count}/${total}; ${(100 * low).toFixed(1)}–${(100 * high).toFixed(1)})`;
}
