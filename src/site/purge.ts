import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Store } from "../corpus/remove/store.js";
import { withPublished } from "../format/removals/authorship.js";
import { readRemovalList } from "../format/removals/shipped.js";
import { Removals } from "../format/removals/store.js";
import { parseMinhash } from "../format/version.js";
import { type RepositoryIdentity, repositoryKey } from "../rules/identity.js";
import { RemovalList } from "../rules/removal/list.js";
import type { RemovalPolicy } from "../rules/removal/policy.js";
import type { SkillRef } from "../rules/target.js";
import { sum } from "../support/collections.js";
import { removeAll } from "../support/files.js";
import type { Sql } from "../support/sqlite/sql.js";
import { Clones } from "./database/clones.js";
import { isService, openService, scrub, servicePaths } from "./database/database.js";
import { Heads } from "./database/heads.js";
import { JobQueue } from "./database/jobs.js";
import { deleteRow } from "./database/rows.js";
import { Skills } from "./database/skills.js";
import type { BoardSkill, Check } from "./records.js";

const listing = z.object({
  place: z.custom<SkillRef>(),
  skills: z.array(z.object({ id: z.string(), path: z.string() })),
});

export const SITE_STORE: Store = {
  name: "the site's database",
  repositories: async (dir) => (await withService(dir, (sql) => repositoriesOf(sql, dir))) ?? [],
  skills: async (dir) => (await withService(dir, (sql) => [...new Skills(sql).all()])) ?? [],
  purge: async (policy, { dir }) => ({
    delisted: await withService(dir, async (sql) => {
      const removals = await serviceRemovals(sql, dir);
      return purgeService(sql, dir, removals.policy.including(policy.toList()));
    }),
  }),
};

/** The hashed requests of every version that was imported. */
export const IMPORTED_REMOVALS = "imported-removals.json";

export async function importedRemovals(dir: string): Promise<RemovalList> {
  const file = join(dir, IMPORTED_REMOVALS);
  return existsSync(file) ? readRemovalList(file) : new RemovalList();
}

/** A service's requests. They cover the texts of their requesters' own rows, which is saved before those rows go. */
export async function serviceRemovals(sql: Sql, dir: string): Promise<Removals> {
  const removals = await Removals.load(dir, () => repositoriesOf(sql, dir));
  const rows = removals.policy.isEmpty ? [] : [...new Skills<BoardSkill>(sql).all()];
  const published = rows.flatMap(({ blob, minhash = null, formerIds = [], ...row }) =>
    blob
      ? [row.id, ...formerIds].map((id) => ({ entry: { ...row, id, blob }, fingerprint: parseMinhash(minhash) }))
      : [],
  );
  const textsCovered = (): number => sum(removals.policy.requests.map(({ entries }) => entries.size));
  const before = textsCovered();
  const copies = new Set(rows.filter(({ copyOf }) => copyOf).map(({ id }) => id));
  removals.policy = withPublished(removals.policy, published, copies);
  if (textsCovered() > before) await removals.save();
  removals.policy = removals.policy.including(await importedRemovals(dir));
  return removals;
}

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

function repositoriesOf(sql: Sql, dir: string): RepositoryIdentity[] {
  const all: RepositoryIdentity[] = [
    ...new Skills(sql).all(),
    ...new Clones(sql, servicePaths(dir).repositories).all(),
  ];
  return [...new Map(all.map((each) => [repositoryKey(each), each])).values()];
}

/** Deletes dropped skills from a service with their checks, jobs and files. Returns how many were on the board. */
export async function purgeService(sql: Sql, dir: string, policy: RemovalPolicy): Promise<number> {
  const paths = servicePaths(dir);
  const skills = new Skills<BoardSkill, Check>(sql);
  const jobs = new JobQueue(sql);
  const clones = new Clones(sql, paths.repositories);
  const isDropped = (place: SkillRef): boolean => policy.drops(place);
  const doomed = [...skills.all()].filter((row) =>
    [row.id, ...(row.formerIds ?? [])].some((id) => isDropped({ ...row, id })),
  );
  const doomedIds = new Set(doomed.map(({ id }) => id));
  const named = jobs.all().flatMap(({ id, input, result }) => {
    const found = listing.safeParse(result).data;
    const places = [
      input.place,
      ...(found ? [found.place, ...found.skills.map((skill) => ({ ...found.place, ...skill }))] : []),
    ];
    return places
      .filter((place) => isDropped(place) || doomedIds.has(place.id ?? ""))
      .map((place) => ({ job: id, place }));
  });
  // Files go first: the rows are what tells a rerun about them.
  const places = [...doomed, ...named.map(({ place }) => place)];
  const holders = new Set(places.map(repositoryKey));
  for (const { id } of places) if (id) await removeAll(join(paths.live, id));
  for (const clone of clones.all())
    if (holders.has(repositoryKey(clone)) || policy.dropsPartOf(clone)) await clones.delete(clone);
  sql.transaction(() => {
    for (const { job } of named) jobs.delete(job);
    for (const { id } of places) if (id) deleteRow(skills, id);
    new Heads(sql).forgetNames();
  });
  if (places.length > 0) scrub(sql);
  return doomed.length;
}
