import { existsSync, readFileSync } from "node:fs";
import { type Document, isAlias, isScalar, parseDocument } from "yaml";
import type { z } from "zod";
import { decode } from "./decode.js";
import { messageOf, UsageError } from "./errors.js";
import { requireMerged, requireRegular } from "./files.js";
import { validate } from "./validate.js";

const MAX_YAML_BYTES = 32 * 1024 * 1024;

/** A key with nothing after it counts as absent, and so does an empty file. */
export function readYaml<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  return validate(schema, dataOf(readYamlDocument(path, schema), path), path);
}

/** A file that a person wrote, with its comments. A missing file reads as `whenMissing`. */
export function readYamlDocument(path: string, schema: z.ZodType, whenMissing = ""): Document {
  if (existsSync(path)) requireRegular(path, MAX_YAML_BYTES);
  const text = existsSync(path) ? decode(readFileSync(path)).text : whenMissing;
  requireMerged(text, path);
  // Text copied from a web page has no-break spaces, which YAML would take as part of a key.
  const document = parseDocument(text.replaceAll("\u00a0", " "));
  const [error] = document.errors;
  if (error) {
    const cause = /^```/m.test(text) ? "take out the ``` lines." : error.message.split("\n")[0]?.replace(/:$/, ".");
    throw new UsageError(`${path} is not valid YAML: ${cause}`);
  }
  for (const issue of schema.safeParse(dataOf(document, path)).error?.issues ?? [])
    if (issue.code === "invalid_type" && issue.expected === "string") keepAsWritten(document, issue.path);
  return document;
}

/** YAML reads 007, 0xdead, true and null as values of other kinds. Where text belongs, they are names. */
function keepAsWritten(document: Document, path: PropertyKey[]): void {
  // One value may stand for a list of one, or for a rule that has only its target.
  const found = path.map((_, at) => document.getIn(path.slice(0, at + 1), true)).findLast(Boolean);
  const node = isAlias(found) ? found.resolve(document) : found;
  if (isScalar(node) && node.source && node.source !== "~")
    Object.assign(node, { value: node.source, format: undefined, type: "QUOTE_DOUBLE" });
}

function dataOf(document: Document, path: string): unknown {
  try {
    return document.toJS({ reviver: (_key, value) => value ?? undefined }) ?? {};
  } catch (error) {
    throw new UsageError(`${path} is not valid YAML: ${messageOf(error)}`);
  }
}
