import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { removePackageFolder } from "../../format/packages/folder.js";
import {
  isFolder,
  readJson,
  readJsonIfPresent,
  readText,
  removeAll,
  removeWithDrafts,
  toJson,
  writeAtomically,
} from "../../support/files.js";
import type { ResultsFolder } from "./folder.js";

// These schemas keep every field that they do not know, since the files are written back.
const subjectsFile = z.looseObject({
  subjects: z.array(z.looseObject({ id: z.string(), host: z.string().optional() })),
});
const runFile = z.looseObject({ results: z.record(z.string(), z.unknown()) });

/** Deletes all that scans left of these entries in a results folder. Returns how many of them it held. */
export async function purgeScans(folder: ResultsFolder, entries: ReadonlySet<string>): Promise<number> {
  if (!isFolder(folder.raw) || entries.size === 0) return 0;
  const file = await readJsonIfPresent(folder.subjectsPath, subjectsFile);
  // The report on a planted attack quotes its host.
  const ids = new Set([
    ...entries,
    ...(file?.subjects ?? []).flatMap(({ id, host = "" }) => (entries.has(host) ? id : [])),
  ]);
  for (const id of ids) {
    await removePackageFolder(join(folder.packages, id));
    await removeWithDrafts(folder.markPath(id));
  }
  for (const engine of folder.engines()) await purgeEngine(folder, engine, ids);
  // `report` writes these again.
  await removeIfNaming(folder.raw, /^per-skill.*\.(?:md|csv)/, ids);
  await removeIfNaming(folder.root, /^scorecard.*\.(?:md|json|html)/, ids);
  await removeIfNaming(folder.raw, /^_subjects\.json\./, ids);

  const subjects = file?.subjects.filter(({ id }) => !ids.has(id)) ?? [];
  const held = file?.subjects.filter(({ id }) => entries.has(id)).length ?? 0;
  if (held > 0) await writeAtomically(folder.subjectsPath, toJson({ ...file, subjects }));
  return held;
}

async function purgeEngine(folder: ResultsFolder, engine: string, ids: ReadonlySet<string>): Promise<void> {
  for (const id of ids) {
    await removeWithDrafts(folder.reportPath(engine, id));
    await removeWithDrafts(folder.recordPath(engine, id));
  }
  await removeIfNaming(dirname(folder.runPath(engine)), /^_run\.json\./, ids);
  const run = await readJson(folder.runPath(engine), runFile);
  const kept = Object.entries(run.results).filter(([id]) => !ids.has(id));
  if (kept.length < Object.keys(run.results).length)
    await writeAtomically(folder.runPath(engine), toJson({ ...run, results: Object.fromEntries(kept) }));
}

async function removeIfNaming(folder: string, names: RegExp, ids: ReadonlySet<string>): Promise<void> {
  for (const name of readdirSync(folder).filter((each) => names.test(each))) {
    const text = await readText(join(folder, name));
    if ([...ids].some((id) => text.includes(id))) await removeAll(join(folder, name));
  }
}
