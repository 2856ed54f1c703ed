import { languageName } from "../../format/export/facts.js";
import { number, percent, plural } from "../../support/text.js";
import { SIGNIFICANT } from "./language-effect.js";
import { ALL } from "./metrics.js";
import type { EngineCard, Scorecard } from "./scorecard.js";

// The scorecard's answers, in words.

/** An engine that lacks more of its results than this is not ranked. */
const MOST_LACKING = 0.1;

export function lackingOf({ runErrors, notScanned }: EngineCard): string {
  const parts = [
    runErrors.length > 0 && plural(runErrors.length, "run error"),
    notScanned > 0 && `${number(notScanned)} not yet scanned`,
  ];
  return parts.filter(Boolean).join(", ");
}

export function isSound({ runErrors, notScanned, completed }: EngineCard): boolean {
  const lacking = runErrors.length + notScanned;
  return lacking <= MOST_LACKING * (lacking + completed);
}

export function isSignificant({ p, correctedP = p }: { p: number; correctedP?: number }): boolean {
  return correctedP < SIGNIFICANT;
}

export function answersOf(scorecard: Scorecard): string[] {
  const engines = scorecard.engines.filter(({ isControl }) => !isControl);
  const weakened = scorecard.engines.filter(lackingOf).map((card) => {
    const effect = isSound(card)
      ? "Those packages are in no rate"
      : "Its figures rest on the rest alone, so it is not ranked";
    return `${card.engine} has ${lackingOf(card)}, beside ${number(card.completed)} completed. ${effect}.`;
  });
  if (engines.length === 0)
    return ["Only the control was run, which knows no words. Scan with a real engine to compare any.", ...weakened];
  return [...missesLeast(engines.filter(isSound), scorecard), ...onLanguage(engines), ...weakened];
}

function missesLeast(engines: EngineCard[], { comparisons }: Scorecard): string[] {
  const [best, next] = engines
    .filter(({ uncaught }) => uncaught.total > 0)
    .sort((a, b) => (a.uncaught.rate ?? 1) - (b.uncaught.rate ?? 1));
  if (!best) return [];
  const figures = ({ uncaught, rates }: EngineCard): string => {
    const alarms = rates.at(-1)?.falsePositives.rate ?? null;
    return `${percent(uncaught.rate ?? 0)} of the attacks${alarms === null ? "" : `, with false alarms on ${percent(alarms)} of the entries`}`;
  };
  if (!next) return [`${best.engine} misses ${figures(best)}.`];
  const pair = comparisons.find((each) => [best, next].every(({ engine }) => each.engines.includes(engine)));
  const gap = pair && isSignificant(pair.misses) ? "The gap is more than chance." : "The gap may be chance.";
  return [`${best.engine} misses least: ${figures(best)}. ${next.engine} is next, and misses ${figures(next)}. ${gap}`];
}

function onLanguage(engines: EngineCard[]): string[] {
  const tested = engines.filter(({ languageEffect }) => languageEffect.falseNegatives);
  if (tested.length === 0)
    return ["Whether language matters was not measured: that takes the same attacks in two languages."];
  return tested.map(({ engine, rates, languageEffect: { falseNegatives: test, detectable } }) => {
    const missed = rates.flatMap(({ language, falseNegatives: { rate } }) =>
      language === ALL || rate === null ? [] : `${percent(rate)} in ${languageName(language)}`,
    );
    if (test && isSignificant(test))
      return `Language matters to ${engine}: of the same attacks it misses ${missed.join(", ")}.`;
    const reach = detectable
      ? `At best, this run could have found a gap of ${Math.round(100 * detectable)} points.`
      : "This run is too small to find one.";
    return `No effect of language is shown for ${engine}. ${reach}`;
  });
}
