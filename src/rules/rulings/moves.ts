import { posix } from "node:path";
import { append, compareText, unique } from "../../support/collections.js";
import { FINGERPRINT_LENGTH, type Fingerprint, similarity } from "../skill/fingerprint.js";

/** A SKILL.md in one commit of a repository. */
export interface MovableText {
  path: string;
  blob: string;
  name: string | null;
  fingerprint: Fingerprint | null;
}

/** Git calls a file renamed if half of it is the same, which leaves about a third of the shingles of both in common. */
const MIN_SIMILARITY = 0.35;
/** Less is enough where the skill also keeps its name. */
const MIN_SIMILARITY_IF_NAMED = 0.1;
/** A path that already held a skill is the end of a move only if its text is nearly the same. */
const MIN_SIMILARITY_IF_TAKEN = 0.8;
/** A key that more skills share than this comes from a template, and does not tell them apart. */
const MAX_SHARING_A_KEY = 16;

/**
 * Returns where each of the `lost` skills now lies among the `present` ones. The likeliest pairs are made first, and no
 * skill is in two. Only skills that share a key are compared, which keeps the cost linear.
 */
export function findMoves<Lost extends MovableText, Present extends MovableText>(
  lost: Lost[],
  present: Present[],
  wasThere: (text: Present) => boolean,
): Map<Lost, Present> {
  const byKey = new Map<string | number, Present[]>();
  for (const text of present) for (const key of keysOf(text)) append(byKey, key, text);
  const pairs = lost.flatMap((from) => {
    const sharing = keysOf(from).map((key) => byKey.get(key) ?? []);
    const telling = sharing.filter((texts) => texts.length <= MAX_SHARING_A_KEY);
    const alike = unique([...(byKey.get(from.blob) ?? []), ...telling.flat()]);
    return alike.flatMap((to) => scoreOfMove(from, to, wasThere(to)).map((score) => ({ from, to, score })));
  });
  pairs.sort((a, b) => b.score - a.score || compareText(a.to.path, b.to.path));
  const moves = new Map<Lost, Present>();
  const used = new Set<Present>();
  for (const { from, to } of pairs) {
    if (moves.has(from) || used.has(to)) continue;
    moves.set(from, to);
    used.add(to);
  }
  return moves;
}

/** The keys are the blob, the two names, and each pair of neighbouring values of the fingerprint with its place. */
function keysOf(text: MovableText): (string | number)[] {
  const { blob, name, fingerprint } = text;
  const keys: (string | number)[] = [blob, `folder ${folderOf(text)}`, `name ${name}`];
  for (let place = 0; fingerprint && place < FINGERPRINT_LENGTH; place += 2)
    keys.push((((fingerprint[place] ?? 0) << 14) ^ (fingerprint[place + 1] ?? 0)) + place);
  return keys;
}

/** Returns no score for a pair that is no move. */
function scoreOfMove(from: MovableText, to: MovableText, wasThere: boolean): number[] {
  const hasSameName = from.name !== null && from.name === to.name;
  const isNamed = hasSameName || (from.path !== "" && folderOf(from) === folderOf(to));
  const estimated = from.fingerprint && to.fingerprint ? similarity(from.fingerprint, to.fingerprint) : 0;
  // A skill without a fingerprint can be recognised by its name alone.
  const assumed = hasSameName && !from.fingerprint ? MIN_SIMILARITY_IF_NAMED : 0;
  const alike = from.blob === to.blob ? 1 : Math.max(estimated, assumed);
  const leastIfNew = isNamed ? MIN_SIMILARITY_IF_NAMED : MIN_SIMILARITY;
  if (alike < (wasThere ? MIN_SIMILARITY_IF_TAKEN : leastIfNew)) return [];
  return [alike + (isNamed ? 0.2 : 0) + (wasThere ? 0 : 0.3)];
}

function folderOf({ path }: MovableText): string {
  return posix.basename(posix.dirname(path));
}
