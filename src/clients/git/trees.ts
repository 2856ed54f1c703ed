import { modeFor, SUBMODULE_MODE, SYMLINK_MODE, type TreeFile } from "../../rules/tree-file.js";
import { chunks, unique } from "../../support/collections.js";
import type { ObjectReader } from "./object-reader.js";
import { GitAbsentError, GitDamageError, GitLimitError, GitRefusedError } from "./run.js";

const FOLDER_MODE = "040000";
/** Git itself refuses to go deeper than this. */
const MAX_DEPTH = 4096;
const LISTED_BYTES_A_FILE = 200;
const TREES_A_READ = 500;
/** A small repository can repeat one folder until it lists millions of files. No real one of this size is so alike. */
const BOMB = { files: 50_000, distinctShare: 0.01 };

/** Lists every file of a commit, in the order of `git ls-tree -r`. */
export async function listFiles(reader: ObjectReader, commit: string, mostFiles: number): Promise<TreeFile[]> {
  const [root] = await reader.read([`${commit}^{tree}`], 0);
  if (!root) throw new GitRefusedError("commit");
  const mostBytes = Math.max(mostFiles * LISTED_BYTES_A_FILE, 2 ** 24);
  const trees = await readTrees(reader, root.id, mostBytes);
  const files: TreeFile[] = [];
  const pending = trees.get(root.id)?.toReversed() ?? [];
  let bytes = 0;
  for (let entry = pending.pop(); entry; entry = pending.pop()) {
    bytes += entry.path.length + entry.blob.length;
    if (entry.mode !== FOLDER_MODE) files.push(entry);
    if (files.length > mostFiles || bytes > mostBytes) throw new GitLimitError("too-many-files");
    if (entry.mode !== FOLDER_MODE) continue;
    for (const { path, mode, blob } of trees.get(entry.blob)?.toReversed() ?? [])
      pending.push({ path: `${entry.path}/${path}`, mode, blob });
  }
  if (files.length > BOMB.files && new Set(files.map(({ blob }) => blob)).size < BOMB.distinctShare * files.length)
    throw new GitLimitError("too-many-files");
  return files;
}

/** Reads each distinct tree below the root once, a level at a time, and returns their entries by id. */
async function readTrees(reader: ObjectReader, root: string, mostBytes: number): Promise<Map<string, TreeFile[]>> {
  const trees = new Map<string, TreeFile[]>();
  let bytesLeft = mostBytes;
  let level = [root];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > MAX_DEPTH) throw new GitLimitError("too-many-files");
    for (const ids of chunks(level, TREES_A_READ)) {
      for (const [id, bytes] of await readWithin(reader, ids, bytesLeft)) {
        bytesLeft -= bytes.length;
        trees.set(id, parseTree(bytes, id.length / 2));
      }
    }
    const folders = level.flatMap((id) => trees.get(id) ?? []).filter(({ mode }) => mode === FOLDER_MODE);
    level = unique(folders.map(({ blob }) => blob)).filter((id) => !trees.has(id));
  }
  return trees;
}

/** Each tree first gets an equal share of the limit, so that one read cannot hold more than the limit in memory. */
async function readWithin(reader: ObjectReader, ids: string[], mostBytes: number): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  let bytesLeft = mostBytes;
  for (const object of await reader.read(ids, mostBytes / ids.length)) {
    if (!object) throw new GitAbsentError();
    bytesLeft -= object.size;
    if (bytesLeft < 0) throw new GitLimitError("too-many-files");
    const [whole] = object.bytes ? [object] : await reader.read([object.id], object.size);
    contents.set(object.id, whole?.bytes ?? Buffer.alloc(0));
  }
  return contents;
}

/** An entry of a tree is its mode in octal, a space, its name, a zero byte, and its id as raw bytes. */
function parseTree(tree: Buffer, idBytes: number): TreeFile[] {
  const entries: TreeFile[] = [];
  for (let start = 0; start < tree.length; ) {
    const space = tree.indexOf(0x20, start);
    const zero = tree.indexOf(0, start);
    const end = zero + 1 + idBytes;
    if (space <= start || zero <= space + 1 || end > tree.length) throw new GitDamageError("git: a tree is corrupt");
    const mode = canonicalMode(Number.parseInt(tree.toString("latin1", start, space), 8));
    entries.push({ path: tree.toString("utf8", space + 1, zero), mode, blob: tree.toString("hex", zero + 1, end) });
    start = end;
  }
  return entries;
}

/** Old repositories have modes such as 100664, which git reads as the nearest of its five. */
function canonicalMode(mode: number): string {
  const kind = mode & 0o170000;
  if (kind === 0o100000) return modeFor(mode);
  if (kind === 0o120000) return SYMLINK_MODE;
  return kind === 0o040000 ? FOLDER_MODE : SUBMODULE_MODE;
}
