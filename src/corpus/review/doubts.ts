import type { Candidate, Entry } from "../../format/schema.js";
import type { LanguageRule } from "../../rules/skill/language.js";
import { sum } from "../../support/collections.js";

export const DOUBTS = [
  "near-threshold",
  "altered",
  "unexplained-terms",
  "possible-translation",
  "mixed",
  "other-with-wanted-script",
];

/** How close to a language's least share of letters is near. */
const NEAR_SHARE = 0.1;
/** How many times the least share of function words is still near. */
const NEAR_DENSITY = 1.5;
/** A document turns `mixed` at 0.35. */
const NEAR_MIXED = 0.25;

/** Why an entry's labels deserve a second look. */
export function doubtsOfEntry(entry: Entry, rules: LanguageRule[]): string[] {
  const { language, shares, languageEvidence, license, provenance, possibleTranslations = [] } = entry;
  const rule = rules.find(({ code }) => code === language);
  const isNear =
    (rule !== undefined && shareOf(rule, shares) < rule.minShare + NEAR_SHARE) ||
    languageEvidence.functionWords < NEAR_DENSITY * (rule?.minFunctionWords ?? 0) ||
    Object.entries(languageEvidence.mix).some(([code, share]) => code !== language && share >= NEAR_MIXED);
  return [
    ...(isNear && languageEvidence.basis !== "curator" ? ["near-threshold"] : []),
    ...(["altered", "unexplained-terms"].includes(license.reason) ? [license.reason] : []),
    ...(possibleTranslations.length > 0 || provenance.kind === "derived" ? ["possible-translation"] : []),
  ];
}

/** Why a file that was left out for its language may belong in a set. */
export function doubtsOfCandidate({ outcome, language, shares = {} }: Candidate, rules: LanguageRule[]): string[] {
  const hasMuch = rules.some((rule) => shareOf(rule, shares) >= rule.minShare / 2);
  if (outcome === "mixed-language") return hasMuch ? ["mixed"] : [];
  // A file that is known to be Japanese or Ukrainian is in no doubt, whatever letters it shares with a wanted language.
  return outcome === "other-language" && language === "other" && hasMuch ? ["other-with-wanted-script"] : [];
}

function shareOf({ scripts }: LanguageRule, shares: Record<string, number>): number {
  return sum(scripts.map((script) => shares[script] ?? 0));
}
