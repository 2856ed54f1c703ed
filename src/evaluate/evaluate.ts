import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { FILES } from "../format/version.js";
import { UsageError } from "../support/errors.js";
import { isFolder } from "../support/files.js";
import { probeWithProgram, requireProgram } from "./agents/programs.js";
import { assess, estimateRun, freezeCases, probesOf, type Report } from "./assess.js";
import type { CaseSet } from "./cases/cases.js";
import { casesInFile, ownCases } from "./cases/find.js";
import { type CorpusEvaluation, evaluateCorpus } from "./corpus.js";
import { type Improvement, improve } from "./improve.js";
import type { ModelJobRunner } from "./jobs/runner.js";
import type { EvaluateOptions } from "./options.js";
import { REPORT_FORMS } from "./report/report.js";
import { triggersOf } from "./scoring/verdict.js";
import { announce, trialSettings, warner, withSession } from "./session.js";
import { readSkill, type Skill } from "./skill.js";
import { structureOf } from "./structure/structure.js";

/** The report, less its transcripts. Where no case was run, `passed` and `lift` are null. */
export interface SkillEvaluation
  extends Pick<Report, "structure" | "badCases" | "lift" | "triggers">,
    Partial<Omit<Report, "structure" | "badCases" | "lift" | "triggers" | "passed" | "results">> {
  passed: boolean | null;
  /** The reports that were written. */
  files: string[];
  estimate?: { least: number; most: number };
  /** What this run paid for. */
  cost?: { calls: number; tokens: number };
  improvement?: Improvement | null;
}

/** Evaluates a skill, or each entry of a corpus version. Whatever a skill runs, it runs in a sandbox. */
export async function evaluate(
  path: string,
  options: EvaluateOptions = {},
): Promise<SkillEvaluation | CorpusEvaluation> {
  const isVersion = isFolder(path)
    ? existsSync(join(path, FILES.manifest)) && !existsSync(join(path, "SKILL.md"))
    : basename(path) === FILES.manifest;
  return isVersion ? evaluateCorpus(path, options) : evaluateSkill(path, options);
}

export async function evaluateSkill(
  path: string,
  options: EvaluateOptions,
  replay?: ModelJobRunner,
): Promise<SkillEvaluation> {
  const { agent, env = process.env } = options;
  const warn = warner(options);
  const skill = await readSkill(path, options.out, warn);
  const unrun = { structure: structureOf(skill), badCases: [], passed: null, lift: null, triggers: null, files: [] };
  if (options.structure) return unrun;
  if (options.cases !== undefined && options.tasks !== undefined)
    throw new UsageError("Give --cases or --tasks, not both.");
  if (!skill.description && options.activation !== "forced")
    throw new UsageError(
      "The skill has no description, so no agent would load it. Add one, or use --activation forced.",
    );
  if (agent) requireProgram(agent, env);
  const written = (): CaseSet =>
    options.cases === undefined ? ownCases(skill, warn) : casesInFile(options.cases, skill, warn);
  if (agent && !options.model) return { ...unrun, triggers: await probeOnly(agent, skill, written(), options) };

  return withSession(
    options,
    async (session) => {
      const { directory, cache, tasks } = session;
      const given = tasks ? { cases: tasks.cases, probes: [] } : written();
      const calls = await estimateRun(skill, given, session);
      if (!replay) announce(calls, options);
      if (options.dryRun) return { ...unrun, estimate: calls };
      const set = await freezeCases(skill, given, session);
      const report = await assess(skill, await directory.versionOf(skill), set, session);
      const named = Array.isArray(options.improve) ? options.improve : [];
      const improvement = options.improve ? await improve(skill, report, set, named, session) : undefined;
      const { results, ...summary } = report;
      const files = REPORT_FORMS.map((ending) => directory.reportPath(report.skill.version, ending));
      return {
        ...summary,
        files,
        estimate: calls,
        cost: { calls: cache.budget.calls, tokens: cache.budget.tokens },
        improvement,
      };
    },
    replay,
  );
}

async function probeOnly(
  agent: NonNullable<EvaluateOptions["agent"]>,
  skill: Skill,
  set: CaseSet,
  options: EvaluateOptions,
): Promise<Report["triggers"]> {
  const settings = trialSettings(options);
  const probes = probesOf(set, { agent, settings, tasks: null });
  if (!probes.some(({ should_trigger }) => should_trigger))
    throw new UsageError("There is no prompt that should load the skill. Give --cases, or a --model to draft some.");
  return options.dryRun
    ? null
    : triggersOf(await probeWithProgram(agent, skill, probes, { ...options, ...settings }), agent);
}
