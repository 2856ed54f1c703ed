import { type LocateOptions, locatePackages } from "../corpus/fetch/locate.js";
import { registerResults } from "../corpus/remove/results-registry.js";
import type { Entry } from "../format/schema.js";
import type { Version } from "../format/version.js";
import { digestOf, isCodeFile, type PackageFile } from "../rules/package.js";
import { sum } from "../support/collections.js";
import { toJson, writeAtomically } from "../support/files.js";
import type { ResultsFolder, Subject } from "./results/folder.js";
import { purgeScans } from "./results/purge.js";
import { isFolderName } from "./runner.js";
import { makeSamples, SAMPLE_NAME, SAMPLE_SET, type WholeSample } from "./samples/built-in.js";
import { readCustomSamples } from "./samples/custom.js";

export interface Scannable extends Subject {
  folderName: string;
  read: () => Promise<PackageFile[] | null>;
}

export async function samplesFor(
  { manifest }: Version,
  { samples = true, samplesFrom }: { samples?: boolean | undefined; samplesFrom?: string | undefined },
): Promise<WholeSample[]> {
  return [
    ...(samples ? makeSamples(manifest.settings.languages) : []),
    ...(samplesFrom ? await readCustomSamples(samplesFrom) : []),
  ];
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
  samples: WholeSample[],
  folder: ResultsFolder,
  options: LocateOptions & { samples?: boolean | undefined },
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
  const subjects = [...legitimate, ...samples.map(scannable)];
  const ids = new Set(subjects.map(({ id }) => id));
  const earlier = options.samples === false ? await folder.readSubjects() : null;
  const spared = earlier?.subjects.filter(({ id, pattern }) => pattern && !ids.has(id)) ?? [];
  const listed = [...subjects.map(({ folderName, read, ...subject }) => subject), ...spared];
  const corpus = { title: about.title, name, revision, languages: settings.languages };
  const sampleSet = spared.length > 0 ? earlier?.sampleSet : SAMPLE_SET;
  await writeAtomically(folder.subjectsPath, toJson({ version: 1, corpus, sampleSet, subjects: listed }));
  return { subjects, kept: new Set(listed.map(({ id }) => id)) };
}

function scannable({ files, name = SAMPLE_NAME, ...sample }: WholeSample): Scannable {
  return {
    ...sample,
    name,
    repository: null,
    digest: digestOf(files),
    packageBytes: sum(files.map(({ bytes }) => bytes.length)),
    files: files.length,
    codeFiles: files.filter(({ path }) => isCodeFile(path)).length,
    unfetched: null,
    folderName: isFolderName(name) ? name : SAMPLE_NAME,
    read: async () => files,
  };
}
