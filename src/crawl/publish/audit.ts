import { describeOutcome } from "../../format/reasons.js";
import type { Manifest } from "../../format/schema.js";
import { listVersions, readCandidates } from "../../format/version.js";
import type { Assessed } from "../../rules/assess/assess.js";
import { placesOf } from "../../rules/assess/holder.js";
import { licenseAt } from "../../rules/candidate.js";
import { correctionsInForce, correctionsOf } from "../../rules/rulings/corrections.js";
import type { Ruling } from "../../rules/rulings/ruling.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import type { Selection } from "../../rules/select/selection.js";
import { formatTarget, type SkillRef, skillRef } from "../../rules/target.js";
import { groupBy } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { type RunOptions, warn } from "../../support/progress.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { Cache } from "../database/state/cache.js";
import type { KnownTexts, RowMember } from "../rounds/known-texts.js";
import type { Settings } from "../settings.js";

/** Stops at what corpus.yaml names by a slip, and counts the corrections that took effect. */
export async function auditCorrections(
  known: KnownTexts,
  rulings: Rulings,
  options: RunOptions & { earlier: () => AsyncIterable<SkillRef> },
): Promise<Manifest["corrections"]> {
  const corrections = rulings.all.filter(({ effect }) => effect !== "remove" && effect !== "prefer");
  if (corrections.length === 0) return undefined;
  const [matched, inForce] = [new Set<Ruling>(), new Set<Ruling>()];
  const counts = { language: 0, license: 0 };
  for (const member of known.members()) {
    const subject = {
      places: placesOf(member),
      blob: member.candidate.blob,
      license: licenseAt(member.candidate.stage),
    };
    for (const ruling of subject.places.flatMap((place) => rulings.naming(place))) matched.add(ruling);
    for (const ruling of correctionsInForce(rulings, subject)) inForce.add(ruling);
    const { label, license } = correctionsOf(rulings, subject);
    counts.language += Number(label !== undefined);
    counts.license += Number(license !== undefined);
  }
  const slips = new Set(corrections.filter((ruling) => !matched.has(ruling) && !ruling.reviewed));
  for await (const skill of slips.size > 0 ? options.earlier() : [])
    for (const ruling of rulings.naming(skill)) slips.delete(ruling);
  if (slips.size > 0) {
    const names = [...slips].map(({ target }) => formatTarget(target)).join(", ");
    throw new UsageError(
      `corpus.yaml names ${names}, which matches no candidate. Nothing was published. Mend or delete it, and run the same command.`,
    );
  }
  for (const { target } of corrections.filter((ruling) => matched.has(ruling) && !inForce.has(ruling)))
    warn(
      options,
      `The correction of ${formatTarget(target)} has lapsed, since the text that it was made for has changed. Review it again.`,
    );
  return counts.language + counts.license > 0 ? counts : undefined;
}

/** Stops if an inclusion could not be met, since a version without the skill is not what was asked for. */
export function requireIncluded(included: Assessed<RowMember>[], { taken }: Selection<RankedCandidate>): void {
  const rows = new Set(taken.map(({ candidate }) => candidate));
  for (const [ruling, own] of groupBy(included, ({ corrections }) => corrections.membership)) {
    const first = own.find(({ hidden }) => !hidden);
    if (!ruling || !first || own.some(({ member }) => rows.has(member.candidate.row))) continue;
    const cause = first.rejection
      ? describeOutcome({ outcome: first.rejection })
      : "a duplicate stands for it (see prefer), or inclusions alone fill its set or its repository's share";
    throw new UsageError(`corpus.yaml includes ${formatTarget(ruling.target)}, but ${cause}. Nothing was published.`);
  }
}

/** A request that was typed into removals.yaml and names nothing is most likely misspelt. */
export function warnOfIdleRequests(known: KnownTexts, rulings: Rulings, options: RunOptions): void {
  const idle = new Set(rulings.requests.filter(({ hostIds, work }) => hostIds.length + work.texts.size === 0));
  for (const member of idle.size > 0 ? known.members() : [])
    for (const request of placesOf(member).flatMap((place) => rulings.requestsNaming(place))) idle.delete(request);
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
