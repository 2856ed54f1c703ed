import type { LocalRepository } from "../../clients/git/repository.js";
import { GitLimitError, GitRefusedError, isGitFailure } from "../../clients/git/run.js";
import { withStorage } from "../../format/entry-facts.js";
import type { Entry } from "../../format/schema.js";
import { repositoryKey } from "../../rules/identity.js";
import { Tree } from "../../rules/package.js";
import type { SeenRepository } from "../../rules/sighting.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { Repository } from "../database/run/repositories.js";
import { holdsSecretAt } from "../database/run/stage.js";
import type { Run } from "../database/state/run.js";
import type { Sightings } from "../database/state/sightings.js";
import { UNEXAMINED } from "../decide/classifier.js";
import type { PinResult } from "../decide/decision-writer.js";
import type { Missing } from "../missing.js";
import type { Open } from "../sources/plan.js";
import { Examiner, type ExaminerDeps } from "./examiner.js";
import type { Snapshot } from "./package.js";

export interface PinDeps extends Omit<ExaminerDeps, "onSeen" | "onAbsent"> {
  open: Open;
  run: Pick<Run, "pin" | "savePin">;
  sightings: Sightings;
  missing: Missing;
}

/** Pins repositories, and examines their candidates at the pin. It returns what it found, and writes no row. */
export class RepositoryPinner {
  constructor(private readonly deps: PinDeps) {}

  /**
   * Only the packages of the `wanted` candidates are measured. All candidates get their licences at once, or a wrong
   * licence hint would cost a wave for every few.
   */
  async pin(repository: Repository, all: CandidateRow[], wanted: Set<number>): Promise<PinResult> {
    const candidates = all.filter(({ stage }) => stage.name !== "kept").filter(({ isReference }) => !isReference);
    if (candidates.length === 0) return { repository, candidates };
    try {
      return await this.#examine(repository, candidates, wanted);
    } catch (error) {
      if (!isGitFailure(error)) throw error;
      if (error instanceof GitRefusedError && error.missing === "repository")
        return { repository: { ...repository, state: "gone" }, candidates: [] };
      const fetchRejection = error instanceof GitLimitError ? error.outcome : "unavailable";
      if (fetchRejection !== "too-many-files") this.deps.missing.add(repository, error.message);
      // What stops a pin stops every candidate of the repository. Once it is pinned, only the wanted ones are in doubt.
      const hindered = candidates.filter(({ row }) => !repository.pin || wanted.has(row));
      return { repository, candidates: hindered.map((candidate) => ({ ...candidate, fetchRejection })) };
    }
  }

  async #examine(repository: Repository, candidates: CandidateRow[], wanted: Set<number>): Promise<PinResult> {
    const { classifier } = this.deps;
    const store = this.deps.open(repository);
    const pinned = await this.#pinCommit(repository, store);
    if (!pinned)
      return { repository, candidates: candidates.map((each) => ({ ...each, fetchRejection: "file-gone" })) };
    const { commit, tree } = pinned;
    const examiner = await this.#examinerAt({ repository, store, tree }, commit);
    const isEligible = (candidate: CandidateRow): boolean => classifier.isEligible(candidate, repository);
    const isWanted = ({ row }: CandidateRow): boolean => wanted.has(row);
    const changed = new Map<number, CandidateRow>();
    const record = (results: CandidateRow[]): void => {
      for (const candidate of results) changed.set(candidate.row, candidate);
    };

    const unexamined = candidates.filter(
      (each) => !repository.pin || (each.stage.name === "found" && isEligible(each)),
    );
    const measured = await examiner.measure(unexamined, unexamined.filter(isWanted));
    record(measured);
    record(await examiner.resolveLicenses(measured.filter(isEligible)));
    const due = candidates.filter(isWanted).map((each) => changed.get(each.row) ?? each);
    record(await examiner.measurePackages(due.filter(isEligible)));
    return {
      repository: { ...repository, pin: { commit, files: tree.files.length } },
      candidates: [...changed.values()],
    };
  }

  /** Gives entries of older rules what those did not look for, at the entries' own pin. Nothing else of them changes. */
  async catchUp(repository: SeenRepository, commit: string, entries: Entry[]): Promise<Entry[]> {
    const store = this.deps.open(repository);
    const examiner = await this.#examinerAt({ repository, store, tree: new Tree(await store.files(commit)) }, commit);
    const found = entries.map(({ path, blob }) => ({ ...UNEXAMINED, path, blob }));
    const examined = await examiner.measurePackages(
      await examiner.resolveLicenses(await examiner.measure(found, found)),
    );
    return entries.map((entry, at) => {
      const stage = examined[at]?.stage;
      if (!stage || !("provenance" in stage)) return entry;
      const traced = { ...entry, provenance: stage.provenance };
      return holdsSecretAt(stage) ? withStorage(traced, { storage: "pointer", reason: "holds-secret" }) : traced;
    });
  }

  #examinerAt(snapshot: Snapshot, commit: string): Promise<Examiner> {
    const { repository } = snapshot;
    const { sightings, missing } = this.deps;
    return Examiner.open(snapshot, {
      ...this.deps,
      onSeen: (files) => sightings.addAt(repository, commit, files),
      onAbsent: (path, why) => missing.add({ ...repository, path }, why),
    });
  }

  /** Null for an empty repository. A resumed run keeps its pins, unless a force-push has taken one away. */
  async #pinCommit(repository: Repository, git: LocalRepository): Promise<{ commit: string; tree: Tree } | null> {
    const { run } = this.deps;
    const key = repositoryKey(repository);
    const at = async (commit: string | null): Promise<{ commit: string; tree: Tree } | null> => {
      if (!commit) return null;
      run.savePin(key, commit);
      return { commit, tree: new Tree(await git.files(commit)) };
    };
    const settled = repository.pin?.commit ?? repository.commit;
    if (settled) return at(settled);
    const earlier = run.pin(key);
    try {
      if (earlier) return await at(earlier);
    } catch (error) {
      if (!(error instanceof GitRefusedError && error.missing === "commit")) throw error;
    }
    return at(await git.head());
  }
}
