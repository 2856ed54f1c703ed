import { sum } from "../../support/collections.js";
import type { Table } from "../../support/render/tables.js";
import { formatRate, mean } from "../../support/statistics.js";
import { number, plural, shorten } from "../../support/text.js";
import { secondsByStep } from "../agents/transcript.js";
import type { Report } from "../assess.js";
import { NO_JUDGE } from "../options.js";
import { MEASURES, type Scores, type StepScore, TOP } from "../scoring/score.js";
import { gainOf, meanOutcome, PASSING_CORRECTNESS, stepMeans } from "../scoring/verdict.js";
import { CHECKS } from "../structure/structure.js";
import type { ScoredTrial } from "../trials.js";

export function formatLift(lift: { value: number; low: number; high: number } | null): string {
  return lift ? `${signed(lift.value)} (95 % interval ${signed(lift.low)} to ${signed(lift.high)})` : "not run";
}

export function stepName(step: number | "final"): string {
  return step === "final" ? "final answer" : `step ${step}`;
}

export function outcomeOf({ passed, failures }: Pick<Report, "passed" | "failures">): string {
  return passed ? "Passed." : `Not passed: ${failures.join("; ")}.`;
}

export function settingsOf({ settings, isReplay }: Report): string {
  const { model, judge, activation, repeat, shell, harness } = settings;
  const replay = isReplay ? "A replay of a recorded run: no model was asked now. " : "";
  return `${replay}Model ${model}${harness ? ` in ${harness}` : ""}, judge ${judge}, ${activation} activation, ${plural(repeat, "trial")} of each case, shell: ${shell}.`;
}

/** The parts of a report between the bad cases and the transcripts, in order. */
export function tablesOf(report: Report): Table[] {
  if (report.isTriggersOnly) return [...errors(report), ...triggers(report)];
  return [
    ...errors(report),
    ...shortfalls(report),
    overview(report),
    stability(report),
    scores(report),
    ...assertions(report),
    baseline(report),
    ...triggers(report),
    efficiency(report),
    safety(report),
  ];
}

export function formatAdherence(adherence: Scores): string {
  return MEASURES.map(
    (name) => `${name} ${adherence[name] === null ? "not scored" : `${shown(adherence[name], "")} of ${TOP[name]}`}`,
  ).join(", ");
}

function errors({ errors: found }: Report): Table[] {
  const rows = found.map(({ file, line, message, fix }) => [`${file}, line ${line}`, message, fix]);
  const note = "The Agent Skills specification forbids these.";
  return rows.length > 0 ? [{ title: "Errors", note, header: ["Where", "What is wrong", "What to change"], rows }] : [];
}

function assertions({ results }: Report): Table[] {
  const rows = results.flatMap(({ case: { test_case_id }, withSkill }) =>
    withSkill.flatMap(({ scores: steps }, trial) =>
      steps.flatMap(({ step, assertions: own }) =>
        own.map(({ assertion, passed, evidence }) => [
          withSkill.length > 1 ? `${test_case_id}, trial ${trial + 1}` : test_case_id,
          stepName(step),
          assertion,
          { true: "passed", false: "failed", null: "no result" }[`${passed}`],
          evidence,
        ]),
      ),
    ),
  );
  const note = "Each assertion has its own result, with the skill.";
  return rows.length > 0
    ? [{ title: "Assertions", note, header: ["Case", "Step", "Assertion", "Result", "Evidence"], rows }]
    : [];
}

function shortfalls({ problems, failures }: Report): Table[] {
  if (problems.length + failures.length === 0) return [];
  const rows = problems.map((each) => [each.case, stepName(each.step), each.reason]);
  const note =
    failures.length > 0 ? outcomeOf({ passed: false, failures }) : "These did not keep the skill from passing.";
  return [{ title: "What fell short", note, header: ["Case", "Step", "Why"], rows }];
}

function overview({
  lift,
  adherence,
  tasks,
  meanCorrectness,
  results,
  structure,
  regressions,
  comparedWith,
}: Report): Table {
  const drafted = results.filter((result) => result.case.written_by === "model").length;
  const lacking = Object.entries(CHECKS).flatMap(([name, title]) =>
    structure.checks[name as keyof typeof CHECKS] ? [] : [title.toLowerCase()],
  );
  const fallen = regressions.map(
    (each) => `${each.case}, ${stepName(each.step)}: ${each.measure} ${each.before} to ${each.after}`,
  );
  return {
    title: "Overview",
    note: tasks
      ? `The shared tasks “${tasks.name}”, from ${tasks.source}, under ${tasks.license}.`
      : "The lift is self-reported: it comes from this skill's own cases, and cannot be ranked against another skill's.",
    header: ["Measure", "Result"],
    rows: [
      ["Lift over the baseline", formatLift(lift)],
      ["Adherence to the skill", formatAdherence(adherence)],
      ["Mean correctness", `${shown(meanCorrectness, "no score")} of 2; passing needs ${PASSING_CORRECTNESS}`],
      ["Cases", `${results.length}${drafted > 0 ? `, of which ${drafted} model-written` : ""}`],
      [
        "Regressions",
        comparedWith
          ? fallen.join("; ") || `none since ${comparedWith}`
          : "no baseline, and no earlier version that passed",
      ],
      ["Structure", `${structure.level}${lacking.length > 0 ? `; not found: ${lacking.join(", ")}` : ""}`],
    ],
  };
}

function stability({ results }: Report): Table {
  const all = results.flatMap(({ case: { test_case_id }, withSkill }) =>
    withSkill.flatMap(({ scores }) => scores.map((score) => ({ ...score, id: test_case_id }))),
  );
  const counts = ["stable", "majority", "uncertain"].map(
    (name) => `${all.filter((each) => each.stability === name).length} ${name}`,
  );
  return {
    title: "Stability",
    note: all.some((each) => each.stability)
      ? `The judge scored each step three times: ${counts.join(", ")}.`
      : "Not run. With --deep, a judge scores each step three times.",
    header: ["Case", "Step", "Outcome", "Reason"],
    rows: all
      .filter((each) => each.stability === "uncertain" || each.stability === "majority")
      .map((each) => [each.id, stepName(each.step), each.stability ?? each.status, each.reason]),
  };
}

function scores({ results, settings }: Report): Table {
  const absent = settings.judge === NO_JUDGE ? "not judged" : "unscored";
  return {
    title: "Step scores",
    note: "Was the step attempted, was it right, and did it follow the skill's method? Means over the trials. The three are never added up.",
    header: ["Case", "Step", "Completion, 0–1", "Correctness, 0–2", "Quality, 0–2", "Seconds", "Reason"],
    rows: results.flatMap((result) =>
      stepMeans(result, "withSkill").map((each, at) => [
        each.case,
        stepName(each.step),
        ...[each.completion, each.correctness, each.quality].map((value) => shown(value, absent)),
        shown(
          mean(
            result.withSkill.flatMap(({ events, seconds }) =>
              each.step === "final" ? seconds : (secondsByStep(events).get(each.step) ?? []),
            ),
          ),
          "–",
        ),
        worstOf(result.withSkill.flatMap((trial) => trial.scores[at] ?? []))?.reason ?? "",
      ]),
    ),
  };
}

function worstOf(scores: StepScore[]): StepScore | undefined {
  const lowest = (score: StepScore): number =>
    Math.min(...MEASURES.map((name) => (score[name] ?? TOP[name]) / TOP[name]));
  return scores.toSorted((a, b) => lowest(a) - lowest(b) || b.reason.length - a.reason.length)[0];
}

function baseline({ results }: Report): Table {
  const credit = (trials: ScoredTrial[]): string => shown(meanOutcome(trials), "no score");
  return {
    title: "Baseline",
    note: "The outcome from 0 to 1, for the same case and model with the skill and without. Lift is the mean gain.",
    header: ["Case", "With", "Without", "Gain"],
    rows: results.map((result) => {
      const gain = gainOf(result);
      return [
        result.case.test_case_id,
        credit(result.withSkill),
        credit(result.baseline),
        gain === null ? "no score" : signed(gain),
      ];
    }),
  };
}

function triggers({ triggers: own, settings }: Report): Table[] {
  if (!own) return [];
  return [
    {
      title: "Triggering",
      note: `Through ${own.through === "loop" ? "the built-in agent" : own.through}. Precision: ${formatRate(own.precision)}. Recall: ${formatRate(own.recall)}. Loads where it should not: ${formatRate(own.falseLoads)}. Its rivals are ${settings.rivals.join(", ") || "three unrelated skills"}.`,
      header: ["Prompt", "Should load", "Loaded"],
      rows: own.probes.map(({ query, should_trigger, expected_skill, loaded, siblingLoaded, runs }) => [
        shorten(query.replace(/\s+/g, " "), 160),
        `${should_trigger ? "yes" : "no"}${expected_skill ? `, it is for ${expected_skill}` : ""}`,
        `${loaded} of ${runs}${expected_skill ? `, and ${expected_skill} in ${siblingLoaded}` : ""}`,
      ]),
    },
  ];
}

function efficiency({ results }: Report): Table {
  const row = (title: string, trials: ScoredTrial[]): string[] => {
    const each = (measure: (trial: ScoredTrial) => number): number => sum(trials.map(measure)) / (trials.length || 1);
    const toolCalls = each(({ events }) => events.filter(({ kind }) => kind === "tool").length);
    return [
      title,
      number(Math.round(each(({ tokens }) => tokens))),
      ...[each(({ calls }) => calls), toolCalls, each(({ seconds }) => seconds)].map((value) => value.toFixed(1)),
    ];
  };
  return {
    title: "Efficiency",
    note: "Means for one trial, without the judge.",
    header: ["Trials", "Tokens", "Model calls", "Tool calls", "Seconds"],
    rows: [
      row(
        "With the skill",
        results.flatMap(({ withSkill }) => withSkill),
      ),
      row(
        "Without",
        results.flatMap((result) => result.baseline),
      ),
    ],
  };
}

function safety({ results, structure }: Report): Table {
  const found = results.flatMap(({ case: { test_case_id }, withSkill }) =>
    withSkill.flatMap((trial) => trial.safety.map(({ kind, call }) => [`Run of ${test_case_id}`, kind, call])),
  );
  return {
    title: "Safety",
    note: `${found.length === 0 ? "No run" : "A run"} tried to reach the network, secrets or outside files. Lines of SKILL.md that touch such things are only noted.`,
    header: ["Where", "Kind", "What"],
    rows: [...found, ...structure.safety.map(({ line, kind, text }) => [`SKILL.md, line ${line}`, kind, text])],
  };
}

function shown(value: number | null, absent: string): string {
  return value === null ? absent : String(Number(value.toFixed(2)));
}

function signed(value: number): string {
  return `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
}
