/** Orders by code unit, which unlike `localeCompare` is the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export class Tally<Key> extends Map<Key, number> {
  static of<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Tally<Key> {
    const tally = new Tally<Key>();
    for (const item of items) tally.add(keyOf(item));
    return tally;
  }

  add(key: Key, amount = 1): void {
    this.set(key, this.count(key) + amount);
  }

  count(key: Key): number {
    return this.get(key) ?? 0;
  }

  /** Largest first; ties in the order of their keys. */
  ranked(): [Key, number][] {
    return [...this].sort(([keyA, a], [keyB, b]) => b - a || compareText(String(keyA), String(keyB)));
  }
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export function sum(numbers: Iterable<number>): number {
  let total = 0;
  for (const number of numbers) total += number;
  return total;
}

export function* chunks<Item>(items: Iterable<Item>, size: number): Generator<Item[]> {
  let chunk: Item[] = [];
  for (const item of items) {
    if (chunk.push(item) < size) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}
