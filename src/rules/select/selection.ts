import { Tally } from "../../support/collections.js";
import type { PassedOver } from "../outcome.js";
import type { Selectable, SelectionRules } from "./round-robin.js";

/** The entries that all languages have taken so far, and what they rule out. */
export class Selection<Item extends Selectable> {
  /** In the order in which they were taken. */
  readonly taken: Item[] = [];
  /** The entry that stands for each group. */
  readonly standsFor = new Map<number, Item>();
  /** A parallel selection sets this to the families that have a member in every language. */
  completeFamilies: Set<number> | undefined;
  readonly #perRepository = new Tally<number>();
  /** The group that stands for each family in each language. */
  readonly #families = new Map<string, number>();
  readonly #templates = new Tally<string>();

  constructor(private readonly rules: SelectionRules) {}

  take(item: Item, language = ""): void {
    this.taken.push(item);
    this.#perRepository.add(item.repository);
    if (!this.rules.onePerGroup) return;
    if (!this.standsFor.has(item.group)) this.standsFor.set(item.group, item);
    this.#families.set(`${language} ${item.family}`, item.group);
    this.#templates.add(`${language} ${item.template}`);
  }

  roomIn(repository: number): number {
    return this.rules.perRepository - this.#perRepository.count(repository);
  }

  hasFamilyOf({ family, group }: Selectable, language = ""): boolean {
    const taken = this.#families.get(`${language} ${family}`);
    return this.rules.onePerFamily && taken !== undefined && taken !== group;
  }

  /** Returns how many entries of a language come from the item's template. */
  fromTemplateOf({ template }: Selectable, language = ""): number {
    return template === null ? 0 : this.#templates.count(`${language} ${template}`);
  }

  /** Returns what rules an item out for good, if anything does. */
  obstacleTo(item: Selectable, language = ""): PassedOver | null {
    const { onePerFamily, originals } = this.rules;
    if (this.standsFor.has(item.group)) return "duplicate";
    if (originals && item.isDerived) return "derived";
    if (this.hasFamilyOf(item, language) || (onePerFamily && item.givesWay)) return "same-family";
    if (this.completeFamilies?.has(item.family) === false) return "not-parallel";
    return this.roomIn(item.repository) > 0 ? null : "repository-cap";
  }

  /** Returns why an eligible skill was left out. */
  passedOverAs(item: Selectable, language = ""): PassedOver {
    const obstacle = this.obstacleTo(item, language);
    return obstacle ?? (this.fromTemplateOf(item, language) > 0 ? "same-template" : "not-needed");
  }
}
