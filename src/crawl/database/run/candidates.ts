import type { Entry } from "../../../format/schema.js";
import type { KnownCandidate } from "../../../rules/candidate.js";
import type { TextFacts } from "../../../rules/decide.js";
import type { KnownText } from "../../../rules/known-text.js";
import type { Rejection } from "../../../rules/outcome.js";
import type { Sighting, SkillVersion } from "../../../rules/sighting.js";
import { memoised, Recent } from "../../../support/collections.js";
import type { Sql } from "../../../support/sqlite/sql.js";

export interface CandidateRow extends KnownCandidate<Entry> {
  row: number;
  repository: number;
  queries: string[];
  /** Its blob's number in the graph, once it has one. */
  text: number | null;
}

/** The earliest holder of a text. */
export interface FirstPlace {
  text: number;
  repository: number;
  owner: number;
  path: string;
  date: string | null;
  bytes: number;
}

type SharedFacts = Omit<TextFacts, "bytes">;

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
  bytes: number,
  facts: number | null,
  asOriginal: string | null,
];

const COLUMNS =
  "row, repository, path, blob, queries, since, fetchRejection, isReference, lineage, stage, number, bytes, facts, asOriginal";
const SELECT = `SELECT ${COLUMNS} FROM candidates LEFT JOIN texts USING (blob)`;
const FOUND = { name: "found" } as const;
const FACTS_KEPT = 16_384;

const WITNESS = 2;
/** A larger page of rows would outlive the young heap. */
const PAGE = 250;

export class Candidates {
  /** Apart from their sizes, most texts have the same facts. So these are stored once, and the table of texts stays small. */
  readonly #rowOfFacts = memoised((facts: SharedFacts) =>
    this.sql.value<number>("INSERT INTO text_facts (json) VALUES (?) RETURNING row", JSON.stringify(facts)),
  );
  readonly #facts = new Recent<SharedFacts>(FACTS_KEPT);

  constructor(private readonly sql: Sql) {}

  /** Two sightings of one file are one candidate. A search's word on its blob is newer than a table's. References come last. */
  add(repository: number, { path, blob, query, since, fetchRejection, isReference, isWitness }: Sighting): void {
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
      roleOf({ isReference, isWitness }),
    );
  }

  save({ row, blob, queries, fetchRejection, isReference, isWitness, lineage, stage, asOriginal }: CandidateRow): void {
    this.sql.run(
      "UPDATE candidates SET blob = ?, queries = ?, fetchRejection = ?, isReference = ?, lineage = ?, stage = ?, asOriginal = ? WHERE row = ?",
      blob,
      queries.join("\n") || null,
      fetchRejection,
      roleOf({ isReference, isWitness }),
      lineage && JSON.stringify(lineage),
      stage.name === "found" ? null : JSON.stringify(stage),
      JSON.stringify(asOriginal) ?? null,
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

  holding(blob: string, most: number): CandidateRow[] {
    return this.sql
      .tuples<Stored>(`${SELECT} WHERE blob = ? AND NOT isReference ORDER BY row LIMIT ?`, blob, most)
      .map((each) => this.#parse(each));
  }

  /** Call it once discovery has ended: an index is built far faster than it is kept up. */
  indexBlobs(): void {
    this.sql.exec("CREATE INDEX IF NOT EXISTS by_blob ON candidates (blob)");
  }

  countBlobs(): number {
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

  saveText(number: number, { blob, bytes = 0 }: KnownText, facts: TextFacts | null): void {
    this.sql.run("INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?)", blob, number, bytes, facts && this.#store(facts));
  }

  /** Replaces what a sketch said of a text. */
  settleFacts({ blob, facts }: Pick<CandidateRow, "blob" | "facts">): void {
    if (facts) this.sql.run("UPDATE texts SET facts = ? WHERE blob = ?", this.#store(facts), blob);
  }

  withTexts(texts: number[]): CandidateRow[] {
    const query = `SELECT ${COLUMNS} FROM (SELECT value FROM json_each(?)) CROSS JOIN texts ON number = value CROSS JOIN candidates USING (blob)`;
    return this.sql.tuples<Stored>(query, JSON.stringify(texts)).map((each) => this.#parse(each));
  }

  /** Returns the candidates that have been examined at a pin, or that keep one. */
  pinned(): CandidateRow[] {
    return this.sql.tuples<Stored>(`${SELECT} WHERE stage IS NOT NULL`).map((each) => this.#parse(each));
  }

  /** Yields a place for each text from this number on. A private repository is no place, since no version may name it. */
  firstPlaces(from: number): Iterable<FirstPlace> {
    return this.sql.each(
      `SELECT number AS text, repository, owner, path, coalesce(since, created) AS date, bytes, min(coalesce(since, created, '9') || name || '/' || path)
       FROM texts CROSS JOIN candidates USING (blob) CROSS JOIN repositories ON repositories.row = repository
       WHERE number >= ? AND NOT is_private GROUP BY number`,
      from,
    );
  }

  /** Returns a repository's texts in the order of their paths. */
  textsIn(repository: number): [text: number, path: string][] {
    return this.sql.tuples(
      "SELECT number, path FROM candidates CROSS JOIN texts USING (blob) WHERE repository = ? ORDER BY path",
      repository,
    );
  }

  saveVersions(repository: number, path: string, versions: SkillVersion[]): void {
    for (const { blob, time } of versions)
      this.sql.run("INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?)", repository, path, blob, time);
  }

  /** Returns every blob that a candidate has had, oldest first. */
  versionsOf({ repository, path }: Pick<CandidateRow, "repository" | "path">): string[] {
    return this.sql.values(
      "SELECT blob FROM versions WHERE repository = ? AND path = ? ORDER BY time, blob",
      repository,
      path,
    );
  }

  /** Returns the pairs of a candidate's text and another known text that it once had. */
  formerTexts(): { repository: number; text: number; former: number }[] {
    return this.sql.rows(
      `SELECT DISTINCT repository, now.number AS text, once.number AS former FROM versions CROSS JOIN texts AS once USING (blob)
       CROSS JOIN candidates USING (repository, path) CROSS JOIN texts AS now ON now.blob = candidates.blob WHERE text != former`,
    );
  }

  #store({ bytes, ...shared }: TextFacts): number | undefined {
    return this.#rowOfFacts(shared);
  }

  #factsAt(row: number): SharedFacts {
    return this.#facts.of(row, () =>
      JSON.parse(this.sql.value("SELECT json FROM text_facts WHERE row = ?", row) as string),
    );
  }

  #parse(stored: Stored): CandidateRow {
    const [
      row,
      repository,
      path,
      blob,
      queries,
      since,
      fetchRejection,
      isReference,
      lineage,
      stage,
      text,
      bytes,
      facts,
      asOriginal,
    ] = stored;
    return {
      row,
      repository,
      path,
      blob,
      since,
      fetchRejection,
      isReference: Boolean(isReference),
      isWitness: isReference === WITNESS,
      text,
      queries: queries ? [...new Set(queries.split("\n"))].sort() : [],
      lineage: lineage ? JSON.parse(lineage) : null,
      stage: stage ? JSON.parse(stage) : FOUND,
      facts: facts === null ? null : { bytes, ...this.#factsAt(facts) },
      asOriginal: asOriginal ? JSON.parse(asOriginal) : undefined,
    };
  }
}

function roleOf({ isReference = false, isWitness }: Pick<Sighting, "isReference" | "isWitness">): number {
  return isReference && isWitness ? WITNESS : Number(isReference);
}
