// Which member began a family, what the others are to it, and whose terms bind whom.

import { append, compareText } from "../../support/collections.js";
import { isInAgentFolder } from "../file-kinds.js";
import type { Link } from "../graph/links.js";
import { differInLanguage } from "../graph/links.js";
import { ownerOf } from "../identity.js";
import { firstHolders, frontOf, holderBefore } from "../provenance/first-holder.js";
import { isOfAnotherOwner } from "../provenance/names.js";
import type { Provenance, Relation, Sign } from "../provenance/provenance.js";
import { isIndexedCopy, mayBeOwn } from "../provenance/provenance.js";
import { isDrop } from "../rulings/list.js";
import type { Group } from "./group.js";
import { otherEnd } from "./group.js";
import type { Holder, LiveHolder, Member } from "./holder.js";

export interface Origin<Each extends Member> {
  /** The members that may have begun the family, the likeliest first. The likeliest is its original. */
  first: Holder<Each>[];
  /** The evidence that put them ahead. */
  sign: Sign;
  /** What each group that was made from the original is to it. */
  relations: Map<number, Relation>;
}

const FAMILY_SIGNS: string[] = ["reference", "earlier-member", "english-member"] satisfies Sign[];

export function originOf<Each extends Member>(groups: Map<number, Group<Each>>): Origin<Each> {
  const relations = new Map<number, Relation>();
  const all = [...groups.values()];
  if (all.length < 2) return { first: [], sign: "earlier-member", relations };
  const preferred = all.flatMap(({ live, request }) =>
    isDrop(request?.as)
      ? []
      : live.filter(({ mayBeAuthor, corrections }) => mayBeAuthor && corrections.preference !== undefined),
  );
  const { first, sign } = firstAmong(preferred.length > 0 ? preferred : all.flatMap(({ authors }) => authors), groups);
  const [original] = first;
  if (!original) return { first, sign, relations };
  const owners = new Set(first.map(({ owner }) => owner));
  const revised = groupsReached(groups, original.group, ({ kind }) => kind !== "translation");
  for (const { id, live, hidden } of all) {
    const holders = [...live, ...hidden];
    const isFirsts = holders.some(({ owner, mayBeAuthor }) => mayBeAuthor && owners.has(owner));
    const language = holders.find((each) => each.language)?.language ?? "none";
    if (isFirsts || live.some(isVouchedFor)) continue;
    if (differInLanguage({ language }, { language: original.language ?? "none" })) relations.set(id, "translation");
    // Two texts in another language than English may be two translations of a text that is out of sight.
    else if (language === "en" || revised.has(id)) relations.set(id, "revision");
  }
  return { first, sign, relations };
}

function isVouchedFor({ corrections, shown }: Holder): boolean {
  return corrections.credit !== undefined && shown.kind === "own";
}

/** Most translations are from English, so the English text is presumed to be the original where nothing else tells. */
function firstAmong<Each extends Member>(
  authors: Holder<Each>[],
  groups: Map<number, Group>,
): Pick<Origin<Each>, "first" | "sign"> {
  const others = frontOf(authors.filter(({ isReference }) => !isReference));
  const references = authors.filter((each) => each.isReference && holderBefore(others, [each]));
  const earliest = firstHolders(references.length > 0 ? references : authors);
  const owners = new Set(earliest.map(({ owner }) => owner));
  const english = earliest.filter(({ language }) => language === "en");
  const isPresumed = owners.size > 1 && english.length > 0;
  // Among owners whom no date tells apart, the text that most others are linked to is the likeliest source.
  const linksOf = ({ group }: Holder): number => (owners.size > 1 ? (groups.get(group)?.links.length ?? 0) : 0);
  // An author's later translation of her own skill is hers too, so all her members stand together.
  const first = (isPresumed ? english : authors.filter(({ owner }) => owners.has(owner))).toSorted((a, b) =>
    likelierFirst(a, b, linksOf),
  );
  if (references.length > 0) return { first, sign: "reference" };
  return { first, sign: isPresumed ? "english-member" : "earlier-member" };
}

/** A hidden member goes ahead where nothing tells, which is the safe side for what it demands. */
function likelierFirst(a: Holder, b: Holder, linksOf: (holder: Holder) => number): number {
  return (
    Number(b.language === "en") - Number(a.language === "en") ||
    Number(!a.hidden) - Number(!b.hidden) ||
    Number(isInAgentFolder(a.path)) - Number(isInAgentFolder(b.path)) ||
    linksOf(b) - linksOf(a) ||
    a.path.length - b.path.length ||
    compareText(a.id + a.blob, b.id + b.blob)
  );
}

/** Returns the groups that the accepted links lead to from one group, which is among them. */
function groupsReached(
  groups: Map<number, Group>,
  start: number,
  accepts: (link: Link, group: Group) => boolean,
): Set<number> {
  const reached = new Set([start]);
  for (const id of reached)
    for (const link of groups.get(id)?.links ?? []) {
      const other = groups.get(otherEnd(link, id)) as Group;
      if (!reached.has(other.id) && accepts(link, other)) reached.add(other.id);
    }
  return reached;
}

/** Returns a skill's provenance once its family is known. A hidden original is never named. */
export function withOriginal(shown: Provenance, original: Holder, relation: Relation, sign: Sign): Provenance {
  const upstream = original.member?.repository.repository;
  // A copy of a translation is borrowed from its translator.
  const isFromElsewhere = shown.upstream !== undefined && (!upstream || isOfAnotherOwner(shown.upstream, upstream));
  if (
    isFromElsewhere ||
    isIndexedCopy(shown) ||
    shown.kind === "collected" ||
    shown.evidence.some((each) => each.sign === "installed-widely")
  )
    return shown;
  const known = mayBeOwn(shown) ? [] : shown.evidence.filter((each) => !FAMILY_SIGNS.includes(each.sign));
  const named = upstream && { upstream, original: { id: original.id, path: original.path } };
  // An entry that a version has already credited to this original no longer competes with it, so its evidence stays.
  const evidence = shown.original?.id === original.id ? shown.evidence : [...known, { sign }];
  return { kind: "derived", evidence, ...named, relation };
}

/** Knows whose closed terms bind each member. */
export class ClosedTerms<Each extends Member> {
  /** For each group, the closed holders of its own text. */
  readonly #own = new Map<number, Holder<Each>[]>();
  /** For each group, closed holders of related texts. Two owners are enough, since each is exempt only from her own terms. */
  readonly #inherited = new Map<number, Holder<Each>[]>();

  constructor(
    private readonly groups: Map<number, Group<Each>>,
    private readonly origin: Origin<Each>,
  ) {
    for (const { id, live, hidden, front } of groups.values()) {
      // Licence files of a holder that came after the text's author are those of its host, and not of the skill.
      const closed = [...live, ...hidden].filter(
        (each) => each.closedBy === "words" || (each.closedBy && !holderBefore([each], front)),
      );
      if (closed.length > 0) this.#own.set(id, frontOf(closed));
    }
    const first = new Set(this.#own.size > 0 ? origin.first.map(({ group }) => group) : []);
    for (const holder of groups.size > 1 ? this.holders : []) this.#spread(holder, first);
  }

  get holders(): Holder<Each>[] {
    return [...this.#own.values()].flat();
  }

  binderOf(holder: LiveHolder<Each>): Holder<Each> | undefined {
    const isForeign = ({ owner }: Holder): boolean => owner !== holder.owner;
    const own = this.#own.get(holder.group)?.find((each) => each.member || isForeign(each));
    return own ?? (isVouchedFor(holder) ? undefined : this.#inherited.get(holder.group)?.find(isForeign));
  }

  /** Closed terms travel along the links, and stop at a group that is known to have come before the closed text. */
  #spread(closed: Holder<Each>, firstGroups: Set<number>): void {
    const own = this.groups.get(closed.group) as Group<Each>;
    const holdings = own.front.length > 0 ? own.front : [closed];
    const isMadeFrom = ({ id, front }: Group): boolean => {
      if (holderBefore(front, holdings)) return false;
      if (holderBefore(holdings, front)) return true;
      if (front.some(({ owner }) => owner === ownerOf(`${closed.shown.upstream}/`).toLowerCase())) return true;
      // The unknown author of a borrowed text may be earlier than anyone in sight.
      const relation = this.origin.relations.get(own.id);
      return firstGroups.has(id) && (relation === "translation" || (relation !== undefined && own.front.length > 0));
    };
    const isNews = ({ id }: Group): boolean => {
      const known = this.#inherited.get(id) ?? [];
      return known.length < 2 && known.every(({ owner }) => owner !== closed.owner);
    };
    const reached = groupsReached(this.groups, own.id, (_, group) => isNews(group) && !isMadeFrom(group));
    for (const id of reached) if (id !== own.id) append(this.#inherited, id, closed);
  }
}
