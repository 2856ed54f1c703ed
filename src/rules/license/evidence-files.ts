import { posix } from "node:path";
import { z } from "zod";
import { tryParseJson } from "../../support/validate.js";
import { ownerOf } from "../identity.js";
import type { Folders } from "../tree-file.js";
import { fileAt } from "./files.js";
import type { Ban } from "./statements.js";

const manifest = z.object({
  license: z
    .union([z.string(), z.object({ type: z.string() }).transform(({ type }) => type)])
    .optional()
    .catch(undefined),
});
const lockEntry = z.object({ source: z.string(), sourceType: z.string().optional() }).optional().catch(undefined);
const lockFile = z.object({ skills: z.record(z.string(), lockEntry) });

/** The `license` of a package.json or plugin.json. */
export function licenseInManifest(text: string): string | null {
  return manifest.safeParse(tryParseJson(text)).data?.license ?? null;
}

/** Where an installer's lock file says that each skill came from, by the skill's name in lower case. */
export function sourcesInLock(text: string): Map<string, string> {
  const entries = Object.entries(lockFile.safeParse(tryParseJson(text)).data?.skills ?? {});
  return new Map(
    entries.flatMap(([name, entry]) => {
      if (!entry || entry.sourceType === "local" || /^[./~]/.test(entry.source)) return [];
      return [
        [name.toLowerCase(), entry.source.replace(/^(?:\w+:\/\/[^/]+\/|git@[^:]+:|@)/, "").replace(/\.git$/, "")],
      ];
    }),
  );
}

export function isOfAnotherOwner(source: string, repository: string | null): boolean {
  const [owner, name] = repository?.toLowerCase().split("/") ?? [];
  return ownerOf(`${source}/`).toLowerCase() !== owner && source.toLowerCase() !== name;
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
