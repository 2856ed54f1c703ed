import { posix } from "node:path";
import { decodePath } from "../../support/text.js";
import { foldersUpFrom } from "../license/files.js";
import type { Folders } from "../tree-file.js";

/** A relative path, perhaps after a variable that stands for a folder. */
const PATH = /(?<![\w/:.~-])(\$\{?\w+\}?\/|\{\w+\}\/)?((?:[\p{L}\p{N}_.@%-]+\/)+[\p{L}\p{N}_.@%-]*)/gu;
const MAX_LISTED = 50;
const MAX_LOOKED_UP = 2000;

/** The files and folders outside a skill's own folder that its text names, by their paths from the repository's root. */
export function outsideReferences(text: string, skillPath: string, folders: Folders): string[] {
  const own = posix.dirname(skillPath);
  if (own === ".") return [];
  const isFile = (path: string): boolean =>
    folders.get(posix.dirname(path))?.some((file) => file.path === path) ?? false;
  const found = new Set<string>();
  for (const match of [...text.matchAll(PATH)].slice(0, MAX_LOOKED_UP)) {
    const written = decodePath(match[2] ?? "").replace(/^@|^\.\/|(?<!\.)\.$|\/$/g, "");
    const fromOwn = posix.join(own, written);
    const isLink = text.slice(match.index - 2, match.index) === "](";
    if (written.startsWith(".github/")) continue;
    if (isFile(fromOwn) && fromOwn.startsWith(`${own}/`)) continue;
    // A link that climbs out is lacking even if its target is gone. Any other path may mean the user's own project.
    const climbs = written.startsWith("../") && (isLink || isFile(fromOwn) || folders.has(fromOwn));
    const target = climbs
      ? fromOwn
      : foldersUpFrom(own)
          .map((folder) => posix.join(folder, written))
          .find(isFile);
    if (
      target &&
      written.includes("/") &&
      !`${target}/`.startsWith(`${own}/`) &&
      !own.startsWith(`${target}/`) &&
      target !== "."
    )
      found.add(target);
  }
  return [...found].sort().slice(0, MAX_LISTED);
}
