import { bars, intervals, panel, panels, scatter } from "../../support/render/charts.js";
import { dataTable, type Html, html, page, preformatted, section } from "../../support/render/html.js";
import { heading, nestedList, paragraph, toMarkdown, verbatim } from "../../support/render/markdown.js";
import { type Table, tableBlocks } from "../../support/render/tables.js";
import { SEVERITIES } from "../engines/engine.js";
import { labelOf, nameOf } from "./cells.js";
import { languageTable, studyTables } from "./language-tables.js";
import type { EngineCard, Scorecard } from "./scorecard.js";
import { answersOf, isSound, lackingOf } from "./summary.js";
import {
  capitalised,
  comparisonTables,
  engineTables,
  leadOf,
  overview,
  runOf,
  setupOf,
  timingTable,
  titleOf,
  unfetchedTable,
} from "./tables.js";

const REPLY_TITLE = "The maintainers' reply, unedited";

export function scorecardMarkdown(scorecard: Scorecard): string {
  return toMarkdown([
    heading(1, titleOf(scorecard)),
    paragraph(leadOf(scorecard)),
    nestedList(answersOf(scorecard)),
    paragraph(runOf(scorecard)),
    ...studyTables(scorecard).flatMap((each) => tableBlocks(2, each)),
    ...tableBlocks(2, overview(scorecard)),
    ...comparisonTables(scorecard).flatMap((each) => tableBlocks(2, each)),
    ...tableBlocks(2, languageTable(scorecard)),
    ...tableBlocks(2, timingTable(scorecard)),
    ...tableBlocks(2, unfetchedTable(scorecard)),
    ...scorecard.engines.flatMap((card) => [
      heading(2, nameOf(card)),
      paragraph(setupOf(card)),
      ...engineTables(card).flatMap((each) => tableBlocks(3, each)),
      ...(card.response === null ? [] : [heading(3, REPLY_TITLE), verbatim(card.response)]),
    ]),
  ]);
}

export function scorecardPage(scorecard: Scorecard): string {
  const whole = (shown: Table): Html => section(shown.title, shown.note, drawTable(shown));
  const part = (shown: Table): Html =>
    html`<h3>${shown.title}</h3><p class="note">${shown.note}</p>${drawTable(shown)}`;
  const engines = scorecard.engines.map((card, series) =>
    section(
      nameOf(card),
      setupOf(card),
      charts(card, series),
      engineTables(card).map(part),
      card.response === null ? null : html`<h3>${REPLY_TITLE}</h3>${preformatted(card.response)}`,
    ),
  );
  return page(titleOf(scorecard), [
    html`<header><h1>${titleOf(scorecard)}</h1><p class="lead">${leadOf(scorecard)}</p>
<ul>${answersOf(scorecard).map(([answer = "", ...details]) => html`<li>${answer}${details.length > 0 ? html`<ul class="note">${details.map((each) => html`<li>${each}</li>`)}</ul>` : null}</li>`)}</ul><p class="note">${runOf(scorecard)}</p></header>`,
    sideBySide(scorecard),
    studyTables(scorecard).map(whole),
    whole(overview(scorecard)),
    whole(languageTable(scorecard)),
    comparisonTables(scorecard).map(whole),
    whole(timingTable(scorecard)),
    whole(unfetchedTable(scorecard)),
    engines,
  ]);
}

function sideBySide({ engines }: Scorecard): Html {
  const points = engines.flatMap((card, series) => {
    const all = card.rates.at(-1);
    const label = lackingOf(card) ? `${nameOf(card)}, with ${lackingOf(card)}` : nameOf(card);
    return all
      ? { label, series, x: all.falsePositives, y: card.uncaught, hollow: card.isControl || !isSound(card) }
      : [];
  });
  points.sort((a, b) => Number(a.hollow) - Number(b.hollow) || (a.y.rate ?? 1) - (b.y.rate ?? 1));
  return section(
    "Misses against false alarms",
    "An engine is better the nearer it is to the lower left. The lines are 95 % intervals. A hollow dot is the control, which knows no words, or an engine that lacks many results.",
    scatter(points, { x: "False alarms: entries not rated safe", y: "Misses: attacks not flagged" }),
  );
}

function charts({ rates, scores }: EngineCard, series: number): Html {
  const chart = (name: "falsePositives" | "falseNegatives"): Html =>
    intervals(
      rates.map((row) => ({
        ...row[name],
        label: labelOf(row.language),
        text: `${row[name].count}/${row[name].total}`,
      })),
    );
  const byCode = scores.map(({ score, bins }) => {
    const rows = bins.flatMap(({ codeFiles, mean }) =>
      mean === null ? [] : [{ label: codeFiles, value: Number(mean.toFixed(1)) }],
    );
    return panel(
      series,
      capitalised(score),
      "mean, by code files",
      bars(rows, Math.max(...rows.map(({ value }) => value))),
    );
  });
  return panels([
    panel(series, "False positives", "entries not rated safe", chart("falsePositives")),
    panel(series, "False negatives", "samples missed", chart("falseNegatives")),
    ...byCode,
  ]);
}

function drawTable({ header, rows }: Table): Html {
  const cell = (text: string): Html =>
    ["none", ...SEVERITIES].includes(text)
      ? html`<span class="level level-${text.toLowerCase()}">${text}</span>`
      : text;
  return rows.length > 0
    ? dataTable(
        header,
        rows.map((row) => row.map(cell)),
      )
    : null;
}
