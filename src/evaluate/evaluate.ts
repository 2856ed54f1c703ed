import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { FILES } from "../format/version.js";
import { UsageError } from "../support/errors.js";
import { isFolder, toJson, writeAtomically } from "../support/files.js";
import { assess, completeCases, estimateRun, freezeCases, type Report, type Session } from "./assess.js";
import type { CaseSet } from "./cases/cases.js";
import { casesInFile, ownCases } from "./cases/find.js";
import { type CorpusEvaluation, evaluateCorpus } from "./corpus.js";
import type { EvalDirectory } from "./directory.js";
import { type Improvement, improve } from "./improve.js";
import type { ModelJobRunner } from "./jobs/runner.js";
import type { EvaluateOptions } from "./options.js";
import { REPORT_FORMS } from "./report/report.js";
import { announce, warner, withSession } from "./session.js";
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
  return withSession(
    options,
    async (session) => {
      const { directory, cache, tasks } = session;
      const given = tasks ? { cases: tasks.cases, probes: [] } : casesAtHand(skill, directory, options);
      if (options.draft) return { ...unrun, files: [await writeDraft(skill, given, session)] };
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

/** The cases that the user names, or else the skill's own, or else a draft that the user may have edited. */
function casesAtHand(skill: Skill, { draftPath }: EvalDirectory, options: EvaluateOptions): CaseSet {
  const warn = warner(options);
  if (options.cases !== undefined) return casesInFile(options.cases, skill, warn);
  const own = ownCases(skill, warn);
  return own.cases.length === 0 && existsSync(draftPath) ? casesInFile(draftPath, skill, warn) : own;
}

async function writeDraft(skill: Skill, given: CaseSet, session: Session): Promise<string> {
  const { draftPath } = session.directory;
  if (given.cases.length > 0)
    throw new UsageError(
      `There are cases already, in the skill, in --cases or in ${draftPath}. Edit those, and run without --draft.`,
    );
  const { cases, probes } = await completeCases(skill, given, session);
  await writeAtomically(draftPath, toJson({ cases, triggers: probes }));
  return draftPath;
}
