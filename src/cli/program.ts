import { Command, CommanderError } from "commander";
import { codeOf, messageOf, SkillcorpusError, UsageError } from "../support/errors.js";
import { TOOL } from "../support/package-files.js";
import { printable } from "../support/text.js";
import { EXIT, InterruptedError } from "./command.js";

/** Only the command that was asked for is loaded. The help lists them in this order. */
const COMMANDS = new Map<string, () => Promise<(program: Command) => void>>([
  ["doctor", async () => (await import("./doctor.js")).addDoctor],
  ["build", async () => (await import("./build.js")).addBuild],
  ["census", async () => (await import("./census.js")).addCensus],
  ["index", async () => (await import("./index.js")).addIndex],
  ["inspect", async () => (await import("./inspect.js")).addInspect],
  ["explain", async () => (await import("./explain.js")).addExplain],
  ["search", async () => (await import("./search.js")).addSearch],
  ["describe", async () => (await import("./describe.js")).addDescribe],
  ["fetch", async () => (await import("./fetch.js")).addFetch],
  ["verify", async () => (await import("./verify.js")).addVerify],
  ["diff", async () => (await import("./diff.js")).addDiff],
  ["split", async () => (await import("./split.js")).addSplit],
  ["review", async () => (await import("./review.js")).addReview],
  ["cite", async () => (await import("./cite.js")).addCite],
  ["remove", async () => (await import("./remove.js")).addRemove],
  ["samples", async () => (await import("./samples.js")).addSamples],
  ["scan", async () => (await import("./scan.js")).addScan],
  ["report", async () => (await import("./report.js")).addReport],
  ["check", async () => (await import("./check.js")).addCheck],
  ["evaluate", async () => (await import("./evaluate.js")).addEvaluate],
  ["worker", async () => (await import("./worker.js")).addWorker],
  ["serve", async () => (await import("./serve.js")).addServe],
  ["board", async () => (await import("./board.js")).addBoard],
]);

/** Runs one command line, and sets the exit code of the process if it fails. */
export async function runCommand(args: string[]): Promise<void> {
  const program = emptyProgram();
  const asked = COMMANDS.get(args[0] ?? "");
  const needed = asked ? [asked] : [...COMMANDS.values()];
  for (const load of args[0] === "--version" ? [] : needed) (await load())(program);
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = reportFailure(error);
  }
}

function emptyProgram(): Command {
  return new Command("skillcorpus")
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
}

function reportFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  const line = lineFor(error);
  if (line) process.stderr.write(`skillcorpus: ${printable(line)}\n`);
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
