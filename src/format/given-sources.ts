import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { Rulings } from "../rules/rulings/rulings.js";
import { parseTarget } from "../rules/target.js";
import { readJsonIfPresent, toJson, writeAtomically } from "../support/files.js";
import { formatVersion } from "../support/validate.js";

// A build on a base reads what the base's command line gave. Addresses are kept in the lock, which the curator
// commits. Paths and addresses with a password are kept in the cache, which is never published.

const PRIVATE_FILE = ".cache/sources.json";

export const givenSchema = z.object({
  from: z.array(z.string()).optional(),
  reference: z.array(z.string()).optional(),
  search: z.boolean().optional(),
  assumePublic: z.boolean().optional(),
  /** The cache holds the whole of this record. */
  isPrivate: z.boolean().optional(),
});
const fileSchema = z.object({ version: formatVersion(1), versions: z.record(z.string(), givenSchema) });

export type GivenSources = z.infer<typeof givenSchema>;

export async function sourcesGivenFor(dir: string, version: string, shared: GivenSources = {}): Promise<GivenSources> {
  return (shared.isPrivate && (await readPrivate(dir))[version]) || shared;
}

/** Returns what the lock may hold of a version's sources, and keeps the rest in the cache. */
export async function givenToLock(
  dir: string,
  version: string,
  given: GivenSources,
): Promise<[string, GivenSources][]> {
  const sources = [...(given.from ?? []), ...(given.reference ?? [])];
  if (!sources.some(isPrivate)) return sources.length > 0 ? [[version, given]] : [];
  // A repository is fetched anonymously, so the password in its address is of no use later.
  const lasting = (list: string[] | undefined): string[] | undefined =>
    list?.map((each) => (existsSync(each) ? resolve(each) : each.replace(/^(https?:\/\/)[^/]*@/i, "$1")));
  await writePrivate(dir, {
    ...(await readPrivate(dir)),
    [version]: { ...given, from: lasting(given.from), reference: lasting(given.reference) },
  });
  return [[version, { isPrivate: true }]];
}

export function withoutDroppedSources(given: GivenSources, rulings: Rulings): GivenSources {
  const stays = (source: string): boolean => {
    const target = parseTarget(isAbsolute(source) ? pathToFileURL(source).href : source.replace(/#.*/, ""));
    if (target?.kind !== "repository") return true;
    return !rulings.drops({
      host: target.host ?? "",
      repository: target.repository,
      path: target.path ?? undefined,
      repositoryId: null,
      ownerId: null,
    });
  };
  return { ...given, from: given.from?.filter(stays), reference: given.reference?.filter(stays) };
}

export async function purgePrivateSources(dir: string, rulings: Rulings): Promise<void> {
  const known = Object.entries(await readPrivate(dir));
  if (known.length > 0)
    await writePrivate(
      dir,
      Object.fromEntries(known.map(([name, given]) => [name, withoutDroppedSources(given, rulings)])),
    );
}

function isPrivate(source: string): boolean {
  return existsSync(source) || /^file:|:\/\/[^/]*@|\?/.test(source);
}

async function readPrivate(dir: string): Promise<Record<string, GivenSources>> {
  return (await readJsonIfPresent(join(dir, PRIVATE_FILE), fileSchema))?.versions ?? {};
}

function writePrivate(dir: string, versions: Record<string, GivenSources>): Promise<void> {
  return writeAtomically(join(dir, PRIVATE_FILE), toJson({ version: 1, versions }));
}
