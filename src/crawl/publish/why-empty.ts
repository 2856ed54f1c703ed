import { tooFewFamilies } from "../../format/funnel.js";
import { describeOutcome } from "../../format/reasons.js";
import type { Manifest } from "../../format/schema.js";
import { sum, Tally } from "../../support/collections.js";
import { number, plural } from "../../support/text.js";

const SHOWN = 3;

/** Why a build has no entries, and what to try. */
export function whyEmpty({ funnel, missing, removed, unseen = 0, coverage, settings }: Manifest): string {
  const outcomes = new Tally<string>();
  for (const row of funnel) for (const [outcome, count] of Object.entries(row.outcomes)) outcomes.add(outcome, count);
  const found = sum(outcomes.values());
  const reasons = outcomes
    .ranked()
    .slice(0, SHOWN)
    .map(([outcome, count]) => `${number(count)} as ${outcome} (${describeOutcome({ outcome })})`);
  const lacking = missing.slice(0, SHOWN).map(({ what, why }) => `${what} (${why})`);
  const causes = [
    settings.parallel && tooFewFamilies(funnel, settings),
    found > 0 && `Of ${plural(found, "file")} found, the rules left out ${reasons.join("; ")}.`,
    found + removed + unseen === 0 &&
      (coverage.length > 0 ? "No search found a skill." : "The sources gave no SKILL.md."),
    unseen > 0 && `In repositories that are gone: ${plural(unseen, "skill")}.`,
    removed > 0 && `Dropped on request: ${plural(removed, "skill")}.`,
    lacking.length > 0 && `Could not get ${lacking.join("; ")}.`,
    coverage.length > 0 ? "Run `skillcorpus doctor`, and check --languages." : "Check --from and --languages.",
  ];
  return ["The version would have no entries, so nothing was published.", ...causes.filter(Boolean)].join(" ");
}
