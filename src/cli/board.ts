import type { Command } from "commander";
import type { BoardOptions } from "../site/board-io.js";
import { number, plural } from "../support/text.js";
import { define, perform } from "./command.js";

export function addBoard(program: Command): void {
  define(program, "board", "put a corpus version on a service's board, or export the board", [
    "board --import corpus/v1 --results results",
    "board --export board.jsonl",
  ])
    .option("--dir <folder>", "the service's folder (default: service)")
    .option("--import <version>", "a corpus version")
    .option("--results <folder>", "its scan results, of which only quality is taken")
    .option("--export <file>", "write the board as JSON lines")
    .action(async (flags: BoardOptions & { json?: boolean }) => {
      const { board } = await import("../site/board-io.js");
      await perform(
        flags,
        () => board(flags),
        (done) => [
          "exported" in done
            ? `Wrote ${plural(done.exported, "skill")} to ${flags.export}.`
            : `Imported ${plural(done.imported, "entry", "entries")}, ${number(done.scored)} with a quality score. Left out as removed or already submitted: ${number(done.skipped)}.`,
        ],
      );
    });
}
