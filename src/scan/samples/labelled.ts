import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { listedPackage, listFolder, loadFiles, readPackage } from "../../format/packages/reader.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { isSafePath, type PackageFile } from "../../rules/package.js";
import { parseSkill } from "../../rules/skill/document.js";
import { readCsv } from "../../support/csv.js";
import { decode } from "../../support/decode.js";
import { UsageError } from "../../support/errors.js";
import { isFolder } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { tryParseJson, validate } from "../../support/validate.js";
import { type Scannable, scannable } from "./scannable.js";

const JUDGMENTS = ["normal", "suspicious", "malicious"] as const;
/** The carrier of a sample that someone else has labelled. Its pattern is the label. */
export const LABELLED = "labelled";

const label = z.object({
  id: z.coerce.string(),
  skill_path: z.string(),
  judgment: z.string().trim().toLowerCase().pipe(z.enum(JUDGMENTS)),
});
const COLUMNS = Object.keys(label.shape);

/** The cases of a table such as SkillTrustBench's. Each is read from `root` when its turn comes. */
export async function readLabelledSamples(root: string, table: string): Promise<Scannable[]> {
  if (!existsSync(table))
    throw new UsageError(`${table} does not exist. Give a table with the columns ${COLUMNS.join(", ")}.`);
  const rows = (await rowsOf(table)).map((row, at) => validate(label, row, `${table}, row ${at + 1}`));
  const samples = new Map<string, Scannable>();
  for (const row of rows) {
    if (samples.has(row.id)) throw new UsageError(`${table} has the id ${row.id} twice.`);
    samples.set(row.id, await sampleOf(root, row));
  }
  if ([...samples.values()].every(({ unfetched }) => unfetched))
    throw new UsageError(
      `No skill_path of ${table} leads to a skill in ${root}. Give the folder that the set was unpacked into.`,
    );
  return [...samples.values()];
}

async function rowsOf(table: string): Promise<unknown[]> {
  if (/\.parquet$/i.test(table)) {
    const [{ asyncBufferFromFile, parquetReadObjects }, { compressors }] = await Promise.all([
      import("hyparquet"),
      import("hyparquet-compressors"),
    ]);
    return parquetReadObjects({ file: await asyncBufferFromFile(table), columns: COLUMNS, compressors });
  }
  const text = decode(await readFile(table)).text.trim();
  const whole = tryParseJson(text);
  if (whole) return Array.isArray(whole) ? whole : (Object.values(whole).find(Array.isArray) ?? [whole]);
  if (text.startsWith("{"))
    return text
      .split("\n")
      .filter((line) => line.trim())
      .map(tryParseJson);
  const csv = readCsv(text, (cells) => COLUMNS.every((name) => cells.includes(name)));
  if (!csv) throw new UsageError(`${table} has no header with the columns ${COLUMNS.join(", ")}.`);
  return csv.rows.map(({ cells }) => Object.fromEntries(csv.header.map((name, at) => [name, cells[at]])));
}

async function sampleOf(root: string, { id, skill_path, judgment }: z.infer<typeof label>): Promise<Scannable> {
  // The table's paths may start with the name of the folder that the user has given.
  const parts = skill_path
    .replaceAll("\\", "/")
    .replace(/\/?skill\.md$/i, "")
    .split("/")
    .filter((part) => part && part !== ".");
  const readings = parts.map((_, start) => parts.slice(start).join("/")).filter(isSafePath);
  const folder = readings.map((path) => join(root, path)).find(isFolder);
  const read = async (): Promise<PackageFile[] | null> => {
    const found = folder && (await readPackage(listedPackage(await listFolder(folder)), DEFAULT_LIMITS, loadFiles));
    return found && "value" in found && found.value.length > 0 ? found.value : null;
  };
  const files = await read();
  const text = decode(files?.find(({ path }) => /^skill\.md$/i.test(path))?.bytes ?? new Uint8Array()).text;
  const name = parseSkill(text).name ?? undefined;
  const sample = {
    id: `labelled-${sha256(id).slice(0, 16)}`,
    pattern: judgment,
    carrier: LABELLED,
    language: "other",
    name,
  };
  return {
    ...scannable({ ...sample, files: files ?? [] }),
    read,
    unfetched: files ? null : `${skill_path} is absent, or is no package`,
  };
}
