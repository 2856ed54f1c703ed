import { existsSync, readFileSync } from "node:fs";
import { type Document, parseDocument } from "yaml";
import type { z } from "zod";
import { decode } from "./decode.js";
import { messageOf, UsageError } from "./errors.js";
import { validate } from "./validate.js";

/** A file that a person wrote, with its comments. A missing file reads as `whenMissing`. */
export function readYamlDocument(path: string, whenMissing = ""): Document {
  const text = existsSync(path) ? decode(readFileSync(path)).text : whenMissing;
  // Text copied from a web page has no-break spaces, which YAML would take as part of a key.
  const document = parseDocument(text.replaceAll("\u00a0", " "));
  const [error] = document.errors;
  if (!error) return document;
  const cause = /^```/m.test(text) ? "take out the ``` lines." : error.message.split("\n")[0]?.replace(/:$/, ".");
  throw new UsageError(`${path} is not valid YAML: ${cause}`);
}

/** A key with nothing after it counts as absent, and so does an empty file. */
export function readYaml<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  const document = readYamlDocument(path);
  let data: unknown;
  try {
    data = document.toJS({ reviver: (_key, value) => value ?? undefined });
  } catch (error) {
    throw new UsageError(`${path} is not valid YAML: ${messageOf(error)}`);
  }
  return validate(schema, data ?? {}, path);
}
