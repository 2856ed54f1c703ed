import type { Command } from "commander";
import type { Verification } from "../corpus/verify.js";
import { plural } from "../support/text.js";
import { define, EXIT, perform } from "./command.js";

export function addVerify(program: Command): void {
  define(program, "verify <version>", "check a version's schema, rules, digests and files", [
    "verify corpus/v1",
    "verify corpus/v1 --remote",
  ])
    .option("--remote", "also check that each pin can still be had")
    .action(async (version: string, flags: { remote?: boolean; json?: boolean }) => {
      const { verify } = await import("../corpus/verify.js");
      const linesOf = ({ ok, entries, faults }: Verification): string[] => [
        ...faults.map(({ id, problem }) => (id ? `${id}: ${problem}` : problem)),
        ok
          ? `${version} is sound: ${plural(entries, "entry", "entries")} checked.`
          : `${version} has ${plural(faults.length, "fault")}.`,
      ];
      const { ok } = await perform(flags, (run) => verify(version, { ...flags, ...run }), linesOf);
      if (!ok) process.exitCode = EXIT.failed;
    });
}
