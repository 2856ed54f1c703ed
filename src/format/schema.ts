import { z } from "zod";
import { STORAGES } from "../rules/decide.js";
import { ID_PATTERN } from "../rules/identity.js";
import { POLICIES } from "../rules/license/policies.js";
import { PROVENANCE_KINDS, RELATIONS } from "../rules/provenance/provenance.js";
import { RANKS } from "../rules/select/round-robin.js";
import { FINGERPRINT_LENGTH } from "../rules/skill/fingerprint.js";
import { PROFILES } from "../rules/skill/profiles.js";
import { OBJECT_ID } from "../support/hash.js";
import { formatVersion } from "../support/validate.js";

/** Covers manifest.json and the line files beside it. */
export const SCHEMA_VERSION = 1;

const SOURCES = ["github", "git", "table", "sample"] as const;
export const VERSION_NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;

const count = z.int().nonnegative();
export const idSchema = z.string().regex(ID_PATTERN, "is not a skill id");
export const objectId = z.string().regex(OBJECT_ID, "is not a git object id");
const shares = z.record(z.string(), z.number());
const repositoryFields = {
  host: z.string(),
  repository: z
    .string()
    .regex(/^[^/]+\/[^/]+$/, "is not owner/name")
    .describe("owner/name, as it was when the version was built"),
  repositoryId: count.nullable().describe("The host's number for the repository; null where the source has none"),
  ownerId: count.nullable().describe("The host's number for the owner; null where the source has none"),
};

const lineageFields = {
  generation: count.optional().describe("The number of other skills that the corpus has had at this path before"),
  formerIds: z.array(idSchema).optional().describe("The ids that it had before it moved, oldest first"),
  formerPaths: z.array(z.string()).optional().describe("Where in its repository it lay before"),
};

export const datesSchema = z.object({ committed: z.string().optional(), created: z.string().optional() });

const provenanceSchema = z.object({
  kind: z.enum(PROVENANCE_KINDS),
  evidence: z.array(z.object({ sign: z.string(), path: z.string().optional() })),
  upstream: z
    .string()
    .optional()
    .describe("The owner/name that it came from, or a name in a registry after `clawhub:` or `registry:`"),
  author: z.string().optional().describe("For a derived skill, the author of the original"),
  relation: z.enum(RELATIONS).optional().describe("What a derived skill is to its original"),
  original: z
    .object({ id: idSchema, path: z.string() })
    .optional()
    .describe("The skill in upstream that it was made from"),
});

export const profileSchema = z.object({
  capabilities: z.array(z.string()).describe("What the package does, such as `network` or `deletes`"),
  capabilityPlaces: z
    .record(z.string(), z.object({ path: z.string(), line: count }))
    .describe("The first file and line that show each capability"),
  hosts: z.array(z.string()).describe("Those that it calls"),
  keywords: z.array(z.string()).describe("Single words, in alphabetical order"),
  programmingLanguages: z.array(z.string()).describe("Of the programs that it ships"),
  agentFolder: z.string().nullable().describe("The hidden folder that it lay in, such as `.claude`"),
  agents: z
    .record(z.string(), z.object({ loads: z.boolean(), version: z.string(), because: z.string().optional() }))
    .optional()
    .describe(
      "Whether each agent loads it once it is installed, the version that this was measured on, and if not, why",
    ),
});

const familyFields = {
  family: z.string().optional().describe("Shared by a text's copies, versions and translations within this version"),
  template: z.string().optional().describe("Shared by the different skills that have the same headings"),
};

export const entrySchema = z.object({
  id: idSchema.describe("Stable across versions and renames, and safe as a folder name"),

  ...lineageFields,
  name: z.string().describe("From the frontmatter"),
  language: z.string().describe("ISO 639-1"),
  descriptionLanguage: z.string().nullable().optional().describe("Null if the description is too short to tell"),
  ...familyFields,
  ...repositoryFields,
  path: z.string().describe("Of SKILL.md, from the repository's root"),
  commit: objectId.describe("The pin"),
  url: z.string().describe("Where a person can see SKILL.md at the pin"),
  remote: z.string().describe("Where git can fetch the pin"),
  blob: objectId.describe("Of SKILL.md"),
  bytes: count.describe("Of SKILL.md"),
  characters: count.optional().describe("Of SKILL.md"),
  textLength: count
    .optional()
    .describe("Of SKILL.md, with each Chinese, Japanese or Korean character as several letters"),
  license: z.object({
    spdx: z.string().nullable(),
    reason: z.string().describe("`open` for a copy; otherwise why it is a pointer"),
    declared: z.string().nullable().describe("The frontmatter's value"),
    files: z.array(z.object({ path: z.string(), blob: objectId, finding: z.string() })),
    inner: z.array(z.string()).optional().describe("The licences of parts of the package, such as fonts"),
    unexplained: z
      .array(z.object({ path: z.string(), line: count, text: z.string() }))
      .optional()
      .describe("The first few passages that may be terms and that no rule explains"),
    upstream: z
      .object({ repository: z.string(), spdx: z.string().nullable() })
      .optional()
      .describe("The licence of its original, where the copy rests on that too"),
    shipped: z
      .array(z.string().regex(/^\w[\w.-]*$/))
      .describe("The names of the licence texts that the version holds for it"),
    correction: z.string().optional().describe("The curator's reason for overruling the rules"),
  }),
  storage: z.enum(STORAGES),
  shard: z
    .string()
    .regex(/^[0-9a-f]{2}$/)
    .optional()
    .describe("In a large version, the copy is skills/<shard>/<id>.tar, and its licences are in licenses/<shard>.tar"),
  shares: shares.describe("Of the letters of the prose, by script"),
  languageEvidence: z.object({ basis: z.string(), letters: count, functionWords: z.number(), mix: shares }),
  hasCodeBlocks: z.boolean(),
  queries: z.array(z.string()).describe("The searches that found it"),
  digest: z
    .string()
    .regex(/^sha256:[0-9a-f]{64}$/)
    .describe("Of the package"),
  files: count,
  codeFiles: count,
  scriptFiles: count.optional().describe("Scripts in any language, and programs with no extension"),
  packageBytes: count,
  wholeRepository: z.boolean().describe("SKILL.md is at the repository's root"),
  repositoryFiles: count.describe("Files in the whole repository at the pin"),
  symlinks: z.array(z.string()),
  submodules: z.array(z.string()),
  nestedSkills: z
    .array(z.string())
    .optional()
    .describe("Folders left out of the package. Without the field, every folder that has a SKILL.md is"),
  outsideReferences: z
    .array(z.string())
    .optional()
    .describe("What SKILL.md names outside its folder, from the repository's root"),
  lfsFiles: z.array(z.string()).optional().describe("Files that are only Git LFS pointers"),
  provenance: provenanceSchema.default({ kind: "own", evidence: [] }).describe("Whose work it is"),
  dates: datesSchema
    .extend({ changed: z.string().optional() })
    .optional()
    .describe("When SKILL.md was first committed there and last changed, and when its repository was made"),
  ...profileSchema.partial().shape,
  topic: z.string().optional().describe("One of a fixed list"),
  topicModel: z.string().optional().describe("The model that gave the topic. Without it, a reviewer did"),
  relabelledBecause: z.string().optional().describe("The curator's reason for its language"),
  includedBecause: z.string().optional().describe("The curator's reason for taking it out of turn"),
  recreditedBecause: z.string().optional().describe("The curator's reason for its provenance"),
  originalBecause: z.string().optional().describe("Why it stands for its duplicates, if it has any"),
  possibleTranslations: z.array(idSchema).optional().describe("The entries of its family in other languages"),
  copies: count.describe("Other candidates that are exact or near copies of it"),
  warnings: z
    .array(z.string())
    .describe("What was repaired in reading it, and what its package lacks; the stored bytes are unchanged"),
});

export const candidateSchema = z.object({
  id: idSchema,
  ...repositoryFields,
  ...lineageFields,
  formerly: z.string().optional(),
  path: z.string(),
  blob: objectId,
  language: z.string().nullable(),
  provisional: z
    .literal(true)
    .optional()
    .describe("Its language and its shares were guessed from a sample of its text"),
  outcome: z.string(),
  ...familyFields,
  links: z
    .array(z.object({ to: idSchema.optional(), place: z.string().optional(), evidence: z.array(z.string()) }))
    .optional()
    .describe("What ties it to its family: to another candidate, or to a reference's place"),
  provenance: provenanceSchema
    .optional()
    .describe("Only for a derived skill, and for a member of a family that is not its host's own"),
  excludedBecause: z.string().optional(),
  relabelledBecause: z.string().optional(),
  duplicateOf: idSchema.optional(),
  original: idSchema.optional(),
  originalBecause: z.string().optional(),
  bytes: count.optional(),
  shares: shares.optional(),
  queries: z.array(z.string()).optional(),
});

export const fingerprintSchema = z.object({
  id: idSchema,
  minhash: z
    .base64()
    .length(4 * Math.ceil((2 * FINGERPRINT_LENGTH) / 3))
    .nullable(),
  outline: z.base64().max(1000).optional(),
});

const coverageSchema = z.object({
  query: z.string(),
  language: z.string(),
  claimed: count.describe("GitHub's total_count, which is an estimate"),
  received: count.describe("Distinct public SKILL.md files listed"),
  requests: count,
  complete: z.boolean(),
  gaps: z
    .array(z.object({ min: count, max: count.nullable(), reason: z.string() }))
    .describe("Ranges of file size not listed in full"),
});

const funnelSchema = z.object({
  language: z.string().describe("`other` gathers every other language, and files never read"),
  found: count,
  eligible: count,
  selected: count,
  copies: count,
  pointers: count,
  shortfall: count,
  outcomes: z.record(z.string(), count),
  provisional: count.optional().describe("Of those found, the candidates whose language was guessed from a sample"),
  pool: z
    .object({ skills: count, medianBytes: z.number(), copies: count, inAgentFolders: count, atRoots: count })
    .optional()
    .describe("The eligible skills that the entries were selected from"),
});

const agreementSchema = z.object({ agreed: count, total: count });

export const REVIEWERS = ["people", "model", "unstated"] as const;

export const reviewSchema = z.object({
  of: z.string().describe("The name of the version that was reviewed"),
  by: z.enum(REVIEWERS).describe("As the curator states it"),
  reviewer: z.string().optional(),
  language: agreementSchema.describe("Over the random sample"),
  storage: agreementSchema.describe("Over the random sample"),
  credit: agreementSchema.optional().describe("On provenance, over the random sample"),
  topic: agreementSchema.optional().describe("Over the random sample"),
  doubtful: agreementSchema.describe("Over the cases that were picked as doubtful"),
  byLanguage: z.record(z.string(), z.object({ language: agreementSchema, storage: agreementSchema })).optional(),
  kappa: z.number().optional().describe("Between reviewers, on language"),
});

const creatorSchema = z.object({
  name: z.string(),
  isOrganisation: z.boolean().optional().describe("Its name is kept whole, whatever commas it has"),
  orcid: z.string().optional(),
  affiliation: z.string().optional(),
});

export const manifestSchema = z
  .object({
    schemaVersion: formatVersion(SCHEMA_VERSION),
    name: z.string(),
    revision: z.int().positive().describe("Raised by each redaction, and by each change of the metadata"),
    datasetVersion: z
      .string()
      .regex(/^\d+\.\d+\.\d+$/)
      .optional()
      .describe("The number in the citation files. A version without the field has none of those, and no texts table"),
    createdAt: z.iso.datetime(),
    tool: z.object({ name: z.string(), version: z.string() }),
    rulesVersion: count,
    about: z.object({
      title: z.string(),
      description: z.string().optional(),
      creators: z.array(creatorSchema).default([]),
      doi: z.string().optional(),
      formerDois: z.array(z.string()).optional().describe("Of its contents before a redaction"),
      keywords: z.array(z.string()).optional(),
      url: z.string().nullable(),
      removalContact: z.string().nullable(),
      license: z.string().describe("Of the manifest and tables; copies keep their own"),
    }),
    settings: z.object({
      sources: z.array(z.enum(SOURCES)).default(["github"]).describe("Where the candidates came from"),
      languages: z.array(z.string()),
      perLanguage: count,
      quotas: z.record(z.string(), count).optional().describe("The languages whose number is not `perLanguage`"),
      perRepository: count,
      maxHits: z.union([count, z.literal("all")]),
      profile: z.enum(PROFILES),
      rank: z.enum(RANKS),
      seed: z.int(),
      match: z.boolean().optional().describe("The sets were selected to be alike in size and in code"),
      originals: z.boolean().optional().describe("Derived skills were left out"),
      parallel: z.boolean().optional().describe("Every family that was selected has a member in every language"),
      licensePolicy: z.enum(POLICIES),
      limits: z.record(z.string(), z.number()),
    }),
    inputs: z
      .object({ curation: z.string(), heads: z.string().optional(), references: z.string().optional() })
      .optional()
      .describe("Digests of what corpus.yaml asked and of the commits of the listed repositories and the references"),
    base: z
      .object({
        name: z.string(),
        revision: count,
        deadPins: z.array(idSchema),
        changes: z
          .object({ kept: count, repinned: count, added: count, left: z.record(z.string(), count) })
          .optional()
          .describe("What became of its entries when this version was built, with those that left by outcome"),
        refreshed: z
          .boolean()
          .optional()
          .describe("Its entries were moved to HEAD, and `deadPins` are those that are gone"),
      })
      .nullable(),
    coverage: z.array(coverageSchema),
    funnel: z.array(funnelSchema),
    removed: count.describe("Skills dropped on request; they are named nowhere"),
    unseen: count
      .optional()
      .describe("Skills whose repository is deleted, blocked or out of sight; they are named nowhere"),
    missing: z
      .array(
        z.object({
          what: z.string(),
          why: z.string(),
          place: z.object({ ...repositoryFields, path: z.string().optional() }).optional(),
        }),
      )
      .describe("What the curator published without"),
    reviews: z.array(reviewSchema).optional(),
    corrections: z
      .object({ language: count, license: count })
      .optional()
      .describe("Candidates for which the curator overruled the rules"),
    exclusions: z.record(z.string(), count).optional().describe("Excluded candidates, by the curator's reason"),
    entries: z.array(entrySchema),
    tombstones: z
      .array(z.object({ id: idSchema, language: z.string(), revision: count }))
      .describe("Entries redacted after publication"),
  })
  .meta({ title: "skillcorpus manifest" });

export type Manifest = z.infer<typeof manifestSchema>;
export type Entry = z.infer<typeof entrySchema>;
export type Lineage = Pick<Entry, "formerIds" | "formerPaths">;
export type Candidate = z.infer<typeof candidateSchema>;
export type Coverage = z.infer<typeof coverageSchema>;
export type FunnelRow = z.infer<typeof funnelSchema>;
export type Creator = z.infer<typeof creatorSchema>;
export type Review = z.infer<typeof reviewSchema>;

export type SourceKind = (typeof SOURCES)[number];
