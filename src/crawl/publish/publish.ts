import { join } from "node:path";
import { writeCandidates, writeVersionFiles } from "../../format/export/write.js";
import { rememberLocalRemotes } from "../../format/local-remotes.js";
import { withoutDroppedSource } from "../../format/removals/scrub.js";
import { readVersion, toMinhash, type Version } from "../../format/version.js";
import type { RemovalPolicy } from "../../rules/removal/policy.js";
import { withTranslations } from "../../rules/select/contained.js";
import type { Measurement } from "../../rules/skill/measure.js";
import { SkillcorpusError } from "../../support/errors.js";
import { moveIntoPlace } from "../../support/files.js";
import type { RunOptions } from "../../support/progress.js";
import type { BuildContext } from "../context.js";
import type { Selected } from "../select/select.js";
import type { Settings } from "../settings.js";
import { auditCorrections, earlierSkills, requireIncluded, warnOfIdleRequests } from "./audit.js";
import { writeCopies } from "./copies.js";
import { StatedCounts } from "./counts.js";
import { chooseEntries } from "./entry.js";
import { manifestOf } from "./manifest.js";
import { candidateLines } from "./outcomes.js";
import { whyEmpty } from "./why-empty.js";

type PublishDeps = Pick<
  BuildContext,
  | "db"
  | "coverage"
  | "deadPins"
  | "open"
  | "run"
  | "missing"
  | "grouping"
  | "classifier"
  | "measurer"
  | "writer"
  | "sources"
  | "cache"
> &
  RunOptions & { policy: RemovalPolicy; scratch: string; createdAt: string };

/** Writes the version out of sight and then moves it into place, so that it appears whole or not at all. */
export async function publish(selected: Selected, settings: Settings, deps: PublishDeps): Promise<Version> {
  const { db, classifier, measurer, policy, run, signal, onProgress } = deps;
  const corrections = await auditCorrections(db, classifier, {
    onProgress,
    earlier: () => earlierSkills(settings, deps.cache),
  });
  requireIncluded(db, selected, classifier);
  warnOfIdleRequests(db, policy, deps);
  const draft = join(deps.scratch, "version");
  const measurement = (blob: string): Measurement | undefined => measurer.measurement(blob);
  const chosen = chooseEntries(db, selected, settings.languages, { classifier, measurement, writer: deps.writer });
  const picked = withTranslations(chosen.map(({ entry }) => withoutDroppedSource(entry, policy)));
  const counts = await StatedCounts.open(settings.base, picked);
  const funnel = await writeCandidates(
    draft,
    counts.count(candidateLines(db, selected, settings, classifier)),
    settings,
  );
  // The published method knows no groups, so there no candidate names an entry.
  const entries =
    settings.profile === "default"
      ? picked.map((entry) => ({ ...entry, copies: counts.copies.count(entry.id) }))
      : picked;
  const deadPins = deps.deadPins.filter((entry) => !policy.drops(entry)).map(({ id }) => id);
  const manifest = manifestOf(settings, {
    ...deps.coverage,
    createdAt: deps.createdAt,
    deadPins: deadPins.sort(),
    heads: deps.sources.find(({ heads }) => heads)?.heads?.(),
    funnel: funnel.rows(entries),
    removed: db.population.hidden("removed"),
    unseen: db.population.hidden("gone"),
    missing: deps.missing.items,
    corrections,
    exclusions: counts.exclusions.size > 0 ? Object.fromEntries(counts.exclusions.ranked()) : undefined,
    changes: counts.changesTo(entries, deadPins, policy),
    entries,
  });
  if (entries.length === 0) {
    // With nothing to go back for, the next try should search afresh.
    if (manifest.missing.length === 0) run.finish();
    throw new SkillcorpusError(whyEmpty(manifest));
  }

  await writeCopies(draft, chosen, { open: deps.open, base: settings.base, signal, onProgress });
  const fingerprints = entries.map(({ id, blob }) => ({ id, minhash: toMinhash(deps.grouping.fingerprintOf(blob)) }));
  await writeVersionFiles(draft, { manifest, fingerprints, removals: policy.toList() });
  signal?.throwIfAborted();
  const folder = join(settings.dir, settings.name);
  await rememberLocalRemotes(settings.dir, entries);
  await moveIntoPlace(draft, folder);
  run.finish();
  return readVersion(folder);
}
