import { textFactsOfEntry } from "../../../format/entry-facts.js";
import type { RemovedTextMatch } from "../../../format/removals/removed-text.js";
import type { Entry } from "../../../format/schema.js";
import type { TextFacts } from "../../../rules/decide.js";
import type { License, Licenses, Resolved } from "../../../rules/license/resolve.js";
import type { Passage } from "../../../rules/license/unexplained.js";
import { licenseWithUpstream, type UpstreamTerms } from "../../../rules/license/upstream.js";
import { isOfAnotherOwner } from "../../../rules/provenance/names.js";
import { borrowed, OWN, type Provenance } from "../../../rules/provenance/provenance.js";
import type { Measurement } from "../../../rules/skill/measure.js";
import { blobsOf, type TreeFile } from "../../../rules/tree-file.js";
import type { CandidateRow } from "./candidates.js";

export interface MeasuredPackage
  extends Pick<
    Entry,
    | "digest"
    | "codeFiles"
    | "packageBytes"
    | "symlinks"
    | "submodules"
    | "characters"
    | "textLength"
    | "descriptionLanguage"
  > {
  /** The paths are from the skill's folder. */
  files: TreeFile[];
  scriptFiles: number;
  nestedSkills: string[];
  outsideReferences: string[];
  lfsFiles: string[];
  /** One of its files has an SPDX tag that forbids copying. */
  isTaggedClosed: boolean;
  /** What the opening comments of its files say about terms, and no rule explains. */
  unexplained: Passage[];
  /** The blobs that hold a secret, among its files and the notices that a copy would ship. */
  secrets: string[];
  /** Where it certainly holds text that was removed on request. */
  removedText: RemovedTextMatch[];
}

interface AtPin {
  licenses: Licenses;
  /** What its own repository shows. Its duplicates may show more. */
  provenance: Provenance;
  /** The files of its package that are part of the skill, and not papers about it. */
  contentFiles: number;
}

/** How far a candidate has come, with all that is known of it there. */
export type CandidateStage =
  | { name: "found" }
  | ({ name: "pinned" } & AtPin)
  /** Its package has been read. `published` is set for an entry of the base version that was examined again at its pin. */
  | ({ name: "packaged"; package: MeasuredPackage; published?: Entry } & AtPin)
  /** It is an entry of the base version, its pin still holds, and the rules that examined it are today's. */
  | { name: "kept"; entry: Entry; removedText: RemovedTextMatch[] };

/** Returns the entry of the base version, if the candidate keeps that entry's pin. */
export function publishedAt(stage: CandidateStage): Entry | undefined {
  if (stage.name === "kept") return stage.entry;
  return stage.name === "packaged" ? stage.published : undefined;
}

export function removedTextAt(stage: CandidateStage): RemovedTextMatch[] {
  if (stage.name === "kept") return stage.removedText;
  return stage.name === "packaged" ? stage.package.removedText : [];
}

/** Until a candidate is pinned, only its frontmatter can tell. */
export function provenanceAt({ stage, facts }: Pick<CandidateRow, "stage" | "facts">, repository: string): Provenance {
  if (stage.name === "kept") return stage.entry.provenance;
  if (stage.name !== "found") return stage.provenance;
  const upstream = facts?.source;
  return upstream && isOfAnotherOwner(upstream, repository) ? borrowed([{ sign: "source-key", upstream }]) : OWN;
}

/** Null until the candidate is pinned. */
export function licenseAt(stage: CandidateStage): License | Entry["license"] | null {
  if (stage.name === "found") return null;
  return stage.name === "kept" ? stage.entry.license : resolvedAt(stage).license;
}

/** Returns the licence that applies under a provenance, with what the package's own files add to it. */
export function resolvedAt(
  stage: Extract<CandidateStage, AtPin>,
  provenance = stage.provenance,
  upstream?: UpstreamTerms,
): Resolved {
  const blobs = stage.name === "packaged" ? blobsOf(stage.package.files) : [];
  const resolved = licenseWithUpstream(provenance, stage.licenses, upstream, blobs);
  const unexplained = stage.name === "packaged" ? stage.package.unexplained : [];
  if (
    resolved.license.reason !== "open" ||
    unexplained.length === 0 ||
    stage.name !== "packaged" ||
    stage.package.isTaggedClosed
  )
    return resolved;
  return { ...resolved, license: { ...resolved.license, reason: "unexplained-terms", unexplained } };
}

export function holdsSecretAt(stage: CandidateStage): boolean {
  if (stage.name === "kept") return stage.entry.license.reason === "holds-secret";
  return stage.name === "packaged" && stage.package.secrets.length > 0;
}

export function textFactsOf(measurement: Measurement): TextFacts {
  const { bytes, problem, language, licenses, shares, forbidsCopying, source } = measurement;
  return { bytes, problem, language, licenses, shares, forbidsCopying, source };
}

/** A kept entry is not measured again, but a ban that today's rules find in its text counts. */
export function textOf({ stage, facts }: Pick<CandidateRow, "stage" | "facts">): TextFacts | null {
  if (stage.name !== "kept") return facts;
  return { ...textFactsOfEntry(stage.entry), forbidsCopying: facts?.forbidsCopying ?? false };
}
