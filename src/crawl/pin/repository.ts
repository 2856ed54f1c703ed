import { GitLimitError, GitRefusedError, isGitFailure } from "../../clients/git/run.js";
import type { Entry } from "../../format/schema.js";
import { repositoryKey } from "../../rules/identity.js";
import type { SeenRepository } from "../../rules/sighting.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { Repository } from "../database/run/repositories.js";
import { publishedAt } from "../database/run/stage.js";
import type { Cache } from "../database/state/cache.js";
import type { Run } from "../database/state/run.js";
import { type KnownCandidate, UNEXAMINED } from "../decide/classifier.js";
import type { PinResult } from "../decide/decision-writer.js";
import { linksInReadme, type OwnTerms, termsForOthers } from "../examine/as-original.js";
import { type ExamineDeps, examine } from "../examine/examine.js";
import { type Snapshot, snapshotAt } from "../examine/snapshot.js";
import type { Missing } from "../missing.js";
import type { Open } from "../sources/plan.js";

export interface PinDeps extends Omit<ExamineDeps, "onSeen" | "onAbsent" | "onSecrets"> {
  open: Open;
  run: Pick<Run, "pin" | "savePin">;
  cache: Pick<Cache, "sightings" | "secrets">;
  missing: Missing;
}

interface Pinned {
  commit: string;
  snapshot: Snapshot;
}

/** Pins repositories, and examines their candidates at the pin. It returns what it found, and writes no row. */
export class RepositoryPinner {
  constructor(private readonly deps: PinDeps) {}

  /**
   * Only the packages of the `wanted` candidates are measured. All candidates get their licences at once, or a wrong
   * licence hint would cost a wave for every few.
   */
  async pin(repository: Repository, all: CandidateRow[], wanted: Set<number>): Promise<PinResult> {
    const candidates = all.filter(({ stage, isReference }) => !publishedAt(stage) && !isReference);
    if (candidates.length === 0) return { repository, candidates };
    try {
      return await this.#pinAndExamine(repository, candidates, wanted);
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

  async #pinAndExamine(repository: Repository, candidates: CandidateRow[], wanted: Set<number>): Promise<PinResult> {
    const pinned = await this.#pinCommit(repository);
    if (!pinned)
      return { repository, candidates: candidates.map((each) => ({ ...each, fetchRejection: "file-gone" })) };
    const { commit, snapshot } = pinned;
    const isWanted = ({ row }: CandidateRow): boolean => wanted.has(row);
    const isUnexamined = (each: CandidateRow): boolean =>
      !repository.pin || (each.stage.name === "found" && this.deps.classifier.isEligible(each, repository));
    const due = candidates.filter((each) => isUnexamined(each) || isWanted(each));
    const examined = await examine(snapshot, due, { readsPackage: isWanted }, this.#depsAt(repository, commit));
    const links = repository.links ?? (await linksInReadme(snapshot));
    return {
      repository: { ...repository, links, pin: { commit, files: snapshot.tree.files.length } },
      candidates: examined,
    };
  }

  /** Examines entries of the base version again at their own pin, which they all share. */
  async examineAgain(repository: SeenRepository, entries: [Entry, ...Entry[]]): Promise<KnownCandidate[]> {
    const [{ commit }] = entries;
    const snapshot = await snapshotAt(commit, repository, this.deps.open(repository));
    const candidates = entries.map(({ path, blob }): KnownCandidate => ({ ...UNEXAMINED, path, blob }));
    return examine(snapshot, candidates, { readsPackage: () => true }, this.#depsAt(repository, commit));
  }

  /**
   * Reads the terms of skills that need not be eligible, because others were made from them. They share one pin.
   * Returns them by row, without those that are gone.
   */
  async termsOf(
    repository: Repository,
    rows: [CandidateRow, ...CandidateRow[]],
  ): Promise<Map<number, { candidate: KnownCandidate; terms: OwnTerms }>> {
    const found = new Map<number, { candidate: KnownCandidate; terms: OwnTerms }>();
    const pin = publishedAt(rows[0].stage)?.commit;
    const pinned = await this.#pinCommit(pin ? { ...repository, pin: null, commit: pin } : repository);
    if (!pinned) return found;
    const { commit, snapshot } = pinned;
    const unexamined = rows
      .filter(({ path }) => snapshot.tree.file(path))
      .map(({ row, path, blob, since }) => ({ ...UNEXAMINED, row, path, blob, since }));
    const depth = { readsPackage: () => false, resolvesIneligible: true };
    for (const candidate of await examine(snapshot, unexamined, depth, this.#depsAt(repository, commit)))
      found.set(candidate.row, { candidate, terms: await termsForOthers(snapshot, candidate) });
    return found;
  }

  #depsAt(repository: SeenRepository, commit: string): ExamineDeps {
    const { cache, missing } = this.deps;
    return {
      ...this.deps,
      onSeen: (files) => cache.sightings.addAt(repository, commit, files),
      onAbsent: (path, why) => missing.add({ ...repository, path }, why),
      onSecrets(blobs) {
        for (const blob of blobs) cache.secrets.add(blob);
      },
    };
  }

  /** Returns null for an empty repository. A resumed run keeps its pins, unless a force-push has taken one away. */
  async #pinCommit(repository: Repository): Promise<Pinned | null> {
    const git = this.deps.open(repository);
    const { run } = this.deps;
    const key = repositoryKey(repository);
    const at = async (commit: string | null): Promise<Pinned | null> => {
      if (!commit) return null;
      run.savePin(key, commit);
      return { commit, snapshot: await snapshotAt(commit, repository, git) };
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
