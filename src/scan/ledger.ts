import { readFile, rm } from "node:fs/promises";
import pLimit from "p-limit";
import { toJson, writeAtomically } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import type { Reading } from "./engines/engine.js";
import { engineNamed } from "./engines/index.js";
import type { Result, ResultsFolder, RunFile, Subject } from "./results.js";
import { type Attempt, type Runner, readReport } from "./runner.js";

type Tally = RunFile["history"][number];

/** A package's result, if it was made of this very package with this set-up. */
export function currentResult(run: RunFile, { id, digest }: Subject): Result | undefined {
  const result = run.results[id];
  return result?.digest === digest && result.setup === run.setup ? result : undefined;
}

/** What a stored report says, if its result is current and completed, and it is still readable. */
export async function storedReading(
  folder: ResultsFolder,
  run: RunFile,
  subject: Subject,
): Promise<Reading | undefined> {
  if (currentResult(run, subject)?.status !== "completed") return undefined;
  const report = await readFile(folder.reportPath(run.engine, subject.id), "utf8").catch(() => "");
  return readReport(engineNamed(run.engine), report);
}

/** One engine's `_run.json`, saved after each package so that a killed scan resumes. */
export class Ledger {
  readonly #writes = pLimit(1);

  private constructor(
    private readonly folder: ResultsFolder,
    readonly run: RunFile,
    readonly tally: Tally,
  ) {}

  static async open(
    folder: ResultsFolder,
    engine: string,
    { engineVersion, command, isolation }: Runner,
    timeoutSeconds: number,
  ): Promise<Ledger> {
    const earlier = await folder.readRun(engine);
    const settings = { engineVersion, command, timeoutSeconds, isolation };
    // The timeout cannot change a report that was finished. The network can, since engines look things up.
    const setup = sha256(JSON.stringify([engineVersion, command, isolation === "none"])).slice(0, 12);
    const tally = {
      ...settings,
      startedAt: new Date().toISOString(),
      finishedAt: null,
      reused: 0,
      completed: 0,
      failed: 0,
      unsupported: 0,
    };
    const history = [...(earlier?.history ?? []), tally];
    return new Ledger(
      folder,
      { version: 1, engine, ...settings, setup, history, results: earlier?.results ?? {} },
      tally,
    );
  }

  /** Returns what is still to scan. Reports on packages that left the corpus are deleted, since they quote them. */
  async begin<Item extends Subject>(subjects: Item[]): Promise<Item[]> {
    const ids = new Set(subjects.map(({ id }) => id));
    for (const id of Object.keys(this.run.results).filter((each) => !ids.has(each))) {
      await rm(this.folder.reportPath(this.run.engine, id), { force: true });
      delete this.run.results[id];
    }
    const due: Item[] = [];
    for (const subject of subjects.filter(({ unfetched }) => !unfetched)) {
      if (await storedReading(this.folder, this.run, subject)) this.tally.reused++;
      else due.push(subject);
    }
    await this.#save();
    return due;
  }

  async record({ id, digest }: Subject, attempt: Attempt, seconds: number): Promise<void> {
    const path = this.folder.reportPath(this.run.engine, id);
    if ("report" in attempt) await writeAtomically(path, attempt.report);
    else await rm(path, { force: true });
    const status = "report" in attempt ? "completed" : attempt.error === "declined" ? "unsupported" : "failed";
    this.run.results[id] = {
      status,
      digest,
      setup: this.run.setup,
      seconds: Math.round(seconds * 10) / 10,
      ...("report" in attempt ? {} : attempt),
    };
    this.tally[status]++;
    await this.#save();
  }

  async finish(): Promise<void> {
    this.tally.finishedAt = new Date().toISOString();
    await this.#save();
  }

  #save(): Promise<void> {
    return this.#writes(() => writeAtomically(this.folder.runPath(this.run.engine), toJson(this.run)));
  }
}
