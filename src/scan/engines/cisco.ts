import { z } from "zod";
import { type ProgramEngine, type Reading, severity } from "./engine.js";

const report = z
  .object({
    is_safe: z.boolean(),
    findings: z.array(z.object({ rule_id: z.string(), severity, file_path: z.string().nullish() })),
    analyzers_failed: z.array(z.unknown()).nullish(),
  })
  .transform(({ is_safe, findings, analyzers_failed }): Reading => {
    const partial = Boolean(analyzers_failed?.length);
    const hasCause = findings.some((finding) => finding.severity === "HIGH" || finding.severity === "CRITICAL");
    return {
      verdict: is_safe ? "safe" : partial && !hasCause ? "incomplete" : "flagged",
      partial,
      findings: findings.map((finding) => ({
        rule: finding.rule_id,
        severity: finding.severity,
        file: finding.file_path ?? null,
      })),
    };
  });

export function cisco(policy: "balanced" | "quiet"): ProgramEngine {
  return {
    program: "skill-scanner",
    install: "pip install cisco-ai-skill-scanner==2.3.2",
    args: (folder) => ["scan", folder, "--format", "json", "--policy", policy],
    declines: /Error loading skill/,
    report,
  };
}
