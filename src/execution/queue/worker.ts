import { once } from "node:events";
import { Worker } from "bullmq";
import type { Redis } from "ioredis";
import pLimit from "p-limit";
import type { RunOptions } from "../../support/progress.js";
import { sharedSignal } from "../../support/retry.js";
import type { WorkerHandler } from "../handler.js";
import {
  capabilitiesKey,
  connect,
  jobSchema,
  MISSING_PACKAGE,
  PREFIX,
  packageKey,
  queueName,
  serverTime,
  unpack,
} from "./redis.js";

export interface WorkOptions extends RunOptions {
  queue: string;
  jobs: number;
  signal: AbortSignal;
  log: (line: string) => void;
}

/** A worker that says nothing for this long counts as dead. */
const LEASE_MS = 10_000;
const BEAT_MS = 2000;
/** Times that a job is redone after its worker died. */
const MAX_REDOINGS = 2;

/** Does jobs from a queue until the signal. Returns how many. A job that is cut short goes to another worker. */
export async function work(services: WorkerHandler[], options: WorkOptions): Promise<number> {
  const { jobs, log } = options;
  const signal = sharedSignal(options.signal);
  const redis = await connect(options.queue, options);
  const limit = pLimit(jobs);
  let done = 0;
  const workers = services.map((service) => {
    const run = async ({ id = "", data }: { id?: string | undefined; data: unknown }): Promise<unknown> => {
      const { digest, input } = jobSchema.parse(data);
      const packed = await redis.getBuffer(packageKey(digest, id));
      if (!packed) throw new Error(MISSING_PACKAGE);
      const output = await service.run(await unpack(packed, digest), input, signal).catch((error: unknown) => {
        if (signal.aborted) return abandonUntilLeaseExpires();
        throw error;
      });
      done++;
      log(`${service.name} ${digest.slice(0, 19)} done`);
      return output;
    };
    return new Worker(queueName(service), (job) => limit(run, job), {
      connection: redis,
      prefix: PREFIX,
      concurrency: jobs,
      lockDuration: LEASE_MS,
      stalledInterval: BEAT_MS,
      maxStalledCount: MAX_REDOINGS,
      runRetryDelay: BEAT_MS,
    })
      .on("failed", (_, error) => log(`${service.name} failed: ${error.message}`))
      .on("error", () => {});
  });
  const beat = (): void => void announce(redis, services).catch(() => {});
  const timer = setInterval(beat, BEAT_MS);
  beat();
  log(`Taking jobs for ${services.map(({ name }) => name).join(", ")}.`);
  if (!signal.aborted) await once(signal, "abort");
  clearInterval(timer);
  await Promise.allSettled(workers.map((worker) => worker.close(true)));
  redis.disconnect();
  return done;
}

/** A job that is cut short is neither done nor failed. It never answers, so the queue gives it to another worker. */
function abandonUntilLeaseExpires(): Promise<never> {
  return new Promise(() => {});
}

async function announce(redis: Redis, services: WorkerHandler[]): Promise<void> {
  if (redis.status !== "ready") return;
  const now = await serverTime(redis);
  // The capabilities are written in one transaction, so that nobody sees a worker with only some of its engines.
  const offers = redis.multi();
  for (const { name, facts } of services)
    offers
      .zremrangebyscore(capabilitiesKey(name), "-inf", now)
      .zadd(capabilitiesKey(name), now + LEASE_MS, JSON.stringify(facts));
  await offers.exec();
}
