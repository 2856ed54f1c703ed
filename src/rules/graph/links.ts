import { heldShare } from "../known-text.js";
import type { Relation } from "../provenance/provenance.js";
import type { Fingerprint } from "../skill/fingerprint.js";
import { similarity } from "../skill/fingerprint.js";
import { areDuplicates } from "./duplicates.js";
import type { Outline } from "./outline.js";
import { type AnchorCounts, resemblanceOf } from "./resemblance.js";

// Decides whether two texts are versions of one work. docs/method.md gives the rules and how well they do.

export const LINK_EVIDENCE = {
  structure: "their headings, lists, tables and code blocks come in the same order",
  anchors: "they share code, numbers and acronyms",
  wording: "they share much of their wording",
  name: "they have the same name",
  neighbours: "other skills link their two repositories",
  history: "one matches an older version of the other",
  contains: "one holds most of the other's text",
  credit: "one credits the repository of the other, and they have the same name",
  indexed: "an index has one original for both",
  base: "the base version had them in one family",
  curator: "the curator linked them",
} as const;
export type LinkEvidence = keyof typeof LINK_EVIDENCE;

/** Duplicates need no link, since the graph puts them into one group. */
export interface Link {
  /** Two translations of one text are joined by a `translation` too. With `contains`, `to` holds most of `from`. */
  kind: Relation | "contains";
  from: number;
  to: number;
  score: number;
  evidence: LinkEvidence[];
}

/** Where a text lies, in numbers that are only compared with each other. */
export interface TextPlace {
  /** Zero for a text that no candidate holds. */
  repository: number;
  owner: number;
  /** The `nameHash` of its folder. */
  folder: number;
  /** When it came there, in seconds, or `UNDATED`. It only orders comparisons, and proves nothing about authorship. */
  arrival: number;
  bytes: number;
}

export const UNDATED = 2 ** 32 - 1;

export interface PlacedText extends TextPlace {
  text: number;
  outline: Outline;
  fingerprint: Fingerprint | null;
}

export interface Comparison {
  counts: AnchorCounts;
  /** Returns `skeletonOf` a text and the skills with other names that lie beside it. */
  skeletonAt: (text: PlacedText) => Uint8Array;
  /** Other links, or a credit, tie the two repositories together. */
  areNeighbours?: boolean;
}

/** Unrelated skills stay under 0.6, and under 0.45 if they only have a name in common. */
const MIN_SCORE = { alone: 0.75, named: 0.5, neighbour: 0.5, namedNeighbour: 0.3 };
/** A match of this weight counts for half, so that a text with little structure or code proves little. */
const HALF_WEIGHT = { blocks: 3, anchors: 4 };
/** The more of the shorter text the longer holds, the less their outlines need to score. The last step needs no outline. */
const WORDING_STEPS = {
  named: [
    { held: 0.26, score: 0.5 },
    { held: 0.4, score: 0.25 },
    { held: 0.75, score: 0 },
  ],
  other: [
    { held: 0.45, score: 0.65 },
    { held: 0.6, score: 0.25 },
    { held: 0.75, score: 0 },
  ],
} as const;
/** Below these, a fingerprint has too few places in common to estimate that share from. */
const MIN_SIMILARITY = { named: 0.04, other: 0.08 };
/** With one name, this similarity needs no outline either. */
const TELLING_SIMILARITY = 0.35;
/** Two translations of one text share this much wording by chance, so less does not make one a revision of the other. */
const MIN_REVISED_SIMILARITY = 0.4;
/** A later skill may be one of a few variants of the earlier, so its wording is a skeleton only if so many siblings have it. */
const SIBLINGS_OF_LATER = 3;
const TELLING_PART = 0.2;
const UNCLEAR = new Set(["mixed", "other", "none"]);

export function scoreOf(a: Outline, b: Outline, counts: AnchorCounts): { structure: number; anchors: number } {
  const { blocks, blockWeight, anchors, anchorWeight } = resemblanceOf(a, b, counts);
  return {
    structure: (blocks * blockWeight) / (blockWeight + HALF_WEIGHT.blocks),
    anchors: (anchors * anchorWeight) / (anchorWeight + HALF_WEIGHT.anchors),
  };
}

function haveOneName(a: PlacedText, b: PlacedText): boolean {
  return [a.folder, a.outline.name].some((name) => name === b.folder || name === b.outline.name);
}

export function isBefore(a: Pick<TextPlace, "arrival">, b: Pick<TextPlace, "arrival">): boolean {
  return a.arrival < b.arrival && b.arrival !== UNDATED;
}

/** Returns the link between two texts, or null if the evidence is too weak. */
export function linkBetween(a: PlacedText, b: PlacedText, comparison: Comparison): Link | null {
  const { counts, areNeighbours = false } = comparison;
  const isNamed = haveOneName(a, b);
  const isOneLanguage = !differInLanguage(a.outline, b.outline);
  const alike = isOneLanguage && a.fingerprint && b.fingerprint ? similarity(a.fingerprint, b.fingerprint) : 0;
  const held = isOneLanguage ? heldWording(a, b, alike, comparison) : 0;
  const isEnglish = [a, b].some(({ outline }) => outline.language === "en");
  const least = isOneLanguage
    ? leastScoreInOneLanguage({ alike, held }, isNamed, isEnglish)
    : leastScore(isNamed, areNeighbours);
  // The score costs the most, and most pairs in one language are ruled out without it.
  if (least === null) return null;
  const { structure, anchors } = scoreOf(a.outline, b.outline, counts);
  const score = structure + anchors;
  const needsNeighbours = !isOneLanguage && score < leastScore(isNamed, false);
  // Among the many skills of a neighbour, some have a similar sequence of blocks by chance.
  if (score < least || (needsNeighbours && !isNamed && anchors < TELLING_PART / 2)) return null;
  const shown: Partial<Record<LinkEvidence, boolean>> = {
    structure: structure >= TELLING_PART,
    anchors: anchors >= TELLING_PART,
    wording: held >= WORDING_STEPS.named[0].held,
    name: isNamed,
    neighbours: needsNeighbours,
  };
  const isRevision =
    isOneLanguage && (isEnglish || alike >= MIN_REVISED_SIMILARITY || held >= WORDING_STEPS.other[1].held);
  return {
    kind: isRevision ? "revision" : "translation",
    from: a.text,
    to: b.text,
    score: score + alike + (isNamed ? 0.25 : 0),
    evidence: (Object.keys(shown) as LinkEvidence[]).filter((each) => shown[each]),
  };
}

/**
 * Returns the share of the shorter text that the longer holds. Skills with different names may be different commands
 * from one skeleton, so what either has in common with its own siblings does not count for them.
 */
function heldWording(a: PlacedText, b: PlacedText, alike: number, { skeletonAt }: Comparison): number {
  if (haveOneName(a, b)) return alike >= MIN_SIMILARITY.named ? heldShare(alike, a.bytes, b.bytes) : 0;
  if (a.owner === b.owner || !mayShareWording(alike, a.bytes, b.bytes)) return 0;
  const apartFromSkeleton = (own: PlacedText, other: PlacedText): number => {
    const least = isBefore(other, own) ? SIBLINGS_OF_LATER : 1;
    return own.fingerprint && other.fingerprint
      ? similarityApartFrom(skeletonAt(own), least, own.fingerprint, other.fingerprint)
      : 0;
  };
  const ofFirst = apartFromSkeleton(a, b);
  if (!mayShareWording(ofFirst, a.bytes, b.bytes)) return 0;
  const particular = Math.min(ofFirst, apartFromSkeleton(b, a));
  return particular >= MIN_SIMILARITY.other ? heldShare(particular, a.bytes, b.bytes) : 0;
}

/** Whether two texts in one language and with different names are alike enough for any link. */
export function mayShareWording(alike: number, bytes: number, otherBytes: number): boolean {
  return alike >= MIN_SIMILARITY.other && heldShare(alike, bytes, otherBytes) >= WORDING_STEPS.other[0].held;
}

/** Counts, for each place of a fingerprint, the siblings that agree with it there. Its duplicates are no siblings. */
export function skeletonOf(own: Fingerprint, siblings: Iterable<Fingerprint>): Uint8Array {
  const holders = new Uint8Array(own.length);
  for (const sibling of siblings) {
    if (areDuplicates(sibling, own)) continue;
    for (let place = 0; place < own.length; place++)
      if (sibling[place] === own[place]) holders[place] = (holders[place] as number) + 1;
  }
  return holders;
}

/** The similarity of two fingerprints, at the places where fewer than `least` siblings agree with the first. */
function similarityApartFrom(skeleton: Uint8Array, least: number, own: Fingerprint, other: Fingerprint): number {
  let [particular, shared] = [0, 0];
  for (let place = 0; place < own.length; place++) {
    if ((skeleton[place] as number) >= least) continue;
    particular++;
    if (other[place] === own[place]) shared++;
  }
  return shared / (particular || 1);
}

/** Two texts in one language must share words, unless they have one name and can be two translations of an English text. */
function leastScoreInOneLanguage(
  { alike, held }: { alike: number; held: number },
  isNamed: boolean,
  isEnglish: boolean,
): number | null {
  if (isNamed && alike >= TELLING_SIMILARITY) return 0;
  const step = WORDING_STEPS[isNamed ? "named" : "other"].findLast((each) => held >= each.held);
  if (step) return step.score;
  return isNamed && !isEnglish ? MIN_SCORE.alone : null;
}

/** A text whose language is unclear may be in the other's, so it cannot count as a translation. */
export function differInLanguage(a: Pick<Outline, "language">, b: Pick<Outline, "language">): boolean {
  return a.language !== b.language && !UNCLEAR.has(a.language) && !UNCLEAR.has(b.language);
}

export function leastScore(isNamed: boolean, areNeighbours: boolean): number {
  if (areNeighbours) return isNamed ? MIN_SCORE.namedNeighbour : MIN_SCORE.neighbour;
  return isNamed ? MIN_SCORE.named : MIN_SCORE.alone;
}

/**
 * Whether two texts of one repository and language, with different names, are different skills. A translator may keep
 * two translations of one skill under different names, so alike texts may be one skill in any language but English.
 */
export function areRivals(a: PlacedText, b: PlacedText, counts: AnchorCounts): boolean {
  if (a.outline.language === "en") return true;
  const { structure, anchors } = scoreOf(a.outline, b.outline, counts);
  return structure + anchors < MIN_SCORE.alone;
}
