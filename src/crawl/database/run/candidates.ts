import type { Lineage } from "../../../format/schema.js";
import type { TextFacts } from "../../../rules/decide.js";
import type { Rejection } from "../../../rules/outcome.js";
import type { Sighting } from "../../../rules/sighting.js";
import type { Sql } from "../../../support/sqlite/sql.js";
import type { CandidateStage } from "./stage.js";

/** A file that was found, and all that this run has learnt of it so far. */
export interface CandidateRow {
  row: number;
  repository: number;
  path: string;
  blob: string;
  queries: string[];
  since: string | null;
  /** What downloading or pinning found wrong. */
  fetchRejection: Rejection | null;
  /** Only a reference listed it. */
  isReference: boolean;
  /** It is set if the candidate continues an entry of the base version. */
  lineage: Lineage | null;
  stage: CandidateStage;
  /** Its blob's number in grouping, once it has one. */
  text: number | null;
  /** Null for a file that was never read. */
  facts: TextFacts | null;
}

/** The columns of `SELECT`, in its order. */
type Stored = [
  row: number,
  repository: number,
  path: string,
  blob: string,
  queries: string | null,
  since: string | null,
  fetchRejection: Rejection | null,
  isReference: number,
  lineage: string | null,
  stage: string | null,
  text: number | null,
  facts: string | null,
];

const SELECT = `SELECT row, repository, path, blob, queries, since, fetchRejection, isReference, lineage, stage, number AS text, facts
  FROM candidates LEFT JOIN texts USING (blob)`;
const PAGE = 2000;

export class Candidates {
  constructor(private readonly sql: Sql) {}

  /** Two sightings of one file are one candidate. A search's word on its blob is newer than a table's. References come last. */
  add(repository: number, { path, blob, query, since, fetchRejection, isReference }: Sighting): void {
    this.sql.run(
      `INSERT INTO candidates (repository, path, blob, queries, since, fetchRejection, isReference) VALUES (?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET since = coalesce(since, excluded.since),
         blob = iif(excluded.queries IS NULL, blob, excluded.blob),
         fetchRejection = iif(excluded.queries IS NULL, fetchRejection, excluded.fetchRejection),
         queries = coalesce(queries || char(10) || excluded.queries, queries, excluded.queries)`,
      repository,
      path,
      blob,
      query ?? null,
      since ?? null,
      fetchRejection ?? null,
      isReference ? 1 : 0,
    );
  }

  save({ row, blob, queries, fetchRejection, isReference, lineage, stage }: CandidateRow): void {
    this.sql.run(
      "UPDATE candidates SET blob = ?, queries = ?, fetchRejection = ?, isReference = ?, lineage = ?, stage = ? WHERE row = ?",
      blob,
      queries.join("\n") || null,
      fetchRejection,
      Number(isReference),
      lineage && JSON.stringify(lineage),
      JSON.stringify(stage),
      row,
    );
  }

  at(row: number): CandidateRow {
    const [stored] = this.sql.tuples<Stored>(`${SELECT} WHERE row = ?`, row);
    if (!stored) throw new RangeError(`There is no candidate ${row}`);
    return this.#parse(stored);
  }

  find(repository: number, path: string): CandidateRow | undefined {
    const [stored] = this.sql.tuples<Stored>(`${SELECT} WHERE repository = ? AND path = ?`, repository, path);
    return stored && this.#parse(stored);
  }

  /** In the order of their paths, a page at a time. */
  *of(repository: number): Generator<CandidateRow> {
    for (let after = ""; ; ) {
      const page = this.sql.tuples<Stored>(
        `${SELECT} WHERE repository = ? AND path > ? ORDER BY path LIMIT ${PAGE}`,
        repository,
        after,
      );
      for (const stored of page) yield this.#parse(stored);
      if (page.length < PAGE) return;
      after = page.at(-1)?.[2] ?? after;
    }
  }

  /** Returns the row of a repository's skill whose folder has the same name as that of this path. */
  namesake(repository: number, path: string): number | undefined {
    const ending = `/${path.split("/").slice(-2).join("/")}`;
    return this.sql.value(
      "SELECT row FROM candidates WHERE repository = ? AND substr('/' || path, -length(?)) = ? ORDER BY length(path), path",
      repository,
      ending,
      ending,
    );
  }

  holding(blob: string, most: number): CandidateRow[] {
    return this.sql
      .tuples<Stored>(`${SELECT} WHERE blob = ? AND NOT isReference ORDER BY row LIMIT ?`, blob, most)
      .map((each) => this.#parse(each));
  }

  /** Call it once discovery has ended: an index is built far faster than it is kept up. Returns the number of blobs. */
  indexBlobs(): number {
    this.sql.exec("CREATE INDEX IF NOT EXISTS by_blob ON candidates (blob)");
    return this.sql.value("SELECT count(DISTINCT blob) FROM candidates") ?? 0;
  }

  /** Every distinct blob, in order. */
  *blobPages(): Generator<string[]> {
    for (let after = ""; ; ) {
      const page = this.sql.values<string>(
        `SELECT DISTINCT blob FROM candidates WHERE blob > ? ORDER BY blob LIMIT ${PAGE}`,
        after,
      );
      if (page.length === 0) return;
      yield page;
      after = page.at(-1) ?? after;
    }
  }

  textOf(blob: string): number | undefined {
    return this.sql.value("SELECT number FROM texts WHERE blob = ?", blob);
  }

  isRead(blob: string): boolean {
    return this.sql.value("SELECT 1 FROM texts WHERE blob = ? AND facts IS NOT NULL", blob) !== undefined;
  }

  saveText(blob: string, number: number, facts: TextFacts | null): void {
    this.sql.run("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", blob, number, facts && JSON.stringify(facts));
  }

  #parse(stored: Stored): CandidateRow {
    const [row, repository, path, blob, queries, since, fetchRejection, isReference, lineage, stage, text, facts] =
      stored;
    return {
      row,
      repository,
      path,
      blob,
      since,
      fetchRejection,
      isReference: Boolean(isReference),
      text,
      queries: queries ? [...new Set(queries.split("\n"))].sort() : [],
      lineage: lineage ? JSON.parse(lineage) : null,
      stage: stage ? JSON.parse(stage) : { name: "found" },
      facts: facts ? JSON.parse(facts) : null,
    };
  }
}
