import { isDeepStrictEqual } from "node:util";
import { coveredTexts } from "../../format/removals/removed-text.js";
import type { Removals } from "../../format/removals/store.js";
import { ALONE, type GroupFacts } from "../../rules/decide.js";
import { ownerKey, skillId } from "../../rules/identity.js";
import { originalSortKey } from "../../rules/select/originals.js";
import { rankScore } from "../../rules/select/round-robin.js";
import { identitiesOf } from "../../rules/sighting.js";
import { chunks, unique } from "../../support/collections.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import { yieldToEventLoop } from "../../support/tasks.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { Repository } from "../database/run/repositories.js";
import type { RunDb } from "../database/run/run-db.js";
import { publishedAt, removedTextAt, textOf } from "../database/run/stage.js";
import type { Grouping } from "../group/group.js";
import type { Settings } from "../settings.js";
import type { Classifier } from "./classifier.js";

/** What pinning found out about one repository. */
export interface PinResult {
  repository: Repository;
  /** Only the candidates that changed are listed. */
  candidates: CandidateRow[];
}

interface WriterDeps extends RunOptions {
  grouping: Grouping;
  classifier: Classifier;
  removals: Removals;
  ranking: Pick<Settings, "rank" | "seed">;
}

const REPOSITORIES_A_STEP = 200;

/** Decides every candidate on what is known before any pin. */
export async function decideAll(db: RunDb, deps: WriterDeps): Promise<DecisionWriter> {
  const writer = new DecisionWriter(db, deps);
  await writer.decideAll();
  return writer;
}

/** The one place where decisions are written, and where what the stages return is applied to the rows. */
export class DecisionWriter {
  readonly #reached = new Map<number, Partial<GroupFacts>>();

  constructor(
    private readonly db: RunDb,
    private readonly deps: WriterDeps,
  ) {}

  async decideAll(): Promise<void> {
    const { repositories, candidates, decisions } = this.db;
    const { removals, signal } = this.deps;
    if (!removals.policy.isEmpty)
      for (const repository of repositories.all()) removals.learnIdentities(identitiesOf(repository));
    const step = startStage("judge", repositories.count, this.deps);
    for (const page of chunks(repositories.all(), REPOSITORIES_A_STEP)) {
      for (const repository of page)
        for (const candidate of candidates.of(repository.row)) this.#write(candidate, repository);
      step(page.length);
      await yieldToEventLoop(signal);
    }
    decisions.index();
    this.#coverRemovedGroups();
  }

  /** Records what a table's repository turned out to be. It may be one that is already known under its new name. */
  adopt(repository: Repository): Repository {
    const { repositories } = this.db;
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
    const { repositories, candidates, decisions } = this.db;
    const { removals, grouping } = this.deps;
    const changed = results.flatMap((result) => result.candidates);
    for (const { repository } of results) repositories.save(repository);
    for (const candidate of changed) candidates.save(candidate);
    removals.learnTexts(coveredTexts(changed.flatMap(({ stage }) => removedTextAt(stage))));
    const staleGroups = grouping.add(changed.map(({ blob }) => blob));

    // An id that a request has just learnt may cover rows anywhere.
    if (removals.learnIdentities(results.flatMap(({ repository }) => identitiesOf(repository)))) {
      await this.decideAll();
      return "all";
    }
    const touched = new Set<number>();
    const decideAgain = (candidate: CandidateRow, repository: Repository): void => {
      const before = decisions.of(candidate.row);
      if (before) touched.add(before.group);
      touched.add(this.#write(candidate, repository));
    };
    for (const { repository } of results)
      for (const candidate of candidates.of(repository.row)) decideAgain(candidate, repository);
    for (const member of staleGroups.flatMap((group) => decisions.members(group)))
      decideAgain(candidates.at(member.candidate), repositories.at(member.repository));
    this.#coverRemovedGroups();
    return touched;
  }

  /** Has the members of a group decided anew if these findings are news, and returns whether they are. */
  learnOf(group: number, found: Partial<Omit<GroupFacts, "removal">>): boolean {
    const known: Record<string, unknown> = { ...this.factsOf(group) };
    if (Object.entries(found).every(([key, value]) => isDeepStrictEqual(value, known[key]))) return false;
    this.#reached.set(group, { ...this.#reached.get(group), ...found });
    const { repositories, candidates, decisions } = this.db;
    for (const member of decisions.members(group))
      this.#write(candidates.at(member.candidate), repositories.at(member.repository));
    return true;
  }

  factsOf(group: number): GroupFacts {
    return { ...ALONE, ...this.#reached.get(group), removal: this.deps.grouping.requestFor(group)?.as };
  }

  /** Leaves only these members to offer themselves for their group. */
  restrictTo(group: number, members: RankedCandidate[]): void {
    this.db.decisions.restrict(
      group,
      members.map(({ candidate }) => candidate),
    );
  }

  /** Returns the candidate's group. */
  #write(candidate: CandidateRow, repository: Repository): number {
    const { grouping, classifier, ranking } = this.deps;
    const { row, path, text, stage } = candidate;
    if (text === null) throw new Error(`${candidate.blob} was never grouped`);
    const group = grouping.of(text);
    const groupFacts = this.factsOf(group);
    const id = skillId(repository, path);
    // A draw must not change when a table's repository gets its id, or each pin would shuffle the ranks.
    const { tableName } = repository;
    const drawnAs = tableName ? skillId({ ...repository, repository: tableName, repositoryId: null }, path) : id;
    const bytes = textOf(candidate)?.bytes ?? null;
    const { language, rejection, hidden, storage, reason } = classifier.decide(candidate, repository, groupFacts);
    this.db.decisions.save({
      candidate: row,
      repository: candidate.repository,
      id,
      owner: ownerKey(repository),
      text,
      group,
      bytes,
      language,
      rejection,
      hidden,
      storage,
      reason,
      isOwn: classifier.provenanceOf(candidate, repository, groupFacts).kind === "own",
      rankScore: rankScore(drawnAs, bytes ?? 0, ranking),
      kept: candidate.lineage !== null,
      isRefreshed: !publishedAt(stage) && candidate.lineage !== null,
      pinned: stage.name !== "found",
      forbidsGroupCopy: classifier.forbidsGroupCopy(candidate),
      sortKey: originalSortKey(classifier.claimOf(candidate, repository)),
    });
    return group;
  }

  /** Makes each request cover every text in the groups of its entries, so that versions ship them in their list. */
  #coverRemovedGroups(): void {
    const { grouping, removals } = this.deps;
    const texts = [...grouping.removedGroups].flatMap(([group, { key }]) => {
      const blobs = unique(
        this.db.decisions.members(group).map(({ candidate }) => this.db.candidates.at(candidate).blob),
      );
      return blobs.map((blob) => ({ blob, fingerprint: grouping.fingerprintOf(blob), request: key }));
    });
    removals.learnTexts(texts);
  }
}
