import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readRecord } from "../../format/reviews/record.js";
import { isDisputed } from "../../format/reviews/verdicts.js";
import { REVIEWERS, type Review } from "../../format/schema.js";
import { loadLanguages } from "../../format/settings/languages.js";
import { readVersion } from "../../format/version.js";
import { requireTarget } from "../../rules/target.js";
import { UsageError } from "../../support/errors.js";
import { readText, writeAtomically } from "../../support/files.js";
import type { RunOptions } from "../../support/progress.js";
import { resolveSkillName } from "../find-target.js";
import { type Imported, importSheets, openVerdicts } from "./import.js";
import { makeSheet } from "./sheet.js";

export interface ReviewOptions extends RunOptions {
  /** Writes a sheet here. */
  out?: string | undefined;
  /** Entries of each language, and cases of each kind of doubt. */
  size?: number | undefined;
  seed?: number | undefined;
  /** The sheet holds the entries that these name, and no sample. */
  entry?: string[] | undefined;
  /** The sheets are the curator's, and settle disputes. */
  resolve?: boolean | undefined;
  /** Adds these sheets to the record of reviews. */
  import?: string[] | undefined;
  by?: Review["by"] | undefined;
  /** Who or which model, in words for the datasheet. */
  reviewer?: string | undefined;
  /** The corpus whose record gets the judgements. The default is the folder that the version lies in. */
  dir?: string | undefined;
}

export type ReviewResult = { sheet: string; sampled: number; doubtful: number } | Imported;

const DEFAULT_SIZE = 25;

/** Writes a sheet for checking a version's labels, or reads sheets back into the record of reviews. */
export async function review(path: string, options: ReviewOptions): Promise<ReviewResult> {
  const { out, import: sheets = [], size = DEFAULT_SIZE, seed = 0, by = "unstated" } = options;
  if ((out === undefined) === (sheets.length === 0))
    throw new UsageError("Give --out to write a sheet, or --import to read one back.");

  if (!REVIEWERS.includes(by)) throw new UsageError(`A review is by people or a model, not by "${by}".`);
  const version = await readVersion(path);
  const dir = options.dir ?? dirname(resolve(version.folder));
  if (out === undefined) return importSheets(version, sheets, { ...options, dir, by });

  const { languages } = loadLanguages(dir, version.manifest.settings.languages);
  const rules = version.manifest.settings.languages.flatMap((code) => languages.get(code)?.rule ?? []);
  const record = await readRecord(dir);
  const disputes = openVerdicts(record, version, dir).filter(isDisputed);
  const named = await Promise.all(
    (options.entry ?? []).map((each) => resolveSkillName(requireTarget(each), async () => [version])),
  );
  const { csv, ...counts } = await makeSheet(version, rules, { size, seed, record, disputes, targets: named.flat() });
  if (existsSync(out) && (await readText(out)) !== csv)
    throw new UsageError(`${out} exists, and may hold someone's answers. Delete it, or choose another name.`);
  await writeAtomically(out, csv);
  return { sheet: out, ...counts };
}
