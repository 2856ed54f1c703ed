import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "../corpus/remove/store.js";
import { readRemovalList } from "../format/removals/shipped.js";
import { loadRulings, saveRulings } from "../format/rulings.js";
import { parseMinhash } from "../format/version.js";
import { type RepositoryIdentity, repositoryKey } from "../rules/identity.js";
import { RemovalList } from "../rules/rulings/list.js";
import { withRemovedTexts } from "../rules/rulings/published.js";
import { removedTextsOf } from "../rules/rulings/ruling.js";
import type { Rulings } from "../rules/rulings/rulings.js";
import type { Sql } from "../support/sqlite/sql.js";
import { Clones } from "./database/clones.js";
import { isService, openService, servicePaths } from "./database/database.js";
import { Skills } from "./database/skills.js";
import { deleteSkills, placesInJobs } from "./delete-skills.js";
import type { BoardSkill } from "./records.js";

export const SITE_STORE: Store = {
  name: "the site's database",
  repositories: async (dir) => (await withService(dir, (sql) => repositoriesOf(sql, dir))) ?? [],
  skills: async (dir) => (await withService(dir, (sql) => [...new Skills(sql).all()])) ?? [],
  purge: async (rulings, { dir }) => ({
    delisted: await withService(dir, async (sql) => {
      return purgeService(sql, dir, (await serviceRulings(sql, dir)).including(rulings.toList()));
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
export async function serviceRulings(sql: Sql, dir: string): Promise<Rulings> {
  const loaded = await loadRulings(dir, { known: () => repositoriesOf(sql, dir) });
  const rows = loaded.removesAnything ? [...new Skills<BoardSkill>(sql).all()] : [];
  const published = rows.flatMap(({ blob, minhash, formerIds = [], ...row }) =>
    blob ? [row.id, ...formerIds].map((id) => ({ ...row, id, blob, fingerprint: parseMinhash(minhash) })) : [],
  );
  const rulings = withRemovedTexts(loaded, published, new Set(rows.filter(({ copyOf }) => copyOf).map(({ id }) => id)));
  const textsOf = ({ requests }: Rulings): number => requests.flatMap(removedTextsOf).length;
  if (textsOf(rulings) > textsOf(loaded)) await saveRulings(dir, rulings);
  return rulings.including(await importedRemovals(dir));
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
export async function purgeService(sql: Sql, dir: string, rulings: Rulings): Promise<number> {
  const rows = [...new Skills<BoardSkill>(sql).all()].filter((row) =>
    [row.id, ...(row.formerIds ?? [])].some((id) => rulings.drops({ ...row, id })),
  );
  const rowIds = new Set(rows.map(({ id }) => id));
  const jobs = placesInJobs(sql).filter(({ place }) => rulings.drops(place) || rowIds.has(place.id ?? ""));
  const places = [...rows, ...jobs.map(({ place }) => place)];
  const holders = new Set(places.map(repositoryKey));
  const clones = new Clones(sql, servicePaths(dir).repositories);
  for (const clone of clones.all())
    if (holders.has(repositoryKey(clone)) || rulings.dropsPartOf(clone)) await clones.delete(clone);
  await deleteSkills({ sql, dir }, new Set(places.flatMap(({ id }) => id ?? [])), jobs);
  return rows.length;
}
