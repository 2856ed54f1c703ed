import type { CorpusEvaluation } from "../evaluate/corpus.js";
import type { SkillEvaluation } from "../evaluate/one-skill.js";
import { summaryTable } from "../evaluate/report/corpus-summary.js";
import { formatAdherence, formatLift, outcomeOf, stepName } from "../evaluate/report/tables.js";
import { isMisfire } from "../evaluate/scoring/triggers.js";
import type { SeveralEvaluations } from "../evaluate/several.js";
import { CHECKS, type Structure } from "../evaluate/structure/structure.js";
import { sum } from "../support/collections.js";
import { formatRate } from "../support/statistics.js";
import { number, plural, shorten } from "../support/text.js";
import { columns } from "./command.js";

export function linesOf(result: SkillEvaluation | SeveralEvaluations | CorpusEvaluation): string[] {
  if ("unchanged" in result) return severalLines(result);
  const { estimate, files } = result;
  const opening = files.slice(0, 1).map((path) => `Open ${path} to read the report.`);
  if (estimate && files.length === 0) return [estimateLine(estimate)];
  if ("languages" in result) {
    const { header, rows, note } = summaryTable(result);
    const lacking = result.entries
      .filter(({ level }) => !level)
      .map(({ id, notRun }) => `Could not fetch ${id}: ${notRun}.`);
    return [...columns([header, ...rows]), "", note, ...lacking, ...opening];
  }
  const { passed, failures = [], cost, skill, isReplay } = result;
  if (passed === null && files[0])
    return [`Drafted ${files[0]}. Read and edit it, and then run the same command without --draft.`];
  if (passed === null) return structureLines(result.structure);
  return [
    ...(isReplay ? [`This is a replay of a recorded run of ${result.settings?.model}. No model was asked.`, ""] : []),
    ...findingLines(result),
    ...figureLines(result),
    `${skill ? `${skill.name} ${skill.version}: ` : ""}${outcomeOf({ passed, failures })}`,
    ...improvementLines(result),
    ...(cost && !isReplay ? [`This run used ${plural(cost.calls, "call")} and ${plural(cost.tokens, "token")}.`] : []),
    ...opening,
  ];
}

type Range = { least: number; most: number };

function estimateLine({ least, most, tokens }: Range & { tokens?: Range }): string {
  const inTokens = tokens ? `, and roughly ${number(tokens.least)} to ${number(tokens.most)} tokens` : "";
  return `It would take ${number(least)} to ${number(most)} model calls${inTokens}.`;
}

function severalLines({ skills, unchanged }: SeveralEvaluations): string[] {
  const own = skills.flatMap((each) => [
    each.path,
    ...("error" in each ? [each.error] : linesOf(each)).map((line) => `  ${line}`),
    "",
  ]);
  const skipped =
    unchanged.length > 0 ? [`Not run, since the baseline has the same: ${plural(unchanged.length, "skill")}.`] : [];
  const judged = skills.filter(({ passed }) => passed !== null);
  const failed = judged.filter(({ passed }) => !passed).map(({ path }) => path);
  const verdict = `Passed: ${judged.length - failed.length} of ${judged.length}.${failed.length > 0 ? ` Not passed: ${failed.join(", ")}.` : ""}`;
  const estimates = skills.flatMap((each) => ("estimate" in each && each.passed === null && each.estimate) || []);
  const total = (ranges: Range[]): Range => ({
    least: sum(ranges.map(({ least }) => least)),
    most: sum(ranges.map(({ most }) => most)),
  });
  const inAll = `In all: ${estimateLine({ ...total(estimates), tokens: total(estimates.map(({ tokens }) => tokens)) })}`;
  return [...own, ...skipped, ...(judged.length > 0 ? [verdict] : []), ...(estimates.length > 0 ? [inAll] : [])];
}

function findingLines({ errors = [], badCases, problems = [], regressions = [], triggers }: SkillEvaluation): string[] {
  return [
    ...errors.map(({ file, line, message, fix }) => `Error in ${file}, line ${line}: ${message} ${fix}`),
    ...badCases.map(
      (bad) => `Bad case ${bad.case}, ${stepName(bad.step)}: ${[bad.reason, ...bad.safety].join(" ").trim()}`,
    ),
    ...problems.map((each) => `Case ${each.case}, ${stepName(each.step)}: ${each.reason}`),
    ...regressions.map(
      (each) =>
        `Regression in ${each.case}, ${stepName(each.step)}: ${each.measure} fell from ${each.before} to ${each.after}`,
    ),
    ...(triggers?.probes.filter(isMisfire) ?? []).map(
      ({ should_trigger, query }) =>
        `It ${should_trigger ? "did not load" : "should not have loaded"} on: ${shorten(query.replace(/\s+/g, " "), 100)}`,
    ),
  ];
}

function figureLines({ lift, adherence, triggers, tasks, isTriggersOnly }: SkillEvaluation): string[] {
  const ofCases =
    adherence && !isTriggersOnly
      ? [
          `Lift, ${tasks ? "on shared tasks" : "self-reported"}: ${formatLift(lift)}`,
          `Adherence: ${formatAdherence(adherence)}`,
        ]
      : [];
  if (!triggers) return ofCases;
  return [
    ...ofCases,
    `Trigger precision: ${formatRate(triggers.precision)}`,
    `Trigger recall: ${formatRate(triggers.recall)}`,
    `Loads where it should not: ${formatRate(triggers.falseLoads)}`,
    ...(triggers.toSiblings.total > 0 ? [`Goes to the right sibling: ${formatRate(triggers.toSiblings)}`] : []),
  ];
}

function improvementLines({ improvement: fix, betterDescription: draft, notImproved = [] }: SkillEvaluation): string[] {
  const ofFix = fix && [
    ...fix.causes.map((each) => `Cause of ${each.case}: ${each.cause}. ${each.evidence}`),
    `The fix ${fix.id} mends ${fix.mended.length} of ${plural(fix.answers.length, "bad case")}, with ${plural(fix.regressions.length, "regression")}. ` +
      `It ${fix.passed ? "passes" : "does not pass"}, and is in ${fix.folder}.`,
  ];
  const ofDraft = draft && [
    `A new description: ${draft.description}`,
    `On ${plural(draft.after.total, "probe")} that the draft never saw, it gets ${draft.after.count} right, and yours ${draft.before.count}. ` +
      (draft.isBetter ? `It is in ${draft.folder}.` : "It is no better, so keep yours."),
  ];
  return [...(ofFix ?? []), ...(ofDraft ?? []), ...notImproved];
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
