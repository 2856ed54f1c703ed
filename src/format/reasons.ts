import { LICENSE_REASONS } from "../rules/license/terms.js";
import { OUTCOMES } from "../rules/outcome.js";
import { ORIGINAL_REASONS } from "../rules/select/originals.js";
import type { Candidate } from "./schema.js";

export function describeOutcome({ outcome, duplicateOf }: Pick<Candidate, "outcome" | "duplicateOf">): string {
  if (duplicateOf) return `it is an exact or near copy of the entry ${duplicateOf}`;
  return lookUp(OUTCOMES, outcome);
}

export function describeOriginal(reason: string): string {
  return lookUp(ORIGINAL_REASONS, reason);
}

export function describeLicense({ license }: { license: { reason: string } }): string {
  return lookUp(LICENSE_REASONS, license.reason);
}

/** A version from a later release may use a code that this one does not know. */
function lookUp(texts: Record<string, string>, code: string): string {
  return Object.hasOwn(texts, code) ? String(texts[code]) : code;
}
