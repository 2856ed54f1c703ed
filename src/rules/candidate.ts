import { posix } from "node:path";
import type { CandidateFacts, TextFacts } from "./decide.js";
import type { License, Licenses, Resolved } from "./license/resolve.js";
import type { LicenseReason } from "./license/terms.js";
import { reasonWithoutGrant } from "./license/terms.js";
import type { Passage } from "./license/unexplained.js";
import type { OriginalTerms } from "./license/upstream.js";
import { licenseWithUpstream, type UpstreamTerms } from "./license/upstream.js";
import type { KnownOriginal } from "./originals/known-originals.js";
import type { Rejection } from "./outcome.js";
import type { SkillProfile } from "./profile/capabilities.js";
import type { Dates } from "./provenance/first-holder.js";
import { isOfAnotherOwner, upstreamNamed } from "./provenance/names.js";
import { borrowed, type Provenance, provenanceByIndex, takesHostsLicense, UNKNOWN } from "./provenance/provenance.js";
import type { RemovedTextMatch } from "./rulings/rulings.js";
import type { Measurement } from "./skill/measure.js";
import type { SkillRef } from "./target.js";
import { blobsOf, type TreeFile } from "./tree-file.js";

/** A file that was found, and all that has been learnt of it so far. */
export interface KnownCandidate<Entry extends Published = Published> {
  path: string;
  blob: string;
  /** When it was first committed there. */
  since: string | null;
  /** What downloading or pinning found wrong. */
  fetchRejection: Rejection | null;
  /** Only a reference listed it. */
  isReference: boolean;
  /** It is such a candidate, but a search for a skill's other holders found it, so nobody vouches for it. */
  isWitness?: boolean | undefined;
  /** Set if it continues an entry of the base version. */
  lineage: Pick<SkillRef, "formerIds" | "formerPaths"> | null;
  stage: CandidateStage<Entry>;
  /** Null for a file that was never read. */
  facts: TextFacts | null;
  /** What it grants to skills that were made from it. Null if that could not be read, and absent until it is asked for. */
  asOriginal?: OriginalTerms | null | undefined;
}

export const UNEXAMINED: Omit<KnownCandidate<never>, "path" | "blob"> = {
  since: null,
  fetchRejection: null,
  isReference: false,
  lineage: null,
  facts: null,
  stage: { name: "found" },
};

/** What the rules need of an entry of a published version. */
export interface Published {
  path: string;
  bytes: number;
  language: string;
  shares: Record<string, number>;
  files: number;
  /** An entry of a later release may have a reason that this one does not know. It is a pointer either way. */
  license: Omit<License, "reason"> & { reason: string };
  provenance: Provenance;
  dates?: Dates | undefined;
}

export interface MeasuredPackage {
  profile: SkillProfile;
  /** When SKILL.md was first and last committed, if the history was read. */
  dates?: { committed?: string | undefined; changed?: string | undefined };
  digest: string;
  codeFiles: number;
  packageBytes: number;
  symlinks: string[];
  submodules: string[];
  characters: number;
  textLength: number;
  descriptionLanguage: string | null;
  /** The paths are from the skill's folder. */
  files: TreeFile[];
  scriptFiles: number;
  nestedSkills: string[];
  outsideReferences: string[];
  lfsFiles: string[];
  /** Says which of its files has an SPDX tag or packed terms that forbid copying, if one has. */
  closedTag: string | undefined;
  /** Its archives that could not be read in full. */
  unreadable: TreeFile[];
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
export type CandidateStage<Entry extends Published = Published> =
  | { name: "found" }
  | ({ name: "pinned" } & AtPin)
  /** Its package has been read. `published` is set for an entry of the base version that was examined again at its pin. */
  | ({ name: "packaged"; package: MeasuredPackage; published?: Entry } & AtPin)
  /** It is an entry of the base version, its pin still holds, and the rules that examined it are today's. */
  | { name: "kept"; entry: Entry; removedText: RemovedTextMatch[] };

/** Returns the entry of the base version, if the candidate keeps that entry's pin. */
export function publishedAt<Entry extends Published>(stage: CandidateStage<Entry>): Entry | undefined {
  if (stage.name === "kept") return stage.entry;
  return stage.name === "packaged" ? stage.published : undefined;
}

export function removedTextAt(stage: CandidateStage): RemovedTextMatch[] {
  if (stage.name === "kept") return stage.removedText;
  return stage.name === "packaged" ? stage.package.removedText : [];
}

/** Until a candidate is pinned, only its frontmatter and the indexes can tell. */
export function provenanceAt(
  { stage, facts, since }: Pick<KnownCandidate, "stage" | "facts" | "since">,
  repository: string,
): Provenance {
  if (stage.name === "kept") return stage.entry.provenance;
  if (stage.name !== "found") return stage.provenance;
  const indexed = provenanceByIndex(facts?.original, { repository, since });
  if (indexed) return indexed;
  const upstream = upstreamNamed(facts?.source);
  return upstream && isOfAnotherOwner(upstream, repository) ? borrowed([{ sign: "source-key", upstream }]) : UNKNOWN;
}

/** Null until the candidate is pinned. */
export function licenseAt(stage: CandidateStage): Published["license"] | null {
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
  return stage.name === "packaged" ? withPackageTerms(resolved, stage.package) : resolved;
}

export function withPackageTerms(
  resolved: Resolved,
  { closedTag, unexplained, unreadable }: Pick<MeasuredPackage, "closedTag" | "unexplained" | "unreadable">,
): Resolved {
  if (resolved.license.reason !== "open") return resolved;
  if (closedTag)
    return {
      ...resolved,
      license: { ...resolved.license, reason: "restrictive" },
      remarks: [closedTag, ...resolved.remarks],
    };
  if (unreadable.length > 0) {
    const files = [
      ...resolved.license.files,
      ...unreadable.map(({ path, blob }) => ({ path, blob, finding: "unreadable" })),
    ];
    const remarks = unreadable.map(({ path }) => `${path} is encrypted, damaged, too large or of an unread kind`);
    return { ...resolved, license: { ...resolved.license, reason: "unreadable", files }, remarks };
  }
  return unexplained.length > 0
    ? { ...resolved, license: { ...resolved.license, reason: "unexplained-terms", unexplained } }
    : resolved;
}

/** A kept copy that has turned out to be another's stays one only if no file outside its folder granted it. */
export function termsAt(
  stage: CandidateStage,
  provenance: Provenance,
  upstream?: UpstreamTerms,
): CandidateFacts["terms"] {
  if (stage.name === "found") return null;
  if (stage.name !== "kept") {
    const { license } = resolvedAt(stage, provenance, upstream);
    // The closed duplicate that the base version knew of may be out of this build's sight.
    const isKnownClosed = license.reason === "open" && publishedAt(stage)?.license.reason === "closed-copy";
    return isKnownClosed ? { ...license, reason: "closed-copy" } : license;
  }
  const { license, path } = stage.entry;
  const isHostsGrant = license.files.some((file) => !file.path.startsWith(`${posix.dirname(path)}/`));
  if (license.reason === "open" && !takesHostsLicense(provenance) && isHostsGrant && !license.upstream)
    return { reason: reasonWithoutGrant(provenance), spdx: null };
  return { reason: license.reason as LicenseReason, spdx: license.spdx };
}

export function holdsSecretAt(stage: CandidateStage): boolean {
  if (stage.name === "kept") return stage.entry.license.reason === "holds-secret";
  return stage.name === "packaged" && stage.package.secrets.length > 0;
}

export function textFactsOf(measurement: Measurement, original: KnownOriginal | undefined): TextFacts {
  const { bytes, problem, language, licenses, shares, forbidsCopying, source, isProvisional } = measurement;
  return { bytes, problem, language, licenses, shares, forbidsCopying, source, isProvisional, original };
}

/** A kept entry is not measured again, but a ban that today's rules find in its text counts. */
export function textOf({ stage, facts }: Pick<KnownCandidate, "stage" | "facts">): TextFacts | null {
  if (stage.name !== "kept") return facts;
  const { bytes, language, license, shares } = stage.entry;
  const licenses = license.declared ? license.declared.split("; ") : [];
  return {
    bytes,
    problem: null,
    language,
    licenses,
    shares,
    forbidsCopying: facts?.forbidsCopying ?? false,
    source: null,
  };
}
