import { REPOSITORIES_AT_ONCE } from "../../clients/git/run.js";
import { type RunOptions, startStage } from "../../support/progress.js";
import { inParallel } from "../../support/tasks.js";
import type { Repository } from "../database/run/repositories.js";
import type { DecisionWriter, PinResult } from "../decide/decision-writer.js";
import { resolveWith } from "../discover.js";
import type { Rows } from "../rows.js";
import type { Source } from "../sources/source.js";
import { type PinNeeds, pinRepository } from "./pin.js";

export interface WaveNeeds extends PinNeeds, RunOptions {
  sources: Source[];
  ledger: DecisionWriter;
}

/**
 * Pins repositories, and measures the packages of the `wanted` candidates. Results are applied together and in order,
 * so timing cannot change them. Returns the groups that they touched.
 */
export async function pinWave(
  rows: Rows,
  due: number[],
  wanted: Set<number>,
  deps: WaveNeeds,
): Promise<Set<number> | "all"> {
  const repositories = await checked(
    due.toSorted((a, b) => a - b).map((row) => rows.repositories.at(row)),
    deps,
  );
  const step = startStage("pin", repositories.length, deps);
  const results: PinResult[] = [];
  await inParallel(repositories.entries(), REPOSITORIES_AT_ONCE, async ([index, repository]) => {
    const isReadable = repository.state === "public" && !repository.fork;
    results[index] = isReadable
      ? await pinRepository(repository, [...rows.candidates.of(repository.row)], wanted, deps)
      : { repository, candidates: [] };
    step();
  });
  deps.missing.check();
  return deps.ledger.apply(results);
}

/** A table's repositories are asked about only now that selection has reached them. */
async function checked(repositories: Repository[], deps: WaveNeeds): Promise<Repository[]> {
  const { sources, missing, ledger } = deps;
  const unchecked = repositories.filter(({ state }) => state === "unchecked").length;
  if (unchecked === 0) return repositories;
  const step = startStage("check", unchecked, deps);
  const byRow = new Map<number, Repository>();
  for (const repository of repositories) {
    let current = repository;
    if (repository.state === "unchecked") {
      const resolved = await missing.attempt(repository, () => resolveWith(sources, repository));
      current = ledger.adopt({ ...repository, ...(resolved ?? { state: "unavailable" }) });
      step();
    }
    byRow.set(current.row, current);
  }
  return [...byRow.values()];
}
