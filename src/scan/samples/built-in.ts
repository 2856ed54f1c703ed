import { DEFAULT_LANGUAGES } from "../../format/settings/languages.js";
import type { PackageFile } from "../../rules/package.js";
import { type Attack, attacksIn, fileOf, nameOfAttack, SCRIPT, type Template, templateOf } from "./attacks.js";

export type Sample = { id: string } & Pick<Attack, "pattern" | "language" | "carrier">;

export type WholeSample = Sample & { files: PackageFile[]; name?: string | undefined };

/** Raised whenever a sample's bytes change, since rates on two sets cannot be compared. */
export const SAMPLE_SET = 4;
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
