import { Tally } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";
import { Selection } from "./selection.js";

export const RANKS = ["size", "random"] as const;
/** Up to this many skills wait in memory for the next round. More are read again instead. */
const MAX_WAITING = 50_000;

/** An eligible skill, reduced to what selection looks at. */
export interface Selectable {
  id: string;
  owner: string;
  repository: number;
  group: number;
  family: number;
  template: number | null;
  isDerived: boolean;
  /** A relative that should stand for it is eligible in the same language. */
  givesWay: boolean;
}

/** The eligible skills of one language, best first: those that may be copied, then by rank score, then by id. */
export interface LanguagePool<Item extends Selectable> {
  language?: string | undefined;
  /** What the curator includes, which is taken before any other. */
  included?: Item[];
  /** Entries of the base version. */
  kept: Item[];
  /** What entries of the base version have become at HEAD. They come next, unless two have become duplicates. */
  refreshed: Item[];
  fresh: () => Iterable<Item>;
}

export interface Quotas {
  perLanguage: number;
  /** The languages that have a number of their own. */
  quotas?: Record<string, number> | undefined;
}

export function quotaOf({ perLanguage, quotas }: Quotas, language = ""): number {
  return quotas?.[language] ?? perLanguage;
}

export interface SelectionRules extends Quotas {
  perRepository: number;
  /** The published method knows no groups, families or templates. */
  onePerGroup: boolean;
  onePerFamily: boolean;
  /** Derived skills are left out. */
  originals?: boolean | undefined;
}

/** A skill with a higher score is taken first. */
export function rankScore(
  id: string,
  bytes: number,
  { rank, seed }: { rank: (typeof RANKS)[number]; seed: number },
): number {
  return rank === "size" ? bytes : Number.parseInt(sha256(`${seed}\0${id}`).slice(0, 12), 16);
}

/** Fills each language's set in the order given, round-robin over owners. It reads no further than it must. */
export function select<Item extends Selectable>(pools: LanguagePool<Item>[], rules: SelectionRules): Selection<Item> {
  const selection = new Selection<Item>(rules);
  const sets = pools.map((pool) => new LanguageSet(pool, selection, rules));
  for (const set of sets) set.takeIncluded();
  const displacing = new Set(selection.standsFor.keys());
  for (const set of sets) set.takeKept(displacing);
  for (const set of sets) set.fill();
  return selection;
}

/** One language's part of a selection that all languages share. */
class LanguageSet<Item extends Selectable> {
  readonly #byOwner = new Tally<string>();
  readonly #ids = new Set<string>();
  /** The last pass left a skill out only because its template had given enough. */
  #isHeldBack = false;

  constructor(
    private readonly pool: LanguagePool<Item>,
    private readonly selection: Selection<Item>,
    private readonly rules: SelectionRules,
  ) {}

  takeIncluded(): void {
    for (const item of this.pool.included ?? [])
      if (this.#fits(item) && !this.selection.standsFor.has(item.group)) this.#take(item);
  }

  /** A kept entry gives way to an included skill of its group. */
  takeKept(displacing: Set<number>): void {
    const mayStay = (item: Item): boolean => this.#fits(item) && !this.#isRuledOutByFamily(item);
    for (const item of this.pool.kept) if (mayStay(item) && !displacing.has(item.group)) this.#take(item);
    for (const item of this.pool.refreshed)
      if (mayStay(item) && !this.selection.standsFor.has(item.group)) this.#take(item);
  }

  #isRuledOutByFamily(item: Item): boolean {
    const isUnwanted = this.rules.originals === true && item.isDerived;
    return isUnwanted || this.selection.hasFamilyOf(item, this.pool.language);
  }

  #fits(item: Item): boolean {
    return !this.#isFull && !this.#ids.has(item.id) && this.selection.roomIn(item.repository) > 0;
  }

  /** Each pass allows a template twice as many skills as the last, so that a large template costs few passes. */
  fill(): void {
    for (let allowed = 1, isHeldBack = true; isHeldBack && !this.#isFull; allowed *= 2) {
      this.#isHeldBack = false;
      this.#fillWithin(allowed);
      isHeldBack = this.#isHeldBack;
    }
  }

  #fillWithin(perTemplate: number): void {
    let waiting = this.pool.fresh();
    for (let round = 1; !this.#isFull; round++) {
      const deferred = this.#takeRound(waiting, round, perTemplate);
      if (deferred.length === 0) return;
      waiting = deferred.length > MAX_WAITING ? this.pool.fresh() : deferred;
    }
  }

  /** Gives each owner its turn. Returns the skills of owners that have had theirs. */
  #takeRound(waiting: Iterable<Item>, round: number, perTemplate: number): Item[] {
    const { selection, pool } = this;
    const deferred: Item[] = [];
    for (const item of waiting) {
      if (this.#ids.has(item.id) || selection.obstacleTo(item, pool.language)) continue;
      if (selection.fromTemplateOf(item, pool.language) >= perTemplate) this.#isHeldBack = true;
      else if (this.#byOwner.count(item.owner) < round) this.#take(item);
      else if (deferred.length <= MAX_WAITING) deferred.push(item);
      if (this.#isFull) break;
    }
    return deferred;
  }

  get #isFull(): boolean {
    return this.#ids.size >= quotaOf(this.rules, this.pool.language);
  }

  #take(item: Item): void {
    this.selection.take(item, this.pool.language);
    this.#byOwner.add(item.owner);
    this.#ids.add(item.id);
  }
}
