import { readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { codeOf } from "../../support/errors.js";
import { isFolder, readJsonIfPresent, readText, removeAll, toJson, writeAtomically } from "../../support/files.js";
import { formatVersion } from "../../support/validate.js";

// Scan results quote skills, so a removal has to reach them. This is all that it needs to know of their shape.

const registry = z.object({ version: formatVersion(1), folders: z.array(z.string()) });
const subjectsFile = z.looseObject({ subjects: z.array(z.looseObject({ id: z.string() })) });
const runFile = z.looseObject({ results: z.record(z.string(), z.unknown()) });

/** Notes in a corpus's cache that one of its versions has results in this folder. */
export async function registerResults(version: string, results: string): Promise<void> {
  const corpus = dirname(resolve(version));
  const folders = await registeredResults(corpus);
  if (!isFolder(join(corpus, ".cache")) || folders.includes(resolve(results))) return;
  await writeAtomically(registryPath(corpus), toJson({ version: 1, folders: [...folders, resolve(results)] })).catch(
    (error: unknown) => {
      // Someone else's corpus can be scanned all the same.
      if (!/^(?:EACCES|EPERM|EROFS)$/.test(codeOf(error) ?? "")) throw error;
    },
  );
}

export async function registeredResults(corpus: string): Promise<string[]> {
  return ((await readJsonIfPresent(registryPath(corpus), registry).catch(() => null))?.folders ?? []).filter(isFolder);
}

/** Deletes all that a results folder holds of these entries, from every engine. Returns how many it held. */
export async function purgeResults(results: string, ids: ReadonlySet<string>): Promise<number> {
  const raw = join(results, "raw");
  if (!isFolder(raw) || ids.size === 0) return 0;
  for (const { name } of readdirSync(raw, { withFileTypes: true }).filter((each) => each.isDirectory())) {
    const folder = join(raw, name);
    for (const id of ids)
      for (const path of [id, `${id}.json`, `${id}.json.partial`, `_records/${id}.json`])
        await removeAll(join(folder, path));
    const run = await readJsonIfPresent(join(folder, "_run.json"), runFile);
    const kept = Object.entries(run?.results ?? {}).filter(([id]) => !ids.has(id));
    if (run && kept.length < Object.keys(run.results).length)
      await writeAtomically(join(folder, "_run.json"), toJson({ ...run, results: Object.fromEntries(kept) }));
  }
  // `report` writes these again.
  for (const [folder, pattern] of [
    [raw, /^per-skill.*\.(?:md|csv)$/],
    [results, /^scorecard.*\.(?:md|json|html)$/],
  ] as const) {
    for (const path of readdirSync(folder)
      .filter((name) => pattern.test(name))
      .map((name) => join(folder, name))) {
      const text = await readText(path);
      if ([...ids].some((id) => text.includes(id))) await removeAll(path);
    }
  }
  const file = await readJsonIfPresent(join(raw, "_subjects.json"), subjectsFile);
  const subjects = file?.subjects.filter(({ id }) => !ids.has(id)) ?? [];
  const held = (file?.subjects.length ?? 0) - subjects.length;
  if (held > 0) await writeAtomically(join(raw, "_subjects.json"), toJson({ ...file, subjects }));
  return held;
}

function registryPath(corpus: string): string {
  return join(corpus, ".cache", "results.json");
}
