import type { Choice } from "../../format/settings/corpus-file.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Classifier } from "../decide/classifier.js";

/** The candidates that corpus.yaml includes, each with the rule that says so. */
export function includedIn(db: RunDb, classifier: Classifier): { row: number; rule: Choice }[] {
  const { corrections } = classifier;
  if (!corrections.all.some((rule) => "isIncluded" in rule && rule.isIncluded)) return [];
  return [...db.repositories.all()].flatMap((repository) =>
    [...db.candidates.of(repository.row)].flatMap((candidate) => {
      const rule = corrections.membership(classifier.subjectOf(candidate, repository));
      return rule?.isIncluded ? { row: candidate.row, rule } : [];
    }),
  );
}
