import { join } from "node:path";
import { z } from "zod";
import { readJsonIfPresent } from "../support/files.js";
import { formatVersion } from "../support/validate.js";

const id = z.string().regex(/^[a-z0-9][a-z0-9-]*$/);
const subjectSchema = z.object({
  id,
  name: z.string(),
  language: z.string(),
  /** Set for an attack sample. Everything else is an entry, and is taken to be legitimate. */
  pattern: z.string().nullable(),
  repository: z.string().nullable(),
  digest: z.string(),
  packageBytes: z.number(),
  files: z.number(),
  codeFiles: z.number(),
  /** Why it could not be fetched. */
  unfetched: z.string().nullable(),
});
const subjectsFile = z.object({
  version: formatVersion(1),
  corpus: z.object({ title: z.string(), name: z.string(), revision: z.number(), languages: z.array(z.string()) }),
  subjects: z.array(subjectSchema),
});

export const STATUSES = ["completed", "failed", "unsupported"] as const;
const resultSchema = z.object({
  status: z.enum(STATUSES),
  digest: z.string(),
  /** A hash of the engine's version and settings at the time. */
  setup: z.string(),
  seconds: z.number(),
  error: z.enum(["timeout", "too-much-output", "crash", "unreadable-report", "declined"]).optional(),
  /** The end of the engine's error output. It may quote the skill. */
  detail: z.string().optional(),
});
const setupFields = {
  engineVersion: z.string(),
  command: z.array(z.string()),
  timeoutSeconds: z.number(),
  isolation: z.string(),
};
const runFile = z.object({
  version: formatVersion(1),
  engine: z.string(),
  ...setupFields,
  setup: z.string(),
  history: z.array(
    z.object({
      ...setupFields,
      startedAt: z.string(),
      /** Null for a run that was stopped part-way. */
      finishedAt: z.string().nullable(),
      reused: z.number(),
      completed: z.number(),
      failed: z.number(),
      unsupported: z.number(),
    }),
  ),
  results: z.record(id, resultSchema),
});

export type Subject = z.infer<typeof subjectSchema>;
export type SubjectsFile = z.infer<typeof subjectsFile>;
export type Result = z.infer<typeof resultSchema>;
export type RunFile = z.infer<typeof runFile>;

/** Where things are in a results folder. */
export class ResultsFolder {
  readonly raw: string;
  readonly subjectsPath: string;

  constructor(readonly root: string) {
    this.raw = join(root, "raw");
    this.subjectsPath = join(this.raw, "_subjects.json");
  }

  runPath(engine: string): string {
    return join(this.raw, engine, "_run.json");
  }

  reportPath(engine: string, subject: string): string {
    return join(this.raw, engine, `${subject}.json`);
  }

  readSubjects(): Promise<SubjectsFile | null> {
    return readJsonIfPresent(this.subjectsPath, subjectsFile);
  }

  readRun(engine: string): Promise<RunFile | null> {
    return readJsonIfPresent(this.runPath(engine), runFile);
  }
}
