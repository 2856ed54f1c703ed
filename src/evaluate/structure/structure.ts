import { unique } from "../../support/collections.js";
import { shorten } from "../../support/text.js";
import {
  explicitSteps,
  inDependencyOrder,
  inferredSteps,
  type Layout,
  layoutOf,
  type Step,
  toSteps,
  withExpectations,
} from "./steps.js";
import { NOTE_KINDS, WORDS } from "./words.js";

export const CHECKS = {
  steps: "Explicit steps",
  inputs: "An input for each step",
  outputs: "An output for each step",
  method: "A stated method",
  constraints: "Constraints",
  finalFormat: "A stated final format",
} as const;
export const LEVELS = ["high", "medium", "low"] as const;

/** What can be said of a skill without a model. It goes by words, and measures form alone. */
export interface Structure {
  level: (typeof LEVELS)[number];
  checks: Record<keyof typeof CHECKS, boolean>;
  steps: Step[];
  /** The version that its frontmatter states. */
  version: string | null;
  /** What it promises to give: files that it names, and its lines on the final format. */
  outputs: string[];
  /** Instructions that touch files, the network or secrets, or that speak to a judge. */
  safety: { kind: (typeof NOTE_KINDS)[number]; line: number; text: string }[];
  /** It talks with the user over several turns. */
  isConversation: boolean;
}

const MAX_NOTES_A_KIND = 5;
/** Far above any real skill, and it bounds the time that a hostile one can take. */
const MAX_CHARACTERS = 200_000;
const OUTPUT_HEADING = /^(?:final )?(?:outputs?|ausgabe|ergebnis|результат|вывод|输出|輸出)\P{L}*$/iu;

/** `linesAbove` is how many lines of SKILL.md stand before the body. */
export function structureOf({
  body: whole,
  linesAbove,
  statedVersion = null,
}: {
  body: string;
  linesAbove: number;
  statedVersion?: string | null;
}): Structure {
  const body = whole.slice(0, MAX_CHARACTERS);
  const layout = layoutOf(body);
  const explicit = explicitSteps(layout);
  const eachHas = (words: RegExp): boolean => explicit.length > 0 && explicit.every(({ text }) => words.test(text));
  const checks = {
    steps: explicit.length > 0,
    inputs: eachHas(WORDS.input),
    outputs: eachHas(WORDS.output),
    method: layout.hasCode || WORDS.method.test(body),
    constraints: WORDS.constraints.test(body),
    finalFormat: WORDS.finalFormat.test(body) || layout.headings.some(({ title }) => OUTPUT_HEADING.test(title)),
  };
  const passed = Object.values(checks).filter(Boolean).length;
  const lines = body.split("\n").map((text, at) => ({ line: linesAbove + at + 1, text }));
  const steps = checks.steps ? toSteps(explicit, false) : inDependencyOrder(toSteps(inferredSteps(layout), true));
  return {
    level: levelFor(passed),
    version: statedVersion,
    outputs: promisedOutputs(layout, steps),
    checks,
    steps: withExpectations(steps),
    safety: NOTE_KINDS.flatMap((kind) =>
      lines
        .filter(({ text }) => WORDS.safety[kind].test(text) || (kind === "files" && savesFile(text)))
        .slice(0, MAX_NOTES_A_KIND)
        .map(({ line, text }) => ({ kind, line, text: shorten(text.trim(), 160) })),
    ),
    isConversation: WORDS.conversation.test(body),
  };
}

function savesFile(line: string): boolean {
  return WORDS.saves.test(line) && (WORDS.stored.test(line) || /\w\.[a-z]{2,4}\b|\w\/\w/.test(line));
}

function promisedOutputs({ headings, paragraphs }: Layout, steps: Step[]): string[] {
  const files = steps
    .filter(({ kind }) => kind === "writing-files")
    .flatMap(({ title }) => title.match(/[\w-]+\.[a-z]{2,4}\b/g) ?? []);
  const sections = headings
    .filter(({ title }) => OUTPUT_HEADING.test(title))
    .map(({ text }) => text.split("\n").slice(1).join(" "));
  const stated = [...sections, ...paragraphs.filter((text) => WORDS.finalFormat.test(text))];
  return unique([...files, ...stated.map((text) => shorten(text.replace(/\s+/g, " ").trim(), 160))])
    .filter(Boolean)
    .slice(0, MAX_NOTES_A_KIND);
}

function levelFor(checksPassed: number): Structure["level"] {
  if (checksPassed >= 5) return "high";
  return checksPassed >= 3 ? "medium" : "low";
}
