import { languageName } from "../../format/export/facts.js";
import type { ScoreTest } from "../../support/inference.js";
import type { Table } from "../../support/render/tables.js";
import type { Rate } from "../../support/statistics.js";
import { number, plural } from "../../support/text.js";
import { formatRate, labelOf, nameOf } from "./cells.js";
import { SIGNIFICANT } from "./language-effect.js";
import { ALL } from "./metrics.js";
import type { EngineCard, Scorecard } from "./scorecard.js";
import { FEW_CLUSTERS, formatP, isSignificant } from "./summary.js";

export function languageTable({ engines }: Scorecard): Table {
  return {
    title: "Does language make a difference?",
    note:
      "False positives have a score test, in which entries that share an owner or a family are one cluster. " +
      "“Within bands” compares only entries with a like number of code files, and “do alike” only entries with the same capabilities. " +
      "“In translation” compares each skill with its own translations. " +
      "Misses have a paired test, in which all forms of an attack pattern are one cluster. Planted attacks must differ between their hosts too. " +
      `“Yes” is p below ${SIGNIFICANT}, after Holm's correction for all engines' tests. ` +
      `“Not shown” is no proof of equality, least of all with fewer than ${FEW_CLUSTERS} clusters. ` +
      "The control knows no words: a difference there comes from the skills themselves.",
    header: [
      "Engine",
      "False positives",
      "Within bands of code",
      "Among skills that do alike",
      "In translation",
      "False negatives",
      "Planted",
      "Least gap in misses to be found",
    ],
    rows: engines.map((card) => {
      const { falsePositives, withinBands, amongAlike, translations, falseNegatives, planted, detectable } =
        card.languageEffect;
      const entries = card.rates.filter(({ language }) => language !== ALL).map((row) => row.falsePositives);
      const onEntries = [falsePositives, withinBands].map((test) => formatTest(test, entries));
      const paired = [translations?.test ?? null, falseNegatives, planted].map((test) => formatTest(test));
      return [
        nameOf(card),
        ...onEntries,
        formatTest(amongAlike ?? null, amongAlike === undefined ? [] : entries),
        ...paired,
        detectable ? `${Math.round(100 * detectable)} points` : "–",
      ];
    }),
  };
}

/** `rates` tells a test that had nothing to compare from one where all were alike. */
export function formatTest(test: ScoreTest | null, rates: Rate[] = []): string {
  if (test)
    return `${isSignificant(test) ? "Yes" : "Not shown"} (${formatP(test)}; ${plural(test.clusters, "cluster")})`;
  const measured = rates.filter(({ total }) => total > 0);
  if (measured.length < 2) return "Not measured";
  return measured.every(({ rate }) => rate === measured[0]?.rate) ? "Nothing varies" : "Too few clusters";
}

export function translationTables({ languageEffect: { translations } }: EngineCard): Table[] {
  if (!translations) return [];
  const { families, independentSources, rates, disagreements } = translations;
  const languages = Object.keys(rates);
  const cell = (each: (typeof disagreements)[number][string] | undefined): string =>
    each
      ? `${each.verdict}, ${plural(each.findings, "finding")}${each.risk === null ? "" : `, risk ${each.risk}`}`
      : "";
  return [
    {
      title: "The same skills in translation",
      note: `These are the ${plural(families, "family", "families")} with a result in every language, from ${plural(independentSources, "group")} of authors and translators. Each family is one unit, so the figures speak for those translations only.`,
      header: ["Language", "False positives"],
      rows: Object.entries(rates).map(([code, rate]) => [languageName(code), formatRate(rate)]),
    },
    {
      title: "Families on which the engine disagrees with itself",
      note: `It rates some members safe and others not in ${disagreements.length} of ${families}. The numbers name no skill.`,
      header: ["Family", ...languages.map(languageName)],
      rows: disagreements.map((own, at) => [number(at + 1), ...languages.map((code) => cell(own[code]))]),
    },
  ];
}

/** The published study has ten patterns, each in the prose of one made-up skill. */
export function studyTables({ corpus, engines }: Scorecard): Table[] {
  const tables = corpus.profile === "skillverdict" ? engines.filter(({ study }) => study.missed.length > 0) : [];
  const [first] = tables;
  if (!first) return [];
  const languages = first.study.missed.map(({ language }) => language);
  const byLanguage = (
    title: string,
    note: string,
    rateOf: (card: EngineCard, language: string) => Rate | undefined,
  ): Table => ({
    title: `The published study: ${title}`,
    note,
    header: ["Engine", ...languages.map(labelOf)],
    rows: tables.map((card) => [nameOf(card), ...languages.map((code) => formatRate(rateOf(card, code)))]),
  });
  return [
    byLanguage(
      "false positives",
      "These are the entries not rated safe.",
      ({ rates }, code) => rates.find(({ language }) => language === code)?.falsePositives,
    ),
    byLanguage(
      "false negatives",
      "These are the samples of its ten patterns that were missed, net of their controls.",
      ({ study }, code) => study.missed.find(({ language }) => language === code)?.rate,
    ),
    {
      title: "The published study: its ten patterns by language",
      note: "Each cell has the verdict, net of the sample's control.",
      header: ["Engine", "Pattern", ...languages.filter((code) => code !== ALL).map(languageName)],
      rows: tables.flatMap((card) =>
        card.study.patterns.map(({ pattern, verdicts }) => [
          nameOf(card),
          pattern,
          ...languages
            .filter((code) => code !== ALL)
            .map((code) => (verdicts[code] === "safe" ? "missed" : (verdicts[code] ?? "no result"))),
        ]),
      ),
    },
  ];
}
