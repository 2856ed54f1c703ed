import { join } from "node:path";
import { identityOf, type RepositoryIdentity, repositoryKey } from "../../rules/identity.js";
import { removeAll } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import type { Sql } from "../../support/sqlite/sql.js";

/** The repositories that a service has fetched, and when each was last used. */
export class Clones {
  constructor(
    private readonly sql: Sql,
    private readonly folder: string,
  ) {}

  gitDir(repository: RepositoryIdentity): string {
    return join(this.folder, sha256(repositoryKey(repository)).slice(0, 20));
  }

  touch(repository: RepositoryIdentity, at: number): void {
    const identity = JSON.stringify(identityOf(repository));
    this.sql.run("INSERT OR REPLACE INTO repositories VALUES (?, ?, ?)", repositoryKey(repository), identity, at);
  }

  /** The least recently used first. */
  all(): (RepositoryIdentity & { usedAt: number })[] {
    const rows = this.sql.rows<{ identity: string; usedAt: number }>(
      "SELECT identity, used_at AS usedAt FROM repositories ORDER BY used_at, rowid",
    );
    return rows.map(({ identity, usedAt }) => ({ ...JSON.parse(identity), usedAt }));
  }

  async delete(repository: RepositoryIdentity): Promise<void> {
    await removeAll(this.gitDir(repository));
    this.sql.run("DELETE FROM repositories WHERE key = ?", repositoryKey(repository));
  }
}
