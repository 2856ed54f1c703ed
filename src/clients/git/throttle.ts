import pLimit from "p-limit";
import { waitUntil } from "../../support/pause.js";
import type { GitOptions } from "./run.js";

const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

/** Makes all calls to a server that is throttling wait together, while one at a time finds out whether it still is. */
export class Throttle {
  readonly #oneAtATime = pLimit(1);
  /** Set while the server is throttling. */
  #throttling: { since: number; pauses: number } | null = null;

  constructor(private readonly options: GitOptions) {}

  /** After this long, calls are still tried once each, but no longer waited for. */
  get isHopeless(): boolean {
    return this.#throttling !== null && this.#throttling.pauses >= 2 * this.options.attempts;
  }

  begin(): void {
    this.#throttling ??= { since: Date.now(), pauses: 0 };
  }

  async pass<Result>(call: () => Promise<Result>): Promise<Result> {
    const probed = this.#throttling && (await this.#oneAtATime(() => this.#probe(call)));
    return probed ? probed.result : call();
  }

  /** Waits, and then tries the call. Returns null if an earlier call has shown that the throttling is over. */
  async #probe<Result>(call: () => Promise<Result>): Promise<{ result: Result } | null> {
    if (!this.#throttling) return null;
    if (!this.isHopeless) {
      // The server names no time, so each pause is half of what has been waited so far.
      const pause = Math.min(Math.max((Date.now() - this.#throttling.since) / 2, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
      this.#throttling.pauses++;
      await waitUntil(Date.now() + pause, "the server's limit on git", this.options);
    }
    const result = await call();
    this.#throttling = null;
    return { result };
  }
}
