import { licenseUnder } from "../../rules/license/resolve.js";
import { type Holder, holderBefore } from "../../rules/provenance/first-holder.js";
import { type Claim, isCollection, likeliestOriginals, type OriginalReason } from "../../rules/select/originals.js";
import { memoised } from "../../support/collections.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { RunDb } from "../database/run/run-db.js";
import { type CandidateStage, provenanceAt } from "../database/run/stage.js";
import type { Classifier } from "../decide/classifier.js";

/** Where a group stands, once selection has reached it. */
export type GroupState =
  /** These members must be pinned before the likeliest original can be told. */
  | { name: "needs-pins"; leaders: RankedCandidate[]; due: RankedCandidate[] }
  /** The leaders may stand for the group, best first. Several are equally likely originals. */
  | { name: "decided"; leaders: RankedCandidate[] }
  | { name: "given-up" }
  /** Its text is contained in an entry of another group, or contains it. */
  | { name: "duplicate-of"; entry: RankedCandidate };

export interface GroupFindings {
  state: GroupState;
  reason: OriginalReason;
  /** The terms of one of its likeliest originals forbid copying, so no member is copied. */
  isRestrictive: boolean;
  /** How many members have been sent to be pinned. */
  tried: number;
}

export type Contender = RankedCandidate & Claim & { isRestrictive: boolean; isKept: boolean };

/** So many of a group's likeliest originals are looked at before any member is taken. */
const LOOKED_AT = 4;
/** A group whose members keep failing is given up after so many, or a much-copied skill could cost a wave for each. */
const MAX_TRIED = 16;
const MAX_COMPARED = 500;

/** The members that may offer themselves for a group. */
export function offeredMembers(state: GroupState): RankedCandidate[] {
  if (state.name === "needs-pins") return [...state.leaders, ...state.due];
  return state.name === "decided" ? state.leaders : [];
}

/** Weighs the members of groups. It reads rows and changes none. */
export class Originals {
  readonly #isCollection = memoised((repository: number) => isCollection(this.db.decisions.rivals(repository)));

  constructor(
    private readonly db: RunDb,
    private readonly classifier: Classifier,
  ) {}

  /** Decides which members may stand for a group, or else which must be pinned to tell. */
  examine(group: number, earlier: GroupFindings | undefined): GroupFindings {
    if (earlier?.state.name === "duplicate-of") return earlier;
    const { decisions } = this.db;
    const { forbidding, failed } = decisions.survey(group);
    const pinned = decisions.contenders(group, true, MAX_COMPARED).map((member) => this.weigh(member));
    const { leaders, reason } = likeliestOriginals(pinned);
    const tried = earlier?.tried ?? 0;
    const mustLook = earlier === undefined || (pinned.length === 0 && tried < MAX_TRIED);
    const due = mustLook ? decisions.contenders(group, false, Math.max(LOOKED_AT, tried)) : [];
    const isRestrictive = forbidding > 0 || earlier?.isRestrictive === true;

    if (failed >= MAX_TRIED) return { state: { name: "given-up" }, reason, isRestrictive, tried };
    if (due.length > 0)
      return { state: { name: "needs-pins", leaders, due }, reason, isRestrictive, tried: tried + due.length };
    const isBound = pinned.some((member) => bindsGroup(member, leaders));
    return { state: { name: "decided", leaders }, reason, isRestrictive: isRestrictive || isBound, tried };
  }

  /** The members that may have written the group's text. If all have one owner, they show nothing about each other. */
  holdersOf(group: number): Holder[] {
    const { decisions, candidates, repositories } = this.db;
    const members = decisions.possibleAuthors(group, MAX_COMPARED);
    if (new Set(members.map(({ owner }) => owner)).size < 2) return [];
    return members.flatMap((member) => {
      const [candidate, repository] = [candidates.at(member.candidate), repositories.at(member.repository)];
      const isOwn = provenanceAt(candidate, repository.repository).kind === "own";
      const holder = this.classifier.holderOf(candidate, repository);
      return isOwn ? holder : [];
    });
  }

  weigh(member: RankedCandidate): Contender {
    const candidate = this.db.candidates.at(member.candidate);
    const repository = this.db.repositories.at(member.repository);
    const isCollected = provenanceAt(candidate, repository.repository).kind === "collected";
    return {
      ...member,
      ...this.classifier.claimOf(candidate, repository),
      ...weightAt(candidate.stage),
      isKept: candidate.lineage !== null,
      isInCollection: () => isCollected || this.#isCollection(member.repository),
    };
  }
}

function weightAt(stage: CandidateStage): Pick<Contender, "contentFiles" | "isRestrictive"> {
  if (stage.name === "found") return { contentFiles: 0, isRestrictive: false };
  if (stage.name === "kept")
    return { contentFiles: stage.entry.files, isRestrictive: stage.entry.license.reason === "restrictive" };
  return {
    contentFiles: stage.contentFiles,
    isRestrictive: licenseUnder(stage.provenance, stage.licenses).isRestrictive,
  };
}

/**
 * Restrictive terms on one member keep the whole group from being copied. The exception is a member that is known to
 * have come after the original, since then the terms are those of its host and not of the skill.
 */
export function bindsGroup(member: Contender, leaders: Contender[]): boolean {
  const isLater = holderBefore([member], leaders) !== undefined;
  return member.isRestrictive && !isLater;
}
