import { existsSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { checksumOf, filesOf, readChecksums } from "../format/checksums.js";
import { mostArchiveBytes, readStoredCopy } from "../format/packages/archive.js";
import { shippedRulings } from "../format/removals/shipped.js";
import type { Entry, Manifest } from "../format/schema.js";
import { archivePath, FILES, readCandidates, readVersion, type Version } from "../format/version.js";
import { isFileManagerLitter } from "../rules/file-kinds.js";
import { ownerKey, repositoryKey, skillId } from "../rules/identity.js";
import { loadLicenseRules } from "../rules/license/policy.js";
import { allowedChoice } from "../rules/license/spdx.js";
import { loaded } from "../rules/package.js";
import { MIN_SKILL_BYTES } from "../rules/select/eligibility.js";
import { quotaOf } from "../rules/select/round-robin.js";
import { compareText, groupBy, Tally } from "../support/collections.js";
import { SkillcorpusError, UsageError } from "../support/errors.js";
import { isHubLink, listFiles, readText } from "../support/files.js";
import { hasBlobId, sha256 } from "../support/hash.js";
import { type RunOptions, startStage } from "../support/progress.js";
import { groupByPin, UnusableError, visitUpstream } from "./fetch/upstream.js";
import { type Reexamined, reexamineCopies } from "./reexamine.js";

export interface Fault {
  /** The entry concerned, if there is one. */
  id: string | null;
  problem: string;
}

export interface VerifyOptions extends RunOptions {
  /** Also ask each repository whether the pin can still be had, and read older copies there. */
  remote?: boolean | undefined;
}

export interface Verification extends Reexamined {
  ok: boolean;
  entries: number;
  faults: Fault[];
}

/** Checks a version against its schema, the selection rules and its own digests. Faults are a result, not an error. */
export async function verify(path: string, options: VerifyOptions = {}): Promise<Verification> {
  const faults: Fault[] = [];
  const add = (id: string | null, problem: string): void => void faults.push({ id, problem });
  const unreadable = (error: unknown): undefined => {
    if (!(error instanceof SkillcorpusError) || error instanceof UsageError) throw error;
    add(null, error.message);
  };
  const version = await readVersion(path).catch(unreadable);
  if (version) {
    if (isAlone(version))
      add(
        null,
        "the manifest stands alone, so its copies and other files cannot be checked; give the version's whole folder",
      );
    else await checkFiles(version, add).catch(unreadable);
    await checkEntries(version, add, options).catch(unreadable);
    checkCaps(version.manifest, add);
    await checkTurns(version, add).catch(unreadable);
    if (options.remote) await checkPins(version, add, options);
  }
  const older = (version && (await reexamineCopies(version, options).catch(unreadable))) ?? {
    refused: [],
    withoutRepository: 0,
  };
  faults.sort((a, b) => compareText(a.id ?? "", b.id ?? ""));
  return { ok: faults.length === 0, entries: version?.manifest.entries.length ?? 0, faults, ...older };
}

function isAlone({ folder }: Version): boolean {
  return [FILES.checksums, FILES.candidates, FILES.fingerprints, FILES.jsonl].every(
    (name) => !existsSync(join(folder, name)),
  );
}

type AddFault = (id: string | null, problem: string) => void;

async function checkFiles({ folder, manifest }: Version, add: AddFault): Promise<void> {
  const expected = filesOf(manifest);
  const entries = new Map(manifest.entries.map((entry) => [entry.id, entry]));
  const found = new Map(
    (await listFiles(folder, (name) => name === ".git" || isFileManagerLitter(name)))
      // Hugging Face's client keeps its notes there when it downloads a version.
      .filter(({ path }) => !path.startsWith(".cache/huggingface/"))
      .map(({ path, isRegular }) => [path, isRegular || isHubLink(folder, path)]),
  );
  const checksums = found.get(FILES.checksums) ? await readChecksums(folder) : null;
  const absence = (path: string): string => `${path} is ${found.has(path) ? "not a regular file" : "missing"}`;
  if (!checksums) add(null, absence(FILES.checksums));
  for (const [path, id] of expected) {
    const problem = found.get(path) ? await fileProblem(folder, path, entries.get(id ?? ""), checksums) : absence(path);
    if (problem) add(id, problem);
  }
  const ids = [...manifest.entries, ...manifest.tombstones].map(({ id }) => id);
  const isForeign = (path: string): boolean => !expected.has(path) && path !== FILES.checksums;
  for (const path of [...found.keys()].filter(isForeign))
    add(ids.find((id) => path.includes(id)) ?? null, `${path} is no part of this version`);
  for (const path of [...(checksums?.keys() ?? [])].filter(isForeign))
    add(null, `${FILES.checksums} lists ${path}, which is no part of this version`);
}

async function fileProblem(
  folder: string,
  path: string,
  entry: Entry | undefined,
  checksums: Map<string, string> | null,
): Promise<string | null> {
  if (statSync(join(folder, path)).size > mostBytesOf(path, entry)) return `${path} is far larger than it can be`;
  const isAltered = checksums && checksums.get(path) !== (await publishedChecksumOf(folder, path));
  return isAltered ? `${path} does not match its checksum` : null;
}

/** Hugging Face adds a line to .gitattributes for each large file that is uploaded. */
async function publishedChecksumOf(folder: string, path: string): Promise<string> {
  if (path !== FILES.gitattributes) return checksumOf(join(folder, path));
  return sha256((await readText(join(folder, path))).replace(/^\S+ filter=lfs diff=lfs merge=lfs -text\n/gm, ""));
}

/** The size is checked before a file is read, since a sparse one can claim terabytes. */
function mostBytesOf(path: string, entry: Entry | undefined): number {
  if (!entry) return 2 ** 36;
  return path === archivePath(entry) ? mostArchiveBytes(entry) : 2 ** 27;
}

async function checkEntries(version: Version, add: AddFault, options: RunOptions): Promise<void> {
  const { entries, settings } = version.manifest;
  const { allowed } = loadLicenseRules(settings.licensePolicy);
  const rulings = await shippedRulings(version.folder);
  const step = startStage("verify", entries.length, options);
  for (const entry of entries) {
    options.signal?.throwIfAborted();
    const { id, license, language } = entry;
    const isCopy = entry.storage === "copy";
    const rules: [isBroken: boolean, problem: string][] = [
      [id !== skillId(entry, entry.path, entry.generation), "the id is not that of its repository and path"],
      [entry.bytes < MIN_SKILL_BYTES, `SKILL.md has fewer than ${MIN_SKILL_BYTES} bytes`],
      [!settings.languages.includes(language), `${language} is not one of the version's languages`],
      [isCopy ? rulings.modeFor(entry) !== undefined : rulings.drops(entry), "it is here against a removal request"],
      [
        isCopy && (license.reason !== "open" || !allowedChoice(license.spdx ?? "", allowed)),
        "it is a copy without an allowed licence",
      ],
      [
        isCopy && license.upstream !== undefined && !allowedChoice(license.upstream.spdx ?? "", allowed),
        "it is a copy, and its original has no allowed licence",
      ],
      [isCopy && license.shipped.length === 0, "it is a copy without a licence text"],
    ];
    for (const [, problem] of rules.filter(([isBroken]) => isBroken)) add(id, problem);
    const problem = isCopy && (await archiveProblem(version, entry));
    if (problem) add(id, problem);
    step();
  }
}

async function archiveProblem(version: Version, entry: Entry): Promise<string | null> {
  const files = await readStoredCopy(version, entry);
  if (typeof files === "string") return files === "altered" ? "its package does not match its digest" : null;

  const file = files.find(({ path, size }) => path === posix.basename(entry.path) && size === entry.bytes);
  const isSame = file && hasBlobId((await loaded(file)).bytes, entry.blob);
  return isSame ? null : "its SKILL.md is not the one that was measured";
}

function checkCaps({ entries, settings }: Manifest, add: AddFault): void {
  const checkCap = (what: string, keyOf: (entry: Entry) => string, capOf: (key: string) => number): void => {
    for (const [key, own] of groupBy(entries, keyOf))
      for (const { id } of own.slice(capOf(key))) add(id, `its ${what} has more than ${capOf(key)} entries`);
  };
  checkCap("repository", repositoryKey, () => settings.perRepository);
  checkCap(
    "language",
    ({ language }) => language,
    (language) => quotaOf(settings, language),
  );
  if (settings.profile !== "default") return;
  for (const [first, ...rest] of groupBy(entries, ({ blob }) => blob).values())
    for (const { id } of rest) add(id, `it is an exact copy of ${first.id}`);
}

async function checkTurns(version: Version, add: AddFault): Promise<void> {
  const { entries, settings, base, revision } = version.manifest;
  const byLanguage = groupBy(entries, ({ language }) => language);
  if (!existsSync(join(version.folder, FILES.candidates))) return;

  // Kept, included and redacted entries upset the turns, so only an untouched, fresh selection can be held to them.
  const isFresh =
    base === null && !settings.parallel && revision === 1 && !entries.some(({ includedBecause }) => includedBecause);
  const turns = new Map(
    [...byLanguage].map(([language, own]) => {
      const served = Tally.of(own, ownerKey);
      return [
        language,
        { served, most: served.ranked()[0]?.[1] ?? 0, isFull: own.length >= quotaOf(settings, language) },
      ];
    }),
  );
  const unlisted = new Set(entries.map(({ id }) => id));
  for await (const candidate of readCandidates(version)) {
    if (candidate.outcome === "selected" && !unlisted.delete(candidate.id))
      add(candidate.id, `${FILES.candidates} has it as selected, but it is no entry`);
    if (!isFresh || candidate.outcome !== "not-needed") continue;
    const set = turns.get(candidate.language ?? "");
    if (!set?.isFull || set.served.count(ownerKey(candidate)) < set.most - 1)
      add(candidate.id, "it was passed over out of turn");
  }
  for (const id of unlisted) add(id, `${FILES.candidates} does not have it as selected`);
}

function checkPins({ manifest: { entries } }: Version, add: AddFault, options: RunOptions): Promise<void> {
  const step = startStage("pin", groupByPin(entries).length, options);
  return visitUpstream(entries, options, {
    wantsFiles: false,
    async read(repository, commit) {
      if (!(await repository.has(commit))) throw new UnusableError("the repository or the commit is gone");
      step();
    },
    failed(own, reason) {
      for (const { id, repository } of own) add(id, `its pin in ${repository} cannot be had: ${reason}`);
      step();
    },
  });
}
