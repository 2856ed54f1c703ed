import { NO_REASON } from "../../format/reasons.js";
import type { Candidate } from "../../format/schema.js";
import { identityOf } from "../../rules/identity.js";
import type { Outcome } from "../../rules/outcome.js";
import type { StoredDecision } from "../database/run/decisions.js";
import { namedCandidates } from "../database/run/named.js";
import type { RunDb } from "../database/run/run-db.js";
import { textOf } from "../database/run/stage.js";
import { offeredMembers } from "../select/group-findings.js";
import type { Selected } from "../select/select.js";
import type { Settings } from "../settings.js";
import { type FamilyFieldDeps, familyFieldsOf } from "./family-fields.js";

/** The lines of candidates.jsonl. */
export function* candidateLines(
  db: RunDb,
  selected: Selected,
  rules: Pick<Settings, "profile">,
  deps: FamilyFieldDeps,
): Generator<Candidate> {
  const { classifier } = deps;
  const { selection } = selected;
  const taken = new Set(selection.taken.map(({ candidate }) => candidate));
  for (const { candidate, repository, decision } of namedCandidates(db)) {
    const outcome = taken.has(candidate.row) ? "selected" : whyLeftOut(decision, selected);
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
      ...(rules.profile === "default" && familyFieldsOf(db, { candidate, repository, decision }, deps)),
      excludedBecause:
        outcome === "excluded" ? (classifier.corrections.membership(subject)?.reason ?? NO_REASON) : undefined,
      relabelledBecause: label && (label.reason ?? NO_REASON),
      duplicateOf: isRejectedCopy ? selection.standsFor.get(decision.group)?.id : undefined,
      ...(outcome === "duplicate" && originalOf(decision, selected, taken)),
      bytes: text?.bytes,
      shares: text?.shares,
      queries: candidate.queries,
    };
  }
}

function whyLeftOut(decision: StoredDecision, { selection }: Selected): Outcome {
  if (decision.rejection) return decision.rejection;
  return decision.outranked ? "duplicate" : selection.passedOverAs(decision, decision.language ?? "");
}

function originalOf(
  { group, outranked }: StoredDecision,
  { findings, selection }: Selected,
  taken: Set<number>,
): Pick<Candidate, "duplicateOf" | "original" | "originalBecause"> {
  const found = findings.get(group);
  if (!found) return {};
  const { state, reason } = found;
  const original =
    selection.standsFor.get(group) ?? (state.name === "duplicate-of" ? state.entry : offeredMembers(state)[0]);
  if (!original) return {};
  return {
    duplicateOf: taken.has(original.candidate) ? original.id : undefined,
    original: original.id,
    originalBecause: outranked ? reason : "rank",
  };
}
