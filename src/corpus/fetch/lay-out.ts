import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { readStoredCopy } from "../../format/packages/archive.js";
import { holdsPackage, readPackageFolder, sweepDrafts, writePackageFolder } from "../../format/packages/folder.js";
import { RemovalList } from "../../format/removals/list.js";
import { Removals } from "../../format/removals/removals.js";
import { holdsListedText } from "../../format/removals/removed-text.js";
import { hasRequests } from "../../format/removals/requests.js";
import type { Entry } from "../../format/schema.js";
import type { Version } from "../../format/version.js";
import { digestOfStreams, pathProblem, type StreamedFile, Tree } from "../../rules/package.js";
import { isRegular } from "../../rules/tree-file.js";
import { compareText, sum } from "../../support/collections.js";
import { codeOf, UsageError } from "../../support/errors.js";
import { removeAll } from "../../support/files.js";
import { startStage } from "../../support/progress.js";
import { type UpstreamOptions, visitUpstream } from "./upstream.js";

export interface FetchRequest extends UpstreamOptions {
  /** Each package is laid out as `out/<id>/`. */
  out: string;
  languages?: string[] | undefined;
  storage?: Entry["storage"] | undefined;
}

/** Lists of entry ids. */
export interface FetchResult {
  fetched: string[];
  /** Already there and intact. */
  present: string[];
  /** Dropped on request. One that was already there has been deleted. */
  removed: string[];
  failed: { id: string; repository: string; path: string; reason: string }[];
}

/** The requests of the corpus that a version lies in, if it does, and those of a newer version. */
export async function requestsFor({ folder }: Version, newer: string | undefined): Promise<RemovalList> {
  const corpus = dirname(resolve(folder));
  const list = hasRequests(corpus) ? (await Removals.load(corpus)).list() : new RemovalList();
  if (newer) list.addAll(await RemovalList.read(newer));
  return list;
}

/** Lays out packages at their pins. Running it again skips what is there and mends what was altered. */
export async function fetchFrom(version: Version, options: FetchRequest, removals: RemovalList): Promise<FetchResult> {
  const { out, languages, storage, signal } = options;
  const { entries, tombstones, settings } = version.manifest;
  const unknown = languages?.find((language) => !settings.languages.includes(language));
  if (unknown !== undefined)
    throw new UsageError(`This version has no language "${unknown}". Use ${settings.languages.join(", ")}.`);
  const dropped = new Set(
    [...tombstones, ...entries.filter((entry) => removals.modeOf(entry) === "drop")].map(({ id }) => id),
  );
  const wanted = entries.filter(
    (entry) =>
      !dropped.has(entry.id) &&
      (languages?.includes(entry.language) ?? true) &&
      (storage ?? entry.storage) === entry.storage,
  );
  const result: FetchResult = { fetched: [], present: [], removed: [...dropped], failed: [] };
  const step = startStage("fetch", wanted.length, options);
  const pending = new Set(wanted);
  const settle = (entry: Entry, outcome: "fetched" | "present" | "removed" | { reason: string }): void => {
    if (!pending.delete(entry)) return;
    if (typeof outcome === "string") result[outcome].push(entry.id);
    else result.failed.push({ id: entry.id, repository: entry.repository, path: entry.path, ...outcome });
    step();
  };
  const settleUnlessRemoved = async (entry: Entry, outcome: "fetched" | "present"): Promise<void> => {
    const isRemoved = await holdsListedText(() => readPackageFolder(join(out, entry.id)), removals);
    if (isRemoved) await removeAll(join(out, entry.id));
    settle(entry, isRemoved ? "removed" : outcome);
  };
  const place = async (entry: Entry, files: StreamedFile[]): Promise<void> => {
    const reason =
      (await faultOf(entry, files)) ?? (await writePackageFolder(join(out, entry.id), files).catch(unlessOfWholeDisk));
    if (reason) settle(entry, { reason });
    else await settleUnlessRemoved(entry, "fetched");
  };

  await mkdir(out, { recursive: true });
  await sweepDrafts(out);
  for (const id of dropped) await removeAll(join(out, id));
  for (const entry of wanted) {
    signal?.throwIfAborted();
    if (await holdsPackage(join(out, entry.id), entry.digest)) await settleUnlessRemoved(entry, "present");
    else if (entry.storage === "copy" && !removals.modeOf(entry)) {
      const stored = await readStoredCopy(version, entry);
      if (stored === "altered")
        options.onProgress?.({
          type: "warning",
          message: `The stored copy of ${entry.id} is altered; fetching it from its repository.`,
        });
      else if (stored !== "absent") await place(entry, stored);
    }
  }
  await visitUpstream([...pending], options, {
    wantsFiles: true,
    async read(repository, commit, own) {
      const tree = new Tree(await repository.files(commit));
      const listed = own.map((entry) => ({ entry, files: tree.filesOfEntry(entry) }));
      const sizes = await repository.load(
        listed.flatMap(({ entry, files }) => (files.length === entry.files ? files.map(({ blob }) => blob) : [])),
      );
      for (const { entry, files } of listed) {
        const isAsStated =
          files.length === entry.files && sum(files.map(({ blob }) => sizes.get(blob) ?? 0)) === entry.packageBytes;
        if (isAsStated) await repository.withFiles(files, (read) => place(entry, read));
        else settle(entry, { reason: MISMATCH });
      }
    },
    failed(own, reason) {
      for (const entry of own)
        settle(entry, {
          reason: existsSync(join(out, entry.id)) ? `${reason}; the folder that is there is altered` : reason,
        });
    },
  });
  for (const ids of [result.fetched, result.present, result.removed]) ids.sort();
  result.failed.sort((a, b) => compareText(a.id, b.id));
  return result;
}

const MISMATCH = "the files at its pin do not match the manifest";

/** A digest proves only that the files are what the manifest's author meant, so the paths are checked as well. */
async function faultOf(entry: Entry, files: StreamedFile[]): Promise<string | null> {
  if (!files.every(isRegular) || files.length === 0 || pathProblem(files.map(({ path }) => path)))
    return "its package is not safe to write";
  return (await digestOfStreams(files)) === entry.digest ? null : MISMATCH;
}

/** A name that this disk cannot hold concerns one package. */
function unlessOfWholeDisk(error: unknown): string {
  if (!/^(?:ENAMETOOLONG|EINVAL|EILSEQ|EISDIR|ENOTDIR|EEXIST|ENOTEMPTY)$/.test(codeOf(error) ?? "")) throw error;
  return `this disk cannot hold its paths (${codeOf(error)})`;
}
