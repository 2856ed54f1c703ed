import { posix } from "node:path";
import { z } from "zod";
import { tryParseJson } from "../../support/validate.js";
import type { Folders } from "../tree-file.js";
import { fileAt } from "./files.js";
import type { Ban } from "./statements.js";

const manifest = z.object({
  license: z
    .union([z.string(), z.object({ type: z.string() }).transform(({ type }) => type)])
    .optional()
    .catch(undefined),
});

/** The `license` of a package.json or plugin.json. */
export function licenseInManifest(text: string): string | null {
  return manifest.safeParse(tryParseJson(text)).data?.license ?? null;
}

/** A ban that names parts of the repository covers a skill only if it lies in one of them, or holds one. */
export function covers({ paths }: Ban, writtenIn: string, skillPath: string, folders: Folders): boolean {
  const [base, skillFolder] = [posix.dirname(writtenIn), posix.dirname(skillPath)];
  const allFolders = [...folders.keys()];
  const places = paths.flatMap((path) => {
    const full = posix.join(base, path);
    if (/licen[cs]|notice|readme/i.test(posix.basename(path))) return [];
    if (fileAt(full, folders) || allFolders.some((folder) => `${folder}/`.startsWith(`${full}/`))) return [full];
    return allFolders.filter((folder) => folder.endsWith(`/${path}`));
  });
  return (
    places.length === 0 ||
    places.some(
      (place) => skillFolder === "." || `${skillPath}/`.startsWith(`${place}/`) || place.startsWith(`${skillFolder}/`),
    )
  );
}
