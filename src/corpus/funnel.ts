import { wasEligible } from "../select/outcome.js";
import { sum, Tally } from "../support/collections.js";
import type { Candidate, Entry, FunnelRow, Manifest } from "./schema.js";

export const OTHER = "other";

export function funnelOf(
  candidates: Iterable<Pick<Candidate, "language" | "outcome">>,
  entries: Entry[],
  { languages, perLanguage }: Pick<Manifest["settings"], "languages" | "perLanguage">,
): FunnelRow[] {
  const tallies = new Map([...languages, OTHER].map((language) => [language, new Tally<string>()]));
  for (const { language, outcome } of candidates) (tallies.get(language ?? OTHER) ?? tallies.get(OTHER))?.add(outcome);
  return [...tallies].map(([language, outcomes]) => {
    const own = entries.filter((entry) => entry.language === language);
    const copies = own.filter(({ storage }) => storage === "copy").length;
    return {
      language,
      found: sum(outcomes.values()),
      eligible: sum([...outcomes].map(([outcome, count]) => (wasEligible(outcome) ? count : 0))),
      selected: own.length,
      copies,
      pointers: own.length - copies,
      shortfall: language === OTHER ? 0 : perLanguage - own.length,
      outcomes: Object.fromEntries(outcomes.ranked()),
    };
  });
}

/** The most frequent reasons for leaving a skill out, as "reason count". */
export function mainReasons({ outcomes }: FunnelRow, most = 3): string {
  const reasons = Object.entries(outcomes).filter(([outcome]) => outcome !== "selected");
  return reasons
    .slice(0, most)
    .map(([outcome, count]) => `${outcome} ${count}`)
    .join(", ");
}
