import { join } from "node:path";
import { removeAll } from "../support/files.js";
import { scrub, servicePaths } from "./database/database.js";
import { deleteRow } from "./database/rows.js";
import type { SiteStore } from "./database/store.js";
import type { BoardSkill, LookupResult } from "./records.js";

/** Takes rows off the board, with their history, their live runs and the ended jobs that name them. */
export async function delist(store: SiteStore, rows: BoardSkill[]): Promise<void> {
  if (rows.length === 0) return;
  const ids = new Set(rows.flatMap(({ id, formerIds = [] }) => [id, ...formerIds]));
  for (const id of ids) await removeAll(join(servicePaths(store.dir).live, id));
  store.sql.transaction(() => {
    for (const { id } of rows) deleteRow(store.skills, id);
    for (const { id, input, status, result } of store.jobs.all()) {
      const listed = input.kind === "lookup" ? ((result as LookupResult | undefined)?.skills ?? []) : [input.place];
      if (status === "completed" && listed.some((skill) => ids.has(skill.id))) store.jobs.delete(id);
    }
    store.heads.forgetNames();
  });
  scrub(store.sql);
}
