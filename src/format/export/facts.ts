import { ownerKey, repositoryKey } from "../../rules/identity.js";
import { Tally, unique } from "../../support/collections.js";
import { number, plural } from "../../support/text.js";
import type { Census } from "../census.js";
import { OTHER } from "../funnel.js";
import type { Coverage, Entry, Manifest } from "../schema.js";

const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });

export const GITSKILLS_CREDIT =
  "The files listed in the GitSkills data set (arXiv:2608.10906, doi:10.5281/zenodo.21875637), whose metadata is used under CC BY 4.0.";

export function languageName(code: string): string {
  if (code === OTHER) return "Other or unread";
  return /^[a-z]{2}$/.test(code) ? (LANGUAGE_NAMES.of(code) ?? code) : code;
}

export function summaryOf({ entries, settings }: Manifest): string {
  const languages = new Intl.ListFormat("en-GB").format(settings.languages.map(languageName));
  const repositories = plural(new Set(entries.map(repositoryKey)).size, "repository", "repositories");
  const owners = plural(new Set(entries.map(ownerKey)).size, "owner");
  return `${plural(entries.length, "agent skill")} (SKILL.md packages) in ${languages}, from ${repositories} of ${owners}, each pinned to a commit.`;
}

/** How many entries there are under each licence, or for a pointer without one, each reason. */
export function licenseMix(entries: Entry[], storage: Entry["storage"]): [string, number][] {
  const label = ({ license: { spdx, reason } }: Entry): string =>
    spdx && (reason === "open" || reason === "restrictive") ? spdx : reason;
  return Tally.of(
    entries.filter((entry) => entry.storage === storage),
    label,
  ).ranked();
}

export function completeness({ complete, gaps }: Coverage): string {
  return complete ? "complete" : `partial: ${unique(gaps.map(({ reason }) => reason)).join(", ")}`;
}

export function censusCompleteness({ coverage, missing, unread }: Census): string {
  const searched = coverage.map(({ complete, received, claimed, gaps }) => {
    const listed = `The search listed ${plural(received, "file")} where GitHub estimated ${number(claimed)}`;
    const reasons = unique(gaps.map(({ reason }) => reason)).join(", ");
    return complete
      ? `${listed}, and every range of sizes in full. GitHub does not index every repository.`
      : `${listed}. It is not complete: ${plural(gaps.length, "range")} of sizes could not be listed in full (${reasons}).`;
  });
  const lacking = missing.length > 0 ? `Could not be had: ${plural(missing.length, "item")}.` : "";
  const unusable = unread > 0 ? `Without a usable text: ${plural(unread, "file")}.` : "";
  const terms = "Every SKILL.md that was found is counted. Files with the same bytes are one distinct text.";
  return [terms, ...searched, lacking, unusable].filter(Boolean).join(" ");
}

/** The creators' names in one line, which is empty if there are none. */
export function byline({ about }: Manifest): string {
  return about.creators.map(({ name }) => name).join("; ");
}
