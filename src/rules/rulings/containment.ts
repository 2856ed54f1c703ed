import { append, Tally } from "../../support/collections.js";
import {
  FINGERPRINT_LENGTH,
  type Fingerprint,
  forEachDraw,
  shinglesInOrder,
  shinglesOf,
} from "../skill/fingerprint.js";

/** Enough for a text of fifty shingles to fill nearly all its places. */
const ROUNDS = 32;
/** The first rounds fill the most places, so a text that meets fewer than this in them holds only a few shingles. */
const FIRST = { rounds: 2, places: 8 };
const VALUES = 2 ** 16;

/**
 * Tells how much of some texts stands in another, when only their fingerprints are left. Each place of a fingerprint is
 * one shingle drawn at random, so the share of those that the other text can draw too is the share that it holds.
 */
export class Containment<Value> {
  readonly #byDraw = new Map<number, Value[]>();
  /** One bit for each possible draw, which spares the map nearly every look-up. */
  readonly #isWanted = new Uint8Array((FINGERPRINT_LENGTH * VALUES) / 8);

  add(print: Fingerprint, value: Value): void {
    for (const [place, drawn] of print.entries()) {
      const draw = place * VALUES + drawn;
      append(this.#byDraw, draw, value);
      this.#isWanted[draw >> 3] = (this.#isWanted[draw >> 3] ?? 0) | (1 << (draw & 7));
    }
  }

  /** The share of each added text that stands in this one, to within about three points either way. */
  sharesIn(text: string): Map<Value, number> {
    const firstPlaces = this.#placesMet(shinglesInOrder(text), FIRST.rounds);
    if ([...firstPlaces.values()].every((count) => count < FIRST.places)) return new Map();
    const shingles = shinglesOf(text);
    const places = this.#placesMet(shingles, ROUNDS);
    // A long text meets some draws by chance.
    const chance = 1 - Math.exp((-ROUNDS * shingles.length) / (FINGERPRINT_LENGTH * VALUES));
    return new Map([...places].map(([value, count]) => [value, (count / FINGERPRINT_LENGTH - chance) / (1 - chance)]));
  }

  #placesMet(shingles: Int32Array, rounds: number): Tally<Value> {
    const met = new Set<number>();
    forEachDraw(shingles, rounds, (place, drawn) => {
      const draw = place * VALUES + drawn;
      if ((this.#isWanted[draw >> 3] ?? 0) & (1 << (draw & 7))) met.add(draw);
    });
    return Tally.of(
      [...met].flatMap((draw) => this.#byDraw.get(draw) ?? []),
      (value) => value,
    );
  }
}
