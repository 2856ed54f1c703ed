import { isInAgentFolder } from "../file-kinds.js";
import type { Link } from "../graph/links.js";
import type { Holding } from "../provenance/first-holder.js";
import { frontOf, holderBefore } from "../provenance/first-holder.js";
import type { Clue } from "../provenance/provenance.js";
import { mayBeOwn } from "../provenance/provenance.js";
import { isDrop } from "../rulings/list.js";
import type { RemovalRequest } from "../rulings/ruling.js";
import { strictest } from "../rulings/ruling.js";
import type { Rulings } from "../rulings/rulings.js";
import type { Holder, LiveHolder, Member } from "./holder.js";
/** The holders of one text and its duplicates. */
export interface Group<Each extends Member = Member> {
  id: number;
  live: LiveHolder<Each>[];
  hidden: Holder<Each>[];
  /** Those that may have written the text, and of which nothing says that it came from elsewhere. */
  authors: Holder<Each>[];
  /** The few of the authors that stand for all in a comparison of dates. */
  front: Holder<Each>[];
  /** The request that removed this text. */
  request: RemovalRequest | undefined;
  links: Link[];
}

/** A removed text that someone else turns out to have had first. The request must stop reaching it. */
export interface Release<Each extends Member> {
  request: RemovalRequest;
  blob: string;
  earlier: Each;
  /** All members of its group. */
  members: Each[];
}

/** A skill in an agent folder is nobody's own once this many other owners have the same bytes in theirs. */
const OTHER_INSTALLS = 2;

export function groupsOf<Each extends Member>(
  live: LiveHolder<Each>[],
  hidden: Holder<Each>[],
  links: Link[],
  rulings: Rulings,
): Map<number, Group<Each>> {
  const groups = new Map<number, Group<Each>>();
  const at = (id: number): Group<Each> => {
    const group = groups.get(id) ?? { id, live: [], hidden: [], authors: [], front: [], request: undefined, links: [] };
    groups.set(id, group);
    return group;
  };
  for (const holder of live) at(holder.group).live.push(holder);
  for (const holder of hidden) at(holder.group).hidden.push(holder);
  for (const link of links) for (const end of [link.from, link.to]) at(end).links.push(link);
  for (const group of groups.values()) {
    group.request = strictest([
      ...group.hidden.map((each) => each.hidden?.request),
      ...group.live.map(({ blob }) => rulings.requestForText(blob)),
    ]);
    const inSight = isDrop(group.request?.as) ? group.hidden : [...group.live, ...group.hidden];
    group.authors = inSight.filter(({ mayBeAuthor, shown }) => mayBeAuthor && mayBeOwn(shown));
    group.front = frontOf(group.authors);
  }
  return groups;
}

export function otherEnd({ from, to }: Link, group: number): number {
  return from === group ? to : from;
}

/** A request reaches other people's copies only of the requester's own work. The requester's own copy stays removed. */
export function releasesIn<Each extends Member>({ live, hidden }: Group<Each>, rulings: Rulings): Release<Each>[] {
  return hidden.flatMap(({ hidden: text, blob, dates }) => {
    const request = text?.request;
    if (!request) return [];
    const requesters: Holding[] = [{ dates }];
    const others: LiveHolder<Each>[] = [];
    for (const holder of live) {
      const { state, fork } = holder.member.repository;
      const naming = holder.places.flatMap((place) => rulings.requestsNaming({ ...place, blob: holder.blob }));
      const isInSight = ["public", "unchecked"].includes(state) && !fork;
      if (naming.some(({ key }) => key === request.key)) requesters.push(holder);
      else if (naming.length === 0 && isInSight && mayBeOwn(holder.shown)) others.push(holder);
    }
    const earlier = holderBefore(requesters, others)?.member;
    return earlier ? { request, blob, earlier, members: live.map(({ member }) => member) } : [];
  });
}

/** Returns a function that gives what the other holders of a member's text show of its origin. */
export function duplicateClues<Each extends Member>({
  live,
  authors: all,
}: Group<Each>): (own: LiveHolder<Each>) => Clue[] {
  const authors = all.filter(({ hidden }) => !hidden?.request);
  if (authors.every(({ owner }) => live.every((each) => each.owner === owner))) return () => [];
  const isInstall = ({ path }: Holder<Each>): boolean => isInAgentFolder(path);
  const installers = new Map<string, Set<string>>();
  for (const { blob, owner } of authors.filter(isInstall))
    installers.set(blob, (installers.get(blob) ?? new Set<string>()).add(owner));
  const [front, frontOfWriters] = [frontOf(authors), frontOf(authors.filter((each) => !isInstall(each)))];
  return (own) => {
    if (own.corrections.preference !== undefined) return [];
    const others = installers.get(own.blob) ?? new Set();
    const isWide = isInstall(own) && others.size - Number(others.has(own.owner)) >= OTHER_INSTALLS;
    // Which project installed a skill first says nothing of who wrote it.
    const foreign = (isWide ? frontOfWriters : front).filter(
      ({ owner, member }) => owner !== own.owner && (member || own.shown.kind !== "derived"),
    );
    const first = holderBefore([own], foreign);
    const earlier: Clue[] = first
      ? [{ sign: first.isReference ? "reference" : "earlier-duplicate", upstream: first.member?.repository.repository }]
      : [];
    return isWide ? [...earlier, { sign: "installed-widely" }] : earlier;
  };
}
