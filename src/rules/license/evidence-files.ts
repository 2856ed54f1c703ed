import { posix } from "node:path";
import { z } from "zod";
import { tryParseJson } from "../../support/validate.js";
import type { Folders } from "../tree-file.js";
import { wording } from "../wording.js";
import { fileAt, foldersUpFrom } from "./files.js";
import type { Ban } from "./statements.js";

const manifest = z.object({
  license: z
    .union([z.string(), z.object({ type: z.string() }).transform(({ type }) => type)])
    .optional()
    .catch(undefined),
});

const THIS_WORK = wording("thisWork");
const PAGE = /\.(?:md|txt|rst|html?|pdf)$/;

/** The `license` of a package.json or plugin.json. */
export function licenseInManifest(text: string): string | null {
  return manifest.safeParse(tryParseJson(text)).data?.license ?? null;
}

/** A ban that names parts of the repository covers a skill only if it lies in one of them, or holds one. */
export function covers({ paths, sentence }: Ban, writtenIn: string, skillPath: string, folders: Folders): boolean {
  // "This repository may not be copied, see docs" is about the whole, whatever it names later.
  const subject = sentence.search(THIS_WORK());
  if (
    paths.every(
      (path) =>
        subject >= 0 &&
        sentence.indexOf(path) > subject &&
        /,|;|\(/.test(sentence.slice(subject, sentence.indexOf(path))),
    )
  )
    return true;
  const [base, skillFolder] = [posix.dirname(writtenIn), posix.dirname(skillPath)];
  const allFolders = [...folders.keys()];
  const places = paths.flatMap((path) => {
    const full = posix.join(base, path);
    if (/licen[cs]|notice|readme/i.test(posix.basename(path))) return [];
    // A page outside every skill is where the sentence sends the reader, and not what it is about.
    if (PAGE.test(path) && !isInSkill(full, folders)) return [];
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

function isInSkill(path: string, folders: Folders): boolean {
  return foldersUpFrom(posix.dirname(path)).some((folder) => fileAt(posix.join(folder, "SKILL.md"), folders));
}
