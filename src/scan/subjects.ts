import { type LocateOptions, locatePackages } from "../corpus/fetch/locate.js";
import { registerResults } from "../corpus/remove/results-registry.js";
import type { Entry } from "../format/schema.js";
import type { Version } from "../format/version.js";
import { UsageError } from "../support/errors.js";
import { toJson, writeAtomically } from "../support/files.js";
import type { ResultsFolder } from "./results/folder.js";
import { purgeScans } from "./results/purge.js";
import { isFolderName } from "./runner.js";
import { makeSamples, SAMPLE_SET } from "./samples/built-in.js";
import { readCustomSamples } from "./samples/custom.js";
import { readLabelledSamples } from "./samples/labelled.js";
import { plantAttacks } from "./samples/planted.js";
import { type Scannable, scannable } from "./samples/scannable.js";

export interface SampleOptions {
  /** False leaves the built-in attacks out, planted ones too. */
  samples?: boolean | undefined;
  /** A folder of the curator's own attack samples, or of the skills that `labels` names. */
  samplesFrom?: string | undefined;
  /** A table of `id`, `skill_path` and `judgment`. */
  labels?: string | undefined;
  /** Into how many entries of its language each attack is put. */
  plant?: number | undefined;
  seed?: number | undefined;
}

export async function samplesFor(
  { manifest }: Version,
  { samples = true, samplesFrom, labels }: SampleOptions,
): Promise<Scannable[]> {
  const builtIn = samples ? makeSamples(manifest.settings.languages).map(scannable) : [];
  if (samplesFrom === undefined) {
    if (labels !== undefined)
      throw new UsageError("--labels needs --samples-from, the folder that its paths lead into.");
    return builtIn;
  }
  const own =
    labels === undefined
      ? (await readCustomSamples(samplesFrom)).map(scannable)
      : await readLabelledSamples(samplesFrom, labels);
  return [...builtIn, ...own];
}

/** What a skill's folder is called in its repository, if an engine can be given that name. */
export function folderNameOf({ id, repository, path }: Pick<Entry, "id" | "repository" | "path">): string {
  const own = `${repository}/${path}`.split("/").at(-2) ?? "";
  return isFolderName(own) ? own : id;
}

/**
 * Finds or fetches every package, and records what this scan is about for `report`.
 * `kept` also has the ids of samples that this scan leaves out and an earlier one had.
 */
export async function collectSubjects(
  version: Version,
  samples: Scannable[],
  folder: ResultsFolder,
  options: LocateOptions & SampleOptions,
): Promise<{ subjects: Scannable[]; kept: Set<string> }> {
  const { about, name, revision, settings, entries } = version.manifest;
  const { read, unfetched, removed } = await locatePackages(version, folder.packages, options);
  await registerResults(version.folder, folder.root);
  await purgeScans(folder, removed);
  const legitimate = entries
    .filter(({ id }) => !removed.has(id))
    .map((entry): Scannable => {
      const { id, name, language, repository, digest, packageBytes, files, codeFiles } = entry;
      const subject = { id, name, language, pattern: null, repository, digest, packageBytes, files, codeFiles };
      return {
        ...subject,
        unfetched: unfetched.get(id) ?? null,
        folderName: folderNameOf(entry),
        read: () => read(id),
      };
    });
  const { plant = options.samples === false ? 0 : 1, seed = 0 } = options;
  const subjects = [...legitimate, ...samples, ...plantAttacks(legitimate, plant, seed)];
  const ids = new Set(subjects.map(({ id }) => id));
  const earlier = options.samples === false ? await folder.readSubjects() : null;
  const spared =
    earlier?.subjects.filter(({ id, pattern, host }) => pattern && !ids.has(id) && (!host || ids.has(host))) ?? [];
  const listed = [...subjects.map(({ folderName, read, ...subject }) => subject), ...spared];
  const corpus = { title: about.title, name, revision, languages: settings.languages };
  const sampleSet = spared.length > 0 ? earlier?.sampleSet : SAMPLE_SET;
  await writeAtomically(folder.subjectsPath, toJson({ version: 1, corpus, sampleSet, subjects: listed }));
  return { subjects, kept: new Set(listed.map(({ id }) => id)) };
}
