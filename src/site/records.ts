import { z } from "zod";
import { LEVELS } from "../evaluate/structure/structure.js";
import { entrySchema, profileSchema } from "../format/schema.js";
import type { RepositoryIdentity } from "../rules/identity.js";
import type { Dates } from "../rules/provenance/first-holder.js";
import type { SkillRef } from "../rules/target.js";
import { SEVERITIES } from "../scan/engines/engine.js";

// What the service stores and shows. None of it holds a line that an engine matched.

const security = z.object({
  counts: z.record(z.enum(SEVERITIES), z.number()).describe("Distinct types of finding"),
  partial: z.boolean(),
});
const live = z.object({
  status: z.enum(["not run", "self-reported"]),
  lift: z.number().optional(),
  passed: z.boolean().optional(),
  model: z.string().optional(),
  why: z.string().optional(),
});

/** One check of one skill. A corpus entry's has its quality and no other result. */
export const checkSchema = z.object({
  skill: z.string(),
  status: z.enum(["completed", "failed"]),
  message: z.string().optional(),
  checkedAt: z.string(),
  repository: z.string(),
  path: z.string(),
  commit: z.string(),
  digest: z.string(),
  mode: z.enum(["static", "live", "imported"]),
  seconds: z.number(),
  cost: z.object({ calls: z.number(), tokens: z.number() }),
  quality: z.record(z.string(), z.number()).nullable(),
  structure: z.enum(LEVELS).nullable(),
  security: security.nullable(),
  live,
  profile: profileSchema.optional(),
  files: z
    .object({ count: z.number(), listed: z.array(z.object({ path: z.string(), size: z.number() })) })
    .optional()
    .describe("The files of the package, of which the first 300 are listed"),
  advice: z
    .array(
      z.object({
        source: z.string().describe("`check`, or the engine that suggests it"),
        severity: z.enum(["error", "warning", "suggestion"]),
        rule: z.string().optional(),
        file: z.string(),
        line: z.number().nullable(),
        message: z.string(),
        fix: z.string(),
      }),
    )
    .optional()
    .describe("What to change"),
  engines: z.array(
    z.object({
      name: z.string(),
      version: z.string(),
      status: z.string().optional().describe("The engine's own overall word"),
      reused: z.boolean().optional(),
      findings: z
        .array(
          z.object({
            rule: z.string(),
            severity: z.enum(SEVERITIES),
            meaning: z.string().optional(),
            file: z.string().nullish(),
          }),
        )
        .optional(),
      incomplete: z.array(z.string()).optional(),
    }),
  ),
});

/** A row of the board. It shows the last check that completed. */
export const skillSchema = z.object({
  id: z.string(),
  rank: z.number().nullable(),
  level: z.tuple([z.number(), z.number()]).optional().describe("The first and last place of the scores level with it"),
  unranked: z.string().optional().describe("Why it cannot be scored"),
  copyOf: z
    .object({
      id: z.string(),
      repository: z.string(),
      isTwin: z.boolean().optional().describe("It has the same text, and is not known to be a copy of that package"),
    })
    .optional()
    .describe("The skill that ranks for it"),
  profile: profileSchema.optional(),
  notice: z.string().optional().describe("Why the results may not be of the skill as it is now"),
  provenance: entrySchema.shape.provenance,
  storage: entrySchema.shape.storage.optional().describe("Whether a corpus would store a copy of it or a pointer"),
  license: entrySchema.shape.license.pick({ spdx: true, reason: true }).optional(),
  name: z.string(),
  description: z.string(),
  host: z.string(),
  repository: z.string(),
  path: z.string(),
  url: z.string(),
  language: z.string(),
  category: z.string().nullable(),
  origin: z.enum(["submitted", "corpus", "sample"]),
  quality: z.number().nullable(),
  ...checkSchema.pick({ structure: true, security: true, live: true, commit: true, digest: true, checkedAt: true })
    .shape,
});

export const lookupResultSchema = z.object({
  repository: z.string(),
  commit: z.string(),
  skills: z.array(z.object({ id: z.string(), path: z.string(), name: z.string() })),
  ref: z.string().optional().describe("The branch, tag or commit that was read, unless it is the default branch"),
  more: z.number().describe("Skills beyond the limit. Look up a folder to reach them"),
});

export type Check = z.infer<typeof checkSchema>;
export type RankedSkill = z.infer<typeof skillSchema>;
export type BoardSkill = Omit<RankedSkill, "rank" | "level"> & RepositoryIdentity & Traces;

/** What tells a skill again after a move, and from its copies. It is never shown. */
export interface Traces {
  /** The blob is empty if it is unknown. */
  blob: string;
  minhash: string | null;
  /** The stamp changes with any file of the folder. An imported entry has none. */
  stamp?: string | undefined;
  dates?: Dates | undefined;
  formerIds?: string[] | undefined;
}
/** `jobs` are the checks that it went on to ask for. */
export type LookupResult = z.infer<typeof lookupResultSchema> & { place: RepositoryIdentity; jobs?: string[] };

export interface LookupInput {
  kind: "lookup";
  place: SkillRef;
  /** What follows /tree/ in the address: a branch, and perhaps a folder. */
  tree: string | null;
  /** A skill to check as soon as the commit is pinned. */
  recheck?: string;
  /** The site asked by itself, and checks whatever has changed. */
  isSweep?: boolean;
}

export interface CheckInput {
  kind: "check";
  place: RepositoryIdentity & { id: string; path: string };
  commit: string;
  category: string | null;
  ref?: string | undefined;
}

export type Input = LookupInput | CheckInput;

export const NOT_RUN = { status: "not run" } as const;

const MAX_LISTED_FILES = 300;

export function listingOf(files: { path: string; size: number }[]): Check["files"] {
  return { count: files.length, listed: files.slice(0, MAX_LISTED_FILES).map(({ path, size }) => ({ path, size })) };
}
