import { setImmediate } from "node:timers/promises";
import type { Removals } from "../../format/removals/removals.js";
import { identitiesOf } from "../../rules/sighting.js";
import { chunks } from "../../support/collections.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import type { Repository } from "../database/run/repositories.js";
import type { Grouping } from "../group/group.js";
import type { Found, Rows } from "../rows.js";
import type { Classifier } from "./classifier.js";

/** What pinning found out about one repository. */
export interface PinResult {
  repository: Repository;
  /** Only those that changed. */
  candidates: Found[];
}

const REPOSITORIES_A_STEP = 200;

/** The one place where decisions are written, and where what the stages return is applied to the rows. */
export class DecisionWriter {
  constructor(
    private readonly rows: Rows,
    private readonly deps: { grouping: Grouping; judge: Classifier; removals: Removals } & RunOptions,
  ) {}

  async judgeAll(): Promise<void> {
    const { repositories, decisions } = this.rows;
    const { removals, signal } = this.deps;
    if (removals.all.length > 0) for (const repository of repositories.all()) this.#learn(repository);
    const step = startStage("judge", repositories.count, this.deps);
    for (const page of chunks(repositories.all(), REPOSITORIES_A_STEP)) {
      for (const repository of page)
        for (const found of this.rows.candidates.of(repository.row)) this.#judge(found, repository);
      step(page.length);
      // Or Ctrl-C would not be seen.
      await setImmediate();
      signal?.throwIfAborted();
    }
    decisions.index();
    this.#noteRemovedTexts();
  }

  /** Records what a table's repository turned out to be. It may be one that is already known under its new name. */
  adopt(repository: Repository): Repository {
    const { repositories } = this.rows;
    const same = repository.repositoryId === null ? undefined : repositories.find(repository);
    if (!same || same.row === repository.row) {
      repositories.save(repository);
      return repository;
    }
    repositories.merge(repository.row, same.row);
    return same;
  }

  /** Returns the groups in which anything changed, or "all". */
  async apply(results: PinResult[]): Promise<Set<number> | "all"> {
    const { repositories, candidates, decisions } = this.rows;
    for (const { repository, candidates: changed } of results) {
      repositories.save(repository);
      for (const found of changed) candidates.save(found);
    }
    for (const { notes } of results.flatMap((result) => result.candidates))
      this.deps.removals.noteTraces(notes.traces ?? []);
    const stale = this.deps.grouping.add(results.flatMap((result) => result.candidates.map(({ blob }) => blob)));
    // A number that a request has just learnt may cover rows anywhere.
    if (results.map(({ repository }) => this.#learn(repository)).includes(true)) {
      await this.judgeAll();
      return "all";
    }
    const touched = new Set<number>();
    const judgeAgain = (found: Found, repository: Repository): void => {
      const before = decisions.of(found.row);
      if (before) touched.add(before.group);
      touched.add(this.#judge(found, repository));
    };
    for (const { repository } of results)
      for (const found of candidates.of(repository.row)) judgeAgain(found, repository);
    for (const member of stale.flatMap((group) => decisions.members(group)))
      judgeAgain(candidates.at(member.candidate), repositories.at(member.repository));
    this.#noteRemovedTexts();
    return touched;
  }

  #judge(found: Found, repository: Repository): number {
    const { grouping, judge } = this.deps;
    if (found.text === null) throw new Error(`${found.blob} was never grouped`);
    const group = grouping.of(found.text);
    this.rows.decisions.save(judge.verdict(found, repository, { group, removal: grouping.removalOf(group) }));
    return group;
  }

  #learn(repository: Repository): boolean {
    return identitiesOf(repository)
      .map((identity) => this.deps.removals.learn(identity))
      .includes(true);
  }

  #noteRemovedTexts(): void {
    const { grouping, removals } = this.deps;
    for (const group of grouping.removedGroups) {
      const removal = grouping.removalOf(group);
      for (const { candidate } of this.rows.decisions.members(group)) {
        const { blob } = this.rows.candidates.at(candidate);
        if (removal) removals.noteText(blob, grouping.fingerprintOf(blob), removal);
      }
    }
  }
}
