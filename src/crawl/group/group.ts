import { setImmediate } from "node:timers/promises";
import { type Removal, type Removals, strictest } from "../../format/removals/removals.js";
import { Groups } from "../../rules/select/groups.js";
import type { Fingerprint } from "../../rules/skill/fingerprint.js";
import type { Measurement } from "../../rules/skill/measure.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import { type Rows, textFactsOf } from "../rows.js";
import { FingerprintFiles } from "./fingerprint-files.js";

interface Needs extends RunOptions {
  measurement: (blob: string) => Measurement | undefined;
  /** For a text that is not measured under these rules: one that is kept from the base version, or was purged. */
  olderFingerprint: (blob: string) => Fingerprint | null;
  removals: Removals;
}

/** Numbers every text, and sorts the texts into groups of duplicates. Removed entries are grouped too. */
export class Grouping {
  readonly #shelf: FingerprintFiles;
  readonly #groups = new Groups();
  #removed = new Map<number, Removal | undefined>();

  constructor(
    private readonly rows: Rows,
    folder: string,
    private readonly deps: Needs,
  ) {
    this.#shelf = new FingerprintFiles(folder);
  }

  async groupAll(): Promise<void> {
    const step = startStage("group", this.rows.candidates.indexBlobs(), this.deps);
    for (const blobs of this.rows.candidates.blobPages()) {
      for (const blob of blobs) this.#number(blob);
      step(blobs.length);
      // Or Ctrl-C would not be seen.
      await setImmediate();
      this.deps.signal?.throwIfAborted();
    }
    this.add(this.deps.removals.all.flatMap(({ entries }) => [...entries.keys()]));
  }

  /** Takes in texts that pinning has brought. Returns the groups whose members must be judged anew. */
  add(blobs: string[]): number[] {
    const { candidates } = this.rows;
    for (const blob of [...new Set(blobs)].sort())
      if (!candidates.isRead(blob)) this.#number(blob, candidates.textOf(blob));
    const absorbed = this.#groups.extend(this.#shelf, this.#shelf.size);
    const before = this.#removed;
    this.#removed = new Map();
    for (const [blob, removal] of this.deps.removals.texts()) {
      const text = candidates.textOf(blob);
      if (text !== undefined) this.#removed.set(this.of(text), strictest([this.removalOf(this.of(text)), removal]));
    }
    return [
      ...absorbed,
      ...[...this.#removed.keys()].filter((group) => before.get(group) !== this.#removed.get(group)),
    ];
  }

  of(text: number): number {
    return this.#groups.of(text);
  }

  /** The request that covers a removed entry in this group. */
  removalOf(group: number): Removal | undefined {
    return this.#removed.get(group);
  }

  get removedGroups(): number[] {
    return [...this.#removed.keys()];
  }

  fingerprintOf(blob: string): Fingerprint | null {
    return this.deps.measurement(blob)?.fingerprint ?? this.deps.olderFingerprint(blob);
  }

  close(): void {
    this.#shelf.close();
  }

  /** A text that was unread and is now measured gets a new number, since the old one has no fingerprint. */
  #number(blob: string, earlier?: number): void {
    const measurement = this.deps.measurement(blob);
    if (earlier !== undefined && !measurement) return;
    const number = this.#shelf.add(measurement?.fingerprint ?? this.deps.olderFingerprint(blob));
    this.rows.candidates.saveText(blob, number, measurement ? textFactsOf(measurement) : null);
  }
}
