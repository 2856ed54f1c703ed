import { extname, join } from "node:path";
import type { Place } from "../../clients/git/address.js";
import { endpointsFrom } from "../../clients/github/endpoints.js";
import { resolvePlaces } from "../../crawl/sources/places.js";
import {
  FILE_COLUMNS,
  fileRows,
  type ReadPackage,
  TEXT_COLUMNS,
  textRows,
} from "../../format/export/package-tables.js";
import { COLUMNS, requireTableName, writeTable } from "../../format/export/tables.js";
import { readPackageFolder } from "../../format/packages/folder.js";
import { droppedByNow, rulingsFor } from "../../format/removals/shipped.js";
import type { Entry } from "../../format/schema.js";
import { readVersion } from "../../format/version.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { unique } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { withScratchFolder } from "../../support/files.js";
import type { RunOptions } from "../../support/progress.js";
import { fetchFrom, removeDropped } from "./lay-out.js";
import type { FetchResult } from "./result.js";

export interface FetchOptions extends RunOptions {
  /** Each package is laid out as `out/<id>/`. */
  out?: string | undefined;
  /** Gets the texts, pointers included. The tables of files and entries go beside it. */
  table?: string | undefined;
  languages?: string[] | undefined;
  storage?: Entry["storage"] | undefined;
  /** Replaces a package's folder even if files in it were edited or added. */
  overwrite?: boolean | undefined;
  /** A newer version, or its removals.json, whose removals are honoured too. */
  removals?: string | undefined;
  /** If a package is gone from its repository, look for the same files in its recorded duplicates. */
  fromDuplicates?: boolean | undefined;
  /** Clones on this machine, in any form that `build` takes. They are asked before the network. */
  from?: string[] | undefined;
}

/** Gets every package of a version at its pin, as folders, as tables or both. */
export async function fetchPackages(path: string, options: FetchOptions): Promise<FetchResult> {
  const { out, table } = options;
  if (out === undefined && table === undefined)
    throw new UsageError("Say where the packages go, with --out or --table.");
  if (table !== undefined) requireTableName(table);
  const version = await readVersion(path);
  const clones = await findClones(options);
  const rulings = await rulingsFor(version, options.removals);
  const fetchInto = async (folder: string): Promise<FetchResult> => {
    const laidOut = await fetchFrom(version, { ...options, out: folder, clones }, rulings);
    const dropped = await droppedByNow(version, options.removals);
    for (const id of dropped)
      await removeDropped(
        join(folder, id),
        version.manifest.entries.find((entry) => entry.id === id),
        options,
      );
    const result = without(laidOut, dropped);
    if (table === undefined) return result;
    const had = new Set([...result.fetched, ...result.present]);
    const entries = version.manifest.entries.filter(({ id }) => had.has(id));
    const read: ReadPackage = (entry) => readPackageFolder(join(folder, entry.id), entry);
    await writeTable(table, TEXT_COLUMNS, textRows(entries, read));
    await writeTable(tableBeside(table, "files"), FILE_COLUMNS, fileRows(entries, read));
    await writeTable(tableBeside(table, "entries"), COLUMNS, entries);
    return result;
  };
  return out === undefined ? withScratchFolder(fetchInto) : fetchInto(out);
}

function without({ fetched, present, removed, origins, failed }: FetchResult, dropped: Set<string>): FetchResult {
  return {
    fetched: fetched.filter((id) => !dropped.has(id)),
    present: present.filter((id) => !dropped.has(id)),
    removed: unique([...removed, ...dropped]).sort(),
    origins: origins.filter(({ id }) => !dropped.has(id)),
    failed: failed.filter(({ id }) => !dropped.has(id)),
  };
}

export function tableBeside(table: string, name: string): string {
  return `${table.slice(0, -extname(table).length)}-${name}${extname(table)}`;
}

export async function findClones({ from = [], env = process.env, signal, onProgress }: FetchOptions): Promise<Place[]> {
  if (from.length === 0) return [];
  return resolvePlaces(from, endpointsFrom(env).server, { ...DEFAULT_LIMITS, env, signal, onProgress });
}
