import { Pause, SYSTEM_CLOCK, waitUntil } from "../../support/pause.js";
import type { RunOptions } from "../../support/progress.js";
import type { Limit, Reply } from "./replies.js";

export type Resource = "search" | "graphql" | "core" | "anonymous";

const RESET_MARGIN_MS = 25;
/** The Date header counts whole seconds, so a smaller difference says nothing about the clocks. */
const SKEW_NOTICED_MS = 2000;
const SPENT_WAIT_MS = 1000;

const SEARCH_WINDOW_MS = 60_000;
/** Searches that are behind may catch up, but never come closer than this share of an even gap. */
const CLOSEST_SHARE = 0.7;

/** Decides when the next request may go, from what the replies said. A server without limits gets no gaps. */
export class Pacer {
  readonly #quotas = new Map<Resource, { remaining: number; limit: number; resetAt: number }>();
  readonly #pause: Pause;
  #lastSearchAt = 0;
  /** Null until the start of a window has been seen. */
  #windowMs: number | null = null;

  constructor(
    private readonly options: RunOptions,
    private readonly clock = SYSTEM_CLOCK,
  ) {
    this.#pause = new Pause("a pause that GitHub asked for", options, clock);
  }

  /** Requests in one window, or null for a server without limits. */
  limitOf(resource: Resource): number | null {
    return this.#quotas.get(resource)?.limit ?? null;
  }

  isSpent(resource: Resource): boolean {
    const quota = this.#quotas.get(resource);
    return quota !== undefined && quota.remaining <= 0 && quota.resetAt > this.clock.now();
  }

  async turn(resource: Resource): Promise<void> {
    const gap = resource === "search" ? this.#nextSearchAt() - this.clock.now() : 0;
    if (gap > 0) await this.clock.sleep(gap, this.options.signal);
    while (this.isSpent(resource) || !this.#pause.isOver) {
      const resetAt = this.isSpent(resource) ? this.#quotas.get(resource)?.resetAt : undefined;
      await (resetAt ? waitUntil(resetAt, `the ${resource} quota`, this.options, this.clock) : this.#pause.wait());
    }
    // A request whose reply is lost still counts against the quota.
    const quota = this.#quotas.get(resource);
    if (quota) quota.remaining--;
    if (resource === "search") this.#lastSearchAt = this.clock.now();
  }

  observe(resource: Resource, { headers }: Reply, met: Limit | null): void {
    const now = this.clock.now();
    const [remaining = Number.NaN, limit = Number.NaN, reset = Number.NaN] = ["remaining", "limit", "reset"].map(
      (name) => Number(headers[`x-ratelimit-${name}`]),
    );
    if (met?.kind === "pause") this.#pause.extendTo(now + met.seconds * 1000 + RESET_MARGIN_MS);
    if (Number.isNaN(remaining + reset)) {
      if (met?.kind === "quota") this.#pause.extendTo(now + 60_000);
      return;
    }
    const skew = Date.parse(String(headers.date)) - now;
    const stated = reset * 1000 - (Math.abs(skew) > SKEW_NOTICED_MS ? skew : 0) + RESET_MARGIN_MS;
    const resetAt = met?.kind === "quota" && stated <= now ? now + SPENT_WAIT_MS : stated;
    this.#quotas.set(resource, { remaining, limit, resetAt });
    this.options.onProgress?.({ type: "quota", resource, remaining, limit });
    if (resource === "search" && remaining === limit - 1)
      this.#windowMs = Math.min(resetAt - this.#lastSearchAt, SEARCH_WINDOW_MS);
  }

  /** GitHub refuses bursts of searches even within the quota, so what is left of it is spread over its window. */
  #nextSearchAt(): number {
    const quota = this.#quotas.get("search");
    if (!quota || quota.remaining <= 0 || !(quota.limit > 0)) return 0;
    const timeLeft = Math.min(quota.resetAt - this.#lastSearchAt, SEARCH_WINDOW_MS);
    const closest =
      this.#windowMs === null
        ? Math.min(SEARCH_WINDOW_MS / quota.limit, timeLeft)
        : (CLOSEST_SHARE * this.#windowMs) / quota.limit;
    return this.#lastSearchAt + Math.max(timeLeft / (quota.remaining + 1), closest);
  }
}
