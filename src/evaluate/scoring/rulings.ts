import { join } from "node:path";
import { z } from "zod";
import { resultKey } from "../../execution/result-cache.js";
import { writeAtomically } from "../../support/files.js";
import { formatVersion } from "../../support/validate.js";
import { readYaml, readYamlDocument } from "../../support/yaml-file.js";
import type { CaseResult } from "../trials.js";
import { MEASURES } from "./score.js";

const RULINGS_FILE = "rulings.yaml";

const mark = (top: number): z.ZodType<number | undefined> => z.int().min(0).max(top).optional();

const rulingsFile = z.strictObject({
  version: formatVersion(1).optional(),
  rulings: z
    .array(
      z.strictObject({
        case: z.coerce.string(),
        step: z.union([z.int(), z.literal("final")]),
        /** A ruling holds for the one transcript that its author read. */
        transcript: z.coerce.string(),
        completion: mark(1),
        correctness: mark(2),
        quality: mark(2),
        by: z.string().optional(),
        reason: z.string().optional(),
      }),
    )
    .default([]),
});

const NEW_FILE = `# The judge's answers differed on these steps. Read each transcript in report.html, fill in the scores, and run again.
# completion is 0 or 1; correctness and quality are 0, 1 or 2.
version: 1
rulings: []
`;

/** Puts a person's rulings in the place of uncertain scores, and lists those that still want one in the workspace's file. */
export async function applyRulings(root: string, results: CaseResult[]): Promise<void> {
  const path = join(root, RULINGS_FILE);
  const { rulings } = readYaml(path, rulingsFile);
  const uncertain = results.flatMap(({ case: { test_case_id }, withSkill }) =>
    withSkill.flatMap(({ events, scores }) =>
      scores
        .filter(({ stability }) => stability === "uncertain")
        .map((score) => ({
          score,
          place: { case: test_case_id, step: score.step, transcript: `t${resultKey(events)}` },
        })),
    ),
  );
  const document = readYamlDocument(path, rulingsFile, NEW_FILE);
  for (const { score, place } of uncertain) {
    const ruling = rulings.find(
      (each) => each.case === place.case && each.step === place.step && each.transcript === place.transcript,
    );
    const blank = { completion: null, correctness: null, quality: null, by: null, reason: null };
    if (!ruling) document.addIn(["rulings"], document.createNode({ ...place, ...blank }, { flow: false }));
    else if (MEASURES.every((measure) => ruling[measure] !== undefined)) {
      const { completion, correctness, quality, by = "a person", reason = "" } = ruling;
      // A person cannot overrule a check by code either.
      Object.assign(score, {
        completion,
        correctness: score.correctness ?? correctness,
        quality,
        status: "ruled",
        reason: `Ruled by ${by}. ${reason}`.trim(),
      });
    }
  }
  if (uncertain.length > 0) await writeAtomically(path, document.toString({ lineWidth: 0, collectionStyle: "block" }));
}
