import { readFile } from "node:fs/promises";
import { readCsv } from "../../support/csv.js";
import { decode } from "../../support/decode.js";
import { UsageError } from "../../support/errors.js";
import { requireRegular } from "../../support/files.js";
import { ANSWER_COLUMNS, HEADER } from "./sheet.js";

/** One row of a sheet. `refuse` stops the import, and names the row's line. */
export interface Row {
  cell: (column: string) => string;
  refuse: (problem: string) => never;
}

const MAX_SHEET_BYTES = 64 * 1024 * 1024;
const NEEDED = ["id", "why", "your_language"];
/** A reviewer's own notes are theirs. Any other added column may be meant as an answer. */
const PRIVATE_COLUMN = /^(?:(?:my_|your_)?(?:notes?|comments?|remarks?)|unnamed.*|)$/;

/** A sheet is mostly ASCII, which is too little to tell one legacy encoding from another. These letters agree in all Latin ones. */
const UNCERTAIN_LETTER = /[^\0-\x7fäöüÄÖÜßé]/;
/** A spreadsheet writes question marks for the letters that its encoding lacks. */
const LOST_LETTERS = /(?<![\p{L}\d])\?{2,}|\ufffd/u;

export async function readRows(path: string): Promise<Row[]> {
  requireRegular(path, MAX_SHEET_BYTES);
  const bytes = await readFile(path);
  if (bytes.subarray(0, 2).toString() === "PK")
    throw new UsageError(`${path} is a workbook. Save it as CSV, and import that.`);
  const { text: content, warnings } = decode(bytes);
  const table = readCsv(content, (cells) => NEEDED.every((name) => cells.map(columnName).includes(name)));
  if (!table)
    throw new UsageError(`${path} is no review sheet: it needs a header row with the columns ${NEEDED.join(", ")}.`);
  const header = table.header.map(columnName);
  const twice = ["id", ...ANSWER_COLUMNS].find(
    (name) => name !== "your_exclude" && header.indexOf(name) !== header.lastIndexOf(name),
  );
  if (twice) throw new UsageError(`${path} has two columns named ${twice}. Keep one of them.`);
  const strange = header.filter((name) => !HEADER.includes(name) && !PRIVATE_COLUMN.test(name));
  const rows = table.rows.map(
    ({ line, cells }): Row => ({
      cell: (name) => (cells.find((text, at) => text && header[at] === name) ?? "").replace(/^'/, ""),
      refuse(problem) {
        throw new UsageError(`${path}, line ${line}: ${problem} Nothing was imported.`);
      },
    }),
  );
  const own = rows.filter(({ cell }) => cell("id").toLowerCase() !== "id");
  for (const { cell, refuse } of own) {
    const words = `${cell("your_reason")} ${cell("reviewer")}`;
    if (LOST_LETTERS.test(words) || (warnings.includes("legacy-encoding") && UNCERTAIN_LETTER.test(words)))
      refuse('The sheet was not saved as UTF-8, so its letters cannot be read with certainty. Save it as "CSV UTF-8".');
    const added = strange.find(cell);
    if (added)
      refuse(`The column "${added}" means nothing here. Answer in ${ANSWER_COLUMNS.join(", ")}, or call it notes.`);
  }
  return own;
}

function columnName(title: string): string {
  return title
    .replace(/[\s-]+/g, "_")
    .replace("licence", "license")
    .replace(/^exclude$/, "your_exclude")
    .replace("your_provenance", "your_credit");
}
