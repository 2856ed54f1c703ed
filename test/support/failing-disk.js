import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import Database from "better-sqlite3";

const FILE_WRITES = ["writeFile", "rename", "rm", "link", "cp", "copyFile", "unlink"];
const statements = Object.getPrototypeOf(new Database(":memory:").prepare("SELECT 1"));

/**
 * Runs a task on a disk that accepts a number of writes and fails every later one, so that no clean-up can run either.
 * To the files, that looks like a kill. It covers plain writes, atomic writes and the statements of SQLite.
 */
export async function onFailingDisk(writes, task) {
  let writesLeft = writes;
  const count = () => {
    if (--writesLeft < 0) throw Object.assign(new Error("injected"), { code: "EIO" });
  };
  const originals = [];
  const replace = (owner, name, wrap) => {
    originals.push([owner, name, owner[name]]);
    owner[name] = wrap(owner[name]);
  };
  for (const name of FILE_WRITES) {
    replace(fs.promises, name, (write) => async (...args) => {
      count();
      return write(...args);
    });
  }
  // An atomic write ends with this call.
  replace(fs, "rename", (rename) => (...args) => {
    count();
    return rename(...args);
  });
  replace(
    statements,
    "run",
    (run) =>
      function (...args) {
        const isLasting = this.database.name.endsWith("state.sqlite") && this.source !== "ROLLBACK";
        if (isLasting) count();
        return run.apply(this, args);
      },
  );
  syncBuiltinESMExports();
  try {
    return await task();
  } finally {
    for (const [owner, name, original] of originals) owner[name] = original;
    syncBuiltinESMExports();
  }
}
