import { createHmac } from "node:crypto";
import type { Sql } from "../../support/sqlite/sql.js";

/** What each client has used of late, for limits over a sliding window. A client is stored only as a salted hash. */
export class UsageLog {
  readonly #salt: string;

  constructor(private readonly sql: Sql) {
    this.#salt = sql.value<string>("SELECT salt FROM salt") ?? "";
  }

  add(kind: string, client: string, at: number, amount = 1): void {
    this.sql.run("INSERT INTO uses VALUES (?, ?, ?, ?)", kind, this.#hash(client), at, amount);
  }

  /** How much since then, and when the earliest of it was. */
  since(kind: string, client: string, time: number): { amount: number; first: number | null } {
    const query = "SELECT total(amount) AS amount, min(at) AS first FROM uses WHERE kind = ? AND client = ? AND at > ?";
    return this.sql.row(query, kind, this.#hash(client), time) ?? { amount: 0, first: null };
  }

  forgetBefore(time: number): void {
    this.sql.run("DELETE FROM uses WHERE at < ?", time);
  }

  #hash(client: string): string {
    return createHmac("sha256", this.#salt).update(client).digest("hex").slice(0, 32);
  }
}
