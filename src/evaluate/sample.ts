import { z } from "zod";
import { SkillcorpusError } from "../support/errors.js";
import { readJson } from "../support/files.js";
import { packagePath } from "../support/package-files.js";
import { formatVersion } from "../support/validate.js";
import { jobResultSchema, runnerFactsSchema } from "./jobs/jobs.js";
import type { ModelJobRunner } from "./jobs/runner.js";
import { evaluateSkill, type SkillEvaluation } from "./one-skill.js";
import type { EvaluateOptions } from "./options.js";

const recordingFile = z.object({
  version: formatVersion(1),
  facts: runnerFactsSchema,
  trials: z.array(jobResultSchema.extend({ case: z.string(), hasSkill: z.boolean() })),
});

/** Evaluates the example skill with the trials of a recorded run. Only the model is replayed: the scoring is done now. */
export async function evaluateSample({
  out = "sample-evaluation",
  signal,
  onProgress,
}: EvaluateOptions): Promise<SkillEvaluation> {
  const { facts, trials } = await readJson(packagePath("examples/library-desk.recording.json"), recordingFile);
  const replay: ModelJobRunner = {
    facts,
    async run(files, job) {
      const found = trials.find(
        (each) => job.kind === "trial" && each.case === job.case.test_case_id && each.hasSkill === files.length > 0,
      );
      if (!found)
        throw new SkillcorpusError("The example has a case that its recording lacks. Restore the examples folder.");
      return jobResultSchema.parse(found);
    },
    close: async () => {},
  };
  return evaluateSkill(
    packagePath("examples/library-desk"),
    { out, activation: "forced", temperature: 0, signal, onProgress },
    { replay },
  );
}
