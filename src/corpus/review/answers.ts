import { readFile } from "node:fs/promises";
import { languageName } from "../../format/export/facts.js";
import type { Candidate, Entry } from "../../format/schema.js";
import { readCandidates, type Version } from "../../format/version.js";
import type { Storage } from "../../rules/decide.js";
import { toExpression } from "../../rules/license/spdx.js";
import { readCsv } from "../../support/csv.js";
import { decode } from "../../support/decode.js";
import { UsageError } from "../../support/errors.js";
import { requireRegular } from "../../support/files.js";
import { DOUBTS } from "./doubts.js";
import { ANSWER_COLUMNS, SAMPLE } from "./sheet.js";

/** One row of a sheet that was filled in. What the reviewer left empty is absent. */
export interface Answer {
  item: Entry | Candidate;
  isSample: boolean;
  language?: string | undefined;
  storage?: Entry["storage"] | undefined;
  license?: string | undefined;
  reason?: string | undefined;
}

const MAX_SHEET_BYTES = 64 * 1024 * 1024;
const AGREES = /^(?:ok|yes|y|true|correct|same|✓)$/;
const NO_LANGUAGE = ["mixed", "other", "none"];

export async function readAnswers(path: string, version: Version): Promise<Answer[]> {
  const rows = await readRows(path);
  const items = new Map<string, Entry | Candidate>(version.manifest.entries.map((entry) => [entry.id, entry]));
  const wanted = new Set(rows.map(({ cell }) => cell("id").toLowerCase()).filter((id) => !items.has(id)));
  if (wanted.size > 0)
    for await (const each of readCandidates(version)) if (wanted.has(each.id)) items.set(each.id, each);

  const answers = new Map<string, Answer>();
  for (const { line, cell } of rows.filter((row) => ANSWER_COLUMNS.some(row.cell))) {
    const refuse = (problem: string): never => {
      throw new UsageError(`${path}, line ${line}: ${problem} Nothing was imported.`);
    };
    const answer = answerIn(cell, items.get(cell("id").toLowerCase()), version, refuse);
    const { item } = answer;
    const earlier = answers.get(item.id);
    if (earlier && JSON.stringify(earlier) !== JSON.stringify(answer))
      refuse(`${item.id} has another answer in an earlier row. Keep one of them.`);
    answers.set(item.id, answer);
  }
  if (answers.size === 0)
    throw new UsageError(`${path} has no answers. Put "ok" or the right value in your_language or your_storage.`);
  return [...answers.values()];
}

type Cell = (column: string) => string;
type Refuse = (problem: string) => never;

function answerIn(cell: Cell, item: Entry | Candidate | undefined, { manifest }: Version, refuse: Refuse): Answer {
  const blob = cell("blob").toLowerCase();
  if (!item || (/^[0-9a-f]{40,}$/.test(blob) && blob !== item.blob))
    return refuse(
      `${manifest.name} has no such text as "${cell("id")}". Give the version that the sheet was made from.`,
    );
  const why: string[] =
    cell("why")
      .normalize("NFKC")
      .toLowerCase()
      .match(/[a-z-]+/g) ?? [];
  const isSample = why.includes(SAMPLE);
  if (!isSample && !DOUBTS.some((doubt) => why.includes(doubt)))
    refuse(`"${cell("why")}" is not what the sheet had under why, so the row cannot be counted. Put that back.`);
  return { item, isSample, language: languageIn(cell, item, refuse), ...licenseIn(cell, item, refuse) };
}

async function readRows(path: string): Promise<{ line: number; cell: Cell }[]> {
  requireRegular(path, MAX_SHEET_BYTES);
  const bytes = await readFile(path);
  if (bytes.subarray(0, 2).toString() === "PK")
    throw new UsageError(`${path} is a workbook. Save it as CSV, and import that.`);
  const named = (title: string): string => title.replace(/[\s-]+/g, "_").replace("licence", "license");
  const needed = ["id", "why", "your_language"];
  const table = readCsv(decode(bytes).text, (cells) => needed.every((name) => cells.map(named).includes(name)));
  if (!table)
    throw new UsageError(`${path} is no review sheet: it needs a header row with the columns ${needed.join(", ")}.`);
  const header = table.header.map(named);
  const twice = ["id", ...ANSWER_COLUMNS].find((name) => header.indexOf(name) !== header.lastIndexOf(name));
  if (twice) throw new UsageError(`${path} has two columns named ${twice}. Keep one of them.`);
  return table.rows
    .filter(({ cells }) => cells[header.indexOf("id")]?.toLowerCase() !== "id")
    .map(({ line, cells }) => ({ line, cell: (name) => (cells[header.indexOf(name)] ?? "").replace(/^'/, "") }));
}

function languageIn(cell: Cell, item: Entry | Candidate, refuse: Refuse): string | undefined {
  const written = cell("your_language").toLowerCase();
  if (!written) return undefined;
  if (AGREES.test(written)) return item.language ?? "none";
  if (written === "no") refuse('"no" could be Norwegian or a denial. Write the right language\'s name or code.');
  if (NO_LANGUAGE.includes(written)) return written;
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  const known = codes.filter((code) => languageName(code) !== code && new Intl.Locale(code).language === code);
  return (
    known.find((code) => code === written.split(/[-_]/)[0] || languageName(code).toLowerCase() === written) ??
    refuse(`"${written}" is no language. Write ok, a code such as de, ${NO_LANGUAGE.join(", ")}.`)
  );
}

function licenseIn(
  cell: Cell,
  item: Entry | Candidate,
  refuse: Refuse,
): Pick<Answer, "storage" | "license" | "reason"> {
  const written = cell("your_storage").toLowerCase();
  const named = cell("your_license");
  if (!written) return named ? refuse("your_license needs copy or pointer in your_storage.") : {};
  if (!("storage" in item))
    return AGREES.test(written) ? {} : refuse("This file is no entry, so it has no licence decision to correct.");
  const storage = AGREES.test(written) ? item.storage : written;
  if (storage !== "copy" && storage !== "pointer")
    return refuse(`your_storage is ok, copy or pointer, not "${written}".`);
  return correctionIn(cell, item, storage, refuse);
}

function correctionIn(
  cell: Cell,
  item: Entry,
  storage: Storage,
  refuse: Refuse,
): Pick<Answer, "storage" | "license" | "reason"> {
  const named = cell("your_license");
  const reason = cell("your_reason");
  const license = named && !AGREES.test(named.toLowerCase()) ? toExpression(named) : (item.license.spdx ?? undefined);
  if (license === null) return refuse(`"${named}" is no SPDX id. Write one such as MIT or Apache-2.0.`);
  if (storage === item.storage && license === (item.license.spdx ?? undefined)) return { storage };
  if (storage === "copy" && !license) refuse("A copy needs its licence in your_license.");
  if (!reason) refuse("A corrected licence decision needs your_reason.");
  return { storage, license, reason };
}
