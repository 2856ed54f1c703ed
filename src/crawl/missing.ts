import { withoutDropped } from "../format/removals/scrub.js";
import type { Manifest } from "../format/schema.js";
import { identityOf, type RepositoryIdentity } from "../rules/identity.js";
import type { CurrentRulings } from "../rules/rulings/rulings.js";
import { compareText } from "../support/collections.js";
import { RefusedError, RetryableError, SkillcorpusError } from "../support/errors.js";
import type { RunOptions } from "../support/progress.js";

/** Retries ran out. The state is kept, so the same call goes on from where this one stopped. */
export class IncompleteError extends SkillcorpusError {
  override name = "IncompleteError";

  constructor(readonly missing: Manifest["missing"]) {
    const list = missing.map(({ what, why }) => `${what} (${why})`).join("; ");
    super(
      `Could not get ${list}. The state is kept: run the same command to go on, or add --allow-missing to publish without.`,
    );
  }
}

/** So many failures mean that the host is down, and trying the rest would only take long. */
const GIVE_UP_AFTER = 8;

/** A repository or a file, or else words that name neither. */
export type Lacking = (RepositoryIdentity & { path?: string }) | string;

/** What could not be had. It fails the build, unless the curator chose to publish without it. */
export class Missing {
  readonly #items: Manifest["missing"] = [];
  readonly #fatal: Manifest["missing"] = [];

  constructor(
    private readonly allowed: boolean,
    private readonly current: CurrentRulings,
    private readonly options: RunOptions,
  ) {}

  /** What was dropped on request is left out, since it is not missed and must not be named. */
  get items(): Manifest["missing"] {
    return withoutDropped(this.#items, this.current.rulings).sort((a, b) => compareText(a.what, b.what));
  }

  /** The task's result, or undefined if it was refused or its retries ran out. */
  async attempt<Result>(lacking: Lacking, task: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await task();
    } catch (error) {
      if (!(error instanceof RetryableError || error instanceof RefusedError)) throw error;
      this.add(lacking, error.message);
      return undefined;
    }
  }

  add(lacking: Lacking, why: string): void {
    if (this.allowed) this.skip(lacking, why);
    else if (this.#fatal.push(...this.#itemsFor(lacking, why)) >= GIVE_UP_AFTER) this.check();
  }

  /** Lists an item without failing the build, as for a repository past a limit. */
  skip(lacking: Lacking, why: string): void {
    for (const item of this.#itemsFor(lacking, why)) {
      this.#items.push(item);
      this.options.onProgress?.({ type: "warning", message: `Going on without ${item.what} (${why}).` });
    }
  }

  check(): void {
    if (this.#fatal.length > 0) throw new IncompleteError([...this.#fatal]);
  }

  #itemsFor(lacking: Lacking, why: string): Manifest["missing"] {
    if (typeof lacking === "string") return [{ what: lacking, why }];
    const { repository, path } = lacking;
    const item = { what: path ? `${repository}/${path}` : repository, why, place: { ...identityOf(lacking), path } };
    const isListed = [...this.#items, ...this.#fatal].some(({ what }) => what === item.what);
    return isListed ? [] : withoutDropped([item], this.current.rulings);
  }
}
