import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { z } from "zod";
import { unique } from "../../support/collections.js";
import { codeOf, SkillcorpusError } from "../../support/errors.js";
import { isFolder, readText, toJson, writeAtomically } from "../../support/files.js";
import { formatVersion, tryParseJson } from "../../support/validate.js";

// Scans and evaluations quote skills, and may be written anywhere. A corpus notes where, so that a removal can reach them.

const registry = z.object({ version: formatVersion(1), folders: z.array(z.string()) });

/** Notes in a corpus's cache that one of its versions has results in this folder. */
export async function registerResults(version: string, results: string): Promise<void> {
  const corpus = dirname(resolve(version));
  if (!isFolder(join(corpus, ".cache"))) return;
  const known = await listedResults(corpus);
  // The corpus may move together with the results or without them, so both ways to them are noted.
  const folders = unique([...known, resolve(results), relative(corpus, results)]);
  if (folders.length === known.length) return;
  try {
    await writeAtomically(registryPath(corpus), toJson({ version: 1, folders }));
  } catch (error) {
    // Someone else's corpus can be scanned all the same.
    if (!/^(?:EACCES|EPERM|EROFS)$/.test(codeOf(error) ?? "")) throw error;
  }
}

/** Returns the noted folders that exist, and those of which nothing is left under that name. */
export async function registeredResults(corpus: string): Promise<{ folders: string[]; lost: string[] }> {
  const listed = unique((await listedResults(corpus)).map((folder) => resolve(corpus, folder)));
  const folders = listed.filter(isFolder);
  const names = new Set(folders.map((folder) => basename(folder)));
  return { folders, lost: listed.filter((folder) => !names.has(basename(folder))) };
}

async function listedResults(corpus: string): Promise<string[]> {
  const path = registryPath(corpus);
  if (!existsSync(path)) return [];
  const listed = registry.safeParse(tryParseJson(await readText(path))).data;
  if (listed) return listed.folders;
  throw new SkillcorpusError(
    `${path}, which lists the folders of scans and evaluations, is damaged. Delete it, and name those folders with --results when you remove`,
  );
}

function registryPath(corpus: string): string {
  return join(corpus, ".cache", "results.json");
}
