// What the versions of a corpus tell about its rulings: which work each was made for, and which texts a removal reaches.

import { append, lazy, unique } from "../../support/collections.js";
import type { OriginalReason } from "../assess/leaders.js";
import { DuplicateIndex } from "../graph/duplicates.js";
import { ownerHash, skillId } from "../identity.js";
import type { KnownText } from "../known-text.js";
import { isOneWork } from "../known-text.js";
import type { Holding } from "../provenance/first-holder.js";
import { holderBefore } from "../provenance/first-holder.js";
import type { Provenance } from "../provenance/provenance.js";
import { mayBeOwn, UNKNOWN } from "../provenance/provenance.js";
import type { SkillRef } from "../target.js";
import { keysOfSkill } from "../target.js";
import type { Ruling } from "./ruling.js";
import { isFollowed, isRequest, keysOfRuling, namesByName, namesOneSkill } from "./ruling.js";
import { Rulings } from "./rulings.js";
import type { Work } from "./work.js";
import { adopting, UNSEEN, withPlaces, withSeen, withTexts } from "./work.js";

/** An entry or a candidate of a version, with what is known of its text. */
export interface PublishedSkill extends SkillRef, KnownText {
  id: string;
  path: string;
  name?: string | undefined;
  provenance?: Provenance | undefined;
  outcome: string;
  /** The member that stood for its group, and why. */
  original?: string | undefined;
  originalBecause?: string | undefined;
}

const SHOWS_AUTHORSHIP: string[] = [
  "preferred",
  "not-installed",
  "older",
  "not-a-collection",
] satisfies OriginalReason[];

/** `versions` come newest first. A request in `madeAgain` also takes the work that lies at its place by now. */
export function learnFromVersions(before: Rulings, versions: PublishedSkill[][], madeAgain: string[] = []): Rulings {
  // A search index may still list a file that has left.
  const present = versions.map((skills) =>
    skills.filter(({ outcome }) => !["file-gone", "dead-pin"].includes(outcome)),
  );
  const isDue = (ruling: Ruling): boolean =>
    isFollowed(ruling) && (!ruling.work.owner || madeAgain.includes(ruling.key));
  const lookUp = lazy(() => present.map(indexByKey));
  const bound = before.map((ruling) =>
    isDue(ruling) ? { ...ruling, work: workOf(ruling, present, lookUp()) } : ruling,
  );
  const moved = versions.flat().filter(({ outcome, formerIds }) => outcome === "selected" && formerIds);
  const rulings = bound.map((ruling) => (isRequest(ruling) ? withFormerPlaces(ruling, moved, bound, lookUp) : ruling));
  // A text that gave way to a member of its family would have been an entry, so a request covers it like one.
  const isCovered = ({ outcome, provenance }: PublishedSkill): boolean =>
    ["selected", "same-family"].includes(outcome) ||
    provenance?.kind === "derived" ||
    provenance?.original !== undefined;
  return withRemovedTexts(
    rulings,
    versions.flat().filter(isCovered),
    new Set(versions.flatMap((skills) => outrankedIn(skills, rulings))),
  );
}

type Index = Map<string, PublishedSkill[]>;

function indexByKey(skills: PublishedSkill[]): Index {
  const index: Index = new Map();
  for (const skill of skills) for (const key of keysOfSkill(skill)) append(index, key, skill);
  return index;
}

function skillsAt(keys: string[], index: Index): PublishedSkill[] {
  return unique(keys.flatMap((key) => index.get(key) ?? []));
}

/** A ruling is for the work that its target names in the newest version that has it, since its maker looked at that. */
function workOf(ruling: Ruling, versions: PublishedSkill[][], indexes: Index[]): Work {
  const { target, reviewed } = ruling;
  const unplaced = { ...ruling, work: UNSEEN };
  const keys = keysOfRuling(unplaced);
  const covered = indexes.map((index) => skillsAt(keys, index));
  if (covered.flat().length === 0) {
    const named =
      versions.map((skills) => skills.filter((skill) => namesByName(target, skill))).find(({ length }) => length > 0) ??
      [];
    return withPlaces(adopting(ruling.work, named), named.map(placeIdOf));
  }
  const hasLeft = (skill: PublishedSkill): number =>
    Number(!keysOfSkill({ ...skill, formerIds: [], formerPaths: [] }).some((key) => keys.includes(key)));
  const isOtherGeneration = ({ id, formerIds = [] }: PublishedSkill): number =>
    Number(target.kind === "id" && ![id, ...formerIds].includes(target.id));
  const [first, ...others] = covered
    .flatMap((skills) =>
      skills.filter((skill) => namesOneSkill(unplaced, skill)).sort((a, b) => hasLeft(a) - hasLeft(b)),
    )
    .sort(
      (a, b) =>
        Number(b.blob === reviewed) - Number(a.blob === reviewed) || isOtherGeneration(a) - isOtherGeneration(b),
    );
  if (!first) return ruling.work;
  // A redaction may have taken the ruling's own text out of every version.
  if ((reviewed && first.blob !== reviewed) || isOtherGeneration(first))
    return withSeen(ruling.work, ruling.work.texts.size > 0 ? [first, ...others] : []);
  const beside =
    versions
      .find((skills) => skills.includes(first))
      ?.filter((each) => each !== first && each.repository === first.repository) ?? [];
  // Before ids told works apart, an earlier text of the same name was rewritten into this one, unless it lives on beside it.
  const wasRewritten = (earlier: PublishedSkill): boolean =>
    earlier.id === first.id &&
    earlier.name !== undefined &&
    earlier.name === first.name &&
    !beside.some((each) => each.fingerprint && isOneWork(each, earlier));
  const work = withSeen(adopting(ruling.work, [...others.filter(wasRewritten).reverse(), first]), others);
  return first.generation ? withPlaces(work, [placeIdOf(first)]) : work;
}

function placeIdOf(skill: PublishedSkill): string {
  return skillId(skill, skill.path);
}

/** A request for an entry that has moved reaches the versions from before the move, but no other skill at those places. */
function withFormerPlaces(request: Ruling, moved: PublishedSkill[], rulings: Rulings, indexes: () => Index[]): Ruling {
  const formerIds = moved.flatMap((entry) => (rulings.naming(entry).includes(request) ? (entry.formerIds ?? []) : []));
  const work = withPlaces(request.work, formerIds);
  const keys = work.owner ? [...work.places].map((id) => `id ${id}`) : [];
  return {
    ...request,
    work: withSeen(work, keys.length > 0 ? indexes().flatMap((index) => skillsAt(keys, index)) : []),
  };
}

/** Returns the ids of requesters' skills that a version has, on evidence, as duplicates of a skill that no request names. */
function outrankedIn(skills: PublishedSkill[], rulings: Rulings): string[] {
  const named = skills.filter((skill) => rulings.requestsNaming(skill).length > 0);
  const ids = new Set(named.map(({ id }) => id));
  return named
    .filter(
      ({ original, originalBecause = "" }) =>
        original && !ids.has(original) && SHOWS_AUTHORSHIP.includes(originalBecause),
    )
    .map(({ id }) => id);
}

/** Makes each request reach other people's copies of its requester's own work, and of no other. */
export function withRemovedTexts(
  before: Rulings,
  published: Omit<PublishedSkill, "outcome">[],
  outranked: Set<string>,
): Rulings {
  if (before.requests.length === 0) return before;
  const isOwn = ({ provenance = UNKNOWN }: Pick<PublishedSkill, "provenance">): boolean => mayBeOwn(provenance);
  const others = new DuplicateIndex<Holding>();
  for (const skill of published)
    if (isOwn(skill) && before.requestsNaming(skill).length === 0) others.add(skill.fingerprint, skill);
  const texts = new Map<string, KnownText[]>();
  for (const skill of published) {
    const { blob, fingerprint, outline, bytes, dates } = skill;
    // A translation or an indexed copy stays covered when its original is no longer there to show what it is.
    for (const { key } of before.requestsForOriginal(skill))
      append(texts, key, { blob, fingerprint, demand: "removed" });
    for (const { key } of before.requestsNaming(skill)) {
      const isBorrowed =
        !isOwn(skill) || outranked.has(skill.id) || holderBefore([skill], others.matching(fingerprint));
      append(
        texts,
        key,
        isBorrowed
          ? { blob, fingerprint: null, demand: "disowned" }
          : { blob, fingerprint, outline, bytes, dates, owner: ownerHash(skill), demand: "removed" },
      );
    }
  }
  const all = before.all.map((ruling) =>
    isRequest(ruling) ? { ...ruling, work: withTexts(ruling.work, texts.get(ruling.key) ?? []) } : ruling,
  );
  return new Rulings(all).coveringDuplicates(() => published.map(({ blob, fingerprint }) => [blob, fingerprint]));
}
