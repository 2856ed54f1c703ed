import { z } from "zod";
import { type SkillcorpusError, UsageError } from "./errors.js";

/** Parses outside data, or throws one line that says where it is wrong. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  data: unknown,
  source: string,
  Failure: typeof SkillcorpusError = UsageError,
): z.output<Schema> {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  throw new Failure(`${source}: ${issue ? describe(issue, schema) : "is not valid"}`);
}

/** A list, or one value that stands for a list of one. */
export function oneOrMore<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

/** The `version` field of a format. A later one is refused rather than half understood. */
export function formatVersion<Version extends number>(current: Version): z.ZodLiteral<Version> {
  return z.literal(current, {
    error: ({ input }) =>
      typeof input === "number" && input > current
        ? `this release reads format ${current} and the file is newer; upgrade skillcorpus`
        : `must be the number ${current}, without quotes`,
  });
}

function describe(issue: z.core.$ZodIssue, schema: z.ZodType): string {
  const where = issue.path.length > 0 ? `${z.core.toDotPath(issue.path)}: ` : "";
  if (issue.code !== "unrecognized_keys") return `${where}${issue.message}`;
  const key = issue.keys[0] ?? "";
  const known = keysAt(schema, issue.path);
  const meant = known.find((each) => looksLike(key, each));
  return `${where}unknown setting "${key}". ${meant ? `Did you mean "${meant}"?` : `Use one of: ${known.join(", ")}.`}`;
}

function keysAt(schema: z.core.$ZodType, path: PropertyKey[]): string[] {
  if (schema instanceof z.ZodArray) return keysAt(schema.element, path.slice(1));
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return keysAt(schema.unwrap(), path);
  if (!(schema instanceof z.ZodObject)) return [];
  return path.length === 0 ? Object.keys(schema.shape) : keysAt(schema.shape[String(path[0])], path.slice(1));
}

/** True when the words differ only in one short stretch, as a slip of the finger leaves them. */
function looksLike(written: string, known: string): boolean {
  const [a = "", b = ""] = [written, known].map((word) => word.toLowerCase().replace(/[-_ ]/g, ""));
  const shorter = Math.min(a.length, b.length);
  let start = 0;
  while (start < shorter && a[start] === b[start]) start++;
  let end = 0;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  return start + end > 2 && Math.max(a.length, b.length) - start - end <= 2;
}

/** Null for text that is no JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
