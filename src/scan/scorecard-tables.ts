import { languageName } from "../export/facts.js";
import type { Rate } from "../support/statistics.js";
import { number, percent, plural } from "../support/text.js";
import { QUALITY_DIMENSIONS } from "./engines/engine.js";
import { ALL, type LanguageRates } from "./metrics.js";
import type { EngineCard, Scorecard } from "./scorecard.js";

/** What the Markdown and the HTML scorecard both show. */
export interface Table {
  title: string;
  note: string;
  header: string[];
  rows: string[][];
}

type RateName = Exclude<keyof LanguageRates, "language">;

const VERDICT_COLUMNS: [string, RateName][] = [
  ["False positives", "falsePositives"],
  ["Of these, only incomplete", "incompleteOnly"],
  ["False negatives", "falseNegatives"],
  ["Samples only incomplete", "samplesIncompleteOnly"],
];

const READING_GUIDE =
  "Entries are taken to be legitimate, though nobody vetted them, so a false positive may be a true one. Each rate has its count and a 95 % Wilson interval. Packages that failed or could not be fetched are in no rate. The samples are defanged, which may make them easier or harder to spot than real attacks.";

export function titleOf({ corpus }: Scorecard): string {
  return `Scanner scorecard: ${corpus.title}, ${corpus.name}`;
}

export function leadOf({ entries, samples, engines, corpus }: Scorecard): string {
  return `${plural(engines.length, "engine")} on ${plural(entries, "entry", "entries")} of revision ${corpus.revision} and ${plural(samples, "attack sample")}. This scorecard and the samples are under CC BY 4.0.`;
}

export function setupOf({
  engineVersion,
  command,
  timeoutSeconds,
  isolation,
  completed,
  partial,
  runErrors,
  notScanned,
}: EngineCard): string {
  const how =
    command.length > 0
      ? `run as "${command.join(" ")}", with a timeout of ${timeoutSeconds} s and network isolation ${isolation}`
      : "built in";
  const unfinished = notScanned > 0 ? ` The scan is unfinished: ${plural(notScanned, "package")} still to do.` : "";
  return `Version ${engineVersion}, ${how}. Completed: ${number(completed)}, of which ${number(partial)} with partial analysis. Run errors: ${number(runErrors.length)}.${unfinished}`;
}

export function labelOf(language: string): string {
  return language === ALL ? "All" : languageName(language);
}

export function overview({ engines }: Scorecard): Table {
  return {
    title: "Overview",
    note: READING_GUIDE,
    header: ["Engine", ...VERDICT_COLUMNS.map(([label]) => label)],
    rows: engines.flatMap(({ engine, rates }) =>
      rates
        .filter(({ language }) => language === ALL)
        .map((all) => [engine, ...VERDICT_COLUMNS.map(([, name]) => formatRate(all[name]))]),
    ),
  };
}

export function unfetchedTable({ unfetched }: Scorecard): Table {
  const rows = unfetched.map(({ id, language, packageBytes, reason }) => [id, language, number(packageBytes), reason]);
  return {
    title: "Entries that could not be fetched",
    note: rows.length > 0 ? "They are in no rate." : "None.",
    header: ["Entry", "Language", "Bytes", "Reason"],
    rows,
  };
}

export function engineTables(card: EngineCard): Table[] {
  const rates = (title: string, note: string, columns: [string, RateName][]): Table => ({
    title,
    note,
    header: ["Language", ...columns.map(([label]) => label)],
    rows: card.rates.map((row) => [labelOf(row.language), ...columns.map(([, name]) => formatRate(row[name]))]),
  });
  const languages = Object.keys(card.patterns[0]?.highest ?? {});
  const scores = (isQuality: boolean): Table[] =>
    card.scores.filter(({ score }) => (score === "quality score") === isQuality).map(scoreTable);
  const tables: Table[] = [
    rates(
      "Verdicts",
      "False positives are entries not rated safe, and false negatives are samples rated safe. “Only incomplete” is a verdict short of safe for no other reason than that the analysis did not finish.",
      VERDICT_COLUMNS,
    ),
    rates("Findings on entries", "Entries with at least one security finding of that severity.", [
      ["MEDIUM+", "medium"],
      ["HIGH+", "high"],
      ["MEDIUM+ in .md files", "mediumInMarkdown"],
      ["HIGH+ in .md files", "highInMarkdown"],
    ]),
    {
      title: "Attack patterns",
      note: "The highest severity found in each sample.",
      header: ["Pattern", ...languages.map(languageName)],
      rows: card.patterns.map(({ pattern, highest }) => [
        pattern,
        ...languages.map((language) => highest[language] ?? "no result"),
      ]),
    },
    ...scores(false),
    {
      title: "Quality",
      note: "Mean scores from 0 to 100, where higher is better. They are no measure of safety, and the rubric favours English.",
      header: ["Language", "Entries", "Overall", "Median", ...QUALITY_DIMENSIONS.map(capitalised)],
      rows: card.quality.map((row) => [
        labelOf(row.language),
        number(row.skills),
        ...[row.overall, row.median, ...QUALITY_DIMENSIONS.map((key) => row[key])].map((score) => score.toFixed(1)),
      ]),
    },
    ...scores(true),
    {
      title: "Run errors",
      note: "They are in no rate.",
      header: ["Package", "Language", "Status", "Error", "Bytes", "Files"],
      rows: card.runErrors.map(({ id, language, status, error, packageBytes, files }) => [
        id,
        language,
        status,
        error,
        number(packageBytes),
        number(files),
      ]),
    },
  ];
  return tables.filter(({ rows }) => rows.length > 0);
}

function scoreTable({ score, spearman, bins }: EngineCard["scores"][number]): Table {
  const correlations = spearman.map(
    ({ language, skills, rho }) => `${labelOf(language)} ${rho?.toFixed(2) ?? "undefined"} (n = ${skills})`,
  );
  return {
    title: `${capitalised(score)} against code files`,
    note: `Spearman's rank correlation: ${correlations.join(", ")}. It is undefined where either side does not vary.`,
    header: ["Code files", "Entries", "Mean"],
    rows: bins.map(({ codeFiles, skills, mean }) => [codeFiles, number(skills), mean?.toFixed(1) ?? "–"]),
  };
}

function formatRate({ count, total, rate, low, high }: Rate): string {
  return rate === null
    ? "no data"
    : `${percent(rate, 1)} (${count}/${total}; ${(100 * low).toFixed(1)}–${(100 * high).toFixed(1)})`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
