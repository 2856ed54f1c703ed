import { NO_REASON } from "../../format/reasons.js";
import type { Candidate } from "../../format/schema.js";
import { identityOf } from "../../rules/identity.js";
import { passedOverAs } from "../../rules/select/round-robin.js";
import { chunks } from "../../support/collections.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { StoredDecision } from "../database/run/decisions.js";
import type { Repository } from "../database/run/repositories.js";
import type { RunDb } from "../database/run/run-db.js";
import { textOf } from "../database/run/stage.js";
import type { Classifier } from "../decide/classifier.js";
import { offeredMembers } from "../select/group-findings.js";
import type { Selected } from "../select/select.js";
import type { Settings } from "../settings.js";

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

/** The lines of candidates.jsonl. */
export function* candidateLines(
  db: RunDb,
  selected: Selected,
  rules: Pick<Settings, "perRepository" | "profile">,
  classifier: Classifier,
): Generator<Candidate> {
  const taken = new Set(selected.taken.map(({ candidate }) => candidate));
  for (const { candidate, repository, decision } of namedCandidates(db)) {
    const passedOver = decision.outranked ? "duplicate" : passedOverAs(decision, selected, rules);
    const outcome = taken.has(candidate.row) ? "selected" : (decision.rejection ?? passedOver);
    const text = textOf(candidate);
    const subject = classifier.subjectOf(candidate, repository);
    const label = classifier.corrections.label(subject);
    const isRejectedCopy = decision.rejection !== null && rules.profile === "default";
    yield {
      id: decision.id,
      ...identityOf(repository),
      ...candidate.lineage,
      formerly: repository.former?.repository,
      path: candidate.path,
      blob: candidate.blob,
      language: decision.language,
      outcome,
      excludedBecause:
        outcome === "excluded" ? (classifier.corrections.membership(subject)?.reason ?? NO_REASON) : undefined,
      relabelledBecause: label && (label.reason ?? NO_REASON),
      duplicateOf: isRejectedCopy ? selected.standsFor.get(decision.group)?.id : undefined,
      ...(outcome === "duplicate" && originalOf(decision, selected, taken)),
      bytes: text?.bytes,
      shares: text?.shares,
      queries: candidate.queries,
    };
  }
}

function originalOf(
  { group, outranked }: StoredDecision,
  { findings, standsFor }: Selected,
  taken: Set<number>,
): Pick<Candidate, "duplicateOf" | "original" | "originalBecause"> {
  const found = findings.get(group);
  if (!found) return {};
  const { state, reason } = found;
  const original = standsFor.get(group) ?? (state.name === "duplicate-of" ? state.entry : offeredMembers(state)[0]);
  if (!original) return {};
  return {
    duplicateOf: taken.has(original.candidate) ? original.id : undefined,
    original: original.id,
    originalBecause: outranked ? reason : "rank",
  };
}
