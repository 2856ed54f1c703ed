import { Tally } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";

export const RANKS = ["size", "random"] as const;
/** Up to this many skills wait in memory for the next round. More are read again instead. */
const MAX_WAITING = 50_000;

/** An eligible skill, reduced to what selection looks at. */
export interface Selectable {
  id: string;
  owner: string;
  repository: number;
  group: number;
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
  /** The published method knows no groups. */
  onePerGroup: boolean;
}

export interface Selection<Item extends Selectable> {
  /** In the order in which they were taken. */
  taken: Item[];
  /** The entry that stands for each group. */
  standsFor: Map<number, Item>;
  perRepository: Tally<number>;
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
  const selection: Selection<Item> = { taken: [], standsFor: new Map(), perRepository: new Tally() };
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

  constructor(
    private readonly pool: LanguagePool<Item>,
    private readonly selection: Selection<Item>,
    private readonly rules: SelectionRules,
  ) {}

  takeIncluded(): void {
    this.#takeDistinct(this.pool.included ?? []);
  }

  /** A kept entry gives way to an included skill of its group. */
  takeKept(displacing: Set<number>): void {
    for (const item of this.pool.kept) if (this.#fits(item) && !displacing.has(item.group)) this.#take(item);
    this.#takeDistinct(this.pool.refreshed);
  }

  #takeDistinct(items: Item[]): void {
    for (const item of items) if (this.#fits(item) && !this.selection.standsFor.has(item.group)) this.#take(item);
  }

  #fits(item: Item): boolean {
    return !this.#isFull && !this.#ids.has(item.id) && this.#hasRoomFor(item);
  }

  fill(): void {
    let waiting = this.pool.fresh();
    for (let round = 1; !this.#isFull; round++) {
      const deferred = this.#takeRound(waiting, round);
      if (deferred.length === 0) return;
      waiting = deferred.length > MAX_WAITING ? this.pool.fresh() : deferred;
    }
  }

  /** Gives each owner its turn. Returns the skills of owners that have had theirs. */
  #takeRound(waiting: Iterable<Item>, round: number): Item[] {
    const deferred: Item[] = [];
    for (const item of waiting) {
      if (this.#ids.has(item.id) || !this.#hasRoomFor(item) || this.selection.standsFor.has(item.group)) continue;
      if (this.#byOwner.count(item.owner) < round) this.#take(item);
      else if (deferred.length <= MAX_WAITING) deferred.push(item);
      if (this.#isFull) break;
    }
    return deferred;
  }

  get #isFull(): boolean {
    return this.#ids.size >= quotaOf(this.rules, this.pool.language);
  }

  #hasRoomFor({ repository }: Item): boolean {
    return this.selection.perRepository.count(repository) < this.rules.perRepository;
  }

  #take(item: Item): void {
    const { taken, standsFor, perRepository } = this.selection;
    taken.push(item);
    if (this.rules.onePerGroup && !standsFor.has(item.group)) standsFor.set(item.group, item);
    perRepository.add(item.repository);
    this.#byOwner.add(item.owner);
    this.#ids.add(item.id);
  }
}

/** Why an eligible skill was left out. */
export function passedOverAs(
  item: Selectable,
  selection: Selection<Selectable>,
  rules: { perRepository: number },
): "duplicate" | "repository-cap" | "not-needed" {
  if (selection.standsFor.has(item.group)) return "duplicate";
  return selection.perRepository.count(item.repository) >= rules.perRepository ? "repository-cap" : "not-needed";
}
