import type { Command } from "commander";
import type { ReviewOptions, ReviewResult } from "../corpus/review/review.js";
import { describeVerdict } from "../format/reviews/verdicts.js";
import { formatRate } from "../support/statistics.js";
import { plural } from "../support/text.js";
import { choice, define, perform, repeated, wholeNumber } from "./command.js";

export function addReview(program: Command): void {
  define(program, "review <version>", "write a sheet for checking labels, or read one back", [
    "review corpus/v1 --out sheet.csv --size 50",
    "review corpus/v1 --import sheet.csv --by people",
    "review corpus/v1 --import first.csv second.csv --by people",
  ])
    .option("--out <sheet>", "write a sheet")
    .option("--size <n>", "entries of each language, and cases of each doubt (default: 25)", wholeNumber(1))
    .option("--entry <target>", "draw the sheet for this entry, repository or owner alone; may repeat", repeated)
    .option("--seed <n>", "for the draw (default: 0)", wholeNumber(0))
    .option("--import <sheets...>", "add any number of sheets to the record of reviews")
    .option("--resolve", "the imported sheet is the curator's, and settles disputes")
    .addOption(choice("--by <who>", "who filled it in, for the datasheet", ["people", "model"]))
    .option("--reviewer <text>", "their name, for the record and the datasheet")
    .option("--dir <folder>", "the corpus to correct (default: the folder that the version lies in)")
    .action(async (version: string, flags: ReviewOptions & { json?: boolean }) => {
      const { review } = await import("../corpus/review/review.js");
      await perform(flags, (run) => review(version, { ...flags, ...run }), linesOf);
    });
}

function linesOf(result: ReviewResult): string[] {
  if ("sheet" in result) {
    return [
      `Wrote ${result.sheet}: ${plural(result.sampled, "sampled entry", "sampled entries")} and ${plural(result.doubtful, "other case")}.`,
      "In your_language write ok or the right code. In your_storage write ok, copy or pointer; a change needs your_reason.",
      "In your_credit write ok, own, unknown, borrowed, unrelated, or the original's id or repository.",
      "If the entries have topics, write ok or the right one in your_topic.",
      "An empty cell counts as not reviewed. Save as CSV, then run review with --import.",
    ];
  }
  const { agreement, kappa, disputed, verdicts, corrections } = result;
  const shown = (value: number | null): string => value?.toFixed(2) ?? "not defined";
  return [
    `Language confirmed in the sample: ${formatRate(agreement.language)}`,
    `Storage confirmed in the sample:  ${formatRate(agreement.storage)}`,
    `Credit confirmed in the sample:   ${formatRate(agreement.credit)}`,
    ...(agreement.topic.total > 0 ? [`Topic confirmed in the sample:    ${formatRate(agreement.topic)}`] : []),
    ...Object.entries(agreement.byLanguage).map(
      ([code, own]) => `  ${code}: language ${formatRate(own.language)}, storage ${formatRate(own.storage)}`,
    ),
    `Confirmed among doubtful cases:   ${formatRate(agreement.doubtful)}`,
    ...(kappa ? [`Cohen's kappa: language ${shown(kappa.language)}, storage ${shown(kappa.storage)}`] : []),
    ...verdicts.map((verdict) => `${verdict.id}: ${describeVerdict(verdict)}`),
    ...(disputed.length > 0
      ? [
          "Until a dispute is settled, a label stays and a doubted copy is a pointer. Write a new sheet, answer its disputed rows, and import it with --resolve.",
        ]
      : []),
    `${corrections.file} now gives ${plural(corrections.language, "language correction")}, ` +
      `${plural(corrections.license, "licence correction")} and ${plural(corrections.excluded, "exclusion")}. The next build applies them.`,
  ];
}
