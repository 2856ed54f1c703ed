import type { LocalRepository } from "../../clients/git/repository.js";

/** Each open repository keeps one idle git process, which takes about a megabyte and three file descriptors. */
const MAX_OPEN = 256;

/** Keeps the repositories that a run has read open, so that its later stages need not start git again. */
export class OpenRepositories {
  /** The least recently used repository comes first. */
  readonly #byKey = new Map<string, LocalRepository>();
  /** A slow task may still be using one of these, and so may have started git again. */
  readonly #evicted: LocalRepository[] = [];

  get(key: string, open: () => LocalRepository): LocalRepository {
    const repository = this.#byKey.get(key) ?? open();
    this.#byKey.delete(key);
    this.#byKey.set(key, repository);
    for (const [oldKey, oldest] of this.#byKey) {
      if (this.#byKey.size <= MAX_OPEN) break;
      this.#byKey.delete(oldKey);
      this.#evicted.push(oldest);
      void oldest.close();
    }
    return repository;
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#evicted, ...this.#byKey.values()].map((repository) => repository.close()));
  }
}
