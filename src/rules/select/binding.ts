import { posix } from "node:path";
import { sha256 } from "../../support/hash.js";
import { ownerKey, type RepositoryIdentity } from "../identity.js";
import { type Fingerprint, similarity } from "../skill/fingerprint.js";
import type { SkillRef, Target } from "../target.js";
import { findMoves } from "./moves.js";

/** Ties a decision to the work that it was made for, so that it follows the work and not its path. */
export interface Binding {
  /** These are the texts that the work has had, by blob. */
  readonly texts: ReadonlyMap<string, Fingerprint | null>;
  /** These are the blobs of unrelated skills that have lain where the work did. */
  readonly spared: ReadonlySet<string>;
  /** These are the ids of the places that the work has moved to. */
  readonly movedTo: ReadonlySet<string>;
  /** This is a hash of its owner, in whose repositories it is sought. */
  readonly owner: string | undefined;
}

export interface SeenText extends RepositoryIdentity {
  id: string;
  path: string;
  blob: string;
  fingerprint: Fingerprint | null;
}

export const UNBOUND: Binding = { texts: new Map(), spared: new Set(), movedTo: new Set(), owner: undefined };

/** Two texts at one path are one work if they share this much wording. Unrelated skills share next to none. */
const MIN_SIMILARITY = 0.08;
const MAX_TEXTS_SOUGHT = 20;

export function ownerHash(repository: RepositoryIdentity): string {
  return sha256(ownerKey(repository)).slice(0, 16);
}

export function isOneWork(a: Fingerprint | null, b: Fingerprint | null): boolean {
  return a === null || b === null || similarity(a, b) >= MIN_SIMILARITY;
}

/** Whether a target that covers a skill names that one skill, as opposed to a folder, a repository or an owner. */
export function namesOneSkill(target: Target, { path = "", formerPaths = [] }: SkillRef): boolean {
  if (target.kind !== "repository") return target.kind === "id";
  return [path, ...formerPaths].some((each) => target.path === each || target.path === posix.dirname(each));
}

/** Sorts the texts at a decision's place into the work and unrelated skills. An unbound decision takes the first. */
export function withSeen(binding: Binding, seen: SeenText[]): Binding {
  const [texts, spared] = [new Map(binding.texts), new Set(binding.spared)];
  let { owner } = binding;
  for (const { blob, fingerprint, ...repository } of seen) {
    const known = [...texts.values()].filter((each) => each !== null);
    const isUnrelated = !texts.has(blob) && known.length > 0 && !known.some((each) => isOneWork(each, fingerprint));
    if (isUnrelated) spared.add(blob);
    if (spared.has(blob)) continue;
    texts.set(blob, fingerprint ?? texts.get(blob) ?? null);
    owner ??= ownerHash(repository);
  }
  return { ...binding, texts, spared, owner };
}

/**
 * Looks for the work among its owner's other skills. An exact copy always counts. An edited one counts only if the
 * work is no longer at its place, since skills from one template resemble each other too.
 */
export function withMoves(
  binding: Binding,
  others: SeenText[],
  hints: { hasLeft: boolean; wasThere: (id: string) => boolean },
): Binding {
  const lost = [...binding.texts]
    .slice(-MAX_TEXTS_SOUGHT)
    .map(([blob, fingerprint]) => ({ blob, fingerprint, path: "", name: null }));
  const present = others.map((each) => ({ ...each, name: null, path: `${each.id}/${each.id}` }));
  const exact = others.filter(({ blob }) => binding.texts.has(blob));
  const moves =
    hints.hasLeft && exact.length === 0
      ? lost.flatMap((text) => [...findMoves([text], present, (path) => hints.wasThere(posix.basename(path))).values()])
      : [];
  const found = exact.length > 0 ? exact : others.filter(({ blob }) => blob === moves.at(-1)?.blob);
  return {
    ...binding,
    texts: new Map([
      ...binding.texts,
      ...found.map(({ blob, fingerprint }) => [blob, fingerprint ?? binding.texts.get(blob) ?? null] as const),
    ]),
    movedTo: new Set([...binding.movedTo, ...found.map(({ id }) => id)]),
  };
}
