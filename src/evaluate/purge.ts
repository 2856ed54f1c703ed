import { existsSync } from "node:fs";
import { join } from "node:path";
import { removePackageFolder } from "../format/packages/folder.js";
import { removeAll } from "../support/files.js";

/** Where things are in the `--out` folder of a corpus's evaluation. Git is told to ignore `raw`. */
export function corpusRunPaths(root: string): { raw: string; packages: string; entries: string } {
  const raw = join(root, "raw");
  return { raw, packages: join(raw, "_packages"), entries: join(raw, "entries") };
}

/** Deletes all that an evaluation of a corpus left of these entries. Returns how many of them it had run. */
export async function purgeEvaluations(root: string, ids: ReadonlySet<string>): Promise<number> {
  const { packages, entries } = corpusRunPaths(root);
  const held = [...ids].filter((id) => existsSync(join(entries, id))).length;
  for (const id of ids) {
    await removePackageFolder(join(packages, id));
    await removeAll(join(entries, id));
  }
  return held;
}
