import Database from "better-sqlite3";
import { chunks } from "../../../support/collections.js";
import { Sql } from "../../../support/sqlite/sql.js";

const ROWS_A_STEP = 500;

/** Someone else's SQLite file, which is only read. Table and column names come from our own code. */
export class SqliteTable {
  readonly #sql: Sql;

  constructor(path: string) {
    this.#sql = new Sql(new Database(path, { readonly: true, fileMustExist: true }));
    this.#sql.exec("PRAGMA trusted_schema = OFF");
  }

  async count(table: string): Promise<number> {
    return this.#sql.value(`SELECT count(*) FROM ${table}`) ?? 0;
  }

  async columnsOf(table: string): Promise<string[]> {
    return this.#sql.values("SELECT name FROM pragma_table_info(?)", table);
  }

  async *rows(table: string, columns: string[]): AsyncGenerator<Record<string, unknown>[]> {
    const selected = columns.map((name) => (name === "content" ? "CAST(content AS BLOB) AS content" : name));
    yield* chunks(this.#sql.each<Record<string, unknown>>(`SELECT ${selected.join(", ")} FROM ${table}`), ROWS_A_STEP);
  }

  close(): void {
    this.#sql.close();
  }
}
