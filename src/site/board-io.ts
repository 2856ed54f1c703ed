import { mkdir } from "node:fs/promises";
import { SAMPLE_HOST } from "../clients/git/sample.js";
import { build } from "../crawl/build.js";
import { storedCopies, textRows } from "../format/export/package-tables.js";
import { policyFor } from "../format/removals/shipped.js";
import type { Entry } from "../format/schema.js";
import { readVersion } from "../format/version.js";
import { identityOf } from "../rules/identity.js";
import type { Quality } from "../scan/engines/engine.js";
import { ResultsFolder } from "../scan/results/folder.js";
import { readScans } from "../scan/scorecard/scorecard.js";
import { chunks } from "../support/collections.js";
import { UsageError } from "../support/errors.js";
import { streamAtomically, toJsonLines, withScratchFolder } from "../support/files.js";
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
    await streamAtomically(file ?? "", toJsonLines(rows()));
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
  const corpusPolicy = await policyFor(version);
  const sitePolicy = await store.policyFor(...entries);
  const isImported = (id: string): boolean => !store.skills.get(id)?.security;
  const gone = [...tombstones, ...entries.filter((entry) => corpusPolicy.drops(entry))].map(({ id }) => id);
  for (const id of gone.filter(isImported)) store.skills.delete(id);
  const wanted = entries.filter(
    (entry) => !gone.includes(entry.id) && !sitePolicy.drops(entry) && isImported(entry.id),
  );
  const descriptions = new Map<Entry, string | null>();
  const copies = wanted.filter((entry) => entry.storage === "copy" && !corpusPolicy.modeFor(entry));
  for await (const { entry, description } of textRows(copies, await storedCopies(version.folder, copies)))
    descriptions.set(entry, description);

  let scored = 0;
  const put = (entry: Entry): void => {
    const about = { description: descriptions.get(entry) ?? "", checkedAt: version.manifest.createdAt };
    if (putEntry(store, entry, about, scores.get(`${entry.id} ${entry.digest}`)) !== null) scored++;
  };
  for (const some of chunks(wanted, ROWS_AT_ONCE)) store.sql.transaction(() => some.forEach(put));
  return { imported: wanted.length, scored, skipped: entries.length - wanted.length };
}

/** Returns the quality that the row has now. */
function putEntry(
  { skills }: SiteStore,
  entry: Entry,
  { description, checkedAt }: { description: string; checkedAt: string },
  score: { quality: Quality; engines: readonly Check["engines"][number][] } | undefined,
): number | null {
  const { id, name, language, repository, path, commit, digest, url } = entry;
  const before = skills.get(id);
  const quality = score?.quality.overall ?? (before?.digest === digest ? before.quality : null);
  if (before?.digest === digest && before.quality === quality) return quality;
  const facts = { path, commit, digest, checkedAt, structure: null, security: null, live: NOT_RUN };
  const isSample = entry.host === SAMPLE_HOST;
  skills.put({
    ...identityOf(entry),
    id,
    name,
    description: shorten(description.replace(/\s+/g, " "), 400),
    language,
    category: before?.category ?? null,
    quality,
    url: /^https?:/.test(url) && !isSample ? url : "",
    origin: isSample ? "sample" : "corpus",
    ...facts,
  });
  skills.addCheck(id, {
    skill: id,
    status: "completed",
    repository,
    mode: "imported",
    seconds: 0,
    cost: { calls: 0, tokens: 0 },
    quality: score?.quality ?? null,
    engines: [...(score?.engines ?? [])],
    ...facts,
  });
  return quality;
}
