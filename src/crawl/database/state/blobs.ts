import type { CoveredText } from "../../../rules/rulings/rulings.js";
import { type Fingerprint, fingerprintFromBytes, fingerprintToBytes } from "../../../rules/skill/fingerprint.js";
import type { Measurement } from "../../../rules/skill/measure.js";
import { compareText } from "../../../support/collections.js";
import type { Sql } from "../../../support/sqlite/sql.js";

/** A measurement as it is stored. Workers make these, so that the main thread only has to write them. */
export interface MeasuredBlob {
  blob: string;
  /** Null for a text that a table holds, or that is over the limit. */
  bytes: Uint8Array | null;
  problem: string | null;
  isProvisional?: true | undefined;
  json: string;
  fingerprint: Uint8Array | null;
}

/** The keys under which measurements count. Sketches count only if they have a key here. */
export type Keys = [full: string, sketch: string | null];

const AMONG = "FROM json_each(?) CROSS JOIN measurements ON blob = value AND rules IN (?, ?)";

/** File contents, shared by all runs, and their measurements under each set of rules. */
export class Blobs {
  constructor(private readonly sql: Sql) {
    // How long parsing takes depends on the machine's load, so a timeout holds for one process only.
    sql.exec("DELETE FROM measurements WHERE problem = 'parse-timeout'");
  }

  content(blob: string): Buffer | undefined {
    return this.sql.value("SELECT bytes FROM blobs WHERE blob = ?", blob);
  }

  measuredAmong(blobs: string[], keys: Keys): Set<string> {
    return new Set(this.sql.values(`SELECT blob ${AMONG}`, JSON.stringify(blobs), keys));
  }

  /** Returns the measurements of those of the blobs that have one. A full one goes before a sketch. */
  measurements(blobs: string[], keys: Keys): Map<string, Measurement> {
    const rows = this.sql.tuples<[string, string, Buffer | null]>(
      `SELECT blob, measurement, fingerprint ${AMONG}`,
      JSON.stringify(blobs),
      keys,
    );
    const measurements = new Map<string, Measurement>();
    for (const [blob, json, fingerprint] of rows) {
      const measurement: Measurement = JSON.parse(json);
      measurement.fingerprint = fingerprint && fingerprintFromBytes(fingerprint);
      if (!measurement.isProvisional || !measurements.has(blob)) measurements.set(blob, measurement);
    }
    return measurements;
  }

  saveAll(measured: MeasuredBlob[], rules: string): void {
    // They are read in the order of their ids, and then come from few pages.
    const inOrder = measured.toSorted((a, b) => compareText(a.blob, b.blob));
    this.sql.transaction(() => {
      for (const { blob, bytes, problem, json, fingerprint } of inOrder) {
        if (bytes) this.sql.run("INSERT OR IGNORE INTO blobs VALUES (?, ?)", blob, bytes);
        this.sql.run(
          "INSERT OR REPLACE INTO measurements VALUES (?, ?, ?, ?, ?)",
          blob,
          rules,
          problem,
          json,
          fingerprint,
        );
      }
    });
  }

  /** The fingerprint of every blob that was ever measured, purged ones included. A blob may come more than once. */
  *fingerprints(): Generator<[blob: string, Fingerprint | null]> {
    const rows = this.sql.each<{ blob: string; fingerprint: Buffer | null }>(
      "SELECT blob, fingerprint FROM measurements UNION ALL SELECT blob, fingerprint FROM purged",
    );
    for (const { blob, fingerprint } of rows) yield [blob, fingerprint && fingerprintFromBytes(fingerprint)];
  }

  /** Returns the fingerprint of a blob that was measured under any rules, or purged. */
  fingerprintOf(blob: string): Fingerprint | null {
    const bytes = this.sql.value<Buffer | null>(
      "SELECT fingerprint FROM measurements WHERE blob = ? UNION ALL SELECT fingerprint FROM purged WHERE blob = ?",
      blob,
      blob,
    );
    return bytes ? fingerprintFromBytes(bytes) : null;
  }

  /** All that is kept of the texts that were removed on request. */
  purged(): CoveredText[] {
    const rows = this.sql.rows<{ blob: string; request: string; fingerprint: Buffer | null }>("SELECT * FROM purged");
    return rows.map((row) => ({ ...row, fingerprint: row.fingerprint && fingerprintFromBytes(row.fingerprint) }));
  }

  markPurged({ blob, request, fingerprint }: CoveredText): void {
    this.sql.run(
      "INSERT OR REPLACE INTO purged VALUES (?, ?, ?)",
      blob,
      request,
      fingerprint && fingerprintToBytes(fingerprint),
    );
  }

  /** Deletes the bytes of these blobs as `erase` does, and keeps their measurements. */
  eraseContents(blobs: Iterable<string>): void {
    for (const blob of blobs) this.sql.run("DELETE FROM blobs WHERE blob = ?", blob);
    this.sql.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  /** Forgets that a request covered these texts, so that they can be read again. */
  unmarkPurged(blobs: string[]): void {
    for (const blob of blobs) this.sql.run("DELETE FROM purged WHERE blob = ?", blob);
  }

  /** Deletes text for real: `secure_delete` zeroes it in the file, and the write-ahead log is emptied. Returns how many files. */
  erase(blobs: Iterable<string>): number {
    let erased = 0;
    this.sql.transaction(() => {
      for (const blob of blobs) {
        // A memo may quote the text, and its key does not show which texts it was made from.
        if (this.sql.run("DELETE FROM measurements WHERE blob = ?", blob) > 0) this.sql.run("DELETE FROM memos");
        erased += this.sql.run("DELETE FROM blobs WHERE blob = ?", blob);
      }
    });
    this.sql.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    return erased;
  }
}
