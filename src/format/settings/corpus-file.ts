import { readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { STORAGES } from "../../rules/decide.js";
import { POLICIES } from "../../rules/license/policies.js";
import { toExpression } from "../../rules/license/spdx.js";
import { limitsSchema } from "../../rules/limits.js";
import type { Credited } from "../../rules/rulings/ruling.js";
import { CREDIT_WORDS } from "../../rules/rulings/ruling.js";
import { RANKS } from "../../rules/select/round-robin.js";
import { PROFILES } from "../../rules/skill/profiles.js";
import { targetSchema } from "../../rules/target.js";
import { unique } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { isFolder } from "../../support/files.js";
import { formatVersion, oneOrMore } from "../../support/validate.js";
import { readYaml } from "../../support/yaml-file.js";
import type { Creator } from "../schema.js";
import { objectId, reviewSchema } from "../schema.js";
import { upgradeCorpusFile } from "../upgrade.js";
import { aboutFields } from "./about.js";

const positive = z.int("must be a whole number above 0").positive("must be a whole number above 0");
const code = z.string().trim().toLowerCase();

/** What corpus.yaml and the options both can set. */
export const tuning = z
  .object({
    languages: z.preprocess(
      (value) => (typeof value === "string" ? value.split(/[\s,]+/).filter(Boolean) : value),
      z
        .array(code.regex(/^[^-_]*$/, "must be a two-letter code with no region: zh, and not zh-TW"))
        .min(1)
        .transform(unique),
    ),
    perLanguage: z.union(
      [positive, z.record(code, positive)],
      "must be a whole number above 0, or one for each language, as in { default: 100, de: 40 }",
    ),
    perRepository: positive,
    search: z.boolean(),
    maxHits: z.union([positive, z.literal("all")], 'must be a whole number above 0, or "all"'),
    profile: z.enum(PROFILES),
    rank: z.enum(RANKS),
    seed: z.int(),
    match: z.boolean(),
    originals: z.boolean(),
    parallel: z.boolean(),
    licensePolicy: z.enum(POLICIES),
    limits: limitsSchema.partial(),
    from: oneOrMore(z.string()),
    reference: oneOrMore(z.string()),
    assumePublic: z.boolean(),
  })
  .partial();

/** A correction with a `blob` holds only while SKILL.md has those bytes. */
const correction = { target: targetSchema, blob: z.string().pipe(objectId).optional() };
const reason = z.string().trim().min(1).optional();
const choice = z.preprocess(
  (value) => (typeof value === "object" ? value : { target: value }),
  z.strictObject({ target: targetSchema, reason }),
);
const relabel = z.strictObject({ ...correction, reason, language: code.regex(/^[a-z]+$/, "must be a language code") });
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

/** `unrelated` also takes the skill out of its family. An id names its original, and links the two. */
export const creditSchema = z.string().transform((written, context): Credited => {
  const word = written.trim().toLowerCase();
  const known = CREDIT_WORDS.find((each) => each === word);
  if (known) return known;
  const target = targetSchema.safeParse(written).data;
  if (target && target.kind !== "owner") return target;
  context.addIssue("must be own, unknown, borrowed, unrelated, the original's owner/repository, or the original's id");
  return z.NEVER;
});
const recredit = z.strictObject({ ...correction, reason, credit: creditSchema });

const corpusFile = z.strictObject({
  version: formatVersion(1).optional(),
  ...aboutFields,
  ...tuning.shape,
  prefer: oneOrMore(targetSchema).default([]),
  exclude: oneOrMore(choice).default([]),
  include: oneOrMore(choice).default([]),
  relabel: z.array(relabel).default([]),
  relicense: z.array(relicense).default([]),
  recredit: z.array(recredit).default([]),
  reviews: z.array(reviewSchema.extend({ sheet: z.string().optional() }).strict()).default([]),
});

export type CorpusFile = Omit<z.output<typeof corpusFile>, "creator" | "creators"> & { creators: Creator[] };
export function corpusFilePath(dir: string): string {
  return join(dir, "corpus.yaml");
}

export function readCorpusFile(dir: string): CorpusFile {
  const path = corpusFilePath(dir);
  // Passing over a file of nearly the right name would publish what it excludes.
  const stray = (isFolder(dir) ? readdirSync(dir) : []).find(
    (name) => name !== "corpus.yaml" && /^corpus\.ya?ml(?:\.(?:txt|ya?ml))?$/i.test(name),
  );
  if (stray)
    throw new UsageError(`Settings are read from ${path}. Rename ${stray} to that, or move its settings there.`);
  const file = readYaml(path, corpusFile);
  return { ...file, ...upgradeCorpusFile(file, dir) };
}
