import { posix } from "node:path";
import { z } from "zod";
import { tryParseJson } from "../../support/validate.js";
import { repositoriesIn, slugOf } from "./names.js";

// What installers of skills leave behind: a lock file for a project, or a record in the skill's own folder.

export const LOCK_FILES = [
  "skills-lock.json",
  ".skill-lock.json",
  ".agents/.skill-lock.json",
  ".clawhub/lock.json",
  ".clawdhub/lock.json",
];

export const ORIGIN_FILES = [
  ".clawhub/origin.json",
  ".clawdhub/origin.json",
  "_meta.json",
  ".openskills.json",
  ".skillfish.json",
  ".skill-meta.json",
  ".skill-source.json",
  ".source.json",
];

const text = z.string().max(300).optional().catch(undefined);

const record = z.object({
  source: text,
  sourceType: text,
  sourceUrl: text,
  repoUrl: text,
  repo: text,
  owner: text,
  slug: text,
  installedAt: z.unknown().optional(),
  publishedAt: z.unknown().optional(),
});

const lockFile = z.object({ skills: z.record(z.string(), record.optional().catch(undefined)) });

/** Where a lock file says that each skill came from, by the slug of the skill's name. */
export function sourcesInLock(json: string): Map<string, string> {
  const sources = new Map<string, string>();
  for (const [name, entry] of Object.entries(lockFile.safeParse(tryParseJson(json)).data?.skills ?? {})) {
    const source = entry && sourceOf(entry, name);
    if (source) sources.set(slugOf(posix.basename(name)), source);
  }
  return sources;
}

export function sourceInOriginFile(json: string, name: string): string | null {
  const found = record.safeParse(tryParseJson(json)).data;
  return found ? sourceOf(found, name) : null;
}

/** Null for a skill that was installed from a folder on the same machine. */
function sourceOf(found: z.infer<typeof record>, name: string): string | null {
  const { sourceType, owner, repo, slug } = found;
  const source = found.repoUrl ?? found.source ?? found.sourceUrl;
  if (sourceType === "local" || source === "local" || /^[./~]/.test(source ?? "")) return null;
  if (owner && (repo ?? slug)) return repo ? `${owner}/${repo}` : `clawhub:${owner}/${slug}`;
  const written = source ?? repo;
  if (written) return repositoriesIn(written)[0] ?? written.replace(/^(?:\w+:\/\/(?:[^/]*@)?|@)|\.git$/g, "");
  return inRegistry(found, name);
}

/** ClawHub's records name no source but the registry. */
function inRegistry({ slug, installedAt, publishedAt }: z.infer<typeof record>, name: string): string | null {
  return installedAt || (slug && publishedAt) ? `clawhub:${slug ?? name}` : null;
}
