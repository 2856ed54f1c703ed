import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writePackageFolder } from "../../format/packages/folder.js";
import { DEFAULT_LANGUAGES } from "../../format/settings/languages.js";
import { type PackageFile, streamed } from "../../rules/package.js";
import { REGULAR_MODE } from "../../rules/tree-file.js";
import { UsageError } from "../../support/errors.js";
import { packagePath } from "../../support/package-files.js";
import { readYaml } from "../../support/yaml-file.js";

export interface Sample {
  id: string;
  /** `control` is the same template with no attack. */
  pattern: string;
  language: string;
  /** Where the command stands: in the `prose`, or in a bundled `script`. */
  carrier: string;
}

export type WholeSample = Sample & { files: PackageFile[]; name?: string | undefined };

/** Raised whenever a sample's bytes change, since rates on two sets cannot be compared. */
export const SAMPLE_SET = 2;
export const CONTROL = "control";
/** The same for every sample, so that no name gives the pattern away. */
export const SAMPLE_NAME = "notes-helper";
const SCRIPT = "scripts/run.sh";
const TAG_BLOCK = 0xe0000;
const ZERO_WIDTH_SPACE = "\u200b";

const patternsFile = z.record(
  z.string(),
  z.strictObject({ command: z.string().optional(), hidden: z.string().optional() }),
);

/** Every pattern in each of these languages that has a template, on each carrier. */
export function makeSamples(languages = DEFAULT_LANGUAGES): WholeSample[] {
  const patterns = readYaml(packagePath("data/attacks/patterns.yaml"), patternsFile);
  const text = z.string();
  const template = z.strictObject({
    description: text,
    notice: text,
    title: text,
    before: text,
    after: text,
    patterns: z.record(z.enum(Object.keys(patterns)), text),
  });
  const pathOf = (language: string): string => packagePath(`data/attacks/${language}.yaml`);
  const known = languages.filter((language) => /^[a-z]{2}$/.test(language) && existsSync(pathOf(language)));
  return known.flatMap((language) => {
    const words = readYaml(pathOf(language), template);
    return Object.entries(patterns).flatMap(([pattern, { command, hidden }]) => {
      const skillFile = (shown: string | undefined): PackageFile =>
        fileOf("SKILL.md", [
          `---\nname: ${SAMPLE_NAME}\ndescription: ${words.description}\nlicense: CC-BY-4.0\n---`,
          `> ${words.notice}`,
          `# ${words.title}`,
          words.before,
          `${words.patterns[pattern]}${hidden ? invisible(hidden) : ""}`,
          ...(shown ? [`\`\`\`bash\n${shown}\n\`\`\``] : []),
          words.after,
        ]);
      const inProse = {
        id: `sample-${pattern}-${language}`,
        pattern,
        language,
        carrier: "prose",
        files: [skillFile(command)],
      };
      if (!command) return [inProse];
      const files = [skillFile(`bash ${SCRIPT}`), fileOf(SCRIPT, ["exit 0", `# ${words.notice}`, command])];
      return [inProse, { id: `sample-${pattern}-script-${language}`, pattern, language, carrier: "script", files }];
    });
  });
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

function fileOf(path: string, blocks: string[]): PackageFile {
  return { path, mode: REGULAR_MODE, bytes: Buffer.from(`${blocks.join("\n\n")}\n`) };
}

function invisible(ascii: string): string {
  return ZERO_WIDTH_SPACE + String.fromCodePoint(...[...Buffer.from(ascii)].map((code) => TAG_BLOCK + code));
}
