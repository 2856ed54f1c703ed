import { extname } from "node:path";
import { tiesOf } from "../format/entry-facts.js";
import { type Column, column } from "../format/export/parquet.js";
import { requireTableName, writeTable } from "../format/export/tables.js";
import type { Entry } from "../format/schema.js";
import { readVersion } from "../format/version.js";
import { clustersOf, splitInto } from "../rules/select/split.js";
import { sum, Tally } from "../support/collections.js";
import { UsageError } from "../support/errors.js";
import { toJson, writeAtomically } from "../support/files.js";
import { type RunOptions, warn } from "../support/progress.js";
import { percent, plural } from "../support/text.js";

export interface SplitOptions extends RunOptions {
  /** The shares of train, validation and test, or of train and test. The default is 80, 10 and 10. */
  shares?: number[] | undefined;
  seed?: number | undefined;
  /** A `.json` file gets the ids of each part. A `.csv`, `.jsonl` or `.parquet` file gets a row for each entry. */
  out: string;
}

export interface Split {
  out: string;
  /** The number of sets of entries that had to stay together. */
  clusters: number;
  parts: { name: string; entries: number; languages: Record<string, number> }[];
}

type Row = { entry: Entry; split: string };

const COLUMNS: Column<Row>[] = [
  column("id", "STRING", "The entry", ({ entry }) => entry.id),
  column("split", "STRING", "train, validation or test", ({ split }) => split),
  column("language", "STRING", "ISO 639-1 code of the prose", ({ entry }) => entry.language),
  column("repository", "STRING", "owner/name", ({ entry }) => entry.repository),
  column("family", "STRING", "Shared by the versions of one text", ({ entry }) => entry.family ?? null),
];
/** A part that misses its share by more than this gets a warning. */
const TOLERANCE = 0.05;

/** Divides a version's entries so that no family and no owner is in two parts. */
export async function split(path: string, options: SplitOptions): Promise<Split> {
  const { shares = [80, 10, 10], seed = 0, out } = options;
  if (
    ![2, 3].includes(shares.length) ||
    !shares.every((share) => share >= 0) ||
    !(sum(shares) > 0) ||
    sum(shares) === Infinity
  )
    throw new UsageError("--shares takes two or three numbers, as in 80,10,10.");
  if (extname(out) !== ".json") requireTableName(out);
  const { entries, name } = (await readVersion(path)).manifest;
  if (entries.some(({ family }) => !family))
    warn(
      options,
      `${name} records no families, so a translation may be parted from its original. Build on it to find them.`,
    );
  const names = shares.length === 2 ? ["train", "test"] : ["train", "validation", "test"];
  const items = entries.map((entry) => ({ ...entry, ties: tiesOf(entry) }));
  const parts = splitInto(items, shares, seed).map((own, at) => ({ name: names[at] ?? "", own }));
  const clusters = clustersOf(items);

  const isOff = parts.some(
    ({ own }, at) => Math.abs(own.length / items.length - (shares[at] ?? 0) / sum(shares)) > TOLERANCE,
  );
  const largest = Math.max(...clusters.map(({ length }) => length)) / items.length;
  const cause = `Families and owners tie the entries into ${plural(clusters.length, "cluster")}, and the largest holds ${percent(largest)} of them.`;
  if (isOff) warn(options, `The parts miss their shares. ${cause}`);
  const partOf = new Map(parts.flatMap(({ name: part, own }) => own.map(({ id }) => [id, part])));
  if (extname(out) === ".json")
    await writeAtomically(
      out,
      toJson(Object.fromEntries(parts.map((part) => [part.name, part.own.map(({ id }) => id)]))),
    );
  else
    await writeTable(
      out,
      COLUMNS,
      entries.map((entry) => ({ entry, split: partOf.get(entry.id) ?? "" })),
    );
  return {
    out,
    clusters: clusters.length,
    parts: parts.map(({ name: part, own }) => ({
      name: part,
      entries: own.length,
      languages: Object.fromEntries(Tally.of(own, ({ language }) => language)),
    })),
  };
}
