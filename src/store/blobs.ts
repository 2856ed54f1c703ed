import { type Fingerprint, fingerprintFromBytes, fingerprintToBytes } from "../skill/fingerprint.js";
import type { Measurement } from "../skill/measure.js";
import type { Database } from "./database.js";

/** All that is kept of text that was removed on request. */
export interface Purged {
  blob: string;
  request: string;
  fingerprint: Fingerprint | null;
}

/** File contents, shared by all runs, and their measurements under each set of rules. */
export class Blobs {
  readonly #content;
  readonly #measurement;
  readonly #isMeasured;
  readonly #purgedFor;
  readonly #save;

  constructor(private readonly database: Database) {
    // How long parsing takes depends on the machine's load, so a timeout holds for one process only.
    database.exec("DELETE FROM measurements WHERE problem = 'parse-timeout'");
    this.#content = database.prepare<[string], Buffer>("SELECT bytes FROM blobs WHERE blob = ?").pluck();
    this.#measurement = database
      .prepare<[string, string], [string, Buffer | null]>(
        "SELECT measurement, fingerprint FROM measurements WHERE blob = ? AND rules = ?",
      )
      .raw();
    this.#isMeasured = database.prepare<[string, string]>("SELECT 1 FROM measurements WHERE blob = ? AND rules = ?");
    this.#purgedFor = database
      .prepare<[string], [string, Buffer | null]>("SELECT request, fingerprint FROM purged WHERE blob = ?")
      .raw();
    const addContent = database.prepare("INSERT OR IGNORE INTO blobs VALUES (?, ?)");
    const addMeasurement = database.prepare("INSERT OR REPLACE INTO measurements VALUES (?, ?, ?, ?, ?)");
    this.#save = database.transaction(
      (blob: string, bytes: Uint8Array | null, rules: string, { fingerprint, ...rest }: Measurement) => {
        if (bytes) addContent.run(blob, bytes);
        addMeasurement.run(
          blob,
          rules,
          rest.problem,
          JSON.stringify(rest),
          fingerprint && fingerprintToBytes(fingerprint),
        );
      },
    );
  }

  content(blob: string): Buffer | undefined {
    return this.#content.get(blob);
  }

  isMeasured(blob: string, rules: string): boolean {
    return this.#isMeasured.get(blob, rules) !== undefined;
  }

  measurement(blob: string, rules: string): Measurement | undefined {
    const row = this.#measurement.get(blob, rules);
    return row && { ...JSON.parse(row[0]), fingerprint: row[1] && fingerprintFromBytes(row[1]) };
  }

  save(blob: string, bytes: Uint8Array | null, rules: string, measurement: Measurement): void {
    this.#save(blob, bytes, rules, measurement);
  }

  /** Of every blob that was ever measured, purged ones included. */
  fingerprints(): Map<string, Fingerprint | null> {
    const rows = this.database
      .prepare<[], [string, Buffer | null]>(
        "SELECT blob, max(fingerprint) FROM (SELECT blob, fingerprint FROM measurements UNION ALL SELECT blob, fingerprint FROM purged) GROUP BY blob",
      )
      .raw();
    const fingerprints = new Map<string, Fingerprint | null>();
    for (const [blob, bytes] of rows.iterate()) fingerprints.set(blob, bytes && fingerprintFromBytes(bytes));
    return fingerprints;
  }

  purged(blob: string): Purged | undefined {
    const row = this.#purgedFor.get(blob);
    return row && { blob, request: row[0], fingerprint: row[1] && fingerprintFromBytes(row[1]) };
  }

  markPurged({ blob, request, fingerprint }: Purged): void {
    this.database
      .prepare("INSERT OR REPLACE INTO purged VALUES (?, ?, ?)")
      .run(blob, request, fingerprint && fingerprintToBytes(fingerprint));
  }

  /** Deletes text for real: from the tables, from free pages and from the write-ahead log. Returns how many files. */
  erase(blobs: Iterable<string>): number {
    const list = JSON.stringify([...blobs]);
    const deleteFrom = (table: string): number =>
      this.database.prepare(`DELETE FROM ${table} WHERE blob IN (SELECT value FROM json_each(?))`).run(list).changes;
    const [, erased = 0] = this.database.transaction(() => ["measurements", "blobs"].map(deleteFrom))();
    if (erased > 0) this.database.exec("VACUUM");
    this.database.pragma("wal_checkpoint(TRUNCATE)");
    return erased;
  }
}
