import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { GitOptions } from "./run.js";

const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

/** Makes all calls to a server that is throttling wait together, while one at a time finds out whether it still is. */
export class Throttle {
  readonly #scouts = pLimit(1);
  /** Set while the server is throttling. */
  #spell: { since: number; pauses: number } | null = null;

  constructor(private readonly options: GitOptions) {}

  /** After this long, calls are still tried once each, but no longer waited for. */
  get isHopeless(): boolean {
    return this.#spell !== null && this.#spell.pauses >= 2 * this.options.attempts;
  }

  begin(): void {
    this.#spell ??= { since: Date.now(), pauses: 0 };
  }

  async pass<Result>(call: () => Promise<Result>): Promise<Result> {
    const scouted = this.#spell && (await this.#scouts(() => this.#scout(call)));
    return scouted ? scouted.result : call();
  }

  /** Null if an earlier scout has found the way clear. */
  async #scout<Result>(call: () => Promise<Result>): Promise<{ result: Result } | null> {
    const { onProgress, signal } = this.options;
    if (!this.#spell) return null;
    if (!this.isHopeless) {
      // The server names no time, so each pause is half of what has been waited so far.
      const pause = Math.min(Math.max((Date.now() - this.#spell.since) / 2, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
      this.#spell.pauses++;
      onProgress?.({ type: "wait", reason: "the server's limit on git", until: new Date(Date.now() + pause) });
      await sleep(pause, undefined, { signal });
    }
    const result = await call();
    this.#spell = null;
    return { result };
  }
}
