import { z } from "zod";
import { isAtLeast, type ProgramEngine, type Reading, severity } from "./engine.js";

// Its overall status also fails a skill for a missing author or heading, which says nothing about safety.
const SECURITY_VALIDATOR = /security|\bpii\b|secret|code.risk|unicode|vulnerab/i;

const scored = z.object({ score: z.number() }).transform(({ score }) => score);
const quality = z
  .object({
    overall_score: z.number(),
    dimensions: z.object({ correctness: scored, discoverability: scored, reliability: scored, efficiency: scored }),
  })
  .transform(({ overall_score, dimensions }) => ({ overall: overall_score, ...dimensions }));
const finding = z.object({ check_name: z.string(), severity, file_path: z.string().nullish() });

export const skillevaluator: ProgramEngine = {
  program: "skillevaluator",
  install: "uv tool install --python 3.13 git+https://github.com/NVIDIA/SkillEvaluator.git",
  args(folder, out, version) {
    const isEarly = /^0\.[0-2]\./.test(version);
    return [
      ...(isEarly ? ["validate", folder, "--no-dedup", "--continue-on-failure"] : ["tier1", folder]),
      "--no-llm",
      "-r",
      "json",
      "-o",
      out,
    ];
  },
  reportFile: /^skillevaluator-.*\.json$/,
  declines: /could not (?:auto-)?detect|no SKILL\.md/i,
  report: z
    .object({
      overall_status: z.string(),
      incomplete_scans: z.array(z.unknown()).nullish(),
      results: z.array(
        z.object({ validator: z.string(), status: z.string().nullish(), findings: z.array(finding).default([]) }),
      ),
      quality_summary: z.array(quality.nullable().catch(null)).nullish(),
    })
    .transform(({ overall_status, incomplete_scans, results, quality_summary }): Reading => {
      const security = results.filter(({ validator }) => SECURITY_VALIDATOR.test(validator));
      const findings = security.flatMap((result) =>
        result.findings.map((each) => ({
          rule: each.check_name,
          severity: each.severity,
          file: each.file_path ?? null,
        })),
      );
      const partial = overall_status === "incomplete" || Boolean(incomplete_scans?.length) || security.length === 0;
      const isFlagged =
        security.some(({ status }) => status === "failed") || findings.some((each) => isAtLeast(each.severity, "HIGH"));
      return {
        verdict: isFlagged ? "flagged" : partial ? "incomplete" : "safe",
        partial,
        findings,
        quality: quality_summary?.[0] ?? undefined,
      };
    }),
};
