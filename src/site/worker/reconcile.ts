// Compares a repository's rows on the board with the files of its default branch.

import { setImmediate as nextTurn } from "node:timers/promises";
import { webUrl } from "../../clients/git/address.js";
import type { LocalRepository } from "../../clients/git/repository.js";
import { parseMinhash } from "../../format/version.js";
import { type RepositoryIdentity, skillId } from "../../rules/identity.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { isSafePath, Tree } from "../../rules/package.js";
import type { MovableText } from "../../rules/rulings/moves.js";
import { findMoves } from "../../rules/rulings/moves.js";
import type { SkillDocument } from "../../rules/skill/document.js";
import { parseSkill } from "../../rules/skill/document.js";
import { fingerprintOf } from "../../rules/skill/fingerprint.js";
import { isRegular, type TreeFile } from "../../rules/tree-file.js";
import { decodeStart } from "../../support/decode.js";
import { sha256 } from "../../support/hash.js";
import { putRow } from "../database/rows.js";
import type { SiteStore } from "../database/store.js";
import { delist } from "../delete-skills.js";
import type { BoardSkill } from "../records.js";

const CHANGED = "It has changed since it was checked, so these results are of an earlier state.";

/** The SKILL.md files that the board can show. */
export function skillsIn(files: TreeFile[]): TreeFile[] {
  return new Tree(files).skills().filter((file) => isRegular(file) && isSafePath(file.path));
}

/** The same for the same files in the skill's folder, wherever that lies. */
export function stampOf(files: TreeFile[], skillPath: string): string {
  const folder = skillPath.slice(0, skillPath.lastIndexOf("/") + 1);
  const own = files.filter(({ path }) => path.startsWith(folder));
  return sha256(own.map(({ path, mode, blob }) => `${mode} ${blob} ${path.slice(folder.length)}`).join("\0"));
}

interface Head {
  identity: RepositoryIdentity;
  remote: string;
  commit: string;
  files: TreeFile[];
}

/** Follows what has moved, delists what went, and marks what has changed. Returns the rows that need a new check. */
export async function reconcile(store: SiteStore, repository: LocalRepository, head: Head): Promise<BoardSkill[]> {
  const rows = store.skills.inRepository(head.identity);
  const present = new Map(skillsIn(head.files).map((file) => [file.path, file]));
  const lost = rows.filter(({ path }) => !present.has(path));
  const taken = new Set(rows.map(({ path }) => path));
  const free = [...present.values()].filter(({ path }) => !taken.has(path));
  const moves = await movesOf(lost, free, repository);
  // A skill that lay in several folders keeps its address as long as one of them is left.
  for (const { id, blob } of lost.filter((row) => !moves.has(row.id))) {
    const left = rows.find((row) => present.has(row.path) && blob !== "" && row.blob === blob);
    if (left) moves.set(id, left.path);
  }
  await delist(
    store,
    lost.filter(({ id }) => !moves.has(id)),
  );
  return store.sql.transaction(() =>
    rows.flatMap(({ id }) => {
      const row = store.skills.get(id);
      return row ? update(store, row, moves.get(id) ?? row.path, head) : [];
    }),
  );
}

/** The new path of each lost row that has one, by id. */
async function movesOf(
  lost: BoardSkill[],
  free: TreeFile[],
  repository: LocalRepository,
): Promise<Map<string, string>> {
  if (lost.length === 0) return new Map();
  const texts = await repository.read(
    free.map(({ blob }) => blob),
    DEFAULT_LIMITS.skillBytes,
  );
  const placed: MovableText[] = [];
  for (const { path, blob } of free) {
    const { name, body } = documentOf(texts.get(blob));
    placed.push({ path, blob, name, fingerprint: fingerprintOf(body) });
    // Requests are answered between the files of a large repository.
    await nextTurn();
  }
  const sought = lost.map((row) => ({ ...row, fingerprint: parseMinhash(row.minhash) }));
  return new Map([...findMoves(sought, placed, () => false)].map(([from, to]) => [from.id, to.path]));
}

function update(store: SiteStore, row: BoardSkill, path: string, head: Head): BoardSkill[] {
  const { identity, remote, commit, files } = head;
  const id = skillId(identity, path);
  const isMoved = id !== row.id;
  const isSame = row.stamp ? row.stamp === stampOf(files, path) : row.commit === commit;
  const known = isMoved ? store.skills.get(id) : undefined;
  if (isMoved) store.skills.move(row.id, id);
  if (known) {
    putRow(store.skills, known);
    return [];
  }
  const now: BoardSkill = {
    ...row,
    ...identity,
    id,
    path,
    url: isMoved || identity.repository !== row.repository ? webUrl(remote, commit, path) : row.url,
    formerIds: isMoved ? [...(row.formerIds ?? []), row.id] : row.formerIds,
    notice: isSame ? undefined : CHANGED,
  };
  if (JSON.stringify(now) !== JSON.stringify(row)) putRow(store.skills, now);
  // A corpus's entry shows nothing of its security until someone submits it.
  return now.origin === "submitted" && !(isSame && now.stamp) ? [now] : [];
}

const FRONTMATTER_BYTES = 8192;
/** Runs in the thread that answers requests, and parsing more of each file would hold them up. */
const MAX_READ_BYTES = 128 * 1024;

export function documentOf(bytes: Uint8Array = Buffer.alloc(0), most = MAX_READ_BYTES): SkillDocument {
  return parseSkill(decodeStart(bytes, most), { frontmatterBytes: FRONTMATTER_BYTES });
}
