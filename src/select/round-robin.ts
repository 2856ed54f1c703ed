import { compareText, groupBy, Tally } from "../support/collections.js";
import { sha256 } from "../support/hash.js";

export const PER_REPOSITORY = 3;
export const RANKS = ["size", "random"] as const;

/** An eligible skill, reduced to what selection looks at. */
export interface Offer {
  id: string;
  language: string;
  owner: string;
  repository: string;
  group: string;
  mayCopy: boolean;
  bytes: number;
  /** An entry of the base version, which is taken before any other. */
  kept: boolean;
}

export interface SelectionRules {
  perLanguage: number;
  rank: (typeof RANKS)[number];
  seed: number;
}

export interface Selection<Item extends Offer> {
  /** In the order in which they were taken. */
  taken: Item[];
  /** The entry that stands for each copy group. */
  standsFor: Map<string, Item>;
  perRepository: Tally<string>;
}

/** Fills each language's set round-robin over owners. The result does not depend on the order of `offers`. */
export function select<Item extends Offer>(offers: readonly Item[], rules: SelectionRules): Selection<Item> {
  const selection: Selection<Item> = { taken: [], standsFor: new Map(), perRepository: new Tally() };
  const { taken, standsFor, perRepository } = selection;
  const hasRoom = (offer: Item): boolean => perRepository.count(offer.repository) < PER_REPOSITORY;
  const isOpen = (offer: Item): boolean => hasRoom(offer) && !standsFor.has(offer.group);
  const sets = [...groupBy(offers, ({ language }) => language)]
    .map(([language, own]) => ({
      language,
      ranked: ranked(own, rules),
      supply: supplyOf(own),
      size: 0,
      served: new Tally<string>(),
    }))
    .sort((a, b) => a.supply - b.supply || compareText(a.language, b.language));
  const take = (offer: Item, set: (typeof sets)[number]): void => {
    taken.push(offer);
    if (!standsFor.has(offer.group)) standsFor.set(offer.group, offer);
    perRepository.add(offer.repository);
    set.served.add(offer.owner);
    set.size++;
  };

  for (const set of sets) {
    for (const offer of set.ranked) if (offer.kept && set.size < rules.perLanguage && hasRoom(offer)) take(offer, set);
  }
  for (const set of sets) {
    let waiting = set.ranked;
    for (let round = 1; waiting.length > 0 && set.size < rules.perLanguage; round++) {
      const deferred: Item[] = [];
      for (const offer of waiting) {
        if (set.size >= rules.perLanguage) break;
        if (offer.kept || !isOpen(offer)) continue;
        if (set.served.count(offer.owner) < round) take(offer, set);
        else deferred.push(offer);
      }
      waiting = deferred;
    }
  }
  return selection;
}

/** Why an eligible skill was left out. */
export function passedOverAs(offer: Offer, selection: Selection<Offer>): "duplicate" | "repository-cap" | "not-needed" {
  if (selection.standsFor.has(offer.group)) return "duplicate";
  return selection.perRepository.count(offer.repository) >= PER_REPOSITORY ? "repository-cap" : "not-needed";
}

/** At most how many entries these offers could give. */
function supplyOf(offers: Offer[]): number {
  let withinCap = 0;
  for (const count of Tally.of(offers, ({ repository }) => repository).values())
    withinCap += Math.min(count, PER_REPOSITORY);
  return Math.min(withinCap, new Set(offers.map(({ group }) => group)).size);
}

/** May be copied first, then larger (or luckier), then by id. */
function ranked<Item extends Offer>(offers: Item[], { rank, seed }: SelectionRules): Item[] {
  const draw = (id: string): number => Number.parseInt(sha256(`${seed}\0${id}`).slice(0, 12), 16);
  return offers
    .map((offer) => ({ offer, merit: rank === "size" ? offer.bytes : draw(offer.id) }))
    .sort((a, b) => +b.offer.mayCopy - +a.offer.mayCopy || b.merit - a.merit || compareText(a.offer.id, b.offer.id))
    .map(({ offer }) => offer);
}
