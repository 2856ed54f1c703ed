import { existsSync } from "node:fs";
import { z } from "zod";
import { UsageError } from "../../support/errors.js";
import { readJsonIfPresent, removeAll, toJson, writeAtomically } from "../../support/files.js";
import { formatVersion } from "../../support/validate.js";
import type { ResultsFolder, Subject } from "../results/folder.js";
import type { Scanned } from "./scorecard.js";

// A curator's judgement that an entry was rightly flagged. It lies below `raw`, and lapses when the package changes.

const markFile = z.object({ version: formatVersion(1), digest: z.string() });

export async function changeMarks(
  folder: ResultsFolder,
  { subjects, runs }: Scanned,
  mark: string[],
  unmark: string[],
): Promise<void> {
  const entryOf = (id: string): Subject => {
    const entry = subjects.find((subject) => subject.id === id && !subject.pattern);
    if (!entry) throw new UsageError(`${folder.root} has no entry ${id}. \`report --per-skill\` lists the ids.`);
    return entry;
  };
  const [marked, unmarked] = [mark.map(entryOf), unmark.map(entryOf)];
  const flagged = runs.flatMap(({ observations }) =>
    observations.filter(({ reading }) => reading.verdict === "flagged"),
  );
  const unflagged = marked.find((entry) => !flagged.some(({ subject }) => subject === entry));
  if (unflagged) throw new UsageError(`No engine flagged ${unflagged.id}, so it cannot be a true positive.`);
  for (const { id, digest } of marked) await writeAtomically(folder.markPath(id), toJson({ version: 1, digest }));
  for (const { id } of unmarked) await removeAll(folder.markPath(id));
}

export async function readMarks(folder: ResultsFolder, subjects: Subject[]): Promise<Set<string>> {
  const marks = new Set<string>();
  for (const { id, digest } of subjects.filter((subject) => existsSync(folder.markPath(subject.id))))
    if ((await readJsonIfPresent(folder.markPath(id), markFile))?.digest === digest) marks.add(id);
  return marks;
}
