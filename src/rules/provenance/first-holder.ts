import { compareText, Tally } from "../../support/collections.js";
import { isInAgentFolder } from "../file-kinds.js";

// Says who had a text first. Credit, selection, removal and the board all ask it.

/** What is known of when one holder came to have a text. */
export interface Holding {
  dates?: Dates | undefined;
  owner?: string | undefined;
  path?: string | undefined;
  /** The name of its repository and those that its README links to, in lower case. */
  links?: { from: string; to: string[] } | undefined;
  /** The curator gave its repository as a reference, and so vouches for it as an author. */
  isReference?: boolean | undefined;
}

/** Returns the holders that no other is known to precede. */
export function firstHolders<Each extends Holding>(all: Each[]): Each[] {
  const front = frontOf(all);
  const first = all.filter((each) => !front.some((other) => precedes(other, each)));
  // Commit dates and repository dates can put three holders in a circle, and then the dates tell nothing.
  return first.length > 0 ? first : all;
}

/** Returns the first of `others` that had the text before one party, whose holdings are `own`, if any did. */
export function holderBefore<Each extends Holding>(own: Holding[], others: Each[]): Each | undefined {
  const holdings = frontOf(own);
  const isAhead = (other: Each): boolean => {
    if (holdings.some((holding) => precedes(holding, other))) return false;
    return isVouchedFor(other) || holdings.some((holding) => precedes(other, holding));
  };
  return firstHolders(others.filter(isAhead))[0];
}

function isVouchedFor({ isReference, path = "" }: Holding): boolean {
  return isReference === true && !isInAgentFolder(path);
}

/** Up to this many holders are cheaper to compare with than to sort. */
const FEW = 32;

/**
 * Returns a few holders that stand for all: whoever is preceded by any holder, or by any of another owner, is preceded
 * by one of these. Comparing with them alone keeps the cost linear in a family of any size.
 */
export function frontOf<Each extends Holding>(all: Each[]): Each[] {
  if (all.length <= FEW) return all;
  const linksAt = Tally.of(
    all.flatMap(({ dates, links }) => links?.to.map((to) => `${dates?.committed} ${to}`) ?? []),
    String,
  );
  const linkCount = ({ dates, links }: Each): number => linksAt.count(`${dates?.committed} ${links?.from}`);
  const byDate = (kind: keyof Dates) => (a: Each, b: Each) =>
    compareText(a.dates?.[kind] ?? "9", b.dates?.[kind] ?? "9");
  const [byCommit, byCreation] = [byDate("committed"), byDate("created")];
  const orders = [all, all.filter(isVouchedFor)].flatMap((some) => [
    some.toSorted((a, b) => byCommit(a, b) || byCreation(a, b)),
    some.toSorted((a, b) => byCommit(a, b) || linkCount(b) - linkCount(a)),
    some.toSorted(byCreation),
    some.filter(({ dates }) => !dates?.committed).sort(byCreation),
    some.filter(({ dates }) => !dates?.committed && !dates?.created),
  ]);
  const front = new Set(orders.flatMap((order) => [order[0], order.find(({ owner }) => owner !== order[0]?.owner)]));
  return all.filter((each) => front.has(each));
}

/** Commit dates are compared if both have one, and otherwise repository dates. Without like dates, neither is first. */
function precedes(first: Holding, second: Holding): boolean {
  const [a = {}, b = {}] = [first.dates, second.dates];
  if (a.committed && b.committed && a.committed !== b.committed) return a.committed < b.committed;
  if (a.created && b.created) return a.created < b.created;
  // A clone shares its original's commits. Its README still links to the original, which does not link back.
  return Boolean(a.committed && b.committed) && linksTo(second, first) && !linksTo(first, second);
}

function linksTo({ links }: Holding, other: Holding): boolean {
  return links?.to.includes(other.links?.from ?? "") ?? false;
}

/** When a skill first stood where it is, as ISO times. The two kinds are never compared with each other. */
export interface Dates {
  committed?: string | undefined;
  /** When its repository was made. */
  created?: string | undefined;
}

/** The day on which the format was announced. */
export const FIRST_SKILLS = "2025-10-16";

/** A project that is older than the skill format says nothing of when a skill was installed into it. */
export function datesOf(path: string, committed: string | null, created: string | null): Dates {
  const isNoEvidence = created !== null && created < FIRST_SKILLS && isInAgentFolder(path);
  return { committed: isoTime(committed), created: isNoEvidence ? undefined : isoTime(created) };
}

function isoTime(written: string | null): string | undefined {
  const time = Date.parse(written ?? "");
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}
