import type { RepositoryIdentity } from "./identity.js";
import type { Rejection } from "./outcome.js";

/** A repository that holds candidates, as far as it is known. */
export interface SeenRepository extends RepositoryIdentity {
  /** `unchecked`: a table listed it once, and its host has not been asked. `unavailable`: the host could not answer. */
  state: "public" | "unchecked" | "unavailable" | "gone" | "private";
  remote: string;
  /** Where it is on this machine, if it is. */
  gitDir: string | null;
  /** What a search index, a table or the base version knew it as, if that differs. */
  former: RepositoryIdentity | null;
  /** Its name in the table that listed it, once it has been checked. */
  tableName?: string | undefined;
  /** What its host calls a repository that was listed by name. A request for any of these covers it. */
  aliases?: RepositoryIdentity[] | undefined;
  /** It is a clone, and one of its remotes could not be shown to be public. */
  isUnvetted?: boolean | undefined;
  fork: boolean;
  /** The host's guess, used only to rank skills that are not pinned yet. */
  licenseHint: string | null;
  createdAt: string | null;
  /** Its size with its history, if the host has said. */
  kilobytes: number | null;
  refusesTokens: boolean;
  /** The other repositories that its README links to, in lower case. They are known once it is pinned. */
  links?: string[] | undefined;
  /** Set by a source that has read it at this commit, which is then its pin. */
  commit: string | null;
}

export interface SkillVersion {
  blob: string;
  time: string;
  /** Who committed it, as a name and a mail address. It is only ever compared, and never stored. */
  by: string;
  commit: string;
}

/** A source's word that a SKILL.md is at this place. */
export interface Sighting {
  repository: SeenRepository;
  path: string;
  blob: string;
  /** The search that listed it. */
  query?: string | undefined;
  /** When it was first committed there. */
  since?: string | undefined;
  /** The texts that it has had, if its source has history. */
  versions?: SkillVersion[] | undefined;
  fetchRejection?: Rejection | undefined;
  isReference?: boolean | undefined;
  isWitness?: boolean | undefined;
}

export function seenRepository(
  known: Pick<SeenRepository, "host" | "repository" | "remote"> & Partial<SeenRepository>,
): SeenRepository {
  return {
    repositoryId: null,
    ownerId: null,
    state: "public",
    gitDir: null,
    former: null,
    fork: false,
    licenseHint: null,
    createdAt: null,
    kilobytes: null,
    refusesTokens: false,
    commit: null,
    ...known,
  };
}

/** Every identity under which a request may name it. */
export function identitiesOf(repository: SeenRepository): RepositoryIdentity[] {
  const { former, aliases = [] } = repository;
  return [repository, ...(former ? [former] : []), ...aliases];
}
