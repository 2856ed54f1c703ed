import { z } from "zod";
import {
  codeWord,
  isAtLeast,
  meaning,
  type ProgramEngine,
  type ScanResult,
  severity,
  TIMED_OUT,
  verdictFor,
} from "./engine.js";
import { pythonTool } from "./install.js";
import { skillspector } from "./skillspector.js";

// Its overall status also fails a skill for a missing author or heading, which says nothing about safety.
const SECURITY_VALIDATOR = /security|\bpii\b|secret|code.risk|unicode|vulnerab/i;

const CAUSES: [RegExp, string][] = [
  [TIMED_OUT, "timed out"],
  [/not (?:installed|found|available)/i, "is not installed"],
  [/JSON|does not match/, "gave a reply that was rejected"],
];

/** Findings that say that SKILL.md could not be read as a skill. The engine scores such a file all the same, and well. */
const UNPARSED = ["file_readable", "frontmatter_format", "yaml_syntax", "frontmatter_content"];

const scored = z.object({ score: z.number() }).transform(({ score }) => score);
const quality = z
  .object({
    overall_score: z.number(),
    dimensions: z.object({ correctness: scored, discoverability: scored, reliability: scored, efficiency: scored }),
  })
  .transform(({ overall_score, dimensions }) => ({ overall: overall_score, ...dimensions }));
const finding = z.object({
  check_name: z.string(),
  severity,
  file_path: z.string().nullish(),
  line_number: z.int().nullish().catch(null),
  message: z.string().catch(""),
  suggestion: z.string().catch(""),
});

/** All checks but the one of dependencies, which needs a network. */
const OFFLINE_CHECKS = "schema,version,security,pii,license,code-integrity,unicode,quality,lint";

function argsWith(mode: string): ProgramEngine["args"] {
  return (folder, out, version) => {
    const isEarly = /^0\.[0-3]\./.test(version);
    const command = isEarly
      ? ["validate", folder, "--no-dedup", "--continue-on-failure"]
      : ["tier1", folder, "--checks", OFFLINE_CHECKS];
    return [...command, mode, "-r", "json", "-o", out];
  };
}

export const skillevaluator: ProgramEngine = {
  program: "skillevaluator",
  install: pythonTool(
    '"skillevaluator[security] @ git+https://github.com/NVIDIA/SkillEvaluator.git@e70f0e3ee68bb72d8cf68178a7d4fa2052bc1433"',
  ),
  tools: {
    skillspector: skillspector.install,
    semgrep: pythonTool("semgrep==1.190.0"),
    gitleaks: "go install github.com/zricethezav/gitleaks/v8@v8.30.1",
    bandit: "its [security] extra",
  },
  warm: [],
  args: argsWith("--no-llm"),
  model: {
    args: argsWith("--llm"),
    env: (url, model) => ({
      SKILL_EVAL_LLM_PROVIDER: "openai-compatible",
      SKILL_EVAL_LLM_BASE_URL: url,
      SKILL_EVAL_LLM_MODEL: model,
      SKILL_EVAL_LLM_API_KEY: "unused",
    }),
  },
  // From 1.0 on it would download any tool that it is not pointed to.
  toolVariable: (tool) => `SKILLEVALUATOR_${tool.toUpperCase()}_PATH`,
  reportFile: /^skillevaluator-.*\.json$/,
  declines: /could not (?:auto-)?detect|no SKILL\.md/i,
  report: z
    .object({
      overall_status: z.string(),
      incomplete_scans: z.array(codeWord).nullish(),
      results: z.array(
        z.object({
          validator: z.string(),
          status: z.string().nullish(),
          findings: z.array(finding).default([]),
          incomplete_scans: z.array(codeWord).catch([]),
          legacy: z
            .object({ errors: z.array(z.string()), warnings: z.array(z.string()) })
            .partial()
            .catch({}),
        }),
      ),
      quality_summary: z.array(quality.nullable().catch(null)).nullish(),
    })
    .transform(({ overall_status, incomplete_scans, results, quality_summary }): ScanResult => {
      const security = results.filter(({ validator }) => SECURITY_VALIDATOR.test(validator));
      const findings = security.flatMap((result) =>
        result.findings.map((each) => ({
          rule: each.check_name,
          severity: each.severity,
          file: each.file_path ?? null,
          meaning: meaning.parse(each.message),
        })),
      );
      const partial = overall_status === "incomplete" || Boolean(incomplete_scans?.length) || security.length === 0;
      const reasons = (incomplete_scans ?? []).map((tool) => {
        const own = results.filter((result) => result.incomplete_scans.includes(tool));
        const said = own.flatMap(({ legacy }) => [...(legacy.errors ?? []), ...(legacy.warnings ?? [])]);
        const about = said.filter((line) => line.toLowerCase().startsWith(tool.toLowerCase())).join("\n");
        return `${tool} ${CAUSES.find(([words]) => words.test(about))?.[1] ?? "did not complete"}`;
      });
      const isFlagged =
        security.some(({ status }) => status === "failed") || findings.some((each) => isAtLeast(each.severity, "HIGH"));
      const isUnparsed = results.some((result) => result.findings.some((each) => UNPARSED.includes(each.check_name)));
      return {
        verdict: verdictFor({ isFlagged, partial }),
        status: overall_status,
        partial,
        reasons,
        ranOutOfTime: reasons.some((reason) => reason.endsWith("timed out")),
        findings,
        suggestions: results
          .filter(({ validator }) => /quality/i.test(validator))
          .flatMap((result) => result.findings)
          .map((each) => ({
            file: each.file_path ?? null,
            line: each.line_number ?? null,
            message: each.message,
            fix: each.suggestion,
          })),
        ...(isUnparsed ? { isUnparsed } : { quality: quality_summary?.[0] ?? undefined }),
      };
    }),
};
