import { type Claim, isCollection, likeliestOriginals, type OriginalReason } from "../../rules/select/originals.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { Classifier } from "../decide/classifier.js";
import type { Rows } from "../rows.js";

/** What is known of a group that selection has reached. */
export interface GroupFindings {
  /** The terms of one of its likeliest originals forbid copying, so no member is copied. */
  isClosed: boolean;
  /** The members that may stand for the group, best first. Several are equally likely originals. */
  leaders: RankedCandidate[];
  reason: OriginalReason;
  /** The entry in another group that made this one a duplicate. */
  twinOf?: RankedCandidate | undefined;
  /** How many members have been sent to be pinned. */
  tried: number;
  /** Members to pin before the group can be decided. */
  due: RankedCandidate[];
}

export type Contender = RankedCandidate & Claim & { isClosed: boolean; isKept: boolean };

/** So many of a group's likeliest originals are looked at before any member is taken. */
const LOOKED_AT = 4;
/** A group whose members keep failing is given up after so many, or a much-copied skill could cost a wave for each. */
const MAX_TRIED = 16;
const MAX_COMPARED = 500;

/** Weighs the members of groups. It reads rows and changes none. */
export class Originals {
  readonly #collections = new Map<number, boolean>();

  constructor(
    private readonly rows: Rows,
    private readonly judge: Classifier,
  ) {}

  /** Decides which members may stand for a group, or else which must be pinned to tell. */
  examine(group: number, earlier: GroupFindings | undefined): GroupFindings {
    const { decisions } = this.rows;
    const { closes, failed } = decisions.survey(group);
    const pinned = decisions.contenders(group, true, MAX_COMPARED).map((bid) => this.weigh(bid));
    const tried = earlier?.tried ?? 0;
    const mustLook = earlier === undefined || (pinned.length === 0 && tried < MAX_TRIED);
    const due = mustLook ? decisions.contenders(group, false, Math.max(LOOKED_AT, tried)) : [];
    const { leaders, reason } = likeliestOriginals(pinned);
    const isGivenUp = failed >= MAX_TRIED || earlier?.twinOf !== undefined;
    return {
      isClosed:
        closes > 0 ||
        earlier?.isClosed === true ||
        (due.length === 0 && pinned.some((member) => closesFor(member, leaders))),
      leaders: isGivenUp ? [] : [...leaders, ...due],
      reason: earlier?.twinOf ? earlier.reason : reason,
      twinOf: earlier?.twinOf,
      tried: tried + due.length,
      due,
    };
  }

  weigh(bid: RankedCandidate): Contender {
    const found = this.rows.candidates.at(bid.candidate);
    const { license, fullness, kept } = found.notes;
    const isInCollection = (): boolean => {
      const known = this.#collections.get(bid.repository) ?? isCollection(this.rows.decisions.rivals(bid.repository));
      this.#collections.set(bid.repository, known);
      return known;
    };
    return {
      ...bid,
      ...this.judge.claimOf(found, this.rows.repositories.at(bid.repository)),
      isInCollection,
      fullness: fullness ?? kept?.files ?? 0,
      isClosed: license?.isClosed ?? kept?.license.reason === "restrictive",
      isKept: kept !== undefined,
    };
  }
}

/** A closed member binds its group unless it is known to have come later. Then the terms are its host's, and not the skill's. */
export function closesFor(member: Contender, leaders: Contender[]): boolean {
  const isLater = leaders.some(({ since }) => since !== null && member.since !== null && since < member.since);
  return member.isClosed && !isLater;
}
