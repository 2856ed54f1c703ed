import { join } from "node:path";
import { z } from "zod";
import type { Store } from "../corpus/remove/store.js";
import { type RepositoryIdentity, repositoryKey } from "../rules/identity.js";
import type { RemovalPolicy } from "../rules/removal/policy.js";
import type { SkillRef } from "../rules/target.js";
import { removeAll } from "../support/files.js";
import type { Sql } from "../support/sqlite/sql.js";
import { Clones } from "./database/clones.js";
import { isService, openService, scrub, servicePaths } from "./database/database.js";
import { JobQueue } from "./database/jobs.js";
import { Skills } from "./database/skills.js";

const listing = z.object({
  place: z.custom<SkillRef>(),
  skills: z.array(z.object({ id: z.string(), path: z.string() })),
});

export const SITE_STORE: Store = {
  name: "the site's database",
  repositories: async (dir) => (await withService(dir, (sql) => repositoriesOf(sql, dir))) ?? [],
  purge: async (policy, { dir }) => ({ delisted: await withService(dir, (sql) => purgeService(sql, dir, policy)) }),
};

/** Runs a task on the database of the service in `dir`, which may be running. With no service there, it does nothing. */
async function withService<Result>(
  dir: string,
  task: (sql: Sql) => Promise<Result> | Result,
): Promise<Result | undefined> {
  if (!isService(dir)) return undefined;
  const sql = openService(dir);
  try {
    return await task(sql);
  } finally {
    sql.close();
  }
}

export function repositoriesOf(sql: Sql, dir: string): RepositoryIdentity[] {
  const all: RepositoryIdentity[] = [
    ...new Skills(sql).all(),
    ...new Clones(sql, servicePaths(dir).repositories).all(),
  ];
  return [...new Map(all.map((each) => [repositoryKey(each), each])).values()];
}

/** Deletes dropped skills from a service with their checks, jobs and files. Returns how many were on the board. */
export async function purgeService(sql: Sql, dir: string, policy: RemovalPolicy): Promise<number> {
  const paths = servicePaths(dir);
  const skills = new Skills(sql);
  const jobs = new JobQueue(sql);
  const clones = new Clones(sql, paths.repositories);
  const isDropped = (place: SkillRef): boolean => policy.drops(place);
  const doomed = [...skills.all()].filter(isDropped);
  const named = jobs.all().flatMap(({ id, input, result }) => {
    const found = listing.safeParse(result).data;
    const places = [
      input.place,
      ...(found ? [found.place, ...found.skills.map((skill) => ({ ...found.place, ...skill }))] : []),
    ];
    return places.filter(isDropped).map((place) => ({ job: id, place }));
  });
  // Files go first: the rows are what tells a rerun about them.
  const places = [...doomed, ...named.map(({ place }) => place)];
  const holders = new Set(places.map(repositoryKey));
  for (const { id } of places) if (id) await removeAll(join(paths.live, id));
  for (const clone of clones.all())
    if (holders.has(repositoryKey(clone)) || policy.dropsPartOf(clone)) await clones.delete(clone);
  sql.transaction(() => {
    for (const { job } of named) jobs.delete(job);
    for (const { id } of places) if (id) skills.delete(id);
  });
  if (places.length > 0) scrub(sql);
  return doomed.length;
}
