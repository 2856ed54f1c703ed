import { z } from "zod";
import { unique } from "../../support/collections.js";
import { codeWord, meaning, type ProgramEngine, type ScanResult, severity, TIMED_OUT, verdictFor } from "./engine.js";
import { pythonTool } from "./install.js";

/** Up to this score the engine says SAFE, unless its analysis is incomplete. */
const HIGHEST_SAFE_SCORE = 20;

const causes = z.array(z.object({ reason_code: codeWord.nullish(), status: z.string().nullish() })).catch([]);
/** An analyser that was switched off, or had nothing to read, is no gap in the analysis. */
const AS_PLANNED = ["completed", "disabled", "not_applicable"];

export const skillspector: ProgramEngine = {
  program: "skillspector",
  install: pythonTool("git+https://github.com/NVIDIA/SkillSpector.git@698e2bf29c7d32aa8211ada677382460c01900d7"),
  warm: ["skillspector.py"],
  args: (folder) => ["scan", folder, "--no-llm", "--format", "json"],
  model: {
    args: (folder) => ["scan", folder, "--format", "json"],
    env: (url, model) => ({
      SKILLSPECTOR_PROVIDER: "openai",
      SKILLSPECTOR_MODEL: model,
      OPENAI_BASE_URL: url,
      OPENAI_API_KEY: "unused",
    }),
  },
  declines: /unsupported (?:input|file)|no SKILL\.md/i,
  report: z
    .object({
      risk_assessment: z.object({ score: z.number(), recommendation: z.string() }),
      issues: z.array(
        z.object({
          id: z.string(),
          severity,
          pattern: meaning,
          category: meaning,
          location: z.object({ file: z.string().nullish() }).nullish(),
        }),
      ),
      execution_successful: z.boolean().nullish(),
      analysis_completeness: z
        .object({ is_complete: z.boolean().nullish(), ledger_exceptions: causes, analyzer_statuses: causes })
        .nullish(),
    })
    .transform(({ risk_assessment: { score, recommendation }, issues, ...run }): ScanResult => {
      const partial = run.execution_successful === false || run.analysis_completeness?.is_complete === false;
      const { ledger_exceptions = [], analyzer_statuses = [] } = run.analysis_completeness ?? {};
      const reasons = unique(
        [...ledger_exceptions, ...analyzer_statuses].flatMap(({ status, reason_code }) =>
          reason_code && !AS_PLANNED.includes(status ?? "") ? [reason_code] : [],
        ),
      );
      const wasLowered = partial && recommendation === "CAUTION" && score <= HIGHEST_SAFE_SCORE;
      return {
        verdict: recommendation === "SAFE" ? "safe" : verdictFor({ isFlagged: !wasLowered, partial }),
        status: recommendation,
        partial,
        reasons,
        ranOutOfTime: reasons.some((reason) => TIMED_OUT.test(reason)),
        findings: issues.map((issue) => ({
          rule: issue.id,
          severity: issue.severity,
          file: issue.location?.file ?? null,
          meaning: issue.pattern ?? issue.category,
        })),
        risk: score,
      };
    }),
};
