import { posix } from "node:path";
import { type Snapshot, snapshotAt } from "../crawl/examine/examine.js";
import { examineWithoutCorpus, type Verdict } from "../crawl/examine/without-corpus.js";
import { resolveSettings } from "../crawl/settings.js";
import { readStoredCopy } from "../format/packages/archive.js";
import { loadFiles } from "../format/packages/reader.js";
import { ShippedLicenses } from "../format/packages/shards.js";
import { describeLicense, describePassages } from "../format/reasons.js";
import type { Entry } from "../format/schema.js";
import { loadRules } from "../format/settings/rules.js";
import type { Version } from "../format/version.js";
import { type PackageFile, streamed, Tree } from "../rules/package.js";
import { isInstalled } from "../rules/provenance/provenance.js";
import { seenRepository } from "../rules/sighting.js";
import { RULES_VERSION } from "../rules/skill/measure.js";
import { type BlobStore, REGULAR_MODE } from "../rules/tree-file.js";
import { withScratchFolder } from "../support/files.js";
import { blobId } from "../support/hash.js";
import type { RunOptions } from "../support/progress.js";
import { visitUpstream } from "./fetch/upstream.js";

/** A copy of an older version that today's rules would store as a pointer. */
export interface RefusedCopy {
  id: string;
  reason: string;
  why: string;
}

export interface Reexamined {
  refused: RefusedCopy[];
  /** For this many copies only the stored files could be read, and not the rest of the repository. */
  withoutRepository: number;
}

/** A stored copy lacks most of its repository, so only a reason that rests on the copy's own files counts for it. */
const SEEN_IN_A_COPY = ["restrictive", "unexplained-terms", "unreadable", "holds-secret", "altered"];

/**
 * Examines the copies of a version that older rules built. A copy is read at its pin if its repository is on this machine,
 * or if `remote` is set, and otherwise from the version's own files.
 */
export async function reexamineCopies(
  version: Version,
  options: RunOptions & { remote?: boolean | undefined },
): Promise<Reexamined> {
  const { entries, rulesVersion, settings: built } = version.manifest;
  const pending = new Set(rulesVersion < RULES_VERSION ? entries.filter(({ storage }) => storage === "copy") : []);
  if (pending.size === 0) return { refused: [], withoutRepository: 0 };
  const { profile, licensePolicy } = built;
  const settings = await withScratchFolder((dir) =>
    resolveSettings({ dir, profile, licensePolicy, limits: built.limits }),
  );
  // An entry is eligible here whatever its language, since only its storage is in question.
  const rules = {
    settings: { ...settings, languages: built.languages },
    rules: loadRules(settings),
  };
  const refused: RefusedCopy[] = [];
  const examineIn = async (snapshot: Snapshot, own: Entry[], counts: (verdict: Verdict) => boolean): Promise<void> => {
    const verdicts = await examineWithoutCorpus(snapshot, own, rules);
    for (const [at, entry] of own.entries()) {
      const verdict = verdicts[at];
      if (verdict && isRefused(entry, verdict) && counts(verdict)) refused.push(refusalOf(entry, verdict));
      pending.delete(entry);
    }
  };

  const reachable = [...pending].filter(({ remote }) => options.remote || remote.startsWith("file:"));
  await visitUpstream(reachable, options, {
    wantsFiles: true,
    read: async (git, commit, own) =>
      examineIn(await snapshotAt(commit, seenRepository(own[0] as Entry), git), own, () => true),
    failed() {},
  });
  const withoutRepository = pending.size;
  const isSeenInCopy = ({ decision, provenance }: Verdict): boolean =>
    SEEN_IN_A_COPY.includes(decision.reason) || (decision.reason === "installed" && isInstalled(provenance));
  for (const entry of [...pending]) {
    const snapshot = await snapshotOfCopy(version, entry);
    if (snapshot) await examineIn(snapshot, [entry], isSeenInCopy);
  }
  return { refused: refused.sort((a, b) => a.id.localeCompare(b.id)), withoutRepository };
}

/** A curator's correction overrules every reason but a secret. */
function isRefused({ license }: Entry, { decision }: Verdict): boolean {
  return decision.storage === "pointer" && (license.correction === undefined || decision.reason === "holds-secret");
}

function refusalOf({ id }: Entry, { decision: { reason }, resolved }: Verdict): RefusedCopy {
  const why = [describeLicense({ license: { reason } }), ...describePassages(resolved.license).slice(0, 1)].join("; ");
  return { id, reason, why };
}

/** Lays the package and its shipped licence files out at the paths that they had. Returns null for a copy that is altered. */
async function snapshotOfCopy(version: Version, entry: Entry): Promise<Snapshot | null> {
  const stored = await readStoredCopy(version, entry);
  if (typeof stored === "string") return null;
  const files = (await loadFiles({ files: stored })).map((file) => ({
    ...file,
    path: posix.join(posix.dirname(entry.path), file.path),
  }));
  for (const name of entry.license.shipped) {
    const bytes = await new ShippedLicenses(version.folder).read(entry, name);
    const blob = blobId(bytes);
    const isPackaged = files.some((file) => blobId(file.bytes) === blob);
    const path = entry.license.files.find((file) => file.blob === blob)?.path ?? name;
    if (!isPackaged) files.push({ path, mode: REGULAR_MODE, bytes });
  }
  const tree = new Tree(files.map(({ path, mode, bytes }) => ({ path, mode, blob: blobId(bytes) })));
  return { repository: seenRepository(entry), tree, store: storeOf(files) };
}

function storeOf(files: PackageFile[]): BlobStore {
  const contents = new Map(files.map(({ bytes }) => [blobId(bytes), Buffer.from(bytes)]));
  const bytesOf = (blob: string): Buffer => contents.get(blob) ?? Buffer.alloc(0);
  return {
    sizes: async (blobs) => new Map(blobs.map((blob) => [blob, bytesOf(blob).length])),
    read: async (blobs, maxBytes) =>
      new Map(blobs.filter((blob) => bytesOf(blob).length <= maxBytes).map((blob) => [blob, bytesOf(blob)])),
    withFiles: (listed, task) => task(listed.map((file) => streamed({ ...file, bytes: bytesOf(file.blob) }))),
  };
}
