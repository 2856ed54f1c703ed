import { lstatSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { codeOf, SkillcorpusError } from "../errors.js";

/** Takes a lock and returns its release. It is the system's file lock, so it ends with its process, however that dies. */
export function lock(path: string, busyMessage: string): () => void {
  // A lock file stays empty. Anything else in its place is damage, and nobody can be holding that.
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && (!stats.isFile() || stats.size > 0)) rmSync(path, { recursive: true, force: true });
  const database = new Database(path, { timeout: 200 });
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    database.close();
    throw codeOf(error) === "SQLITE_BUSY" ? new SkillcorpusError(busyMessage) : error;
  }
  return () => database.close();
}

/** Runs a task under a lock that others hold only briefly, and waits for it. */
export async function withLock<Result>(
  path: string,
  signal: AbortSignal | undefined,
  task: () => Promise<Result>,
): Promise<Result> {
  for (; ; await sleep(100, undefined, { signal })) {
    let unlock: () => void;
    try {
      unlock = lock(path, "");
    } catch (error) {
      if (error instanceof SkillcorpusError) continue;
      throw error;
    }
    return task().finally(unlock);
  }
}
