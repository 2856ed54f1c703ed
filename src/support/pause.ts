import { setTimeout as sleep } from "node:timers/promises";
import type { RunOptions } from "./progress.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Clock {
  now(): number;
  sleep(milliseconds: number, signal: AbortSignal | undefined): Promise<void>;
}

export const SYSTEM_CLOCK: Clock = {
  now: () => Date.now(),
  sleep: (milliseconds, signal) => sleep(Math.min(milliseconds, LONGEST_TIMER_MS), undefined, { signal }),
};

/** A pause that a server has asked for. Every task that calls the server waits for it to end. */
export class Pause {
  #until = 0;

  /** `reason` names the server's limit in the progress display. */
  constructor(
    private readonly reason: string,
    private readonly options: RunOptions,
    private readonly clock = SYSTEM_CLOCK,
  ) {}

  /** Makes the pause last until at least this time. */
  extendTo(until: number): void {
    this.#until = Math.max(this.#until, until);
  }

  get isOver(): boolean {
    return this.#until <= this.clock.now();
  }

  async wait(signal = this.options.signal): Promise<void> {
    while (!this.isOver) await waitUntil(this.#until, this.reason, { ...this.options, signal }, this.clock);
  }
}

/** Tells the user what is being waited for, and sleeps. */
export async function waitUntil(
  until: number,
  reason: string,
  { onProgress, signal }: RunOptions,
  clock = SYSTEM_CLOCK,
): Promise<void> {
  onProgress?.({ type: "wait", reason, until: new Date(until) });
  await clock.sleep(until - clock.now(), signal);
}
