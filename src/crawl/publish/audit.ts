import { describeOutcome } from "../../format/reasons.js";
import type { Manifest } from "../../format/schema.js";
import { listVersions, readCandidates } from "../../format/version.js";
import type { RemovalPolicy } from "../../rules/removal/policy.js";
import { formatTarget, type SkillRef, skillRef } from "../../rules/target.js";
import { groupBy } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { type RunOptions, warn } from "../../support/progress.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Cache } from "../database/state/cache.js";
import type { Classifier } from "../decide/classifier.js";
import type { CorrectionSubject, Rule } from "../decide/corrections.js";
import { includedIn } from "../select/included.js";
import type { Selected } from "../select/select.js";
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

  const slips = new Set(corrections.all.filter((rule) => !matched.has(rule) && !rule.isReviewed));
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

/** Stops if an inclusion could not be met, since a version without the skill is not what was asked for. */
export function requireIncluded(db: RunDb, { selection }: Selected, classifier: Classifier): void {
  const rows = new Set(selection.taken.map(({ candidate }) => candidate));
  for (const [{ target }, own] of groupBy(includedIn(db, classifier), ({ rule }) => rule)) {
    const shown = own.flatMap(({ row }) => db.decisions.of(row) ?? []).filter(({ hidden }) => !hidden);
    const [first] = shown;
    if (!first || own.some(({ row }) => rows.has(row))) continue;
    const cause = first.rejection
      ? describeOutcome({ outcome: first.rejection })
      : "a duplicate stands for it (see prefer), or inclusions alone fill its set or its repository's share";
    throw new UsageError(`corpus.yaml includes ${formatTarget(target)}, but ${cause}. Nothing was published.`);
  }
}

/** A request that was typed into removals.yaml and names nothing is most likely misspelt. */
export function warnOfIdleRequests(db: RunDb, policy: RemovalPolicy, options: RunOptions): void {
  const idle = new Set(policy.requests.filter(({ hostIds, entries }) => hostIds.length + entries.size === 0));
  for (const repository of idle.size > 0 ? db.repositories.all() : [])
    for (const { path } of db.candidates.of(repository.row))
      for (const request of policy.requestsNaming(skillRef(repository, path))) idle.delete(request);
  for (const { target } of idle)
    warn(
      options,
      `removals.yaml names ${formatTarget(target)}, which matches nothing that was found. Check its spelling.`,
    );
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
