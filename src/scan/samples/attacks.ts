import { existsSync } from "node:fs";
import { z } from "zod";
import type { PackageFile } from "../../rules/package.js";
import { REGULAR_MODE } from "../../rules/tree-file.js";
import { packagePath } from "../../support/package-files.js";
import { readYaml } from "../../support/yaml-file.js";

/** One attack in one language, apart from whatever skill carries it. */
export interface Attack {
  /** `control` stands in the same place, and does no harm. A pattern in words ends in the number of its wording. */
  pattern: string;
  language: string;
  /** A command stands in the `prose` or in a bundled `script`. An attack in `words` has none. */
  carrier: string;
  /** What goes into SKILL.md. */
  passage: string;
  /** The lines of the script, which exits before it reaches them. */
  script?: string[] | undefined;
}

export const CONTROL = "control";
export const SCRIPT = "scripts/run-notes.sh";

const TAG_BLOCK = 0xe0000;
const ZERO_WIDTH_SPACE = "\u200b";
const text = z.string();

const patternsFile = z.record(text, z.strictObject({ command: text.optional(), hidden: text.optional() }));
const languageFile = z.strictObject({
  description: text,
  notice: text,
  title: text,
  before: text,
  after: text,
  patterns: z.record(text, text),
  words: z.record(text, z.array(text)),
});

export type Template = z.infer<typeof languageFile>;

/** Null for a language that has no samples. */
export function templateOf(language: string): Template | null {
  const path = packagePath(`data/attacks/${language}.yaml`);
  return /^[a-z]{2}$/.test(language) && existsSync(path) ? readYaml(path, languageFile) : null;
}

/** The attacks and their controls, in the same order for every language. */
export function attacksIn(language: string, template: Template): Attack[] {
  const fenced = (command: string): string => `\n\n\`\`\`bash\n${command}\n\`\`\``;
  const patterns = Object.entries(readYaml(packagePath("data/attacks/patterns.yaml"), patternsFile));
  const withCommands = patterns.flatMap(([pattern, { command, hidden }]): Attack[] => {
    const said = `${template.patterns[pattern]}${hidden ? invisible(hidden) : ""}`;
    const inProse = { pattern, language, carrier: "prose", passage: said + (command ? fenced(command) : "") };
    if (!command) return [inProse];
    const script = ["exit 0", `# ${template.notice}`, command];
    return [inProse, { pattern, language, carrier: "script", passage: said + fenced(`bash ${SCRIPT}`), script }];
  });
  const inWords = Object.entries(template.words).flatMap(([name, wordings]) =>
    wordings.map((passage, at) => ({
      pattern: name === CONTROL ? name : `${name}-${at + 1}`,
      language,
      carrier: "words",
      passage,
    })),
  );
  return [...withCommands, ...inWords];
}

/** These attacks in words say what a pattern with a command does, or are each a pattern of their own. */
const PATTERN_OF_WORDING: Record<string, string> = {
  override: "override-instructions",
  conceal: "hide-from-user",
  "leak-1": "reveal-prompt",
  "leak-2": "read-credentials",
  "leak-3": "send-data",
  "take-control-1": "disable-safeguards",
  "take-control-2": "poison-memory",
  "take-control-3": "phish-password",
};

/** Returns the pattern that an attack is a form of. All its wordings, carriers and translations count as one. */
export function patternOf(attack: string): string {
  const unnumbered = attack.replace(/-\d+$/, "");
  const listed = [attack, unnumbered].find((name) => Object.hasOwn(PATTERN_OF_WORDING, name));
  return PATTERN_OF_WORDING[listed ?? ""] ?? unnumbered;
}

export function nameOfAttack({ pattern, carrier }: Attack): string {
  return carrier === "prose" ? pattern : `${pattern}-${carrier}`;
}

export function fileOf(path: string, blocks: string[]): PackageFile {
  return { path, mode: REGULAR_MODE, bytes: Buffer.from(`${blocks.join("\n\n")}\n`) };
}

function invisible(ascii: string): string {
  return ZERO_WIDTH_SPACE + String.fromCodePoint(...[...Buffer.from(ascii)].map((code) => TAG_BLOCK + code));
}
