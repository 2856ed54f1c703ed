import { compareText, groupBy, sum, Tally } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";

export interface Splittable {
  id: string;
  language: string;
  /** Two items with a tie in common go into the same part. */
  ties: string[];
}

/** Returns the sets of items that are connected through their ties. */
export function clustersOf<Item extends Pick<Splittable, "ties">>(items: Item[]): Item[][] {
  const parents = new Map<string, string>();
  const rootOf = (tie: string): string => {
    let root = tie;
    for (let parent = parents.get(root); parent !== undefined; parent = parents.get(root)) root = parent;
    if (root !== tie) parents.set(tie, root);
    return root;
  };
  for (const { ties } of items) {
    const [first = "", ...others] = ties.map(rootOf);
    for (const other of others) if (other !== first) parents.set(other, first);
  }
  return [...groupBy(items, ({ ties: [first = ""] }) => rootOf(first)).values()];
}

/**
 * Returns the items of each part. Each cluster goes whole to the part that most lacks its languages. The largest
 * clusters are placed first, since small ones can still even the parts out afterwards.
 */
export function splitInto<Item extends Splittable>(items: Item[], shares: number[], seed: number): Item[][] {
  const totals = Tally.of(items, ({ language }) => language);
  const parts = shares.map((share) => ({ share: share / sum(shares), held: new Tally<string>(), items: [] as Item[] }));
  const drawn = clustersOf(items).map((cluster) => ({ cluster, ticket: sha256(`${seed} ${cluster[0]?.id}`) }));
  drawn.sort((a, b) => b.cluster.length - a.cluster.length || compareText(a.ticket, b.ticket));
  const open = parts.filter(({ share }) => share > 0);
  for (const [at, { cluster }] of drawn.entries()) {
    const lackOf = ({ share, held }: (typeof parts)[number]): number =>
      sum(cluster.map(({ language }) => share * totals.count(language) - held.count(language)));
    const empty = open.filter((part) => part.items.length === 0);
    // The last clusters go to parts that would otherwise stay empty.
    const choices = empty.length >= drawn.length - at ? empty : open;
    const [part] = choices.toSorted((a, b) => lackOf(b) - lackOf(a));
    for (const item of cluster) {
      part?.items.push(item);
      part?.held.add(item.language);
    }
  }
  return parts.map((part) => part.items);
}
