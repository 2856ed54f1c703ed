import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { repositoryRoot } from "../clients/git/local.js";
import { LocalTree } from "../crawl/inspect/local-tree.js";
import { isSkillFile } from "../rules/identity.js";
import { DEFAULT_LIMITS } from "../rules/limits.js";
import { UsageError } from "../support/errors.js";
import { isFolder } from "../support/files.js";
import type { RunOptions } from "../support/progress.js";

export interface FoundSkills {
  local: LocalTree;
  /** `path` is that of SKILL.md, and begins like the path that was given. `inTree` is from the tree's root. */
  skills: { path: string; inTree: string }[];
}

/** Finds every skill at or below the paths, once. In a git work tree, what git ignores is passed over. */
export async function findSkills(paths: string[], { env = process.env, signal }: RunOptions): Promise<FoundSkills[]> {
  const found: FoundSkills[] = [];
  const seen = new Set<string>();
  for (const path of paths) {
    if (!existsSync(path))
      throw new UsageError(`${path} does not exist. Give a skill's folder, or a folder above some.`);
    const given = isFolder(path) ? path : dirname(path);
    // The paths of one repository share its tree, so that naming each of its skills costs no more than naming the root.
    const root = repositoryRoot(resolve(given));
    const known = found.find(({ local }) => local.root === root && skillsBelow(local, path).length > 0);
    const own = known ?? {
      local: await LocalTree.around(resolve(given), true, { ...DEFAULT_LIMITS, env, signal }),
      skills: [],
    };
    const below = skillsBelow(own.local, path);
    if (below.length === 0)
      throw new UsageError(`There is no SKILL.md in ${path}. Give a skill's folder, or a folder above some.`);
    if (!known) found.push(own);
    for (const inTree of below) {
      const full = join(own.local.root, inTree);
      if (!seen.has(full)) own.skills.push({ inTree, path: join(given, relative(resolve(given), full)) });
      seen.add(full);
    }
  }
  return found;
}

function skillsBelow({ root, tree }: LocalTree, path: string): string[] {
  const inTree = relative(root, resolve(path)).split(sep).join("/");
  if (!isFolder(path)) return isSkillFile(basename(path)) && tree.file(inTree) ? [inTree] : [];
  const prefix = inTree ? `${inTree}/` : "";
  const below = tree.skills().filter((file) => file.path.startsWith(prefix));
  return below
    .map((file) => file.path)
    .filter((each) => !each.slice(prefix.length).split("/").includes("node_modules"));
}
