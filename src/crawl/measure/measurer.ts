import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import type { Removals } from "../../format/removals/removals.js";
import type { Rules } from "../../format/settings/rules.js";
import { fingerprintFromBytes } from "../../rules/skill/fingerprint.js";
import { type Measurement, unread } from "../../rules/skill/measure.js";
import { sum } from "../../support/collections.js";
import { packagePath } from "../../support/package-files.js";
import { Tasks } from "../../support/tasks.js";
import type { Blobs, MeasuredBlob } from "../database/state/blobs.js";
import type { Texts } from "../sources/source.js";
import { toStored } from "./stored.js";
import type { Batch } from "./worker.js";

interface Text {
  blob: string;
  bytes: Uint8Array;
}

const THREADS = availableParallelism();
const BATCH = { files: 200, bytes: 1024 * 1024 };
/** Blob ids are random, so each transaction touches the index all over. Large ones write each page far less often. */
const SAVED_TOGETHER = 20_000;

/** Measures each blob once, on every core, and keeps text that was removed on request out of the cache. */
export class Measurer implements Texts {
  readonly #workers: Piscina<Batch, Omit<MeasuredBlob, "blob" | "bytes">[]>;
  readonly #batches = new Tasks(3 * THREADS);
  #waiting = { texts: [] as Text[], bytes: 0 };
  #unsaved: MeasuredBlob[] = [];

  constructor(
    private readonly blobs: Blobs,
    private readonly rules: Pick<Rules, "measure" | "measureKey">,
    private readonly removals: Removals,
  ) {
    this.#workers = new Piscina({
      filename: packagePath("dist/crawl/measure/worker.js"),
      workerData: rules.measure,
      minThreads: 0,
      maxThreads: THREADS,
      idleTimeout: 10_000,
      concurrentTasksPerWorker: 4,
      resourceLimits: { maxYoungGenerationSizeMb: 24 },
      execArgv: [],
    });
  }

  async lacks(blob: string): Promise<boolean> {
    if (this.blobs.isMeasured(blob, this.rules.measureKey) || this.isDropped(blob)) return false;
    const bytes = this.blobs.content(blob);
    if (bytes) await this.add(blob, bytes);
    return bytes === undefined;
  }

  async add(blob: string, bytes: Uint8Array): Promise<void> {
    this.#save((await this.#measure([{ blob, bytes }])).map((measured) => ({ ...measured, bytes })));
  }

  addOversize(blob: string, size: number): void {
    this.#save([{ blob, bytes: null, ...toStored(unread(size, "too-large")) }]);
  }

  async addInBulk(blob: string, bytes: Uint8Array): Promise<void> {
    if (this.blobs.isMeasured(blob, this.rules.measureKey) || this.isDropped(blob)) return;
    this.#waiting.texts.push({ blob, bytes });
    this.#waiting.bytes += bytes.length;
    if (this.#waiting.texts.length >= BATCH.files || this.#waiting.bytes >= BATCH.bytes) await this.#sendWaiting();
  }

  async finishBulk(): Promise<void> {
    await this.#sendWaiting();
    await this.#batches.finish();
    this.#save(this.#unsaved.splice(0));
  }

  isDropped(blob: string): boolean {
    if (!this.removals.dropsAnything) return false;
    return (
      this.removals.coveringText(blob)?.as === "drop" || this.removals.drops(this.blobs.purged(blob)?.request ?? "")
    );
  }

  measurement(blob: string): Measurement | undefined {
    return this.blobs.measurement(blob, this.rules.measureKey);
  }

  /** What a stopped run had measured is kept for the next. */
  async close(): Promise<void> {
    await this.#workers.destroy();
    await this.#batches.finish().catch(() => {});
    this.#save(this.#unsaved.splice(0));
  }

  async #sendWaiting(): Promise<void> {
    const { texts } = this.#waiting;
    this.#waiting = { texts: [], bytes: 0 };
    if (texts.length === 0) return;
    await this.#batches.add(async () => {
      const measured = await this.#measure(texts);
      if (this.#unsaved.push(...measured) >= SAVED_TOGETHER) this.#save(this.#unsaved.splice(0));
    });
  }

  async #measure(texts: Text[]): Promise<MeasuredBlob[]> {
    const sizes = texts.map(({ bytes }) => bytes.length);
    const bytes = new Uint8Array(sum(sizes));
    let at = 0;
    for (const text of texts) {
      bytes.set(text.bytes, at);
      at += text.bytes.length;
    }
    const measured = await this.#workers.run({ bytes, sizes }, { transferList: [bytes.buffer] });
    return measured.map((each, index) => ({ ...each, blob: texts[index]?.blob ?? "", bytes: null }));
  }

  #save(measured: MeasuredBlob[]): void {
    const kept: MeasuredBlob[] = [];
    for (const each of measured) {
      const fingerprint =
        this.removals.dropsAnything && each.fingerprint ? fingerprintFromBytes(each.fingerprint) : null;
      const removal = this.removals.coveringText(each.blob, fingerprint);
      if (removal?.as === "drop") this.blobs.markPurged({ blob: each.blob, request: removal.key, fingerprint });
      else kept.push(each);
    }
    if (kept.length > 0) this.blobs.saveAll(kept, this.rules.measureKey);
  }
}
