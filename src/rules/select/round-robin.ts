import { Tally } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";

export const RANKS = ["size", "random"] as const;
/** Up to this many offers wait in memory for the next round. More are read again instead. */
const MAX_WAITING = 50_000;

/** An eligible skill, reduced to what selection looks at. */
export interface Selectable {
  id: string;
  owner: string;
  repository: number;
  group: number;
}

/** The offers of one language, best first: those that may be copied, then by merit, then by id. */
export interface LanguagePool<Item extends Selectable> {
  /** Entries of the base version, which are taken before any other. */
  kept: Item[];
  fresh: () => Iterable<Item>;
}

export interface SelectionRules {
  perLanguage: number;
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

/** Higher is better. */
export function rankScore(
  id: string,
  bytes: number,
  { rank, seed }: { rank: (typeof RANKS)[number]; seed: number },
): number {
  return rank === "size" ? bytes : Number.parseInt(sha256(`${seed}\0${id}`).slice(0, 12), 16);
}

/** Fills each language's set in the order given, round-robin over owners. It reads no further than it must. */
export function select<Item extends Selectable>(
  supplies: LanguagePool<Item>[],
  rules: SelectionRules,
): Selection<Item> {
  const selection: Selection<Item> = { taken: [], standsFor: new Map(), perRepository: new Tally() };
  const { taken, standsFor, perRepository } = selection;
  const sets = supplies.map((supply) => ({ ...supply, size: 0, served: new Tally<string>() }));
  const hasRoom = (offer: Item): boolean => perRepository.count(offer.repository) < rules.perRepository;
  const take = (offer: Item, set: (typeof sets)[number]): void => {
    taken.push(offer);
    if (rules.onePerGroup && !standsFor.has(offer.group)) standsFor.set(offer.group, offer);
    perRepository.add(offer.repository);
    set.served.add(offer.owner);
    set.size++;
  };

  for (const set of sets)
    for (const offer of set.kept) if (set.size < rules.perLanguage && hasRoom(offer)) take(offer, set);
  const takenIds = new Set<string>();
  for (const set of sets) {
    let waiting = set.fresh();
    for (let round = 1; set.size < rules.perLanguage; round++) {
      const deferred: Item[] = [];
      for (const offer of waiting) {
        if (takenIds.has(offer.id) || !hasRoom(offer) || standsFor.has(offer.group)) continue;
        if (set.served.count(offer.owner) < round) {
          take(offer, set);
          takenIds.add(offer.id);
          if (set.size >= rules.perLanguage) break;
        } else if (deferred.length <= MAX_WAITING) deferred.push(offer);
      }
      if (deferred.length === 0) break;
      waiting = deferred.length > MAX_WAITING ? set.fresh() : deferred;
    }
  }
  return selection;
}

/** Why an eligible skill was left out. */
export function passedOverAs(
  offer: Selectable,
  selection: Selection<Selectable>,
  rules: { perRepository: number },
): "duplicate" | "repository-cap" | "not-needed" {
  if (selection.standsFor.has(offer.group)) return "duplicate";
  return selection.perRepository.count(offer.repository) >= rules.perRepository ? "repository-cap" : "not-needed";
}
