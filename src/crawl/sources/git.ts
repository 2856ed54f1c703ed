import { posix } from "node:path";
import { localPathOf } from "../../clients/git/local.js";
import type { LocalRepository } from "../../clients/git/repository.js";
import { GitLimitError, isGitFailure, REPOSITORIES_AT_ONCE } from "../../clients/git/run.js";
import { repositoryKey } from "../../rules/identity.js";
import { Tree } from "../../rules/package.js";
import type { CurrentPolicy } from "../../rules/removal/policy.js";
import { identitiesOf, type SeenRepository, type Sighting, seenRepository } from "../../rules/sighting.js";
import { skillRef } from "../../rules/target.js";
import { blobsOf, type TreeFile } from "../../rules/tree-file.js";
import { groupBy } from "../../support/collections.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import { mapInParallel } from "../../support/tasks.js";
import type { Sightings } from "../database/state/sightings.js";
import type { Missing } from "../missing.js";
import type { ListedPlace, Part } from "./places.js";
import { lackingAmong, readTexts } from "./read-texts.js";
import type { Source, Texts } from "./source.js";
import type { Vetting } from "./vetting.js";

interface GitSourceDeps extends RunOptions {
  open: (repository: SeenRepository) => LocalRepository;
  vetting: Vetting;
  texts: Texts;
  sightings: Sightings;
  removals: CurrentPolicy;
  missing: Missing;
  skillBytes: number;
}

interface Listing {
  repository: SeenRepository;
  /** It is empty if the whole repository is meant. */
  parts: Part[];
  isAuthenticated: boolean;
}

/** Repositories that the curator names, or the sample's. Each is read at HEAD, which pins it too. */
export class GitSource implements Source {
  readonly #listed = new Map<string, Listing>();

  constructor(
    places: ListedPlace[],
    private readonly deps: GitSourceDeps,
  ) {
    const seen = places.map(({ part, isAuthenticated = false, ...place }) => ({
      repository: seenRepository(place),
      part,
      isAuthenticated,
    }));
    for (const [key, same] of groupBy(seen, ({ repository }) => repositoryKey(repository))) {
      const [{ repository, isAuthenticated }] = same;
      const address = ({ remote }: SeenRepository): string => remote.replace(/\.git$/, "").toLowerCase();
      if (same.some((other) => address(other.repository) !== address(repository)))
        this.#warn(`Two sources are named ${repository.repository}; only ${repository.remote} is read.`);
      const isWhole = same.some(({ part }) => !part);
      this.#listed.set(key, {
        repository,
        isAuthenticated,
        parts: isWhole ? [] : same.flatMap(({ part }) => part ?? []),
      });
    }
  }

  async *sightings(): AsyncGenerator<Sighting[]> {
    const step = startStage("read", this.#listed.size, this.deps);
    yield* mapInParallel(this.#listed.values(), REPOSITORIES_AT_ONCE, async (listing) => {
      const vetted = await this.deps.vetting.vet(listing.repository, listing.isAuthenticated);
      listing.repository = vetted ?? { ...listing.repository, state: "private" };
      const found = vetted ? await this.#read(vetted, listing.parts) : [];
      step();
      return found;
    });
    this.deps.missing.check();
  }

  async resolve(seen: SeenRepository): Promise<SeenRepository | null> {
    if (seen.repositoryId !== null || seen.state === "unchecked") return null;
    return this.#listed.get(repositoryKey(seen))?.repository ?? { ...seen, gitDir: localPathOf(seen.remote) };
  }

  /** A rerun asks for HEAD again, since a commit may be what mended a failure. */
  async #read(listed: SeenRepository, parts: Part[]): Promise<Sighting[]> {
    const { open, texts, removals, missing, skillBytes } = this.deps;
    let found: Sighting[] = [];
    try {
      const git = open(listed);
      const commit = await git.head();
      if (!commit) {
        this.#warn(
          `${listed.repository} has no HEAD: it is empty, or its default branch does not exist. It gives nothing.`,
        );
        return [];
      }
      const repository = { ...listed, commit };
      const skills = this.#within(new Tree(await git.files(commit)).skills(), parts, listed);
      const times = listed.gitDir ? await git.firstCommits() : undefined;
      found = skills.map(({ path, blob }) => ({
        repository,
        path,
        blob,
        since: times?.get(posix.basename(posix.dirname(path))),
      }));
      this.deps.sightings.addAt(listed, commit, skills);
      // A later request may give the new name of a repository that is listed under its old one.
      const [now, asListed] = listed.aliases ?? [];
      if (now && asListed) for (const alias of [now, asListed]) this.deps.sightings.addAt(alias, commit, skills);
      const isDropped = (path: string): boolean =>
        identitiesOf(listed).some((each) => removals.policy.drops(skillRef(each, path)));
      const readable = skills.filter(({ path }) => !isDropped(path));
      await readTexts(git, await lackingAmong(blobsOf(readable), texts), texts, skillBytes);
      return found;
    } catch (error) {
      if (!isGitFailure(error)) throw error;
      const fetchRejection = error instanceof GitLimitError ? error.outcome : "unavailable";
      missing[fetchRejection === "too-many-files" ? "skip" : "add"](listed, error.message);
      return found.map((sighting) => ({ ...sighting, repository: listed, fetchRejection }));
    }
  }

  #within(skills: TreeFile[], parts: Part[], { repository }: SeenRepository): TreeFile[] {
    if (parts.length === 0) return skills;
    const wanted = new Set<TreeFile>();
    for (const part of parts) {
      const found = skillsIn(part, skills);
      if (found.length === 0)
        this.#warn(`${repository} has no skill at HEAD in ${"name" in part ? part.name : part.paths[0]}.`);
      for (const skill of found) wanted.add(skill);
    }
    return [...wanted];
  }

  #warn(message: string): void {
    this.deps.onProgress?.({ type: "warning", message });
  }
}

function skillsIn(part: Part, skills: TreeFile[]): TreeFile[] {
  if ("name" in part) {
    const named = skills.filter(
      ({ path }) => posix.basename(posix.dirname(path)).toLowerCase() === part.name.toLowerCase(),
    );
    return named.length === 0 && skills.length === 1 ? skills : named;
  }
  const below = (place: string): TreeFile[] =>
    skills.filter(({ path }) => path === place || path.startsWith(`${place}/`));
  return part.paths.map(below).find((found) => found.length > 0) ?? [];
}
