import { wasEligible } from "../rules/outcome.js";
import { sum, Tally } from "../support/collections.js";
import { number } from "../support/text.js";
import type { Candidate, Entry, FunnelRow, Manifest } from "./schema.js";

export const OTHER = "other";

/** Counts candidates as they go by. */
export class Funnel {
  readonly #tallies: Map<string, Tally<string>>;

  constructor(private readonly settings: Pick<Manifest["settings"], "languages" | "perLanguage">) {
    this.#tallies = new Map([...settings.languages, OTHER].map((language) => [language, new Tally<string>()]));
  }

  add({ language, outcome }: Pick<Candidate, "language" | "outcome">): void {
    (this.#tallies.get(language ?? OTHER) ?? this.#tallies.get(OTHER))?.add(outcome);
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
        shortfall: language === OTHER ? 0 : this.settings.perLanguage - own.length,
        outcomes: Object.fromEntries(outcomes.ranked()),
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

/** The most frequent reasons for leaving a skill out. */
export function mainReasons({ outcomes }: FunnelRow, most: number): [string, number][] {
  return Object.entries(outcomes)
    .filter(([outcome]) => outcome !== "selected")
    .slice(0, most);
}
