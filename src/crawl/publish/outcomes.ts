import type { Candidate } from "../../format/schema.js";
import { identityOf } from "../../rules/identity.js";
import type { LicenseReason } from "../../rules/license/terms.js";
import { passedOverAs } from "../../rules/select/round-robin.js";
import { compareText } from "../../support/collections.js";
import type { StoredDecision } from "../database/run/decisions.js";
import type { Repository } from "../database/run/repositories.js";
import type { Classifier } from "../decide/classifier.js";
import { correctedLicense } from "../decide/corrections.js";
import type { Grouping } from "../group/group.js";
import type { Measurer } from "../measure/measurer.js";
import { type Found, factsOf, type Rows } from "../rows.js";
import type { Selected } from "../select/select.js";
import type { Chosen } from "./entry.js";

export interface Named {
  found: Found;
  repository: Repository;
  verdict: StoredDecision;
}

/** Every candidate that may be named, in reading order. */
export function* namedCandidates(rows: Rows): Generator<Named> {
  for (const repository of rows.repositories.byName()) {
    for (const found of rows.candidates.of(repository.row)) {
      const verdict = rows.decisions.of(found.row);
      if (verdict && !verdict.hidden) yield { found, repository, verdict };
    }
  }
}

/** The lines of candidates.jsonl. */
export function* outcomesOf(rows: Rows, selected: Selected, rules: { perRepository: number }): Generator<Candidate> {
  const taken = new Set(selected.taken.map(({ candidate }) => candidate));
  for (const { found, repository, verdict } of namedCandidates(rows)) {
    const passedOver = verdict.outranked ? "duplicate" : passedOverAs(verdict, selected, rules);
    const outcome = taken.has(found.row) ? "selected" : (verdict.rejection ?? passedOver);
    const facts = factsOf(found);
    const findings = outcome === "duplicate" ? selected.findings.get(verdict.group) : undefined;
    const original = findings && (selected.standsFor.get(verdict.group) ?? findings.twinOf ?? findings.leaders[0]);
    yield {
      id: verdict.id,
      ...identityOf(repository),
      formerly: repository.former?.repository,
      path: found.path,
      blob: found.blob,
      language: verdict.language,
      outcome,
      duplicateOf: original && taken.has(original.candidate) ? original.id : undefined,
      original: original?.id,
      originalBecause: original && (verdict.outranked ? findings.reason : "rank"),
      bytes: facts?.bytes,
      shares: facts?.shares,
      queries: found.queries,
    };
  }
}

/** The selected skills, by language and then in reading order. */
export function chosenOf(
  rows: Rows,
  { taken, findings }: Selected,
  languages: string[],
  deps: { judge: Classifier; grouping: Grouping; measurer: Measurer },
): Chosen[] {
  const twins = new Map([...findings.values()].map((each) => [each.twinOf?.candidate, each]));
  const chosen = taken.map(({ id, candidate, repository: row, group }): Chosen => {
    const [found, repository] = [rows.candidates.at(candidate), rows.repositories.at(row)];
    const own = deps.judge.licenseReason(found, repository, deps.grouping.removalOf(group)) ?? "no-license";
    const { corrections } = deps.judge;
    const correction = corrections.license(deps.judge.subjectOf(found, repository));
    const { kept, license } = found.notes;
    const corrected = correction && {
      ...(kept && { kept: { ...kept, license: correctedLicense(correction, kept.license) } }),
      ...(license && { license: corrections.apply(correction, license) }),
    };
    const copies = rows.decisions.survey(group).size - 1;
    const twin = twins.get(candidate);
    return {
      id,
      originalBecause: copies > 0 ? findings.get(group)?.reason : twin?.reason,
      found: { ...found, notes: { ...found.notes, ...corrected } },
      repository,
      language: rows.decisions.of(candidate)?.language ?? "",
      reason:
        own === "open" && !correction && findings.get(group)?.isClosed ? ("closed-copy" satisfies LicenseReason) : own,
      copies,
      measurement: deps.measurer.measurement(found.blob),
    };
  });
  return chosen.sort(
    (a, b) =>
      languages.indexOf(a.language) - languages.indexOf(b.language) ||
      compareText(a.repository.repository, b.repository.repository) ||
      compareText(a.found.path, b.found.path) ||
      compareText(a.id, b.id),
  );
}
