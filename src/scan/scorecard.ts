import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { UsageError } from "../support/errors.js";
import { ENGINES, engineNamed } from "./engines/index.js";
import { currentResult, storedReading } from "./ledger.js";
import { type Metrics, metricsOf, type Observation } from "./metrics.js";
import type { ResultsFolder, RunFile, Subject, SubjectsFile } from "./results.js";

type Sized = Pick<Subject, "id" | "language" | "packageBytes" | "files">;

export interface EngineCard
  extends Metrics,
    Pick<RunFile, "engine" | "engineVersion" | "command" | "timeoutSeconds" | "isolation"> {
  completed: number;
  /** Completed with part of the analysis missing. */
  partial: number;
  /** Left over from a scan that was stopped. */
  notScanned: number;
  runErrors: (Sized & { status: string; error: string })[];
  /** The maintainers' reply, unedited. */
  response: string | null;
}

export interface Scorecard {
  version: 1;
  license: "CC-BY-4.0";
  corpus: SubjectsFile["corpus"];
  entries: number;
  samples: number;
  unfetched: (Sized & { reason: string })[];
  engines: EngineCard[];
}

export interface Scanned extends SubjectsFile {
  runs: { run: RunFile; observations: Observation[] }[];
}

/** Everything that scans left in a results folder, or one engine's part of it. */
export async function readScans(folder: ResultsFolder, only: string | undefined): Promise<Scanned> {
  if (only !== undefined) engineNamed(only);
  const file = await folder.readSubjects();
  const runs: Scanned["runs"] = [];
  for (const engine of only ? [only] : ENGINES.keys()) {
    const run = await folder.readRun(engine);
    if (!run || !file) continue;
    const observations: Observation[] = [];
    for (const subject of file.subjects.filter(({ unfetched }) => !unfetched)) {
      const reading = await storedReading(folder, run, subject);
      if (reading) observations.push({ subject, reading });
    }
    runs.push({ run, observations });
  }
  if (!file || runs.length === 0)
    throw new UsageError(
      `${folder.root} holds no scan${only ? ` by ${only}` : ""}. Run skillcorpus scan with --results ${folder.root} first.`,
    );
  return { ...file, runs };
}

export async function scorecardOf(folder: ResultsFolder, { corpus, subjects, runs }: Scanned): Promise<Scorecard> {
  const sized = ({ id, language, packageBytes, files }: Subject): Sized => ({ id, language, packageBytes, files });
  const fetched = subjects.filter(({ unfetched }) => !unfetched);
  const engines: EngineCard[] = [];
  for (const { run, observations } of runs) {
    const { engine, engineVersion, command, timeoutSeconds, isolation } = run;
    const runErrors = fetched.flatMap((subject) => {
      const { status, error } = currentResult(run, subject) ?? {};
      return status && error ? [{ ...sized(subject), status, error }] : [];
    });
    const reply = join(folder.root, "responses", `${engine}.md`);
    engines.push({
      engine,
      engineVersion,
      command,
      timeoutSeconds,
      isolation,
      completed: observations.length,
      partial: observations.filter(({ reading }) => reading.partial).length,
      notScanned: fetched.length - observations.length - runErrors.length,
      ...metricsOf(observations, subjects),
      runErrors,
      response: existsSync(reply) ? await readFile(reply, "utf8") : null,
    });
  }
  const samples = subjects.filter(({ pattern }) => pattern).length;
  const unfetched = subjects.flatMap((subject) =>
    subject.unfetched ? [{ ...sized(subject), reason: subject.unfetched }] : [],
  );
  return { version: 1, license: "CC-BY-4.0", corpus, entries: subjects.length - samples, samples, unfetched, engines };
}
