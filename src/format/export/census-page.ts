import { bars, histogram, panel, panels } from "../../support/render/charts.js";
import { dataTable, type Html, headline, html, page, section } from "../../support/render/html.js";
import { number, percent, plural } from "../../support/text.js";
import type { Census, Figures } from "../census.js";
import { describeOutcome } from "../reasons.js";
import { censusCompleteness, GITSKILLS_CREDIT, languageName } from "./facts.js";

import { FAMILIES_NOTE } from "./families.js";

const LANGUAGES_CHARTED = 12;
const LANGUAGES_IN_DETAIL = 6;

export function censusPage(census: Census): string {
  const languages = Object.entries(census.languages);
  const charted = languages.slice(0, LANGUAGES_CHARTED);
  const compare = (
    series: number,
    title: string,
    subtitle: string,
    of: (figures: Figures) => number,
    most: number,
  ): Html =>
    panel(
      series,
      title,
      subtitle,
      bars(
        charted.map(([code, figures]) => ({
          label: languageName(code),
          value: of(figures),
          text: most === 100 ? percent(of(figures) / 100) : undefined,
        })),
        most,
      ),
    );
  const mostFiles = languages[0]?.[1].files ?? 0;
  const reasons = Object.entries(census.ineligible);
  return page("A census of agent skills", [
    html`<header><p class="kicker">${census.createdAt.slice(0, 10)}</p><h1>A census of agent skills</h1>
<p class="lead">${censusCompleteness(census)} ${census.sources.includes("table") ? GITSKILLS_CREDIT : ""}</p>${headline(
      [
        [census.files, "files"],
        [census.distinct, "distinct texts"],
        [census.groups, "groups"],
        [census.originals, "originals"],
        [census.owners, "owners"],
        [census.eligible, "eligible"],
        [census.unread, "unread"],
      ],
    )}</header>`,
    section(
      "Languages",
      "A group is a text with all its exact and near duplicates. It is an original unless it was copied, revised or translated from a skill of another owner.",
      panels([
        compare(0, "Files", "by language", ({ files }) => files, mostFiles),
        compare(1, "Groups", "by language", ({ groups }) => groups, mostFiles),
        compare(2, "Originals", "by language", ({ originals }) => originals, mostFiles),
      ]),
    ),
    section(
      "Duplicates and owners",
      `${percent(census.duplicateShare)} of all files repeat another, and the ten largest owners hold ${percent(census.concentration.top10)}.`,
      panels([
        compare(2, "Duplicates", "% of files", ({ duplicateShare }) => 100 * duplicateShare, 100),
        compare(3, "The ten largest owners", "% of files", ({ concentration }) => 100 * concentration.top10, 100),
      ]),
    ),
    section(
      "Translations and templates",
      FAMILIES_NOTE,
      panels([
        compare(4, "Translations", "% of files", ({ translations, files }) => (100 * translations) / files, 100),
        compare(5, "From a template", "% of files", ({ fromTemplates, files }) => (100 * fromTemplates) / files, 100),
      ]),
    ),
    section(
      "Size of SKILL.md",
      "Files by size in kB. Each chart has a scale of its own.",
      panels(
        languages
          .filter(([, { sizes }]) => sizes.total > 0)
          .slice(0, LANGUAGES_IN_DETAIL)
          .map(sizeChart),
      ),
    ),
    section(
      "Why files are not eligible",
      `${plural(census.files - census.eligible, "file")}, each by the first rule that it breaks.`,
      dataTable(
        ["Reason", "Files", "Meaning"],
        reasons.map(([outcome, count]) => [outcome, number(count), describeOutcome({ outcome })]),
      ),
    ),
    section(
      "Every language",
      "Labels outside the corpus's own languages are a best guess. A Gini coefficient of 0 means that all owners hold equally many files.",
      dataTable(
        ["Language", "Files", "Distinct", "Groups", "Originals", "Owners", "Gini", "Median bytes", "Eligible"],
        languages.map(([code, each]) => [
          languageName(code),
          ...[each.files, each.distinct, each.groups, each.originals, each.owners].map(number),
          each.concentration.gini.toFixed(2),
          ...[each.sizes.median, each.eligible].map(number),
        ]),
      ),
    ),
  ]);
}

function sizeChart([code, { sizes }]: [string, Figures], series: number): Html {
  const bins = sizes.bins.map(({ from, files }) => ({ label: `${from / 1000}+`, value: files }));
  return panel(
    series,
    languageName(code),
    `median ${(sizes.median / 1000).toFixed(1)} kB`,
    histogram(bins, Math.max(...bins.map(({ value }) => value))),
  );
}
