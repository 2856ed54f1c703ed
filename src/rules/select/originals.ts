import { Tally } from "../../support/collections.js";
import { isInAgentFolder } from "../file-kinds.js";
import type { Dates } from "../provenance/dates.js";
import { firstHolders, type Holding } from "../provenance/first-holder.js";

/** Why one member of a group stands for it, in the order in which the evidence counts. */
export const ORIGINAL_REASONS = {
  preferred: "the curator prefers its owner",
  "not-installed": "the others are known to come from elsewhere",
  "not-archived": "its owner keeps the others in an archive",
  older: "it came first, by its commit, its repository's age or the links between clones",
  "not-a-collection": "the others lie in repositories that are mostly other people's skills",
  "fuller-package": "its package is the fullest",
  "not-an-agent-folder": "the others lie in folders that agents install into",
  "contains-it": "its text holds most of the other's",
  rank: "nothing tells the original, and it ranks first",
} as const;
export type OriginalReason = keyof typeof ORIGINAL_REASONS;

/** What bears on whether a skill is the original of its group. */
export interface Claim {
  /** Its index in the curator's `prefer`, or the length of that list. */
  preference: number;
  isBorrowed: boolean;
  owner: string;
  dates: Dates;
  links?: Holding["links"];
  /** It takes a query, so it is asked only if earlier evidence leaves a tie. */
  isInCollection: () => boolean;
  contentFiles: number;
  path: string;
}

const ARCHIVE_FOLDER =
  /(?:^|\/)[._]*(?:archived?|archives|deprecated|old|legacy|backups?|retired|attic|trash)(?:[-_][^/]*)?\/[^/]+\//i;
const PAPERS = /(?:^|\/)(?:\.|(?:licen[cs]e|copying|notice|readme|changelog|attribution|_?meta(?:data)?)[^/]*$)/i;

/** The members that no evidence puts behind another, and the last evidence that told any apart. */
export function likeliestOriginals<Member extends Claim>(
  members: Member[],
): { leaders: Member[]; reason: OriginalReason } {
  const least = (among: Member[], of: (member: Member) => number): Member[] => {
    const best = Math.min(...among.map(of));
    return among.filter((member) => of(member) === best);
  };
  const live = (among: Member[]): Member[] => {
    const withLive = new Set(among.filter(({ path }) => !ARCHIVE_FOLDER.test(path)).map(({ owner }) => owner));
    return among.filter(({ owner, path }) => !ARCHIVE_FOLDER.test(path) || !withLive.has(owner));
  };
  const tests: [OriginalReason, (among: Member[]) => Member[]][] = [
    ["preferred", (among) => least(among, ({ preference }) => preference)],
    ["not-installed", (among) => least(among, ({ isBorrowed }) => Number(isBorrowed))],
    ["not-archived", live],
    ["older", firstHolders],
    ["not-a-collection", (among) => least(among, (member) => Number(member.isInCollection()))],
    ["fuller-package", (among) => least(among, ({ contentFiles }) => -contentFiles)],
    ["not-an-agent-folder", (among) => least(among, ({ path }) => Number(isInAgentFolder(path)))],
  ];
  let leaders = members;
  let reason: OriginalReason = "rank";
  for (const [name, test] of tests) {
    const left = leaders.length > 1 ? test(leaders) : leaders;
    if (left.length < leaders.length) reason = name;
    leaders = left;
  }
  return { leaders, reason };
}

/** A text that sorts first for the members most worth pinning. */
export function originalSortKey(claim: Omit<Claim, "isInCollection" | "contentFiles">): string {
  const { preference, isBorrowed, dates, path } = claim;
  const flags = `${Number(ARCHIVE_FOLDER.test(path))}${Number(isInAgentFolder(path))}`;
  return `${String.fromCharCode(48 + preference)}${Number(isBorrowed)}${dates.created ?? "9"}${dates.committed ?? "9"}${flags}`;
}

/** A re-host often adds a README or a licence, which does not make its package the fuller one. */
export function contentFileCount(files: { path: string }[]): number {
  return files.filter(({ path }) => !PAPERS.test(path)).length;
}

/** `rivals` lists, for each of a repository's skills, the other owners that have it with at least as good a claim. */
export function isCollection(rivals: string[][]): boolean {
  const shared = rivals.filter((owners) => owners.length > 0);
  const mostWithOne = Tally.of(shared.flat(), String).ranked()[0]?.[1] ?? 0;
  // An author's skills can all be in one mirror. A collector's come from many, or are very many.
  return shared.length > Math.max(1, rivals.length / 2) && (mostWithOne < 0.8 * shared.length || rivals.length >= 100);
}
