import { existsSync, readFileSync } from "node:fs";
import { type Document, parseDocument } from "yaml";
import type { z } from "zod";
import { decode } from "./decode.js";
import { messageOf, UsageError } from "./errors.js";
import { validate } from "./validate.js";

/** A file that a person wrote, with its comments. A missing file reads as `whenMissing`. */
export function readYamlDocument(path: string, whenMissing = ""): Document {
  const document = parseDocument(existsSync(path) ? decode(readFileSync(path)).text : whenMissing);
  const [error] = document.errors;
  if (error) throw new UsageError(`${path} is not valid YAML: ${error.message.split("\n")[0]?.replace(/:$/, ".")}`);
  return document;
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
