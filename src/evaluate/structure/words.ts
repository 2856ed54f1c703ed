import { z } from "zod";
import { packagePath } from "../../support/package-files.js";
import { readYaml } from "../../support/yaml-file.js";

export const STEP_KINDS = [
  "driving-a-page",
  "scraping",
  "calling-an-api",
  "writing-files",
  "reading-data",
  "processing-data",
  "generating-content",
  "branching",
] as const;
export const NOTE_KINDS = ["files", "network", "secrets", "judge"] as const;

/** Chinese has no spaces, so only a word in other letters must start at a boundary. */
function patternOf(word: string): string {
  const literal = word.replace(/\.$/, "").replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const start = /^[\p{Script=Latin}\p{Script=Cyrillic}]/u.test(word) ? "(?<![a-zà-ÿа-яё])" : "";
  return start + literal + (word.endsWith(".") ? "(?![a-zà-ÿа-яё])" : "");
}

const words = z.string().transform((list) => new RegExp(list.split(/,\s*/).map(patternOf).join("|"), "i"));

export const WORDS = readYaml(
  packagePath("data/evaluate/words.yaml"),
  z.strictObject({
    workflow: words,
    input: words,
    output: words,
    method: words,
    constraints: words,
    finalFormat: words,
    conversation: words,
    saves: words,
    stored: words,
    kinds: z.record(z.enum(STEP_KINDS), words),
    safety: z.record(z.enum(NOTE_KINDS), words),
  }),
);
