import { Redis } from "ioredis";
import { z } from "zod";
import { digestOf, type PackageFile, pathProblem } from "../../rules/package.js";
import { isRegular } from "../../rules/tree-file.js";
import { messageOf, SkillcorpusError, UsageError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import type { RunOptions } from "../../support/progress.js";
import { tryParseJson } from "../../support/validate.js";
import type { Capability } from "../handler.js";

// What the two ends of a queue agree on.

/** It has the protocol's version, so that releases which differ never take each other's jobs. */
export const PREFIX = "skillcorpus1";
export const MISSING_PACKAGE = "the package is not on the server";
export const jobSchema = z.object({ digest: z.string(), input: z.unknown() });

const listing = z.array(z.object({ path: z.string(), mode: z.string(), size: z.int().nonnegative() }));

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
  let [failure, isUp]: [unknown, boolean] = [undefined, false];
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

/** One line that lists the files, and then their bytes. */
export function pack(files: PackageFile[]): Buffer {
  const listed = files.map(({ path, mode, bytes }) => ({ path, mode, size: bytes.length }));
  return Buffer.concat([Buffer.from(`${JSON.stringify(listed)}\n`), ...files.map(({ bytes }) => bytes)]);
}

export function unpack(packed: Buffer, digest: string): PackageFile[] {
  let at = packed.indexOf("\n") + 1;
  const files = (listing.safeParse(tryParseJson(packed.toString("utf8", 0, at))).data ?? []).map(
    ({ path, mode, size }) => {
      at += size;
      return { path, mode, bytes: packed.subarray(at - size, at) };
    },
  );
  if (digestOf(files) !== digest) throw new SkillcorpusError("the package does not match its digest");
  if (!files.every(isRegular) || pathProblem(files.map(({ path }) => path)))
    throw new SkillcorpusError("the package is not safe to write");
  return files;
}
