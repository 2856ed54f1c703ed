import { z } from "zod";
import { ResultsFolder } from "../scan/results/folder.js";
import { readScans } from "../scan/scorecard/scorecard.js";
import { readJson } from "../support/files.js";
import { packagePath } from "../support/package-files.js";
import { checkSchema } from "./records.js";

const score = checkSchema.pick({ quality: true, engines: true });

/** With no quality, the engine could not read the skill. */
export type Score = z.infer<typeof score>;

/** Scores by digest. Of scan results only quality is taken, since the scorecard promises to name no flagged skill. */
export async function scoresIn(results: string | undefined): Promise<Map<string, Score>> {
  const runs = results === undefined ? [] : (await readScans(new ResultsFolder(results), undefined)).runs;
  const scores = new Map<string, Score>();
  for (const { run, observations } of runs) {
    const engines = [{ name: run.engine, version: run.engineVersion }];
    for (const { subject, reading } of observations)
      if (reading.quality || reading.isUnparsed)
        scores.set(subject.digest, { quality: reading.quality ?? null, engines });
  }
  return scores;
}

/** What SkillEvaluator said of the sample when scripts/record-sample.js ran it. */
export async function recordedScores(): Promise<Map<string, Score>> {
  return new Map(Object.entries(await readJson(packagePath("data/sample-scores.json"), z.record(z.string(), score))));
}
