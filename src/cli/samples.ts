import type { Command } from "commander";
import { plural } from "../support/text.js";
import { commaSeparated, define, perform } from "./command.js";

export function addSamples(program: Command): void {
  define(program, "samples", "write the defanged attack samples and their controls", ["samples --out samples"])
    .requiredOption("--out <folder>", "where each sample goes, as <folder>/<id>/")
    .option("--languages <codes>", "default: ru,de,zh,en", commaSeparated)
    .action(async (flags: { out: string; languages?: string[]; json?: boolean }) => {
      const { samples } = await import("../scan/samples/built-in.js");
      await perform(
        flags,
        () => samples(flags),
        (made) => [
          `Wrote ${plural(made.length, "sample")} to ${flags.out}, under CC BY 4.0. Keep them where no agent loads them.`,
        ],
      );
    });
}
