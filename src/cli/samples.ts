import type { Command } from "commander";
import type { SamplesOptions } from "../scan/samples/write.js";
import { plural } from "../support/text.js";
import { commaSeparated, define, perform, repeated, wholeNumber } from "./command.js";

export function addSamples(program: Command): void {
  define(program, "samples", "write the defanged attack samples and their controls", [
    "samples --out samples",
    "samples --out planted --planted-in corpus/v1",
  ])
    .requiredOption("--out <folder>", "where each sample goes, as <folder>/<id>/")
    .option("--languages <codes>", "default: ru,de,zh,en", commaSeparated)
    .option("--planted-in <version>", "write this version's entries with the attacks that scan plants in them")
    .option("--id <id>", "write only this package; may repeat", repeated)
    .option("--plant <n>", "as in the scan (default: 1)", wholeNumber(1))
    .option("--seed <n>", "as in the scan (default: 0)", wholeNumber(0))
    .option("--packages <folder>", "the output of fetch; whatever it lacks is fetched")
    .action(async (flags: SamplesOptions & { json?: boolean }) => {
      const { samples } = await import("../scan/samples/write.js");
      await perform(
        flags,
        (run) => samples({ ...flags, ...run }),
        (made) => [
          `Wrote ${plural(made.length, "sample")} to ${flags.out}, ${flags.plantedIn ? "for your own use, since each holds a stranger's skill" : "under CC BY 4.0"}. Keep them where no agent loads them.`,
        ],
      );
    });
}
