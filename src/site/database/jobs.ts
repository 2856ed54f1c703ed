import { randomUUID } from "node:crypto";
import type { SkillRef } from "../../rules/target.js";
import type { Sql } from "../../support/sqlite/sql.js";

export const JOB_STATUSES = ["queued", "running", "completed", "failed", "unsupported"] as const;

/** What every job says of itself: its kind, and the repository or skill that it is about. */
export interface JobInput {
  kind: string;
  place: SkillRef;
}

/** How a job ended. */
export interface Ending {
  status: Exclude<(typeof JOB_STATUSES)[number], "queued" | "running">;
  result?: unknown;
  reused?: boolean | undefined;
  error?: string;
  message?: string;
}

export interface StoredJob<Input> extends Omit<Ending, "status"> {
  id: string;
  input: Input;
  status: (typeof JOB_STATUSES)[number];
  stage: string | null;
  changedAt: number;
}

type Row = Pick<StoredJob<string>, "id" | "input" | "status" | "stage" | "changedAt"> & { outcome: string | null };

const COLUMNS = "id, input, status, stage, outcome, changed_at AS changedAt";
const ACTIVE = "status IN ('queued', 'running')";
/** Times that a job is started, if the process dies under it each time. */
const MAX_ATTEMPTS = 3;

/** A queue that outlives its process. One process takes from it, so what is running at a start was cut short. */
export class JobQueue<Input extends JobInput = JobInput> {
  constructor(
    private readonly sql: Sql,
    private readonly now: () => number = Date.now,
  ) {}

  /** A job that is already waiting or running is not added twice. */
  add(input: Input): string {
    const text = JSON.stringify(input);
    const twin = this.sql.value<string>(`SELECT id FROM jobs WHERE ${ACTIVE} AND input = ?`, text);
    const id = twin ?? randomUUID();
    if (!twin)
      this.sql.run(
        "INSERT INTO jobs (id, kind, input, status, changed_at) VALUES (?, ?, ?, 'queued', ?)",
        id,
        input.kind,
        text,
        this.now(),
      );
    return id;
  }

  get(id: string): StoredJob<Input> | undefined {
    return this.#jobs("id = ?", id)[0];
  }

  all(): StoredJob<Input>[] {
    return this.#jobs("true");
  }

  active(): StoredJob<Input>[] {
    return this.#jobs(ACTIVE);
  }

  /** The job that is next of its kind has position 1. */
  positionOf(id: string): number {
    const query =
      "SELECT count(*) FROM jobs AS own JOIN jobs AS other ON other.status = 'queued' AND other.kind = own.kind AND other.row <= own.row WHERE own.id = ?";
    return this.sql.value<number>(query, id) ?? 0;
  }

  /** A job that was cut short runs alone, so that one which kills the process takes no other to its end. */
  take(kind: Input["kind"]): StoredJob<Input> | undefined {
    const exists = (condition: string): boolean =>
      this.sql.value(`SELECT 1 FROM jobs WHERE ${condition}`) !== undefined;
    if (
      exists("status = 'running' AND attempts > 1") ||
      (exists("status = 'running'") && exists("status = 'queued' AND attempts > 0"))
    )
      return undefined;
    const [job] = this.#jobs("status = 'queued' AND kind = ? ORDER BY row LIMIT 1", kind);
    if (job) this.sql.run("UPDATE jobs SET status = 'running', attempts = attempts + 1 WHERE id = ?", job.id);
    return job;
  }

  setStage(id: string, stage: string): void {
    this.sql.run("UPDATE jobs SET stage = ? WHERE id = ?", stage, id);
  }

  /** Ends a job together with what it writes, unless it was deleted meanwhile. */
  finish(id: string, write: () => Ending): void {
    this.sql.transaction(() => {
      if (!this.get(id)) return;
      const { status, ...outcome } = write();
      this.sql.run(
        "UPDATE jobs SET status = ?, stage = NULL, outcome = ?, changed_at = ? WHERE id = ?",
        status,
        JSON.stringify(outcome),
        this.now(),
        id,
      );
    });
  }

  /** Puts a job back at a clean stop, which is no fault of the job's and so costs it no attempt. */
  release(id: string): void {
    this.sql.run("UPDATE jobs SET status = 'queued', stage = NULL, attempts = attempts - 1 WHERE id = ?", id);
  }

  /** When the site starts, the jobs that were running when it died go back into the queue, unless they keep killing it. */
  recover(): void {
    const message = `The service stopped ${MAX_ATTEMPTS} times while it worked on this, so it will not try again.`;
    for (const { id } of this.#jobs("status = 'running' AND attempts >= ?", MAX_ATTEMPTS))
      this.finish(id, () => ({ status: "failed", error: "worker_lost", message }));
    this.sql.run("UPDATE jobs SET status = 'queued', stage = NULL WHERE status = 'running'");
  }

  delete(id: string): void {
    this.sql.run("DELETE FROM jobs WHERE id = ?", id);
  }

  forgetBefore(time: number): void {
    this.sql.run(`DELETE FROM jobs WHERE NOT ${ACTIVE} AND changed_at < ?`, time);
  }

  #jobs(condition: string, ...values: unknown[]): StoredJob<Input>[] {
    const rows = this.sql.rows<Row>(`SELECT ${COLUMNS} FROM jobs WHERE ${condition}`, ...values);
    return rows.map(({ input, outcome, ...job }) => ({
      ...job,
      input: JSON.parse(input),
      ...JSON.parse(outcome ?? "{}"),
    }));
  }
}
