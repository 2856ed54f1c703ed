import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Document } from "yaml";
import { z } from "zod";
import { STORAGES } from "../../rules/decide.js";
import { POLICIES } from "../../rules/license/policies.js";
import { toExpression } from "../../rules/license/spdx.js";
import { limitsSchema } from "../../rules/limits.js";
import { RANKS } from "../../rules/select/round-robin.js";
import { PROFILES } from "../../rules/skill/profiles.js";
import { targetSchema } from "../../rules/target.js";
import { unique } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { writeAtomically } from "../../support/files.js";
import { formatVersion, oneOrMore } from "../../support/validate.js";
import { readYaml, readYamlDocument } from "../../support/yaml-file.js";
import { objectId, reviewSchema } from "../schema.js";
import { aboutFields } from "./about.js";

const positive = z.int("must be a whole number above 0").positive("must be a whole number above 0");
const code = z.string().trim().toLowerCase();

/** What corpus.yaml and the options both can set. */
export const tuning = z
  .object({
    languages: z.preprocess(
      (value) => (typeof value === "string" ? value.split(/[\s,]+/).filter(Boolean) : value),
      z.array(code).min(1).transform(unique),
    ),
    perLanguage: positive,
    perRepository: positive,
    search: z.boolean(),
    maxHits: z.union([positive, z.literal("all")], 'must be a whole number above 0, or "all"'),
    profile: z.enum(PROFILES),
    rank: z.enum(RANKS),
    seed: z.int(),
    match: z.boolean(),
    licensePolicy: z.enum(POLICIES),
    limits: limitsSchema.partial(),
    from: oneOrMore(z.string()),
    reference: oneOrMore(z.string()),
    assumePublic: z.boolean(),
  })
  .partial();

/** A correction with a `blob` holds only while SKILL.md has those bytes. */
const correction = { target: targetSchema, blob: z.string().pipe(objectId).optional() };
const relabel = z.strictObject({ ...correction, language: code.regex(/^[a-z]+$/, "must be a language code") });
const relicense = z
  .strictObject({
    ...correction,
    /** The licence files that were read. The correction lapses if they change, too. */
    licenseBlobs: z.array(z.string().pipe(objectId)).optional(),
    storage: z.enum(STORAGES),
    license: z.string().refine(toExpression, "must be an SPDX id, such as MIT").optional(),
    reason: z.string("must say why the rules are wrong here").trim().min(1),
  })
  .refine(({ storage, license }) => storage === "pointer" || license, "a copy needs the license that it is under");

const corpusFile = z.strictObject({
  version: formatVersion(1).optional(),
  ...aboutFields,
  ...tuning.shape,
  prefer: oneOrMore(targetSchema).default([]),
  exclude: oneOrMore(targetSchema).default([]),
  relabel: z.array(relabel).default([]),
  relicense: z.array(relicense).default([]),
  reviews: z.array(reviewSchema.extend({ sheet: z.string().optional() }).strict()).default([]),
});

export type CorpusFile = z.output<typeof corpusFile>;
export type Relabel = z.output<typeof relabel>;
export type Relicense = z.output<typeof relicense>;

export function corpusFilePath(dir: string): string {
  return join(dir, "corpus.yaml");
}

export function readCorpusFile(dir: string): CorpusFile {
  const path = corpusFilePath(dir);
  if (!existsSync(path) && existsSync(join(dir, "corpus.yml")))
    throw new UsageError(`Settings are read from ${path}. Rename corpus.yml to that.`);
  const file = readYaml(path, corpusFile);
  // A corpus.yaml of an earlier release may ask for a search by listing "github" among its sources.
  if (!file.from?.includes("github") || existsSync(join(dir, "github"))) return file;
  return { ...file, search: true, from: file.from.filter((source) => source !== "github") };
}

/** The curator's comments stay. */
export async function editCorpusFile(dir: string, edit: (document: Document, file: CorpusFile) => void): Promise<void> {
  const file = readCorpusFile(dir);
  const document = readYamlDocument(corpusFilePath(dir), corpusFile);
  if (!document.toJS()) document.contents = document.createNode({ version: 1 });
  edit(document, file);
  await writeAtomically(corpusFilePath(dir), document.toString({ lineWidth: 0 }));
}
