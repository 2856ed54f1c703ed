import type { Command } from "commander";
import type { ReviewOptions, ReviewResult } from "../corpus/review/review.js";
import { formatRate } from "../support/statistics.js";
import { plural } from "../support/text.js";
import { choice, define, perform, wholeNumber } from "./command.js";

export function addReview(program: Command): void {
  define(program, "review <version>", "write a sheet for checking labels, or read one back", [
    "review corpus/v1 --out sheet.csv --size 50",
    "review corpus/v1 --import sheet.csv --by people",
    "review corpus/v1 --import first.csv second.csv --by people",
  ])
    .option("--out <sheet>", "write a sheet")
    .option("--size <n>", "entries of each language, and cases of each doubt (default: 25)", wholeNumber(1))
    .option("--seed <n>", "for the draw (default: 0)", wholeNumber(0))
    .option("--import <sheets...>", "read one sheet back, or two reviewers' copies of it")
    .addOption(choice("--by <who>", "who filled it in, for the datasheet", ["people", "model"]))
    .option("--reviewer <text>", "more about them, for the datasheet")
    .option("--dir <folder>", "the corpus to correct (default: the folder that the version lies in)")
    .action(async (version: string, flags: ReviewOptions & { json?: boolean }) => {
      const { review } = await import("../corpus/review/review.js");
      await perform(flags, (run) => review(version, { ...flags, ...run }), linesOf);
    });
}

function linesOf(result: ReviewResult): string[] {
  if ("sheet" in result) {
    return [
      `Wrote ${result.sheet}: ${plural(result.sampled, "sampled entry", "sampled entries")} and ${plural(result.doubtful, "more doubtful case")}.`,
      "In your_language write ok or the right code. In your_storage write ok, copy or pointer; a change needs your_reason.",
      "An empty cell counts as not reviewed. Save as CSV, then run review with --import.",
    ];
  }
  const { agreement, kappa, disputed, corrections } = result;
  const shown = (value: number | null): string => value?.toFixed(2) ?? "not defined";
  return [
    `Language confirmed in the sample: ${formatRate(agreement.language)}`,
    `Storage confirmed in the sample:  ${formatRate(agreement.storage)}`,
    `Confirmed among doubtful cases:   ${formatRate(agreement.doubtful)}`,
    ...(kappa ? [`Cohen's kappa: language ${shown(kappa.language)}, storage ${shown(kappa.storage)}`] : []),
    ...disputed.map((id) => `The sheets differ on ${id}, so it is not corrected.`),
    `Wrote ${plural(corrections.language, "language correction")} and ${plural(corrections.license, "licence correction")} to ${corrections.file}. The next build applies them.`,
  ];
}
