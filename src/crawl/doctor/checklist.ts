import { messageOf } from "../../support/errors.js";
import type { RunOptions } from "../../support/progress.js";
import type { Judgement } from "./matching.js";

export interface DoctorCheck extends Judgement {
  name: string;
}

/** Collects checks, with everything taken out that must not reach a bug report. */
export class Checklist {
  readonly checks: DoctorCheck[] = [];
  readonly #hidden = new Map<string, string>();

  constructor(
    private readonly total: number,
    private readonly options: RunOptions,
  ) {}

  hide(secret: string, shownAs: string): void {
    if (secret.length > 1) this.#hidden.set(secret, shownAs);
  }

  /** A task that throws is a fault, and `ifBroken` says what follows from it. Returns whether the check passed. */
  async run(name: string, ifBroken: string, task: () => Promise<string | Judgement>): Promise<boolean> {
    const result = await task().catch((error: unknown): Judgement => {
      this.options.signal?.throwIfAborted();
      return { ok: false, detail: `${messageOf(error).replace(/\.$/, "")}. ${ifBroken}` };
    });
    let { ok, detail } = typeof result === "string" ? { ok: true, detail: result } : result;
    const longestFirst = [...this.#hidden].sort(([a], [b]) => b.length - a.length);
    for (const [secret, shownAs] of longestFirst) detail = detail.replaceAll(secret, shownAs);
    this.checks.push({ name, ok, detail });
    this.options.onProgress?.({ type: "progress", stage: "check", done: this.checks.length, total: this.total });
    return ok;
  }
}
