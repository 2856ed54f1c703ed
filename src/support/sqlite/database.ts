import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import Database from "better-sqlite3";
import { codeOf, SkillcorpusError } from "../errors.js";
import { Sql } from "./sql.js";

/** A larger file is not read through at every start; damage in it shows when it is reached. */
const CHECKED_UP_TO_BYTES = 256 * 1024 * 1024;

export interface Format {
  /** The format's version is the number of these that have run. Add to the list; never edit an item. */
  migrations: string[];
  /** What to do about a damaged file. */
  cure: string;
}

export function openDatabase(path: string, format: Format): Sql {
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

export function explainDamage(error: unknown, path: string, format: Format): unknown {
  return /^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error) ?? "") ? damaged(path, format) : error;
}

/** Made under another name, so that a state file without its tables is always damage and never a killed start. */
function create(path: string, format: Format): void {
  const draft = `${path}.new`;
  for (const stale of [draft, `${draft}-journal`, `${path}-wal`, `${path}-shm`]) rmSync(stale, { force: true });
  const sql = new Sql(new Database(draft));
  try {
    sql.exec("PRAGMA page_size = 8192");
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

/** Gives SQLite's version, and fails if this build of it cannot hold the format. */
export function sqliteVersion(format: Format): string {
  const sql = new Sql(new Database(":memory:"));
  try {
    migrate(sql, 0, format);
    return String(sql.value("SELECT sqlite_version()"));
  } finally {
    sql.close();
  }
}
