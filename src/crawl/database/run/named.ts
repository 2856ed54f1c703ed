import { chunks } from "../../../support/collections.js";
import type { CandidateRow } from "./candidates.js";
import type { StoredDecision } from "./decisions.js";
import type { Repository } from "./repositories.js";
import type { RunDb } from "./run-db.js";

export interface NamedCandidate {
  candidate: CandidateRow;
  repository: Repository;
  decision: StoredDecision;
}

const PAGE = 500;

/** Every candidate that may be named, in reading order. */
export function* namedCandidates(db: RunDb): Generator<NamedCandidate> {
  for (const repository of db.repositories.byName()) {
    for (const page of chunks(db.candidates.of(repository.row), PAGE)) {
      const decisions = db.decisions.ofEach(page.map(({ row }) => row));
      for (const candidate of page) {
        const decision = decisions.get(candidate.row);
        if (decision && !decision.hidden) yield { candidate, repository, decision };
      }
    }
  }
}
