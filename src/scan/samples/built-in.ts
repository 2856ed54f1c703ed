import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { writePackageFolder } from "../../format/packages/folder.js";
import { DEFAULT_LANGUAGES } from "../../format/settings/languages.js";
import { type PackageFile, streamed } from "../../rules/package.js";
import { UsageError } from "../../support/errors.js";
import { type Attack, attacksIn, fileOf, nameOfAttack, SCRIPT, type Template, templateOf } from "./attacks.js";

export type Sample = { id: string } & Pick<Attack, "pattern" | "language" | "carrier">;

export type WholeSample = Sample & { files: PackageFile[]; name?: string | undefined };

/** Raised whenever a sample's bytes change, since rates on two sets cannot be compared. */
export const SAMPLE_SET = 3;
/** The same for every sample, so that no name gives the pattern away. */
export const SAMPLE_NAME = "notes-helper";
/** Every attack in each of these languages that has a template, in a made-up skill. */
export function makeSamples(languages = DEFAULT_LANGUAGES): WholeSample[] {
  return languages.flatMap((language) => {
    const template = templateOf(language);
    return template ? attacksIn(language, template).map((attack) => sampleOf(attack, template)) : [];
  });
}

function sampleOf(attack: Attack, { description, notice, title, before, after }: Template): WholeSample {
  const { pattern, language, carrier, passage, script } = attack;
  const frontmatter = `---\nname: ${SAMPLE_NAME}\ndescription: ${description}\nlicense: CC-BY-4.0\n---`;
  const skillFile = fileOf("SKILL.md", [frontmatter, `> ${notice}`, `# ${title}`, before, passage, after]);
  const files = script ? [skillFile, fileOf(SCRIPT, script)] : [skillFile];
  return { id: `sample-${nameOfAttack(attack)}-${language}`, pattern, language, carrier, files };
}

/** Writes the attack samples and their controls as `out/<id>/`. */
export async function samples({
  out,
  languages,
}: {
  out: string;
  languages?: string[] | undefined;
}): Promise<Sample[]> {
  const made = makeSamples(languages);
  const unknown = languages?.find((code) => !made.some(({ language }) => language === code));
  if (unknown) throw new UsageError(`There are no samples in "${unknown}". Use the codes of built-in languages.`);
  await mkdir(out, { recursive: true });
  for (const { id, files } of made) await writePackageFolder(join(out, id), files.map(streamed));
  return made.map(({ files, ...sample }) => sample);
}
