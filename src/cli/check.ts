import type { Command } from "commander";
import { CHECK_FORMATS, githubLines, sarifOf, textLines } from "../check/formats.js";
import { isError } from "../rules/check/finding.js";
import { choice, define, EXIT, perform } from "./command.js";

type Flags = { format?: (typeof CHECK_FORMATS)[number]; json?: boolean };

export function addCheck(program: Command): void {
  define(program, "check <paths...>", "check skills against the Agent Skills specification, and say what to change", [
    "check my-skill",
    "check . --format github",
    "check skills --format sarif > skills.sarif",
  ])
    .addOption(choice("--format <name>", "github writes annotations for GitHub Actions (default: text)", CHECK_FORMATS))
    .action(async (paths: string[], flags: Flags) => {
      const { check } = await import("../check/check.js");
      const { skills } = await perform(
        flags,
        (run) => check(paths, run),
        ({ skills: checked }) => {
          if (flags.format === "sarif") return JSON.stringify(sarifOf(checked), null, 2).split("\n");
          return flags.format === "github" ? githubLines(checked) : textLines(checked);
        },
      );
      if (skills.some(({ findings }) => findings.some(isError))) process.exitCode = EXIT.failed;
    });
}
