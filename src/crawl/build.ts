import { existsSync } from "node:fs";
import { join } from "node:path";
import { readDecisionsLock, writeDecisionsLock } from "../format/decisions-lock.js";
import { finishRevisions } from "../format/revision.js";
import { loadRules, type Rules } from "../format/settings/rules.js";
import { DEFAULT_DIR, listVersions, type Version } from "../format/version.js";
import { LicenseResolver } from "../rules/license/resolve.js";
import { NO_KIN } from "../rules/select/selection.js";
import { SkillcorpusError } from "../support/errors.js";
import { keepBase, requireSoundBase, textsOfBase } from "./base.js";
import { Classifier } from "./decide/classifier.js";
import { decideAll } from "./decide/decision-writer.js";
import { EarlierTexts } from "./decide/earlier-texts.js";
import { bindCorrections, followDecisions } from "./decide/follow.js";
import { releaseOthersTexts } from "./decide/release.js";
import { discover } from "./discover.js";
import { Derivations } from "./families/derivations.js";
import { findFamilies } from "./families/find.js";
import { olderOutlineReader } from "./families/older-versions.js";
import { Upstreams } from "./families/upstreams.js";
import { groupAll } from "./group/group.js";
import { measureTheRest } from "./measure/measure.js";
import { RepositoryPinner } from "./pin/repository.js";
import { pinWaves } from "./pin/wave.js";
import { buildTime } from "./publish/manifest.js";
import { publish } from "./publish/publish.js";
import { refreshBase } from "./refresh.js";
import { skillReader } from "./select/contained-duplicates.js";
import { selectMatched } from "./select/matched.js";
import { selectInWaves } from "./select/select.js";
import { type BuildOptions, hasNewReferences, nextFreeName, resolveSettings, type Settings } from "./settings.js";
import { isUnchanged } from "./unchanged.js";
import { type Workspace, withWorkspace } from "./workspace.js";

/** Builds one version of a corpus. After a failure or an abort, the same call goes on from where it stopped. */
export async function build(options: BuildOptions = {}): Promise<Version & { isUnchanged?: true }> {
  const { env = process.env } = options;
  await finishRevisions(options.dir ?? DEFAULT_DIR);
  const settings = await resolveSettings(options);
  const rules = loadRules(settings);
  if (options.ifChanged && settings.base && (await isUnchanged(settings.base, settings, options)))
    return { ...settings.base, isUnchanged: true };
  // These two checks fail before any work is done. The name is checked again once the corpus is locked.
  requireFreeName(settings);
  buildTime(env);
  return withWorkspace({ settings, rules, willPin: true }, options, (workspace) => {
    requireFreeName(settings);
    return runStages(settings, rules, workspace, env);
  });
}

async function runStages(
  settings: Settings,
  { license, measure }: Rules,
  { cache, run, db, removals, measurer: texts, missing, sources, open, watch }: Workspace,
  env: NodeJS.ProcessEnv,
): Promise<Version & { isUnchanged?: true }> {
  const { base, limits } = settings;
  const classifier = new Classifier({ settings, license, removals });
  const examining = { texts, classifier, licenses: new LicenseResolver(license), license, measure, limits, removals };
  const pinner = new RepositoryPinner({ ...examining, open, run, cache, missing });
  if (base) await requireSoundBase(base);
  const { corrections } = classifier;
  const lock = await readDecisionsLock(settings.dir);
  const following = {
    blobs: cache.blobs,
    versions: corrections.all.length + removals.policy.requests.length > 0 ? await listVersions(settings.dir) : [],
  };
  await bindCorrections(corrections, lock.bindings, following);

  await discover(db, sources);
  const follow = async (): Promise<void> => {
    await measureTheRest(db, sources, { ...watch, texts, removals });
    await followDecisions(db, { ...following, removals, corrections, texts, open, limits });
  };
  // An entry that is kept at its old pin hides what lies at its path now, so moves are sought before that as well.
  if (base && !settings.refresh && following.versions.length > 0) await follow();
  const baseDeps = { ...watch, sources, open, cache, removals, missing, classifier };
  const refreshed = base && settings.refresh ? await refreshBase(db, base, { ...baseDeps, texts, limits }) : undefined;
  const keptAtPin = refreshed?.unasked ?? base?.manifest.entries ?? [];
  const keeping = { ...baseDeps, pinner, hasNewReferences: hasNewReferences(settings) };
  const deadPins = [...(refreshed?.gone ?? []), ...(base ? await keepBase(db, base, keptAtPin, keeping) : [])];
  await follow();
  const remembered = lock.earlierTexts.map(
    ({ blob, fingerprint }) => [blob, { fingerprint, outline: undefined }] as const,
  );
  const baseTexts = new Map([...remembered, ...(await textsOfBase(base))]);
  const grouping = await groupAll(db, {
    ...watch,
    texts,
    removals,
    baseTexts,
    remembered: remembered.map(([blob]) => blob),
  });
  const writer = await decideAll(db, { ...watch, grouping, classifier, removals, ranking: settings });

  const pinWave = pinWaves(db, { ...watch, pinner, sources, writer, missing });
  const released = await releaseOthersTexts(db, {
    ...watch,
    blobs: cache.blobs,
    removals,
    grouping,
    classifier,
    writer,
  });
  await pinWave([...db.repositories.readBySource(), ...released], new Set());
  const olderOutlines = olderOutlineReader(db, open, limits);
  const kinship = await findFamilies(db, {
    ...watch,
    grouping,
    classifier,
    base,
    olderOutlines,
    profile: settings.profile,
  });
  const derivations = new Derivations(db, { kinship, grouping, classifier, writer });
  derivations.weighAll();
  const memory = new EarlierTexts(db, lock.earlierTexts, { grouping, classifier, writer, derivations });
  memory.apply();
  const upstreams = new Upstreams(db, { derivations, classifier, writer, pinner, pinWave, missing });
  const readText = skillReader(db, { blobs: cache.blobs, open, limits });
  const select = settings.match ? selectMatched : selectInWaves;
  const selected = await select(db, settings, {
    classifier,
    writer,
    pinWave,
    readText,
    kin: settings.profile === "default" ? derivations : NO_KIN,
    settleUpstreams: (taken) => upstreams.settle(taken),
    onContained: (from, to) => kinship.families.join({ from, to, score: 1, evidence: ["contains"] }),
  });

  await removals.save();
  const earlierTexts = memory.toKeep(selected.findings.keys());
  await writeDecisionsLock(settings.dir, { bindings: corrections.bindings, earlierTexts });
  const found = { selected, deadPins, missing: missing.items, policy: removals.policy, createdAt: buildTime(env) };
  return publish(db, found, settings, {
    ...watch,
    cache,
    run,
    sources,
    open,
    texts,
    grouping,
    kinship,
    classifier,
    writer,
  });
}

function requireFreeName({ dir, name }: Settings): void {
  if (!existsSync(join(dir, name))) return;
  throw new SkillcorpusError(
    `${join(dir, name)} already exists, and a version never changes. Choose another name, as in --name ${nextFreeName(dir)}.`,
  );
}
