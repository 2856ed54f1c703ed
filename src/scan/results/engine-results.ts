import { readFile, rm } from "node:fs/promises";
import { ResultCache, type ResultStore, resultKey } from "../../execution/result-cache.js";
import { removeAll, toJson, writeAtomically } from "../../support/files.js";
import { type Engine, readReport, type ScanResult } from "../engines/engine.js";
import { type Attempt, keyOf, type Runner, scanInputs } from "../runner.js";
import type { Scannable } from "../samples/scannable.js";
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
export class EngineResults implements ResultStore<Attempt> {
  readonly #cache = new ResultCache(this);
  #subjects = new Map<string, Subject>();
  /** The ids of completed results whose package has left the corpus, by key. */
  #orphans = new Map<string, string>();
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
  async begin(subjects: Scannable[], kept: Set<string>): Promise<Scannable[]> {
    const { folder, run } = this;
    this.#subjects = new Map(subjects.map((subject) => [subject.id, subject]));
    this.#addMissingKeys(subjects);
    const left = Object.entries(run.results).filter(([id]) => !kept.has(id));
    this.#orphans = new Map(
      left.flatMap(([id, { key, status }]) => (key && status === "completed" ? [[key, id]] : [])),
    );
    const due: Scannable[] = [];
    for (const subject of subjects.filter(({ unfetched }) => !unfetched)) {
      if (await this.#cache.has(subject.id, this.#inputsOf(subject))) this.counts.reused++;
      else due.push(subject);
    }
    for (const [id] of left) {
      await removeAll(folder.reportPath(run.engine, id));
      await removeAll(folder.recordPath(run.engine, id));
      delete run.results[id];
    }
    await this.#save();
    return due;
  }

  async scan(subject: Scannable, runEngine: () => Promise<Attempt>): Promise<void> {
    await this.#cache.obtain(subject.id, this.#inputsOf(subject), runEngine);
  }

  /** Only a completed result is reused. A failure is recorded for the scorecard, and is tried again by the next scan. */
  async get(id: string, key: string): Promise<Attempt | undefined> {
    const { folder, run } = this;
    // An entry whose id changed, as when its repository was made anew, is still the same package.
    const orphan = this.#orphans.get(key);
    if (orphan && run.results[id]?.key !== key) await this.#adopt(orphan, id);
    const result = currentResult(run, this.#subject(id));
    if (result?.status !== "completed" || result.key !== key) return undefined;
    const report = await readFile(folder.reportPath(run.engine, id), "utf8").catch(() => "");
    const reading = readReport(this.engine, report);
    return reading && !reading.ranOutOfTime ? { report, seconds: result.seconds } : undefined;
  }

  /** The first release stored no key. A result of the same package and the same setup gets today's here. */
  #addMissingKeys(subjects: Scannable[]): void {
    for (const subject of subjects) {
      const result = currentResult(this.run, subject);
      if (result) result.key ??= resultKey(this.#inputsOf(subject));
    }
  }

  #inputsOf(subject: Scannable): unknown {
    return scanInputs(subject, this.run.setup);
  }

  #subject(id: string): Subject {
    return this.#subjects.get(id) as Subject;
  }

  async put(id: string, key: string, attempt: Attempt): Promise<void> {
    const { folder, run, counts } = this;
    const base = { digest: this.#subject(id).digest, setup: run.setup, key, seconds: attempt.seconds };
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
