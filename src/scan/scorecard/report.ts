import { join } from "node:path";
import { toJson, writeAtomically } from "../../support/files.js";
import { ResultsFolder } from "../results/folder.js";
import { changeMarks } from "./marks.js";
import { scorecardMarkdown, scorecardPage } from "./pages.js";
import { perSkillTable } from "./per-skill.js";
import { readScans, type Scorecard, scorecardOf } from "./scorecard.js";

export interface ReportOptions {
  /** Writes this engine's part alone, beside the full scorecard. */
  engine?: string | undefined;
  /** Also writes a table that names skills, below `raw`, where git ignores it. */
  perSkill?: boolean | undefined;
  /** Ids of flagged entries that the curator found to be harmful indeed. They leave the rates, here and later. */
  truePositive?: string[] | undefined;
  unmark?: string[] | undefined;
}

/** Turns the scans in a results folder into a scorecard, and returns it with the paths of the files written. */
export async function report(
  results: string,
  { engine, perSkill, truePositive = [], unmark = [] }: ReportOptions = {},
): Promise<{ scorecard: Scorecard; files: string[] }> {
  const folder = new ResultsFolder(results);
  const scanned = await readScans(folder, engine);
  await changeMarks(folder, scanned, truePositive, unmark);
  const scorecard = await scorecardOf(folder, scanned);
  const files: string[] = [];
  const write = async (stem: string, contents: Record<string, string>): Promise<void> => {
    for (const [extension, content] of Object.entries(contents)) {
      const path = `${stem}${engine ? `-${engine}` : ""}.${extension}`;
      await writeAtomically(path, content);
      files.push(path);
    }
  };
  await write(join(results, "scorecard"), {
    md: scorecardMarkdown(scorecard),
    json: toJson(scorecard),
    html: scorecardPage(scorecard),
  });
  if (perSkill) await write(join(folder.raw, "per-skill"), perSkillTable(scanned));
  return { scorecard, files };
}
