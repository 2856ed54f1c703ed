import { availableParallelism } from "node:os";
import type { Piscina } from "piscina";
import type { Rules } from "../../format/settings/rules.js";
import { isDrop } from "../../rules/rulings/list.js";
import type { CoveredText, CurrentRulings } from "../../rules/rulings/rulings.js";
import { plainlyHoldsSecret } from "../../rules/secrets/secrets.js";
import { measureAllInTime } from "../../rules/skill/deadline.js";
import { fingerprintFromBytes } from "../../rules/skill/fingerprint.js";
import { type Measurement, type MeasureRules, type Tier, unread } from "../../rules/skill/measure.js";
import { blobsOf } from "../../rules/tree-file.js";
import { groupBy, sum, unique } from "../../support/collections.js";
import { packagePath } from "../../support/package-files.js";
import type { Blobs, Keys, MeasuredBlob } from "../database/state/blobs.js";
import type { Text, Texts } from "../sources/source.js";
import { type StoredMeasurement, toStored } from "./stored.js";
import type { Batch } from "./worker.js";

const THREADS = availableParallelism();
/** Blob ids are random, so each transaction touches the index all over. Large ones write each page far less often. */
const SAVED_TOGETHER = 10_000;

/** A thread takes seconds of CPU time to warm up, so a run starts none for less than this. A table promises more to come. */
const WITHOUT_THREADS_BYTES = { single: 32 * 1024 * 1024, bulk: 8 * 1024 * 1024 };

/** Measures each blob once, and keeps text that was removed on request out of the cache. */
export class Measurer implements Texts {
  #threads: Promise<Piscina<Batch, StoredMeasurement[]>> | undefined;
  #bytesMeasured = 0;
  #unsaved: MeasuredBlob[] = [];
  /** Sketches count once a table has been read. */
  #keys: Keys;

  /** `bulkTier` is how closely the texts of a table are measured. */
  constructor(
    private readonly blobs: Blobs,
    private readonly rules: Pick<Rules, "measure" | "measureKey">,
    private readonly current: CurrentRulings,
    private readonly bulkTier: Tier,
  ) {
    this.#keys = [rules.measureKey, null];
  }

  async lacking(blobs: string[]): Promise<string[]> {
    const lacking: string[] = [];
    for (const { blob } of this.#unsettledAmong(unique(blobs).map((each) => ({ blob: each })))) {
      const bytes = this.blobs.content(blob);
      if (bytes) await this.add([{ blob, bytes }]);
      else lacking.push(blob);
    }
    return lacking;
  }

  async add(texts: Text[]): Promise<void> {
    const measured = await this.#measure(texts, "full", WITHOUT_THREADS_BYTES.single);
    // A text with a key in it is measured and not kept.
    const kept = texts.map(({ bytes }) => (plainlyHoldsSecret(bytes) ? null : bytes));
    this.#save(measured.map((each, at) => ({ ...each, bytes: kept[at] ?? null })));
  }

  addOversize(blob: string, size: number): void {
    this.#save([{ blob, bytes: null, ...toStored(unread(size, "too-large")) }]);
  }

  async addInBulk(texts: Text[]): Promise<void> {
    this.#keys = [this.rules.measureKey, this.#keyOf(this.bulkTier)];
    const due = this.#unsettledAmong(texts);
    if (due.length === 0) return;
    const measured = await this.#measure(due, this.bulkTier, WITHOUT_THREADS_BYTES.bulk);
    if (this.#unsaved.push(...measured) >= SAVED_TOGETHER) this.finishBulk();
  }

  finishBulk(): void {
    this.#save(this.#unsaved.splice(0));
  }

  measurement(blob: string): Measurement | undefined {
    return this.measurements([blob]).get(blob);
  }

  measurements(blobs: string[]): Map<string, Measurement> {
    return this.blobs.measurements(blobs, this.#keys);
  }

  /** What a stopped run had measured is kept for the next. */
  async close(): Promise<void> {
    await (await this.#threads)?.destroy();
    this.finishBulk();
  }

  #keyOf(tier: Tier): string {
    return tier === "full" ? this.rules.measureKey : `${this.rules.measureKey}~`;
  }

  /** A text is settled once it is measured, or is known to be removed. */
  #unsettledAmong<Each extends { blob: string }>(texts: Each[]): Each[] {
    const measured = this.blobs.measuredAmong(blobsOf(texts), this.#keys);
    return texts.filter(({ blob }) => !measured.has(blob) && !this.current.rulings.dropsText(blob));
  }

  async #measure(texts: Text[], tier: Tier, withoutThreads: number): Promise<MeasuredBlob[]> {
    const files = texts.map(({ bytes }) => bytes);
    this.#bytesMeasured += sum(files.map(({ length }) => length));
    const measured =
      this.#bytesMeasured <= withoutThreads
        ? measureAllInTime(files, this.rules.measure, tier).map(toStored)
        : await this.#measureInThread(files, tier);
    return measured.map((each, at) => ({ blob: texts[at]?.blob ?? "", bytes: null, ...each }));
  }

  async #measureInThread(files: Uint8Array[], tier: Tier): Promise<StoredMeasurement[]> {
    const sizes = files.map(({ length }) => length);
    const bytes = new Uint8Array(sum(sizes));
    let at = 0;
    for (const file of files) {
      bytes.set(file, at);
      at += file.length;
    }
    this.#threads ??= startThreads(this.rules.measure);
    return (await this.#threads).run({ bytes, sizes, tier }, { transferList: [bytes.buffer] });
  }

  #save(measured: MeasuredBlob[]): void {
    const { rulings } = this.current;
    const kept: MeasuredBlob[] = [];
    const dropped: CoveredText[] = [];
    for (const each of measured) {
      const fingerprint = rulings.dropsAnything && each.fingerprint ? fingerprintFromBytes(each.fingerprint) : null;
      const request = rulings.requestForText(each.blob, fingerprint);
      if (request && isDrop(request.as)) dropped.push({ blob: each.blob, request: request.key, fingerprint });
      else kept.push(each);
    }
    for (const text of dropped) this.blobs.markPurged(text);

    for (const [tier, own] of groupBy(kept, ({ isProvisional }): Tier => (isProvisional ? "sketch" : "full")))
      this.blobs.saveAll(own, this.#keyOf(tier));
  }
}

async function startThreads(rules: MeasureRules): Promise<Piscina<Batch, StoredMeasurement[]>> {
  const { Piscina } = await import("piscina");
  return new Piscina({
    filename: packagePath("dist/crawl/measure/worker.js"),
    workerData: rules,
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: 2000,
    concurrentTasksPerWorker: 4,
    resourceLimits: { maxYoungGenerationSizeMb: 24 },
    execArgv: [],
  });
}
