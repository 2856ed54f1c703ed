import type { Facts } from "../github/facts.js";
import type { Database } from "./database.js";

/** What belongs to one build of one version. Opening the same key again resumes it, until it is finished. */
export class Run {
  readonly id: number;

  constructor(
    private readonly database: Database,
    key: string,
  ) {
    const open = database
      .prepare<[string], number>("SELECT id FROM runs WHERE key = ? AND NOT finished")
      .pluck()
      .get(key);
    this.id = open ?? Number(database.prepare("INSERT INTO runs (key) VALUES (?)").run(key).lastInsertRowid);
  }

  facts(): Map<number, Facts> {
    const rows = this.database
      .prepare<[number], [number, string]>("SELECT repository_id, facts FROM facts WHERE run = ?")
      .raw();
    return new Map(rows.all(this.id).map(([id, facts]) => [id, JSON.parse(facts)]));
  }

  saveFacts(repositoryId: number, facts: Facts): void {
    this.database
      .prepare("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)")
      .run(this.id, repositoryId, JSON.stringify(facts));
  }

  pin(repository: string): string | undefined {
    return this.database
      .prepare<[number, string], string>("SELECT commit_id FROM pins WHERE run = ? AND repository = ?")
      .pluck()
      .get(this.id, repository);
  }

  savePin(repository: string, commit: string): void {
    this.database.prepare("INSERT OR REPLACE INTO pins VALUES (?, ?, ?)").run(this.id, repository, commit);
  }

  finish(): void {
    this.database.transaction(() => {
      this.database.prepare("UPDATE runs SET finished = 1 WHERE id = ?").run(this.id);
      for (const table of ["facts", "pins"]) this.database.prepare(`DELETE FROM ${table} WHERE run = ?`).run(this.id);
    })();
  }
}
