import { join } from "node:path";
import { toJson, writeAtomically } from "../support/files.js";
import { perSkillTable } from "./per-skill.js";
import { ResultsFolder } from "./results.js";
import { readScans, type Scorecard, scorecardOf } from "./scorecard.js";
import { scorecardMarkdown, scorecardPage } from "./scorecard-pages.js";

export interface ReportOptions {
  /** Writes this engine's part alone, beside the full scorecard. */
  engine?: string | undefined;
  /** Also writes a table that names skills, below `raw`, where git ignores it. */
  perSkill?: boolean | undefined;
}

/** Turns the scans in a results folder into a scorecard, and returns it with the paths of the files written. */
export async function report(
  results: string,
  { engine, perSkill }: ReportOptions = {},
): Promise<{ scorecard: Scorecard; files: string[] }> {
  const folder = new ResultsFolder(results);
  const scanned = await readScans(folder, engine);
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
