import type { Command } from "commander";
import type { Change, Difference } from "../corpus/diff.js";
import { groupBy } from "../support/collections.js";
import { number } from "../support/text.js";
import { define, perform } from "./command.js";

const TITLES: Record<Change["change"], string> = {
  added: "added",
  dropped: "dropped",
  gone: "gone",
  moved: "moved",
  edited: "edited",
  "re-pinned": "re-pinned",
  license: "relicensed",
  storage: "changed in storage",
  language: "changed in language",
  credit: "Credited anew",
  renamed: "renamed",
};

export function addDiff(program: Command): void {
  define(program, "diff <older> <newer>", "show what changed between two versions, and why", [
    "diff corpus/v1 corpus/v2",
  ]).action(async (older: string, newer: string, flags: { json?: boolean }) => {
    const { diff } = await import("../corpus/diff.js");
    await perform(flags, () => diff(older, newer), linesOf);
  });
}

function linesOf({ from, to, unchanged, changes }: Difference): string[] {
  const groups = [...groupBy(changes, ({ change }) => TITLES[change])];
  const short = (value: string | null): string =>
    value?.replace(/^(?:sha256:)?([0-9a-f]{12})[0-9a-f]{28,}$/, "$1") ?? "none";
  const line = (change: Change): string =>
    `  ${change.id} (${change.repository}): ${change.from === change.to ? "" : `${short(change.from)} → ${short(change.to)}; `}${change.reason}`;
  return [
    ...groups.flatMap(([title, own]) => [`${title}:`, ...own.map(line), ""]),
    `${from} → ${to}: ${[...groups.map(([title, own]) => `${number(own.length)} ${title}`), `${number(unchanged)} unchanged`].join(", ")}.`,
  ];
}
