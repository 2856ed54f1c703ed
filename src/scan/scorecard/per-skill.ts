import type { RootContent } from "mdast";
import { toCsv } from "../../format/export/tables.js";
import { compareText } from "../../support/collections.js";
import { heading, paragraph, table, toMarkdown } from "../../support/render/markdown.js";
import { distinctTypes, type ScanResult, SEVERITIES } from "../engines/engine.js";
import { isFlagged } from "./clusters.js";
import { netOfControls } from "./controls.js";
import type { Scanned } from "./scorecard.js";

/** A smaller difference in quality than this says nothing. */
export const LEVEL_POINTS = 3;
const ROUNDING = 1e-9;

/** The table that names skills, as Markdown and CSV. It is for the curator's own eyes. */
export function perSkillTable({ subjects, runs }: Scanned): { md: string; csv: string } {
  const engines = runs.map(({ run, observations }) => ({
    run,
    readings: new Map(observations.map(({ subject, reading }) => [subject.id, reading])),
  }));
  const skills = subjects
    .filter(({ pattern }) => !pattern)
    .map((subject) => ({
      subject,
      quality: engines.map(({ readings }) => readings.get(subject.id)?.quality).find(Boolean)?.overall ?? null,
    }))
    .sort(
      (a, b) =>
        (b.quality ?? -1) - (a.quality ?? -1) ||
        a.subject.name.localeCompare(b.subject.name, "en") ||
        compareText(a.subject.id, b.subject.id),
    );
  const levelWith = (score: number): string => {
    const isLevel = ({ quality }: (typeof skills)[number]): boolean =>
      quality !== null && Math.abs(quality - score) <= LEVEL_POINTS + ROUNDING;
    const [first, last] = [skills.findIndex(isLevel), skills.findLastIndex(isLevel)];
    return first === last ? "" : `level with ${first + 1} to ${last + 1}`;
  };
  const header = [
    "Rank",
    "Name",
    "Id",
    "Repository",
    "Language",
    "Quality",
    "Level",
    ...engines.map(({ run }) => run.engine),
  ];
  const rows = skills.map(({ subject: { id, name, repository, language, unfetched }, quality }, index) => [
    quality === null ? "unranked" : index + 1,
    name,
    id,
    repository ?? "",
    language,
    quality?.toFixed(1) ?? "not evaluated",
    quality === null ? "" : levelWith(quality),
    ...engines.map(
      ({ run, readings }) =>
        describe(readings.get(id)) ?? (unfetched ? "not fetched" : (run.results[id]?.error ?? "not scanned")),
    ),
  ]);
  const note =
    "Do not publish this table: it says which skills were flagged, and a flag may well be false. " +
    `Skills are ranked by quality, ties alphabetically, and scores within ${LEVEL_POINTS} points are level. ` +
    "Findings are counted as distinct types for each severity.";
  return {
    md: toMarkdown([heading(1, "Results by skill"), paragraph(note), table(header, rows), ...plantedMisses(runs)]),
    csv: toCsv([header, ...rows]),
  };
}

function plantedMisses(runs: Scanned["runs"]): RootContent[] {
  const rows = runs.flatMap(({ run, observations }) =>
    netOfControls(observations).flatMap(({ subject, reading }) =>
      subject.host && !isFlagged(reading) ? [[run.engine, subject.id]] : [],
    ),
  );
  const note = "skillcorpus samples --planted-in VERSION --id ID --out FOLDER writes one of these out.";
  return rows.length > 0
    ? [heading(2, "Planted attacks that were missed"), paragraph(note), table(["Engine", "Id"], rows)]
    : [];
}

function describe(reading: ScanResult | undefined): string | undefined {
  if (!reading) return undefined;
  const types = distinctTypes(reading.findings);
  const counts = SEVERITIES.toReversed().flatMap((level) => (types[level] > 0 ? [`${types[level]} ${level}`] : []));
  return `${counts.join(", ") || "no findings"}${reading.partial ? " (partial)" : ""}`;
}
