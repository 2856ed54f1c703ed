import type { Facts } from "../../../clients/github/facts.js";
import type { Sql } from "../../../support/sqlite/sql.js";

/** What belongs to one build of one version. Opening the same key again resumes it, until it is finished. */
export class Run {
  readonly id: number;

  constructor(
    private readonly sql: Sql,
    key: string,
  ) {
    const open = sql.value<number>("SELECT id FROM runs WHERE key = ? AND NOT finished", key);
    this.id = open ?? Number(sql.value("INSERT INTO runs (key) VALUES (?) RETURNING id", key));
  }

  /** By the repository's number, or by its name where no number is known. */
  facts(repository: number | string): Facts | undefined {
    const stored =
      typeof repository === "number"
        ? this.sql.value<string>("SELECT facts FROM facts WHERE run = ? AND repository_id = ?", this.id, repository)
        : this.sql.value<string>("SELECT facts FROM named_facts WHERE run = ? AND repository = ?", this.id, repository);
    return stored === undefined ? undefined : JSON.parse(stored);
  }

  saveFacts(repository: number | string, facts: Facts): void {
    const table = typeof repository === "number" ? "facts" : "named_facts";
    this.sql.run(`INSERT OR REPLACE INTO ${table} VALUES (?, ?, ?)`, this.id, repository, JSON.stringify(facts));
  }

  pin(repository: string): string | undefined {
    return this.sql.value("SELECT commit_id FROM pins WHERE run = ? AND repository = ?", this.id, repository);
  }

  savePin(repository: string, commit: string): void {
    this.sql.run("INSERT OR REPLACE INTO pins VALUES (?, ?, ?)", this.id, repository, commit);
  }

  finish(): void {
    this.sql.transaction(() => {
      this.sql.run("UPDATE runs SET finished = 1 WHERE id = ?", this.id);
      for (const table of ["facts", "named_facts", "pins"]) this.sql.run(`DELETE FROM ${table} WHERE run = ?`, this.id);
    });
  }
}
