import { join } from "node:path";
import { z } from "zod";
import type { SkillRef } from "../rules/target.js";
import { removeAll } from "../support/files.js";
import type { Sql } from "../support/sqlite/sql.js";
import { scrub, servicePaths } from "./database/database.js";
import { Heads } from "./database/heads.js";
import { JobQueue } from "./database/jobs.js";
import { deleteRow } from "./database/rows.js";
import { Skills } from "./database/skills.js";
import type { BoardSkill, Check } from "./records.js";

/** A service's database and its folder. */
interface Service {
  sql: Sql;
  dir: string;
}

const lookUpResult = z.object({
  place: z.custom<SkillRef>(),
  skills: z.array(z.object({ id: z.string(), path: z.string() })),
});

/** Takes skills off the board, together with every ended job that names one. A job that is still to run ends by itself. */
export async function delist(service: Service, skills: Pick<BoardSkill, "id" | "formerIds">[]): Promise<void> {
  if (skills.length === 0) return;
  const ids = new Set(skills.flatMap(({ id, formerIds = [] }) => [id, ...formerIds]));
  const jobs = placesInJobs(service.sql).filter(({ place, hasEnded }) => hasEnded && ids.has(place.id ?? ""));
  await deleteSkills(service, ids, jobs);
}

/** Returns every repository and skill that a job's input or result names. */
export function placesInJobs(sql: Sql): { job: string; hasEnded: boolean; place: SkillRef }[] {
  return new JobQueue(sql).all().flatMap(({ id, input, status, result }) => {
    const found = lookUpResult.safeParse(result).data;
    const listed = found ? [found.place, ...found.skills.map((skill) => ({ ...found.place, ...skill }))] : [];
    const hasEnded = status !== "queued" && status !== "running";
    return [input.place, ...listed].map((place) => ({ job: id, hasEnded, place }));
  });
}

/** Every deletion from the site goes through here. It deletes the rows, their history, their live runs and the jobs. */
export async function deleteSkills({ sql, dir }: Service, ids: Set<string>, jobs: { job: string }[]): Promise<void> {
  // The files go first, because only the rows would tell a second try about them.
  for (const id of ids) await removeAll(join(servicePaths(dir).live, id));
  sql.transaction(() => {
    for (const id of ids) deleteRow(new Skills<BoardSkill, Check>(sql), id);
    for (const { job } of jobs) new JobQueue(sql).delete(job);
    new Heads(sql).forgetNames();
  });
  if (ids.size + jobs.length > 0) scrub(sql);
}
