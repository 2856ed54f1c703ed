import type { LocalRepository } from "../../clients/git/repository.js";
import { Tree } from "../../rules/package.js";
import type { SeenRepository } from "../../rules/sighting.js";
import type { BlobStore } from "../../rules/tree-file.js";

/** One repository at one commit. A folder on disk is a snapshot too. */
export interface Snapshot {
  repository: SeenRepository;
  store: BlobStore;
  tree: Tree;
}

export async function snapshotAt(commit: string, repository: SeenRepository, git: LocalRepository): Promise<Snapshot> {
  return { repository, store: git, tree: new Tree(await git.files(commit)) };
}
