// Finds the indexed skill that a text was copied, shortened, revised or translated from.

import { compareText, groupBy, lazy, memoised, sum, Tally } from "../../support/collections.js";
import { differInLanguage, leastScore, scoreOf } from "../graph/links.js";
import type { Outline } from "../graph/outline.js";
import { decodeOutline, isIdentifier, LAST_PLAIN_BLOCK, nameHash, parseOutline } from "../graph/outline.js";
import { AnchorCounts } from "../graph/resemblance.js";
import type { Relation } from "../provenance/provenance.js";
import { hashesIn } from "../skill/fingerprint.js";
import type { IndexedText, IndexedWork, Publication } from "./indexed-work.js";
import { KEY_BYTES, KEY_MASK } from "./indexed-work.js";
import { Postings } from "./postings.js";

export interface KnownOriginal extends Publication {
  relation: Relation | "copy";
}

interface Match {
  work: IndexedWork;
  /** The share of the text that the work's repository has, or the score of two outlines. */
  strength: number;
}

/** Fewer shared shingles than this, or a smaller share, can come from one quoted passage or a common snippet of code. */
const LEAST = { named: { shingles: 3, share: 0.12 }, other: { shingles: 5, share: 0.25 } };
const COPY_SHARE = 0.8;
/** An earlier work is the source of a later one that matches better, unless it matches less than this much as well. */
const EARLIER_STRENGTH = 0.6;
/** A key of an outline that more outlines hold than this singles out none of them. */
const MAX_HOLDERS = 24;
const COMPARED_OUTLINES = 4;
const BLOCKS_A_KEY = 4;

export class KnownOriginals {
  readonly #works: () => IndexedWork[];
  readonly #byShingle = lazy(() => postingsOfShingles(this.#works()));
  readonly #outlines = lazy(() => new Outlines(this.#works()));
  readonly #byRepository = lazy(() => groupBy(this.#works(), ({ repository }) => repository.toLowerCase()));

  /** The works are loaded when they are first needed. */
  constructor(load: () => IndexedWork[] = () => []) {
    this.#works = lazy(load);
  }

  find({ sample, outline: stored }: IndexedText): KnownOriginal | undefined {
    const outline = parseOutline(stored);
    if (!outline || this.#works().length === 0) return undefined;
    const worded = likeliestOf(this.#matchWording(hashesIn(sample), outline));
    const match = worded ?? likeliestOf(this.#outlines().match(outline));
    if (!match) return undefined;
    const { host, repository, path, since, terms, spdx } = match.work;
    const inOneLanguage = match.strength >= COPY_SHARE ? "copy" : "revision";
    const relation = !worded || differInLanguage(outline, match.work) ? "translation" : inOneLanguage;
    return { host, repository, path, since, terms, spdx, relation };
  }

  /** Whether a repository is indexed, and has never had a skill of this name. */
  lacks(repository: string, name: string): boolean {
    const works = this.#byRepository().get(repository.toLowerCase());
    return works?.every((work) => work.name !== nameHash(name)) ?? false;
  }

  /** A text may paste several skills of one author together, so its share counts for a whole repository. */
  #matchWording(hashes: number[], { name }: Outline): Match[] {
    const works = this.#works();
    const byShingle = this.#byShingle();
    const hits: { hash: number; work: IndexedWork }[] = [];
    for (const hash of hashes) {
      for (const at of byShingle.holdersOf(hash & KEY_MASK)) {
        const work = works[at] as IndexedWork;
        if (hash <= work.limit) hits.push({ hash, work });
      }
    }
    if (hits.length < LEAST.named.shingles) return [];
    return [...groupBy(hits, ({ work }) => work.repository).values()].flatMap((own) => {
      if (own.length < LEAST.named.shingles) return [];

      const weightOf = ([work, count]: [IndexedWork, number]): number => count + Number(work.name === name) / 2;
      const counts = [...Tally.of(own, ({ work }) => work)];
      const [[work, count] = [own[0].work, 0]] = counts.sort((a, b) => weightOf(b) - weightOf(a));
      const shared = new Set(own.map(({ hash }) => hash).filter((hash) => hash <= work.limit));
      const strength = shared.size / (hashes.findLastIndex((hash) => hash <= work.limit) + 1);

      const least = LEAST[work.name === name ? "named" : "other"];
      return count >= least.shingles && strength >= least.share ? { work, strength } : [];
    });
  }
}

function likeliestOf(matches: Match[]): Match | undefined {
  const best = Math.max(...matches.map(({ strength }) => strength));
  const close = matches.filter(({ strength }) => strength >= EARLIER_STRENGTH * best);
  return close.sort((a, b) => compareText(a.work.since ?? "9", b.work.since ?? "9") || b.strength - a.strength)[0];
}

function postingsOfShingles(works: IndexedWork[]): Postings {
  const postings = new Postings(sum(works.map(({ keys }) => keys.length)) / KEY_BYTES);
  for (const [work, { keys }] of works.entries())
    for (let at = 0; at < keys.length; at += KEY_BYTES) postings.add(keys.readUIntLE(at, KEY_BYTES), work);
  return postings;
}

/** The outlines of all works, by which a translation is recognised. */
class Outlines {
  readonly #all: { work: IndexedWork; outline: Outline }[];
  readonly #counts: AnchorCounts;
  readonly #byKey: Postings;
  readonly #byName: Postings;
  /** Marks the outlines that are in another language than this one. */
  readonly #foreignTo = memoised((language: string) =>
    Uint8Array.from(this.#all, ({ outline }) => Number(differInLanguage({ language }, outline))),
  );

  constructor(works: IndexedWork[]) {
    this.#all = works.flatMap((work) =>
      work.outlines.flatMap((bytes) => {
        const outline = decodeOutline(bytes);
        return outline ? { work, outline } : [];
      }),
    );
    this.#counts = new AnchorCounts(this.#all.length);
    this.#byKey = new Postings(sum(this.#all.map(({ outline }) => outline.anchors.length + outline.blocks.length)));
    this.#byName = new Postings(this.#all.length);
    for (const [at, { outline }] of this.#all.entries()) {
      this.#counts.add(outline);
      this.#byName.add(outline.name, at);
      forEachKey(outline, (key) => this.#byKey.add(key, at));
    }
  }

  /** Returns the best match in each repository among the works in other languages. */
  match(own: Outline): Match[] {
    const foreign = this.#foreignTo(own.language);
    const isForeign = (at: number): boolean => foreign[at] === 1;

    const votes = new Tally<number>();
    forEachKey(own, (key) => {
      const holders = this.#byKey.holdersOf(key, MAX_HOLDERS + 1);
      if (holders.length <= MAX_HOLDERS) for (const at of holders) if (isForeign(at)) votes.add(at, 1 / holders.length);
    });
    const likeliest = [...votes].sort(([, a], [, b]) => b - a).slice(0, COMPARED_OUTLINES);
    const compared = new Set([...likeliest.map(([at]) => at), ...this.#byName.holdersOf(own.name).filter(isForeign)]);
    const matches = [...compared].flatMap((at): Match[] => {
      const { work, outline } = this.#all[at] as { work: IndexedWork; outline: Outline };
      const { structure, anchors } = scoreOf(own, outline, this.#counts);
      const strength = structure + anchors;
      return strength >= leastScore(outline.name === own.name, false) ? [{ work, strength }] : [];
    });
    matches.sort((a, b) => b.strength - a.strength);
    return [...groupBy(matches, ({ work }) => work.repository).values()].map(([best]) => best);
  }
}

/** The keys are the identifiers, and the runs of blocks that begin with a telling one. */
function forEachKey({ anchors, blocks }: Outline, each: (key: number) => void): void {
  for (const anchor of anchors) if (isIdentifier(anchor)) each(anchor);
  let run = 0;
  for (let at = 0; at < blocks.length; at++) {
    run = (run << 8) | (blocks[at] as number);
    if (at >= BLOCKS_A_KEY - 1 && run >>> 24 > LAST_PLAIN_BLOCK) each(run >>> 0);
  }
}
