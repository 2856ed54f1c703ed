import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import Database from "better-sqlite3";
import { codeOf, SkillcorpusError } from "../errors.js";
import { Sql } from "./sql.js";

/** The state's format version is the number of these that have run. Add to the list; never edit an item. */
const MIGRATIONS = [
  `CREATE TABLE runs (id INTEGER PRIMARY KEY, key TEXT NOT NULL, finished INTEGER NOT NULL DEFAULT 0);
   CREATE TABLE searches (
     id INTEGER PRIMARY KEY, run INTEGER NOT NULL, host TEXT NOT NULL, phrase TEXT NOT NULL, max_hits INTEGER,
     finished INTEGER NOT NULL DEFAULT 0, UNIQUE (run, phrase));
   CREATE TABLE pages (id INTEGER PRIMARY KEY, search INTEGER NOT NULL, summary TEXT NOT NULL);
   CREATE TABLE sightings (
     id INTEGER PRIMARY KEY, host TEXT NOT NULL, repository TEXT NOT NULL, repository_id INTEGER, node_id TEXT,
     owner_id INTEGER, path TEXT NOT NULL, blob TEXT NOT NULL, commit_id TEXT NOT NULL,
     UNIQUE (blob, host, repository, path));
   CREATE TABLE hits (
     id INTEGER PRIMARY KEY AUTOINCREMENT, search INTEGER NOT NULL, sighting INTEGER NOT NULL, UNIQUE (sighting, search));
   CREATE TABLE facts (run INTEGER, repository_id INTEGER, facts TEXT NOT NULL, PRIMARY KEY (run, repository_id));
   CREATE TABLE pins (run INTEGER, repository TEXT, commit_id TEXT NOT NULL, PRIMARY KEY (run, repository));
   CREATE TABLE blobs (blob TEXT PRIMARY KEY, bytes BLOB NOT NULL);
   CREATE TABLE measurements (
     blob TEXT, rules TEXT, problem TEXT, measurement TEXT NOT NULL, fingerprint BLOB, PRIMARY KEY (blob, rules));
   CREATE INDEX timeouts ON measurements (problem) WHERE problem = 'parse-timeout';
   CREATE TABLE purged (blob TEXT PRIMARY KEY, request TEXT NOT NULL, fingerprint BLOB);`,
  // A table names repositories without their numbers.
  "CREATE TABLE named_facts (run INTEGER, repository TEXT, facts TEXT NOT NULL, PRIMARY KEY (run, repository))",
];
/** A larger file is not read through at every start; damage in it shows when it is reached. */
const CHECKED_UP_TO_BYTES = 256 * 1024 * 1024;

export interface Format {
  migrations: string[];
  /** What to do about a damaged file. */
  cure: string;
}

const STATE: Format = {
  migrations: MIGRATIONS,
  cure: "Restore it from a backup, or delete it to crawl afresh; published versions are not affected.",
};

export function openDatabase(path: string, format = STATE): Sql {
  if (!existsSync(path)) create(path, format);
  if (statSync(path).size === 0) throw damaged(path, format);
  const sql = new Sql(new Database(path, { fileMustExist: true }));
  try {
    const version = sql.value<number>("PRAGMA user_version") ?? 0;
    if (version > format.migrations.length) {
      throw new SkillcorpusError(
        `${path} was written by a newer skillcorpus (format ${version}). Upgrade skillcorpus to go on.`,
      );
    }
    const isSound = statSync(path).size > CHECKED_UP_TO_BYTES || sql.value("PRAGMA quick_check") === "ok";
    if (version < 1 || !isSound) throw damaged(path, format);
    sql.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA cache_size = -64000",
    );
    migrate(sql, version, format);
    return sql;
  } catch (error) {
    sql.close();
    throw explainDamage(error, path, format);
  }
}

export function explainDamage(error: unknown, path: string, format = STATE): unknown {
  return /^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error) ?? "") ? damaged(path, format) : error;
}

/** Made under another name, so that a state file without its tables is always damage and never a killed start. */
function create(path: string, format: Format): void {
  const draft = `${path}.new`;
  for (const stale of [draft, `${draft}-journal`, `${path}-wal`, `${path}-shm`]) rmSync(stale, { force: true });
  const sql = new Sql(new Database(draft));
  try {
    migrate(sql, 0, format);
  } finally {
    sql.close();
  }
  renameSync(draft, path);
}

function migrate(sql: Sql, from: number, { migrations }: Format): void {
  if (from === migrations.length) return;
  sql.transaction(() => {
    for (const migration of migrations.slice(from)) sql.exec(migration);
    sql.exec(`PRAGMA user_version = ${migrations.length}`);
  });
}

function damaged(path: string, { cure }: Format): SkillcorpusError {
  return new SkillcorpusError(`${path} is damaged. ${cure}`);
}

/** Fails if this build of SQLite cannot hold the state. */
export function sqliteVersion(): string {
  const sql = new Sql(new Database(":memory:"));
  try {
    migrate(sql, 0, STATE);
    return String(sql.value("SELECT sqlite_version()"));
  } finally {
    sql.close();
  }
}
