import { REPOSITORIES_AT_ONCE } from "../../clients/git/run.js";
import { unique } from "../../support/collections.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import { inParallel } from "../../support/tasks.js";
import type { Repository } from "../database/run/repositories.js";
import type { RunDb } from "../database/run/run-db.js";
import type { DecisionWriter, PinResult } from "../decide/decision-writer.js";
import { resolveWith } from "../discover.js";
import type { Missing } from "../missing.js";
import type { Source } from "../sources/source.js";
import type { RepositoryPinner } from "./repository.js";

interface WaveDeps extends RunOptions {
  pinner: RepositoryPinner;
  sources: Source[];
  writer: DecisionWriter;
  missing: Missing;
}

/** Pins the `due` repositories, and measures the packages of the `wanted` candidates. Returns the groups that changed. */
export type PinWave = (due: number[], wanted: Set<number>) => Promise<Set<number> | "all">;

/** The results of a wave are applied together and in order, so timing cannot change them. */
export function pinWaves(db: RunDb, deps: WaveDeps): PinWave {
  return async (due, wanted) => {
    const rows = unique(due)
      .sort((a, b) => a - b)
      .map((row) => db.repositories.at(row));
    const repositories = await checked(rows, deps);
    const step = startStage("pin", repositories.length, deps);
    const results: PinResult[] = [];
    await inParallel(repositories.entries(), REPOSITORIES_AT_ONCE, async ([index, repository]) => {
      const isReadable = repository.state === "public" && !repository.fork;
      results[index] = isReadable
        ? await deps.pinner.pin(repository, [...db.candidates.of(repository.row)], wanted)
        : { repository, candidates: [] };
      step();
    });
    deps.missing.check();
    return deps.writer.apply(results);
  };
}

/** A table's repositories are asked about only now that selection has reached them. */
async function checked(repositories: Repository[], deps: WaveDeps): Promise<Repository[]> {
  const { sources, missing, writer } = deps;
  const unchecked = repositories.filter(({ state }) => state === "unchecked").length;
  if (unchecked === 0) return repositories;
  const step = startStage("check", unchecked, deps);
  const byRow = new Map<number, Repository>();
  for (const repository of repositories) {
    let current = repository;
    if (repository.state === "unchecked") {
      const resolved = await missing.attempt(repository, () => resolveWith(sources, repository));
      current = writer.adopt({ ...repository, ...(resolved ?? { state: "unavailable" }) });
      step();
    }
    byRow.set(current.row, current);
  }
  return [...byRow.values()];
}
