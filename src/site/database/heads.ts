import type { RepositoryIdentity } from "../../rules/identity.js";
import type { Sql } from "../../support/sqlite/sql.js";

/** The `source` column of a repository's rows. */
export function sourceOf({ host, repository, repositoryId }: RepositoryIdentity): string {
  return `${host} ${repositoryId ?? repository.toLowerCase()}`;
}

/** Each repository's default branch as it was last seen. Only what stands there may be on the board. */
export class Heads {
  constructor(private readonly sql: Sql) {}

  get(place: RepositoryIdentity): { head: string | null; created: string | null } {
    const query = "SELECT head, created FROM heads WHERE source = ?";
    const [row] = this.sql.rows<{ head: string | null; created: string | null }>(query, sourceOf(place));
    return row ?? { head: null, created: null };
  }

  see(place: RepositoryIdentity, head: string, created: string | null, now: number): void {
    this.sql.run("INSERT OR REPLACE INTO heads VALUES (?, ?, ?, ?)", sourceOf(place), head, created, now);
  }

  /** Notes a repository that the site has not read itself, and when someone else did. */
  watch(place: RepositoryIdentity, seenAt: number): void {
    this.sql.run("INSERT OR IGNORE INTO heads (source, seen_at) VALUES (?, ?)", sourceOf(place), seenAt);
  }

  /** The source that has gone longest without a look, if that was before `time`. It then counts as seen. */
  takeDue(time: number, now: number): string | undefined {
    const source = this.sql.value<string>("SELECT source FROM heads WHERE seen_at < ? ORDER BY seen_at LIMIT 1", time);
    if (source) this.sql.run("UPDATE heads SET seen_at = ? WHERE source = ?", now, source);
    return source;
  }

  forget(source: string): void {
    this.sql.run("DELETE FROM heads WHERE source = ?", source);
  }

  /** A source with no number is a name, which a removal must not leave behind. */
  forgetNames(): void {
    this.sql.run("DELETE FROM heads WHERE head IS NULL AND source NOT IN (SELECT source FROM skills)");
  }
}
