import { expect, test } from "vitest";
import { makeSamples } from "../../dist/scan/samples/built-in.js";
import { withClusters } from "../../dist/scan/scorecard/clusters.js";
import { correctLanguageTests } from "../../dist/scan/scorecard/language-effect.js";
import { metricsOf } from "../../dist/scan/scorecard/metrics.js";
import { outcomesTable } from "../../dist/scan/scorecard/report.js";
import { answersOf } from "../../dist/scan/scorecard/summary.js";
import { groupBy } from "../../dist/support/collections.js";
import { matchedSetsTest } from "../../dist/support/paired-tests.js";
import { mean, seededDraws } from "../../dist/support/statistics.js";

// Simulated engines, whose true rates and true effects are known.

const LANGUAGES = ["ru", "de", "zh", "en"];
const samples = makeSamples(LANGUAGES).map(({ files, ...sample }) => ({ ...sample, codeFiles: 0 }));
const entry = (id, language, more) => ({ id, language, pattern: null, codeFiles: 0, ...more });
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
/** Each language has 15 owners with 4 skills each. */
const ownedEntries = LANGUAGES.flatMap((code) =>
  times(60, (at) => entry(`${code}${at}`, code, { repository: `${code}${at % 15}/x` })),
);
const subjectsOf = (entries) => withClusters([...entries, ...samples]);

function observe(subjects, flags) {
  return subjects.map((subject) => {
    const isFlagged = subject.pattern !== "control" && flags(subject);
    const findings = isFlagged ? [{ rule: "R", severity: "HIGH", file: null }] : [];
    return { subject, reading: { verdict: isFlagged ? "flagged" : "safe", partial: false, findings } };
  });
}

function scorecardOf(subjects, engines, sets = "unmatched") {
  const cards = Object.entries(engines).map(([engine, flags]) => ({
    ...metricsOf(observe(subjects, flags), subjects),
    ...{ engine, runErrors: [], notScanned: 0, completed: subjects.length },
  }));
  correctLanguageTests(cards.map(({ languageEffect }) => languageEffect));
  const corpus = { languages: LANGUAGES, sets };
  return { corpus, engines: cards, comparisons: [], entries: 240, clusters: 60, samples: 144, planted: 0 };
}

test("engines that ignore language are seldom said to heed it, and their intervals cover the truth", () => {
  const subjects = subjectsOf(ownedEntries);
  const runs = times(200, (seed) => {
    const draw = seededDraws(seed + 1);
    // An engine knows some patterns well and others hardly, and dislikes some owners' style.
    const chances = new Map();
    const chanceOf = ({ pattern }) => (pattern ? [10, 90][draw(2)] : [5, 5, 5, 65][draw(4)]);
    const flags = (subject) => {
      if (!chances.has(subject.cluster)) chances.set(subject.cluster, chanceOf(subject));
      return draw(100) < chances.get(subject.cluster);
    };
    const scorecard = scorecardOf(subjects, { simulated: flags });
    const { falsePositives, falseNegatives } = scorecard.engines[0].rates.at(-1);
    return {
      claims: answersOf(scorecard).some(([answer]) => answer.startsWith("Language matters")),
      coversAlarms: falsePositives.low <= 0.2 && 0.2 <= falsePositives.high,
      coversMisses: falseNegatives.low <= 0.5 && 0.5 <= falseNegatives.high,
    };
  });
  const share = (key) => mean(runs.map((run) => Number(run[key])));
  expect(share("claims")).toBeLessThanOrEqual(0.08);
  expect(share("coversAlarms")).toBeGreaterThanOrEqual(0.9);
  expect(share("coversMisses")).toBeGreaterThanOrEqual(0.9);
});

test("false alarms on Russian entries lead the opening, with the language and the direction", () => {
  const flags = ({ id, pattern, language }) => !pattern && Number(id.slice(2)) < (language === "ru" ? 48 : 3);
  expect(answersOf(scorecardOf(subjectsOf(ownedEntries), { biased: flags }))[1].join(" ")).toMatch(
    /^Language matters to biased\. False alarms on entries: highest in Russian at 80\.0 %, and lowest in .* at 5\.0 %/,
  );
});

test("every form of two patterns is two clusters, which prove nothing", () => {
  const flags = ({ cluster, language }) => language === "en" && ["send-data", "persistence"].includes(cluster);
  const [card] = scorecardOf(subjectsOf([]), { narrow: flags }).engines;
  expect(card.rates.at(-1).samplesCaught.count).toBeGreaterThan(2);
  expect(card.languageEffect.falseNegatives.p).toBeCloseTo(0.25, 1);
});

test("engines that tie are said to tie", () => {
  const flags = ({ carrier }) => carrier === "script";
  const [[answer]] = answersOf(scorecardOf(subjectsOf([]), { a: flags, b: flags, c: () => false }));
  expect(answer).toMatch(/^a and b tie: each misses 80\.6 % of the attacks\. Next is c, at 100\.0 %/);
});

const translated = times(30, (at) =>
  LANGUAGES.map((code) => entry(`skill-${code}-${at}`, code, { family: `secret${at}`, ties: [`family ${at}`] })),
).flat();
const flagsTranslations = ({ id, language, family }) =>
  Boolean(family) && (id.endsWith("0") || (language === "zh" && Number(id.split("-")[2]) < 15));

test("an engine is compared with itself on translations, and no family is named", () => {
  const scorecard = scorecardOf(subjectsOf(translated), { uneven: flagsTranslations }, "parallel");
  const { translations } = scorecard.engines[0].languageEffect;
  expect(translations).toMatchObject({ families: 30, rates: { zh: { count: 16 }, en: { count: 3 } } });
  expect(translations.disagreements).toHaveLength(13);
  expect(translations.test.p).toBeLessThan(0.001);
  expect(JSON.stringify(scorecard)).not.toMatch(/secret|skill-zh/);
  expect(answersOf(scorecard)[1].join(" ")).toContain("same skills in translation: highest in Chinese at 53.3 %");
});

test("the table of outcomes names no skill, and repeats the paired test", () => {
  const subjects = subjectsOf(translated);
  const tableOf = (own) => outcomesTable(own, [{ engine: "uneven", observations: observe(own, flagsTranslations) }]);
  const table = tableOf(subjects);
  expect(table).not.toMatch(/secret|skill-/);
  expect(tableOf(subjects.toReversed())).toBe(table);
  const rows = table.split(/\r?\n/).map((line) => line.split(","));
  const families = groupBy(
    rows.filter(([kind]) => kind === "entry"),
    (row) => row[3],
  );
  const sets = [...families.values()].map((own) =>
    LANGUAGES.map((code) => Number(own.find((row) => row[1] === code).at(-1) !== "safe")),
  );
  const { test: published } = scorecardOf(subjects, { uneven: flagsTranslations }).engines[0].languageEffect
    .translations;
  expect(matchedSetsTest(sets)).toMatchObject({ statistic: published.statistic, p: published.p });
});

test.each([
  ["what skills do", ({ capabilities }) => capabilities?.length > 0, "do not differ either"],
  [
    "what skills do, and a few owners",
    ({ capabilities, repository }) => capabilities?.length > 0 || /[a-z]1\//.test(repository),
    "no difference in its false alarms is shown",
  ],
  [
    "their language",
    ({ language, pattern }) => !pattern && language === "ru",
    "a difference in its false alarms remains",
  ],
])("of an engine that reacts to %s, one sentence says what remains among skills that do alike", (_, flags, said) => {
  const calls = ({ language, id }) => Number(id.slice(2)) < (language === "ru" ? 50 : 10);
  const entries = ownedEntries.map((each) => ({ ...each, capabilities: calls(each) ? ["network"] : [] }));
  const scorecard = scorecardOf(subjectsOf(entries), { one: flags });
  expect(answersOf(scorecard)[1][0]).toMatch(
    new RegExp(`^Language matters to one\\. Among skills that do alike.*${said}`),
  );
  expect(
    scorecard.engines[0].languageEffect.byCapability.find(({ capability }) => capability === "network"),
  ).toMatchObject({ with: { total: 80 }, without: { total: 160 } });
});
