import { isInAgentFolder } from "../file-kinds.js";
import { ownerOf } from "../identity.js";
import type { Dates } from "./dates.js";
import { isOfAnotherOwner } from "./names.js";
import type { Clue } from "./provenance.js";

// This file alone says who had a text first. Credit, selection, removal and the board all ask it.

/** A skill in an agent folder is nobody's own once this many other owners have the same bytes in theirs. */
const OTHER_INSTALLS = 2;

/** What is known of when one holder came to have a text. */
export interface Holding {
  dates?: Dates | undefined;
  path?: string | undefined;
  /** These are the name of its repository and those that its README links to, in lower case. */
  links?: { from: string; to: string[] } | undefined;
  /** The curator gave its repository as a reference, and so vouches for it as an author. */
  isReference?: boolean | undefined;
}

/** One holder of a text in a build. */
export interface Holder extends Holding {
  repository: string;
  path: string;
  blob: string;
  dates: Dates;
  /** The curator's `prefer` names it. */
  isPreferred: boolean;
}

/** Returns the holders that no other is known to precede. */
export function firstHolders<Each extends Holding>(all: Each[]): Each[] {
  const first = all.filter((each) => !all.some((other) => precedes(other, each)));
  // Commit dates and repository dates can put three holders in a circle, and then the dates tell nothing.
  return first.length > 0 ? first : all;
}

/** Returns the first of `others` that had the text before one party, whose holdings are `own`, if any did. */
export function holderBefore<Each extends Holding>(own: Holding[], others: Each[]): Each | undefined {
  const isAhead = (other: Each): boolean => {
    if (own.some((holding) => precedes(holding, other))) return false;
    const isVouchedFor = other.isReference === true && !isInAgentFolder(other.path ?? "");
    return isVouchedFor || own.some((holding) => precedes(other, holding));
  };
  return firstHolders(others.filter(isAhead))[0];
}

/** Returns what the other holders of a skill's text show of its origin. None of them may be known to be borrowed. */
export function cluesAmong(own: Holder, others: Holder[]): Clue[] {
  if (own.isPreferred) return [];
  const foreign = others.filter(({ repository }) => isOfAnotherOwner(repository, own.repository));
  const installs = foreign.filter(({ blob, path }) => blob === own.blob && isInAgentFolder(path));
  const isWide =
    isInAgentFolder(own.path) && new Set(installs.map(({ repository }) => ownerOf(repository))).size >= OTHER_INSTALLS;
  // Which project installed a skill first says nothing of who wrote it.
  const first = holderBefore([own], isWide ? foreign.filter((each) => !installs.includes(each)) : foreign);
  const earlier: Clue[] = first
    ? [{ sign: first.isReference ? "reference" : "earlier-duplicate", upstream: first.repository }]
    : [];
  return isWide ? [...earlier, { sign: "installed-widely" }] : earlier;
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
