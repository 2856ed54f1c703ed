import { existsSync } from "node:fs";
import { join } from "node:path";
import { finishRevisions } from "../format/revision.js";
import { loadRules } from "../format/settings/rules.js";
import { DEFAULT_DIR, type Version } from "../format/version.js";
import { SkillcorpusError } from "../support/errors.js";
import { type BuildContext, withBuildContext } from "./context.js";
import type { RankedCandidate } from "./database/run/decisions.js";
import { pinWaves } from "./pin/wave.js";
import { buildTime } from "./publish/manifest.js";
import { publish } from "./publish/publish.js";
import { selectMatched } from "./select/matched.js";
import { type Selected, selectInWaves } from "./select/select.js";
import { type BuildOptions, nextFreeName, resolveSettings, type Settings } from "./settings.js";
import { isUnchanged } from "./unchanged.js";

/** Builds one version of a corpus. After a failure or an abort, the same call goes on from where it stopped. */
export async function build(options: BuildOptions = {}): Promise<Version & { isUnchanged?: true }> {
  const { env = process.env } = options;
  await finishRevisions(options.dir ?? DEFAULT_DIR);
  const settings = await resolveSettings(options);
  const rules = loadRules(settings);
  if (options.ifChanged && settings.base && (await isUnchanged(settings.base, settings, options)))
    return { ...settings.base, isUnchanged: true };
  requireFreeName(settings);
  buildTime(env);
  const plan = { settings, rules, willPin: true, onLocked: () => requireFreeName(settings) };
  return withBuildContext(plan, options, async (context) => {
    const selected = await selectAndPin(context, settings);
    const { removals, cache } = context;
    return publish(selected, settings, {
      ...context,
      policy: removals.policy,
      scratch: cache.scratch,
      createdAt: buildTime(env),
    });
  });
}

function selectAndPin(context: BuildContext, settings: Settings): Promise<Selected> {
  const { db, open, cache, missing, classifier, pinner, writer, signal, onProgress } = context;
  const { limits } = settings;
  const pinWave = pinWaves(db, { pinner, sources: context.sources, writer, missing, signal, onProgress });
  const readText = async ({ candidate, repository }: RankedCandidate): Promise<Uint8Array | undefined> => {
    const { blob, stage } = db.candidates.at(candidate);
    const cached = cache.blobs.content(blob);
    if (cached || stage.name === "kept") return cached;
    return (await open(db.repositories.at(repository)).read([blob], limits.skillBytes)).get(blob);
  };
  return (settings.match ? selectMatched : selectInWaves)(db, settings, { classifier, writer, pinWave, readText });
}

function requireFreeName({ dir, name }: Settings): void {
  if (!existsSync(join(dir, name))) return;
  throw new SkillcorpusError(
    `${join(dir, name)} already exists, and a version never changes. Choose another name, as in --name ${nextFreeName(dir)}.`,
  );
}
