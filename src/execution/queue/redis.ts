import { buffer } from "node:stream/consumers";
import { Redis } from "ioredis";
import { z } from "zod";
import { listArchive, toTar } from "../../format/packages/archive.js";
import { listedPackage, loadFiles, readPackage } from "../../format/packages/reader.js";
import { digestOfStreams, type PackageFile, streamed } from "../../rules/package.js";
import { isRegular } from "../../rules/tree-file.js";
import { messageOf, SkillcorpusError, UsageError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import type { RunOptions } from "../../support/progress.js";
import type { Capability } from "../handler.js";

// What the two ends of a queue agree on.

/** The prefix has the protocol's version, so that releases which differ never take each other's jobs. */
export const PREFIX = "skillcorpus2";
export const MISSING_PACKAGE = "the package is not on the server";
export const jobSchema = z.object({ digest: z.string(), input: z.unknown() });

/** A worker listens only on the queues of its own offers, so it never meets a job for another version. */
export function queueName({ name, facts }: Capability): string {
  return `${name}-${sha256(JSON.stringify(facts)).slice(0, 16)}`;
}

export function capabilitiesKey(name: string): string {
  return `${PREFIX}:offers:${name}`;
}

export function packageKey(digest: string, job: string): string {
  return `${PREFIX}:packages:${digest}:${job}`;
}

/** The server's clock in milliseconds, which all machines share. */
export async function serverTime(redis: Redis): Promise<number> {
  return Number((await redis.time())[0]) * 1000;
}

/** Fails if the server cannot be reached now. Later it waits for the server to come back. */
export async function connect(url: string, { onProgress }: RunOptions): Promise<Redis> {
  if (!URL.canParse(url) || !/^rediss?:$/.test(new URL(url).protocol) || !new URL(url).hostname)
    throw new UsageError("--queue takes the address of a Redis or Valkey server, such as redis://127.0.0.1:6379.");
  const { host } = new URL(url);
  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null });
  let failure: unknown;
  let isUp = false;
  redis.on("error", (error) => {
    failure ??= error;
  });
  redis.on("ready", () => {
    isUp = true;
  });
  redis.on("reconnecting", () => {
    if (isUp) onProgress?.({ type: "warning", message: `Lost the queue at ${host}. Waiting for it to come back.` });
    isUp = false;
  });
  try {
    await redis.connect();
    await redis.ping();
  } catch (error) {
    redis.disconnect();
    throw new SkillcorpusError(
      `The queue at ${host} cannot be used (${messageOf(failure ?? error)}). Start Redis or Valkey there, or check the address and password.`,
    );
  }
  return redis;
}

export function pack(files: PackageFile[]): Promise<Buffer> {
  return buffer(toTar(files.map(streamed)));
}

export async function unpack(packed: Buffer, digest: string): Promise<PackageFile[]> {
  const listed = await listArchive(packed, Number.POSITIVE_INFINITY);
  if ((await digestOfStreams(listed)) !== digest) throw new SkillcorpusError("the package does not match its digest");
  const unlimited = { packageFiles: listed.length, packageBytes: packed.length };
  const read = await readPackage(listedPackage(listed), unlimited, loadFiles);
  if ("rejection" in read || !listed.every(isRegular)) throw new SkillcorpusError("the package is not safe to write");
  return read.value;
}
