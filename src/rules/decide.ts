import { allowedChoice } from "./license/spdx.js";
import type { LicenseReason, LicenseRules } from "./license/terms.js";
import type { KnownOriginal } from "./originals/known-originals.js";
import type { Rejection } from "./outcome.js";
import type { Corrections } from "./rulings/corrections.js";
import { isDrop, type RemovalMode } from "./rulings/list.js";
import { type EligibilityRules, rejectionOf } from "./select/eligibility.js";
import type { SeenRepository } from "./sighting.js";
import type { Measurement } from "./skill/measure.js";

// The one decision on a candidate: whether it is eligible, and whether it is stored as a copy or as a pointer.

export const STORAGES = ["copy", "pointer"] as const;
export type Storage = (typeof STORAGES)[number];

/** What a decision needs of a measurement. */
export type TextFacts = Pick<
  Measurement,
  "bytes" | "problem" | "language" | "licenses" | "shares" | "forbidsCopying" | "source" | "isProvisional"
> & { original?: KnownOriginal | undefined };

export interface CandidateFacts {
  path: string;
  repository: Pick<SeenRepository, "state" | "fork" | "licenseHint" | "isUnvetted">;
  /** Null for a file that was never read. */
  text: TextFacts | null;
  /** What downloading or pinning found wrong. */
  fetchRejection: Rejection | null;
  /** What its licence files and frontmatter say. Null until it is pinned. */
  terms: { reason: LicenseReason; spdx: string | null } | null;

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
  corrections: Corrections;
}

/** What its family brings to bear on a candidate. */
export interface Ties {
  /** What was asked for a text that it repeats or was made from. */
  removal: RemovalMode | undefined;
  /** The terms of a relative forbid copying, and bind it. */
  isClosed: boolean;
  /** The licence of its original is known, and allows no copy. */
  lacksGrant: boolean;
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

export const UNTIED: Ties = { removal: undefined, isClosed: false, lacksGrant: false };

export function decide(candidate: CandidateFacts, ties: Ties, policy: DecisionPolicy): Decision {
  const language = candidate.text && (candidate.corrections.label?.language ?? candidate.text.language);
  const reason = storageReason(candidate, ties, policy.license);
  return {
    language,
    rejection: firstRejection(candidate, language, policy),
    hidden: hiddenReason(candidate, ties),
    storage: reason === "open" ? "copy" : "pointer",
    reason,
  };
}

export function isEligible({ rejection, hidden }: Decision): boolean {
  return rejection === null && hidden === null;
}

function hiddenReason({ repository, removal, isReference }: CandidateFacts, ties: Ties): Decision["hidden"] {
  if (repository.state === "private") return "private";
  if (isReference) return "reference";
  if (isDrop(removal) || isDrop(ties.removal)) return "removed";
  if (repository.state === "gone") return "gone";
  return null;
}

export function firstRejection(
  candidate: CandidateFacts,
  language: string | null,
  rules: EligibilityRules,
): Rejection | null {
  const { path, repository, text } = candidate;
  if (candidate.corrections.membership?.effect === "exclude") return "excluded";
  if (repository.state === "unavailable" && !candidate.isPublished) return "unavailable";
  if (candidate.fetchRejection) return candidate.fetchRejection;
  if (isDrop(candidate.removalInPackage)) return "holds-removed-text";
  if (!text) return repository.state === "unchecked" ? "unread" : "file-gone";
  return rejectionOf({ path, fork: repository.fork, language, measurement: text }, rules);
}

/** The curator can overrule what the licence rules found, and nobody can overrule a secret or a removal request. */
function storageReason(candidate: CandidateFacts, ties: Ties, rules: LicenseRules): LicenseReason {
  const chosen = candidate.corrections.license?.storage;
  if (candidate.holdsSecret) return "holds-secret";
  if (chosen === "pointer") return "curator";
  const own = chosen ? "open" : ownReason(candidate, rules);
  // What a derived skill lacks is said best by what binds it.
  if (own !== "open" && (own !== "derived" || !(ties.removal || ties.isClosed))) return own;
  // An entry that was published as a copy was vetted then, and a host that is down today changes nothing about that.
  if (candidate.repository.isUnvetted && !candidate.wasVetted) return "unvetted";
  if (candidate.removal || candidate.removalInPackage || ties.removal) return "on-request";
  if (chosen) return "open";
  if (ties.isClosed) return "closed-copy";
  return ties.lacksGrant ? "derived" : "open";
}

function ownReason({ terms, text, repository, isPublished }: CandidateFacts, rules: LicenseRules): LicenseReason {
  if (terms && terms.reason !== "open") return terms.reason;
  if (text?.forbidsCopying) return "restrictive";
  if (!terms) return rules.isLikelyCopy(text?.licenses ?? [], repository.licenseHint) ? "open" : "no-license";
  // A published entry was a copy under its own version's policy, and this one may be narrower.
  return isPublished && !allowedChoice(terms.spdx ?? "", rules.allowed) ? "outside-policy" : "open";
}
