import { posix } from "node:path";
import type { Place } from "../../clients/git/address.js";
import { localPathOf } from "../../clients/git/local.js";
import type { LocalRepository } from "../../clients/git/repository.js";
import { GitLimitError, isGitFailure, REPOSITORIES_AT_ONCE } from "../../clients/git/run.js";
import { repositoryKey } from "../../rules/identity.js";
import { Tree } from "../../rules/package.js";
import { slugOf } from "../../rules/provenance/names.js";
import type { CurrentRulings } from "../../rules/rulings/rulings.js";
import { identitiesOf, type SeenRepository, type Sighting } from "../../rules/sighting.js";
import { skillRef } from "../../rules/target.js";
import { blobsOf, type TreeFile } from "../../rules/tree-file.js";
import { unique } from "../../support/collections.js";
import { type RunOptions, startStage, warn } from "../../support/progress.js";
import { mapInParallel } from "../../support/tasks.js";
import type { Sightings } from "../database/state/sightings.js";
import type { Missing } from "../missing.js";
import { digestOfHeads, type Listing, listingsOf, type ResolvedListing, resolveListing } from "./listing.js";
import type { ListedPlace, Part } from "./places.js";
import { readTexts } from "./read-texts.js";
import type { Source, Texts } from "./source.js";
import type { Vetting } from "./vetting.js";

interface GitSourceDeps extends RunOptions {
  open: (repository: SeenRepository) => LocalRepository;
  vetting: Vetting;
  texts: Texts;
  sightings: Sightings;
  current: CurrentRulings;
  missing: Missing;
  skillBytes: number;
}

/** Repositories that the curator names, or the sample's. Each is read at HEAD or at its listed pin, which pins it too. */
export class GitSource implements Source {
  readonly #listed: Map<string, Listing>;
  readonly #wasRead: SeenRepository[] = [];
  readonly #heads = new Map<string, string | null>();

  constructor(
    places: ListedPlace[],
    private readonly deps: GitSourceDeps,
  ) {
    this.#listed = listingsOf(places);
    const address = ({ remote }: Place): string => remote.replace(/\.git$/, "").toLowerCase();
    for (const { repository, mentions } of this.#listed.values())
      if (mentions.some((other) => address(other) !== address(repository)))
        warn(deps, `Two sources are named ${repository.repository}; only ${repository.remote} is read.`);
  }

  async *sightings(): AsyncGenerator<Sighting[]> {
    const step = startStage("read", this.#listed.size, this.deps);
    yield* mapInParallel(this.#listed.values(), REPOSITORIES_AT_ONCE, (listing) =>
      this.#vetAndRead(listing).finally(step),
    );
    this.deps.missing.check();
  }

  async resolve(seen: SeenRepository): Promise<SeenRepository | null> {
    if (seen.repositoryId !== null || seen.state === "unchecked") return null;
    const listed = this.#listed.get(repositoryKey(seen))?.repository;
    if (listed) return listed;
    const unlisted = { ...seen, gitDir: localPathOf(seen.remote) };
    const vetted = (await this.deps.vetting.vet(unlisted, {})) ?? unlisted;
    // The curator may list it under its new name by now.
    const names = identitiesOf(vetted).map((identity) => repositoryKey({ ...identity, repositoryId: null }));
    const address = ({ remote }: SeenRepository): string => remote.replace(/\.git$/, "");
    const same = [...this.#listed].find(
      ([key, { repository }]) => names.includes(key) || address(repository) === address(seen),
    );
    return same?.[1].repository ?? vetted;
  }

  repositories(): SeenRepository[] {
    return this.#wasRead;
  }

  heads(): string {
    return digestOfHeads(this.#heads);
  }

  async #vetAndRead(listing: Listing): Promise<Sighting[]> {
    const { vetting, open } = this.deps;
    const { repository, mentions } = listing;
    const vetted = await vetting.vet(repository, mentions[0]);
    listing.repository = vetted ?? { ...repository, state: "private" };
    this.#heads.set(repositoryKey(repository), !vetted && repository.gitDir ? await open(repository).head() : null);
    return vetted ? this.#read(listing) : [];
  }

  /** A rerun asks for HEAD again, since a commit may be what mended a failure. */
  async #read(listing: Listing): Promise<Sighting[]> {
    const { open, missing } = this.deps;
    const { repository: listed } = listing;
    let found: Sighting[] = [];
    try {
      const git = open(listed);
      const { commit, parts } = this.#report(listed, await resolveListing(listing, git, () => git.head()));
      this.#heads.set(repositoryKey(listed.former ?? listed), commit);
      if (!commit) return [];
      const repository = { ...listed, commit };
      if (parts.length === 0) this.#wasRead.push(repository);
      const all = new Tree(await git.files(commit)).skills();
      const skills = await this.#within(all, parts, (some) => this.#measure(git, repository, commit, some), listed);
      found = skills.map(({ path, blob }) => ({ repository, path, blob }));
      await this.#measure(git, repository, commit, skills);
      const history = skills.length > 0 ? await git.history(commit) : undefined;
      return found.map((each) => ({ ...each, ...history?.of(each.path) }));
    } catch (error) {
      if (!isGitFailure(error)) throw error;
      const fetchRejection = error instanceof GitLimitError ? error.outcome : "unavailable";
      missing[fetchRejection === "too-many-files" ? "skip" : "add"](listed, error.message);
      return found.map((sighting) => ({ ...sighting, repository: listed, fetchRejection }));
    }
  }

  #report(listed: SeenRepository, settled: ResolvedListing): ResolvedListing {
    const { missing } = this.deps;
    const { commit, unknown, conflicting } = settled;
    if (unknown.length > 0) missing.add(listed, `it has no branch, tag or commit for ${unique(unknown).join(", ")}`);
    else if (!commit)
      warn(
        this.deps,
        `${listed.repository} has no HEAD: it is empty, or its default branch does not exist. It gives nothing.`,
      );
    for (const path of unique(conflicting))
      missing.skip(
        { ...listed, path },
        `a version reads a repository at one commit, and ${commit?.slice(0, 12)} was listed first`,
      );
    return settled;
  }

  async #measure(git: LocalRepository, repository: SeenRepository, commit: string, skills: TreeFile[]): Promise<void> {
    const { sightings, current, texts, skillBytes } = this.deps;
    const identities = identitiesOf(repository);
    // A later request may give the new name of a repository that is listed under its old one.
    const isRenamed = identities.some((each) => each.repository !== repository.repository);
    for (const identity of isRenamed ? identities : [repository]) sightings.addAt(identity, commit, skills);
    const readable = skills.filter(
      ({ path, blob }) => !identities.some((each) => current.rulings.drops({ ...skillRef(each, path), blob })),
    );
    await readTexts(git, await texts.lacking(blobsOf(readable)), texts, skillBytes);
  }

  async #within(
    skills: TreeFile[],
    parts: Part[],
    measure: (skills: TreeFile[]) => Promise<void>,
    { repository }: SeenRepository,
  ): Promise<TreeFile[]> {
    if (parts.length === 0) return skills;
    // A lock file knows a skill by the name in its frontmatter, which its folder need not have.
    if (parts.some((part) => "name" in part)) await measure(skills);
    const wanted = new Set<TreeFile>();
    for (const part of parts) {
      const found = "name" in part ? this.#named(part.name, skills) : below(part.paths, skills);
      if (found.length === 0)
        warn(this.deps, `${repository} has no skill in ${"name" in part ? part.name : part.paths[0]}.`);
      for (const skill of found) wanted.add(skill);
    }
    return [...wanted];
  }

  #named(name: string, skills: TreeFile[]): TreeFile[] {
    const byName = skills.filter(({ blob }) => slugOf(this.deps.texts.measurement(blob)?.name ?? "") === slugOf(name));
    const byFolder = skills.filter(({ path }) => slugOf(posix.basename(posix.dirname(path))) === slugOf(name));
    return [byName, byFolder].find((found) => found.length > 0) ?? (skills.length === 1 ? skills : []);
  }
}

function below(readings: string[], skills: TreeFile[]): TreeFile[] {
  const within = (place: string): TreeFile[] =>
    skills.filter(({ path }) => path === place || path.startsWith(`${place}/`));
  return readings.map(within).find((found) => found.length > 0) ?? [];
}
