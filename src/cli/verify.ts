import type { Command } from "commander";
import type { Reexamined } from "../corpus/reexamine.js";
import type { Fault, Verification } from "../corpus/verify.js";
import { groupBy } from "../support/collections.js";
import { plural } from "../support/text.js";
import { define, EXIT, perform } from "./command.js";

export function addVerify(program: Command): void {
  define(program, "verify <version>", "check a version's schema, rules, digests and files", [
    "verify corpus/v1",
    "verify corpus/v1 --remote",
  ])
    .option("--remote", "also check that each pin can still be had, and examine older copies there")
    .action(async (version: string, flags: { remote?: boolean; json?: boolean }) => {
      const { verify } = await import("../corpus/verify.js");
      const linesOf = ({ ok, entries, faults, ...older }: Verification): string[] => [
        ...linesOfOlderCopies(older),
        ...[...groupBy(faults, kindOf).values()].flatMap(linesOfKind),
        ok
          ? `${version} is sound: ${plural(entries, "entry", "entries")} checked.`
          : `${version} has ${plural(faults.length, "fault")}.`,
      ];
      const { ok } = await perform(flags, (run) => verify(version, { ...flags, ...run }), linesOf);
      if (!ok) process.exitCode = EXIT.failed;
    });
}

function linesOfOlderCopies({ refused, withoutRepository }: Reexamined): string[] {
  const advice = [
    `Today's rules would not store ${plural(refused.length, "copy", "copies")} of this version:`,
    ...refused.map(({ id, why }) => `  ${id}: ${why}`),
    "Its curator can replace each with a pointer: skillcorpus remove ID --as pointer --redact",
  ];
  const partly = `Older rules built this version. For ${plural(withoutRepository, "copy", "copies")}, today's rules saw only the stored files; --remote reads their repositories too.`;
  return [...(refused.length > 0 ? advice : []), ...(withoutRepository > 0 ? [partly] : [])];
}

const SHOWN_OF_A_KIND = 3;

/** The problem, less the paths and ids in it. */
function kindOf({ problem }: Fault): string {
  return problem.replace(/\S*(?:\/|\.\w|-[0-9a-f]{12})\S*/g, "…");
}

function linesOfKind(faults: [Fault, ...Fault[]]): string[] {
  const shown = faults.slice(0, SHOWN_OF_A_KIND).map(({ id, problem }) => (id ? `${id}: ${problem}` : problem));
  const more = faults.length - shown.length;
  return more > 0 ? [...shown, `  and ${more} more of this kind; --json lists them all`] : shown;
}
