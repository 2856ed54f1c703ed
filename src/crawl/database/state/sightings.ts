import { identityOf, type RepositoryIdentity } from "../../../rules/identity.js";
import type { Sql } from "../../../support/sqlite/sql.js";

/** A place where a blob was seen, by search or by git. A removal finds its text in the cache through these. */
export interface StoredSighting extends RepositoryIdentity {
  path: string;
  blob: string;
  commit: string;
  nodeId: string | null;
}

export const SIGHTING_COLUMNS = `host, repository, repository_id AS repositoryId, node_id AS nodeId, owner_id AS ownerId,
  path, blob, commit_id AS "commit"`;

export class Sightings {
  constructor(private readonly sql: Sql) {}

  add(sighting: StoredSighting): number {
    const id = this.sql.value(
      `INSERT INTO sightings (host, repository, repository_id, node_id, owner_id, path, blob, commit_id)
       VALUES (@host, @repository, @repositoryId, @nodeId, @ownerId, @path, @blob, @commit)
       ON CONFLICT DO UPDATE SET commit_id = @commit, repository_id = coalesce(@repositoryId, repository_id),
         node_id = coalesce(@nodeId, node_id), owner_id = coalesce(@ownerId, owner_id)
       RETURNING id`,
      sighting,
    );
    return Number(id);
  }

  /** Records files that git has listed at a commit. */
  addAt(repository: RepositoryIdentity, commit: string, files: { path: string; blob: string }[]): void {
    if (files.length === 0) return;
    this.sql.transaction(() => {
      for (const { path, blob } of files) this.add({ ...identityOf(repository), path, blob, commit, nodeId: null });
    });
  }

  /** The newest sighting comes first. */
  all(): Iterable<StoredSighting> {
    return this.sql.each(`SELECT ${SIGHTING_COLUMNS} FROM sightings ORDER BY id DESC`);
  }

  of(blob: string): StoredSighting[] {
    return this.sql.rows(`SELECT ${SIGHTING_COLUMNS} FROM sightings WHERE blob = ?`, blob);
  }

  /** A repository that turns out to be private must not leave even its name. */
  forget(host: string, repositoryId: number): void {
    const where = "FROM sightings WHERE host = ? AND repository_id = ?";
    this.sql.transaction(() => {
      this.sql.run(`DELETE FROM hits WHERE sighting IN (SELECT id ${where})`, host, repositoryId);
      this.sql.run(`DELETE ${where}`, host, repositoryId);
    });
  }
}
