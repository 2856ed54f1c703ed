import { groupBy, Tally } from "../../support/collections.js";

/** A text's distinct five-word sequences, as sorted hashes. */
export type Shingles = Int32Array;

export const MIN_CONTAINED_SHARE = 0.8;
const PROBES = 32;
/** A text that is 80 % contained in another has fewer of its probes there less than once in a billion times. */
const MIN_PROBE_SHARE = 0.3;

/** Every pair in which the first is mostly contained in the second, by exact count. An item may have several spellings. */
export function findContained<Item>(texts: { item: Item; shingles: Shingles }[]): [inner: Item, outer: Item][] {
  // Hashes are random, so a text's least ones are a fair sample of it.
  const probes = texts.flatMap((text) => [...text.shingles.subarray(0, PROBES)].map((hash) => ({ hash, text })));
  const byHash = groupBy(probes, ({ hash }) => hash);
  const twins: [Item, Item][] = [];
  for (const outer of texts) {
    const hits = new Tally<(typeof texts)[number]>();
    for (const hash of outer.shingles) for (const { text } of byHash.get(hash) ?? []) hits.add(text);
    for (const [inner, count] of hits) {
      const isLikely = inner.item !== outer.item && count >= MIN_PROBE_SHARE * Math.min(PROBES, inner.shingles.length);
      if (isLikely && common(inner.shingles, outer.shingles) >= MIN_CONTAINED_SHARE * inner.shingles.length)
        twins.push([inner.item, outer.item]);
    }
  }
  return twins;
}

function common(a: Shingles, b: Shingles): number {
  let [both, inB] = [0, 0];
  for (const hash of a) {
    while (inB < b.length && (b[inB] as number) < hash) inB++;
    if (b[inB] === hash) both++;
  }
  return both;
}

/** Marks entries that have one name in different languages. */
export function withTranslations<
  Entry extends { id: string; name: string; language: string; possibleTranslations?: string[] | undefined },
>(entries: Entry[]): Entry[] {
  const stemOf = ({ name, language }: Entry): string =>
    name
      .toLowerCase()
      .replace(new RegExp(`[-_. ](?:${language.replace(/\W/g, "")}|cn|tw|zht|zh[-_](?:cn|tw|han[st]))$`), "");
  const byName = groupBy(entries, stemOf);
  return entries.map((entry) => {
    const others = (byName.get(stemOf(entry)) ?? []).filter(({ language }) => language !== entry.language);
    return { ...entry, possibleTranslations: others.length > 0 ? others.map(({ id }) => id) : undefined };
  });
}
