import { compareText, Tally } from "../../support/collections.js";
import type { CandidateStage, KnownCandidate } from "../candidate.js";
import { isInAgentFolder } from "../file-kinds.js";
import type { Link } from "../graph/links.js";
import { firstHolders } from "../provenance/first-holder.js";
import { isOfAnotherOwner } from "../provenance/names.js";
import type { SeenRepository } from "../sighting.js";
import type { Group } from "./group.js";
import type { Grounds, Holder, LiveHolder, Member } from "./holder.js";
import { datesAt } from "./holder.js";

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

/** Who stands for a group. */
export interface Standing<Each extends Member> {
  /** The members that may be taken, the likeliest first. Until the group's pins are in, this is unset and any may. */
  leaders?: LiveHolder<Each>[] | undefined;
  reason: OriginalReason;
  /** These must be pinned before the likeliest original can be told. */
  due: LiveHolder<Each>[];
  /** So many members failed that no other is tried. */
  isGivenUp?: boolean;
}

/** So many of a group's likeliest originals are pinned before any member is taken. */
const LOOKED_AT = 4;
/** The members of a group mostly fail for one cause, and a much-copied skill would cost a fetch for each. */
const MAX_FAILURES = 16;
const ARCHIVE_WORD =
  /(?:^|[^a-z])(?:archived?|archives|deprecated|old|legacy|back-?ups?|bak|retired|attic|trash|20\d\d[-_.]?[01]\d[-_.]?[0-3]\d)(?![a-z])/i;
const PAPERS = /(?:^|\/)(?:\.|(?:licen[cs]e|copying|notice|readme|changelog|attribution|_?meta(?:data)?)[^/]*$)/i;

/** `eligible` are the group's members that could be an entry. */
export function standingOf<Each extends Member>(
  { live }: Group<Each>,
  eligible: LiveHolder<Each>[],
  grounds: Grounds<Each>,
): Standing<Each> {
  const isPinned = ({ member }: LiveHolder<Each>): boolean => member.candidate.stage.name !== "found";
  const failed = live.filter((each) => isPinned(each) && each.member.candidate.fetchRejection).length;
  const isWhole = ({ member }: LiveHolder<Each>): boolean => ["packaged", "kept"].includes(member.candidate.stage.name);
  if (failed >= MAX_FAILURES && !eligible.some(isWhole))
    return { leaders: [], reason: "rank", due: [], isGivenUp: true };
  const likeliest = likeliestFirst(eligible, grounds);
  const due = likeliest.slice(0, Math.max(LOOKED_AT, failed)).filter((each) => !isPinned(each));
  return due.length > 0 ? { reason: "rank", due } : { ...likeliestOriginals(likeliest.filter(isPinned), grounds), due };
}

/** Sorts by what is known without a pin. A pin must not change the order, or each would call for the next. */
export function likeliestFirst<Each extends LiveHolder>(holders: Each[], { policy }: Pick<Grounds, "policy">): Each[] {
  if (holders.length < 2) return holders;
  const keyed = holders.map((holder) => {
    const { candidate, repository } = holder.member;
    const { preference = Number.MAX_SAFE_INTEGER } = holder.corrections;
    const { licenses = [], bytes = 0 } = candidate.facts ?? {};
    const isLikelyCopy = policy.license.isLikelyCopy(licenses, repository.licenseHint);
    const id =
      repository.tableName || repository.state === "unchecked"
        ? `${repository.tableName ?? repository.repository}/${holder.path}`
        : holder.id;
    return { holder, preference, claim: claimKey(candidate, repository) + Number(!isLikelyCopy), bytes, id };
  });
  keyed.sort(
    (a, b) =>
      a.preference - b.preference || compareText(a.claim, b.claim) || b.bytes - a.bytes || compareText(a.id, b.id),
  );
  return keyed.map(({ holder }) => holder);
}

/** A text that sorts first for the likeliest original. */
export function claimKey(candidate: KnownCandidate, repository: SeenRepository): string {
  const { path, facts } = candidate;
  const { created = "9", committed = "9" } = datesAt(candidate, repository);
  const namesSource = Boolean(facts?.source) && isOfAnotherOwner(facts?.source ?? "", repository.repository);
  return `${Number(namesSource)}${created}${committed}${Number(isArchived(path))}${Number(isInAgentFolder(path))}`;
}

/** The members that no evidence puts behind another, and the last evidence that told any apart. */
function likeliestOriginals<Each extends Member>(
  members: LiveHolder<Each>[],
  grounds: Grounds<Each>,
): { leaders: LiveHolder<Each>[]; reason: OriginalReason } {
  let leaders = members;
  let reason: OriginalReason = "rank";
  if (members.length < 2) return { leaders, reason };
  const least = (of: (holder: LiveHolder<Each>) => number | boolean): LiveHolder<Each>[] => {
    const values = leaders.map((holder) => Number(of(holder)));
    const best = values.reduce((a, b) => Math.min(a, b));
    return leaders.filter((_, at) => values[at] === best);
  };
  const tests: [OriginalReason, () => LiveHolder<Each>[]][] = [
    ["preferred", () => least(({ corrections }) => corrections.preference ?? Number.POSITIVE_INFINITY)],
    ["not-installed", () => least(({ shown }) => shown.kind === "borrowed")],
    ["not-archived", () => withoutArchived(leaders)],
    ["older", () => firstHolders(leaders)],
    [
      "not-a-collection",
      () => least(({ shown, member }) => shown.kind === "collected" || grounds.isCollection(member)),
    ],
    ["fuller-package", () => least(({ member }) => -contentFilesAt(member.candidate.stage))],
    ["not-an-agent-folder", () => least(({ path }) => isInAgentFolder(path))],
  ];
  for (const [name, test] of tests) {
    const left = leaders.length > 1 ? test() : leaders;
    if (left.length < leaders.length) reason = name;
    leaders = left;
  }
  return { leaders, reason };
}

/** Leaves out what an owner keeps in an archive or a backup, if she also has a live member in that language. */
export function withoutArchived<Each extends Holder>(holders: Each[]): Each[] {
  if (holders.length < 2) return holders;
  const keyOf = ({ owner, language }: Holder): string => `${owner} ${language}`;
  const withLive = new Set(holders.filter(({ path }) => !isArchived(path)).map(keyOf));
  return holders.filter((each) => !isArchived(each.path) || !withLive.has(keyOf(each)));
}

function isArchived(path: string): boolean {
  return ARCHIVE_WORD.test(path);
}

function contentFilesAt(stage: CandidateStage): number {
  if (stage.name === "found") return 0;
  return stage.name === "kept" ? stage.entry.files : stage.contentFiles;
}

/** A member whose text contains that of another group's leader, or is contained in it, and that stands for both. */
export interface Container<Each extends Member> {
  winner: LiveHolder<Each>;
  reason: OriginalReason;
}

/** Returns the groups that give way. An entry of the base always stays. Otherwise the likelier original does, and in doubt the longer text. */
export function containersOf<Each extends Member>(
  links: Link[],
  standings: Map<number, Standing<Each>>,
  grounds: Grounds<Each>,
): Map<number, Container<Each>> {
  const lost = new Map<number, Container<Each>>();
  const isKept = ({ member }: LiveHolder<Each>): boolean => member.candidate.lineage !== null;
  const leaderOf = (group: number): LiveHolder<Each> | undefined => {
    const { leaders, due = [] } = standings.get(group) ?? {};
    return lost.has(group) ? undefined : (leaders?.find(isKept) ?? (leaders ?? due)[0]);
  };
  for (const { from, to } of links.filter(({ kind }) => kind === "contains")) {
    const [inner, outer] = [leaderOf(from), leaderOf(to)];
    if (!inner || !outer || (isKept(inner) && isKept(outer))) continue;
    const { leaders, reason } = likeliestOriginals([outer, inner], grounds);
    const winner = [inner, outer].find(isKept) ?? leaders[0] ?? outer;
    const isByEvidence = leaders.length === 1 && leaders[0] === winner;
    lost.set(winner === outer ? from : to, { winner, reason: isByEvidence ? reason : "contains-it" });
  }
  return lost;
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
