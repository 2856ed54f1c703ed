import { join } from "node:path";
import { writeCandidates, writeVersionFiles } from "../../format/export/write.js";
import { rememberSources } from "../../format/given-sources.js";
import { rememberLocalRemotes } from "../../format/local-remotes.js";
import { withoutDroppedSource } from "../../format/removals/scrub.js";
import type { Entry, Manifest } from "../../format/schema.js";
import { readVersion, toMinhash, type Version } from "../../format/version.js";
import { withTranslations } from "../../rules/family/translations.js";
import type { RemovalPolicy } from "../../rules/removal/policy.js";
import { SkillcorpusError } from "../../support/errors.js";
import { moveIntoPlace } from "../../support/files.js";
import type { RunOptions } from "../../support/progress.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Cache } from "../database/state/cache.js";
import type { Run } from "../database/state/run.js";
import type { Classifier } from "../decide/classifier.js";
import type { DecisionWriter } from "../decide/decision-writer.js";
import type { Kinship } from "../families/kinship.js";
import type { Grouping } from "../group/group.js";
import type { Selected } from "../select/select.js";
import type { Settings } from "../settings.js";
import type { Open } from "../sources/plan.js";
import { coverageOf, type Source, type Texts } from "../sources/source.js";
import { repeatsBase } from "../unchanged.js";
import { auditCorrections, earlierSkills, requireIncluded, warnOfIdleRequests } from "./audit.js";
import { writeCopies } from "./copies.js";
import { StatedCounts } from "./counts.js";
import { chooseEntries } from "./entry.js";
import { manifestOf } from "./manifest.js";
import { candidateLines } from "./outcomes.js";
import { whyEmpty } from "./why-empty.js";

/** What the earlier stages have found. */
interface Outcome {
  selected: Selected;
  deadPins: Entry[];
  missing: Manifest["missing"];
  policy: RemovalPolicy;
  createdAt: string;
}

interface PublishDeps extends RunOptions {
  cache: Cache;
  run: Run;
  sources: Source[];
  open: Open;
  texts: Texts;
  grouping: Grouping;
  kinship: Kinship;
  classifier: Classifier;
  writer: DecisionWriter;
}

/** Writes the version into a scratch folder and then moves it into place, so that it appears whole or not at all. */
export async function publish(
  db: RunDb,
  outcome: Outcome,
  settings: Settings,
  deps: PublishDeps,
): Promise<Version & { isUnchanged?: true }> {
  const { selected, policy } = outcome;
  const { classifier, grouping, run, signal, onProgress } = deps;
  const corrections = await auditCorrections(db, classifier, {
    onProgress,
    earlier: () => earlierSkills(settings, deps.cache),
  });
  requireIncluded(db, selected, classifier);
  warnOfIdleRequests(db, policy, deps);
  const draft = join(deps.cache.scratch, "version");
  const chosen = chooseEntries(db, selected, settings, deps);
  const picked = withTranslations(chosen.map(({ entry }) => withoutDroppedSource(entry, policy)));
  const counts = await StatedCounts.open(settings.base, picked);
  const funnel = await writeCandidates(draft, counts.count(candidateLines(db, selected, settings, deps)), settings);
  // The published method knows no groups, so there no candidate names an entry.
  const entries =
    settings.profile === "default"
      ? picked.map((entry) => ({ ...entry, copies: counts.copies.count(entry.id) }))
      : picked;
  const deadPins = outcome.deadPins.filter((entry) => !policy.drops(entry)).map(({ id }) => id);
  const manifest = manifestOf(settings, {
    ...coverageOf(deps.sources, settings),
    createdAt: outcome.createdAt,
    deadPins: deadPins.sort(),
    heads: deps.sources.find(({ heads }) => heads)?.heads?.(),
    funnel: funnel.rows(entries),
    removed: db.population.hidden("removed"),
    unseen: db.population.hidden("gone"),
    missing: outcome.missing,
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

  if (settings.ifChanged && settings.base && (await repeatsBase(manifest, settings.base, policy))) {
    run.finish();
    return { ...settings.base, isUnchanged: true };
  }

  await writeCopies(draft, chosen, { open: deps.open, base: settings.base, signal, onProgress });
  const fingerprints = entries.map(({ id, blob }) => ({
    id,
    minhash: toMinhash(grouping.fingerprintOf(blob)),
    outline: grouping.outlineOf(blob),
  }));
  await writeVersionFiles(draft, { manifest, fingerprints, removals: policy.toList() });
  signal?.throwIfAborted();
  const folder = join(settings.dir, settings.name);
  await rememberLocalRemotes(settings.dir, entries);
  await rememberSources(settings.dir, settings.name, settings.given);
  await moveIntoPlace(draft, folder);
  run.finish();
  return readVersion(folder);
}
