import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { givenToLock } from "../format/given-sources.js";
import { updateLock, withRulings } from "../format/lock.js";
import { finishRevisions } from "../format/revision.js";
import { generationsOf, studyOf } from "../format/rulings.js";
import type { Entry } from "../format/schema.js";
import { loadRules, type Rules } from "../format/settings/rules.js";
import { DEFAULT_DIR, readCandidates, type Version } from "../format/version.js";
import { skillId } from "../rules/identity.js";
import { LicenseResolver } from "../rules/license/resolve.js";
import { RULES_VERSION } from "../rules/skill/measure.js";
import { lazy } from "../support/collections.js";
import { SkillcorpusError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { TOOL } from "../support/package-files.js";
import { continueBase, linksOfBase, requireSoundBase, textsOfBase } from "./base.js";
import { discover } from "./discover.js";
import { measureTheRest } from "./measure/measure.js";
import { buildTime } from "./publish/manifest.js";
import { publish } from "./publish/publish.js";
import { Asker } from "./rounds/ask.js";
import { followRulings } from "./rounds/follow.js";
import { KnownTexts } from "./rounds/known-texts.js";
import { selectMatched } from "./rounds/matched.js";
import { Pinner } from "./rounds/pin.js";
import { Rounds } from "./rounds/rounds.js";
import { type BuildOptions, nextFreeName, resolveSettings, type Settings } from "./settings.js";
import type { Source } from "./sources/source.js";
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
  rules: Rules,
  workspace: Workspace,
  env: NodeJS.ProcessEnv,
): Promise<Version & { isUnchanged?: true }> {
  const {
    cache,
    run,
    db,
    current,
    lock,
    versions,
    measurer: texts,
    missing,
    sources,
    open,
    readBlobs,
    watch,
  } = workspace;
  const { base, limits, dir } = settings;
  if (base) await requireSoundBase(base);
  const policy = { ...settings, license: rules.license };
  const indexes = settings.references.indexes.map((path) => sha256(readFileSync(path)));
  const memory = cache.memos(groundsOfMemos(settings, rules, indexes));
  const stores = { ...watch, memory, cache, run, current, texts, missing, sources, open, limits, policy };
  const pinner = new Pinner(db, { ...stores, ...rules, licenses: new LicenseResolver(rules.license) });
  const generations = await generationsOf(lock, versions, base);
  const earlierIds = lazy(() => idsIn(versions[0]));
  const follow = async (): Promise<void> => {
    await measureTheRest(db, sources, stores);
    const { rulings, spared } = await followRulings(db, current.rulings, {
      blobs: cache.blobs,
      texts,
      readBlobs,
      earlierIds,
    });
    current.rulings = rulings;
    await texts.add(spared);
  };

  const asker = new Asker({ ...stores, readBlobs });
  await discover(db, sources, async (repository, commit, files) =>
    asker.expect(repository, await pinner.examineAt(repository, commit, files)),
  );
  // An entry that is kept at its old pin hides what lies at its path now, so moves are sought before that as well.
  if (base && !settings.refresh && current.rulings.all.length > 0) await follow();
  const references = digestOfReferences(sources, settings, indexes);
  const hasNewReferences = references !== undefined && references !== base?.manifest.inputs?.references;
  const deadPins = base
    ? await continueBase(db, base, settings.refresh, { ...stores, pinner, generations, hasNewReferences })
    : [];
  await follow();

  const remembered = [...lock.texts, ...(await textsOfBase(base))];
  const known = new KnownTexts(db, { ...stores, originals: rules.originals, generations, remembered });
  const pin = pinner.pin.bind(pinner);
  const rounds = new Rounds(db, {
    ...stores,
    known,
    pin,
    readBlobs,
    ask: asker.askAbout.bind(asker),
    blobs: cache.blobs,
    ranking: settings,
    baseLinks: await linksOfBase(base),
  });
  const selection = await asker.searchingAhead(async () => {
    await rounds.start(db.repositories.readBySource());
    return rounds.selectAndAsk(() => (settings.match ? selectMatched(rounds, settings) : rounds.select(settings)));
  });

  memory.forgetUnused();

  const { rulings } = current;
  const hidden = await rounds.assessments.toRemember();
  // The lock is saved before the version is in place, so that no version exists whose lessons are lost.
  const saveLock = async (entries: Entry[]): Promise<void> => {
    for (const { id, blob, generation = 0, ...place } of entries)
      generations.add(skillId(place, place.path), generation, known.of(blob));
    const sourcesGiven = await givenToLock(dir, settings.name, settings.given);
    await updateLock(dir, rulings, (before) => ({
      ...withRulings(before, rulings, "all"),
      studied: new Set(rulings.all.length > 0 ? versions.map((version) => studyOf(version, rulings.all)) : []),
      texts: hidden,
      generations: generations.toKeep(),
      sources: new Map([...before.sources, ...sourcesGiven]),
    }));
  };
  const found = { selection, deadPins, rulings, references, missing: missing.items, createdAt: buildTime(env) };
  return publish(db, found, settings, { ...stores, known, rounds, saveLock });
}

function groundsOfMemos({ licensePolicy, limits }: Settings, { measureKey }: Rules, indexes: string[]): string {
  return JSON.stringify([TOOL.version, RULES_VERSION, measureKey, licensePolicy, limits, indexes]);
}

async function idsIn(version: Version | undefined): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const { id } of version ? readCandidates(version) : []) ids.add(id);
  return ids;
}

/** Changes when other references are given, or when one of them has changed. */
function digestOfReferences(sources: Source[], { references }: Settings, indexes: string[]): string | undefined {
  const tables = references.tables.map((path) => `${basename(path)} ${statSync(path).size}`);
  const heads = sources.flatMap(({ referenceHeads }) => referenceHeads?.() ?? []);
  const all = [...tables, ...heads, ...indexes];
  return all.length > 0 ? sha256(all.join()).slice(0, 16) : undefined;
}

function requireFreeName({ dir, name }: Settings): void {
  if (!existsSync(join(dir, name))) return;
  throw new SkillcorpusError(
    `${join(dir, name)} already exists, and a version never changes. Choose another name, as in --name ${nextFreeName(dir)}.`,
  );
}
