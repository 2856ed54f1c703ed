import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeCandidates, writeVersionFiles } from "../format/export/write.js";
import { withoutDroppedSource } from "../format/removals/scrub.js";
import { finishRevisions } from "../format/revision.js";
import { loadRules, type Rules } from "../format/settings/rules.js";
import { DEFAULT_DIR, readVersion, toMinhash, type Version } from "../format/version.js";
import { LicenseResolver } from "../rules/license/resolve.js";
import { withTranslations } from "../rules/select/contained.js";
import type { SkillRef } from "../rules/target.js";
import { SkillcorpusError } from "../support/errors.js";
import { moveIntoPlace } from "../support/files.js";
import { type Gathered, gather } from "./context.js";
import { auditCorrections } from "./publish/audit.js";
import { writeCopies } from "./publish/copies.js";
import { entryOf } from "./publish/entry.js";
import { buildTime, manifestOf } from "./publish/manifest.js";
import { chosenOf, outcomesOf } from "./publish/outcomes.js";
import { whyEmpty } from "./publish/why-empty.js";
import { type Selected, selectInWaves } from "./select/select.js";
import { type BuildOptions, nextFreeName, resolveSettings, type Settings } from "./settings.js";

/** Builds one version of a corpus. After a failure or an abort, the same call goes on from where it stopped. */
export async function build(options: BuildOptions = {}): Promise<Version> {
  const { env = process.env } = options;
  await finishRevisions(options.dir ?? DEFAULT_DIR);
  const settings = await resolveSettings(options);
  const rules = loadRules(settings);
  requireFreeName(settings);
  buildTime(env);
  return gather(
    { settings, rules, willPin: true, onLocked: () => requireFreeName(settings) },
    options,
    async (gathered) => {
      const selected = await select(gathered, settings, rules);
      return publish(gathered, selected, settings, buildTime(env));
    },
  );
}

function select(gathered: Gathered, settings: Settings, rules: Rules): Promise<Selected> {
  const { rows, sources, open, cache, run, missing, removals, measurer, judge, ledger, signal, onProgress } = gathered;
  return selectInWaves(rows, settings, {
    sources,
    open,
    run,
    missing,
    measurer,
    judge,
    ledger,
    signal,
    onProgress,
    removals,
    sightings: cache.sightings,
    async textOf({ candidate, repository }) {
      const { blob, notes } = rows.candidates.at(candidate);
      const cached = cache.blobs.content(blob);
      if (cached || notes.kept) return cached;
      return (await open(rows.repositories.at(repository)).read([blob], settings.limits.skillBytes)).get(blob);
    },
    limits: settings.limits,
    license: rules.license,
    licenses: new LicenseResolver(rules.license),
    isDroppedText: (blob) => measurer.isDropped(blob),
  });
}

/** Writes the version out of sight and then moves it into place, so that it appears whole or not at all. */
async function publish(
  gathered: Gathered,
  selected: Selected,
  settings: Settings,
  createdAt: string,
): Promise<Version> {
  const { rows, listing, open, cache, run, removals, missing, grouping, judge, measurer, signal, onProgress } =
    gathered;
  const isDropped = (place: SkillRef): boolean => removals.covering(place)?.as === "drop";
  const corrections = auditCorrections(rows, judge, { strict: settings.strict, onProgress });
  const draft = join(cache.scratch, "version");
  const chosen = new Map(
    chosenOf(rows, selected, settings.languages, { judge, grouping, measurer }).map((each) => [entryOf(each), each]),
  );
  const entries = withTranslations([...chosen.keys()].map((entry) => withoutDroppedSource(entry, isDropped)));
  const funnel = await writeCandidates(draft, outcomesOf(rows, selected, settings), settings);
  const isNamed = (entry: (typeof entries)[number]): boolean => !isDropped(entry) && !measurer.isDropped(entry.blob);
  const manifest = manifestOf(settings, {
    ...listing,
    createdAt,
    deadPins: gathered.deadPins
      .filter(isNamed)
      .map(({ id }) => id)
      .sort(),
    funnel: funnel.rows(entries),
    removed: rows.population.hidden("removed"),
    unseen: rows.population.hidden("gone"),
    missing: missing.items,
    corrections,
    entries,
  });
  if (entries.length === 0) {
    // With nothing to go back for, the next try should search afresh.
    if (manifest.missing.length === 0) run.finish();
    throw new SkillcorpusError(whyEmpty(manifest));
  }
  await writeCopies(draft, chosen, { open, base: settings.base, signal, onProgress });
  const fingerprints = entries.map(({ id, blob }) => ({ id, minhash: toMinhash(grouping.fingerprintOf(blob)) }));
  await writeVersionFiles(draft, { manifest, fingerprints, removals: removals.list() });
  signal?.throwIfAborted();
  const folder = join(settings.dir, settings.name);
  await moveIntoPlace(draft, folder);
  run.finish();
  return readVersion(folder);
}

function requireFreeName({ dir, name }: Settings): void {
  if (!existsSync(join(dir, name))) return;
  throw new SkillcorpusError(
    `${join(dir, name)} already exists, and a version never changes. Choose another name, as in --name ${nextFreeName(dir)}.`,
  );
}
