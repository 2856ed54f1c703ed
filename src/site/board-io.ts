import { mkdir } from "node:fs/promises";
import { SAMPLE_HOST } from "../clients/git/sample.js";
import { requestsFor } from "../corpus/fetch/lay-out.js";
import { build } from "../crawl/build.js";
import { storedCopies, textRows } from "../format/export/package-tables.js";
import type { Entry } from "../format/schema.js";
import { readVersion } from "../format/version.js";
import { identityOf } from "../rules/identity.js";
import { ResultsFolder } from "../scan/results/folder.js";
import { readScans } from "../scan/scorecard/scorecard.js";
import { chunks } from "../support/collections.js";
import { UsageError } from "../support/errors.js";
import { toJsonLines, withScratchFolder, writeAtomically } from "../support/files.js";
import type { RunOptions } from "../support/progress.js";
import { shorten } from "../support/text.js";
import { isService } from "./database/database.js";
import { SiteStore } from "./database/store.js";
import { DEFAULT_SERVICE_DIR } from "./options.js";
import { type Check, NOT_RUN, type RankedSkill } from "./records.js";

export interface BoardOptions {
  dir?: string | undefined;
  /** A corpus version to put on the board. */
  import?: string | undefined;
  /** The folder of its scan results. */
  results?: string | undefined;
  /** A file for the board as JSON lines. */
  export?: string | undefined;
}

/** Short transactions let a running service go on writing. */
const ROWS_AT_ONCE = 200;

/** Imports a corpus version into a service's folder, or exports its board. The service may be running. */
export async function board(
  options: BoardOptions,
): Promise<{ imported: number; scored: number; skipped: number } | { exported: number }> {
  const { dir = DEFAULT_SERVICE_DIR, import: version, export: file, results } = options;
  if ((version === undefined) === (file === undefined))
    throw new UsageError("Give --import with a corpus version, or --export with a file.");
  if (file !== undefined && !isService(dir))
    throw new UsageError(`There is no service in ${dir}. Give its folder with --dir.`);
  await mkdir(dir, { recursive: true });
  const store = new SiteStore(dir);
  try {
    if (version !== undefined) return await importVersion(store, version, results);
    await store.removals();
    function* rows(): Generator<RankedSkill> {
      for (const skill of store.skills.all()) yield store.ranked(skill);
    }
    await writeAtomically(file ?? "", toJsonLines(rows()));
    return { exported: store.skills.counts().all };
  } finally {
    store.sql.close();
  }
}

/** Puts the sample corpus on the board, and queues its checks. Its skills are our own, so their findings may be shown. */
export async function addSample(store: SiteStore, options: RunOptions): Promise<void> {
  await withScratchFolder(async (dir) => {
    const { folder, manifest } = await build({ dir, sample: true, env: options.env, signal: options.signal });
    await importVersion(store, folder, undefined);
    for (const entry of manifest.entries.filter(({ id }) => store.skills.get(id)))
      store.jobs.add({
        kind: "check",
        place: { ...identityOf(entry), id: entry.id, path: entry.path },
        commit: entry.commit,
        category: null,
      });
  });
}

/** Of the scan results only quality is taken, since the scorecard promises to name no flagged skill. */
async function importVersion(
  store: SiteStore,
  path: string,
  results: string | undefined,
): Promise<{ imported: number; scored: number; skipped: number }> {
  const version = await readVersion(path);
  const { entries, tombstones } = version.manifest;
  const runs = results === undefined ? [] : (await readScans(new ResultsFolder(results), undefined)).runs;
  const scores = new Map(
    runs.flatMap(({ run, observations }) =>
      observations.flatMap(({ subject, reading: { quality } }) =>
        quality
          ? [
              [
                `${subject.id} ${subject.digest}`,
                { quality, engines: [{ name: run.engine, version: run.engineVersion }] },
              ] as const,
            ]
          : [],
      ),
    ),
  );
  const [requests, isDropped] = [await requestsFor(version, undefined), await store.dropped()];
  const isImported = (id: string): boolean => !store.skills.get(id)?.security;
  const gone = [...tombstones, ...entries.filter((entry) => requests.modeOf(entry) === "drop")].map(({ id }) => id);
  for (const id of gone.filter(isImported)) store.skills.delete(id);
  const wanted = entries.filter((entry) => !gone.includes(entry.id) && !isDropped(entry) && isImported(entry.id));
  const descriptions = new Map<Entry, string | null>();
  const copies = wanted.filter((entry) => entry.storage === "copy" && !requests.modeOf(entry));
  for await (const { entry, description } of textRows(copies, await storedCopies(version.folder, copies)))
    descriptions.set(entry, description);

  let scored = 0;
  const put = (entry: Entry): void => {
    const { id, name, language, repository, commit, digest, url } = entry;
    const before = store.skills.get(id);
    const score = scores.get(`${id} ${digest}`);
    const quality = score?.quality.overall ?? (before?.digest === digest ? before.quality : null);
    if (quality !== null) scored++;
    if (before?.digest === digest && before.quality === quality) return;
    const facts = {
      path: entry.path,
      commit,
      digest,
      checkedAt: version.manifest.createdAt,
      structure: null,
      security: null,
      live: NOT_RUN,
    };
    const isSample = entry.host === SAMPLE_HOST;
    const description = shorten(descriptions.get(entry)?.replace(/\s+/g, " ") ?? "", 400);
    const source = {
      url: /^https?:/.test(url) && !isSample ? url : "",
      origin: isSample ? "sample" : "corpus",
    } as const;
    store.skills.put({
      ...identityOf(entry),
      id,
      name,
      description,
      language,
      category: before?.category ?? null,
      quality,
      ...source,
      ...facts,
    });
    const check: Check = {
      skill: id,
      status: "completed",
      repository,
      mode: "imported",
      seconds: 0,
      cost: { calls: 0, tokens: 0 },
      quality: null,
      engines: [],
      ...facts,
    };
    store.skills.addCheck(id, score ? { ...check, quality: score.quality, engines: [...score.engines] } : check);
  };
  for (const some of chunks(wanted, ROWS_AT_ONCE)) store.sql.transaction(() => some.forEach(put));
  return { imported: wanted.length, scored, skipped: entries.length - wanted.length };
}
