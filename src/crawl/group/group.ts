import type { StoredText } from "../../format/version.js";
import type { CurrentPolicy } from "../../rules/removal/policy.js";
import { type RemovalRequest, strictest } from "../../rules/removal/request.js";
import { Groups } from "../../rules/select/groups.js";
import type { Fingerprint } from "../../rules/skill/fingerprint.js";
import type { Measurement } from "../../rules/skill/measure.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import { yieldToEventLoop } from "../../support/tasks.js";
import type { RunDb } from "../database/run/run-db.js";
import { textFactsOf } from "../database/run/stage.js";
import type { Texts } from "../sources/source.js";

interface GroupingDeps extends RunOptions {
  texts: Pick<Texts, "measurement" | "measurements">;
  /** An entry of the base version is grouped without being measured again. */
  baseTexts?: Map<string, StoredText>;
  /** These blobs are grouped even if no candidate holds them. `baseTexts` has their fingerprints. */
  remembered?: string[];
  removals: CurrentPolicy;
}

/** Numbers every text, and sorts the texts into groups of duplicates. Removed entries are grouped too. */
export async function groupAll(db: RunDb, deps: GroupingDeps): Promise<Grouping> {
  const grouping = new Grouping(db, deps);
  const step = startStage("group", db.candidates.indexBlobs(), deps);
  for (const blobs of db.candidates.blobPages()) {
    const measurements = deps.texts.measurements(blobs);
    for (const blob of blobs) grouping.number(blob, measurements.get(blob));
    step(blobs.length);
    await yieldToEventLoop(deps.signal);
  }
  grouping.add([
    ...deps.removals.policy.requests.flatMap(({ entries }) => [...entries.keys()]),
    ...(deps.remembered ?? []),
  ]);
  return grouping;
}

export class Grouping {
  readonly #groups = new Groups();
  #removed = new Map<number, RemovalRequest>();
  readonly #blobStarts: number[] = [];

  constructor(
    private readonly db: RunDb,
    private readonly deps: GroupingDeps,
  ) {}

  /** Takes in texts that pinning has brought. Returns the groups whose members must be decided anew. */
  add(blobs: string[]): number[] {
    const { candidates } = this.db;
    for (const blob of [...new Set(blobs)].sort().filter((each) => !candidates.isRead(each))) {
      const measurement = this.deps.texts.measurement(blob);
      // A text that was unread and is now measured gets a new number, since the old one has no fingerprint.
      if (measurement || candidates.textOf(blob) === undefined) this.number(blob, measurement);
    }
    const absorbed = this.#groups.extend(this.db.fingerprints, this.db.fingerprints.size);
    const before = this.#removed;
    this.#removed = new Map();
    const { policy } = this.deps.removals;
    for (const blob of policy.texts.keys()) {
      const text = candidates.textOf(blob);
      if (text === undefined) continue;
      const request = strictest([this.#removed.get(this.of(text)), policy.requestForText(blob)]);
      if (request) this.#removed.set(this.of(text), request);
    }
    const newlyRemoved = [...this.#removed].filter(([group, { key }]) => before.get(group)?.key !== key);
    return [...absorbed, ...newlyRemoved.map(([group]) => group)];
  }

  of(text: number): number {
    return this.#groups.of(text);
  }

  /** The request that covers a removed entry in this group. */
  requestFor(group: number): RemovalRequest | undefined {
    return this.#removed.get(group);
  }

  get removedGroups(): ReadonlyMap<number, RemovalRequest> {
    return this.#removed;
  }

  fingerprintOf(blob: string): Fingerprint | null {
    return this.deps.texts.measurement(blob)?.fingerprint ?? this.#olderFingerprint(blob);
  }

  outlineOf(blob: string): string | undefined {
    const { texts, baseTexts, removals } = this.deps;
    return texts.measurement(blob)?.outline ?? baseTexts?.get(blob)?.outline ?? removals.policy.outlineOf(blob);
  }

  /** Returns a number that stands for a text's blob in every run, which the text's own number does not. */
  blobStartOf(text: number): number {
    return this.#blobStarts[text] ?? 0;
  }

  /** Returns the requester's own text in a removed group. */
  removedOriginalOf(group: number): { blob: string; text: number } | undefined {
    const texts = [...(this.requestFor(group)?.outlines.keys() ?? [])].map((blob) => ({
      blob,
      text: this.db.candidates.textOf(blob),
    }));
    return texts.find(
      (each): each is { blob: string; text: number } => each.text !== undefined && this.of(each.text) === group,
    );
  }

  number(blob: string, measurement: Measurement | undefined): void {
    const number = this.db.fingerprints.add(measurement?.fingerprint ?? this.#olderFingerprint(blob));
    this.db.candidates.saveText(blob, number, measurement ? textFactsOf(measurement) : null);
    this.#blobStarts[number] = Number.parseInt(blob.slice(0, 12), 16);
    const outline = measurement ? !measurement.problem && measurement.outline : this.outlineOf(blob);
    if (outline) this.db.works.saveOutline(number, outline);
  }

  /** Returns the fingerprint of a text that is not measured under these rules: one of the base, or one that was purged. */
  #olderFingerprint(blob: string): Fingerprint | null {
    const { baseTexts, removals } = this.deps;
    return baseTexts?.get(blob)?.fingerprint ?? removals.policy.texts.get(blob)?.fingerprint ?? null;
  }
}
