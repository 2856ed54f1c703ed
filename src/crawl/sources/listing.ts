import { nameFromPath } from "../../clients/git/address.js";
import type { LocalRepository } from "../../clients/git/repository.js";
import { repositoryKey } from "../../rules/identity.js";
import { type SeenRepository, seenRepository } from "../../rules/sighting.js";
import { compareText, groupBy, lazy } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";
import { resolvePin } from "./links.js";
import { type ListedPlace, type Part, partOf } from "./places.js";

/** One repository, with everything that the sources say of it. */
export interface Listing {
  repository: SeenRepository;
  mentions: [ListedPlace, ...ListedPlace[]];
}

/** The one commit at which a repository is read, and the parts of it that are meant. */
export interface ResolvedListing {
  /** Null if nothing can be read. */
  commit: string | null;
  /** It is empty if the whole repository is meant. */
  parts: Part[];
  /** Pins that name nothing in the repository. */
  unknown: string[];
  /** Pins that name another commit than the first mention does. */
  conflicting: string[];
}

export function listingsOf(places: ListedPlace[]): Map<string, Listing> {
  const seen = ({ host, repository, remote, gitDir }: ListedPlace): SeenRepository => {
    // A request may name a repository in a subgroup by the last two parts of its address.
    const short = remote.startsWith("file:") || !repository.includes("--") ? repository : nameFromPath(remote);
    const aliases = short === repository ? undefined : [{ host, repository: short, repositoryId: null, ownerId: null }];
    return seenRepository({ host, repository, remote, gitDir, aliases });
  };
  const grouped = groupBy(places, (place) => repositoryKey(seen(place)));
  return new Map([...grouped].map(([key, mentions]) => [key, { repository: seen(mentions[0]), mentions }]));
}

/** `head` gives the commit for a mention with no pin. */
export async function resolveListing(
  { mentions }: Listing,
  git: LocalRepository,
  head: () => Promise<string | null>,
): Promise<ResolvedListing> {
  const [refs, headOnce] = [lazy(() => git.refs()), lazy(head)];
  const resolved: ResolvedListing = { commit: null, parts: [], unknown: [], conflicting: [] };
  const meant: (Part | undefined)[] = [];
  for (const { pin, part } of mentions) {
    const found = pin ? await resolvePin(pin, git, refs) : { commit: await headOnce(), path: "" };
    resolved.commit ??= found?.commit ?? null;

    if (!found) resolved.unknown.push(pin?.ref ?? "");
    else if (found.commit !== resolved.commit) resolved.conflicting.push(pin?.ref ?? "HEAD");
    else meant.push(part ?? partOf([found.path]));
  }
  return meant.every((part) => part !== undefined) ? { ...resolved, parts: meant } : resolved;
}

/** Stands for the commits at which all listed repositories were read, by their keys. */
export function digestOfHeads(heads: Map<string, string | null>): string {
  return sha256(JSON.stringify([...heads].sort(([a], [b]) => compareText(a, b)))).slice(0, 16);
}
