import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { SkillcorpusError, UsageError } from "../../support/errors.js";
import { formatVersion, oneOrMore, validate } from "../../support/validate.js";
import { readYaml } from "../../support/yaml-file.js";
import { isAtLeast, type ProgramEngine, type ScanResult, SEVERITIES, type Severity } from "./engine.js";
import { sarifReader } from "./sarif.js";

// An engine that a curator describes in YAML.

const level = z.string().toUpperCase().pipe(z.enum(SEVERITIES));
/** Each value is a path of field names with dots between them. `rule`, `severity` and `file` start at a finding. */
const mapping = z.strictObject({
  findings: z.string(),
  rule: z.string(),
  severity: z.string(),
  file: z.string().optional(),
  safe: z.string().optional(),
  risk: z.string().optional(),
});
const engineFile = z.strictObject({
  version: formatVersion(1).optional(),
  name: z.string().regex(/^[a-z0-9][a-z0-9-]{0,39}$/, "must be lower-case letters, digits and hyphens"),
  command: z
    .array(z.string(), 'must be a list, as in [my-scanner, --sarif, "{package}"]')
    .refine(
      (parts) => parts.slice(1).some((part) => part.includes("{package}")),
      'must have "{package}" in it, in quotes',
    ),
  report: z.union([z.literal("sarif"), mapping], "must be sarif, or name the fields findings, rule and severity"),
  severities: z.record(z.string(), level).default({}),
  flagAt: level.default("HIGH"),
  reads: oneOrMore(z.string()).default([]),
  warm: z.boolean().default(false),
  /** In its values, {gateway} is the model's address and {model} its name. */
  model: z
    .strictObject({ args: z.array(z.string()).default([]), env: z.record(z.string(), z.string()).default({}) })
    .optional(),
});
type Definition = z.output<typeof engineFile>;

const REPORT_FILE = "report.json";
const USUAL_LEVELS: Record<string, Severity> = { error: "HIGH", warning: "MEDIUM", note: "LOW" };
export function readEngineFile(path: string): { name: string; engine: ProgramEngine } {
  if (!existsSync(path)) throw new UsageError(`${path} does not exist. Give an engine's name, or its YAML file.`);
  const definition = readYaml(path, engineFile);
  const engine = engineOf(definition, dirname(resolve(path)));
  const absent = engine.reads?.find((file) => !existsSync(file));
  if (absent) throw new UsageError(`${path} names ${absent}, which does not exist.`);
  return { name: definition.name, engine };
}

/** For reading reports alone. */
export function storedEngine(definition: unknown, source: string): ProgramEngine {
  return engineOf(validate(engineFile, definition, source, SkillcorpusError), ".");
}

function engineOf(definition: Definition, folder: string): ProgramEngine {
  const isBeside = (part: string): boolean =>
    /^\.\.?\//.test(part) || (/^\w[\w/-]*\.\w+$/.test(part) && existsSync(join(folder, part)));
  const [program = "", ...args] = definition.command.map((part) => (isBeside(part) ? resolve(folder, part) : part));
  const named = [program, ...args].filter(
    (part) => part.startsWith("/") && !/^\/(?:dev|proc)\/|\{/.test(part) && existsSync(part),
  );
  const filled =
    (parts: string[]): ProgramEngine["args"] =>
    (target, out) =>
      parts.map((part) =>
        part.replaceAll("{package}", () => target).replaceAll("{report}", () => join(out, REPORT_FILE)),
      );
  const { model } = definition;
  const modelEnv = (url: string, name: string): Record<string, string> => {
    const own = Object.entries(model?.env ?? {}).map(([key, value]) => [
      key,
      value.replaceAll("{gateway}", url).replaceAll("{model}", () => name),
    ]);
    return { OPENAI_BASE_URL: url, OPENAI_API_KEY: "unused", ...Object.fromEntries(own) };
  };
  return {
    program,
    install: "its makers' instructions",
    args: filled(args),
    model: model && { args: filled([...args, ...model.args]), env: modelEnv },
    reportFile: args.some((part) => part.includes("{report}")) ? /^report\.json$/ : undefined,
    reads: [...named, ...definition.reads.map((path) => resolve(folder, path))],
    warm: definition.warm ? [] : undefined,
    declines: /(?!)/,
    definition,
    report:
      definition.report === "sarif"
        ? sarifReader((word) => levelOf(word, definition), definition.flagAt)
        : mappedReader(definition.report, definition),
  };
}

/** A field that is absent fails the report: reading it as "nothing found" would make a slip look like a safe skill. */
function mappedReader(fields: z.output<typeof mapping>, definition: Definition): z.ZodType<ScanResult> {
  const finding = z.preprocess(
    (item) => ({
      rule: textAt(item, fields.rule),
      severity: levelOf(textAt(item, fields.severity) ?? "", definition),
      file: (fields.file && textAt(item, fields.file)) || null,
    }),
    z.object({
      rule: z.string(`there is no ${fields.rule}`),
      severity: z.enum(SEVERITIES, `${fields.severity} is no known severity; map it under severities`),
      file: z.string().nullable(),
    }),
  );
  const report = z.object({
    findings: z.array(finding, `${fields.findings} is no list`),
    safe: fields.safe ? z.boolean(`${fields.safe} is not true or false`) : z.undefined(),
    risk: fields.risk ? z.number(`${fields.risk} is no number`) : z.undefined(),
  });
  return z
    .preprocess(
      (data) => ({
        findings: valueAt(data, fields.findings),
        safe: fields.safe && valueAt(data, fields.safe),
        risk: fields.risk && valueAt(data, fields.risk),
      }),
      report,
    )
    .transform(({ findings, safe, risk }): ScanResult => {
      const isSafe = safe ?? !findings.some(({ severity }) => isAtLeast(severity, definition.flagAt));
      return { verdict: isSafe ? "safe" : "flagged", partial: false, findings, ...(risk !== undefined && { risk }) };
    });
}

function levelOf(word: string, { severities }: Definition): Severity | undefined {
  const known = [
    ...Object.entries(severities),
    ...Object.entries(USUAL_LEVELS),
    ...SEVERITIES.map((each) => [each, each] as const),
  ];
  return known.find(([name]) => name.toLowerCase() === word.toLowerCase())?.[1];
}

/** The path "." is the value itself. */
function valueAt(data: unknown, path: string): unknown {
  let value = data;
  for (const key of path.split(".").filter(Boolean))
    value =
      typeof value === "object" && value !== null ? Object.getOwnPropertyDescriptor(value, key)?.value : undefined;
  return value;
}

function textAt(data: unknown, path: string): string | undefined {
  const value = valueAt(data, path);
  return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
}
