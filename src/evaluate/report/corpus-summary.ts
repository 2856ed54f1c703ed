import { join } from "node:path";
import { languageName } from "../../format/export/facts.js";
import { toJson, writeAtomically } from "../../support/files.js";
import { html, page } from "../../support/render/html.js";
import { type Table, tableSection } from "../../support/render/tables.js";
import type { Summary } from "../corpus.js";
import { formatLift } from "./tables.js";

export function summaryTable({ languages, liftIs, tasks }: Summary): Table {
  const source = tasks ? ` The tasks are “${tasks.name}”, from ${tasks.source}, under ${tasks.license}.` : "";
  const caution =
    liftIs === "self-reported" ? " Each skill met other cases, so no skill can be ranked against another." : "";
  return {
    title: "By language",
    note: `Lift is ${liftIs}.${source}${caution} The structure level goes by words, in English, German, Russian and Chinese only.`,
    header: ["Language", "Entries", "High", "Medium", "Low", "Run", "Passed", "Lift"],
    rows: languages.map(({ language, entries, levels, run, passed, lift }) => [
      languageName(language),
      ...[entries, levels.high, levels.medium, levels.low, run, passed].map(String),
      formatLift(lift),
    ]),
  };
}

/** It names no entry, so it can be published. */
export async function writeSummary(out: string, summary: Summary): Promise<string[]> {
  const title = `Evaluation: ${summary.corpus}`;
  const files = {
    [join(out, "summary.html")]: page(title, [html`<h1>${title}</h1>`, tableSection(summaryTable(summary))]),
    [join(out, "summary.json")]: toJson(summary),
  };
  for (const [path, content] of Object.entries(files)) await writeAtomically(path, content);
  return Object.keys(files);
}
