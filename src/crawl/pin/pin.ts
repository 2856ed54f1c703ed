import type { LocalRepository } from "../../clients/git/repository.js";
import { GitAbsentError, GitLimitError, GitRefusedError, isGitFailure } from "../../clients/git/run.js";
import type { Removals } from "../../format/removals/removals.js";
import { findRemovedText, type RemovedTextMatch } from "../../format/removals/removed-text.js";
import { identityOf, isPathTooLong, repositoryKey } from "../../rules/identity.js";
import { type LicenseResolver, MAX_EVIDENCE_BYTES, type SkillInTree } from "../../rules/license/resolve.js";
import type { Rejection } from "../../rules/outcome.js";
import { Tree } from "../../rules/package.js";
import { contentFileCount } from "../../rules/select/originals.js";
import { isNoSkill } from "../../rules/skill/measure.js";
import { SYMLINK_MODE, type TreeFile } from "../../rules/tree-file.js";
import { chunks } from "../../support/collections.js";
import type { Repository } from "../database/run/repositories.js";
import type { Run } from "../database/state/run.js";
import type { Sightings } from "../database/state/sightings.js";
import type { Classifier } from "../decide/classifier.js";
import type { PinResult } from "../decide/decision-writer.js";
import type { Measurer } from "../measure/measurer.js";
import type { Missing } from "../missing.js";
import { type Found, type MeasuredPackage, textFactsOf } from "../rows.js";
import { lackingAmong, readTexts } from "../sources/read-texts.js";
import { measurePackage, type PackageRules, problemInTree } from "./package.js";

export interface PinNeeds extends PackageRules {
  open: (repository: Repository) => LocalRepository;
  measurer: Measurer;
  judge: Classifier;
  licenses: LicenseResolver;
  run: Run;
  sightings: Sightings;
  missing: Missing;
  removals: Removals;
}

const SKILLS_A_READ = 200;
/** Past so many in one repository, a nested SKILL.md is taken to be a skill unread. */
const MAX_INNER_READ = 1000;

/**
 * Pins a repository, measures all its candidates again as they are at the pin, and measures the packages of the
 * `wanted` ones. All are measured at once, or a wrong licence hint would cost a wave for every few.
 */
export async function pinRepository(
  repository: Repository,
  all: Found[],
  wanted: Set<number>,
  deps: PinNeeds,
): Promise<PinResult> {
  const candidates = all.filter(({ notes }) => !notes.kept);
  try {
    return await new RepositoryPinner(repository, deps).run(candidates, wanted);
  } catch (error) {
    if (!isGitFailure(error)) throw error;
    if (error instanceof GitRefusedError && error.missing === "repository")
      return { repository: { ...repository, state: "gone" }, candidates: [] };
    const fetchRejection = error instanceof GitLimitError ? error.outcome : "unavailable";
    if (fetchRejection !== "too-many-files") deps.missing.add(repository, error.message);
    // What stops a pin stops every candidate of the repository. Later, only those asked for are in doubt.
    const hindered = candidates.filter(({ row }) => !repository.pin || wanted.has(row));
    return { repository, candidates: hindered.map((found) => ({ ...found, fetchRejection })) };
  }
}

class RepositoryPinner {
  readonly #git: LocalRepository;

  constructor(
    private readonly repository: Repository,
    private readonly deps: PinNeeds,
  ) {
    this.#git = deps.open(repository);
  }

  async run(candidates: Found[], wanted: Set<number>): Promise<PinResult> {
    const { repository, deps } = this;
    const pinned = await this.#pin();
    if (!pinned)
      return { repository, candidates: candidates.map((found) => ({ ...found, fetchRejection: "file-gone" })) };
    const { commit } = pinned;
    const tree = await this.#withoutFalseCuts(pinned.tree, commit);
    const isUnexamined = (found: Found): boolean =>
      !repository.pin || (!found.notes.license && deps.judge.isEligible(found, repository));
    const examined = await this.#examine(candidates.filter(isUnexamined), commit, tree, wanted);
    const changed = new Map(examined.map((found) => [found.row, found]));

    const due = candidates
      .map((found) => changed.get(found.row) ?? found)
      .filter((found) => wanted.has(found.row) && deps.judge.isEligible(found, repository));
    await this.#prefetch(this.#packageBlobs(due, tree));
    for (const found of due) {
      const measured = await this.#measure(found, tree);
      const traces = typeof measured === "string" ? [] : await this.#traces(found, measured.files);
      changed.set(
        found.row,
        typeof measured === "string"
          ? { ...found, fetchRejection: measured }
          : { ...found, notes: { ...found.notes, package: measured, traces } },
      );
    }
    return {
      repository: { ...repository, pin: { commit, files: tree.files.length } },
      candidates: [...changed.values()],
    };
  }

  /** Null for an empty repository. A resumed run keeps its pins, unless a force-push has taken one away. */
  async #pin(): Promise<{ commit: string; tree: Tree } | null> {
    const { run } = this.deps;
    const key = repositoryKey(this.repository);
    const at = async (commit: string | null): Promise<{ commit: string; tree: Tree } | null> => {
      if (!commit) return null;
      run.savePin(key, commit);
      return { commit, tree: new Tree(await this.#git.files(commit)) };
    };
    const settled = this.repository.pin?.commit ?? this.repository.commit;
    if (settled) return at(settled);
    const earlier = run.pin(key);
    try {
      if (earlier) return await at(earlier);
    } catch (error) {
      if (!(error instanceof GitRefusedError && error.missing === "commit")) throw error;
    }
    return at(await this.#git.head());
  }

  /** A SKILL.md inside a package has to be read to tell whether it is a skill of its own. */
  async #withoutFalseCuts(tree: Tree, commit: string): Promise<Tree> {
    const { measurer, judge, sightings, limits } = this.deps;
    const inner = tree
      .innerSkills()
      .slice(0, MAX_INNER_READ)
      .filter((file) => !judge.isDropped(file, this.repository));
    if (inner.length === 0) return tree;
    sightings.addAll(
      inner.map(({ path, blob }) => ({ ...identityOf(this.repository), path, blob, commit, nodeId: null })),
    );
    await readTexts(
      this.#git,
      await lackingAmong(
        inner.map(({ blob }) => blob),
        measurer,
      ),
      measurer,
      limits.skillBytes,
    );
    const nonSkills = inner.filter(({ blob }) => isNoSkill(measurer.measurement(blob) ?? { problem: null }));
    return nonSkills.length === 0 ? tree : new Tree(tree.files, new Set(nonSkills.map(({ path }) => path)));
  }

  /** The candidates as they are at the pin, the eligible ones with their licences. */
  async #examine(candidates: Found[], commit: string, tree: Tree, wanted: Set<number>): Promise<Found[]> {
    const { repository } = this;
    const { measurer, judge, licenses, sightings, limits } = this.deps;
    const located = candidates.map((found): Found => {
      const file = tree.file(found.path);
      if (!file) return { ...found, fetchRejection: "file-gone" };
      return { ...found, blob: file.blob, fetchRejection: file.mode === SYMLINK_MODE ? "symlink" : null };
    });
    const present = located.filter(({ fetchRejection }) => fetchRejection !== "file-gone");
    sightings.addAll(
      present.map(({ path, blob }) => ({ ...identityOf(repository), path, blob, commit, nodeId: null })),
    );
    const readable = present.filter((found) => !isPathTooLong(found.path) && !judge.isDropped(found, repository));
    const unread = await lackingAmong(
      readable.map(({ blob }) => blob),
      measurer,
    );
    await this.#prefetch([
      ...unread,
      ...licenses.blobsFor(
        readable.map((found) => inTree(found, repository, tree)),
        tree.folders,
      ),
      ...this.#packageBlobs(
        readable.filter(({ row }) => wanted.has(row)),
        tree,
      ),
    ]);
    await readTexts(this.#git, unread, measurer, limits.skillBytes);

    const measured = located.map((found) => {
      const measurement = measurer.measurement(found.blob);
      return { ...found, facts: measurement ? textFactsOf(measurement) : null };
    });
    const licensed = new Map<number, Found>();
    for (const chunk of chunks(
      measured.filter((found) => judge.isEligible(found, repository)),
      SKILLS_A_READ,
    )) {
      const resolved = await licenses.resolve(
        chunk.map((found) => inTree(found, repository, tree)),
        tree.folders,
        (blobs) => this.#git.read(blobs, MAX_EVIDENCE_BYTES),
      );
      for (const [index, found] of chunk.entries())
        licensed.set(found.row, {
          ...found,
          notes: { license: resolved[index], fullness: contentFileCount(tree.filesOfPackage(found.path)) },
        });
    }
    return measured.map((found) => licensed.get(found.row) ?? found);
  }

  /** A file that a clone lacks costs only the package that it belongs to. */
  async #measure({ path }: Found, tree: Tree): Promise<MeasuredPackage | Rejection> {
    try {
      return await measurePackage(this.#git, tree, path, this.deps);
    } catch (error) {
      if (!(error instanceof GitAbsentError)) throw error;
      this.deps.missing.add({ ...this.repository, path }, error.message);
      return "unavailable";
    }
  }

  async #traces({ path }: Found, files: TreeFile[]): Promise<RemovedTextMatch[]> {
    const { removals } = this.deps;
    if (removals.all.length === 0) return [];
    const traces = await this.#git.withFiles(files, (read) =>
      findRemovedText(read, { ...this.repository, path }, removals),
    );
    return traces.filter(({ isCertain }) => isCertain);
  }

  #packageBlobs(candidates: Found[], tree: Tree): string[] {
    return candidates
      .filter(({ path }) => !problemInTree(tree, path, this.deps))
      .flatMap(({ path }) => tree.packageOf(path).map(({ blob }) => blob));
  }

  /** One request for all that is about to be read. If that is too much, or some is absent, each part is tried by itself later. */
  async #prefetch(blobs: string[]): Promise<void> {
    try {
      await this.#git.load(blobs);
    } catch (error) {
      if (!(error instanceof GitLimitError || error instanceof GitAbsentError)) throw error;
    }
  }
}

function inTree({ path, facts }: Found, { repository }: Repository, tree: Tree): SkillInTree {
  return { licenses: [], ...facts, path, repository, files: tree.packageOf(path) };
}
