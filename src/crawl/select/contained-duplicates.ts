import { findContained, type Shingles } from "../../rules/select/contained.js";
import { likeliestOriginals, type OriginalReason } from "../../rules/select/originals.js";
import { spellingsOf } from "../../rules/skill/spellings.js";
import { inParallel } from "../../support/tasks.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import { type Contender, closesFor, type Originals } from "./group-findings.js";

export interface Twin {
  loser: RankedCandidate;
  winner: RankedCandidate;
  reason: OriginalReason;
  /** The loser's terms bind the winner. */
  closes: boolean;
}

/** Compares selected skills exactly, which fingerprints cannot do for a text inside a longer one, or for two scripts. */
export class ContainedDuplicates {
  readonly #spellings = new Map<number, Shingles[]>();

  constructor(
    private readonly originals: Originals,
    private readonly textOf: (bid: RankedCandidate) => Promise<Uint8Array | undefined>,
  ) {}

  async among(taken: RankedCandidate[]): Promise<Twin[]> {
    await inParallel(
      taken.filter(({ candidate }) => !this.#spellings.has(candidate)),
      8,
      async (bid) => {
        const bytes = await this.textOf(bid);
        this.#spellings.set(bid.candidate, bytes ? await spellingsOf(bytes) : []);
      },
    );
    const texts = taken.flatMap((item) =>
      (this.#spellings.get(item.candidate) ?? []).map((shingles) => ({ item, shingles })),
    );
    const lost = new Set<number>();
    const twins: Twin[] = [];
    for (const pair of findContained(texts)) {
      const twin = pair.some(({ candidate }) => lost.has(candidate))
        ? null
        : decide(this.originals.weigh(pair[0]), this.originals.weigh(pair[1]));
      if (!twin) continue;
      lost.add(twin.loser.candidate);
      twins.push(twin);
    }
    return twins;
  }
}

/** An entry of the base version always stays. Otherwise the likelier original does, and in doubt the text that holds the other. */
function decide(inner: Contender, outer: Contender): Twin | null {
  if (inner.isKept && outer.isKept) return null;
  const { leaders, reason } = likeliestOriginals([outer, inner]);
  const winner = [inner, outer].find(({ isKept }) => isKept) ?? leaders[0] ?? outer;
  const loser = winner === outer ? inner : outer;
  const isByEvidence = leaders.length === 1 && leaders[0] === winner;
  return { loser, winner, reason: isByEvidence ? reason : "contains-it", closes: closesFor(loser, [winner]) };
}
