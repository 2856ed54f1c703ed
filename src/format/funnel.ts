import { wasEligible } from "../rules/outcome.js";
import { type Quotas, quotaOf } from "../rules/select/round-robin.js";
import { sum, Tally } from "../support/collections.js";
import { number, plural } from "../support/text.js";
import type { Candidate, Entry, FunnelRow, Manifest } from "./schema.js";

export const OTHER = "other";

/** Counts candidates as they go by. */
export class Funnel {
  readonly #tallies: Map<string, Tally<string>>;
  readonly #provisional = new Tally<string>();

  constructor(private readonly settings: Pick<Manifest["settings"], "languages" | "perLanguage" | "quotas">) {
    this.#tallies = new Map([...settings.languages, OTHER].map((language) => [language, new Tally<string>()]));
  }

  add({ language, outcome, provisional }: Pick<Candidate, "language" | "outcome" | "provisional">): void {
    const row = language !== null && this.#tallies.has(language) ? language : OTHER;
    this.#tallies.get(row)?.add(outcome);
    if (provisional) this.#provisional.add(row);
  }

  rows(entries: Entry[]): FunnelRow[] {
    return [...this.#tallies].map(([language, outcomes]) => {
      const own = entries.filter((entry) => entry.language === language);
      const copies = own.filter(({ storage }) => storage === "copy").length;
      return {
        language,
        found: sum(outcomes.values()),
        eligible: sum([...outcomes].map(([outcome, count]) => (wasEligible(outcome) ? count : 0))),
        selected: own.length,
        copies,
        pointers: own.length - copies,
        shortfall: language === OTHER ? 0 : quotaOf(this.settings, language) - own.length,
        outcomes: Object.fromEntries(outcomes.ranked()),
        provisional: this.#provisional.get(language),
      };
    });
  }
}

export const FUNNEL_HEADER = [
  "Language",
  "Found",
  "Eligible",
  "Selected",
  "Copies",
  "Pointers",
  "Shortfall",
  "Left out as",
];

/** One row of the table that the command and the datasheet both show. */
export function funnelCells(row: FunnelRow, label = row.language): (string | number)[] {
  const reasons = mainReasons(row, 3).map(([outcome, count]) => `${outcome} ${number(count)}`);
  return [label, row.found, row.eligible, row.selected, row.copies, row.pointers, row.shortfall, reasons.join(", ")];
}

/** Says so in a sentence if some candidates have only a sketch. */
export function provisionalLabels(funnel: FunnelRow[]): string[] {
  const count = sum(funnel.map(({ provisional = 0 }) => provisional));
  const what = `The language of ${plural(count, "candidate")} is provisional: a sample of the text was plainly English.`;
  return count > 0 ? [`${what} Every entry was measured in full.`] : [];
}

/** The most frequent reasons for leaving a skill out, and the rest as one, so that they add up. */
export function mainReasons({ outcomes }: FunnelRow, most: number): [string, number][] {
  const all = Object.entries(outcomes).filter(([outcome]) => outcome !== "selected");
  if (all.length <= most + 1) return all;
  return [...all.slice(0, most), [OTHER_REASONS, sum(all.slice(most).map(([, count]) => count))]];
}

export const OTHER_REASONS = "other reasons";

/** Why each set that is not full is so, in a sentence for each. */
export function shortfalls({
  funnel,
  settings,
  tombstones,
}: Pick<Manifest, "funnel" | "settings"> & Partial<Pick<Manifest, "tombstones">>): string[] {
  const [first] = funnel;
  if (settings.parallel && first && !tombstones?.length && funnel.some(({ shortfall }) => shortfall > 0))
    return [tooFewFamilies(funnel, settings)];
  return funnel
    .filter(({ shortfall }) => shortfall > 0)
    .map(({ language, shortfall, eligible, outcomes }) => {
      const redacted = tombstones?.filter((each) => each.language === language).length ?? 0;
      const causes = Object.entries({
        "redacted after publication": redacted,
        [`held back by the cap of ${settings.perRepository} a repository (perRepository)`]:
          outcomes["repository-cap"] ?? 0,
        "left out as duplicates": outcomes.duplicate ?? 0,
        "left out as further members of a family": outcomes["same-family"] ?? 0,
        "left out as derived": outcomes.derived ?? 0,
      }).flatMap(([cause, count]) => (count > 0 ? `${number(count)} ${cause}` : []));
      const why =
        causes.length > 0
          ? `${number(eligible)} eligible, with ${causes.join(" and ")}`
          : `too few eligible skills (${number(eligible)})`;
      return `${language} is ${number(shortfall)} short of ${number(quotaOf(settings, language))}: ${why}.`;
    });
}

export function tooFewFamilies(funnel: FunnelRow[], settings: Manifest["settings"]): string {
  const { languages, perRepository } = settings;
  const asked = Math.min(...languages.map((language) => quotaOf(settings, language)));
  const isCapped = funnel.some(({ outcomes }) => outcomes["repository-cap"]);
  const found = `Too few families have a member in each of ${languages.join(", ")}: ${number(funnel[0]?.selected ?? 0)} could be selected, of the ${number(asked)} asked for.`;
  const cure = isCapped
    ? `The cap of ${perRepository} a repository (perRepository) held others back.`
    : "Ask for fewer languages, or add repositories of translations.";
  return `${found} ${cure}`;
}

/** Such as "100 a language (de 40)". */
export function describeQuotas({ perLanguage, quotas = {} }: Quotas): string {
  const own = Object.entries(quotas).map(([code, count]) => `${code} ${number(count)}`);
  return `${number(perLanguage)} a language${own.length > 0 ? ` (${own.join(", ")})` : ""}`;
}
