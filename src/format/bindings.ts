import { z } from "zod";
import { type Binding, namesOneSkill, type SeenText, UNBOUND, withSeen } from "../rules/select/binding.js";
import type { Fingerprint } from "../rules/skill/fingerprint.js";
import { keysOfSkill, type SkillRef, type Target } from "../rules/target.js";
import { groupBy } from "../support/collections.js";
import { fingerprintSchema, idSchema, objectId } from "./schema.js";
import { parseMinhash, readCandidates, readFingerprints, toMinhash, type Version } from "./version.js";

export const bindingSchema = z.object({
  texts: z.array(z.tuple([objectId, fingerprintSchema.shape.minhash])),
  spared: z.array(objectId),
  movedTo: z.array(idSchema),
  owner: z.string().optional(),
});
type StoredBinding = z.infer<typeof bindingSchema>;

export function parseBinding(stored: StoredBinding | undefined): Binding {
  if (!stored) return UNBOUND;
  const texts = new Map(stored.texts.map(([blob, minhash]) => [blob, parseMinhash(minhash)]));
  return { texts, spared: new Set(stored.spared), movedTo: new Set(stored.movedTo), owner: stored.owner };
}

export function storeBinding({ texts, spared, movedTo, owner }: Binding): StoredBinding | undefined {
  if (texts.size === 0) return undefined;
  return {
    texts: [...texts].map(([blob, print]) => [blob, toMinhash(print)]),
    spared: [...spared],
    movedTo: [...movedTo],
    owner,
  };
}

/** A decision that is to be tied to its work. `blob` is the text that it was made for, if that is known. */
export interface Unbound {
  target: Target;
  keys: string[];
  blob?: string | undefined;
}

export type FingerprintOf = (blob: string) => Fingerprint | null;

/**
 * Ties each decision to the work that its target names in the newest version that has it, since that is what its
 * maker had before her. `versions` come newest first.
 */
export async function bindToPublished(
  decisions: Unbound[],
  versions: Version[],
  cached: FingerprintOf,
): Promise<Binding[]> {
  const found = decisions.map((): (SeenText & SkillRef)[] => []);
  for (const version of decisions.length > 0 ? versions : []) {
    const fingerprints = await readFingerprints(version);
    const skills = await namedIn(version, decisions);
    for (const [at, own] of skills.entries())
      found[at]?.push(
        ...own.map((skill) => ({ ...skill, fingerprint: fingerprints.get(skill.id) ?? cached(skill.blob) })),
      );
  }
  return decisions.map(({ blob }, at) => {
    const seen = (found[at] ?? []).toSorted((a, b) => Number(b.blob === blob) - Number(a.blob === blob));
    // The second pass settles a text that resembles only a version that came later in the first.
    const once = withSeen(UNBOUND, seen);
    return withSeen({ ...once, spared: new Set() }, seen);
  });
}

/** Returns the skills that each decision names. One that lies there now comes before one that has moved away. */
async function namedIn(
  version: Version,
  decisions: Unbound[],
): Promise<(Omit<SeenText, "fingerprint"> & SkillRef)[][]> {
  const named = decisions.map((): (Omit<SeenText, "fingerprint"> & SkillRef)[] => []);
  const byKey = groupBy(
    decisions.flatMap(({ keys, target }, at) => keys.map((key) => ({ key, target, at }))),
    ({ key }) => key,
  );
  for await (const skill of readCandidates(version)) {
    const present = keysOfSkill({ ...skill, formerIds: [], formerPaths: [] });
    for (const { key, target, at } of keysOfSkill(skill).flatMap((each) => byKey.get(each) ?? []))
      if (namesOneSkill(target, skill)) named[at]?.[present.includes(key) ? "unshift" : "push"](skill);
  }
  return named;
}
