import { posix } from "node:path";
import { sha256 } from "../../support/hash.js";
import type { Storage } from "../decide.js";
import { ownerOf, skillId } from "../identity.js";
import type { KnownText } from "../known-text.js";
import { slugOf } from "../provenance/names.js";
import type { HostIds, SkillRef, Target } from "../target.js";
import { isOnHost, keyOfAlias, keysOfTarget } from "../target.js";
import type { RemovalMode } from "./list.js";
import { isDrop } from "./list.js";
import type { Work } from "./work.js";
import { UNSEEN } from "./work.js";

export const CREDIT_WORDS = ["own", "unknown", "borrowed", "unrelated"] as const;
/** `unrelated` also takes the skill out of its family. A target names its original. */
export type Credited = (typeof CREDIT_WORDS)[number] | Target;

export type Effect =
  | { effect: "remove"; as: RemovalMode }
  | { effect: "prefer"; rank: number }
  | { effect: "exclude" }
  | { effect: "include" }
  | { effect: "relabel"; language: string }
  | { effect: "relicense"; storage: Storage; license?: string | undefined; licenseBlobs?: string[] | undefined }
  | { effect: "recredit"; credit: Credited };

/** What a person has decided, in removals.yaml, in corpus.yaml or on a review sheet. */
export type WrittenRuling = Effect & {
  target: Target;
  reason?: string | undefined;
  /** It holds only while SKILL.md has these bytes. */
  blob?: string | undefined;
  /** The blob that a reviewer had in front of her. Only a ruling from a review has it. */
  reviewed?: string | undefined;
};

/** What has been learnt about a ruling's target. The lock keeps it. */
export interface Learnt {
  readonly work: Work;
  /** Every id that the target's name has been seen with. */
  readonly hostIds: readonly HostIds[];
  /** The hashes of the names that were seen with one of those ids. */
  readonly aliasHashes: ReadonlySet<string>;
}

export type Ruling = WrittenRuling &
  Learnt & {
    /** Names the ruling in other files without repeating its target. */
    readonly key: string;
    /** The names behind `aliasHashes`, as far as this run has met them. */
    readonly aliases: ReadonlySet<string>;
  };

export type RulingOf<Kind extends Effect["effect"]> = Ruling & { effect: Kind };
export type RemovalRequest = RulingOf<"remove">;

export const NOTHING_LEARNT: Learnt = { work: UNSEEN, hostIds: [], aliasHashes: new Set() };

export function rulingOf(
  written: WrittenRuling,
  learntFor: (key: string) => Learnt | undefined = () => undefined,
): Ruling {
  const { effect, target, reviewed } = written;
  const key = effect === "remove" ? requestKey(target) : sha256(`${keysOfTarget(target)[0]} ${reviewed}`).slice(0, 16);
  return { ...written, ...(learntFor(key) ?? NOTHING_LEARNT), key, aliases: new Set() };
}

export function requestKey(target: Target): string {
  return sha256(keysOfTarget(target).slice(0, 1).join()).slice(0, 16);
}

export function isRequest(ruling: Ruling): ruling is RemovalRequest {
  return ruling.effect === "remove";
}

export function strictest(requests: (RemovalRequest | undefined)[]): RemovalRequest | undefined {
  return requests.find((request) => isDrop(request?.as)) ?? requests.find(Boolean);
}

/** Returns the texts whose copies and translations a request reaches, wherever they are hosted. */
export function removedTextsOf({ work }: Ruling): KnownText[] {
  return [...work.texts.values()].filter(({ demand }) => demand === "removed");
}

/** The keys of all that a ruling covers by place. */
export function keysOfRuling({ hostIds, aliases, work, target: own }: Ruling, target = own): string[] {
  const others = target.kind === "id" ? [] : [...aliases].map((alias) => keyOfAlias(target, alias));
  return [...keysOfTarget(target, hostIds), ...others, ...[...work.places].map((id) => `id ${id}`)];
}

/** Whether the target may be one skill, whose work is then followed. */
export function isFollowed({ target }: { target: Target }): boolean {
  return target.kind === "id" || (target.kind === "repository" && target.path !== null);
}

/** Whether a ruling that covers a skill names that one skill, as opposed to a folder, a repository or an owner. */
export function namesOneSkill({ target, work }: Ruling, skill: SkillRef): boolean {
  const { path = "", formerPaths = [] } = skill;
  if (target.kind !== "repository") return target.kind === "id";
  const isAtPath = [path, ...formerPaths].some((each) => target.path === each || target.path === posix.dirname(each));
  return isAtPath || (work.owner !== undefined && work.places.has(skillId(skill, path)));
}

/** Authors write `owner/repo/skill-name`, wherever in the repository the skill lies. */
export function namesByName(
  target: Target,
  skill: SkillRef & { path: string; name?: string | null | undefined },
): boolean {
  if (target.kind !== "repository" || !target.path || target.path.includes("/")) return false;
  if (target.repository.toLowerCase() !== skill.repository.toLowerCase() || !isOnHost(target, skill.host)) return false;
  const folder = posix.dirname(skill.path);
  return [skill.name ?? "", posix.basename(folder === "." ? skill.repository : folder)]
    .map(slugOf)
    .includes(slugOf(target.path));
}

/** This and `withAlias` return the very same ruling if they add nothing to it. */
export function withHostIds<Each extends Learnt>(ruling: Each, { host, ownerId, repositoryId }: HostIds): Each {
  const isKnown = ruling.hostIds.some(
    (each) => each.host === host && each.ownerId === ownerId && each.repositoryId === repositoryId,
  );
  return !host || isKnown ? ruling : { ...ruling, hostIds: [...ruling.hostIds, { host, ownerId, repositoryId }] };
}

export function withAlias(ruling: Ruling, repository: string): Ruling {
  const alias = (ruling.target.kind === "owner" ? `${ownerOf(repository)}/` : repository).toLowerCase();
  if (ruling.aliases.has(alias)) return ruling;
  return {
    ...ruling,
    aliases: new Set([...ruling.aliases, alias]),
    aliasHashes: new Set([...ruling.aliasHashes, sha256(alias)]),
  };
}
