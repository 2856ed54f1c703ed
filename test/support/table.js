import { mkdirSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { parquetWriteFile } from "hyparquet-writer";
import { blobOf } from "./git.js";
import { folder } from "./scratch.js";

/** A row of GitSkills' artifacts. */
export const row = (repository, path, text, more = {}) => ({
  repo_full_name: repository,
  path,
  file_sha: blobOf(text),
  content: text,
  ...more,
});

export function sqliteTable(rows, repos = []) {
  const path = join(folder(), "skills.db");
  const database = new Database(path);
  database.exec(`CREATE TABLE artifacts (repo_full_name, path, file_sha, content, first_commit_at);
    CREATE TABLE repos (full_name, is_fork, license, created_at TEXT)`);
  const insert = database.prepare(
    "INSERT INTO artifacts VALUES (@repo_full_name, @path, @file_sha, @content, @first_commit_at)",
  );
  database.transaction(() => {
    for (const each of rows) insert.run({ first_commit_at: null, ...each });
  })();
  for (const each of repos)
    database
      .prepare("INSERT INTO repos VALUES (@full_name, @is_fork, @license, @created_at)")
      .run({ is_fork: 0, license: null, created_at: null, ...each });
  database.close();
  return path;
}

export function parquetTable(rows, repos) {
  const root = folder();
  const write = (table, part, own) => {
    mkdirSync(join(root, "data", table), { recursive: true });
    const columnData = Object.keys(own[0]).map((name) => ({
      name,
      type: name === "is_fork" ? "INT32" : "STRING",
      data: own.map((each) => each[name]),
    }));
    parquetWriteFile({ filename: join(root, "data", table, `part-0000${part}.parquet`), columnData, rowGroupSize: 3 });
  };
  write("artifacts", 0, rows.slice(0, 4));
  write("artifacts", 1, rows.slice(4));
  write("repos", 0, repos);
  return root;
}
