// report.html runs this module in the browser as it is, so it may import only words.js.

import { isUnspaced, wordsIn } from "./words.js";

/** A text of an item, with how much a word in it counts. */
export type Field = [text: string, weight: number];

export interface Vocabulary {
  /** One for each language whose words are to be matched in all their forms. */
  stemmers: ((word: string) => string)[];
  /** The words that a query is read without. */
  stopWords: ReadonlySet<string>;
}

/** How much a word counts that is the query's, another form of it, a compound with it, or only starts with it. */
const LIKENESS = { same: 1, form: 0.9, part: 0.55, start: 0.35 };
/** All forms of a word agree in this many letters. */
const COMMON_START = 3;
/** A shorter stem lies inside many words by chance. */
const MIN_PART = 5;
/** An item is listed if it has this much of what the best one has of the query. */
const MIN_COVERAGE = 0.5;

/** Finds items by their words, for the `search` command, the report and the site. */
export class WordIndex<Item> {
  readonly #words = new Map<string, { bare: string; weights: Map<number, number> }>();

  constructor(
    private readonly items: Item[],
    fieldsOf: (item: Item) => Field[],
    private readonly vocabulary: Vocabulary,
  ) {
    for (const [at, item] of items.entries())
      for (const [text, weight] of fieldsOf(item)) for (const word of wordsIn(text)) this.#add(word, at, weight);
  }

  /** Returns the best matches first. Rare words count for more. A query without words finds every item. */
  search(query: string, isWanted: (item: Item) => boolean = () => true): Item[] {
    const asked = wordsAskedIn(query, this.vocabulary);
    if (asked.length === 0) return this.items.filter(isWanted);
    const found = new Map<number, { score: number; coverage: number }>();
    let most = 0;
    for (const word of asked) {
      const matches = this.#matchesOf(word);
      const rarity = Math.log(1 + this.items.length / matches.size);
      for (const [at, strength] of matches) {
        if (!isWanted(this.items[at] as Item)) continue;
        const { score = 0, coverage = 0 } = found.get(at) ?? {};
        found.set(at, { score: score + rarity * strength, coverage: coverage + rarity });
        most = Math.max(most, coverage + rarity);
      }
    }
    return [...found]
      .filter(([, { coverage }]) => coverage > MIN_COVERAGE * most)
      .sort(([first, a], [second, b]) => b.score * b.coverage - a.score * a.coverage || first - second)
      .map(([at]) => this.items[at] as Item);
  }

  #add(word: string, at: number, weight: number): void {
    const known = this.#words.get(word) ?? { bare: withoutAccents(word), weights: new Map<number, number>() };
    // A word in a second field adds less than the first did.
    const earlier = known.weights.get(at) ?? 0;
    known.weights.set(at, Math.max(earlier, weight) + Math.min(earlier, weight) / 2);
    this.#words.set(word, known);
  }

  /** Returns how strongly each item has a word. */
  #matchesOf(asked: string): Map<number, number> {
    const likenessTo = this.#likenessTo(asked);
    const matches = new Map<number, number>();
    for (const [word, { bare, weights }] of this.#words) {
      const likeness = likenessTo(word, bare);
      if (likeness > 0)
        for (const [at, weight] of weights) matches.set(at, Math.max(matches.get(at) ?? 0, likeness * weight));
    }
    return matches;
  }

  #likenessTo(asked: string): (word: string, bare: string) => number {
    if (isUnspaced(asked))
      return (word) => {
        if (word === asked) return LIKENESS.same;
        return word.includes(asked) || (word.length > 1 && asked.includes(word)) ? LIKENESS.part : 0;
      };
    const { stemmers } = this.vocabulary;
    const stemsOf = (word: string): string[] => stemmers.map((stem) => withoutAccents(stem(word.replaceAll("ё", "е"))));
    const [own, stems] = [withoutAccents(asked), stemsOf(asked)];
    const start = own.slice(0, COMMON_START);
    const part = stems.filter(({ length }) => length >= MIN_PART).sort((a, b) => a.length - b.length)[0];
    return (word, bare) => {
      if (bare === own) return LIKENESS.same;
      const startsAlike = bare.startsWith(start);
      if (startsAlike && stemsOf(word).some((stem, at) => stem === stems[at])) return LIKENESS.form;
      if ((part && bare.includes(part)) || (bare.length > MIN_PART && own.includes(bare))) return LIKENESS.part;
      return startsAlike && own.length >= COMMON_START && bare.startsWith(own) ? LIKENESS.start : 0;
    };
  }
}

/** Stop words and single characters are left out, unless the query has nothing else. */
export function wordsAskedIn(query: string, { stopWords }: Vocabulary): string[] {
  const all = [...new Set(wordsIn(query))];
  const telling = all.filter((word) => word.length > 1 && !stopWords.has(word));
  return telling.length > 0 ? telling : all;
}

/** Returns the start that all forms of a word have in common, for a store that can only look for a part of a text. */
export function commonStartOf(word: string, { stemmers }: Vocabulary): string {
  const shortest = Math.min(...stemmers.map((stem) => sharedLength(word, stem(word))));
  return word.slice(0, Math.max(COMMON_START + 1, shortest));
}

function sharedLength(word: string, stem: string): number {
  const [own, other] = [[...word].map(withoutAccents), [...stem].map(withoutAccents)];
  const at = own.findIndex((letter, index) => letter !== other[index]);
  return at < 0 ? word.length : at;
}

/** People type "Vertraege" and "Verträge" alike. */
function withoutAccents(word: string): string {
  return word
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .replace(/([aou])e(?=.)/g, "$1")
    .replaceAll("ß", "ss");
}

/** What `search` and the report know of an entry. */
export interface Searchable {
  id: string;
  name: string;
  repository: string;
  path: string;
  keywords?: string[] | undefined;
  hosts?: string[] | undefined;
  programmingLanguages?: string[] | undefined;
  topic?: string | undefined;
  provenance: { author?: string | undefined; upstream?: string | undefined };
}

export function fieldsOfEntry(entry: Searchable): Field[] {
  const { id, name, repository, path, keywords = [], hosts = [], programmingLanguages = [], topic, provenance } = entry;
  const others = [id.slice(-12), repository, path.replace(/[^/]*$/, ""), provenance.author, provenance.upstream];
  return [
    [name, 1.6],
    [[...keywords, topic].join(" "), 1],
    [[...others, ...hosts, ...programmingLanguages].join(" "), 0.5],
  ];
}
