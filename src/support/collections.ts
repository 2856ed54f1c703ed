/** Orders by code unit, which unlike `localeCompare` is the same on every machine. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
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

/** Adds an item to the list under a key, in place, so that filling a map of lists stays linear. */
export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** Makes a function that calls `make` the first time, and gives the same value from then on. */
export function lazy<Value>(make: () => Value): () => Value {
  let made: { value: Value } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}

/** Makes a function that calls `make` once for each object, and keeps the value only as long as that object lives. */
export function oncePerObject<Key extends object, Value extends object>(
  make: (key: Key) => Value,
): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => {
    const value = made.get(key) ?? make(key);
    made.set(key, value);
    return value;
  };
}

const MAX_MEMOISED = 20_000;

/** Memoises a pure function of JSON values, up to a number of results that keeps memory bounded. */
export function memoised<Inputs extends unknown[], Result>(
  compute: (...inputs: Inputs) => Result,
): (...inputs: Inputs) => Result {
  const results = new Map<string, Result>();
  return (...inputs) => {
    const key = JSON.stringify(inputs);
    const result = results.get(key) ?? compute(...inputs);
    if (results.size < MAX_MEMOISED) results.set(key, result);
    return result;
  };
}

/** Keeps the values that were last made for some whole numbers, in a fixed number of slots. */
export class Recent<Value> {
  readonly #kept = new Map<number, { key: number; value: Value }>();

  constructor(private readonly slots: number) {}

  of(key: number, make: () => Value): Value {
    const kept = this.#kept.get(key % this.slots);
    if (kept?.key === key) return kept.value;
    const value = make();
    this.#kept.set(key % this.slots, { key, value });
    return value;
  }

  clear(): void {
    this.#kept.clear();
  }
}

const ITEMS_A_STEP = 1000;

/** Like `map`, for work that is written in steps. */
export function* mapInSteps<Item, Result>(
  items: Iterable<Item>,
  make: (item: Item) => Result,
): Generator<number, Result[]> {
  const results: Result[] = [];
  for (const item of items) if (results.push(make(item)) % ITEMS_A_STEP === 0) yield 0;
  return results;
}

/** Runs work that is written in steps, without a pause. */
export function atOnce<Result>(steps: Generator<number, Result>): Result {
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}
