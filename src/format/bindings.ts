import { z } from "zod";
import { type Binding, isOneWork, namesOneSkill, type SeenText, UNBOUND, withSeen } from "../rules/select/binding.js";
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
  const found = await publishedTextsAt(decisions, versions, cached);
  return decisions.map(({ blob }, at) => {
    const texts = (found[at] ?? []).toSorted((a, b) => Number(b.blob === blob) - Number(a.blob === blob));
    // A redaction may have taken the decision's own text out of every version.
    const isRedacted = blob !== undefined && texts[0]?.blob !== blob;
    return isRedacted ? withSeen({ ...UNBOUND, texts: new Map([[blob, cached(blob)]]) }, texts) : bindingOf(texts);
  });
}

/** Returns the texts that the versions have at each decision's place, the newest first. */
export async function publishedTextsAt(
  decisions: Unbound[],
  versions: Version[],
  cached: FingerprintOf,
): Promise<Published[][]> {
  const found = decisions.map((): Published[] => []);
  for (const version of decisions.length > 0 ? versions : []) {
    const fingerprints = await readFingerprints(version);
    const entries = version.manifest.entries.map((entry) => ({
      ...entry,
      fingerprint: fingerprints.get(entry.id) ?? null,
    }));
    const byRepository = groupBy(entries, ({ repository }) => repository);
    for (const [at, own] of (await namedIn(version, decisions)).entries())
      for (const skill of own) {
        const beside = byRepository.get(skill.repository) ?? [];
        const entry = beside.find(({ id }) => id === skill.id);
        const neighbours = beside.flatMap((each) => (each === entry ? [] : (each.fingerprint ?? [])));
        found[at]?.push({
          ...skill,
          name: entry?.name,
          fingerprint: entry?.fingerprint ?? cached(skill.blob),
          neighbours,
        });
      }
  }
  return found;
}

/** A text as a version had it, with the fingerprints of the other entries of its repository. */
type Published = SeenText & { name: string | undefined; neighbours: Fingerprint[] };

/** The first text is the work. An earlier one of its name was rewritten into it, unless it lives on beside it. */
function bindingOf([work, ...others]: Published[]): Binding {
  if (!work) return UNBOUND;
  const livesOn = ({ fingerprint }: Published): boolean => work.neighbours.some((each) => isOneWork(each, fingerprint));
  const rewritten = others.filter((each) => each.name !== undefined && each.name === work.name && !livesOn(each));
  const texts = new Map([...rewritten.toReversed(), work].map(({ blob, fingerprint }) => [blob, fingerprint]));
  return withSeen({ ...UNBOUND, texts }, [work, ...others]);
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
    // A search index may still list a file that has left.
    if (["file-gone", "dead-pin"].includes(skill.outcome)) continue;
    const present = keysOfSkill({ ...skill, formerIds: [], formerPaths: [] });
    for (const { key, target, at } of keysOfSkill(skill).flatMap((each) => byKey.get(each) ?? []))
      if (namesOneSkill(target, skill)) named[at]?.[present.includes(key) ? "unshift" : "push"](skill);
  }
  return named;
}
