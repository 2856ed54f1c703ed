import { z } from "zod";
import { sum } from "../../support/collections.js";
import { retryAfterSeconds } from "../../support/retry.js";

export interface Reply {
  status: number;
  headers: Record<string, string | number | undefined>;
  data: unknown;
}

/** A reply that says "not now". `quota` lasts until the reset; `pause` holds the whole API. */
export type Limit = { kind: "quota" } | { kind: "pause"; seconds: number };

const UNSTATED_PAUSE_SECONDS = 60;
const SECONDS_IN: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600 };
const complaint = z.object({
  message: z.string().optional(),
  errors: z.array(z.object({ type: z.string().optional(), message: z.string().optional() })).catch([]),
});

export function isServerFault(status: number): boolean {
  return status >= 500 || status === 408;
}

/** What the server said was wrong, whether in a REST message or among GraphQL's errors. */
export function complaintIn({ data }: Reply): string {
  const parsed = complaint.safeParse(data).data;
  return [parsed?.message, ...(parsed?.errors ?? []).flatMap(({ type, message }) => [type, message])]
    .filter(Boolean)
    .join(" ");
}

/** A token's missing scope, or an owner's rule against tokens. Neither changes with time. */
export function isPolicyRefusal(said: string): boolean {
  return /\b(?:INSUFFICIENT_SCOPES|FORBIDDEN)\b|IP allow list|SAML|forbids access|access restrictions|not accessible by/.test(
    said,
  );
}

/** `earlier` counts the limits that this same request has met, since waiting too briefly risks a ban. */
export function limitIn(reply: Reply, earlier: number, now: number): Limit | null {
  const said = complaintIn(reply);
  const isLimit =
    reply.status === 429 || ([200, 403].includes(reply.status) && /rate limit|\bRATE_LIMIT|abuse detection/.test(said));
  const asked = retryAfterSeconds(reply.headers["retry-after"], now);
  if (asked !== null && (isLimit || reply.status >= 400)) return { kind: "pause", seconds: Math.max(asked, 0.1) };
  const stated = /try again in ((?:[\d.]+(?:ms|s|m|h))+)/.exec(said)?.[1];
  if (stated && reply.status >= 400) {
    const parts = [...stated.matchAll(/([\d.]+)(ms|s|m|h)/g)];
    const seconds = sum(parts.map(([, amount, unit = "s"]) => Number(amount) * (SECONDS_IN[unit] ?? 1)));
    // Asking again at exactly that time is reported to fail.
    return { kind: "pause", seconds: seconds + 0.25 * 2 ** earlier };
  }
  const isSpent = String(reply.headers["x-ratelimit-remaining"]) === "0" && !/secondary/.test(said);
  if (isSpent && (isLimit || (reply.status === 403 && !/blocked/.test(said)))) return { kind: "quota" };
  return isLimit ? { kind: "pause", seconds: UNSTATED_PAUSE_SECONDS * 2 ** Math.min(earlier, 4) } : null;
}
