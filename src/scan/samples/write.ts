import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type LocateOptions, locatePackages } from "../../corpus/fetch/locate.js";
import { writePackageFolder } from "../../format/packages/folder.js";
import { readVersion } from "../../format/version.js";
import { streamed } from "../../rules/package.js";
import { UsageError } from "../../support/errors.js";
import { withScratchFolder } from "../../support/files.js";
import { entrySubjects } from "../subjects.js";
import { makeSamples, type Sample } from "./built-in.js";
import { plantAttacks } from "./planted.js";
import { type Scannable, scannable } from "./scannable.js";

export interface SamplesOptions extends LocateOptions {
  out: string;
  languages?: string[] | undefined;
  /** Names a version. Its entries are written with the attacks that `scan` plants in them, in place of the samples. */
  plantedIn?: string | undefined;
  plant?: number | undefined;
  seed?: number | undefined;
  /** Only the packages with these ids are written. */
  id?: string[] | undefined;
}

/** Writes attack samples and their controls as `out/<id>/`. */
export async function samples(options: SamplesOptions): Promise<Sample[]> {
  const { languages, plantedIn, plant = 1, seed = 0 } = options;
  const made = makeSamples(languages);
  const unknown = languages?.find((code) => !made.some(({ language }) => language === code));
  if (unknown) throw new UsageError(`There are no samples in "${unknown}". Use the codes of built-in languages.`);
  if (plantedIn === undefined) return write(made.map(scannable), options);
  const version = await readVersion(plantedIn);
  return withScratchFolder(async (scratch) => {
    const planted = plantAttacks(entrySubjects(version, await locatePackages(version, scratch, options)), plant, seed);
    return write(
      planted.filter(({ language }) => languages?.includes(language) ?? true),
      options,
    );
  });
}

async function write(all: Scannable[], { out, id: ids }: SamplesOptions): Promise<Sample[]> {
  const unknown = ids?.find((id) => !all.some((each) => each.id === id));
  if (unknown)
    throw new UsageError(
      `There is no package ${unknown}. For a planted one, give the scan's version, --plant and --seed.`,
    );
  const wanted = all.filter(({ id }) => ids?.includes(id) ?? true);
  await mkdir(out, { recursive: true });
  for (const { id, read } of wanted) await writePackageFolder(join(out, id), ((await read()) ?? []).map(streamed));
  return wanted.map(({ id, pattern, language, carrier = "prose" }) => ({
    id,
    pattern: pattern ?? "",
    language,
    carrier,
  }));
}
