import { ownerHash, type RepositoryIdentity, repositoryKey } from "../../../rules/identity.js";
import { identitiesOf, type SeenRepository } from "../../../rules/sighting.js";
import { GITHUB } from "../../../rules/target.js";
import { Recent, unique } from "../../../support/collections.js";
import type { Sql } from "../../../support/sqlite/sql.js";

export interface Repository extends SeenRepository {
  row: number;
  pin: { commit: string; files: number } | null;
}

interface Stored {
  row: number;
  facts: string;
}

const PAGE = 500;
const KEPT = 4096;

export class Repositories {
  readonly #recent = new Recent<Repository>(KEPT);

  constructor(private readonly sql: Sql) {}

  get count(): number {
    return this.sql.value("SELECT count(*) FROM repositories") ?? 0;
  }

  /** By its number if it has one, and otherwise by any name that it has had. */
  find(identity: RepositoryIdentity): Repository | undefined {
    const row =
      identity.repositoryId === null
        ? this.sql.value<number>("SELECT repository FROM names WHERE name = ?", nameOf(identity))
        : this.sql.value<number>("SELECT row FROM repositories WHERE key = ?", repositoryKey(identity));
    return row === undefined ? undefined : this.at(row);
  }

  /** Finds the repository that a credit names. A credit is most often to GitHub, whatever host it stands on. */
  named(repository: string, host: string): Repository | undefined {
    const [found] = unique([host, GITHUB, "local"]).flatMap(
      (each) => this.find({ host: each, repository, repositoryId: null, ownerId: null }) ?? [],
    );
    return found?.state === "private" ? undefined : found;
  }

  at(row: number): Repository {
    return this.#recent.of(row, () => this.#read(row));
  }

  #read(row: number): Repository {
    const stored = this.sql.row<Stored>("SELECT row, facts FROM repositories WHERE row = ?", row);
    if (!stored) throw new RangeError(`There is no repository ${row}`);
    return parse(stored);
  }

  add(seen: SeenRepository): Repository {
    const row = this.sql.value<number>("SELECT coalesce(max(row), 0) + 1 FROM repositories") ?? 1;
    const repository = { ...seen, row, pin: null };
    this.save(repository);
    return repository;
  }

  save({ row, ...facts }: Repository): void {
    this.#recent.clear();
    this.sql.run(
      "INSERT OR REPLACE INTO repositories VALUES (?, ?, ?, ?, ?, ?, ?)",
      row,
      repositoryKey(facts),
      facts.repository,
      ownerNumber(ownerHash(facts)),
      facts.createdAt,
      Number(facts.state === "private"),
      JSON.stringify(facts),
    );
    for (const identity of identitiesOf(facts))
      this.sql.run("INSERT OR IGNORE INTO names VALUES (?, ?)", nameOf(identity), row);
  }

  /** Records what a table's repository turned out to be. It may be one that is already known under its new name. */
  adopt(repository: Repository): Repository {
    const same = repository.repositoryId === null ? undefined : this.find(repository);
    if (same && same.row !== repository.row) this.#merge(repository.row, same.row);
    else this.save(repository);
    return this.at(same?.row ?? repository.row);
  }

  /** Of a path that both have, the candidate of `into` stays. */
  #merge(row: number, into: number): void {
    this.#recent.clear();
    this.sql.run("DELETE FROM decisions WHERE candidate IN (SELECT row FROM candidates WHERE repository = ?)", row);
    this.sql.run("UPDATE OR IGNORE candidates SET repository = ? WHERE repository = ?", into, row);
    this.sql.run("DELETE FROM candidates WHERE repository = ?", row);
    this.sql.run("UPDATE names SET repository = ? WHERE repository = ?", into, row);
    this.sql.run("DELETE FROM repositories WHERE row = ?", row);
  }

  /** Returns the repositories that a source has read at a commit. Their licences can be known before anything is ranked. */
  readBySource(): number[] {
    return this.sql.values("SELECT row FROM repositories WHERE facts ->> 'commit' IS NOT NULL");
  }

  /** A page at a time, so that rows can be written meanwhile. */
  *all(): Generator<Repository> {
    for (let after = 0; ; ) {
      const page = this.sql.rows<Stored>(
        "SELECT row, facts FROM repositories WHERE row > ? ORDER BY row LIMIT ?",
        after,
        PAGE,
      );
      if (page.length === 0) return;
      yield* page.map(parse);
      after = page.at(-1)?.row ?? after;
    }
  }

  *byName(): Generator<Repository> {
    for (const stored of this.sql.each<Stored>("SELECT row, facts FROM repositories ORDER BY name, key"))
      yield parse(stored);
  }
}

function parse({ row, facts }: Stored): Repository {
  return { row, ...JSON.parse(facts) };
}

function nameOf({ host, repository }: RepositoryIdentity): string {
  return `${host}/${repository.toLowerCase()}`;
}

/** Turns an `ownerHash` into a number for the graph, in which zero means none. */
export function ownerNumber(hash = ""): number {
  return Number.parseInt(hash.slice(0, 8), 16) || 1;
}
