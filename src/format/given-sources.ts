import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { readJsonIfPresent, toJson, writeAtomically } from "../support/files.js";
import { formatVersion } from "../support/validate.js";

// A build on a base reads what the base's command line gave. Addresses are kept in the corpus's folder, which the curator
// commits. Paths and addresses with a password are kept in the cache, which is never published.

const SHARED_FILE = "sources.lock.json";
const PRIVATE_FILE = ".cache/sources.json";

const givenSchema = z.object({
  from: z.array(z.string()).optional(),
  reference: z.array(z.string()).optional(),
  search: z.boolean().optional(),
  assumePublic: z.boolean().optional(),
  /** The cache holds the whole of this record. */
  isPrivate: z.boolean().optional(),
});
const fileSchema = z.object({ version: formatVersion(1), versions: z.record(z.string(), givenSchema) });

export type GivenSources = z.infer<typeof givenSchema>;

export async function sourcesGivenFor(dir: string, version: string): Promise<GivenSources> {
  const shared = (await read(dir, SHARED_FILE))[version];
  return (shared?.isPrivate && (await read(dir, PRIVATE_FILE))[version]) || (shared ?? {});
}

export async function rememberSources(dir: string, version: string, given: GivenSources): Promise<void> {
  const sources = [...(given.from ?? []), ...(given.reference ?? [])];
  if (sources.length === 0) return;
  const write = async (file: string, record: GivenSources): Promise<void> =>
    writeAtomically(
      join(dir, file),
      toJson({ version: 1, versions: { ...(await read(dir, file)), [version]: record } }),
    );
  if (!sources.some(isPrivate)) return write(SHARED_FILE, given);
  const absolute = (list: string[] | undefined): string[] | undefined =>
    list?.map((each) => (existsSync(each) ? resolve(each) : each));
  await write(PRIVATE_FILE, { ...given, from: absolute(given.from), reference: absolute(given.reference) });
  await write(SHARED_FILE, { isPrivate: true });
}

function isPrivate(source: string): boolean {
  return existsSync(source) || /^file:|:\/\/[^/]*@|\?/.test(source);
}

async function read(dir: string, file: string): Promise<Record<string, GivenSources>> {
  return (await readJsonIfPresent(join(dir, file), fileSchema))?.versions ?? {};
}
