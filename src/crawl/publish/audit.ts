import type { Manifest } from "../../format/schema.js";
import { formatTarget } from "../../rules/target.js";
import { UsageError } from "../../support/errors.js";
import type { RunOptions } from "../../support/progress.js";
import type { Classifier } from "../decide/classifier.js";
import type { Rows } from "../rows.js";

/** Warns of what corpus.yaml asks in vain, and counts the corrections that took effect. */
export function auditCorrections(
  rows: Rows,
  judge: Classifier,
  { strict, onProgress }: RunOptions & { strict: boolean },
): Manifest["corrections"] {
  const { corrections } = judge;
  const [idle, lapsed] = [new Set(corrections.all), new Set(corrections.all)];
  const counts = { language: 0, license: 0 };
  for (const repository of corrections.all.length > 0 ? rows.repositories.all() : []) {
    for (const found of rows.candidates.of(repository.row)) {
      const subject = judge.subjectOf(found, repository);
      for (const rule of corrections.naming(subject)) idle.delete(rule);
      for (const rule of corrections.inForce(subject)) lapsed.delete(rule);
      if (corrections.language(subject)) counts.language++;
      if (corrections.license(subject)) counts.license++;
    }
  }
  const slips = [...idle].map(({ target }) => formatTarget(target));
  if (strict && slips.length > 0)
    throw new UsageError(
      `corpus.yaml names ${slips.join(", ")}, which matches no candidate. Nothing was published. Mend it and run the same command, or add --no-strict.`,
    );
  for (const rule of lapsed) {
    const name = formatTarget(rule.target);
    const message = idle.has(rule)
      ? `corpus.yaml names ${name}, which matches no candidate.`
      : `The correction of ${name} has lapsed, since the text that it was made for has changed. Review it again.`;
    onProgress?.({ type: "warning", message });
  }
  return counts.language + counts.license > 0 ? counts : undefined;
}
