import type { Database, Statement } from "better-sqlite3";

type Mode = "rows" | "pluck" | "raw";

/**
 * A database whose statements are prepared once and kept. That is faster, and on Node 24.19 and later better-sqlite3
 * can abort the process when a statement is garbage-collected.
 */
export class Sql {
  readonly #statements: Record<Mode, Map<string, Statement>> = { rows: new Map(), pluck: new Map(), raw: new Map() };

  constructor(private readonly database: Database) {}

  /** Returns how many rows changed. */
  run(source: string, ...parameters: unknown[]): number {
    return this.#prepared(source).run(...parameters).changes;
  }

  row<Row>(source: string, ...parameters: unknown[]): Row | undefined {
    return this.#prepared(source).get(...parameters) as Row | undefined;
  }

  rows<Row>(source: string, ...parameters: unknown[]): Row[] {
    return this.#prepared(source).all(...parameters) as Row[];
  }

  /** Returns each row as an array, which costs half of what an object does. It is for queries over all candidates. */
  tuples<Row extends unknown[]>(source: string, ...parameters: unknown[]): Row[] {
    return this.#prepared(source, "raw").all(...parameters) as Row[];
  }

  /** Nothing can be written from the first row until the iteration has ended. */
  *each<Row>(source: string, ...parameters: unknown[]): Generator<Row> {
    yield* this.#prepared(source).iterate(...parameters) as IterableIterator<Row>;
  }

  /** The first column of the first row. */
  value<Value>(source: string, ...parameters: unknown[]): Value | undefined {
    return this.#prepared(source, "pluck").get(...parameters) as Value | undefined;
  }

  values<Value>(source: string, ...parameters: unknown[]): Value[] {
    return this.#prepared(source, "pluck").all(...parameters) as Value[];
  }

  /** For statements without parameters or results, such as those that change the schema. */
  exec(source: string): void {
    this.database.exec(source);
  }

  /** All or nothing. Inside another transaction it is part of that one. */
  transaction<Result>(task: () => Result): Result {
    if (this.database.inTransaction) return task();
    this.run("BEGIN IMMEDIATE");
    try {
      const result = task();
      this.run("COMMIT");
      return result;
    } finally {
      if (this.database.inTransaction) this.run("ROLLBACK");
    }
  }

  close(): void {
    this.database.close();
  }

  #prepared(source: string, mode: Mode = "rows"): Statement {
    let statement = this.#statements[mode].get(source);
    if (!statement) {
      statement = this.database.prepare(source);
      if (mode !== "rows") statement[mode]();
      this.#statements[mode].set(source, statement);
    }
    return statement;
  }
}
