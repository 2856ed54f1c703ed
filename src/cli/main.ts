#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { codeOf, messageOf } from "../support/errors.js";
import { EXIT } from "./command.js";
import { runCommand } from "./program.js";

// On a machine with memory to spare, V8 lets garbage grow to several times the live heap before it collects.
setFlagsFromString("--heap-growing-percent=30");

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error) => {
  if (codeOf(error) === "EPIPE") return;
  console.error(`skillcorpus: The result could not be written (${messageOf(error)}). Check where the output goes.`);
  process.exitCode = EXIT.failed;
});
process.stderr.on("error", () => {});

await runCommand(process.argv.slice(2));
