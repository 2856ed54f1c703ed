import { ORIGINAL_REASONS } from "../rules/assess/leaders.js";
import { LINK_EVIDENCE } from "../rules/graph/links.js";
import { LICENSE_REASONS } from "../rules/license/terms.js";
import { OUTCOMES } from "../rules/outcome.js";
import type { Candidate, Entry } from "./schema.js";

export const NO_REASON = "No reason was given";

export function describeOutcome(
  candidate: Pick<Candidate, "outcome" | "duplicateOf" | "excludedBecause" | "relabelledBecause">,
): string {
  const { outcome, duplicateOf, excludedBecause, relabelledBecause } = candidate;
  if (excludedBecause) return `the curator excluded it: ${excludedBecause}`;
  const isDuplicate = duplicateOf && outcome === "duplicate";
  const found = isDuplicate ? `it is an exact or near copy of the entry ${duplicateOf}` : lookUp(OUTCOMES, outcome);
  return relabelledBecause && outcome !== "selected"
    ? `${found}; the curator relabelled it: ${relabelledBecause}`
    : found;
}

/** Each decision on an entry that was not the rules' own, with its reason. */
export function decisionsOn(entry: Entry): string[] {
  const {
    language,
    languageEvidence,
    relabelledBecause = NO_REASON,
    includedBecause,
    recreditedBecause,
    storage,
    license,
  } = entry;
  return [
    ...(includedBecause ? [`included by the curator: ${includedBecause}`] : []),
    ...(languageEvidence.basis === "curator" ? [`labelled ${language} by the curator: ${relabelledBecause}`] : []),
    ...(recreditedBecause ? [`credited by the curator: ${recreditedBecause}`] : []),
    ...(isCorrected(license) ? [`made a ${storage} by the curator: ${license.correction}`] : []),
  ];
}

/** A secret or a removal request overrules a correction, which then explains nothing. */
function isCorrected({ reason, correction }: Pick<Entry["license"], "reason" | "correction">): boolean {
  return correction !== undefined && ["open", "curator"].includes(reason);
}

export function describeLink(evidence: string[]): string {
  return evidence.map((each) => lookUp(LINK_EVIDENCE, each)).join("; ");
}

export function describeOriginal(reason: string): string {
  return lookUp(ORIGINAL_REASONS, reason);
}

export function describeLicense({ license }: { license: Pick<Entry["license"], "reason" | "correction"> }): string {
  if (isCorrected(license)) return `the curator overruled the rules: ${license.correction}`;
  return lookUp(LICENSE_REASONS, license.reason);
}

/** A version from a later release may use a code that this one does not know. */
function lookUp(texts: Record<string, string>, code: string): string {
  return Object.hasOwn(texts, code) ? String(texts[code]) : code;
}

/** Quotes each unexplained passage with its file and its line. */
export function describePassages({ unexplained = [] }: Pick<Entry["license"], "unexplained">): string[] {
  return unexplained.map(({ path, line, text }) => `${path}, line ${line}: "${text}"`);
}
