import type { PackageFile } from "../rules/package.js";
import { SkillcorpusError } from "../support/errors.js";

/** A kind of work that a process can do, with all that its results depend on. */
export interface Capability {
  /** Such as an engine's name. */
  name: string;
  facts: unknown;
}

/** Does jobs, here or by way of a queue. A job is a package and some data, never a command. */
export interface Handler<Input, Output> {
  run: (files: PackageFile[], input: Input, signal: AbortSignal | undefined) => Promise<Output>;
  close: () => Promise<void>;
}

/** What a worker does for a queue. Its input is a stranger's, and must be validated. */
export interface WorkerHandler extends Capability, Handler<unknown, unknown> {}

/** Every worker that took the job died or failed. Running it again is unlikely to help. */
export class JobLostError extends SkillcorpusError {
  override name = "JobLostError";
}
