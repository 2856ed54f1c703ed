import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { makeIgnoredFolder, removeAll } from "../../../support/files.js";
import { sha256 } from "../../../support/hash.js";
import { explainDamage, openDatabase } from "../../../support/sqlite/database.js";
import { lock } from "../../../support/sqlite/lock.js";
import type { Sql } from "../../../support/sqlite/sql.js";
import { Blobs } from "./blobs.js";
import { STATE_FORMAT } from "./format.js";
import { Memos } from "./memos.js";
import { Run } from "./run.js";
import { Searches } from "./searches.js";
import { Sightings } from "./sightings.js";

/** A corpus's `.cache` folder: the SQLite state and git objects. */
export class Cache {
  readonly blobs: Blobs;
  readonly sightings: Sightings;
  readonly searches: Searches;
  readonly gitFolder: string;
  /** This folder is emptied before and after each use of the cache. */
  readonly scratch: string;
  /** The blobs in which this run has found a secret. They are deleted when it ends. */
  readonly secrets = new Set<string>();

  constructor(
    folder: string,
    private readonly sql: Sql,
  ) {
    this.blobs = new Blobs(sql);
    this.sightings = new Sightings(sql);
    this.searches = new Searches(sql, this.sightings);
    this.gitFolder = join(folder, "git");
    this.scratch = join(folder, "scratch");
  }

  run(key: string): Run {
    return new Run(this.sql, key);
  }

  memos(grounds: string): Memos {
    return new Memos(this.sql, grounds);
  }

  gitDir(repositoryKey: string): string {
    return join(this.gitFolder, sha256(repositoryKey).slice(0, 20));
  }
}

/** Opens the cache of the corpus in `dir` for one process at a time. */
export async function withCache<Result>(dir: string, task: (cache: Cache) => Promise<Result>): Promise<Result> {
  const folder = join(dir, ".cache");
  const path = join(folder, "state.sqlite");
  await makeIgnoredFolder(folder);
  const unlock = lock(
    join(folder, "lock"),
    `Another skillcorpus is running in ${dir}. Wait for it to end, or use another --dir.`,
  );
  let sql: Sql | undefined;
  try {
    sql = openDatabase(path, STATE_FORMAT);
    // Its large tables are gone through in order, so more pages in memory would not be used again.
    sql.exec("PRAGMA cache_size = -8000");
    const cache = new Cache(folder, sql);
    await removeAll(cache.scratch);
    await mkdir(cache.scratch);
    // What cannot be deleted now is deleted by the next run, and must not spoil this one's result.
    return await task(cache).finally(() => removeAll(cache.scratch).catch(() => {}));
  } catch (error) {
    throw explainDamage(error, path, STATE_FORMAT);
  } finally {
    sql?.close();
    unlock();
  }
}
