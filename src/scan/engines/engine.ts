import { z } from "zod";
import type { PackageFile } from "../../rules/package.js";
import { quotable } from "../../rules/secrets/quotable.js";
import { shorten } from "../../support/text.js";
import { tryParseJson } from "../../support/validate.js";

export const SEVERITIES = ["INFO", "LOW", "MEDIUM", "HIGH", "CRITICAL"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  rule: string;
  severity: Severity;
  file: string | null;
  /** What the rule means, in the engine's words. */
  meaning?: string | undefined;
  /** It is about the manifest's form, such as a missing licence. */
  isGovernance?: boolean;
}

export const QUALITY_DIMENSIONS = ["correctness", "discoverability", "reliability", "efficiency"] as const;
export type Quality = Record<"overall" | (typeof QUALITY_DIMENSIONS)[number], number>;

/** What a raw report says, in the same terms for every engine and with none of the skill's text. */
export interface ScanResult {
  /** `incomplete` is a verdict short of safe for no other reason than that the analysis did not finish. */
  verdict: "safe" | "flagged" | "incomplete";
  partial: boolean;
  /** Why it is partial, as short codes. */
  reasons?: string[];
  /** The engine's own clock cut the analysis short, so the report says more about the machine than the skill. */
  ranOutOfTime?: boolean;
  /** The engine's own word for the whole, where that is more than its verdict on safety. */
  status?: string;
  /** Security findings only. */
  findings: Finding[];
  suggestions?: { file: string | null; line: number | null; message: string; fix: string }[];
  /** Higher is worse. */
  risk?: number;
  quality?: Quality | undefined;
  /** The engine could not read SKILL.md as a skill, so its quality score means nothing. */
  isUnparsed?: boolean;
}

interface Reader {
  /** Fails on anything that is not this engine's report. Fields that it does not know are let through. */
  report: z.ZodType<ScanResult>;
}

export interface ProgramEngine extends Reader {
  program: string;
  install: string;
  /** `folder` is the package. An engine with `reportFile` writes its report into `out`; any other prints it. */
  args: (folder: string, out: string, version: string) => string[];
  reportFile?: RegExp | undefined;
  /** How it is run with a model, which speaks OpenAI's protocol at `url`. */
  model?: { args: ProgramEngine["args"]; env: (url: string, model: string) => Record<string, string> } | undefined;
  /** The variable that tells it where one of its tools is. */
  toolVariable?: (tool: string) => string;
  /** Programs that it calls, with the command that installs each. */
  tools?: Record<string, string>;
  /** Files besides its installation that it must see. Their bytes are part of the key for reuse. */
  reads?: string[];
  /** If it is a Python program, it may be loaded once and forked. These files of data/warm run before the first fork. */
  warm?: string[] | undefined;
  /** What a curator's file said. */
  definition?: unknown;
  /** What it prints when it declines a package, as opposed to failing on it. */
  declines: RegExp;
}

export interface BuiltInEngine extends Reader {
  version: string;
  scan: (files: PackageFile[]) => unknown;
}

export type Engine = ProgramEngine | BuiltInEngine;

/** An engine's message may go on to quote the skill, so only its words before any colon or quotation mark are kept. */
export const meaning = z
  .string()
  .transform((text) => shorten(quotable(text.split(/[:\n"`]|\s'/)[0] ?? "").trim(), 120) || undefined)
  .optional()
  .catch(undefined);

/** In any letter case. A level that is not on the scale, such as SAFE, counts as the lowest. */
export const severity = z
  .string()
  .transform((text): Severity => SEVERITIES.find((level) => level === text.toUpperCase()) ?? "INFO");

export function isAtLeast(level: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(level) >= SEVERITIES.indexOf(floor);
}

/** How many distinct rules fired at each severity. */
export function distinctTypes(findings: Finding[]): Record<Severity, number> {
  const counts = SEVERITIES.map((level) => [
    level,
    new Set(findings.filter(({ severity }) => severity === level).map(({ rule }) => rule)).size,
  ]);
  return Object.fromEntries(counts);
}

export function readReport(engine: Engine, report: string): ScanResult | undefined {
  return engine.report.safeParse(tryParseJson(report)).data;
}

/** An engine's own word for something, cut down so that it cannot carry a skill's text. */
export const codeWord = z
  .string()
  .regex(/^[\w.-]{1,60}$/)
  .catch("unknown");

export const TIMED_OUT = /timed? ?out|time.?limit|runtime.limit|deadline/i;

/** A finding counts even where the analysis did not finish. With none, such an analysis is not called safe. */
export function verdictFor({ isFlagged, partial }: { isFlagged: boolean; partial: boolean }): ScanResult["verdict"] {
  if (isFlagged) return "flagged";
  return partial ? "incomplete" : "safe";
}
