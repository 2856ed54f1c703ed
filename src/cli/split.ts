import type { Command } from "commander";
import type { Split, SplitOptions } from "../corpus/split.js";
import { unique } from "../support/collections.js";
import { columns, define, perform, wholeNumber } from "./command.js";

export function addSplit(program: Command): void {
  define(program, "split <version>", "write train, validation and test sets that no family or owner crosses", [
    "split corpus/v1 --shares 80,10,10 --out split.csv",
  ])
    .option("--shares <numbers>", "of train, validation and test (default: 80,10,10)", sharesIn)
    .option("--seed <n>", "for the draw (default: 0)", wholeNumber(0))
    .requiredOption("--out <file>", "a .csv, .jsonl or .parquet table, or a .json file of ids")
    .action(async (version: string, flags: SplitOptions & { json?: boolean }) => {
      const { split } = await import("../corpus/split.js");
      await perform(flags, (run) => split(version, { ...flags, ...run }), linesOf);
    });
}

function sharesIn(written: string): number[] {
  return written
    .split(/[\s,;/:%]+/)
    .filter(Boolean)
    .map(Number);
}

function linesOf({ out, parts }: Split): string[] {
  const codes = unique(parts.flatMap(({ languages }) => Object.keys(languages)));
  const rows = parts.map(({ name, entries, languages }) => [
    name,
    entries,
    ...codes.map((code) => languages[code] ?? 0),
  ]);
  return [...columns([["Part", "Entries", ...codes], ...rows]), "", `Wrote ${out}.`];
}
