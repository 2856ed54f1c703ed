// Compares each language's entries with the eligible skills that they were selected from.

import { isInAgentFolder } from "../../rules/file-kinds.js";
import type { Table } from "../../support/render/tables.js";
import { median } from "../../support/statistics.js";
import { number, percent } from "../../support/text.js";
import type { Entry, FunnelRow, Manifest } from "../schema.js";
import { languageName } from "./facts.js";

export type PoolMember = Pick<Entry, "bytes" | "storage" | "path">;
type Pool = NonNullable<FunnelRow["pool"]>;

export function poolOf(members: Iterable<PoolMember>): Pool {
  const sizes: number[] = [];
  const counts = { copies: 0, inAgentFolders: 0, atRoots: 0 };
  for (const { bytes, storage, path } of members) {
    sizes.push(bytes);
    counts.copies += Number(storage === "copy");
    counts.inAgentFolders += Number(isInAgentFolder(path));
    counts.atRoots += Number(!path.includes("/"));
  }
  return { skills: sizes.length, medianBytes: median(sizes), ...counts };
}

/** Returns null for a version that has not recorded its pools. */
export function poolTable({ funnel, entries }: Manifest): Table | null {
  const cellsOf = (label: string, { skills, medianBytes, copies, inAgentFolders, atRoots }: Pool): string[] => [
    label,
    number(skills),
    (medianBytes / 1000).toFixed(1),
    ...[copies, inAgentFolders, atRoots].map((count) => percent(count / skills)),
  ];
  const rows = funnel.flatMap(({ language, pool }) => {
    const own = entries.filter((entry) => entry.language === language);
    const name = languageName(language);
    return pool && own.length > 0 ? [cellsOf(`${name}, entries`, poolOf(own)), cellsOf(`${name}, pool`, pool)] : [];
  });
  if (rows.length === 0) return null;
  return {
    title: "Are the entries like the pool?",
    note:
      "The pool is every eligible skill that the build found, with its duplicates. Where the entries differ from it, a figure from this version does not hold for the pool. " +
      "The licence of a skill that was never pinned is only guessed, from its frontmatter and from GitHub's licence field.",
    header: ["Set", "Skills", "Median kB", "Open licence", "In an agent's folder", "At a repository's root"],
    rows,
  };
}
