import type { PackageFile } from "../rules/package.js";
import type { RunOptions } from "../support/progress.js";
import { inParallel } from "../support/tasks.js";
import type { Trial } from "./agents/transcript.js";
import type { Case, Expectation, Probe } from "./cases/cases.js";
import type { JobCache } from "./jobs/job-cache.js";
import type { Job, Judgment, TrialJob } from "./jobs/jobs.js";
import { NO_JUDGE } from "./options.js";
import { assertionsForJudge } from "./scoring/assertions.js";
import { Copies, type Output } from "./scoring/output.js";
import { type Judgments, type OutcomeScore, type StepScore, scoreOutcome, scoreSteps } from "./scoring/score.js";
import type { Skill } from "./skill.js";

export interface TrialSettings extends Pick<TrialJob, "activation" | "maxSteps" | "temperature" | "rivals"> {
  repeat: number;
  deep: boolean;
  jobs: number;
}

export interface ScoredTrial extends Trial {
  outcome: OutcomeScore;
  /** The baseline has none, since it has no skill to follow. */
  scores: StepScore[];
  tokens: number;
  calls: number;
}

export interface CaseResult {
  case: Case;
  withSkill: ScoredTrial[];
  baseline: ScoredTrial[];
}

/** `loaded` is in how many of `runs` the skill was loaded. A run that failed is in neither. */
export type ProbeResult = Probe & { loaded: number; runs: number; siblingLoaded?: number | undefined };

export interface TrialContext extends RunOptions {
  cache: JobCache;
  settings: TrialSettings;
  /** Where results are kept: those with this version of the skill, and those without any. */
  folders: { withSkill: string; baseline: string };
}

const DEEP_ROUNDS = 3;
const PROBE_STEPS = 5;

interface Planned {
  side: "withSkill" | "baseline";
  label: string;
  job: TrialJob;
}

function plan(
  cases: Case[],
  probes: Probe[],
  { repeat, activation, maxSteps, temperature, rivals }: TrialSettings,
): Planned[] {
  const repeats = Array.from({ length: repeat }, (_, at) => at + 1);
  const job = { kind: "trial", activation, maxSteps, temperature, rivals, isProbe: false } as const;
  const trials = cases.flatMap((each) =>
    repeats.flatMap((number) =>
      (["withSkill", "baseline"] as const).map((side) => ({
        side,
        label: `${each.test_case_id}.${number}`,
        job: { ...job, case: each, repeat: number },
      })),
    ),
  );
  const probing = probes.flatMap(({ query }) =>
    repeats.map((number): Planned => {
      const probe = { case: caseOfProbe(query), activation: "auto", maxSteps: PROBE_STEPS, isProbe: true } as const;
      return { side: "withSkill", label: "probe", job: { ...job, ...probe, repeat: number } };
    }),
  );
  return [...trials, ...probing];
}

function caseOfProbe(query: string): Case {
  const input = { user_query: query, follow_ups: [], context_files: [], http: [] };
  return {
    test_case_id: "probe",
    name: "",
    category: "probe",
    written_by: "author",
    input,
    expected_results: { per_step: [], final_output: null },
  };
}

function roundsFor({ side, job }: Planned, { cache, settings }: TrialContext): number {
  if (side === "baseline" || !isJudged(job, cache)) return 0;
  return settings.deep ? DEEP_ROUNDS : 1;
}

function isJudged(job: TrialJob, cache: JobCache): boolean {
  return !job.isProbe && !job.case.test && cache.runner.facts.judge !== NO_JUDGE;
}

async function runAndScore(each: Planned, skill: Skill, copies: Copies, setting: TrialContext): Promise<ScoredTrial> {
  const { cache, folders, signal } = setting;
  const { side, label, job } = each;
  const {
    value: trial,
    tokens,
    calls,
  } = await cache.do(folders[side], label, side === "withSkill" ? skill.files : [], job, signal);
  if (!trial) throw new Error("A trial gave no transcript");
  const ask = async (
    question: Job & { kind: "judge" | "outcome" },
    files: PackageFile[],
  ): Promise<Judgment | string> => {
    const { value, failure } = await cache.do(folders[side], `${label}.${question.kind}`, files, question, signal);
    return value ?? failure ?? "no answer";
  };
  const judgments: Judgments = [];
  for (let round = 1; round <= roundsFor(each, setting) && !trial.error; round++)
    judgments.push(
      await ask(
        {
          kind: "judge",
          case: job.case,
          events: trial.events,
          repeat: job.repeat,
          round,
          assertions: assertionsForJudge(job.case),
        },
        skill.files,
      ),
    );
  const prompts = [job.case.input.user_query, ...job.case.input.follow_ups];
  const askBlind = (expectation: Expectation, { words, written }: Output): Promise<Judgment | string> =>
    ask({ kind: "outcome", prompts, expectation, answer: words, files: written, repeat: job.repeat }, []);
  const outcome = await scoreOutcome(job.case, trial, copies, isJudged(job, cache) ? askBlind : null);
  return {
    ...trial,
    tokens,
    calls,
    outcome,
    scores: side === "withSkill" ? scoreSteps(job.case, trial, copies, judgments) : [],
  };
}

function hasLoaded({ events }: Trial, name: string): boolean {
  return events.some(({ tool, text }) =>
    tool === "load_skill" ? text === name : tool && text.includes(`/${name}/SKILL.md`),
  );
}

/** Model calls for the trials that are still to do. `drafted` cases are not yet written. */
export async function estimateCalls(
  cases: Case[],
  probes: Probe[],
  drafted: number,
  setting: TrialContext,
  { hasBaseline = true } = {},
): Promise<{ least: number; most: number }> {
  const { cache, folders, settings } = setting;
  const unwritten = Array.from({ length: drafted }, () => caseOfProbe("?"));
  const calls = { least: Math.min(drafted, 1), most: Math.min(drafted, 1) };
  for (const each of plan([...cases, ...unwritten], probes, settings)) {
    if (!hasBaseline && each.side === "baseline") continue;
    if (await cache.isDone(folders[each.side], each.label, each.job)) continue;
    const turns = 1 + each.job.case.input.follow_ups.length;
    calls.least += turns + roundsFor(each, setting);
    calls.most += turns * each.job.maxSteps + roundsFor(each, setting) + Number(isJudged(each.job, cache));
  }
  return calls;
}

/** Runs and scores each case with the skill and without, and runs the probes. */
export async function runTrials(
  skill: Skill,
  cases: Case[],
  probes: Probe[],
  setting: TrialContext,
  { hasBaseline = true } = {},
): Promise<{ results: CaseResult[]; probed: ProbeResult[] }> {
  const { cache, settings, onProgress } = setting;
  const planned = plan(cases, probes, settings).filter(({ side }) => hasBaseline || side === "withSkill");
  const copies = new Copies(skill);
  const done = new Map<Planned, ScoredTrial>();
  const show = (): void =>
    onProgress?.({
      type: "progress",
      stage: "evaluate",
      done: done.size,
      total: planned.length,
      counts: { tokens: cache.budget.tokens },
    });
  show();
  await inParallel(planned, settings.jobs, async (each) => {
    done.set(each, await runAndScore(each, skill, copies, setting));
    show();
  });
  const trialsOf = (isWanted: (each: Planned) => boolean): ScoredTrial[] =>
    planned.filter(isWanted).flatMap((each) => done.get(each) ?? []);
  return {
    results: cases.map((each) => ({
      case: each,
      withSkill: trialsOf(({ job, side }) => job.case === each && side === "withSkill"),
      baseline: trialsOf(({ job, side }) => job.case === each && side === "baseline"),
    })),
    probed: probes.map((probe) => {
      const runs = trialsOf(({ job }) => job.isProbe && job.case.input.user_query === probe.query).filter(
        ({ error }) => !error,
      );
      const { expected_skill: sibling } = probe;
      const siblingLoaded = sibling ? runs.filter((trial) => hasLoaded(trial, sibling)).length : undefined;
      return { ...probe, loaded: runs.filter(({ loaded }) => loaded).length, runs: runs.length, siblingLoaded };
    }),
  };
}
