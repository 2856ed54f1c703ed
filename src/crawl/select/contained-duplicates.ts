import type { Limits } from "../../rules/limits.js";
import { findContained, type Shingles } from "../../rules/select/contained.js";
import { likeliestOriginals, type OriginalReason } from "../../rules/select/originals.js";
import type { Kin } from "../../rules/select/selection.js";
import { spellingsOf } from "../../rules/skill/spellings.js";
import { inParallel } from "../../support/tasks.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Blobs } from "../database/state/blobs.js";
import type { Open } from "../sources/plan.js";
import { bindsGroup, type Contender, type Originals } from "./group-findings.js";

/** Two selected skills of which one holds most of the other's text. */
export interface ContainedPair {
  loser: RankedCandidate;
  winner: RankedCandidate;
  reason: OriginalReason;
  /** The loser's terms bind the winner. */
  isRestrictive: boolean;
}

/** Returns a function that gives a candidate's SKILL.md, from the cache or else from its repository. */
export function skillReader(
  db: RunDb,
  { blobs, open, limits }: { blobs: Blobs; open: Open; limits: Limits },
): (member: RankedCandidate) => Promise<Uint8Array | undefined> {
  return async ({ candidate, repository }) => {
    const { blob, stage } = db.candidates.at(candidate);
    const cached = blobs.content(blob);
    if (cached || stage.name === "kept") return cached;
    const contents = await open(db.repositories.at(repository)).read([blob], limits.skillBytes);
    return contents.get(blob);
  };
}

/** Compares selected skills exactly, which fingerprints cannot do for a text inside a longer one, or for two scripts. */
export class ContainedDuplicates {
  readonly #spellings = new Map<number, Shingles[]>();
  #withoutPair = new Set<number>();

  constructor(
    private readonly originals: Originals,
    private readonly readText: (member: RankedCandidate) => Promise<Uint8Array | undefined>,
  ) {}

  async among(taken: RankedCandidate[], kin: Kin): Promise<ContainedPair[]> {
    // A selection that holds nothing new since the last one without a pair has none either.
    if (taken.every(({ candidate }) => this.#withoutPair.has(candidate))) return [];
    await inParallel(
      taken.filter(({ candidate }) => !this.#spellings.has(candidate)),
      8,
      async (member) => {
        const bytes = await this.readText(member);
        this.#spellings.set(member.candidate, bytes ? await spellingsOf(bytes) : []);
      },
    );
    const texts = taken.flatMap((item) =>
      (this.#spellings.get(item.candidate) ?? []).map((shingles) => ({ item, shingles })),
    );
    const lost = new Set<number>();
    const pairs: ContainedPair[] = [];
    for (const [inner, outer] of findContained(texts)) {
      if (lost.has(inner.candidate) || lost.has(outer.candidate) || areFromOneTemplate(inner, outer, kin)) continue;
      const pair = settle(this.originals.weigh(inner), this.originals.weigh(outer));
      if (!pair) continue;
      lost.add(pair.loser.candidate);
      pairs.push(pair);
    }
    if (pairs.length === 0) this.#withoutPair = new Set(taken.map(({ candidate }) => candidate));
    return pairs;
  }
}

/** An author's skills from one template share most of their words, and are different skills all the same. */
function areFromOneTemplate(a: RankedCandidate, b: RankedCandidate, kin: Kin): boolean {
  const template = kin.templateOf(a.group);
  return a.owner === b.owner && template !== null && template === kin.templateOf(b.group);
}

/** An entry of the base version always stays. Otherwise the likelier original does, and in doubt the text that holds the other. */
function settle(inner: Contender, outer: Contender): ContainedPair | null {
  if (inner.isKept && outer.isKept) return null;
  const { leaders, reason } = likeliestOriginals([outer, inner]);
  const winner = [inner, outer].find(({ isKept }) => isKept) ?? leaders[0] ?? outer;
  const loser = winner === outer ? inner : outer;
  const isByEvidence = leaders.length === 1 && leaders[0] === winner;
  return { loser, winner, reason: isByEvidence ? reason : "contains-it", isRestrictive: bindsGroup(loser, [winner]) };
}
