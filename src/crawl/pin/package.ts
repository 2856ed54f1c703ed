import { posix } from "node:path";
import type { LocalRepository } from "../../clients/git/repository.js";
import { declaresClosedTerms, type LicenseRules } from "../../rules/license/terms.js";
import type { Limits } from "../../rules/limits.js";
import type { Rejection } from "../../rules/outcome.js";
import {
  digestOfStreams,
  isCodeFile,
  isScript,
  loaded,
  packageProblem,
  pathInPackage,
  type StreamedFile,
  type Tree,
} from "../../rules/package.js";
import { LFS_POINTER } from "../../rules/skill/measure.js";
import { outsideReferences } from "../../rules/skill/references.js";
import { SUBMODULE_MODE, SYMLINK_MODE, type TreeFile } from "../../rules/tree-file.js";
import { sum } from "../../support/collections.js";
import { decode } from "../../support/decode.js";
import type { MeasuredPackage } from "../rows.js";

const START_BYTES = 1024;
const SPDX_TAG = /^\W*SPDX-License-Identifier:[ \t]*([\w.+() -]*[\w)+])/m;

export interface PackageRules {
  license: LicenseRules;
  limits: Limits;
  isDroppedText: (blob: string) => boolean;
}

/** What rules a package out before any of it is fetched. */
export function problemInTree(
  tree: Tree,
  skillPath: string,
  { limits, isDroppedText }: PackageRules,
): Rejection | null {
  const files = tree.filesOfPackage(skillPath);
  return (
    packageProblem(skillPath, files, limits) ??
    (files.some(({ blob }) => isDroppedText(blob)) ? "holds-removed-text" : null)
  );
}

/** The facts of a skill's package at a pin, or why it cannot be an entry. */
export async function measurePackage(
  git: LocalRepository,
  tree: Tree,
  skillPath: string,
  rules: PackageRules,
): Promise<MeasuredPackage | Rejection> {
  const early = problemInTree(tree, skillPath, rules);
  if (early) return early;
  const files = tree.filesOfPackage(skillPath);
  const sizes = await git.load(files.map(({ blob }) => blob));
  const packageBytes = sum(files.map(({ blob }) => sizes.get(blob) ?? 0));
  const problem = packageProblem(skillPath, files, rules.limits, packageBytes);
  if (problem) return problem;
  const pathsWith = (wanted: string): string[] =>
    tree
      .contentsOf(skillPath)
      .filter(({ mode }) => mode === wanted)
      .map(({ path }) => pathInPackage(skillPath, path));
  const { digest, starts, text } = await git.withFiles(files, async (read) => {
    const own = read.find(({ path }) => path === posix.basename(skillPath));
    const first = new Map<string, string>();
    for (const file of read) first.set(file.path, await startOf(file));
    return {
      digest: await digestOfStreams(read),
      starts: first,
      text: own ? decode((await loaded(own)).bytes).text : "",
    };
  });
  const startIn = ({ path }: TreeFile): string => starts.get(path) ?? "";
  const tags = files
    .filter(({ path }) => !/\.(?:md|txt)$/i.test(path))
    .flatMap((file) => SPDX_TAG.exec(startIn(file))?.[1] ?? []);
  return {
    files,
    digest,
    isTaggedClosed: declaresClosedTerms(tags, rules.license),
    scriptFiles: files.filter((file) => isScript(file, startIn(file))).length,
    nestedSkills: tree.nestedSkills(skillPath),
    outsideReferences: outsideReferences(text, skillPath, tree.folders),
    lfsFiles: files.filter((file) => LFS_POINTER.test(startIn(file))).map(({ path }) => path),
    codeFiles: files.filter(({ path }) => isCodeFile(path)).length,
    packageBytes,
    symlinks: pathsWith(SYMLINK_MODE),
    submodules: pathsWith(SUBMODULE_MODE),
  };
}

async function startOf({ chunks }: StreamedFile): Promise<string> {
  for await (const chunk of chunks()) return Buffer.from(chunk.subarray(0, START_BYTES)).toString("latin1");
  return "";
}
