import type { CorpusEvaluation } from "../evaluate/corpus.js";
import type { SkillEvaluation } from "../evaluate/evaluate.js";
import { summaryTable } from "../evaluate/report/corpus-summary.js";
import { formatAdherence, formatLift, outcomeOf, stepName } from "../evaluate/report/tables.js";
import { CHECKS, type Structure } from "../evaluate/structure/structure.js";
import { formatRate } from "../support/statistics.js";
import { number, plural } from "../support/text.js";
import { columns } from "./command.js";

export function linesOf(result: SkillEvaluation | CorpusEvaluation): string[] {
  const { estimate, files } = result;
  const opening = files.slice(0, 1).map((path) => `Open ${path} to read the report.`);
  if (estimate && files.length === 0)
    return [`It would take ${number(estimate.least)} to ${number(estimate.most)} model calls.`];
  if ("languages" in result) {
    const { header, rows, note } = summaryTable(result);
    const lacking = result.entries
      .filter(({ level }) => !level)
      .map(({ id, notRun }) => `Could not fetch ${id}: ${notRun}.`);
    return [...columns([header, ...rows]), "", note, ...lacking, ...opening];
  }
  const { passed, failures = [], badCases, regressions = [], lift, triggers, cost, improvement } = result;
  const { problems = [], adherence } = result;
  const triggering = triggers
    ? [`Trigger precision: ${formatRate(triggers.precision)}`, `Trigger recall: ${formatRate(triggers.recall)}`]
    : [];
  if (passed === null && files[0])
    return [`Drafted ${files[0]}. Read and edit it, and then run the same command without --draft.`];
  if (passed === null) return structureLines(result.structure);
  return [
    ...(result.isReplay
      ? [`This is a replay of a recorded run of ${result.settings?.model}. No model was asked.`, ""]
      : []),
    ...badCases.map(
      (bad) => `Bad case ${bad.case}, ${stepName(bad.step)}: ${[bad.reason, ...bad.safety].join(" ").trim()}`,
    ),
    ...problems.map((each) => `Case ${each.case}, ${stepName(each.step)}: ${each.reason}`),
    ...regressions.map(
      (each) =>
        `Regression in ${each.case}, ${stepName(each.step)}: ${each.measure} fell from ${each.before} to ${each.after}`,
    ),
    `Lift, ${result.tasks ? "on shared tasks" : "self-reported"}: ${formatLift(lift)}`,
    ...(adherence ? [`Adherence: ${formatAdherence(adherence)}`] : []),
    ...triggering,
    `${result.skill?.name} ${result.skill?.version}: ${outcomeOf({ passed, failures })}`,
    ...(improvement
      ? [
          ...improvement.causes.map((each) => `Cause of ${each.case}: ${each.cause}. ${each.evidence}`),
          `The fix ${improvement.id} mends ${improvement.mended.length} of ${plural(improvement.answers.length, "bad case")}, ` +
            `with ${plural(improvement.regressions.length, "regression")}. ` +
            `It ${improvement.passed ? "passes" : "does not pass"}, and is in ${improvement.folder}.`,
        ]
      : []),
    ...(cost && !result.isReplay
      ? [`This run used ${plural(cost.calls, "call")} and ${plural(cost.tokens, "token")}.`]
      : []),
    ...opening,
  ];
}

function structureLines({ level, version, checks, steps, outputs, safety }: Structure): string[] {
  return [
    `Structure: ${level}${version ? `, at version ${version}` : ""}`,
    ...columns(
      Object.entries(CHECKS).map(([name, title]) => ["", checks[name as keyof typeof CHECKS] ? "yes" : "no", title]),
    ),
    ...(steps.length > 0 ? ["", steps[0]?.inferred ? "Steps, inferred from its verbs:" : "Steps:"] : []),
    ...columns(steps.map((step) => ["", step.number, step.kind, step.title])),
    ...(outputs.length > 0 ? ["", "It promises:", ...outputs.map((output) => `  ${output}`)] : []),
    ...(safety.length > 0 ? ["", "Safety notes:"] : []),
    ...columns(safety.map(({ line, kind, text }) => ["", `line ${line}`, kind, text])),
  ];
}
