import type { RepositoryIdentity } from "../identity.js";
import { ownerHash } from "../identity.js";
import type { KnownText } from "../known-text.js";
import { isOneWork, mergeTexts } from "../known-text.js";
import { findMoves } from "./moves.js";
/** One skill over time. A ruling holds one, so that it follows the skill and not its path. */
export interface Work {
  /** The texts that it has had, by blob. For a removal, also those that it reaches in other people's hands. */
  readonly texts: ReadonlyMap<string, KnownText>;
  /** The ids of the places that it has lain at. */
  readonly places: ReadonlySet<string>;
  /** The blobs of unrelated skills that have lain at those places. */
  readonly spared: ReadonlySet<string>;
  /** The hash of the owner in whose repositories it is sought. It is set once the work has been seen. */
  readonly owner?: string | undefined;
}

/** A SKILL.md at a place. `id` is that of the place. */
export interface SeenText extends RepositoryIdentity, KnownText {
  id: string;
  path: string;
}

export const UNSEEN: Work = { texts: new Map(), places: new Set(), spared: new Set() };

export function withTexts(work: Work, news: KnownText[]): Work {
  const texts = new Map(work.texts);
  for (const text of news) texts.set(text.blob, mergeTexts(texts.get(text.blob), text));
  return { ...work, texts };
}

export function withPlaces(work: Work, ids: string[]): Work {
  return { ...work, places: new Set([...work.places, ...ids]) };
}

/** Takes skills for the work, whatever their texts are. */
export function adopting(work: Work, seen: SeenText[]): Work {
  const [first] = seen;
  const texts = seen.map(({ blob, fingerprint, bytes }) => ({ blob, fingerprint, bytes }));
  const spared = new Set([...work.spared].filter((blob) => !texts.some((text) => text.blob === blob)));
  return { ...withTexts(work, texts), spared, owner: work.owner ?? (first && ownerHash(first)) };
}

/** Sorts the texts at a work's places into its own and those of unrelated skills. A work with no text takes the first. */
export function withSeen(work: Work, seen: SeenText[]): Work {
  let known = work;
  for (const text of seen) {
    const own = [...known.texts.values()].filter(({ fingerprint }) => fingerprint);
    const isUnrelated = !known.texts.has(text.blob) && own.length > 0 && !own.some((each) => isOneWork(each, text));
    const isSpared = isUnrelated || known.spared.has(text.blob);
    known = isSpared ? { ...known, spared: new Set([...known.spared, text.blob]) } : adopting(known, [text]);
  }
  return known;
}

/**
 * Follows a work to where it lies now. `here` is what lies at its known places, and `elsewhere` are its owner's other
 * skills. An exact copy among those always counts. An edited one counts only if the work has left, since skills from
 * one template resemble each other too.
 */
export function follow(before: Work, here: SeenText[], elsewhere: SeenText[], wasThere: (id: string) => boolean): Work {
  const work = withSeen(before, here);
  const exact = elsewhere.filter(({ blob }) => work.texts.has(blob));
  const hasLeft = exact.length === 0 && !here.some(({ blob }) => work.texts.has(blob));
  const lost = hasLeft ? [...work.texts.values()].map((text) => ({ ...text, path: "", name: null })) : [];
  const present = lost.length > 0 ? elsewhere.map((each) => ({ ...each, name: null })) : [];
  const [move] = findMoves(lost, present, ({ id }) => wasThere(id)).values();
  const found = move ? elsewhere.filter(({ blob }) => blob === move.blob) : exact;
  return withPlaces(
    adopting(work, found),
    found.map(({ id }) => id),
  );
}

/** Tells apart the different works that a corpus has had at one place, so that an id names one work for ever. */
export class Generations {
  /** For each place, by the hash that ends its id, the published texts of each generation. */
  readonly #places = new Map<string, GenerationText[]>();

  constructor(known: Iterable<GenerationText>) {
    for (const text of known) this.#add(text);
  }

  /** `text` is null for an entry that was redacted before any lock knew it. */
  add(id: string, generation: number, text: KnownText | null): void {
    this.#add({ place: id.slice(-ID_HASH_LENGTH), generation, text });
  }

  has(id: string): boolean {
    return this.#places.has(id.slice(-ID_HASH_LENGTH));
  }

  /** `isSpared` says whether a removal has found the text to be another work than the one that it took out. */
  of(id: string, text: () => KnownText, isSpared: boolean): number {
    const known = this.#places.get(id.slice(-ID_HASH_LENGTH));
    if (!known) return 0;
    const now = text();
    const newestFirst = known.toSorted((a, b) => b.generation - a.generation);
    const isKnown = ({ generation }: GenerationText): boolean =>
      known.some((each) => each.generation === generation && each.text);
    const same =
      newestFirst.find((each) => each.text?.blob === now.blob) ??
      newestFirst.find((each) => (each.text ? isOneWork(each.text, now) : !isSpared && !isKnown(each)));
    return same?.generation ?? (newestFirst[0]?.generation ?? 0) + 1;
  }

  /** Of the texts of one generation that resemble each other, only the last one is worth keeping. */
  toKeep(): GenerationText[] {
    return [...this.#places.values()].flatMap((known) =>
      known.filter(({ generation, text }, at) =>
        known.every(
          (other, otherAt) =>
            other.generation !== generation || !other.text || (text && (otherAt <= at || !isOneWork(text, other.text))),
        ),
      ),
    );
  }

  #add(added: GenerationText): void {
    const isOther = ({ generation, text }: GenerationText): boolean =>
      generation !== added.generation || text?.blob !== added.text?.blob;
    this.#places.set(added.place, [...(this.#places.get(added.place) ?? []).filter(isOther), added]);
  }
}

export interface GenerationText {
  place: string;
  generation: number;
  text: KnownText | null;
}

const ID_HASH_LENGTH = 12;
