import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { TreeFile } from "../../rules/tree-file.js";
import { unique } from "../../support/collections.js";
import { removeAll } from "../../support/files.js";
import { OBJECT_ID } from "../../support/hash.js";
import type { GitAccess, Remote, RemoteCall } from "./access.js";
import type { SkillHistory } from "./history.js";
import type { GitObject } from "./object-reader.js";
import { asLines, LocalRepository, refsIn } from "./repository.js";
import {
  type GitCall,
  GitDamageError,
  GitHashError,
  GitLimitError,
  GitRefusedError,
  git,
  isGitFailure,
} from "./run.js";

export interface RemoteOptions extends Remote {
  /** Brings small files along with a commit, which saves a request where most of them are wanted. */
  eager?: boolean | undefined;
  attempts?: number | undefined;
}

const SHA256_DIGITS = 64;
const SHA256_CONFIG = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";

/** A public repository, of which `gitDir` holds only the trees and blobs that were asked for. */
export class RemoteRepository extends LocalRepository {
  /** The commits and blobs that were asked for are fetched again if `gitDir` turns out to be damaged. */
  readonly #commits = new Set<string>();
  readonly #blobs = new Set<string>();
  #healing: Promise<void> | undefined;

  constructor(
    private readonly remote: RemoteOptions,
    gitDir: string,
    private readonly access: GitAccess,
  ) {
    super(gitDir, access.options);
  }

  /** A repository that was never fetched is fetched now, which tells its HEAD with two requests fewer than asking first. */
  override async head(): Promise<string | null> {
    if (existsSync(this.gitDir)) return this.listHead();
    try {
      return await this.#healed(() => this.#fetchRef("HEAD"));
    } catch (error) {
      if (error instanceof GitRefusedError && error.missing === "commit") return null;
      throw error;
    }
  }

  override async refs(): Promise<Map<string, string>> {
    const refs = await this.#ask((url, credential) =>
      git(["ls-remote", "--heads", "--tags", "--", url], { remote: true, credential }, this.options),
    );
    return refsIn(refs.toString());
  }

  /** A server takes only a full id, so a short one is looked up in the history of HEAD. */
  override async commitNamed(id: string): Promise<string | null> {
    try {
      await (id.length >= 40 ? this.#healed(() => this.#fetchCommit(id)) : this.#fetchHistory("HEAD"));
    } catch (error) {
      if (error instanceof GitRefusedError && error.missing === "commit") return null;
      throw error;
    }
    return super.commitNamed(id).catch(() => null);
  }

  /** Only renames that change nothing are followed, since telling the others would take every old text. */
  protected override async readHistory(commit: string): Promise<SkillHistory> {
    await this.#fetchHistory(commit).catch((error: unknown) => {
      if (!(error instanceof GitLimitError)) throw error;
    });
    return super.readHistory(commit, "--find-renames=100%");
  }

  override async listHead(): Promise<string | null> {
    const refs = await this.#ask((url, credential) =>
      git(["ls-remote", "--", url, "HEAD"], { remote: true, credential }, this.options),
    );
    return /^([0-9a-f]+)\tHEAD$/m.exec(refs.toString())?.[1] ?? null;
  }

  /** Asks the server, unless this very `gitDir` has fetched the commit before. */
  override async has(commit: string): Promise<boolean> {
    try {
      if ((await this.listHead()) !== commit) await this.#fetchCommit(commit);
      return true;
    } catch (error) {
      if (error instanceof GitRefusedError) return false;
      throw error;
    }
  }

  override async files(commit: string): Promise<TreeFile[]> {
    this.#commits.add(commit);
    await this.#healed(() => this.#fetchCommit(commit));
    return this.#healed(() => super.files(commit), true);
  }

  override async prefetch(blobs: string[]): Promise<void> {
    const present = new Set(await this.present(blobs));
    const absent = unique(blobs).filter((blob) => !present.has(blob));
    if (absent.length > 0) await this.#healed(() => this.#fetchBlobs(absent));
    for (const blob of blobs) this.#blobs.add(blob);
  }

  protected override objects(names: string[], maxBytes: number): Promise<(GitObject | null)[]> {
    return this.#healed(() => super.objects(names, maxBytes), true);
  }

  protected override run(args: string[], call: GitCall = {}): Promise<Buffer> {
    // A local call can fail on objects that git itself put here only if they have been damaged since.
    return call.remote ? super.run(args, call) : this.#healed(() => super.run(args, call), true);
  }

  /** Runs a task. If the folder is damaged, it is fetched afresh, once, and the task runs again. */
  async #healed<Result>(task: () => Promise<Result>, isLocal = false): Promise<Result> {
    try {
      return await task();
    } catch (error) {
      if (!(error instanceof GitDamageError || (isLocal && isGitFailure(error) && !(error instanceof GitLimitError))))
        throw error;
      this.#healing ??= this.#startAfresh();
      await this.#healing;
      return task();
    }
  }

  async #startAfresh(): Promise<void> {
    await this.#deleteFolder();
    await this.#makeFolder();
    for (const commit of this.#commits) await this.#fetchCommit(commit);
    if (this.#blobs.size > 0) await this.#fetchBlobs([...this.#blobs]);
  }

  /** The reader is closed first, since it holds the folder's packs open. */
  async #deleteFolder(): Promise<void> {
    await this.close();
    await removeAll(this.gitDir);
  }

  async #makeFolder(): Promise<void> {
    await Promise.all(["objects", "refs"].map((folder) => mkdir(join(this.gitDir, folder), { recursive: true })));
    await writeFile(join(this.gitDir, "HEAD"), "ref: refs/heads/main\n");
  }

  async #useSha256(): Promise<void> {
    await writeFile(join(this.gitDir, "config"), SHA256_CONFIG);
  }

  /** Fetches commits and trees, and no files. Git takes this depth to mean all. */
  async #fetchHistory(ref: string): Promise<void> {
    const marker = join(this.gitDir, `history-${ref}`);
    const isCommit = OBJECT_ID.test(ref);
    if (isCommit && existsSync(marker)) return;
    await this.#makeFolder();
    await this.#healed(() => this.#fetch(["--depth=2147483647", ref], "blob:none"));
    if (isCommit) await writeFile(marker, "");
  }

  #fetchBlobs(blobs: string[]): Promise<void> {
    return this.#fetch(["--stdin"], "blob:none", asLines(blobs));
  }

  async #fetchCommit(commit: string): Promise<void> {
    if (!existsSync(this.#markerOf(commit))) await this.#fetchRef(commit);
  }

  /** Fetches the commit that a ref or an id names, and returns its id. */
  async #fetchRef(ref: string): Promise<string> {
    await this.#makeFolder();
    if (ref.length === SHA256_DIGITS) await this.#useSha256();
    await this.#fetch(["--depth=1", ref], this.remote.eager ? "blob:limit=1m" : "blob:none");
    const [commit = ""] = (await readFile(join(this.gitDir, "FETCH_HEAD"), "utf8")).split("\t");
    // The marker is written last, so that a fetch that was killed half-way is made again.
    await writeFile(this.#markerOf(commit), "");
    return commit;
  }

  #markerOf(commit: string): string {
    return join(this.gitDir, `fetched-${commit}`);
  }

  async #fetch(what: string[], filter: string, input = ""): Promise<void> {
    // The remote is named only for this call, so that no other can fetch a missing object unasked.
    const config = [
      "core.bare=true",
      // A folder that a power cut has damaged is fetched again, so git need not wait for the disk.
      "core.fsync=none",
      "remote.origin.promisor=true",
      `remote.origin.partialCloneFilter=${filter}`,
      "fetch.negotiationAlgorithm=noop",
    ];
    const args = [
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-auto-maintenance",
      "--recurse-submodules=no",
      `--filter=${filter}`,
    ];
    await this.#ask(async (url, credential) => {
      await rm(join(this.gitDir, "shallow.lock"), { force: true });
      const call = { config: [...config, `remote.origin.url=${url}`], input, remote: true, credential };
      const fetch = (): Promise<Buffer> => this.run([...args, "origin", ...what], call);
      return fetch().catch(async (error: unknown) => {
        if (!(error instanceof GitHashError)) throw error;
        await this.#useSha256();
        return fetch();
      });
    });
  }

  async #ask(call: RemoteCall): Promise<Buffer> {
    try {
      return await this.access.call(this.remote, call, this.remote.attempts);
    } catch (error) {
      // The repository may have turned private, and then nothing that the token read of it may stay.
      if (error instanceof GitRefusedError && error.missing === "repository") await this.#deleteFolder();
      throw error;
    }
  }
}
