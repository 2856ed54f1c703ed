import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { makeIgnoredFolder, readJsonLines, toJsonLine, writeAtomically } from "../../support/files.js";
import { withLock } from "../../support/sqlite/lock.js";
import { formatVersion } from "../../support/validate.js";
import { idSchema, objectId, REVIEWERS } from "../schema.js";
import { letGitMergeLines } from "../version.js";
import { personOf } from "./latest.js";

export const RECORD_FILE = "reviews.jsonl";

/** `saw` is what the sheet showed, and `said` what the reviewer holds to be right. */
const answer = z.object({ saw: z.string(), said: z.string() });

const judgement = z.object({
  id: idSchema,
  blob: objectId,
  /** The language that it was drawn for, unless it was picked as doubtful. */
  sampledIn: z.string().optional(),
  /** The row was drawn by name or for a dispute. */
  isNamed: z.boolean().optional(),
  language: answer.optional(),
  /** `pointer`, or `copy` and the licence. */
  storage: answer.optional(),
  /** `in` or `out`. */
  membership: answer.optional(),
  /** `own`, `unrelated`, or the original's repository or id. */
  credit: answer.optional(),
  topic: answer.optional(),
  licenseBlobs: z.array(objectId).optional(),
  reason: z.string().optional(),
});

const sheet = z.object({
  version: formatVersion(1),
  of: z.string(),
  by: z.enum(REVIEWERS),
  reviewer: z.string().optional(),
  /** `reviewer` describes those who filled in several sheets, and is not one person's name. */
  isTeam: z.boolean().optional(),
  /** The curator's last word, which counts towards no figure. */
  resolves: z.boolean().optional(),
  judgements: z.array(judgement),
});

export type Judgement = z.infer<typeof judgement>;
export type Sheet = z.infer<typeof sheet>;

export async function readRecord(dir: string): Promise<Sheet[]> {
  const path = join(dir, RECORD_FILE);
  const sheets: Sheet[] = [];
  if (existsSync(path)) for await (const line of readJsonLines(path, sheet)) sheets.push(line);
  return sheets;
}

/** Adds the sheets that the record lacks, and returns all of it. Two imports at once take turns. */
export async function addToRecord(
  dir: string,
  sheets: Sheet[],
  { signal, onRepeat }: { signal?: AbortSignal | undefined; onRepeat: (sheet: Sheet) => void },
): Promise<Sheet[]> {
  await makeIgnoredFolder(join(dir, ".cache"));
  return withLock(join(dir, ".cache/reviews.lock"), signal, async () => {
    const record = await readRecord(dir);
    for (const added of sheets.map((each) => sheet.parse(each))) {
      // A resolution or a reviewer may go back to an earlier answer, so only the last sheet can make one needless.
      const isOwn = (each: Sheet): boolean =>
        added.resolves ? each.resolves === true : personOf(each) === personOf(added);
      const earlier = added.resolves || personOf(added) ? record.filter(isOwn).slice(-1) : record;
      if (earlier.some((each) => toJsonLine(each) === toJsonLine(added))) onRepeat(added);
      else record.push(added);
    }
    await letGitMergeLines(dir);
    await writeAtomically(join(dir, RECORD_FILE), record.map(toJsonLine).join(""));
    return record;
  });
}
