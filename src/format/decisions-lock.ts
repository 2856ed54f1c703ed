import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { EarlierText } from "../rules/provenance/earlier-text.js";
import type { Binding } from "../rules/select/binding.js";
import { readJsonIfPresent, toJson, writeAtomically } from "../support/files.js";
import { formatVersion } from "../support/validate.js";
import { bindingSchema, parseBinding, storeBinding } from "./bindings.js";
import { datesSchema, fingerprintSchema, objectId } from "./schema.js";
import { parseMinhash, toMinhash } from "./version.js";

const FILE = "decisions.lock.json";

const lockFile = z.object({
  version: formatVersion(1),
  bindings: z.record(z.string(), bindingSchema),
  earlierTexts: z.array(
    z.object({
      blob: objectId,
      minhash: fingerprintSchema.shape.minhash,
      owner: z.string(),
      dates: datesSchema,
      isClosed: z.boolean(),
    }),
  ),
});

/** What a corpus must still know when the repositories that showed it are gone. It holds hashes, and no name or text. */
export interface DecisionsLock {
  /** These tie the curator's exclusions and corrections to their works, by a hash of each rule's target. */
  bindings: Map<string, Binding>;
  earlierTexts: EarlierText[];
}

export async function readDecisionsLock(dir: string): Promise<DecisionsLock> {
  const { bindings = {}, earlierTexts = [] } = (await readJsonIfPresent(join(dir, FILE), lockFile)) ?? {};
  return {
    bindings: new Map(Object.entries(bindings).map(([key, stored]) => [key, parseBinding(stored)])),
    earlierTexts: earlierTexts.map(({ minhash, ...rest }) => ({ ...rest, fingerprint: parseMinhash(minhash) })),
  };
}

export async function writeDecisionsLock(dir: string, lock: DecisionsLock): Promise<void> {
  const path = join(dir, FILE);
  if (lock.bindings.size + lock.earlierTexts.length === 0 && !existsSync(path)) return;
  const bindings = Object.fromEntries([...lock.bindings].map(([key, binding]) => [key, storeBinding(binding)]));
  const earlierTexts = lock.earlierTexts.map(({ fingerprint, ...rest }) => ({
    ...rest,
    minhash: toMinhash(fingerprint),
  }));
  await writeAtomically(path, toJson({ version: 1, bindings, earlierTexts }));
}
