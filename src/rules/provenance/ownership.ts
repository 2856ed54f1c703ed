// What ties a skill to the repository that holds it. Without such a tie, nothing is known of who wrote the skill.

import { posix } from "node:path";
import { oncePerObject } from "../../support/collections.js";
import { isInAgentFolder } from "../file-kinds.js";
import { isSkillFile } from "../identity.js";
import { foldersUpFrom } from "../license/files.js";
import type { SkillVersion } from "../sighting.js";
import type { SkillDocument } from "../skill/document.js";
import { outsideReferences } from "../skill/references.js";
import type { Folders } from "../tree-file.js";
import { isGenericName, slugOf } from "./names.js";

/** An installed skill is updated now and then too, so one later change shows nothing. */
const MIN_DAYS_OF_WORK = 3;
/** Guides to a framework name these files, and most projects that use the framework have them. */
const CONVENTIONAL_FILE =
  /^(?:index|main|app|layout|page|route|routes|config|settings|setup|utils?|types|schema|middleware|proxy|globals|styles?|client|server|auth|db|api|readme|architecture|context|design|product|plan|spec|conftest|__root|_layout|button|build|deploy|test)(?:\.|$)|^[\w-]+\.config\./i;
const PAPERS =
  /^(?:\.|licen[cs]e|readme|changelog|contributing|notice|security|code_of_conduct|claude\.md|agents\.md|skills-lock)/i;

export function wasWorkedOn(versions: SkillVersion[] = []): boolean {
  return new Set(versions.map(({ time }) => time.slice(0, 10))).size >= MIN_DAYS_OF_WORK;
}

/** Whether a skill gives its repository's address or its particular name, or names a particular file of the project. */
export function refersToRepository(
  { text, description }: SkillDocument,
  path: string,
  repository: string,
  folders: Folders,
): boolean {
  if (text.toLowerCase().includes(repository.toLowerCase())) return true;
  const files = outsideReferences(text, path, folders).filter((file) => isProjectFile(file, folders));
  if (files.some((file) => !CONVENTIONAL_FILE.test(posix.basename(file)))) return true;
  const name = posix.basename(repository);
  // A skill that is copied into a repository of its own gives that repository its name.
  const isNamedAfterIt = !path.includes("/") || slugOf(name).includes(slugOf(posix.basename(posix.dirname(path))));
  if (isGenericName(name) || isNamedAfterIt) return false;
  const isCoined = /\p{Ll}\p{Lu}|[-_]/u.test(name);
  if (/^\p{Lu}/u.test(name) && description?.includes(` ${name}`)) return true;
  return files.length > 0 ? `-${slugOf(text)}-`.includes(`-${slugOf(name)}-`) : isCoined && text.includes(name);
}

function isProjectFile(path: string, folders: Folders): boolean {
  const isSkills = (folder: string): boolean => skillFoldersOf(folders).has(folder);
  return (
    !path.startsWith("../") && !isInAgentFolder(path) && !foldersUpFrom(posix.dirname(path)).slice(0, -1).some(isSkills)
  );
}

const skillFoldersOf = oncePerObject(
  (folders: Folders) =>
    new Set([...folders].flatMap(([folder, files]) => (files.some(({ path }) => isSkillFile(path)) ? folder : []))),
);

/** Whether a repository has more files of a project than it has skills. */
export function isMostlySomethingElse(folders: Folders): boolean {
  let files = 0;
  for (const own of folders.values()) {
    if (own[0] && isProjectFile(own[0].path, folders))
      files += own.filter(({ path }) => !PAPERS.test(posix.basename(path))).length;
    if (files > skillFoldersOf(folders).size) return true;
  }
  return false;
}
