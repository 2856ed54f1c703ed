// A repository with no origin has only a path on the curator's machine. A version names it `local:owner/name`,
// and the path stays in the corpus's cache, which is never published.

import { join } from "node:path";
import { z } from "zod";
import type { Rulings } from "../rules/rulings/rulings.js";
import { readJsonIfPresent, toJson, writeAtomically } from "../support/files.js";
import type { Entry, Manifest } from "./schema.js";

const FILE = ".cache/local-remotes.json";

export function withoutLocalPaths(manifest: Manifest): Manifest {
  const hidden = (entry: Entry): Entry => (entry.remote.startsWith("file:") ? at(entry, publicName(entry)) : entry);
  return { ...manifest, entries: manifest.entries.map(hidden) };
}

/** A version's manifest as its own curator needs it. Anyone else gets it as it is, and gives the clones with --from. */
export async function withLocalPaths(manifest: Manifest, dir: string): Promise<Manifest> {
  if (!manifest.entries.some(({ remote }) => remote.startsWith("local:"))) return manifest;
  const known = await readRemotes(dir);
  return { ...manifest, entries: manifest.entries.map((entry) => at(entry, known.get(entry.remote) ?? entry.remote)) };
}

export async function rememberLocalRemotes(dir: string, entries: Entry[]): Promise<void> {
  const local = entries.filter(({ remote }) => remote.startsWith("file:"));
  if (local.length === 0) return;
  const all = [...(await readRemotes(dir)), ...local.map((entry) => [publicName(entry), entry.remote])];
  await writeAtomically(join(dir, FILE), toJson(Object.fromEntries(all)));
}

/** The file names owners, so a removal must reach it. */
export async function forgetLocalRemotes(dir: string, rulings: Rulings): Promise<void> {
  const known = [...(await readRemotes(dir))];
  const kept = known.filter(
    ([name]) =>
      !rulings.drops({ host: "local", repository: name.slice("local:".length), repositoryId: null, ownerId: null }),
  );
  if (kept.length < known.length) await writeAtomically(join(dir, FILE), toJson(Object.fromEntries(kept)));
}

async function readRemotes(dir: string): Promise<Map<string, string>> {
  const paths = z.record(z.string(), z.string());
  return new Map(Object.entries((await readJsonIfPresent(join(dir, FILE), paths).catch(() => null)) ?? {}));
}

function publicName({ repository }: Entry): string {
  return `local:${repository}`;
}

function at(entry: Entry, remote: string): Entry {
  return { ...entry, remote, url: entry.url.replace(entry.remote, () => remote) };
}
