import { join } from "node:path";
import Database from "better-sqlite3";
import { chunks } from "../../../support/collections.js";
import { Sql } from "../../../support/sqlite/sql.js";
import type { CandidateRow } from "./candidates.js";
import { Candidates } from "./candidates.js";
import type { StoredDecision } from "./decisions.js";
import { Decisions } from "./decisions.js";
import { Population } from "./population.js";
import type { Repository } from "./repositories.js";
import { Repositories } from "./repositories.js";
import { TextFiles } from "./text-files.js";

// Nothing here outlives a run, so it needs no journal and no migrations.
const SCHEMA = `
  PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -48000;
  CREATE TABLE repositories (
    row INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, owner INTEGER NOT NULL, created TEXT,
    is_private INTEGER NOT NULL, facts TEXT NOT NULL);
  CREATE TABLE names (name TEXT PRIMARY KEY, repository INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE candidates (
    row INTEGER PRIMARY KEY, repository INTEGER NOT NULL, path TEXT NOT NULL, blob TEXT NOT NULL, queries TEXT, since TEXT,
    fetchRejection TEXT, stage TEXT, lineage TEXT, isReference INTEGER NOT NULL, asOriginal TEXT, UNIQUE (repository, path));
  CREATE TABLE texts (blob TEXT PRIMARY KEY, number INTEGER NOT NULL UNIQUE, bytes INTEGER NOT NULL, facts INTEGER) WITHOUT ROWID;
  CREATE TABLE text_facts (row INTEGER PRIMARY KEY, json TEXT NOT NULL);
  CREATE TABLE versions (repository INTEGER, path TEXT, blob TEXT, time TEXT NOT NULL, PRIMARY KEY (repository, path, blob)) WITHOUT ROWID;
  CREATE TABLE decisions (
    candidate INTEGER PRIMARY KEY, repository INTEGER NOT NULL, id TEXT NOT NULL, owner TEXT NOT NULL, language TEXT,
    text INTEGER NOT NULL, grp INTEGER NOT NULL, family INTEGER NOT NULL, template INTEGER, bytes INTEGER, rejection TEXT,
    hidden TEXT, storage TEXT NOT NULL, provenance TEXT, is_own INTEGER NOT NULL, derived INTEGER NOT NULL,
    gives_way INTEGER NOT NULL, rank_score INTEGER NOT NULL, pool TEXT NOT NULL, included INTEGER NOT NULL,
    pinned INTEGER NOT NULL, outranked TEXT, leader INTEGER, because TEXT, excluded_because TEXT, relabelled_because TEXT,
    generation INTEGER NOT NULL);
  CREATE INDEX inclusions ON decisions (included) WHERE included;
  CREATE INDEX pins ON decisions (family) WHERE pinned;`;

/** The rows that the stages of one run read and write. */
export class RunDb {
  readonly repositories: Repositories;
  readonly candidates: Candidates;
  readonly decisions: Decisions;

  readonly population: Population;
  readonly texts: TextFiles;
  readonly #sql: Sql;

  constructor(folder: string, file = join(folder, "run.sqlite")) {
    this.texts = new TextFiles(join(folder, "texts"));
    this.#sql = new Sql(new Database(file));
    this.#sql.exec(SCHEMA);
    this.repositories = new Repositories(this.#sql);
    this.candidates = new Candidates(this.#sql);
    this.decisions = new Decisions(this.#sql);

    this.population = new Population(this.#sql);
    // One transaction for the whole run: pages are then written only when the cache is full.
    this.#sql.exec("BEGIN");
  }

  close(): void {
    this.texts.close();
    this.#sql.close();
  }
}

export interface NamedCandidate {
  candidate: CandidateRow;
  repository: Repository;
  decision: StoredDecision;
}

const PAGE = 500;

/** Every candidate that may be named, in reading order. */
export function* namedCandidates(db: RunDb): Generator<NamedCandidate> {
  for (const repository of db.repositories.byName()) {
    for (const page of chunks(db.candidates.of(repository.row), PAGE)) {
      const decisions = db.decisions.ofEach(page.map(({ row }) => row));
      for (const candidate of page) {
        const decision = decisions.get(candidate.row);
        if (decision && !decision.hidden) yield { candidate, repository, decision };
      }
    }
  }
}
