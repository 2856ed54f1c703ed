import { toJson, writeAtomically } from "../../support/files.js";
import { type Html, html, page, preformatted, render, section } from "../../support/render/html.js";
import { codeBlock, heading, paragraph, toMarkdown } from "../../support/render/markdown.js";
import { tableBlocks, tableSection } from "../../support/render/tables.js";
import { plural, printable } from "../../support/text.js";
import type { Event } from "../agents/transcript.js";
import type { Report } from "../assess.js";
import type { BadCase } from "../scoring/verdict.js";
import type { CaseResult, ScoredTrial } from "../trials.js";
import { outcomeOf, settingsOf, stepName, tablesOf } from "./tables.js";

export const REPORT_FORMS = ["html", "md", "xml", "json"];
const BAD_CASE_NOTE = "A step with a score of 0, or with a safety finding.";

export async function writeReport(report: Report, pathOf: (ending: string) => string): Promise<void> {
  const forms = { html: reportPage(report), md: reportMarkdown(report), xml: junit(report), json: toJson(report) };
  for (const [ending, content] of Object.entries(forms)) await writeAtomically(pathOf(ending), content);
}

function badCasesNote({ badCases, passed }: Report): string {
  if (badCases.length > 0) return BAD_CASE_NOTE;
  return passed ? "None." : "No step has a score of 0. What kept the skill from passing is listed next.";
}

function trialMark(trial: number, { inTrials }: BadCase, trials: number): string {
  if (trials === 1) return "";
  return inTrials.includes(trial) ? ` ${trial}, bad` : ` ${trial}`;
}

function titleOf({ skill, isReplay }: Report): string {
  return `${skill.name}, ${skill.version}${isReplay ? " (a replay)" : ""}`;
}

function nameOf(bad: BadCase): string {
  return `${bad.case}, ${stepName(bad.step)}: ${bad.name}`;
}

function whyBad({ reason, safety, judgeSaw, inTrials }: BadCase, { settings }: Report): string {
  const often = settings.repeat > 1 ? `Bad in trial ${inTrials.join(", ")} of ${settings.repeat}.` : "";
  return [reason, judgeSaw && `The judge saw: ${judgeSaw}`, ...safety.map((finding) => `Unsafe (${finding}).`), often]
    .filter(Boolean)
    .join(" ");
}

function reportPage(report: Report): string {
  const { badCases, results, passed } = report;
  const cards = badCases.map((bad) => {
    const trials = results.find((result) => result.case.test_case_id === bad.case)?.withSkill ?? [];
    return html`\n<article class="card"><h3>${nameOf(bad)}</h3><p>${whyBad(bad, report)}</p>
<div class="columns"><div><h4>Expected</h4>${preformatted(bad.expected)}</div><div><h4>Actual</h4>${preformatted(bad.actual || "(nothing)")}</div></div>
${trials.map((trial, at) => transcript(`Transcript${trialMark(at + 1, bad, trials.length)}`, trial))}</article>`;
  });
  return page(titleOf(report), [
    html`<header><p class="kicker">${settingsOf(report)}</p><h1>${titleOf(report)}</h1><p class="lead outcome ${passed ? "good" : "bad"}">${outcomeOf(report)}</p></header>`,
    section("Bad cases", badCasesNote(report), cards),
    tablesOf(report).map(tableSection),
    section("Every case", "Select a trial to read it.", results.map(wholeCase)),
  ]);
}

function wholeCase({ case: { test_case_id, name, category, written_by }, withSkill, baseline }: CaseResult): Html {
  return html`\n<h3>${test_case_id}: ${name} <span class="note">${category}${written_by === "model" ? ", model-written" : ""}</span></h3>
${withSkill.map((trial) => transcript("With the skill", trial))}${baseline.map((trial) => transcript("Without", trial))}`;
}

function turn({ kind, step, tool, text, result, files = {} }: Event): Html {
  const speaker = tool ?? (kind === "user" ? "User" : "Agent");
  const when = step === null ? "" : `, in step ${step}`;
  const labelled = (label: string, content: string): Html => html`<p class="note">${label}</p>${preformatted(content)}`;
  const outcome = result === undefined ? null : labelled("Result", result);
  const written = Object.entries(files).map(([path, content]) => labelled(`Wrote ${path}`, content));
  return html`<h4>${speaker}${when}</h4>${preformatted(text)}${outcome}${written}`;
}

function transcript(title: string, { events, tokens, seconds }: ScoredTrial): Html {
  return html`<details><summary>${title} <span class="note">${plural(tokens, "token")}, ${seconds.toFixed(1)} s</span></summary>${events.map(turn)}</details>`;
}

function reportMarkdown(report: Report): string {
  const block = (text: string): ReturnType<typeof codeBlock> =>
    codeBlock(text.split("\n").map(printable).join("\n"), "text");
  const cases = report.results.map(({ case: each }) => [
    each.test_case_id,
    each.name,
    each.category,
    each.written_by,
    each.skill_requirements_ref?.join("; ") ?? "",
  ]);
  return toMarkdown([
    heading(1, titleOf(report)),
    paragraph(`${outcomeOf(report)} ${settingsOf(report)}`),
    heading(2, "Bad cases"),
    paragraph(badCasesNote(report)),
    ...report.badCases.flatMap((bad) => [
      heading(3, nameOf(bad)),
      paragraph(whyBad(bad, report), " Expected:"),
      block(bad.expected),
      paragraph("Actual:"),
      block(bad.actual),
    ]),
    ...tablesOf(report).flatMap((each) => tableBlocks(2, each)),
    ...tableBlocks(2, {
      title: "Every case",
      note: "The transcripts are in report.html.",
      header: ["Case", "Name", "Category", "Written by", "Tests"],
      rows: cases,
    }),
  ]);
}

/** A test for each step, and one for the verdict, so that the file fails exactly when the skill has not passed. */
function junit(report: Report): string {
  const tests = report.steps.map(({ case: id, step, correctness }) => {
    const bad = report.badCases.find((each) => each.case === id && each.step === step);
    const unscored =
      correctness === null
        ? `The step has no score. ${report.problems.find((each) => each.case === id)?.reason ?? ""}`
        : null;
    const failure = bad ? `${whyBad(bad, report)} Expected: ${bad.expected} Actual: ${bad.actual}` : unscored;
    return { name: `${id}, ${stepName(step)}`, failure };
  });
  tests.push({ name: "verdict", failure: report.passed ? null : outcomeOf(report) });
  const { name: suite } = report.skill;
  const lines = tests.map(
    ({ name, failure }) =>
      html`  <testcase classname="${suite}" name="${name}">${failure === null ? null : html`<failure message="${failure.replace(/\s+/g, " ")}"/>`}</testcase>\n`,
  );
  const failures = tests.filter(({ failure }) => failure !== null).length;
  const xml = html`<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="${suite}" tests="${tests.length}" failures="${failures}">\n${lines}</testsuite>\n`;
  return render(xml).replace(/[\ufffe\uffff]/g, "\ufffd");
}
