import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { REVIEWERS, type Review } from "../../format/schema.js";
import { loadLanguages } from "../../format/settings/languages.js";
import { readVersion } from "../../format/version.js";
import { UsageError } from "../../support/errors.js";
import { readText, writeAtomically } from "../../support/files.js";
import type { RunOptions } from "../../support/progress.js";
import { type Imported, importSheets } from "./import.js";
import { makeSheet } from "./sheet.js";

export interface ReviewOptions extends RunOptions {
  /** Writes a sheet here. */
  out?: string | undefined;
  /** Entries of each language, and cases of each kind of doubt. */
  size?: number | undefined;
  seed?: number | undefined;
  /** Reads one sheet back, or two reviewers' copies of it. */
  import?: string[] | undefined;
  by?: Review["by"] | undefined;
  /** Who or which model, in words for the datasheet. */
  reviewer?: string | undefined;
  /** The corpus whose corpus.yaml gets the corrections. The default is the folder that the version lies in. */
  dir?: string | undefined;
}

export type ReviewResult = { sheet: string; sampled: number; doubtful: number } | Imported;

const DEFAULT_SIZE = 25;

/** Writes a sheet for checking a version's labels, or reads one back into corpus.yaml. */
export async function review(path: string, options: ReviewOptions): Promise<ReviewResult> {
  const { out, import: sheets = [], size = DEFAULT_SIZE, seed = 0, by = "unstated" } = options;
  if ((out === undefined) === (sheets.length === 0))
    throw new UsageError("Give --out to write a sheet, or --import to read one back.");
  if (sheets.length > 2) throw new UsageError("Import one sheet, or two reviewers' copies of it.");
  if (!REVIEWERS.includes(by)) throw new UsageError(`A review is by people or a model, not by "${by}".`);
  const version = await readVersion(path);
  const dir = options.dir ?? dirname(resolve(version.folder));
  if (out === undefined) return importSheets(version, sheets, { ...options, dir, by });

  const { languages } = loadLanguages(dir, version.manifest.settings.languages);
  const rules = version.manifest.settings.languages.flatMap((code) => languages.get(code)?.rule ?? []);
  const { csv, ...counts } = await makeSheet(version, rules, { size, seed });
  if (existsSync(out) && (await readText(out)) !== csv)
    throw new UsageError(`${out} exists, and may hold someone's answers. Delete it, or choose another name.`);
  await writeAtomically(out, csv);
  return { sheet: out, ...counts };
}
