import type { LocalRepository } from "../clients/git/repository.js";
import { GitRefusedError, isGitFailure, REPOSITORIES_AT_ONCE } from "../clients/git/run.js";
import { lineageOf } from "../format/entry-facts.js";
import type { Entry } from "../format/schema.js";
import { readCandidates, readFingerprints, type Version } from "../format/version.js";
import { identityOf, repositoryKey, skillId } from "../rules/identity.js";
import { isOneWork } from "../rules/known-text.js";
import type { Limits } from "../rules/limits.js";
import { Tree } from "../rules/package.js";
import { findMoves } from "../rules/rulings/moves.js";
import type { CurrentRulings } from "../rules/rulings/rulings.js";
import type { Generations } from "../rules/rulings/work.js";
import { identitiesOf, type SeenRepository, seenRepository } from "../rules/sighting.js";
import type { Fingerprint } from "../rules/skill/fingerprint.js";
import { blobsOf, isRegular, type TreeFile } from "../rules/tree-file.js";
import { groupBy } from "../support/collections.js";
import { type RunOptions, startStage } from "../support/progress.js";
import { mapInParallel } from "../support/tasks.js";
import type { CandidateRow } from "./database/run/candidates.js";
import type { RunDb } from "./database/run/run-db.js";
import type { Cache } from "./database/state/cache.js";
import { admit, resolveWith } from "./discover.js";
import { isDropped } from "./examine/examine.js";
import type { Missing } from "./missing.js";
import type { Open } from "./sources/plan.js";
import { readTexts } from "./sources/read-texts.js";
import type { Source, Texts } from "./sources/source.js";

export interface RefreshDeps extends RunOptions {
  sources: Source[];
  open: Open;
  cache: Pick<Cache, "sightings">;
  current: CurrentRulings;
  missing: Missing;
  texts: Texts;
  generations: Generations;
  limits: Limits;
}

/** What the base version knew of one repository. */
interface Before {
  entries: [Entry, ...Entry[]];
  /** The paths of all its candidates. */
  paths: Set<string>;
  fingerprints: Map<string, Fingerprint | null>;
}

type Places = Map<Entry, Pick<TreeFile, "path" | "blob">>;

interface AtHead {
  entries: Entry[];
  repository: SeenRepository;
  /** Where each entry lies at HEAD. One that is absent is gone. Null means that the repository could not be asked. */
  files: Places | null;
}

/** Adds what the base version's entries have become at HEAD as candidates, and returns the entries that are gone and those whose repository could not be asked. */
export async function refreshBase(
  db: RunDb,
  base: Version,
  deps: RefreshDeps,
): Promise<{ gone: Entry[]; unasked: Entry[] }> {
  const fingerprints = await readFingerprints(base);
  const before = new Map<string, Before>();
  for (const [key, entries] of groupBy(base.manifest.entries, repositoryKey))
    before.set(key, { entries, paths: new Set(), fingerprints });
  for await (const candidate of readCandidates(base)) before.get(repositoryKey(candidate))?.paths.add(candidate.path);
  const step = startStage("base", before.size, deps);
  const gone: Entry[] = [];
  const unasked: Entry[] = [];
  for await (const { entries, repository, files } of mapInParallel(before.values(), REPOSITORIES_AT_ONCE, (each) =>
    locateAtHead(db, each, deps).finally(step),
  )) {
    const { row } = admit(db, repository);
    (files ? gone : unasked).push(...entries.filter((entry) => !files?.has(entry)));
    for (const [entry, { path, blob }] of files ?? []) {
      db.candidates.add(row, { repository, path, blob });
      const found = db.candidates.find(row, path) as CandidateRow;
      const queries = found.queries.length > 0 ? found.queries : entry.queries;
      const text = { blob, fingerprint: null, ...deps.texts.measurement(blob), outline: undefined };
      const generation = deps.generations.of(skillId(repository, path), () => text, false);
      const lineage = lineageOf(entry, skillId(repository, path, generation), path);
      db.candidates.save({ ...found, blob, queries, lineage, fetchRejection: null, isReference: false });
    }
  }
  deps.missing.check();
  return { gone, unasked };
}

async function locateAtHead(db: RunDb, before: Before, deps: RefreshDeps): Promise<AtHead> {
  const { sources, open, current, missing } = deps;
  const { entries } = before;
  const known = seenRepository({ ...identityOf(entries[0]), remote: entries[0].remote });
  const repository = (await missing.attempt(known, () => resolveWith(sources, known))) ?? known;

  const nothing = { entries, repository, files: new Map() };
  if (repository.state !== "public" || identitiesOf(repository).some((each) => current.rulings.drops(each)))
    return nothing;
  try {
    const git = open(repository);
    // A source that has read the repository has chosen its commit, which a list may have pinned.
    const commit = db.repositories.find(repository)?.commit ?? (await git.head());
    if (!commit) return nothing;
    const pinned = { ...repository, commit };
    return { entries, repository: pinned, files: await locate(before, { repository: pinned, git }, deps) };
  } catch (error) {
    if (!isGitFailure(error)) throw error;
    if (error instanceof GitRefusedError) return nothing;
    missing.add(repository, error.message);
    return { ...nothing, files: null };
  }
}

async function locate(
  { entries, paths, fingerprints }: Before,
  { repository, git }: { repository: SeenRepository & { commit: string }; git: LocalRepository },
  { cache, texts, current, limits }: RefreshDeps,
): Promise<Places> {
  const skills = new Tree(await git.files(repository.commit)).skills().filter(isRegular);
  const byPath = new Map(skills.map((file) => [file.path, file]));
  const files: Places = new Map();
  const read = async (seen: TreeFile[]): Promise<void> => {
    cache.sightings.addAt(repository, repository.commit, seen);
    const readable = seen.filter((file) => !isDropped(file, repository, current.rulings));
    await readTexts(git, await texts.lacking(blobsOf(readable)), texts, limits.skillBytes);
  };
  await read(entries.flatMap(({ path }) => byPath.get(path) ?? []));
  for (const entry of entries) {
    const file = byPath.get(entry.path);
    const isSameWork =
      file &&
      isOneWork(
        { ...entry, fingerprint: fingerprints.get(entry.id) ?? null },
        texts.measurement(file.blob) ?? { fingerprint: null },
      );
    if (isSameWork && byPath.delete(entry.path)) files.set(entry, file);
  }
  const lost = entries.filter((entry) => !files.has(entry));
  const others = lost.length > 0 ? [...byPath.values()] : [];
  await read(others);
  const present = others.map(({ path, blob }) => ({
    name: null,
    fingerprint: null,
    ...texts.measurement(blob),
    path,
    blob,
  }));
  const sought = lost.map((entry) => ({ ...entry, entry, fingerprint: fingerprints.get(entry.id) ?? null }));
  for (const [{ entry }, file] of findMoves(sought, present, ({ path }) => paths.has(path))) files.set(entry, file);
  return files;
}
