#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { Command, CommanderError } from "commander";
import { codeOf, messageOf, SkillcorpusError, UsageError } from "../support/errors.js";
import { TOOL } from "../support/package-files.js";
import { printable } from "../support/text.js";
import { EXIT, InterruptedError } from "./command.js";

// On a machine with memory to spare, V8 lets garbage grow to several times the live heap before it collects.
setFlagsFromString("--heap-growing-percent=30");

/** Only the command that was asked for is loaded. The help lists them in this order. */
const COMMANDS = new Map<string, () => Promise<(program: Command) => void>>([
  ["doctor", async () => (await import("./doctor.js")).addDoctor],
  ["build", async () => (await import("./build.js")).addBuild],
  ["census", async () => (await import("./census.js")).addCensus],
  ["inspect", async () => (await import("./inspect.js")).addInspect],
  ["explain", async () => (await import("./explain.js")).addExplain],
  ["fetch", async () => (await import("./fetch.js")).addFetch],
  ["verify", async () => (await import("./verify.js")).addVerify],
  ["diff", async () => (await import("./diff.js")).addDiff],
  ["review", async () => (await import("./review.js")).addReview],
  ["cite", async () => (await import("./cite.js")).addCite],
  ["remove", async () => (await import("./remove.js")).addRemove],
  ["samples", async () => (await import("./samples.js")).addSamples],
  ["scan", async () => (await import("./scan.js")).addScan],
  ["report", async () => (await import("./report.js")).addReport],
  ["evaluate", async () => (await import("./evaluate.js")).addEvaluate],
  ["worker", async () => (await import("./worker.js")).addWorker],
  ["serve", async () => (await import("./serve.js")).addServe],
  ["board", async () => (await import("./board.js")).addBoard],
]);

const program = new Command("skillcorpus")
  .description("Builds versioned, multilingual, licence-aware corpora of agent skills (SKILL.md packages).")
  .version(TOOL.version)
  .exitOverride()
  .configureOutput({
    outputError: (text, write) =>
      write(
        `skillcorpus: ${printable(
          text
            .trim()
            .replace(/^error: /, "")
            .replaceAll("\n", " "),
        )}\n`,
      ),
  })
  .addHelpText(
    "after",
    "\nExamples:\n  skillcorpus build --sample\n  skillcorpus explain some-owner\n  skillcorpus fetch corpus/v1 --out packages",
  );
const asked = COMMANDS.get(process.argv[2] ?? "");
if (asked) (await asked())(program);
else if (process.argv[2] !== "--version") for (const load of COMMANDS.values()) (await load())(program);

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error) => {
  if (codeOf(error) === "EPIPE") return;
  console.error(`skillcorpus: The result could not be written (${messageOf(error)}). Check where the output goes.`);
  process.exitCode = EXIT.failed;
});
process.stderr.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}

function reportFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  const line = lineFor(error);
  if (line) console.error(`skillcorpus: ${printable(line)}`);
  else console.error("skillcorpus has a bug. Please report this:\n", error);
  if (error instanceof InterruptedError) return EXIT.interrupted;
  return error instanceof UsageError ? EXIT.usage : EXIT.failed;
}

/** Null for an error that the user cannot act on. */
function lineFor(error: unknown): string | null {
  if (error instanceof InterruptedError) return "Interrupted. Run the same command to go on.";
  if (error instanceof SkillcorpusError) return error.message;
  const code = codeOf(error) ?? "";
  if (/^(?:ENOSPC|EDQUOT|EFBIG|SQLITE_FULL)$/.test(code))
    return "The disk is full. Free some space, then run the same command to go on.";
  if (/^SQLITE_(?:IOERR|CANTOPEN|READONLY|BUSY)/.test(code))
    return `The cache cannot be written (${messageOf(error)}). Check the disk's free space and permissions, then run the same command.`;
  return /^E[A-Z]+$/.test(code) ? `${messageOf(error)}. Check the path and its permissions.` : null;
}
