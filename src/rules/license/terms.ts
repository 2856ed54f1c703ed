import { unique } from "../../support/collections.js";
import type { Provenance } from "../provenance/provenance.js";
import { type Declared, readDeclared } from "./declared.js";
import type { Identified } from "./identify.js";
import { allowedChoice, toExpression } from "./spdx.js";
import type { Template } from "./templates.js";

export interface LicenseRules {
  /** Every permissive or copyleft id. */
  open: ReadonlySet<string>;
  /** Ids that are known to withhold something. */
  restricted: ReadonlySet<string>;
  /** The ids under which this corpus stores a copy. */
  allowed: ReadonlySet<string>;
  templates: () => Template[];
  /** A guess for ranking before a skill is pinned, from its frontmatter and what GitHub says of the repository. */
  isLikelyCopy: (declared: string[], repositoryLicense: string | null) => boolean;
  /** Whether frontmatter withholds what an open licence grants. A missing or unclear value does not. */
  declaresClosedTerms: (declared: string[]) => boolean;
}

/** Why a skill is stored as it is. Only the first gives a copy. */
export const LICENSE_REASONS = {
  open: "it is under a recognised open licence, and nothing speaks against that",
  "no-license": "neither its frontmatter nor any folder above it has a licence",
  "named-elsewhere": "only a README or a package file names a licence, and there is no licence file",
  restrictive: "its terms restrict copying",
  altered: "a licence file is a standard text with terms added or changed",
  unrecognised: "its terms are not a licence that the rules know",
  "missing-file": "its frontmatter points at a licence file that is not there",
  "unexplained-terms": "a place for terms says something that the rules cannot explain",
  unvetted: "it was read from a clone whose remote could not be shown to be public",
  unreadable: "a file that may hold its terms or a secret could not be read",
  "outside-policy": "its licence is not among those under which this corpus copies",
  installed: "it came from another owner, so this repository's licence does not cover it",
  derived: "it was made from another owner's skill, and no licence of that original is known to allow a copy",
  collected: "its repository gathers other people's skills, so the repository's licence may not cover it",
  unproven: "it may have been installed from elsewhere, and nothing shows that its host's licence covers it",
  "holds-secret": "its package holds what looks like a live key, token or private key",
  "closed-copy": "a duplicate of it elsewhere, or its original, is under terms that forbid copying",
  curator: "the curator overruled the rules, and keeps no copy",
  "on-request": "a removal request asks for a pointer",
} as const;
export type LicenseReason = keyof typeof LICENSE_REASONS;

/** Why a skill that is not its host's own is a pointer, when it has no terms of its own. */
export function reasonWithoutGrant({ kind }: Provenance): LicenseReason {
  if (kind === "unknown") return "unproven";
  return kind === "collected" || kind === "derived" ? kind : "installed";
}

export interface Evidence {
  declared: Declared[];
  files: Identified[];
  inner: Identified[];
  missing: string[];
  /** A README, a notice, a package manifest or the skill itself forbids copying. */
  isForbidden: boolean;
}

export interface Terms {
  spdx: string | null;
  reason: LicenseReason;
  /** Ids that were only named, whose standard text a copy must ship. */
  standardTexts: string[];
}

/** A copy needs a recognised open licence and no evidence against it. */
export function weighTerms({ declared, files, inner, missing, isForbidden }: Evidence, rules: LicenseRules): Terms {
  const pointer = (reason: LicenseReason, spdx: string | null = null): Terms => ({
    spdx,
    reason,
    standardTexts: [],
  });
  const kinds = new Set([...declared, ...files, ...inner].map(({ kind }) => kind));
  const isClosed = (file: Identified): boolean => "ids" in file && file.ids.some((id) => isRestricted(id, rules));
  if (kinds.has("forbids") || inner.some(isClosed) || isForbidden) return pointer("restrictive");
  if (missing.length > 0) return pointer("missing-file");
  if (kinds.has("altered")) return pointer("altered");
  if (kinds.has("unrecognised")) return pointer("unrecognised");

  const named = declared.flatMap((each) => ("expression" in each && each.expression ? [each.expression] : []));
  const namedIds = named.flatMap((expression) => expression.split(/[\s()]+/)).map(textId);
  const fileIds = files.flatMap((file) => ("ids" in file ? file.ids : []));
  // Files that only spell out the declared choice add nothing to it. Any other licence binds as well.
  const parts = unique([...named, ...fileIds.filter((id) => !namedIds.includes(textId(id)))]);
  if (parts.length === 0) return pointer("no-license");
  const spdx = parts.map((part) => (parts.length > 1 && part.includes(" OR ") ? `(${part})` : part)).join(" AND ");
  if (isRestricted(spdx, rules)) return pointer("restrictive", spdx);
  const chosen = allowedChoice(spdx, rules.allowed);
  const innerIds = inner.flatMap((file) => ("ids" in file ? file.ids : []));
  if (!chosen || innerIds.some((id) => !rules.allowed.has(id))) return pointer("outside-policy", spdx);
  const inFiles = files.flatMap((file) =>
    file.kind === "standard" ? file.ids.filter((id) => !file.named?.includes(id)).map(textId) : [],
  );
  return { spdx, reason: "open", standardTexts: unique(chosen).filter((id) => !inFiles.includes(textId(id))) };
}

export function isLikelyCopy(values: string[], repositoryLicense: string | null, rules: LicenseRules): boolean {
  const stated = values.map(readDeclared);
  if (stated.some(({ kind }) => kind === "forbids" || kind === "unrecognised")) return false;
  const named = stated.flatMap((each) => ("expression" in each && each.expression ? [each.expression] : []));
  if (named.length > 0) return named.every((expression) => allowedChoice(expression, rules.allowed));
  const hint = repositoryLicense && toExpression(repositoryLicense);
  return Boolean(hint && allowedChoice(hint, rules.allowed));
}

export function declaresClosedTerms(values: string[], rules: LicenseRules): boolean {
  return values
    .map(readDeclared)
    .some((each) => each.kind === "forbids" || ("expression" in each && isRestricted(each.expression ?? "", rules)));
}

function isRestricted(expression: string, { open, restricted }: LicenseRules): boolean {
  const withholds = (id: string): boolean => restricted.has(id) || /-N[CD]\b|^PolyForm-|^FSL-/.test(id);
  return expression.split(/[\s()]+/).some(withholds) && !allowedChoice(expression, open);
}

function textId(id: string): string {
  return id.replace(/-or-later$/, "-only");
}
