import { setTimeout as sleep } from "node:timers/promises";
import type { RunOptions } from "../support/progress.js";
import type { Limit, Reply } from "./replies.js";

export type Resource = "search" | "graphql" | "core";

const RESET_MARGIN_MS = 25;
/** The Date header counts whole seconds, so a smaller difference says nothing about the clocks. */
const SKEW_NOTICED_MS = 2000;
const SPENT_WAIT_MS = 1000;

/** Decides when the next request may go, from what the replies said. There is no fixed gap. */
export class Pacer {
  readonly #quotas = new Map<Resource, { remaining: number; limit: number; resetAt: number }>();
  #pausedUntil = 0;

  constructor(private readonly options: RunOptions) {}

  /** Requests in one window, or null for a server without limits. */
  limitOf(resource: Resource): number | null {
    return this.#quotas.get(resource)?.limit ?? null;
  }

  async turn(resource: Resource): Promise<void> {
    for (;;) {
      const quota = this.#quotas.get(resource);
      const resetAt = quota && quota.remaining <= 0 ? quota.resetAt : 0;
      const until = Math.max(resetAt, this.#pausedUntil);
      if (until <= Date.now()) {
        // A request whose reply is lost still counts against the quota.
        if (quota) quota.remaining--;
        return;
      }
      const reason = until === resetAt ? `the ${resource} quota` : "a pause that GitHub asked for";
      this.options.onProgress?.({ type: "wait", reason, until: new Date(until) });
      await sleep(Math.min(until - Date.now(), 2 ** 31 - 1), undefined, { signal: this.options.signal });
    }
  }

  observe(resource: Resource, { headers }: Reply, met: Limit | null): void {
    const now = Date.now();
    const [remaining = Number.NaN, limit = Number.NaN, reset = Number.NaN] = ["remaining", "limit", "reset"].map(
      (name) => Number(headers[`x-ratelimit-${name}`]),
    );
    if (met?.kind === "pause")
      this.#pausedUntil = Math.max(this.#pausedUntil, now + met.seconds * 1000 + RESET_MARGIN_MS);
    if (Number.isNaN(remaining + reset)) {
      if (met?.kind === "quota") this.#pausedUntil = Math.max(this.#pausedUntil, now + 60_000);
      return;
    }
    const skew = Date.parse(String(headers.date)) - now;
    const stated = reset * 1000 - (Math.abs(skew) > SKEW_NOTICED_MS ? skew : 0) + RESET_MARGIN_MS;
    const resetAt = met?.kind === "quota" && stated <= now ? now + SPENT_WAIT_MS : stated;
    this.#quotas.set(resource, { remaining, limit, resetAt });
    this.options.onProgress?.({ type: "quota", resource, remaining, limit });
  }
}
