import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { SAMPLE_HOST } from "../clients/git/sample.js";
import { build } from "../crawl/build.js";
import { storedCopies, textRows } from "../format/export/package-tables.js";
import { rulingsFor, shippedRemovals } from "../format/removals/shipped.js";
import type { Entry } from "../format/schema.js";
import { profileSchema } from "../format/schema.js";
import { readFingerprints, readVersion, toMinhash, type Version } from "../format/version.js";
import { identityOf } from "../rules/identity.js";
import type { Rulings } from "../rules/rulings/rulings.js";
import { ResultsFolder } from "../scan/results/folder.js";
import { readScans } from "../scan/scorecard/scorecard.js";
import { chunks } from "../support/collections.js";
import { UsageError } from "../support/errors.js";
import {
  readJson,
  streamAtomically,
  toJson,
  toJsonLines,
  withScratchFolder,
  writeAtomically,
} from "../support/files.js";
import { packagePath } from "../support/package-files.js";
import type { RunOptions } from "../support/progress.js";
import { shorten } from "../support/text.js";
import { isService } from "./database/database.js";
import { putRow } from "./database/rows.js";
import { SiteStore } from "./database/store.js";
import { delist } from "./delete-skills.js";
import { DEFAULT_SERVICE_DIR } from "./options.js";
import { IMPORTED_REMOVALS, importedRemovals } from "./purge.js";
import type { Check } from "./records.js";
import { type BoardSkill, checkSchema, listingOf, NOT_RUN, type RankedSkill } from "./records.js";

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
    if (version !== undefined) return await importVersion(store, version, await scoresIn(results));
    await store.rulings();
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
    await importVersion(store, folder, await recordedScores());
    for (const entry of manifest.entries.filter(({ id }) => store.skills.get(id)?.security === null))
      store.jobs.add({
        kind: "check",
        place: { ...identityOf(entry), id: entry.id, path: entry.path },
        commit: entry.commit,
        category: null,
      });
  });
}

/** Keeps a version's requests for good, and honours them on every row, whoever submitted it. */
async function applyRemovals(store: SiteStore, version: Version, corpusRulings: Rulings): Promise<void> {
  const requests = (await shippedRemovals(version.folder)).plus(corpusRulings.toList());
  const all = (await importedRemovals(store.dir)).plus(requests);
  if (!all.isEmpty) await writeAtomically(join(store.dir, IMPORTED_REMOVALS), toJson(all));
  const redacted = version.manifest.tombstones.flatMap(({ id }) => store.skills.follow(id) ?? []);
  await delist(store, redacted);
  const rulings = await store.rulingsFor(...version.manifest.entries);
  const quoted = [...store.skills.all()].filter((row) => row.origin === "corpus" && rulings.modeFor(row));
  for (const row of quoted) store.skills.put({ ...row, description: "" });
}

async function importVersion(
  store: SiteStore,
  path: string,
  scores: Map<string, Score>,
): Promise<{ imported: number; scored: number; skipped: number }> {
  const version = await readVersion(path);
  const { entries, createdAt } = version.manifest;
  const corpusRulings = await rulingsFor(version);
  await applyRemovals(store, version, corpusRulings);
  const fingerprints = await readFingerprints(version);
  const siteRulings = await store.rulingsFor(...entries);
  const isNews = ({ id }: Entry): boolean => {
    const row = store.skills.follow(id);
    return !row || (row.id === id && row.origin !== "submitted" && !row.security && row.checkedAt <= createdAt);
  };
  const wanted = entries.filter((entry) => !corpusRulings.drops(entry) && !siteRulings.drops(entry) && isNews(entry));
  const descriptions = new Map<Entry, string | null>();
  const copies = wanted.filter(
    (entry) => entry.storage === "copy" && !corpusRulings.modeFor(entry) && !siteRulings.modeFor(entry),
  );
  const read = await storedCopies(version.folder, copies);
  const listings = new Map<Entry, Check["files"]>();
  for (const entry of copies) listings.set(entry, listingOf((await read(entry)) ?? []));
  for await (const { entry, description } of textRows(copies, read)) descriptions.set(entry, description);

  let scored = 0;
  const put = (entry: Entry): void => {
    const minhash = toMinhash(fingerprints.get(entry.id));
    const about = {
      description: descriptions.get(entry) ?? "",
      checkedAt: createdAt,
      minhash,
      files: listings.get(entry),
    };
    for (const former of entry.formerIds ?? []) if (store.skills.get(former)) store.skills.move(former, entry.id);
    store.heads.watch(entry, Date.parse(createdAt));
    if (putEntry(store, entry, about, scores.get(entry.digest)) !== null) scored++;
  };
  for (const some of chunks(wanted, ROWS_AT_ONCE)) store.sql.transaction(() => some.forEach(put));
  return { imported: wanted.length, scored, skipped: entries.length - wanted.length };
}

/** Returns the quality that the row has now. */
function putEntry(
  { skills }: SiteStore,
  entry: Entry,
  {
    description,
    checkedAt,
    minhash,
    files,
  }: Pick<BoardSkill, "description" | "checkedAt" | "minhash"> & Pick<Check, "files">,
  score: Score | undefined,
): number | null {
  const { id, name, language, repository, path, commit, digest, url } = entry;
  const before = skills.get(id);
  const isSameBytes = before?.digest === digest;
  const kept = isSameBytes ? before.quality : null;
  const quality = score ? (score.quality?.overall ?? null) : kept;
  const shown = shorten(description.replace(/\s+/g, " "), 400);
  const profile = profileSchema.safeParse(entry).data;
  const isKnown = isSameBytes && before.quality === quality && before.description === shown;
  if (isKnown && (before.profile || !profile)) return quality;
  const facts = { profile, path, commit, digest, checkedAt, structure: null, security: null, live: NOT_RUN };
  const isSample = entry.host === SAMPLE_HOST;
  putRow(skills, {
    ...identityOf(entry),
    blob: entry.blob,
    minhash,
    dates: entry.dates,
    provenance: entry.provenance,
    storage: entry.storage,
    license: { spdx: entry.license.spdx, reason: entry.license.reason },
    formerIds: entry.formerIds,
    unranked:
      score && !score.quality ? "It has no score, since SkillEvaluator could not read its frontmatter." : undefined,
    id,
    name,
    description: shown,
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
    files,
    seconds: 0,
    cost: { calls: 0, tokens: 0 },
    quality: score?.quality ?? null,
    engines: [...(score?.engines ?? [])],
    ...facts,
  });
  return quality;
}

const score = checkSchema.pick({ quality: true, engines: true });

/** With no quality, the engine could not read the skill. */
export type Score = z.infer<typeof score>;

/** Scores by digest. Of scan results only quality is taken, since the scorecard promises to name no flagged skill. */
export async function scoresIn(results: string | undefined): Promise<Map<string, Score>> {
  const runs = results === undefined ? [] : (await readScans(new ResultsFolder(results), undefined)).runs;
  const scores = new Map<string, Score>();
  for (const { run, observations } of runs) {
    const engines = [{ name: run.engine, version: run.engineVersion }];
    for (const { subject, reading } of observations)
      if (reading.quality || reading.isUnparsed)
        scores.set(subject.digest, { quality: reading.quality ?? null, engines });
  }
  return scores;
}

/** What SkillEvaluator said of the sample when scripts/record-sample.js ran it. */
async function recordedScores(): Promise<Map<string, Score>> {
  return new Map(Object.entries(await readJson(packagePath("data/sample-scores.json"), z.record(z.string(), score))));
}
