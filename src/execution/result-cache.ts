import { z } from "zod";
import { readJsonIfPresent, toJson, writeAtomically } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import { formatVersion } from "../support/validate.js";

/**
 * Where results are kept. Each belongs to an `owner`, such as a skill's id or a folder, so that a removal can find it.
 * A store may also answer with another owner's result for the same key.
 */
export interface ResultStore<Value> {
  get: (owner: string, key: string) => Promise<Value | undefined>;
  put: (owner: string, key: string, value: Value) => Promise<void>;
}

/** `inputs` must be everything that can change the result, and nothing that cannot. */
export function resultKey(inputs: unknown): string {
  return sha256(JSON.stringify(inputs)).slice(0, 16);
}

/** Does each piece of work once: scans, trials, a model's replies and the site's checks all go through it. */
export class ResultCache<Value> {
  readonly #running = new Map<string, Promise<{ value: Value; isReused: boolean }>>();

  constructor(
    private readonly store: ResultStore<Value>,
    /** A result that fails this test is not kept, so the next run tries again. */
    private readonly isLasting: (value: Value) => boolean = () => true,
  ) {}

  async has(owner: string, inputs: unknown): Promise<boolean> {
    return (await this.store.get(owner, resultKey(inputs))) !== undefined;
  }

  /** Two callers that ask for the same result at the same moment share one computation. */
  obtain(
    owner: string,
    inputs: unknown,
    compute: (key: string) => Promise<Value>,
  ): Promise<{ value: Value; isReused: boolean }> {
    const key = resultKey(inputs);
    const slot = `${owner} ${key}`;
    const running =
      this.#running.get(slot) ?? this.#obtain(owner, key, compute).finally(() => this.#running.delete(slot));
    this.#running.set(slot, running);
    return running;
  }

  async #obtain(
    owner: string,
    key: string,
    compute: (key: string) => Promise<Value>,
  ): Promise<{ value: Value; isReused: boolean }> {
    const stored = await this.store.get(owner, key);
    if (stored !== undefined) return { value: stored, isReused: true };
    const value = await compute(key);
    if (this.isLasting(value)) await this.store.put(owner, key, value);
    return { value, isReused: false };
  }
}

/** A result's file, where its owner is the start of a path. */
export function resultPath(owner: string, key: string): string {
  return `${owner}-${key}.json`;
}

/** Keeps each result in a JSON file of its own. */
export function fileStore<Value extends object>(schema: z.ZodType<Value>): ResultStore<Value> {
  const file = z.object({ version: formatVersion(1) }).and(schema);
  return {
    get: async (owner, key) => (await readJsonIfPresent(resultPath(owner, key), file)) ?? undefined,
    put: (owner, key, value) => writeAtomically(resultPath(owner, key), toJson({ version: 1, ...value })),
  };
}
