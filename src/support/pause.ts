import { setTimeout as sleep } from "node:timers/promises";
import type { RunOptions } from "./progress.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A pause that a server has asked for. Every task that calls the server waits for it to end. */
export class Pause {
  #until = 0;

  /** `reason` names the server's limit in the progress display. */
  constructor(
    private readonly reason: string,
    private readonly options: RunOptions,
  ) {}

  /** Makes the pause last until at least this time. */
  extendTo(until: number): void {
    this.#until = Math.max(this.#until, until);
  }

  get isOver(): boolean {
    return this.#until <= Date.now();
  }

  async wait(signal = this.options.signal): Promise<void> {
    while (!this.isOver) await waitUntil(this.#until, this.reason, { ...this.options, signal });
  }
}

/** Tells the user what is being waited for, and sleeps. */
export async function waitUntil(until: number, reason: string, { onProgress, signal }: RunOptions): Promise<void> {
  onProgress?.({ type: "wait", reason, until: new Date(until) });
  await sleep(Math.min(until - Date.now(), LONGEST_TIMER_MS), undefined, { signal });
}
