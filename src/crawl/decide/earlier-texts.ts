import type { EarlierText } from "../../rules/provenance/earlier-text.js";
import { holderBefore } from "../../rules/provenance/first-holder.js";
import { ownerHash } from "../../rules/select/binding.js";
import { groupBy, unique } from "../../support/collections.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { RunDb } from "../database/run/run-db.js";
import { resolvedAt } from "../database/run/stage.js";
import type { Derivations } from "../families/derivations.js";
import type { Grouping } from "../group/group.js";
import type { Classifier } from "./classifier.js";
import type { DecisionWriter } from "./decision-writer.js";

interface MemoryDeps {
  grouping: Grouping;
  classifier: Classifier;
  writer: DecisionWriter;
  derivations: Derivations;
}

type Claim = Pick<EarlierText, "owner" | "dates" | "isClosed">;

/** A group is remembered by this many of its texts at most. */
const TEXTS_A_GROUP = 4;
const MAX_MEMBERS = 50;

/** Carries from build to build which texts are closed, in case their authors' repositories are gone by the next. */
export class EarlierTexts {
  readonly #byGroup: Map<number, EarlierText[]>;

  constructor(
    private readonly db: RunDb,
    known: EarlierText[],
    private readonly deps: MemoryDeps,
  ) {
    this.#byGroup = groupBy(known, ({ blob }) => deps.grouping.of(db.candidates.textOf(blob) ?? 0));
  }

  /** Has the texts bind their groups. An owner who still holds a member speaks through that, so she can open her licence. */
  apply(): void {
    for (const [group, texts] of this.#byGroup) {
      const present = this.#relativesOf(group);
      const earlierTexts = texts.filter((text) => !present.some((member) => this.#speaksFor(member, text)));
      if (earlierTexts.length > 0) this.deps.writer.learnOf(group, { earlierTexts });
    }
  }

  /** Returns what the next build must know. A text is forgotten only when its owner's terms were read again. */
  toKeep(reached: Iterable<number>): EarlierText[] {
    const { db, deps } = this;
    const unrefuted = [...this.#byGroup].flatMap(([group, texts]) => {
      const read = this.#relativesOf(group).filter(
        ({ candidate }) => db.candidates.at(candidate).stage.name !== "found",
      );
      return texts.filter((text) => !read.some((member) => this.#speaksFor(member, text)));
    });
    const pointers = db.decisions
      .pinnedPointerGroups()
      .flatMap((group) => deps.derivations.groupsWith(group).slice(0, MAX_MEMBERS));
    const learnt = unique([...reached, ...pointers]).flatMap((group) => {
      const claims = this.#claimsOn(group);
      const members = claims.length > 0 ? db.decisions.members(group).slice(0, MAX_MEMBERS) : [];
      const blobs = unique(members.map(({ candidate }) => db.candidates.at(candidate).blob)).slice(0, TEXTS_A_GROUP);
      return blobs.flatMap((blob) =>
        claims.map((claim) => ({ ...claim, blob, fingerprint: deps.grouping.fingerprintOf(blob) })),
      );
    });
    return [...new Map([...learnt, ...unrefuted].map((text) => [`${text.blob} ${text.owner}`, text])).values()];
  }

  /** Returns the owners whose terms keep a group from being copied, as its authors or as those of its original. */
  #claimsOn(group: number): Claim[] {
    const { writer, derivations } = this.deps;
    const { upstream, original, earlierTexts = [] } = writer.factsOf(group);
    const source = derivations.originalOf(group);
    const isUpstreamClosed = upstream && (original ? !upstream.isOpen : upstream.isRestrictive);
    const ofUpstream = isUpstreamClosed
      ? [
          {
            owner: this.#ownerOf({ repository: upstream.row }),
            dates: source?.dates ?? {},
            isClosed: upstream.isRestrictive,
          },
        ]
      : [];
    const ofOriginal = source ? this.#ownClaimsOn(source.group, true) : [];
    const all = [...this.#ownClaimsOn(group, false), ...ofOriginal, ...ofUpstream, ...earlierTexts];
    return all.map(({ owner, dates, isClosed }) => ({ owner, dates, isClosed }));
  }

  /** A text without a licence is remembered only once someone has taken it, since most texts have none. */
  #ownClaimsOn(group: number, isTranslated: boolean): Claim[] {
    const members = this.db.decisions.possibleAuthors(group, MAX_MEMBERS).map((member) => this.#weigh(member));
    const authors = members.filter(({ isOwn }) => isOwn);
    const isTaken = (author: Claim): boolean =>
      isTranslated || members.some((other) => other.owner !== author.owner && holderBefore([other], [author]));
    return members
      .filter((each) => each.isClosed || (each.isOwn && each.grantsNothing && isTaken(each)))
      .filter((each) => holderBefore([each], authors) === undefined);
  }

  #weigh(member: RankedCandidate): Claim & { isOwn: boolean; grantsNothing: boolean } {
    const { classifier, writer } = this.deps;
    const [candidate, repository] = [
      this.db.candidates.at(member.candidate),
      this.db.repositories.at(member.repository),
    ];
    const { stage } = candidate;
    const reason = stage.name === "found" ? null : classifier.decide(candidate, repository).reason;
    const hasClosedFiles = "licenses" in stage && reason !== "open" && resolvedAt(stage).isRestrictive;
    return {
      owner: ownerHash(repository),
      dates: classifier.holderOf(candidate, repository).dates,
      isClosed:
        reason === "restrictive" || hasClosedFiles || (reason === null && classifier.forbidsGroupCopy(candidate)),
      isOwn: classifier.provenanceOf(candidate, repository, writer.factsOf(member.group)).kind === "own",
      grantsNothing: reason === "no-license",
    };
  }

  /** A move that history does not show makes a skill look younger than its copies, so it then cannot replace the record. */
  #speaksFor(member: RankedCandidate, text: EarlierText): boolean {
    if (this.#ownerOf(member) !== text.owner) return false;
    const [candidate, repository] = [
      this.db.candidates.at(member.candidate),
      this.db.repositories.at(member.repository),
    ];
    return holderBefore([this.deps.classifier.holderOf(candidate, repository)], [text]) === undefined;
  }

  #relativesOf(group: number): RankedCandidate[] {
    const groups = this.deps.derivations.groupsWith(group).slice(0, MAX_MEMBERS);
    return groups.flatMap((each) => this.db.decisions.possibleAuthors(each, MAX_MEMBERS));
  }

  #ownerOf({ repository }: Pick<RankedCandidate, "repository">): string {
    return ownerHash(this.db.repositories.at(repository));
  }
}
