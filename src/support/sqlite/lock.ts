import { lstatSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { codeOf, SkillcorpusError } from "../errors.js";

/** Takes a lock and returns its release. It is the system's file lock, so it ends with its process, however that dies. */
export function lock(path: string, busyMessage: string): () => void {
  const unlock = tryLock(path);
  if (!unlock) throw new SkillcorpusError(busyMessage);
  return unlock;
}

function tryLock(path: string): (() => void) | null {
  // A lock file stays empty. Anything else in its place is damage, and nobody can be holding that.
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && (!stats.isFile() || stats.size > 0)) rmSync(path, { recursive: true, force: true });
  const database = new Database(path, { timeout: 200 });
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    database.close();
    if (codeOf(error) === "SQLITE_BUSY") return null;
    throw error;
  }
  return () => database.close();
}

const POLL_MS = 100;

/** Runs a task under a lock that others hold only briefly, and waits for it. */
export async function withLock<Result>(
  path: string,
  signal: AbortSignal | undefined,
  task: () => Promise<Result>,
): Promise<Result> {
  let unlock = tryLock(path);
  while (!unlock) {
    await sleep(POLL_MS, undefined, { signal });
    unlock = tryLock(path);
  }
  return task().finally(unlock);
}
