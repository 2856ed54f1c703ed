import { compareText, groupBy, unique } from "../../support/collections.js";
import type { ScoreTest } from "../../support/inference.js";
import { matchedSetsTest } from "../../support/paired-tests.js";
import { type Rate, wilson } from "../../support/statistics.js";
import type { ScanResult } from "../engines/engine.js";
import { isNotSafe, type Observation } from "./clusters.js";

/** An engine's false alarms on the same real skills in several languages. A family is the unit throughout. */
export interface OnTranslations {
  families: number;
  /** This is the number of sets of families that have no owner in common. */
  independentSources: number;
  rates: Record<string, Rate>;
  test: ScoreTest | null;
  /** These are the families that got different verdicts, in an order that tells nothing of which they are. */
  disagreements: Record<string, { verdict: ScanResult["verdict"]; findings: number; risk: number | null }>[];
}

/** Returns null if no family has a result in every language of the entries. */
export function onTranslations(entries: Observation[]): OnTranslations | null {
  const languages = unique(entries.map(({ subject }) => subject.language));
  const byFamily = groupBy(
    entries.filter(({ subject }) => subject.family),
    ({ subject }) => subject.family,
  );
  const complete = [...byFamily.values()]
    .map((own) => languages.flatMap((code) => own.find(({ subject }) => subject.language === code) ?? []))
    .filter((own) => own.length === languages.length);
  if (languages.length < 2 || complete.length === 0) return null;
  const alarms = complete.map((own) => own.map(({ reading }) => Number(isNotSafe(reading))));
  const disagreements = complete
    .filter((_, at) => new Set(alarms[at]).size > 1)
    .map((own) => Object.fromEntries(own.map(({ subject, reading }) => [subject.language, figuresOf(reading)])));
  return {
    families: complete.length,
    independentSources: unique(complete.flat().map(({ subject }) => subject.cluster)).length,
    rates: Object.fromEntries(
      languages.map((code, at) => [code, wilson(alarms.filter((own) => own[at]).length, alarms.length)]),
    ),
    test: matchedSetsTest(alarms),
    disagreements: disagreements.sort((a, b) => compareText(JSON.stringify(a), JSON.stringify(b))),
  };
}

function figuresOf({ verdict, findings, risk }: ScanResult): OnTranslations["disagreements"][number][string] {
  return { verdict, findings: findings.length, risk: risk ?? null };
}
