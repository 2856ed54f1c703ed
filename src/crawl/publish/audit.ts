import type { Manifest } from "../../format/schema.js";
import { formatTarget } from "../../rules/target.js";
import { UsageError } from "../../support/errors.js";
import { type RunOptions, warn } from "../../support/progress.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Classifier } from "../decide/classifier.js";
import type { CorrectionSubject, Rule } from "../decide/corrections.js";

/** Warns of what corpus.yaml asks in vain, and counts the corrections that took effect. */
export function auditCorrections(
  db: RunDb,
  classifier: Classifier,
  options: RunOptions & { strict: boolean },
): Manifest["corrections"] {
  const { corrections } = classifier;
  if (corrections.all.length === 0) return undefined;
  const matched = new Set<Rule>();
  const inForce = new Set<Rule>();
  const counts = { language: 0, license: 0 };
  for (const subject of subjectsOf(db, classifier)) {
    for (const rule of corrections.naming(subject)) matched.add(rule);
    for (const rule of corrections.inForce(subject)) inForce.add(rule);
    const { language, storage } = corrections.overrides(subject);
    counts.language += Number(language !== undefined);
    counts.license += Number(storage !== undefined);
  }

  const slips = corrections.all.filter((rule) => !matched.has(rule)).map(({ target }) => formatTarget(target));
  if (options.strict && slips.length > 0)
    throw new UsageError(
      `corpus.yaml names ${slips.join(", ")}, which matches no candidate. Nothing was published. Mend it and run the same command, or add --no-strict.`,
    );
  for (const name of slips) warn(options, `corpus.yaml names ${name}, which matches no candidate.`);
  for (const { target } of [...matched].filter((rule) => !inForce.has(rule)))
    warn(
      options,
      `The correction of ${formatTarget(target)} has lapsed, since the text that it was made for has changed. Review it again.`,
    );
  return counts.language + counts.license > 0 ? counts : undefined;
}

function* subjectsOf(db: RunDb, classifier: Classifier): Generator<CorrectionSubject> {
  for (const repository of db.repositories.all())
    for (const candidate of db.candidates.of(repository.row)) yield classifier.subjectOf(candidate, repository);
}
