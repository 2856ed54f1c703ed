import { readFile, rm } from "node:fs/promises";
import { toJson, writeAtomically } from "../../support/files.js";
import { type Engine, readReport, type ScanResult } from "../engines/engine.js";
import { type Attempt, keyOf, type Runner } from "../runner.js";
import type { Result, ResultsFolder, RunFile, Subject } from "./folder.js";

type Counts = RunFile["history"][number];

/** A package's result, if it was made of this very package with this set-up. */
export function currentResult(run: RunFile, { id, digest }: Pick<Subject, "id" | "digest">): Result | undefined {
  const result = run.results[id];
  return result?.digest === digest && result.setup === run.setup ? result : undefined;
}

/** What a stored report says, if its result is current and completed, and it is still readable. */
export async function storedReading(
  folder: ResultsFolder,
  run: RunFile,
  engine: Engine,
  subject: Pick<Subject, "id" | "digest">,
): Promise<ScanResult | undefined> {
  if (currentResult(run, subject)?.status !== "completed") return undefined;
  return readReport(engine, await readFile(folder.reportPath(run.engine, subject.id), "utf8").catch(() => ""));
}

/** One engine's results. Each is a small record of its own, and `_run.json` gathers them at the start and the end. */
export class EngineResults {
  private constructor(
    private readonly folder: ResultsFolder,
    private readonly engine: Engine,
    readonly run: RunFile,
    readonly counts: Counts,
  ) {}

  static async open(
    folder: ResultsFolder,
    runner: Runner,
    timeoutSeconds: number,
    withoutSamples: boolean,
  ): Promise<EngineResults> {
    const { name, engine, setup } = runner;
    const earlier = await folder.readRun(name);
    const { definition, ...facts } = setup;
    const settings = { ...facts, timeoutSeconds };
    const zero = { reused: 0, completed: 0, failed: 0, unsupported: 0 };
    const counts = { ...settings, startedAt: new Date().toISOString(), finishedAt: null, ...zero };
    const run: RunFile = {
      version: 1,
      engine: name,
      ...settings,
      setup: keyOf(setup),
      definition: "definition" in engine ? engine.definition : undefined,
      withoutSamples: withoutSamples || undefined,
      history: [...(earlier?.history ?? []), counts],
      results: earlier?.results ?? {},
    };
    return new EngineResults(folder, engine, run, counts);
  }

  /** Returns what is still to scan. Reports on packages that are not `kept` are deleted, since they quote them. */
  async begin<Item extends Subject>(subjects: Item[], kept: Set<string>): Promise<Item[]> {
    const { folder, run } = this;
    const known = Object.entries(run.results).filter(
      ([, { setup, status }]) => setup === run.setup && status === "completed",
    );
    const byDigest = new Map(known.map(([id, { digest }]) => [digest, id]));
    const due: Item[] = [];
    for (const subject of subjects.filter(({ unfetched }) => !unfetched)) {
      const twin = byDigest.get(subject.digest);
      // An entry whose id changed, as when its repository was made anew, is still the same package.
      if (twin && !kept.has(twin) && !currentResult(run, subject)) await this.#adopt(twin, subject.id);
      const reading = await storedReading(folder, run, this.engine, subject);
      if (reading && !reading.ranOutOfTime) this.counts.reused++;
      else due.push(subject);
    }
    for (const id of Object.keys(run.results).filter((each) => !kept.has(each))) {
      for (const path of [folder.reportPath(run.engine, id), folder.recordPath(run.engine, id)])
        await rm(path, { force: true });
      delete run.results[id];
    }
    await this.#save();
    return due;
  }

  async record({ id, digest }: Subject, attempt: Attempt): Promise<void> {
    const { folder, run, counts } = this;
    const base = { digest, setup: run.setup, seconds: attempt.seconds };
    let result: Result;
    if ("report" in attempt) {
      await writeAtomically(folder.reportPath(run.engine, id), attempt.report);
      const { partial, reasons } = readReport(this.engine, attempt.report) ?? {};
      result = { status: "completed", ...base, incomplete: partial ? (reasons ?? []) : undefined };
    } else {
      await rm(folder.reportPath(run.engine, id), { force: true });
      result = { status: attempt.error === "declined" ? "unsupported" : "failed", ...base, ...attempt };
    }
    await writeAtomically(folder.recordPath(run.engine, id), toJson({ version: 1, run: counts.startedAt, ...result }));
    run.results[id] = result;
    counts[result.status]++;
  }

  async finish(): Promise<void> {
    this.counts.finishedAt = new Date().toISOString();
    await this.#save();
  }

  async #adopt(from: string, to: string): Promise<void> {
    const { folder, run } = this;
    const report = await readFile(folder.reportPath(run.engine, from)).catch(() => null);
    const result = run.results[from];
    if (!report || !result) return;
    await writeAtomically(folder.reportPath(run.engine, to), report);
    run.results[to] = result;
  }

  #save(): Promise<void> {
    return writeAtomically(this.folder.runPath(this.run.engine), toJson(this.run));
  }
}
