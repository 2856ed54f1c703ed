import { groupBy, sum, Tally, unique } from "../../support/collections.js";
import { mean, seededDraws } from "../../support/statistics.js";
import { MIN_SKILL_BYTES } from "./eligibility.js";
import type { Selectable } from "./round-robin.js";

// Exchanges entries for other eligible skills until the language sets are alike in size, in code and in capabilities.

export interface Matchable extends Selectable {
  textLength: number;
  /** Whether it has code, and then whether it has each capability. */
  traits: boolean[];
  isCopy: boolean;
  /** An entry of the base version is never exchanged. */
  isFixed: boolean;
}

/** One language's entries, and the skills that could take their places. */
export interface MatchedSet<Item extends Matchable> {
  taken: Item[];
  spare: Item[];
}

/** Sizes are compared in steps of a tenth, from the smallest skill to about a megabyte. */
const SIZE_STEPS = 84;
const ROUNDS = 40;
const TRIES_A_SKILL = 12;
/** One entry with code too many costs more than any one entry of the wrong size, and a pointer far less. */
const CODE_WEIGHT = 60;
const CAPABILITY_WEIGHT = 15;
const POINTER_WEIGHT = 1;

/**
 * A local search: in turn, each set tries seeded exchanges, and keeps those that bring it nearer to the other sets.
 * An exchange leaves the owners' turns and the repositories' caps as they were. Returns each set's entries.
 */
export function matchSets<Item extends Matchable>(
  given: MatchedSet<Item>[],
  rules: { perRepository: number; seed: number },
): Item[][] {
  const sets = given.map(({ taken, spare }) => new Exchanges([...taken], [...spare]));
  const filled = sets.filter(({ taken }) => taken.length > 0);
  const caps = new Caps(given, rules.perRepository);
  const draw = seededDraws(rules.seed);
  for (let round = 0; round < ROUNDS && filled.length > 1; round++)
    for (const set of filled)
      set.improve(
        filled.filter((other) => other !== set),
        caps,
        draw,
      );
  return sets.map(({ taken }) => taken);
}

/** How many entries each repository gives, in all languages. */
class Caps {
  readonly #used: Tally<number>;
  readonly #languages: Tally<number>;

  constructor(
    sets: MatchedSet<Matchable>[],
    private readonly most: number,
  ) {
    this.#used = Tally.of(
      sets.flatMap(({ taken }) => taken),
      ({ repository }) => repository,
    );
    const repositories = sets.flatMap(({ taken, spare }) =>
      unique([...taken, ...spare].map(({ repository }) => repository)),
    );
    this.#languages = Tally.of(repositories, Number);
  }

  /** Room that is made in a full repository could be another language's turn. */
  allows(out: Matchable, into: Matchable): boolean {
    if (out.repository === into.repository) return true;
    const isContested = this.#used.count(out.repository) >= this.most && this.#languages.count(out.repository) > 1;
    return !isContested && this.#used.count(into.repository) < this.most;
  }

  move(out: Matchable, into: Matchable): void {
    this.#used.add(out.repository, -1);
    this.#used.add(into.repository);
  }
}

class Exchanges<Item extends Matchable> {
  readonly #byOwner: Tally<string>;

  constructor(
    readonly taken: Item[],
    private readonly spare: Item[],
  ) {
    this.#byOwner = Tally.of(taken, ({ owner }) => owner);
  }

  improve(others: Exchanges<Item>[], caps: Caps, draw: (below: number) => number): void {
    const { taken, spare } = this;
    const theirs = others.map((other) => profileOf(other.taken));
    // For each step of size, and then for each trait: by how many entries this set is ahead of the others' mean.
    const excess = profileOf(taken).map(
      (share, step) => (share - (mean(theirs.map((each) => each[step] ?? 0)) ?? 0)) * taken.length,
    );
    const places = groupBy([...taken.keys()], (at) => taken[at]?.owner);
    for (let tries = 0; tries < TRIES_A_SKILL * spare.length; tries++) {
      const from = draw(spare.length);
      const into = spare[from] as Item;
      const own = tries % 2 === 0 ? places.get(into.owner) : undefined;
      const at = own?.[draw(own.length)] ?? draw(taken.length);
      const out = taken[at] as Item;
      if (!this.#keepsTurns(out, into) || !caps.allows(out, into)) continue;
      const change = changeOf(out, into);
      if (costOf(change, excess) + POINTER_WEIGHT * (Number(out.isCopy) - Number(into.isCopy)) > 0) continue;
      for (const [step, by] of change) excess[step] = (excess[step] ?? 0) + by;
      [taken[at], spare[from]] = [into, out];
      caps.move(out, into);
      this.#byOwner.add(out.owner, -1);
      this.#byOwner.add(into.owner);
    }
  }

  #keepsTurns(out: Item, into: Item): boolean {
    if (out.isFixed) return false;
    return out.owner === into.owner || this.#byOwner.count(into.owner) === this.#byOwner.count(out.owner) - 1;
  }
}

function stepOf({ textLength }: Matchable): number {
  return Math.min(SIZE_STEPS - 1, Math.max(0, Math.floor(Math.log(textLength / MIN_SKILL_BYTES) / Math.log(1.1))));
}

/** The share of entries at or below each step of size, and then the share with each trait. */
function profileOf(items: Matchable[]): number[] {
  const steps = items.map(stepOf);
  const counts = Array.from({ length: SIZE_STEPS }, (_, step) => steps.filter((each) => each <= step).length);
  const withTraits = (items[0]?.traits ?? []).map((_, at) => items.filter(({ traits }) => traits[at]).length);
  return [...counts, ...withTraits].map((count) => count / items.length);
}

/** The places in a profile that an exchange changes, each with the number of entries. */
function changeOf(out: Matchable, into: Matchable): [step: number, by: number][] {
  const [from, to] = [stepOf(out), stepOf(into)];
  const steps = Array.from({ length: Math.abs(to - from) }, (_, at) => Math.min(from, to) + at);
  const traits = into.traits.map((has, at): [number, number] => [
    SIZE_STEPS + at,
    Number(has) - Number(out.traits[at]),
  ]);
  return [...steps.map((step): [number, number] => [step, Math.sign(from - to)]), ...traits];
}

/** What an exchange adds to the sum of squared excesses. */
function costOf(change: [step: number, by: number][], excess: number[]): number {
  return sum(change.map(([step, by]) => weightOf(step) * by * (2 * (excess[step] ?? 0) + by)));
}

function weightOf(step: number): number {
  if (step === SIZE_STEPS) return CODE_WEIGHT;
  return step > SIZE_STEPS ? CAPABILITY_WEIGHT : 1;
}
