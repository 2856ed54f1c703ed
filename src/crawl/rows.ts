import type { RemovedTextMatch } from "../format/removals/removed-text.js";
import type { Entry } from "../format/schema.js";
import type { Resolved } from "../rules/license/resolve.js";
import type { Measurement } from "../rules/skill/measure.js";
import type { TreeFile } from "../rules/tree-file.js";
import type { CandidateRow, TextFacts } from "./database/run/candidates.js";
import type { RunDb } from "./database/run/run-db.js";

export interface MeasuredPackage
  extends Pick<Entry, "digest" | "codeFiles" | "packageBytes" | "symlinks" | "submodules"> {
  /** With paths from the skill's folder. */
  files: TreeFile[];
  scriptFiles: number;
  nestedSkills: string[];
  outsideReferences: string[];
  lfsFiles: string[];
  /** One of its files has an SPDX tag that forbids copying. */
  isTaggedClosed: boolean;
}

/** What the stages record about a candidate. */
export interface Notes {
  /** Known once its repository is pinned. */
  license: Resolved;
  /** The files of its package that are part of the skill, and not papers about it. Known with `license`. */
  fullness: number;
  /** Known once it has been selected. */
  package: MeasuredPackage;
  /** Where its package certainly holds text that was removed on request. */
  traces: RemovedTextMatch[];
  /** Its entry in the base version, whose pin still holds. */
  kept: Entry;
}

export type Rows = RunDb<Notes>;
export type Found = CandidateRow<Notes>;

export function textFactsOf({
  bytes,
  problem,
  language,
  licenses,
  shares,
  forbidsCopying,
  source,
}: Measurement): TextFacts {
  return { bytes, problem, language, licenses, shares, forbidsCopying, source };
}

/** A kept entry is not measured again. */
export function factsOf({ notes: { kept }, facts }: Found): TextFacts | null {
  if (!kept) return facts;
  const { bytes, language, license, shares } = kept;
  return {
    bytes,
    problem: null,
    language,
    licenses: license.declared ? license.declared.split("; ") : [],
    shares,
    forbidsCopying: facts?.forbidsCopying ?? false,
    source: null,
  };
}
