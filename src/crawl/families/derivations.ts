import { differInLanguage } from "../../rules/family/links.js";
import { firstMembers, type Member, type Original } from "../../rules/family/original.js";
import { isOfAnotherOwner } from "../../rules/provenance/names.js";
import type { RemovalMode } from "../../rules/removal/list.js";
import type { Kin } from "../../rules/select/selection.js";
import { unique } from "../../support/collections.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Classifier } from "../decide/classifier.js";
import type { DecisionWriter } from "../decide/decision-writer.js";
import type { Grouping } from "../group/group.js";
import type { Kinship } from "./kinship.js";

interface DerivationDeps {
  kinship: Kinship;
  grouping: Grouping;
  classifier: Classifier;
  writer: DecisionWriter;
}

/** A member of a family, with its row. A removed text that no candidate holds has none. */
export interface PlacedMember extends Member {
  candidate: number | null;
  text: number;
  isEligible: boolean;
  /** The curator says that it is its owner's work. */
  isVouchedFor?: boolean;
  removal?: RemovalMode | undefined;
}

const AUTHORS_A_GROUP = 4;
const MAX_GROUPS_WEIGHED = 100;
/** Two translations of one text share this much wording by chance, so less does not make one a revision of the other. */
const MIN_REVISED_WORDING = 0.4;

/** Works out which member of each family the others were made from, and has the decisions follow. */
export class Derivations implements Kin {
  readonly #originals = new Map<number, PlacedMember>();
  readonly #equals = new Map<number, number[]>();
  readonly #givingWay = new Set<number>();
  readonly #stated = new Set<number>();

  constructor(
    private readonly db: RunDb,
    private readonly deps: DerivationDeps,
  ) {}

  familyOf(group: number): number {
    return this.deps.kinship.families.of(group);
  }

  groupsWith(group: number): number[] {
    return this.deps.kinship.families.groupsWith(group);
  }

  templateOf(group: number): number | null {
    return this.deps.kinship.templateOf(group);
  }

  hasRelatives(group: number): boolean {
    return this.deps.kinship.families.groupsWith(group).length > 1;
  }

  isDerived(group: number): boolean {
    return this.#originals.has(group) || this.#stated.has(group);
  }

  givesWay(group: number): boolean {
    return this.#givingWay.has(group);
  }

  originalOf(group: number): PlacedMember | undefined {
    return this.#originals.get(group);
  }

  /** Returns the rows of other members that may as well have begun the family as this group's. */
  equalsOf(group: number): number[] {
    return this.#equals.get(group) ?? [];
  }

  weighAll(): void {
    for (const groups of this.deps.kinship.families.all()) this.#weigh(groups);
    for (const { candidate } of this.db.works.credited()) this.#weighStatement(candidate);
  }

  /** A pin can show that a member is borrowed, so a family is weighed again when selection has reached it. */
  weighAgain(taken: { candidate: number; group: number }[]): boolean {
    const families = unique(taken.map(({ group }) => this.familyOf(group)));
    const changed = [
      ...families.map((family) => this.#weigh(this.groupsWith(family))),
      ...taken.map(({ candidate }) => this.#weighStatement(candidate)),
    ];
    return changed.includes(true);
  }

  /** Returns whether anything changed. */
  #weigh(groups: number[]): boolean {
    if (groups.length < 2) return false;
    const members = groups.slice(0, MAX_GROUPS_WEIGHED).flatMap((group) => this.#membersOf(group));
    const { first, sign } = firstMembers(members);
    const [source] = first;
    let isChanged = false;
    for (const group of groups) {
      const own = members.filter((member) => member.group === group);
      const [lead] = own.length > 0 ? own : this.#membersOf(group);
      const isFirsts = own.some((each) =>
        first.some(({ repository }) => !isOfAnotherOwner(each.repository, repository)),
      );
      const relation = source && lead && !isFirsts && !lead.isVouchedFor ? this.#relationOf(lead, source) : null;
      const original =
        source && relation
          ? { repository: source.repository, path: source.path, id: source.id, relation, sign }
          : undefined;
      const equals = isFirsts
        ? first.filter(
            (each) =>
              each.group !== group && own.every(({ repository }) => isOfAnotherOwner(each.repository, repository)),
          )
        : [];
      if (equals.length > 0)
        this.#equals.set(
          group,
          equals.slice(0, AUTHORS_A_GROUP).flatMap(({ candidate }) => candidate ?? []),
        );
      isChanged = this.#record(group, source, original) || isChanged;
    }
    return isChanged;
  }

  #record(group: number, source: PlacedMember | undefined, original: Original | undefined): boolean {
    if (source && original) this.#originals.set(group, source);
    else this.#originals.delete(group);
    if (original?.relation === "revision" && source?.isEligible) this.#givingWay.add(group);
    else this.#givingWay.delete(group);
    if (original === undefined && this.deps.writer.factsOf(group).original === null) return false;
    // An original that was removed is never named. A revision of it is partly another's work, and so stays as a pointer.
    if (!original || !source?.removal)
      return this.deps.writer.learnOf(group, { original, removalOfOriginal: undefined });
    return this.deps.writer.learnOf(group, {
      removalOfOriginal: original.relation === "revision" ? "pointer" : source.removal,
    });
  }

  #relationOf(member: PlacedMember, source: PlacedMember): Original["relation"] | null {
    if (differInLanguage({ language: member.language ?? "none" }, { language: source.language ?? "none" }))
      return "translation";
    const { kinship } = this.deps;
    const isTraced = kinship.families
      .linksOf(member.group)
      .some(({ evidence }) => ["history", "curator"].includes(evidence.join()));
    const isRevised =
      member.language === "en" || isTraced || kinship.wordingOf(member.text, source.text) >= MIN_REVISED_WORDING;
    return isRevised ? "revision" : null;
  }

  /** A README speaks for a whole repository, which may also hold skills that its translator wrote. */
  #weighStatement(row: number): boolean {
    const { db, deps } = this;
    const candidate = db.candidates.at(row);
    const repository = db.repositories.at(candidate.repository);
    const group = db.decisions.of(row)?.group ?? 0;
    const { kind, upstream = "", evidence } = deps.classifier.shownProvenance(candidate, repository);
    if (kind !== "derived" || this.#stated.has(group) || this.#originals.has(group)) return false;
    const read = db.repositories.named(upstream, repository.host);
    const isOnlyReadme = evidence.every(({ sign }) => sign === "says-translation");
    const isCleared =
      isOnlyReadme && read?.commit && !this.hasRelatives(group) && this.#holdsOnlyOthers(read.row, candidate.path);
    if (isCleared) return deps.writer.learnOf(group, { original: null });
    this.#stated.add(group);
    return true;
  }

  #holdsOnlyOthers(repository: number, path: string): boolean {
    return this.db.works.inRepository(repository, 1).length > 0 && !this.db.candidates.namesake(repository, path);
  }

  #membersOf(group: number): PlacedMember[] {
    const { db } = this;
    const { classifier, grouping } = this.deps;
    const request = grouping.requestFor(group);
    const removed = grouping.removedOriginalOf(group);
    const members = db.decisions.possibleAuthors(group, AUTHORS_A_GROUP).map((member): PlacedMember => {
      const [candidate, repository] = [db.candidates.at(member.candidate), db.repositories.at(member.repository)];
      const decision = db.decisions.of(member.candidate);
      return {
        ...classifier.holderOf(candidate, repository),
        ...{ id: member.id, group, candidate: member.candidate, text: candidate.text ?? group },
        language: decision?.language ?? null,
        isVouchedFor: classifier.creditFor(candidate, repository) === "own",
        isOwn: classifier.mayBeOriginal(candidate, repository),
        isEligible: decision?.rejection === null && decision.hidden === null,
      };
    });
    if (members.length > 0 || !request || !removed) return members;
    const { blob, text } = removed;
    const language = db.works.outlineOf(text)?.language ?? null;
    const place = { repository: `${request.key}/removed`, path: "", id: "", blob, isPreferred: false };
    const dates = request.dates.get(blob) ?? {};
    return [
      { ...place, dates, group, language, text, candidate: null, isOwn: true, isEligible: false, removal: request.as },
    ];
  }
}
