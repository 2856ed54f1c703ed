import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue, QueueEvents } from "bullmq";
import type { Redis } from "ioredis";
import type { z } from "zod";
import { digestOf, type PackageFile } from "../../rules/package.js";
import { SkillcorpusError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import type { RunOptions } from "../../support/progress.js";
import { untilAborted, withDeadline } from "../../support/retry.js";
import { tryParseJson, validate } from "../../support/validate.js";
import { type Capability, type Handler, JobLostError } from "../handler.js";
import { capabilitiesKey, connect, MISSING_PACKAGE, PREFIX, pack, packageKey, queueName, serverTime } from "./redis.js";

const POLL_MS = 200;
/** A server that was restarted sends no event for the jobs that it lost, so each job is also looked up this often. */
const RECHECK_MS = 2000;
const WATCH_MS = 10_000;
/** What a killed sender leaves on the server goes after this long. */
const KEEP_SECONDS = 3600;
/** Times that a job is sent, to a server that keeps losing it. */
const MAX_SENDINGS = 5;

/** The sending end of a BullMQ queue. The sender keeps the results, so the server need keep nothing. */
export class RemoteQueue {
  private constructor(
    private readonly redis: Redis,
    private readonly options: RunOptions,
  ) {}

  static async open(url: string, options: RunOptions): Promise<RemoteQueue> {
    return new RemoteQueue(await connect(url, options), options);
  }

  /** What living workers say of themselves under this name. */
  async capabilities(name: string): Promise<unknown[]> {
    const ask = async (): Promise<string[]> =>
      this.redis.zrangebyscore(capabilitiesKey(name), await serverTime(this.redis), "+inf");
    return (await untilAborted(ask(), this.options.signal)).sort().map(tryParseJson);
  }

  /** Waits for a worker whose facts `read` accepts. `wanted` says which, for the warning. */
  async find<Facts>(
    name: string,
    wanted: string,
    read: (facts: unknown) => Facts | undefined,
  ): Promise<Capability & { read: Facts }> {
    for (let isFirst = true; ; isFirst = false) {
      const offers = await this.capabilities(name);
      for (const facts of offers) {
        const accepted = read(facts);
        if (accepted !== undefined) return { name, facts, read: accepted };
      }
      const others = offers.length > 0 ? " The workers that are there have another version." : "";
      const message = `Waiting for a worker with ${wanted}.${others} Start one with: skillcorpus worker --queue URL`;
      if (isFirst) this.options.onProgress?.({ type: "warning", message });
      await sleep(POLL_MS, undefined, { signal: this.options.signal });
    }
  }

  handler<Input, Output>(offer: Capability, output: z.ZodType<Output>): Handler<Input, Output> {
    const queue = new Queue(queueName(offer), { connection: this.redis, prefix: PREFIX });
    // The connection reports its own trouble.
    queue.on("error", () => {});
    const events = new QueueEvents(queue.name, { connection: this.redis, prefix: PREFIX });
    const endings = new EventEmitter();
    const announce = ({ jobId }: { jobId: string }): void => void endings.emit(jobId);
    events
      .on("completed", announce)
      .on("failed", announce)
      .on("error", () => {});
    let wasServed = true;
    const watch = setInterval(async () => {
      const offers = await this.capabilities(offer.name).catch(() => null);
      const isServed = offers?.some((facts) => queueName({ name: offer.name, facts }) === queue.name) ?? true;
      const message = `No worker with ${offer.name} is left. Waiting for one.`;
      if (wasServed && !isServed) this.options.onProgress?.({ type: "warning", message });
      wasServed = isServed;
    }, WATCH_MS).unref();
    return {
      run: async (files, input, signal) => {
        const result = await untilAborted(this.#send({ queue, endings }, files, input, signal), signal);
        return validate(output, result, "A worker's reply", SkillcorpusError);
      },
      async close() {
        clearInterval(watch);
        await Promise.all([events.close(), queue.close()]);
      },
    };
  }

  close(): void {
    this.redis.disconnect();
  }

  async #send(
    { queue, endings }: { queue: Queue; endings: EventEmitter },
    files: PackageFile[],
    input: unknown,
    signal: AbortSignal | undefined,
  ): Promise<unknown> {
    const data = { digest: digestOf(files), input };
    // The same work has the same id, so a sender that is run again finds what was done in the meantime.
    const jobId = `job-${sha256(queue.name + JSON.stringify(data)).slice(0, 32)}`;
    const key = packageKey(data.digest, jobId);
    const expiry = { age: KEEP_SECONDS };
    for (let sendings = 0; sendings < MAX_SENDINGS; sendings++) {
      if ((await queue.getJobState(jobId)) === "unknown") {
        await this.redis.set(key, await pack(files), "EX", KEEP_SECONDS);
        await queue.add("job", data, { jobId, removeOnComplete: expiry, removeOnFail: expiry });
      }
      let state = await queue.getJobState(jobId);
      while (!["completed", "failed", "unknown"].includes(state)) {
        await nextEnding(endings, jobId, signal);
        await this.redis.expire(key, KEEP_SECONDS);
        state = await queue.getJobState(jobId);
      }
      const job = await queue.getJob(jobId);
      await Promise.all([queue.remove(jobId), this.redis.del(key)]);
      if (job && state === "completed") return job.returnvalue;
      if (job && job.failedReason !== MISSING_PACKAGE) throw new JobLostError(job.failedReason);
    }
    throw new JobLostError("the queue's server keeps losing the job");
  }
}

/** Waits until the job is said to have ended, or it is time to look it up anyway. */
async function nextEnding(endings: EventEmitter, jobId: string, signal: AbortSignal | undefined): Promise<void> {
  await withDeadline(RECHECK_MS / 1000, signal, (deadline) => once(endings, jobId, { signal: deadline })).catch(
    () => {},
  );
  signal?.throwIfAborted();
}
