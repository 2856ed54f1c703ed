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
  base: "the base version had them in one family",
  curator: "the curator linked them",
} as const;
export type LinkEvidence = keyof typeof LINK_EVIDENCE;

/** A link joins two groups of duplicates. */
export interface Link {
  from: number;
  to: number;
  score: number;
  evidence: LinkEvidence[];
}

/** One group of duplicates, by the text and the place of its likeliest author. */
export interface Work {
  group: number;
  repository: number;
  owner: number;
  /** This is the hash of its folder's name. */
  folder: number;
  template: number | null;
  outline: Outline;
}

export interface Comparison {
  counts: AnchorCounts;
  /** This returns the share of wording that two works have in common. */
  wordingOf: (a: Work, b: Work) => number;
  /** Other links, or a credit, tie the two repositories together. */
  areNeighbours?: boolean;
}

const MAX_SCORE = 2;
/** Unrelated skills stay under 0.6, and under 0.45 if they only have a name in common. */
const MIN_SCORE = { alone: 0.75, named: 0.5, neighbour: 0.5, namedNeighbour: 0.3 };
/** A match of this weight counts for half, so that a text with little structure or code proves little. */
const HALF_WEIGHT = { blocks: 3, anchors: 4 };
const MIN_WORDING = { named: 0.15, other: 0.35 };
const TELLING_PART = 0.2;

export function scoreOf(a: Outline, b: Outline, counts: AnchorCounts): { structure: number; anchors: number } {
  const { blocks, blockWeight, anchors, anchorWeight } = resemblanceOf(a, b, counts);
  return {
    structure: (blocks * blockWeight) / (blockWeight + HALF_WEIGHT.blocks),
    anchors: (anchors * anchorWeight) / (anchorWeight + HALF_WEIGHT.anchors),
  };
}

export function haveOneName(a: Work, b: Work): boolean {
  return [a.folder, a.outline.name].some((name) => name === b.folder || name === b.outline.name);
}

/** Returns the link between two works, or null if the evidence is too weak. */
export function linkBetween(a: Work, b: Work, { counts, wordingOf, areNeighbours = false }: Comparison): Link | null {
  const isNamed = haveOneName(a, b);
  const isOneLanguage = !differInLanguage(a.outline, b.outline);
  // The skills of one template, and those of one author, look alike without being one work.
  const areSiblings = isOneLanguage && (a.owner === b.owner || (a.template !== null && a.template === b.template));
  if (areSiblings && !isNamed) return null;
  const wording = isOneLanguage ? wordingOf(a, b) : 0;
  const isLinkedAt = (score: number): boolean =>
    isOneLanguage
      ? isRevision({ score, wording, isNamed, language: a.outline.language })
      : score >= leastScore(isNamed, areNeighbours);
  // The score costs the most, and most pairs would not be linked even by the highest.
  if (!isLinkedAt(MAX_SCORE)) return null;
  const { structure, anchors } = scoreOf(a.outline, b.outline, counts);
  const score = structure + anchors;
  if (!isLinkedAt(score)) return null;
  const standsAlone = score >= leastScore(isNamed, false);
  const shown: Partial<Record<LinkEvidence, boolean>> = {
    structure: structure >= TELLING_PART,
    anchors: anchors >= TELLING_PART,
    wording: wording >= MIN_WORDING.named,
    name: isNamed,
    neighbours: areNeighbours && !standsAlone,
  };
  const evidence = (Object.keys(shown) as LinkEvidence[]).filter((each) => shown[each]);
  return { from: a.group, to: b.group, score: score + wording + (isNamed ? 0.25 : 0), evidence };
}

/** A text whose language is unclear may be in the other's, so it cannot count as a translation. */
export function differInLanguage(a: Pick<Outline, "language">, b: Pick<Outline, "language">): boolean {
  return a.language !== b.language && ![a, b].some(({ language }) => ["mixed", "other", "none"].includes(language));
}

function leastScore(isNamed: boolean, areNeighbours: boolean): number {
  if (areNeighbours) return isNamed ? MIN_SCORE.namedNeighbour : MIN_SCORE.neighbour;
  return isNamed ? MIN_SCORE.named : MIN_SCORE.alone;
}

/** Two texts in one language must share words, unless they can be two translations of an English text. */
function isRevision(pair: { score: number; wording: number; isNamed: boolean; language: string }): boolean {
  const { score, wording, isNamed, language } = pair;
  if (wording >= (isNamed ? MIN_WORDING.other : 2 * MIN_WORDING.other)) return true;
  if (wording >= (isNamed ? MIN_WORDING.named : MIN_WORDING.other)) return score >= leastScore(isNamed, false);
  return language !== "en" && score >= (isNamed ? MIN_SCORE.alone : 2 * MIN_SCORE.named);
}

/**
 * Returns whether joining two families would put two different skills of one repository together. A translator may keep
 * two translations of one skill under different names, so alike texts are allowed in one language other than English.
 */
export function holdRivals(some: Work[], others: Work[], counts: AnchorCounts): boolean {
  const areSiblings = (a: Work, b: Work): boolean =>
    a.repository === b.repository && a.outline.language === b.outline.language && !haveOneName(a, b);
  const siblings = some.flatMap((a) => others.filter((b) => areSiblings(a, b)).map((b) => ({ a, b })));
  const languages = new Set(siblings.map(({ a }) => a.outline.language));
  if (languages.size > 1 || languages.has("en")) return true;
  return siblings.some(({ a, b }) => {
    const { structure, anchors } = scoreOf(a.outline, b.outline, counts);
    return (a.template !== null && a.template === b.template) || structure + anchors < MIN_SCORE.alone;
  });
}
