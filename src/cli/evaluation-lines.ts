import type { CorpusEvaluation } from "../evaluate/corpus.js";
import type { SkillEvaluation } from "../evaluate/evaluate.js";
import { summaryTable } from "../evaluate/report/corpus-summary.js";
import { formatLift, outcomeOf, stepName } from "../evaluate/report/tables.js";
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
  const triggering = triggers
    ? [`Trigger precision: ${formatRate(triggers.precision)}`, `Trigger recall: ${formatRate(triggers.recall)}`]
    : [];
  if (passed === null) return triggers ? triggering : structureLines(result.structure);
  return [
    ...(result.isReplay
      ? [`This is a replay of a recorded run of ${result.settings?.model}. No model was asked.`, ""]
      : []),
    ...badCases.map(
      (bad) => `Bad case ${bad.case}, ${stepName(bad.step)}: ${[bad.reason, ...bad.safety].join(" ").trim()}`,
    ),
    ...regressions.map(
      (each) =>
        `Regression in ${each.case}, ${stepName(each.step)}: ${each.measure} fell from ${each.before} to ${each.after}`,
    ),
    `Lift, ${result.tasks ? "on shared tasks" : "self-reported"}: ${formatLift(lift)}`,
    ...triggering,
    `${result.skill?.name} ${result.skill?.version}: ${outcomeOf({ passed, failures })}`,
    ...(improvement
      ? [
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

function structureLines({ level, checks, steps, safety }: Structure): string[] {
  return [
    `Structure: ${level}`,
    ...columns(
      Object.entries(CHECKS).map(([name, title]) => ["", checks[name as keyof typeof CHECKS] ? "yes" : "no", title]),
    ),
    ...(steps.length > 0 ? ["", steps[0]?.inferred ? "Steps, inferred from its verbs:" : "Steps:"] : []),
    ...columns(steps.map((step) => ["", step.number, step.kind, step.title])),
    ...(safety.length > 0 ? ["", "Safety notes:"] : []),
    ...columns(safety.map(({ line, kind, text }) => ["", `line ${line}`, kind, text])),
  ];
}
