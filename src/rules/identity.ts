import { posix } from "node:path";
import { sha256 } from "../support/hash.js";

/** A repository. The numbers are the host's own, and null where the source has none. */
export interface RepositoryIdentity {
  host: string;
  repository: string;
  repositoryId: number | null;
  ownerId: number | null;
}

/** Lower-case ASCII that ends in a hash, so that it is a safe folder name on every system. */
export const ID_PATTERN = /^[a-z0-9][a-z0-9-]{0,47}-[0-9a-f]{12}$/;
const SLUG_LENGTH = 48;
export const MAX_PATH_DEPTH = 64;
/** Some systems hold no longer path, and the folder that a package is put into needs room too. */
export const MAX_PATH_BYTES = 768;

export function isPathTooLong(path: string): boolean {
  return (
    Buffer.byteLength(path) > MAX_PATH_BYTES ||
    (path.length > MAX_PATH_DEPTH && path.split("/").length > MAX_PATH_DEPTH)
  );
}

export function identityOf({ host, repository, repositoryId, ownerId }: RepositoryIdentity): RepositoryIdentity {
  return { host, repository, repositoryId, ownerId };
}

export function isSkillFile(path: string): boolean {
  return /(?:^|\/)skill\.md$/i.test(path);
}

export function ownerOf(repository: string): string {
  return repository.slice(0, repository.indexOf("/"));
}

export function repositoryKey({ host, repository, repositoryId }: RepositoryIdentity): string {
  return `${host}/${repositoryId ?? repository.toLowerCase()}`;
}

/** By name, since a table gives no numbers, and within one version a name has one owner. */
export function ownerKey({ host, repository }: RepositoryIdentity): string {
  return `${host}/${ownerOf(repository).toLowerCase()}`;
}

/** Names an owner in files that must hold no name. */
export function ownerHash(repository: RepositoryIdentity): string {
  return sha256(ownerKey(repository)).slice(0, 16);
}

/** Survives a rename of the repository. `generation` counts the other works that a corpus has had at this path before. */
export function skillId(identity: RepositoryIdentity, path: string, generation = 0): string {
  const place = [repositoryKey(identity), path, ...(generation > 0 ? [generation] : [])].join("\0");
  const slug = posix
    .basename(posix.dirname(path))
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, SLUG_LENGTH)
    .replace(/^-|-$/g, "");
  return `${slug || "skill"}-${sha256(place).slice(0, 12)}`;
}
