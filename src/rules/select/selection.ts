import { Tally } from "../../support/collections.js";
import type { PassedOver } from "../outcome.js";
import type { Selectable, SelectionRules } from "./round-robin.js";

/** What selection asks about the relatives of a group of duplicates. */
export interface Kin {
  familyOf: (group: number) => number;
  templateOf: (group: number) => number | null;
  hasRelatives: (group: number) => boolean;
  isDerived: (group: number) => boolean;
  /** It is a revision, and its original is eligible in the same language. */
  givesWay: (group: number) => boolean;
}

/** The published method knows no families and no templates. */
export const NO_KIN: Kin = {
  familyOf: (group) => group,
  templateOf: () => null,
  hasRelatives: () => false,
  isDerived: () => false,
  givesWay: () => false,
};

/** The entries that all languages have taken so far, and what they rule out. */
export class Selection<Item extends Selectable> {
  /** These are in the order in which they were taken. */
  readonly taken: Item[] = [];
  /** This holds the entry that stands for each group. */
  readonly standsFor = new Map<number, Item>();
  /** A parallel selection sets this to the families that have a member in every language. */
  completeFamilies: Set<number> | undefined;
  readonly #perRepository = new Tally<number>();
  readonly #families = new Set<string>();
  readonly #templates = new Tally<string>();

  constructor(private readonly rules: SelectionRules) {}

  take(item: Item, language = ""): void {
    const { kin, onePerGroup } = this.rules;
    this.taken.push(item);
    this.#perRepository.add(item.repository);
    if (!onePerGroup) return;
    if (!this.standsFor.has(item.group)) this.standsFor.set(item.group, item);
    this.#families.add(`${language} ${kin.familyOf(item.group)}`);
    this.#templates.add(`${language} ${kin.templateOf(item.group)}`);
  }

  roomIn(repository: number): number {
    return this.rules.perRepository - this.#perRepository.count(repository);
  }

  hasFamilyOf({ group }: Selectable, language = ""): boolean {
    const { kin } = this.rules;
    return kin.hasRelatives(group) && this.#families.has(`${language} ${kin.familyOf(group)}`);
  }

  /** Returns how many entries of a language come from the item's template. */
  fromTemplateOf({ group }: Selectable, language = ""): number {
    const template = this.rules.kin.templateOf(group);
    return template === null ? 0 : this.#templates.count(`${language} ${template}`);
  }

  /** Returns what rules an item out for good, if anything does. */
  obstacleTo(item: Selectable, language = ""): PassedOver | null {
    const { kin, originals } = this.rules;
    if (this.standsFor.has(item.group)) return "duplicate";
    if (originals && kin.isDerived(item.group)) return "derived";
    if (this.hasFamilyOf(item, language) || kin.givesWay(item.group)) return "same-family";
    if (this.completeFamilies?.has(kin.familyOf(item.group)) === false) return "not-parallel";
    return this.roomIn(item.repository) > 0 ? null : "repository-cap";
  }

  /** Returns why an eligible skill was left out. */
  passedOverAs(item: Selectable, language = ""): PassedOver {
    const obstacle = this.obstacleTo(item, language);
    if (obstacle && obstacle !== "repository-cap") return obstacle;
    return this.fromTemplateOf(item, language) > 0 ? "same-template" : (obstacle ?? "not-needed");
  }
}
