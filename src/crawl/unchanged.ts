import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { GitAccess } from "../clients/git/access.js";
import { localPathOf } from "../clients/git/local.js";
import { RemoteRepository } from "../clients/git/remote.js";
import { LocalRepository } from "../clients/git/repository.js";
import { GitRefusedError, isGitFailure, REPOSITORIES_AT_ONCE, requireGit } from "../clients/git/run.js";
import { createSampleRepositories } from "../clients/git/sample.js";
import { endpointsFrom } from "../clients/github/endpoints.js";
import { forgeFrom } from "../clients/github/forge.js";
import { shippedRemovals } from "../format/removals/shipped.js";
import { loadRulings } from "../format/rulings.js";
import type { Manifest } from "../format/schema.js";
import type { Version } from "../format/version.js";
import { repositoryKey } from "../rules/identity.js";
import type { Rulings } from "../rules/rulings/rulings.js";
import { RULES_VERSION } from "../rules/skill/measure.js";
import { keysOfTarget } from "../rules/target.js";
import { SkillcorpusError } from "../support/errors.js";
import { withScratchFolder } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import type { RunOptions } from "../support/progress.js";
import { inParallel } from "../support/tasks.js";
import { curationDigest, recordedSettings, type Settings } from "./settings.js";
import { digestOfHeads, type Listing, listingsOf, resolveListing } from "./sources/listing.js";
import { type ListedPlace, resolvePlaces } from "./sources/places.js";

/**
 * Whether a refresh would find the repositories, the rules and all that the curator asks as the base version had them.
 * It lists each repository's refs once, searches nothing and writes nothing.
 */
export async function isUnchanged(base: Version, settings: Settings, options: RunOptions): Promise<boolean> {
  if (mayFindMore(base, settings) || !(await hasSameInputs(base, settings))) return false;
  const git = { ...settings.limits, ...options, env: options.env ?? process.env };
  await requireGit(git);
  const access = new GitAccess(git, forgeFrom(git));
  return withScratchFolder(async (scratch) => {
    const places = settings.sources.includes("sample")
      ? await createSampleRepositories(scratch, git)
      : await resolvePlaces(settings.from, endpointsFrom(git.env).server, git);
    // A list that names single skills can gain one while every commit stays.
    if (places.some(({ part }: ListedPlace) => part)) return false;
    const listed = listingsOf(places);
    const unlisted = listingsOf(
      base.manifest.entries.map((entry) => ({ ...entry, gitDir: localPathOf(entry.remote) })),
    );
    const heads = new Map<string, string | null>();
    await inParallel(new Map([...unlisted, ...listed]), REPOSITORIES_AT_ONCE, async ([key, listing]) => {
      const { gitDir, remote: url } = listing.repository;
      const repository = gitDir
        ? new LocalRepository(gitDir, git)
        : new RemoteRepository({ url }, join(scratch, sha256(key)), access);
      heads.set(key, await repository.use(() => commitOf(listing, repository)));
    });
    const listedHeads = new Map([...heads].filter(([key]) => listed.has(key)));
    if (listed.size > 0 && digestOfHeads(listedHeads) !== base.manifest.inputs?.heads) return false;
    return base.manifest.entries.every(
      (entry) => heads.get(repositoryKey({ ...entry, repositoryId: null })) === entry.commit,
    );
  });
}

/** Whether there is an input that only a build can check: a reference, a table, or a search that could fill a set. */
function mayFindMore({ manifest }: Version, { references, tables, sources }: Settings): boolean {
  const isShort = manifest.funnel.some(({ shortfall }) => shortfall > 0) || manifest.missing.length > 0;
  return (
    references.from.length + references.tables.length + tables.length > 0 || (isShort && sources.includes("github"))
  );
}

/** Whether a finished build says nothing that its base does not. Its other candidates may differ. */
export async function repeatsBase(built: Manifest, base: Version, rulings: Rulings): Promise<boolean> {
  const statedBy = ({ rulesVersion, settings, about, inputs, entries }: Manifest): unknown => {
    const own = entries.map(({ queries, copies, family, originalBecause, shard, ...entry }) => entry);
    return asJson([rulesVersion, settings, about, inputs?.curation, own]);
  };
  const shipped = await shippedRemovals(base.folder);
  const hasNewRequest = rulings.requests.some(
    (request) => shipped.modeOfKeys(keysOfTarget(request.target)) !== request.as,
  );
  return !hasNewRequest && isDeepStrictEqual(statedBy(built), statedBy(base.manifest));
}

function asJson(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value));
}

async function hasSameInputs({ folder, manifest }: Version, settings: Settings): Promise<boolean> {
  const rulings = await loadRulings(settings.dir);
  const now = [
    RULES_VERSION,
    recordedSettings(settings, manifest.settings.maxHits),
    settings.about,
    curationDigest(settings),
  ];
  const then = [manifest.rulesVersion, manifest.settings, manifest.about, manifest.inputs?.curation];
  const shipped = await shippedRemovals(folder);
  return (
    isDeepStrictEqual(asJson(now), asJson(then)) &&
    isDeepStrictEqual(asJson(shipped.plus(rulings.toList())), asJson(shipped))
  );
}

/** Null for a repository that is gone. Any other failure leaves open whether it changed, and so is an error. */
async function commitOf(listing: Listing, repository: LocalRepository): Promise<string | null> {
  try {
    return (await resolveListing(listing, repository, () => repository.listHead())).commit;
  } catch (error) {
    if (error instanceof GitRefusedError) return null;
    if (!isGitFailure(error)) throw error;
    throw new SkillcorpusError(
      `${listing.repository.repository} could not be asked (${error.message}). Try again later.`,
    );
  }
}
