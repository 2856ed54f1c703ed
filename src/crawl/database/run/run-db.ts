import { join } from "node:path";
import Database from "better-sqlite3";
import { Sql } from "../../../support/sqlite/sql.js";
import { Candidates } from "./candidates.js";
import { Decisions } from "./decisions.js";
import { FingerprintFiles } from "./fingerprint-files.js";
import { Population } from "./population.js";
import { Repositories } from "./repositories.js";
import { Works } from "./works.js";

// Nothing here outlives a run, so it needs no journal and no migrations.
const SCHEMA = `
  PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -64000;
  CREATE TABLE repositories (row INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, facts TEXT NOT NULL);
  CREATE TABLE names (name TEXT PRIMARY KEY, repository INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE candidates (
    row INTEGER PRIMARY KEY, repository INTEGER NOT NULL, path TEXT NOT NULL, blob TEXT NOT NULL, queries TEXT,
    since TEXT, fetchRejection TEXT, stage TEXT, lineage TEXT, isReference INTEGER NOT NULL, UNIQUE (repository, path));
  CREATE TABLE texts (blob TEXT PRIMARY KEY, number INTEGER NOT NULL, facts TEXT) WITHOUT ROWID;
  CREATE TABLE outlines (text INTEGER PRIMARY KEY, outline TEXT NOT NULL);
  CREATE TABLE versions (repository INTEGER, path TEXT, blob TEXT, time TEXT NOT NULL, PRIMARY KEY (repository, path, blob)) WITHOUT ROWID;
  CREATE TABLE decisions (
    candidate INTEGER PRIMARY KEY, repository INTEGER NOT NULL, id TEXT NOT NULL, owner TEXT NOT NULL, language TEXT,
    text INTEGER NOT NULL, grp INTEGER NOT NULL, bytes INTEGER, rejection TEXT, hidden TEXT, storage TEXT NOT NULL,
    reason TEXT NOT NULL, is_own INTEGER NOT NULL, rank_score INTEGER NOT NULL, kept INTEGER NOT NULL, refreshed INTEGER NOT NULL, pinned INTEGER NOT NULL,
    forbids_group_copy INTEGER NOT NULL, sort_key TEXT NOT NULL, outranked INTEGER NOT NULL DEFAULT 0);`;

/** The rows that the stages of one run read and write. */
export class RunDb {
  readonly repositories: Repositories;
  readonly candidates: Candidates;
  readonly decisions: Decisions;
  readonly works: Works;
  readonly population: Population;
  readonly fingerprints: FingerprintFiles;
  readonly #sql: Sql;

  constructor(folder: string) {
    this.fingerprints = new FingerprintFiles(join(folder, "fingerprints"));
    this.#sql = new Sql(new Database(join(folder, "run.sqlite")));
    this.#sql.exec(SCHEMA);
    this.repositories = new Repositories(this.#sql);
    this.candidates = new Candidates(this.#sql);
    this.decisions = new Decisions(this.#sql);
    this.works = new Works(this.#sql);
    this.population = new Population(this.#sql);
    // One transaction for the whole run: pages are then written only when the cache is full.
    this.#sql.exec("BEGIN");
  }

  close(): void {
    this.fingerprints.close();
    this.#sql.close();
  }
}
