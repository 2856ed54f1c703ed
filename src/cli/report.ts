import type { Command } from "commander";
import type { ReportOptions } from "../scan/scorecard/report.js";
import { columns, define, perform, repeated } from "./command.js";

export function addReport(program: Command): void {
  define(program, "report <results>", "turn scans into a scorecard", [
    "report results",
    "report results --engine skillspector",
    "report results --per-skill",
  ])
    .option("--engine <name>", "one engine's part alone, to send to its maintainers")
    .option("--per-skill", "also write a local table that names skills")
    .option("--true-positive <id>", "mark a flagged entry as rightly flagged, locally; may repeat", repeated)
    .option("--unmark <id>", "take such a mark back; may repeat", repeated)
    .action(async (results: string, flags: ReportOptions & { json?: boolean }) => {
      const [{ report }, { overview }, { answersOf }] = await Promise.all([
        import("../scan/scorecard/report.js"),
        import("../scan/scorecard/tables.js"),
        import("../scan/scorecard/summary.js"),
      ]);
      await perform(
        flags,
        () => report(results, flags),
        ({ scorecard, files }) => {
          const { header, rows } = overview(scorecard);
          return [
            ...answersOf(scorecard).flatMap(([answer = "", ...details]) => [
              answer,
              ...details.map((each) => `  ${each}`),
            ]),
            "",
            ...columns([header, ...rows]),
            "",
            ...files.map((path) => `Wrote ${path}`),
          ];
        },
      );
    });
}
