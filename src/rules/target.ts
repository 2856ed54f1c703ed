import { z } from "zod";
import { append } from "../support/collections.js";
import { UsageError } from "../support/errors.js";
import { decodePath, encodePath } from "../support/text.js";
import { ID_PATTERN, identityOf, MAX_PATH_DEPTH, ownerOf, type RepositoryIdentity, skillId } from "./identity.js";

/** What a person can name. `path` is a SKILL.md, or a folder that stands for every skill below it. */
export type Target =
  | { kind: "id"; id: string }
  | { kind: "owner"; owner: string; host?: string | undefined }
  | {
      kind: "repository";
      repository: string;
      path: string | null;
      /** Set by a URL. A bare name is that name on any host. */
      host?: string | undefined;
      /** What `path` may also be, since a branch's name in a URL may hold slashes. */
      readings?: string[] | undefined;
    };

export type NamedTarget = Exclude<Target, { kind: "id" }>;

/** A skill, or with no `id` and `path` a whole repository. */
export interface SkillRef extends RepositoryIdentity {
  id?: string | undefined;
  path?: string | undefined;
  generation?: number | undefined;
  /** What it was before it moved. A target that names one of these names the skill. */
  formerIds?: string[] | undefined;
  formerPaths?: string[] | undefined;
}

/** The host's numbers for a target, once they are known. */
export interface HostIds {
  host?: string | undefined;
  ownerId?: number | undefined;
  repositoryId?: number | undefined;
}

const TARGET_FORMS = "an owner, owner/repository, a skill's URL or an entry id";
export const GITHUB = "github.com";
/** The address of a skill's page or badge on a leaderboard. */
const SKILL_PAGE = /^(?:https?:\/\/)?[^/]+(?:\/api\/v1)?\/skills\/([^/?#]+)(?:\/badge\.svg)?\/?(?:[?#].*)?$/;
const NAME = /^[^\s/:\p{Cc}]+$/u;
/** Refs that cannot be the start of a longer one. */
const WHOLE_REF = /^(?:[0-9a-f]{7,64}|HEAD|main|master|trunk)$/;
/** A repository with no origin, and one on a mirror or stand-in on this machine, may well be GitHub's. */
const STANDS_FOR_GITHUB = new Set(["", "local", "localhost", "127.0.0.1", "[::1]"]);

/** Null for text that is none of `TARGET_FORMS`. */
export function parseTarget(written: string): Target | null {
  const text = written
    .trim()
    .replace(/^@/, "")
    .replace(/^git@([\w.-]+):/, "https://$1/")
    // The skills.sh directory names a skill as owner/repository/name.
    .replace(/^(?:https?:\/\/)?(?:www\.)?skills\.sh\/([^?#]*).*/i, "$1")
    .replace(/^(?:www\.)?github\.com\//i, "https://$&");
  const id = SKILL_PAGE.exec(text)?.[1] ?? text;
  if (ID_PATTERN.test(id)) return { kind: "id", id };
  const url = text.includes("://") && URL.canParse(text) ? new URL(text) : null;
  const parts = (url?.pathname ?? text)
    .split("/")
    .filter(Boolean)
    .map((part) => (url ? decodePath(part) : part));
  if (url?.protocol === "file:") return fileTarget(parts, url.hash);
  return namedTarget(url && parts[0] === "orgs" ? parts.slice(1, 2) : parts, url);
}

function namedTarget([owner, name, ...rest]: string[], url: URL | null): NamedTarget | null {
  if (!owner || !NAME.test(owner) || (name && !NAME.test(name))) return null;
  const host =
    url?.hostname.replace(/^raw\.githubusercontent\.com$/, GITHUB).replace(/^(?:www|raw)\./, "") || undefined;
  if (!name) return { kind: "owner", owner, host };
  const repository = `${owner}/${name.replace(/\.git$/, "")}`;
  if (!NAME.test(repository.slice(owner.length + 1))) return null;
  const [path = null, ...readings] = url ? pathsAfterRef(url, rest) : [rest.join("/") || null];
  return {
    kind: "repository",
    repository,
    path,
    host,
    readings: readings.length > 0 ? readings.map((each) => each ?? "") : undefined,
  };
}

export function requireTarget(written: string): Target {
  const target = parseTarget(written);
  if (!target) throw new UsageError(`"${written}" names nothing. Give ${TARGET_FORMS}.`);
  return target;
}

/** The likeliest reading first. Null is the whole repository. */
function pathsAfterRef(url: URL, written: string[]): (string | null)[] {
  const rest = written[0] === "-" ? written.slice(1) : written;
  const isPage = /^(?:blob|tree|raw|blame)$/.test(rest[0] ?? "") && !url.hostname.startsWith("raw.");
  const fromRef = isPage ? rest.slice(1) : rest;
  const [ref = "", ...path] = fromRef.slice(fromRef[0] === "refs" ? 2 : 0);
  if (path.length === 0 || WHOLE_REF.test(ref)) return [path.join("/") || null];
  const starts = path.slice(0, MAX_PATH_DEPTH).map((_, start) => path.slice(start).join("/"));
  return [...starts, null];
}

/** The `url` of an entry from a repository on disk. */
function fileTarget(parts: string[], hash: string): Target | null {
  const repository = parts
    .slice(-2)
    .join("/")
    .replace(/\.git$/, "");
  return parts.length < 2
    ? null
    : { kind: "repository", repository, path: decodePath(hash.replace(/^#\w*:?/, "")) || null };
}

// Matching is done by keys, so that it costs the same for any number of targets and works on hashes of the keys too.

/** A target covers its name, whoever has it now, and every number that the name has been seen with. */
export function keysOfTarget(target: Target, hostIds: readonly HostIds[] = []): string[] {
  if (target.kind === "id") return [`id ${target.id}`];
  const known = hostIds.flatMap(({ host, ownerId, repositoryId }) => {
    const number = target.kind === "owner" ? ownerId : repositoryId;
    return host && number !== undefined ? [`number ${host} ${number}`] : [];
  });
  const places =
    target.kind === "repository" ? (target.readings ?? []).filter(Boolean).map((path) => ({ ...target, path })) : [];
  return [target, ...places].flatMap((place) =>
    [nameKey(target.host, nameOf(target)), ...known].map((each) => keyIn(place, each)),
  );
}

/** Covers another name that a target's number has had, but only where a source gives no number to go by. */
export function keyOfAlias(target: NamedTarget, repository: string): string {
  const name = target.kind === "owner" ? ownerOf(repository) : repository;
  return keyIn(target, target.host ? nameKey(target.host, name) : `unnumbered ${name.toLowerCase()}`);
}

function nameKey(host: string | undefined, name: string): string {
  return `${host ? `at ${host}` : "name"} ${name.toLowerCase()}`;
}

export function isOnHost({ host }: NamedTarget, other: string): boolean {
  return !host || host === other || (host === GITHUB && STANDS_FOR_GITHUB.has(other));
}

export function nameOf(target: NamedTarget): string {
  return target.kind === "owner" ? target.owner : target.repository;
}

function keyIn(target: NamedTarget, who: string): string {
  return target.kind === "owner" ? `owner ${who}` : `repository ${who} ${target.path?.normalize("NFC") ?? ""}`;
}

export function keysOfSkill(skill: SkillRef): string[] {
  const formerPlaces = (skill.formerPaths ?? []).flatMap((path) => keysOfPlace(skill, path));
  return [...keysOfPlace(skill), ...keysOfOtherIds(skill), ...formerPlaces];
}

function keysOfOtherIds(skill: SkillRef): string[] {
  // A ruling knows the places of its work by the id of the first generation there.
  const placeIds = skill.generation && skill.path ? [skillId(skill, skill.path)] : [];
  return [...placeIds, ...(skill.formerIds ?? [])].map((id) => `id ${id}`);
}

function keysOfPlace(skill: SkillRef, path = skill.path): string[] {
  const { id, host, repository, repositoryId, ownerId } = skill;
  const hosts = STANDS_FOR_GITHUB.has(host) ? [undefined, host, GITHUB] : [undefined, host];
  const names = (name: string, number: number | null): string[] => [
    ...hosts.map((each) => nameKey(each, name)),
    number === null ? `unnumbered ${name.toLowerCase()}` : `number ${host} ${number}`,
  ];

  const parts = path?.normalize("NFC").split("/") ?? [];
  const places = [
    "",
    ...parts
      .slice(0, -1)
      .slice(0, MAX_PATH_DEPTH)
      .map((_, depth) => parts.slice(0, depth + 1).join("/")),
    ...(path ? [parts.join("/")] : []),
  ];
  const keys = id ? [`id ${id}`] : [];
  for (const name of names(ownerOf(repository), ownerId)) keys.push(`owner ${name}`);
  for (const name of names(repository, repositoryId))
    for (const place of places) keys.push(`repository ${name} ${place}`);
  return keys;
}

/** Finds the values whose targets cover a skill. */
export class TargetIndex<Value> {
  readonly #byKey = new Map<string, Value[]>();
  /** Most of a skill's keys are for the folders of its path, and most targets name no path. */
  #hasPaths = false;

  add(keys: string[], value: Value): void {
    for (const key of keys) append(this.#byKey, key, value);
    this.#hasPaths ||= keys.some((key) => key.startsWith("repository ") && !key.endsWith(" "));
  }

  covering(skill: SkillRef): Value[] {
    if (this.#byKey.size === 0) return [];
    if (this.#hasPaths) return this.matching(keysOfSkill(skill));
    return this.matching([...keysOfPlace(skill, ""), ...keysOfOtherIds(skill)]);
  }

  matching(keys: string[]): Value[] {
    // Nearly every key misses, and this runs for each candidate of each version.
    return keys.filter((key) => this.#byKey.has(key)).flatMap((key) => this.#byKey.get(key) ?? []);
  }
}

export const targetSchema = z.string(`must be ${TARGET_FORMS}`).transform((written, context) => {
  const target = parseTarget(written);
  if (!target) context.addIssue(`"${written}" is not ${TARGET_FORMS}`);
  return target ?? z.NEVER;
});

/** Gives a target as people write it. */
export function formatTarget(target: Target): string {
  if (target.kind === "id") return target.id;
  if (target.host && target.host !== GITHUB) return recordedForm(target);
  return target.kind === "repository" && target.path ? `${target.repository}/${target.path}` : nameOf(target);
}

/** Parsing this gives the same target again. */
export function recordedForm(target: Target): string {
  if (target.kind === "id" || !target.host) return formatTarget(target);
  const path = target.kind === "repository" && target.path ? `/tree/HEAD/${encodePath(target.path)}` : "";
  return `https://${target.host}/${encodePath(nameOf(target))}${path}`;
}

export function skillRef(identity: RepositoryIdentity, path: string): SkillRef & { id: string; path: string } {
  return { ...identityOf(identity), id: skillId(identity, path), path };
}

export const hostIdFields = {
  host: z.string().optional(),
  ownerId: z.int().optional(),
  repositoryId: z.int().optional(),
};
