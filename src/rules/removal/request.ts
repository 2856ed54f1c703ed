import { sha256 } from "../../support/hash.js";
import { ownerOf } from "../identity.js";
import type { Dates } from "../provenance/dates.js";
import type { Binding } from "../select/binding.js";
import type { Fingerprint } from "../skill/fingerprint.js";
import { type HostIds, keyOfAlias, keysOfTarget, type Target } from "../target.js";
import { isDrop, type RemovalMode } from "./list.js";

/** A removal request, with all that has been learnt about its target. */
export interface RemovalRequest {
  /** It names the request in other files without repeating its target. */
  readonly key: string;
  readonly target: Target;
  readonly as: RemovalMode;
  /** Every id that its name has been seen with. */
  readonly hostIds: readonly HostIds[];
  /** Names of repositories that were seen with one of those ids. */
  readonly aliases: ReadonlySet<string>;
  /** The hashes of every alias that was ever seen, which is how the lock file keeps them. */
  readonly aliasHashes: ReadonlySet<string>;
  /** The ids that its entries had before they moved. */
  readonly formerIds: ReadonlySet<string>;
  /** The SKILL.md of each entry that it names and that is the requester's own work, by blob. Duplicates are treated alike. */
  readonly entries: ReadonlyMap<string, Fingerprint | null>;
  /** These are the outlines of those texts, by which later translations are recognised. */
  readonly outlines: ReadonlyMap<string, string>;
  /** When each of those first stood at the requester's place. */
  readonly dates: ReadonlyMap<string, Dates>;
  /** The blobs of entries that it names and that turned out to be someone else's work. */
  readonly disowned: ReadonlySet<string>;
  /** A request for one skill follows that work. */
  readonly binding: Binding;
}

/** The request without its reach over other people's copies of these texts. */
export function withDisowned(request: RemovalRequest, blobs: string[]): RemovalRequest {
  const disowned = new Set([...request.disowned, ...blobs]);
  const isOwn = ([blob]: [string, unknown]): boolean => !disowned.has(blob);
  const entries = new Map([...request.entries].filter(isOwn));
  return {
    ...request,
    disowned,
    entries,
    outlines: new Map([...request.outlines].filter(isOwn)),
    dates: new Map([...request.dates].filter(isOwn)),
  };
}

export function requestKey(target: Target): string {
  return sha256(keysOfTarget(target).slice(0, 1).join()).slice(0, 16);
}

export function strictest(requests: (RemovalRequest | undefined)[]): RemovalRequest | undefined {
  return requests.find((request) => isDrop(request?.as)) ?? requests.find(Boolean);
}

/** The keys of all that a request covers by place. */
export function keysOfRequest(
  { hostIds, aliases, formerIds, binding, target: own }: RemovalRequest,
  target = own,
): string[] {
  const others = target.kind === "id" ? [] : [...aliases].map((alias) => keyOfAlias(target, alias));
  return [
    ...keysOfTarget(target, hostIds),
    ...others,
    ...[...formerIds, ...binding.movedTo].flatMap((id) => keysOfTarget({ kind: "id", id })),
  ];
}

/** This and `withAlias` return the very same request if they add nothing to it. */
export function withHostIds(request: RemovalRequest, { host, ownerId, repositoryId }: HostIds): RemovalRequest {
  const isKnown = request.hostIds.some(
    (each) => each.host === host && each.ownerId === ownerId && each.repositoryId === repositoryId,
  );
  return !host || isKnown ? request : { ...request, hostIds: [...request.hostIds, { host, ownerId, repositoryId }] };
}

export function withAlias(request: RemovalRequest, repository: string): RemovalRequest {
  const alias = aliasFor(request, repository);
  if (request.aliases.has(alias)) return request;
  return {
    ...request,
    aliases: new Set([...request.aliases, alias]),
    aliasHashes: new Set([...request.aliasHashes, sha256(alias)]),
  };
}

export function aliasFor({ target }: RemovalRequest, repository: string): string {
  return (target.kind === "owner" ? `${ownerOf(repository)}/` : repository).toLowerCase();
}
