import { existsSync } from "node:fs";
import { join } from "node:path";
import { droppedByNow } from "../../format/removals/shipped.js";
import { FILES, readVersion } from "../../format/version.js";
import { toJson, writeAtomically } from "../../support/files.js";
import { ResultsFolder } from "../results/folder.js";
import { purgeScans } from "../results/purge.js";
import { changeMarks, readMarks } from "./marks.js";
import { outcomesTable } from "./outcomes.js";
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
  await purgeRemoved(folder);
  const all = await readScans(folder, engine);
  const scanned = { ...all, runs: all.runs.filter(({ run }) => run.engine === (engine ?? run.engine)) };
  await changeMarks(folder, all, truePositive, unmark);
  // One engine's part is cut from the whole, so that its corrected p-values are those that will be published.
  const whole = await scorecardOf(folder, all);
  const scorecard = engine
    ? { ...whole, engines: whole.engines.filter((card) => card.engine === engine), comparisons: [] }
    : whole;
  const marks = await readMarks(folder, all.subjects);
  const counted = scanned.runs.map(({ run, observations }) => ({
    engine: run.engine,
    observations: observations.filter(({ subject }) => !marks.has(subject.id)),
  }));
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
  await write(join(results, "outcomes"), { csv: outcomesTable(all.subjects, counted) });
  if (perSkill) await write(join(folder.raw, "per-skill"), perSkillTable(scanned));
  return { scorecard, files };
}

/** A scan that was killed after a removal could not purge what it wrote in between. */
async function purgeRemoved(folder: ResultsFolder): Promise<void> {
  const path = (await folder.readSubjects())?.folder;
  if (path && existsSync(join(path, FILES.manifest)))
    await purgeScans(folder, await droppedByNow(await readVersion(path)));
}
