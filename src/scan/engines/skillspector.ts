import { z } from "zod";
import { type ProgramEngine, type Reading, severity } from "./engine.js";

/** Up to this score the engine says SAFE, unless its analysis is incomplete. */
const HIGHEST_SAFE_SCORE = 20;

export const skillspector: ProgramEngine = {
  program: "skillspector",
  install: "uv tool install git+https://github.com/NVIDIA/SkillSpector.git@6d0b7c8",
  args: (folder) => ["scan", folder, "--no-llm", "--format", "json"],
  declines: /unsupported (?:input|file)|no SKILL\.md/i,
  report: z
    .object({
      risk_assessment: z.object({ score: z.number(), recommendation: z.string() }),
      issues: z.array(
        z.object({ id: z.string(), severity, location: z.object({ file: z.string().nullish() }).nullish() }),
      ),
      execution_successful: z.boolean().nullish(),
      analysis_completeness: z.object({ is_complete: z.boolean().nullish() }).nullish(),
    })
    .transform(({ risk_assessment: { score, recommendation }, issues, ...run }): Reading => {
      const partial = run.execution_successful === false || run.analysis_completeness?.is_complete === false;
      const wasLowered = partial && recommendation === "CAUTION" && score <= HIGHEST_SAFE_SCORE;
      return {
        verdict: recommendation === "SAFE" ? "safe" : wasLowered ? "incomplete" : "flagged",
        partial,
        findings: issues.map((issue) => ({
          rule: issue.id,
          severity: issue.severity,
          file: issue.location?.file ?? null,
        })),
        risk: score,
      };
    }),
};
