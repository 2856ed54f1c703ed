import { z } from "zod";
import { unique } from "../../support/collections.js";
import { codeWord, meaning, type ProgramEngine, type ScanResult, severity, TIMED_OUT, verdictFor } from "./engine.js";
import { pythonTool } from "./install.js";

const GOVERNANCE = /^MANIFEST_|_VAGUE_DESCRIPTION$/;

const report = z
  .object({
    is_safe: z.boolean(),
    findings: z.array(z.object({ rule_id: z.string(), severity, title: meaning, file_path: z.string().nullish() })),
    analyzers_failed: z
      .array(z.object({ analyzer: codeWord, error: z.string().catch("") }).catch({ analyzer: "unknown", error: "" }))
      .nullish(),
  })
  .transform(({ is_safe, findings, analyzers_failed }): ScanResult => {
    const partial = Boolean(analyzers_failed?.length);
    const hasCause = findings.some((finding) => finding.severity === "HIGH" || finding.severity === "CRITICAL");
    return {
      verdict: is_safe ? "safe" : verdictFor({ isFlagged: hasCause || !partial, partial }),
      partial,
      reasons: unique(analyzers_failed?.map(({ analyzer }) => `${analyzer} failed`) ?? []),
      ranOutOfTime: analyzers_failed?.some(({ error }) => TIMED_OUT.test(error)) ?? false,
      findings: findings.map((finding) => ({
        rule: finding.rule_id,
        severity: finding.severity,
        file: finding.file_path ?? null,
        meaning: finding.title,
        ...(GOVERNANCE.test(finding.rule_id) && { isGovernance: true }),
      })),
    };
  });

export function cisco(policy: "balanced" | "quiet"): ProgramEngine {
  const args = (folder: string): string[] => ["scan", folder, "--format", "json", "--policy", policy];
  return {
    program: "skill-scanner",
    install: pythonTool("cisco-ai-skill-scanner==2.3.2"),
    warm: ["cisco.py"],
    args,
    model: {
      args: (folder) => [...args(folder), "--use-llm"],
      env: (url, model) => ({
        SKILL_SCANNER_LLM_MODEL: `openai/${model}`,
        SKILL_SCANNER_LLM_BASE_URL: url,
        SKILL_SCANNER_LLM_API_KEY: "unused",
      }),
    },
    declines: /Error loading skill/,
    report,
  };
}
