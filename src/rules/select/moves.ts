import { posix } from "node:path";
import { compareText } from "../../support/collections.js";
import { type Fingerprint, similarity } from "../skill/fingerprint.js";

/** A SKILL.md in one commit of a repository. */
export interface PlacedText {
  path: string;
  blob: string;
  name: string | null;
  fingerprint: Fingerprint | null;
}

/** Git calls a file renamed if half of it is the same, which leaves about a third of the shingles of both in common. */
const MIN_SIMILARITY = 0.35;
/** Less is enough where the skill also keeps its name. */
const MIN_SIMILARITY_IF_NAMED = 0.1;

/**
 * Where each of the `lost` skills now lies among the `present` ones. The likeliest pairs are made first, and no skill
 * is in two. `wasThere` tells the paths that already held a skill, which are moves only if the text is much the same.
 */
export function findMoves<Lost extends PlacedText>(
  lost: Lost[],
  present: PlacedText[],
  wasThere: (path: string) => boolean,
): Map<Lost, PlacedText> {
  const pairs = lost.flatMap((from) => present.flatMap((to) => scored(from, to, wasThere(to.path))));
  pairs.sort((a, b) => b.score - a.score || compareText(a.to.path, b.to.path));
  const moves = new Map<Lost, PlacedText>();
  const used = new Set<PlacedText>();
  for (const { from, to } of pairs) {
    if (moves.has(from) || used.has(to)) continue;
    moves.set(from, to);
    used.add(to);
  }
  return moves;
}

function scored<Lost extends PlacedText>(
  from: Lost,
  to: PlacedText,
  wasThere: boolean,
): { from: Lost; to: PlacedText; score: number }[] {
  const folderOf = ({ path }: PlacedText): string => posix.basename(posix.dirname(path));
  const isNamed = folderOf(from) === folderOf(to) || (from.name !== null && from.name === to.name);
  const estimated = from.fingerprint && to.fingerprint ? similarity(from.fingerprint, to.fingerprint) : 0;
  const alike = from.blob === to.blob ? 1 : estimated;
  const leastIfNew = isNamed ? MIN_SIMILARITY_IF_NAMED : MIN_SIMILARITY;
  if (alike < (wasThere ? 0.8 : leastIfNew)) return [];
  return [{ from, to, score: alike + (isNamed ? 0.2 : 0) + (wasThere ? 0 : 0.3) }];
}
