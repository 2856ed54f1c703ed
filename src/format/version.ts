import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { type Fingerprint, fingerprintFromBytes, fingerprintToBytes } from "../rules/skill/fingerprint.js";
import { compareText, Tally } from "../support/collections.js";
import { SkillcorpusError, UsageError } from "../support/errors.js";
import { isFolder, readJsonLines, readJsonWhole, readText, writeAtomically } from "../support/files.js";
import { withLocalPaths } from "./local-remotes.js";
import type { Entry } from "./schema.js";
import {
  type Candidate,
  candidateSchema,
  fingerprintSchema,
  type Manifest,
  manifestSchema,
  VERSION_NAME,
} from "./schema.js";
import { upgradeManifest } from "./upgrade.js";

export const DEFAULT_DIR = "corpus";
export const LOCK_FILE = "corpus.lock.json";

/** The files of a version, besides its copies. */
export const FILES = {
  manifest: "manifest.json",
  candidates: "candidates.jsonl",
  fingerprints: "fingerprints.jsonl",
  removals: "removals.json",
  readme: "README.md",
  attribution: "ATTRIBUTION.md",
  jsonl: "entries.jsonl",
  csv: "entries.csv",
  parquet: "entries.parquet",
  texts: "texts.parquet",
  files: "files.parquet",
  croissant: "croissant.json",
  citation: "CITATION.cff",
  zenodo: ".zenodo.json",
  report: "report.html",
  gitattributes: ".gitattributes",
  checksums: "SHA256SUMS",
} as const;

export interface Version {
  folder: string;
  manifest: Manifest;
}

/**
 * The semantic version of the data, as Croissant defines it: taking data out raises the first number, and new metadata
 * the last. It starts at the number in the version's name.
 */
export function datasetVersionOf(
  { name, revision, datasetVersion }: Pick<Manifest, "name" | "revision" | "datasetVersion">,
  change?: "data" | "metadata",
): string {
  const first = Number(/\d{1,9}/.exec(name)?.[0] ?? 1) + revision - 1;
  const [major = first, minor = 0, patch = 0] = datasetVersion?.split(".").map(Number) ?? [];
  return change === "data" ? `${major + 1}.0.0` : `${major}.${minor}.${change ? patch + 1 : patch}`;
}

type Stored = Pick<Entry, "id" | "shard">;

export function archivePath({ id, shard }: Stored): string {
  return shard ? `skills/${shard}/${id}.tar` : `skills/${id}.tar`;
}

/** Returns the file that holds one licence text of a copy. In a large version, that is the archive of its whole shard. */
export function licensePath({ id, shard }: Stored, name: string): string {
  return shard ? `licenses/${shard}.tar` : `licenses/${id}/${name}`;
}

/** `path` is a version's folder or its manifest.json, which may come from anyone. */
export async function readVersion(path: string): Promise<Version> {
  const file = isFolder(path) ? join(path, FILES.manifest) : path;
  if (!existsSync(file))
    throw new UsageError(`${file} does not exist. Give a version's folder, such as corpus/v1, or its manifest.json.`);
  const manifest = await readJsonWhole(file, manifestSchema, upgradeManifest);
  const [[id, count] = ["", 0]] = Tally.of([...manifest.entries, ...manifest.tombstones], (entry) => entry.id).ranked();
  if (count > 1)
    throw new SkillcorpusError(`${file}: the id ${id} is there twice. Restore the file from where it was published.`);
  return { folder: dirname(file), manifest: await withLocalPaths(manifest, join(dirname(file), "..")) };
}

/** Every version of the corpus in `dir`, newest first. */
export async function listVersions(dir: string): Promise<Version[]> {
  const names = existsSync(dir) ? readdirSync(dir) : [];
  const found = names.filter((name) => VERSION_NAME.test(name) && existsSync(join(dir, name, FILES.manifest)));
  const versions = await Promise.all(found.map((name) => readVersion(join(dir, name))));
  return versions.sort(
    (a, b) =>
      compareText(b.manifest.createdAt, a.manifest.createdAt) ||
      b.folder.localeCompare(a.folder, "en", { numeric: true }),
  );
}

/** A command may go through a version's candidates several times, and validating them costs more than reading them. */
const validated = new WeakSet<Version>();

/** Nothing, for a manifest that stands alone. */
export async function* readCandidates(version: Version): AsyncGenerator<Candidate> {
  const path = join(version.folder, FILES.candidates);
  if (!existsSync(path)) return;
  yield* readJsonLines(path, validated.has(version) ? z.custom<Candidate>() : candidateSchema);
  validated.add(version);
}

export async function readFingerprintLines({ folder }: Version): Promise<z.infer<typeof fingerprintSchema>[]> {
  const path = join(folder, FILES.fingerprints);
  const lines = [];
  if (existsSync(path)) for await (const line of readJsonLines(path, fingerprintSchema)) lines.push(line);
  return lines;
}

/** By entry id. */
export async function readFingerprints(version: Version): Promise<Map<string, Fingerprint | null>> {
  return new Map((await readFingerprintLines(version)).map(({ id, minhash }) => [id, parseMinhash(minhash)]));
}

export function parseMinhash(minhash: string | null): Fingerprint | null {
  return minhash ? fingerprintFromBytes(Buffer.from(minhash, "base64")) : null;
}

export function toMinhash(fingerprint: Fingerprint | null | undefined): string | null {
  return fingerprint ? fingerprintToBytes(fingerprint).toString("base64") : null;
}

/** Two curators each add lines to these files, and git can then keep the lines of both without a conflict. */
export async function letGitMergeLines(dir: string): Promise<void> {
  const path = join(dir, ".gitattributes");
  const known = existsSync(path) ? await readText(path) : "";
  const lacking = ["removals.yaml", "reviews.jsonl", LOCK_FILE].filter((name) => !known.includes(name));
  const lines = lacking.map((name) => `/${name} merge=union\n`).join("");
  if (lines) await writeAtomically(path, known.replace(/(?<=[^\n])$/, "\n") + lines);
}
