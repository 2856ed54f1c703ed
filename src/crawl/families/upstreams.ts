import { isGitFailure } from "../../clients/git/run.js";
import { ALONE } from "../../rules/decide.js";
import type { UpstreamTerms } from "../../rules/license/upstream.js";
import { groupBy, unique } from "../../support/collections.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { RunDb } from "../database/run/run-db.js";
import { publishedAt } from "../database/run/stage.js";
import type { Classifier } from "../decide/classifier.js";
import type { DecisionWriter } from "../decide/decision-writer.js";
import type { Missing } from "../missing.js";
import type { RepositoryPinner } from "../pin/repository.js";
import type { PinWave } from "../pin/wave.js";
import type { Derivations } from "./derivations.js";

interface UpstreamDeps {
  derivations: Derivations;
  classifier: Classifier;
  writer: DecisionWriter;
  pinner: Pick<RepositoryPinner, "termsOf">;
  pinWave: PinWave;
  missing: Missing;
}

/** Reads the terms of the originals that selected skills were made or copied from. */
export class Upstreams {
  readonly #terms = new Map<number, UpstreamTerms | null>();

  constructor(
    private readonly db: RunDb,
    private readonly deps: UpstreamDeps,
  ) {}

  /** Returns whether any decision changed, in which case selection must run again. */
  async settle(taken: RankedCandidate[]): Promise<boolean> {
    const { db } = this;
    const { derivations, pinWave, missing } = this.deps;
    if (derivations.weighAgain(taken)) return true;
    const sources = taken.flatMap((item) => {
      const source = this.#sourceOf(item);
      return source === undefined ? [] : { group: item.group, source };
    });
    const rows = [...sources.map(({ source }) => source), ...taken.flatMap(({ group }) => derivations.equalsOf(group))];
    const unread = unique(rows)
      .filter((row) => !this.#terms.has(row))
      .map((row) => db.candidates.at(row));
    const unchecked = unread.filter(({ repository }) => db.repositories.at(repository).state === "unchecked");
    if (unchecked.length > 0) {
      await pinWave(
        unchecked.map(({ repository }) => repository),
        new Set(),
      );
      return true;
    }
    for (const { row } of unread) this.#terms.set(row, null);
    const byPin = groupBy(
      unread.filter(({ row }) => db.decisions.of(row)?.hidden !== "removed"),
      ({ repository, stage }) => `${repository} ${publishedAt(stage)?.commit}`,
    );
    for (const candidates of byPin.values()) await this.#read(candidates);
    missing.check();
    return this.#record(taken, sources);
  }

  #record(taken: RankedCandidate[], sources: { group: number; source: number }[]): boolean {
    const { derivations, writer } = this.deps;
    // Where nothing tells which member came first, the closed terms of any bind the others.
    const bound = taken.filter(({ group }) =>
      derivations.equalsOf(group).some((row) => this.#terms.get(row)?.isRestrictive),
    );
    let isChanged = bound.filter(({ group }) => writer.learnOf(group, { hasClosedRelative: true })).length > 0;
    for (const { group, source } of sources) {
      const upstream = this.#terms.get(source) ?? undefined;
      // Its fellow translations learn the terms too, so that the ranking knows which of them may be copied.
      const fellows = derivations
        .groupsWith(group)
        .filter((each) => derivations.originalOf(each)?.candidate === source);
      for (const each of new Set([group, ...fellows])) isChanged = writer.learnOf(each, { upstream }) || isChanged;
    }
    return isChanged;
  }

  /** Returns the row of the skill that a candidate was made or copied from, if this build has it. */
  #sourceOf({ candidate: row, group }: RankedCandidate): number | undefined {
    const { db } = this;
    const { derivations, classifier, writer } = this.deps;
    const original = derivations.originalOf(group);
    if (original) return original.candidate ?? undefined;
    const candidate = db.candidates.at(row);
    const repository = db.repositories.at(candidate.repository);
    const { upstream } = classifier.provenanceOf(candidate, repository, writer.factsOf(group));
    const named = upstream ? db.repositories.named(upstream, repository.host) : undefined;
    if (!named || candidate.stage.name === "kept") return undefined;
    const duplicate = db.decisions.members(group).find((member) => member.repository === named.row);
    return duplicate?.candidate ?? db.candidates.namesake(named.row, candidate.path);
  }

  /** Reads the terms of some candidates that share a repository and a pin. */
  async #read(candidates: [CandidateRow, ...CandidateRow[]]): Promise<void> {
    const { db } = this;
    const { pinner, classifier, writer, missing } = this.deps;
    const repository = db.repositories.at(candidates[0].repository);
    if (repository.state !== "public") return;
    const read = await pinner.termsOf(repository, candidates).catch((error: unknown) => {
      if (!isGitFailure(error)) throw error;
      missing.add(repository, error.message);
    });
    for (const [row, { candidate, terms }] of read ?? []) {
      const decision = db.decisions.of(row);
      if (!decision) continue;
      const group = { ...ALONE, ...writer.factsOf(decision.group) };
      const isOwn = classifier.provenanceOf(candidate, repository, group).kind === "own";
      const { reason } = classifier.decide(candidate, repository, group);
      const isRestrictive = terms.isRestrictive || ["restrictive", "closed-copy"].includes(reason);
      const isOpen = terms.isOpen && isOwn && reason === "open";
      this.#terms.set(row, { ...terms, repository: repository.repository, row: repository.row, isOpen, isRestrictive });
    }
  }
}
