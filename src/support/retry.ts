import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { RetryableError } from "./errors.js";

const FIRST_BACKOFF_MS = 100;
const LONGEST_BACKOFF_MS = 8000;

/** The one retry policy: only a `RetryableError` is tried again, and the last one is thrown as it is. */
export async function withRetries<Result>(
  task: (attempt: number) => Promise<Result>,
  { attempts, signal }: { attempts: number; signal?: AbortSignal | undefined },
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    signal?.throwIfAborted();
    try {
      return await task(attempt);
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof RetryableError) || attempt >= attempts) throw error;
    }
    const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** (attempt - 1), LONGEST_BACKOFF_MS);
    await sleep(backoff * (0.75 + Math.random() / 4), undefined, { signal });
  }
}

/** A signal that follows the given ones, and that any number of running tasks may listen to without a warning. */
export function sharedSignal(...signals: (AbortSignal | undefined)[]): AbortSignal {
  const signal = AbortSignal.any(signals.filter((each) => each !== undefined));
  setMaxListeners(0, signal);
  return signal;
}

/** Runs a task with a signal that also fires at a deadline. Unlike `AbortSignal.any`, it leaves no listener behind. */
export async function withDeadline<Result>(
  seconds: number,
  signal: AbortSignal | undefined,
  task: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const follow = (): void => controller.abort(signal?.reason);
  const timer = setTimeout(() => controller.abort(new RetryableError(`no answer within ${seconds} s`)), seconds * 1000);
  signal?.addEventListener("abort", follow);
  try {
    return await task(controller.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", follow);
  }
}

/** Stops waiting at the signal, for work that cannot be told to stop. */
export async function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  let stop = (): void => {};
  const aborted = new Promise<never>((_, reject) => {
    stop = () => reject(signal?.reason);
  });
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  try {
    return await Promise.race([work, aborted]);
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}

/** Reads a Retry-After header, which gives seconds or a date. Null if it is absent or malformed. */
export function retryAfterSeconds(header: string | number | undefined, now = Date.now()): number | null {
  const text = String(header);
  const seconds = /^[\d.]+$/.test(text) ? Number(text) : (Date.parse(text) - now) / 1000;
  return Number.isFinite(seconds) ? seconds : null;
}
