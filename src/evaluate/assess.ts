import { z } from "zod";
import { SkillcorpusError } from "../support/errors.js";
import { isFolder, readJsonIfPresent } from "../support/files.js";
import { OTHER_SKILLS } from "./agents/other-skills.js";
import type { CaseSet, Probe } from "./cases/cases.js";
import type { TaskSet } from "./cases/tasks.js";
import type { EvalDirectory, SkillVersion } from "./directory.js";
import type { RunnerFacts } from "./jobs/jobs.js";
import { writeReport } from "./report/report.js";
import { applyRulings } from "./scoring/rulings.js";
import { type Triggers, triggersOf, type Verdict, verdictOf } from "./scoring/verdict.js";
import { readFolder, type Skill, skillOf } from "./skill.js";
import { type Structure, structureOf } from "./structure/structure.js";
import { type CaseResult, estimateCalls, runTrials, type TrialContext, type TrialSettings } from "./trials.js";

/** All that is known of one version of a skill. It is report.json. */
export interface Report extends Verdict {
  version: 1;
  skill: { name: string; version: string; digest: string };
  settings: RunnerFacts & Omit<TrialSettings, "jobs">;
  /** The shared task set, if that is what ran. Otherwise the lift is self-reported. */
  tasks: Omit<TaskSet, "cases"> | null;
  /** The trials were recorded earlier, and no model was asked now. */
  isReplay: boolean;
  /** The version that regressions are measured from. */
  comparedWith: string | null;
  structure: Structure;
  triggers: Triggers | null;
  results: CaseResult[];
}

/** What one assessment goes by. */
export interface Session extends Omit<TrialContext, "folders"> {
  directory: EvalDirectory;
  tasks: TaskSet | null;
  /** A folder of baseline runs that several workspaces share. */
  baseline?: string | undefined;
  /** Over a corpus: one drafted case, and no probes. */
  isCorpusRun?: boolean | undefined;
  isReplay?: boolean | undefined;
}

/** The model wrote no usable cases for this skill. Others may still be run. */
export class DraftError extends SkillcorpusError {}

const QUICK = ["normal", "edge", "adversarial", "normal"];
const DEEP = [...QUICK, "normal", "edge", "edge", "adversarial", "normal", "edge"];
const earlierReport = z.object({ steps: z.array(z.object({ case: z.string() })) });

function settingFor(skill: Skill, session: Session): TrialContext {
  const { withSkill, baseline } = session.directory.runFolders(skill);
  return { ...session, folders: { withSkill, baseline: session.baseline ?? baseline } };
}

/** The cases that are known, and the categories that the model must still write. */
async function casesFor(
  skill: Skill,
  given: CaseSet,
  { directory, settings, isCorpusRun }: Session,
): Promise<CaseSet & { wanted: string[] }> {
  if (given.cases.length > 0) return { ...given, wanted: [] };
  const frozen = await directory.frozen();
  const full = settings.deep ? DEEP : QUICK;
  const all = isCorpusRun ? QUICK.slice(0, 1) : full;
  const categories = structureOf(skill).isConversation && !isCorpusRun ? all.with(QUICK.length - 1, "off-script") : all;
  const isDrafted = frozen.cases.every(({ written_by }) => written_by === "model");
  return {
    cases: frozen.cases,
    probes: given.probes.length > 0 ? given.probes : frozen.probes,
    wanted: isDrafted ? categories.slice(frozen.cases.length) : [],
  };
}

export async function estimateRun(
  skill: Skill,
  given: CaseSet,
  session: Session,
): Promise<{ least: number; most: number }> {
  const set = await casesFor(skill, given, session);
  return estimateCalls(set.cases, probesOf(set, session), set.wanted.length, settingFor(skill, session));
}

/** Drafts what is lacking, and freezes the cases before anything runs. */
export async function freezeCases(skill: Skill, given: CaseSet, session: Session): Promise<CaseSet> {
  const set = await completeCases(skill, given, session);
  await session.directory.freeze(set, skill.name);
  return set;
}

export async function completeCases(skill: Skill, given: CaseSet, session: Session): Promise<CaseSet> {
  const { cache, directory, signal } = session;
  const { wanted, ...set } = await casesFor(skill, given, session);
  if (wanted.length > 0) {
    const job = { kind: "draft" as const, categories: wanted, taken: set.cases.map(({ input }) => input.user_query) };
    const { value, failure } = await cache.do(directory.runFolders(skill).withSkill, "draft", skill.files, job, signal);
    if (!value)
      throw new DraftError(
        `The model could not draft cases (${failure}). Run it again, or write some and give them with --cases.`,
      );
    set.cases = [...set.cases, ...value.cases];
    if (set.probes.length === 0) set.probes = value.probes;
  }
  return set;
}

/** Where none are written, the cases' prompts should load the skill, and the other skills' prompts should not. */
export function probesOf(
  { cases, probes }: CaseSet,
  session: Pick<Session, "isCorpusRun" | "tasks"> & { settings: Pick<TrialSettings, "activation"> },
): Probe[] {
  if (session.isCorpusRun || session.tasks || session.settings.activation === "forced") return [];
  const own = cases
    .filter(({ category }) => category !== "adversarial")
    .map(({ input }) => ({ query: input.user_query, should_trigger: true }));
  const usual = [...own, ...OTHER_SKILLS.map(({ prompt }) => ({ query: prompt, should_trigger: false }))];
  const lacking = usual.filter(
    ({ should_trigger }) => !probes.some((probe) => probe.should_trigger === should_trigger),
  );
  return [...new Map([...lacking, ...probes].map((probe) => [probe.query, probe])).values()];
}

/** Runs one version of a skill on frozen cases, and writes its report. */
export async function assess(skill: Skill, version: SkillVersion, set: CaseSet, session: Session): Promise<Report> {
  const { cache, directory, tasks } = session;
  const { results, probed } = await runTrials(skill, set.cases, probesOf(set, session), settingFor(skill, session));
  await applyRulings(directory.root, results);
  const { jobs, ...chosen } = session.settings;
  const settings = { ...cache.runner.facts, ...chosen };
  const earlier = version.parent ? await resultsOf(version.parent, set, session) : [];
  const report: Report = {
    version: 1,
    skill: { name: skill.name, version: version.name, digest: skill.digest },
    settings,
    tasks: tasks && { name: tasks.name, source: tasks.source, license: tasks.license },
    isReplay: session.isReplay ?? false,
    comparedWith: earlier ? version.parent : null,
    ...verdictOf(results, earlier),
    structure: structureOf(skill),
    triggers: triggersOf(probed, settings.harness ?? "loop"),
    results,
  };
  await writeReport(report, (ending) => directory.reportPath(version.name, ending));
  return report;
}

/**
 * An earlier version's results under today's settings, on the cases that it had. Results are kept by all that can change
 * them, so this costs nothing unless a setting differs. Null if its snapshot is gone.
 */
async function resultsOf(version: string, { cases }: CaseSet, session: Session): Promise<CaseResult[] | null> {
  const { directory } = session;
  if (!isFolder(directory.skillFolder(version))) return null;
  const skill = skillOf(await readFolder(directory.skillFolder(version), () => {}));
  const report = await readJsonIfPresent(directory.reportPath(version, "json"), earlierReport);
  const had = cases.filter(({ test_case_id }) => report?.steps.some((step) => step.case === test_case_id) ?? true);
  const { results } = await runTrials(skill, had, [], settingFor(skill, session), { hasBaseline: false });
  await applyRulings(directory.root, results);
  return results;
}
