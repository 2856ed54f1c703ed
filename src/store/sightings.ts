import type { RepositoryIdentity } from "../select/identity.js";
import type { Database } from "./database.js";

/** A place where a blob was seen, by search or by git. A removal finds its text in the cache through these. */
export interface Sighting extends RepositoryIdentity {
  path: string;
  blob: string;
  commit: string;
  nodeId: string | null;
}

export const SIGHTING_COLUMNS = `host, repository, repository_id AS repositoryId, node_id AS nodeId, owner_id AS ownerId,
  path, blob, commit_id AS "commit"`;

export class Sightings {
  readonly #add;

  constructor(private readonly database: Database) {
    this.#add = database
      .prepare<Sighting, number>(
        `INSERT INTO sightings (host, repository, repository_id, node_id, owner_id, path, blob, commit_id)
         VALUES (@host, @repository, @repositoryId, @nodeId, @ownerId, @path, @blob, @commit)
         ON CONFLICT DO UPDATE SET commit_id = @commit, repository_id = coalesce(@repositoryId, repository_id),
           node_id = coalesce(@nodeId, node_id), owner_id = coalesce(@ownerId, owner_id)
         RETURNING id`,
      )
      .pluck();
  }

  add(sighting: Sighting): number {
    return Number(this.#add.get(sighting));
  }

  addAll(sightings: Sighting[]): void {
    this.database.transaction(() => sightings.map((each) => this.add(each)))();
  }

  /** Newest first. */
  all(): Iterable<Sighting> {
    return this.database.prepare<[], Sighting>(`SELECT ${SIGHTING_COLUMNS} FROM sightings ORDER BY id DESC`).iterate();
  }

  /** For a repository that turns out to be private: its name is not kept either. */
  forget(host: string, repositoryId: number): void {
    const where = "FROM sightings WHERE host = ? AND repository_id = ?";
    this.database.transaction(() => {
      this.database.prepare(`DELETE FROM hits WHERE sighting IN (SELECT id ${where})`).run(host, repositoryId);
      this.database.prepare(`DELETE ${where}`).run(host, repositoryId);
    })();
  }
}
