import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import type { Removals } from "../../format/removals/store.js";
import type { Rules } from "../../format/settings/rules.js";
import { isDrop } from "../../rules/removal/list.js";
import type { CoveredText } from "../../rules/removal/policy.js";
import { holdsToken } from "../../rules/secrets/tokens.js";
import { fingerprintFromBytes } from "../../rules/skill/fingerprint.js";
import { type Measurement, unread } from "../../rules/skill/measure.js";
import { sum } from "../../support/collections.js";
import { packagePath } from "../../support/package-files.js";
import type { Blobs, MeasuredBlob } from "../database/state/blobs.js";
import type { Text, Texts } from "../sources/source.js";
import { toStored } from "./stored.js";
import type { Batch } from "./worker.js";

const THREADS = availableParallelism();
/** Blob ids are random, so each transaction touches the index all over. Large ones write each page far less often. */
const SAVED_TOGETHER = 20_000;

/** Measures each blob once, on every core, and keeps text that was removed on request out of the cache. */
export class Measurer implements Texts {
  readonly #workers: Piscina<Batch, Omit<MeasuredBlob, "blob" | "bytes">[]>;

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
    if (this.#isSettled(blob)) return false;
    const bytes = this.blobs.content(blob);
    if (bytes) await this.add(blob, bytes);
    return bytes === undefined;
  }

  async add(blob: string, bytes: Uint8Array): Promise<void> {
    // A text with a key in it is measured and not kept.
    const kept = holdsToken(Buffer.from(bytes).toString("latin1")) ? null : bytes;
    this.#save((await this.#measure([{ blob, bytes }])).map((measured) => ({ ...measured, bytes: kept })));
  }

  addOversize(blob: string, size: number): void {
    this.#save([{ blob, bytes: null, ...toStored(unread(size, "too-large")) }]);
  }

  async addInBulk(texts: Text[]): Promise<void> {
    const due = texts.filter(({ blob }) => !this.#isSettled(blob));
    if (due.length === 0) return;
    const measured = await this.#measure(due);
    if (this.#unsaved.push(...measured) >= SAVED_TOGETHER) this.finishBulk();
  }

  finishBulk(): void {
    this.#save(this.#unsaved.splice(0));
  }

  measurement(blob: string): Measurement | undefined {
    return this.blobs.measurement(blob, this.rules.measureKey);
  }

  /** What a stopped run had measured is kept for the next. */
  async close(): Promise<void> {
    await this.#workers.destroy();
    this.finishBulk();
  }

  #isSettled(blob: string): boolean {
    return this.blobs.isMeasured(blob, this.rules.measureKey) || this.removals.policy.dropsText(blob);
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
    const { policy } = this.removals;
    const kept: MeasuredBlob[] = [];
    const dropped: CoveredText[] = [];
    for (const each of measured) {
      const fingerprint = policy.dropsAnything && each.fingerprint ? fingerprintFromBytes(each.fingerprint) : null;
      const request = policy.requestForText(each.blob, fingerprint);
      if (request && isDrop(request.as)) dropped.push({ blob: each.blob, request: request.key, fingerprint });
      else kept.push(each);
    }
    for (const text of dropped) this.blobs.markPurged(text);
    this.removals.addTexts(dropped);
    if (kept.length > 0) this.blobs.saveAll(kept, this.rules.measureKey);
  }
}
