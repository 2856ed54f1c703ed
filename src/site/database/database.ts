import { existsSync } from "node:fs";
import { join } from "node:path";
import { openDatabase } from "../../support/sqlite/database.js";
import type { Sql } from "../../support/sqlite/sql.js";

const counted = (change: string, row: string): string => `
  INSERT INTO tallies VALUES ('score', ${row}.place, ${change}), ('language', ${row}.language, ${change}), ('category', ${row}.category, ${change})
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
  DELETE FROM tallies WHERE count = 0;`;
const ADDED = `${counted("1", "new")} INSERT INTO search (rowid, words) VALUES (new.row, new.words);`;
const TAKEN = `${counted("-1", "old")} INSERT INTO search (search, rowid, words) VALUES ('delete', old.row, old.words);`;

/** The format's version is the number of these that have run. Add to the list; never edit an item. */
const MIGRATIONS = [
  // `place` is minus the score, or 1 with none, so that one ascending index gives the board's order.
  `CREATE TABLE skills (
     row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, place REAL NOT NULL, sort_name TEXT NOT NULL,
     language TEXT NOT NULL, category TEXT NOT NULL, words TEXT NOT NULL, skill TEXT NOT NULL);
   CREATE INDEX board ON skills (place, sort_name, id);
   CREATE INDEX board_by_language ON skills (language, place, sort_name, id);
   CREATE INDEX board_by_category ON skills (category, place, sort_name, id);
   CREATE INDEX board_by_both ON skills (language, category, place, sort_name, id);
   CREATE TABLE tallies (kind TEXT, value, count INTEGER NOT NULL, PRIMARY KEY (kind, value)) WITHOUT ROWID;
   CREATE INDEX emptied ON tallies (count) WHERE count = 0;
   CREATE VIRTUAL TABLE search USING fts5 (words, content = skills, content_rowid = row, tokenize = 'trigram case_sensitive 1');
   INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
   CREATE TRIGGER added AFTER INSERT ON skills BEGIN ${ADDED} END;
   CREATE TRIGGER changed AFTER UPDATE ON skills BEGIN ${TAKEN} ${ADDED} END;
   CREATE TRIGGER taken AFTER DELETE ON skills BEGIN ${TAKEN} END;
   CREATE TABLE checks (row INTEGER PRIMARY KEY, skill TEXT NOT NULL, record TEXT NOT NULL);
   CREATE INDEX history ON checks (skill, row);
   CREATE TABLE readings (skill TEXT, key TEXT, reading TEXT NOT NULL, PRIMARY KEY (skill, key));
   CREATE INDEX reusable ON readings (key);
   CREATE TABLE jobs (
     row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, input TEXT NOT NULL, status TEXT NOT NULL,
     attempts INTEGER NOT NULL DEFAULT 0, stage TEXT, outcome TEXT, changed_at INTEGER NOT NULL);
   CREATE INDEX waiting ON jobs (status, kind, row);
   CREATE TABLE uses (kind TEXT NOT NULL, client TEXT NOT NULL, at INTEGER NOT NULL, amount INTEGER NOT NULL);
   CREATE INDEX recent ON uses (kind, client, at);
   CREATE TABLE repositories (key TEXT PRIMARY KEY, identity TEXT NOT NULL, used_at INTEGER NOT NULL);
   CREATE TABLE salt AS SELECT lower(hex(randomblob(32))) AS salt;`,
  `ALTER TABLE skills ADD COLUMN source TEXT
     AS ((skill ->> 'host') || ' ' || coalesce(skill ->> 'repositoryId', lower(skill ->> 'repository')));
   CREATE INDEX by_source ON skills (source);
   CREATE INDEX by_repository ON skills (lower(skill ->> 'repository'));
   CREATE TABLE heads (source TEXT PRIMARY KEY, head TEXT, created TEXT, seen_at INTEGER NOT NULL);
   CREATE INDEX due ON heads (seen_at);
   INSERT INTO heads (source, seen_at) SELECT DISTINCT source, 0 FROM skills;
   CREATE TABLE moves (former TEXT PRIMARY KEY, skill TEXT NOT NULL);
   CREATE INDEX moved ON moves (skill);
   CREATE TABLE bands (skill TEXT, key INTEGER, PRIMARY KEY (skill, key)) WITHOUT ROWID;
   CREATE INDEX alike ON bands (key);`,
  // A row was hidden behind another of its repository even if their packages differed.
  `UPDATE skills SET language = skill ->> 'language', category = coalesce(skill ->> 'category', ''),
     skill = json_set(skill, '$.copyOf.isTwin', json('true'))
   WHERE language = '' AND skill ->> 'digest' <>
     (SELECT other.skill ->> 'digest' FROM skills AS other WHERE other.id = skills.skill ->> '$.copyOf.id');`,
];

/** Where things are in a service's folder. */
export function servicePaths(dir: string): { database: string; repositories: string; live: string } {
  return { database: join(dir, "service.sqlite"), repositories: join(dir, "repositories"), live: join(dir, "live") };
}

export function isService(dir: string): boolean {
  return existsSync(servicePaths(dir).database);
}

export function openService(dir: string): Sql {
  const sql = openDatabase(servicePaths(dir).database, { migrations: MIGRATIONS, cure: "Restore it from a backup." });
  // Unlike a crawl's state, a job that was accepted cannot be had again.
  sql.exec("PRAGMA synchronous = FULL");
  return sql;
}

/** Leaves nothing that was deleted in the write-ahead log. */
export function scrub(sql: Sql): void {
  sql.exec("PRAGMA wal_checkpoint(TRUNCATE)");
}
