import type { Command } from "commander";
import type { SearchOptions } from "../corpus/search.js";
import type { Entry } from "../format/schema.js";
import { CAPABILITIES } from "../rules/profile/capabilities.js";
import { plural, shorten } from "../support/text.js";
import { commaSeparated, define, perform, wholeNumber } from "./command.js";

const SHOWN = 10;

export function addSearch(program: Command): void {
  define(program, "search <version> [words...]", "find entries by words, language, topic and what they do", [
    "search corpus/v1 merge pdf",
    "search corpus/v1 --language de --topic law",
    "search corpus/v1 --does network --does credentials --json",
  ])
    .option("--language <code>", "only in this language; may repeat", commaSeparated)
    .option("--topic <name>", "only on this topic, which describe gives; may repeat", commaSeparated)
    .option("--does <capability>", `only those with ${CAPABILITIES.join(", ")}; may repeat`, commaSeparated)
    .option("--limit <n>", `how many to show (default: ${SHOWN}; --json has all)`, wholeNumber(1))
    .action(async (version: string, words: string[], flags: SearchOptions & { json?: boolean; limit?: number }) => {
      const { search } = await import("../corpus/search.js");
      const { limit = SHOWN } = flags;
      await perform(
        flags,
        (run) => search(version, words.join(" "), { ...flags, ...run }),
        ({ entries }) => [
          ...entries.slice(0, limit).flatMap(linesOf),
          `Found ${plural(entries.length, "entry", "entries")}.${entries.length > limit ? " Raise --limit to see them all." : ""}`,
        ],
      );
    });
}

function linesOf({
  id,
  name,
  language,
  topic,
  repository,
  storage,
  capabilities = [],
  keywords = [],
}: Entry): string[] {
  const facts = [language, topic, repository, storage, capabilities.join(" ")].filter(Boolean);
  return [`${shorten(name, 60)} (${id})`, `  ${facts.join(" · ")}`, `  ${keywords.join(" ")}`, ""];
}
