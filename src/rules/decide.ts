import type { Original } from "./family/original.js";
import { allowedChoice } from "./license/spdx.js";
import type { LicenseReason, LicenseRules } from "./license/terms.js";
import type { UpstreamTerms } from "./license/upstream.js";
import type { Rejection } from "./outcome.js";
import type { EarlierText } from "./provenance/earlier-text.js";
import type { Holder } from "./provenance/first-holder.js";
import { isDrop, type RemovalMode } from "./removal/list.js";
import { type EligibilityRules, rejectionOf } from "./select/eligibility.js";
import type { SeenRepository } from "./sighting.js";
import type { Measurement } from "./skill/measure.js";

// The one decision on a candidate: whether it is eligible, and whether it is stored as a copy or as a pointer.

export const STORAGES = ["copy", "pointer"] as const;
export type Storage = (typeof STORAGES)[number];

/** What a decision needs of a measurement. */
export type TextFacts = Pick<
  Measurement,
  "bytes" | "problem" | "language" | "licenses" | "shares" | "forbidsCopying" | "source"
>;

/** What the curator's corrections say of a candidate. */
export interface Overrides {
  isExcluded: boolean;
  language: string | undefined;
  storage: Storage | undefined;
}

export interface CandidateFacts {
  path: string;
  repository: Pick<SeenRepository, "state" | "fork" | "licenseHint" | "isUnvetted">;
  /** Null for a file that was never read. */
  text: TextFacts | null;
  /** What downloading or pinning found wrong. */
  fetchRejection: Rejection | null;
  /** What its licence files and frontmatter say. Null until it is pinned. */
  terms: { reason: LicenseReason; spdx: string | null } | null;
  /** One of its package's files has an SPDX tag that forbids copying. */
  isTaggedClosed: boolean;
  holdsSecret: boolean;
  /** A source of evidence listed it, and it can be no entry. */
  isReference: boolean;
  /** It is an entry of a published version, and keeps its pin. */
  isPublished: boolean;
  /** It is such an entry, and was a copy under rules that vetted its clone. */
  wasVetted?: boolean;
  /** What was asked for the skill or its text. */
  removal: RemovalMode | undefined;
  /** What was asked for a text that its package holds. */
  removalInPackage: RemovalMode | undefined;
  overrides: Overrides;
}

/** What its duplicates bring to bear on a candidate. */
export interface GroupFacts {
  /** What was asked for a removed entry in the group. */
  removal: RemovalMode | undefined;
  /** The terms of a member forbid copying, and bind the others. */
  isRestrictive: boolean;
  /** Those of its members that may have written the text. They are known once selection has reached the group. */
  holders: Holder[];
  /** This is the member of its family that it was made from. Null refutes a README that calls it a translation. */
  original?: Original | null | undefined;
  /** This is what was asked for that original. */
  removalOfOriginal?: RemovalMode | undefined;
  /** These are the terms of the skill that it was made or copied from, once selection has reached the group. */
  upstream?: UpstreamTerms | undefined;
  /** A member of its family is closed, and may have come first. */
  hasClosedRelative?: boolean | undefined;
  /** Earlier builds knew these texts of the group from owners who no longer hold them. */
  earlierTexts?: EarlierText[] | undefined;
}

export interface DecisionPolicy extends EligibilityRules {
  license: LicenseRules;
}

export interface Decision {
  language: string | null;
  /** The first rule that it breaks, or null if it is eligible. */
  rejection: Rejection | null;
  /** Why no version may name it. */
  hidden: "private" | "removed" | "gone" | "reference" | null;
  /** Until the candidate is pinned, this and `reason` are a guess for ranking. */
  storage: Storage;
  reason: LicenseReason;
}

export const ALONE: GroupFacts = { removal: undefined, isRestrictive: false, holders: [] };
export const NO_OVERRIDES: Overrides = { isExcluded: false, language: undefined, storage: undefined };

export function decide(candidate: CandidateFacts, group: GroupFacts, policy: DecisionPolicy): Decision {
  const language = candidate.text && (candidate.overrides.language ?? candidate.text.language);
  const reason = storageReason(candidate, group, policy.license);
  return {
    language,
    rejection: firstRejection(candidate, language, policy),
    hidden: hiddenReason(candidate, group),
    storage: reason === "open" ? "copy" : "pointer",
    reason,
  };
}

export function isEligible({ rejection, hidden }: Decision): boolean {
  return rejection === null && hidden === null;
}

function hiddenReason({ repository, removal, isReference }: CandidateFacts, group: GroupFacts): Decision["hidden"] {
  if (repository.state === "private") return "private";
  if (isReference) return "reference";
  if ([removal, group.removal, group.removalOfOriginal].some(isDrop)) return "removed";
  if (repository.state === "gone") return "gone";
  return null;
}

function firstRejection(candidate: CandidateFacts, language: string | null, rules: EligibilityRules): Rejection | null {
  const { path, repository, text } = candidate;
  if (candidate.overrides.isExcluded) return "excluded";
  if (repository.state === "unavailable" && !candidate.isPublished) return "unavailable";
  if (candidate.fetchRejection) return candidate.fetchRejection;
  if (isDrop(candidate.removalInPackage)) return "holds-removed-text";
  if (!text) return repository.state === "unchecked" ? "unread" : "file-gone";
  return rejectionOf({ path, fork: repository.fork, language, measurement: text }, rules);
}

/** The curator can overrule what the licence rules found, and nobody can overrule a secret or a removal request. */
function storageReason(candidate: CandidateFacts, group: GroupFacts, rules: LicenseRules): LicenseReason {
  const { storage: chosen } = candidate.overrides;
  if (candidate.holdsSecret) return "holds-secret";
  if (chosen === "pointer") return "curator";
  const own = chosen ? "open" : ownReason(candidate, rules);
  if (own !== "open") return own;
  // An entry that was published as a copy was vetted then, and a host that is down today changes nothing about that.
  if (candidate.repository.isUnvetted && !candidate.wasVetted) return "unvetted";
  if (candidate.removal || candidate.removalInPackage || group.removal || group.removalOfOriginal) return "on-request";
  if (chosen) return "open";
  return groupReason(group);
}

function groupReason(group: GroupFacts): LicenseReason {
  if (group.isRestrictive || group.hasClosedRelative || (group.original && group.upstream?.isRestrictive))
    return "closed-copy";
  // Whoever holds a translation has no more right to it than its original's licence gives.
  return group.original && group.upstream?.isOpen === false ? "derived" : "open";
}

function ownReason(
  { terms, text, repository, isTaggedClosed, isPublished }: CandidateFacts,
  rules: LicenseRules,
): LicenseReason {
  if (terms && terms.reason !== "open") return terms.reason;
  if (isTaggedClosed || text?.forbidsCopying) return "restrictive";
  if (!terms) return rules.isLikelyCopy(text?.licenses ?? [], repository.licenseHint) ? "open" : "no-license";
  // A published entry was a copy under its own version's policy, and this one may be narrower.
  return isPublished && !allowedChoice(terms.spdx ?? "", rules.allowed) ? "outside-policy" : "open";
}
