import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import { parseRemote } from "../../clients/git/address.js";
import { gitDirOf, repositoryRoot } from "../../clients/git/local.js";
import { LocalRepository } from "../../clients/git/repository.js";
import { foldersUpFrom } from "../../rules/license/files.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { Tree } from "../../rules/package.js";
import { REGULAR_MODE, SYMLINK_MODE, type TreeFile } from "../../rules/tree-file.js";
import { unique } from "../../support/collections.js";
import { isFolder, listFiles } from "../../support/files.js";

/** Beside each folder on the way to the root, these hold evidence about licences. */
const SIDE_FOLDERS = [".", "LICENSES", ".reuse", ".agents", ".claude-plugin", ".codex-plugin", ".cursor-plugin"];

/** Files on disk, seen as a commit would hold them. A file's path serves as its blob id. */
export class LocalTree {
  private constructor(
    readonly root: string,
    readonly tree: Tree,
  ) {}

  /** The files of `folder` and of those above it up to its repository's root; with `deep`, all below it too. */
  static async around(folder: string, deep: boolean): Promise<LocalTree> {
    const root = repositoryRoot(folder) ?? folder;
    const prefix = relative(root, folder).split(sep).join("/") || ".";
    const below = deep ? await listFiles(folder, (name) => name === ".git") : [];
    const beside = foldersUpFrom(prefix)
      .flatMap((each) => SIDE_FOLDERS.map((side) => posix.join(each, side)))
      .filter((each) => isFolder(join(root, each)))
      .flatMap((each) => readdirSync(join(root, each)).map((name) => posix.join(each, name)));
    const paths = unique([...beside, ...below.map(({ path }) => posix.join(prefix, path))]).filter(
      (path) => path !== ".git",
    );
    const files = paths.sort().flatMap((path): TreeFile[] => {
      const stats = lstatSync(join(root, path));
      return stats.isFile() || stats.isSymbolicLink()
        ? [{ path, blob: path, mode: stats.isFile() ? REGULAR_MODE : SYMLINK_MODE }]
        : [];
    });
    return new LocalTree(root, new Tree(files));
  }

  /** The `owner/name` of its origin, if it is a clone. */
  async repository(): Promise<string | undefined> {
    const gitDir = gitDirOf(this.root);
    const origin =
      gitDir &&
      (await new LocalRepository(gitDir, { ...DEFAULT_LIMITS, env: process.env }).originUrl().catch(() => null));
    return origin ? parseRemote(origin)?.repository : undefined;
  }

  size(path: string): number {
    return lstatSync(join(this.root, path)).size;
  }

  /** For a link, its target, as git stores it. */
  read(path: string): Buffer {
    const file = join(this.root, path);
    return lstatSync(file).isSymbolicLink() ? readlinkSync(file, "buffer") : readFileSync(file);
  }
}
