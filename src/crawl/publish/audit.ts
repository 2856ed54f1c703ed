import type { Manifest } from "../../format/schema.js";
import { listVersions, readCandidates } from "../../format/version.js";
import { formatTarget, type SkillRef, skillRef } from "../../rules/target.js";
import { UsageError } from "../../support/errors.js";
import { type RunOptions, warn } from "../../support/progress.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Cache } from "../database/state/cache.js";
import type { Classifier } from "../decide/classifier.js";
import type { CorrectionSubject, Rule } from "../decide/corrections.js";
import type { Settings } from "../settings.js";

/** Stops at what corpus.yaml names by a slip, and counts the corrections that took effect. */
export async function auditCorrections(
  db: RunDb,
  classifier: Classifier,
  options: RunOptions & { earlier: () => AsyncIterable<SkillRef> },
): Promise<Manifest["corrections"]> {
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

  const slips = new Set(corrections.all.filter((rule) => !matched.has(rule)));
  for await (const skill of slips.size > 0 ? options.earlier() : [])
    for (const rule of corrections.naming({ places: [skill] })) slips.delete(rule);
  if (slips.size > 0) {
    const names = [...slips].map(({ target }) => formatTarget(target)).join(", ");
    throw new UsageError(
      `corpus.yaml names ${names}, which matches no candidate. Nothing was published. Mend or delete it, and run the same command.`,
    );
  }
  for (const { target } of [...matched].filter((rule) => !inForce.has(rule)))
    warn(
      options,
      `The correction of ${formatTarget(target)} has lapsed, since the text that it was made for has changed. Review it again.`,
    );
  return counts.language + counts.license > 0 ? counts : undefined;
}

/** Every skill that the corpus has ever seen. A rule that names one of these was right when it was written. */
export async function* earlierSkills({ dir, base }: Settings, cache: Cache): AsyncGenerator<SkillRef> {
  for (const version of [...(await listVersions(dir)), ...(base ? [base] : [])]) {
    yield* readCandidates(version);
    for (const { id } of version.manifest.tombstones)
      yield { id, host: "", repository: "/", repositoryId: null, ownerId: null };
  }
  for (const sighting of cache.sightings.all()) yield skillRef(sighting, sighting.path);
}

function* subjectsOf(db: RunDb, classifier: Classifier): Generator<CorrectionSubject> {
  for (const repository of db.repositories.all())
    for (const candidate of db.candidates.of(repository.row)) yield classifier.subjectOf(candidate, repository);
}
