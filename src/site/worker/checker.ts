import { join, posix } from "node:path";
import { pathToFileURL } from "node:url";
import { Piscina } from "piscina";
import { webUrl } from "../../clients/git/address.js";
import type { LocalRepository } from "../../clients/git/repository.js";
import { SAMPLE_HOST } from "../../clients/git/sample.js";
import { remoteOn } from "../../clients/github/endpoints.js";
import { ResultCache } from "../../execution/result-cache.js";
import { gitPackage, loadFiles, readPackage } from "../../format/packages/reader.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { OUTCOMES, type Rejection } from "../../rules/outcome.js";
import { type PackageFile, Tree } from "../../rules/package.js";
import { distinctTypes, type Finding, readReport, type ScanResult } from "../../scan/engines/engine.js";
import { hiddenChars } from "../../scan/engines/hidden-chars.js";
import { CONTROL_ENGINE } from "../../scan/engines/index.js";
import { keyOf, scanInputs } from "../../scan/runner.js";
import { folderNameOf } from "../../scan/subjects.js";
import { removeAll } from "../../support/files.js";
import { packagePath } from "../../support/package-files.js";
import { shorten } from "../../support/text.js";
import type { CloneCache } from "../clone-cache.js";
import { servicePaths } from "../database/database.js";
import type { Ending } from "../database/jobs.js";
import type { SiteStore } from "../database/store.js";
import { type HttpError, removed, unsupported } from "../http-error.js";
import type { ServeOptions, ServiceLimits } from "../options.js";
import { type BoardSkill, type Check, type CheckInput, NOT_RUN } from "../records.js";
import type { Engines } from "./engines.js";
import { hasLiveResults, runLive } from "./live.js";
import type { Described } from "./static-checks.worker.js";

/** One engine's part of a check. With no `reading` it has failed, or has declined the package. */
interface Part {
  name: string;
  version: string;
  reading?: ScanResult | undefined;
  error?: string;
  reused: boolean;
}

export interface Progress {
  signal: AbortSignal;
  onStage: (stage: string) => void;
}

/** Checks one skill at its pin. */
export class Checker {
  readonly #threads = new Piscina({
    filename: pathToFileURL(packagePath("dist/site/worker/static-checks.worker.js")).href,
    minThreads: 0,
    maxThreads: 2,
    idleTimeout: 60_000,
  });

  constructor(
    private readonly store: SiteStore,
    private readonly repositories: CloneCache,
    private readonly engines: Engines,
    private readonly options: ServeOptions & { limits: ServiceLimits },
  ) {}

  /** Returns what records the result, to be run in one transaction with the end of the job. */
  async check(input: CheckInput, { signal, onStage }: Progress): Promise<() => Ending> {
    const { store, options } = this;
    const { place, commit } = input;
    const started = performance.now();
    onStage("Fetching");
    const { files, hasLinks } = await this.repositories.use(place, signal, (repository) =>
      readWholeFolder(repository, input),
    );
    onStage("Running the built-in checks");
    const described: Described = await this.#threads.run(
      { files, folderName: folderNameOf(place), dir: store.dir },
      { signal },
    );
    const parts = await this.#scan(files, input, described, { signal, onStage });
    const failed = parts.find(({ error }) => error && error !== "declined");
    const isLive = hasLiveResults(options) && !failed;
    if (isLive) onStage("Running it with a model");
    const { digest } = described;
    const { live, cost } = isLive
      ? await runLive({ id: place.id, digest, files }, store, options, signal)
      : { live: NOT_RUN, cost: { calls: 0, tokens: 0 } };
    if ((await store.policyFor(place)).drops(place)) {
      store.skills.delete(place.id);
      await removeAll(join(servicePaths(store.dir).live, place.id));
      throw removed();
    }

    const readings = parts.flatMap(({ reading }) => reading ?? []);
    const check: Check = {
      skill: place.id,
      status: failed ? "failed" : "completed",
      message: failed && `${failed.name} failed (${failed.error}). You can try again.`,
      checkedAt: new Date(store.now()).toISOString(),
      repository: place.repository,
      path: place.path,
      commit,
      digest,
      mode: live.status === "not run" ? "static" : "live",
      seconds: Math.round((performance.now() - started) / 100) / 10,
      cost,
      quality: failed ? null : (readings.map(({ quality }) => quality).find(Boolean) ?? null),
      structure: described.structure,
      security: failed
        ? null
        : {
            counts: distinctTypes(readings.flatMap(({ findings }) => findings.map(asOneType))),
            partial: hasLinks || parts.some(({ reading }) => reading?.partial ?? true),
          },
      live,
      engines: parts.map(shown),
    };
    const reused = !failed && cost.calls === 0 && parts.every((part) => part.reused);
    return () => {
      this.#record(input, described, check);
      return {
        status: check.status,
        result: check,
        reused,
        ...(failed && { error: "engine_failed", message: check.message }),
      };
    };
  }

  close(): Promise<void> {
    return this.#threads.destroy();
  }

  async #scan(
    files: PackageFile[],
    { place }: CheckInput,
    { digest, report }: Described,
    { signal, onStage }: Progress,
  ): Promise<Part[]> {
    const folderName = folderNameOf(place);
    const cache = new ResultCache(
      this.store.skills.results<Pick<Part, "reading" | "error">>(),
      ({ reading }) => reading !== undefined,
    );
    const parts: Part[] = [];
    const add = async (
      name: string,
      version: string,
      setup: string,
      scan: () => Promise<Pick<Part, "reading" | "error">>,
    ): Promise<void> => {
      const { value, isReused } = await cache.obtain(
        place.id,
        scanInputs({ digest, folderName }, `${name} ${setup}`),
        scan,
      );
      parts.push({ name, version, ...value, reused: isReused });
    };
    await add(CONTROL_ENGINE, hiddenChars.version, hiddenChars.version, async () => ({
      reading: bare(readReport(hiddenChars, report)),
    }));
    for (const { name, engine, setup, run } of this.engines.runners) {
      await add(name, setup.engineVersion, keyOf(setup), async () => {
        onStage(`Scanning with ${name}`);
        const attempt = await run(
          files,
          { folderName, seconds: this.options.limits.evaluationSeconds, cold: false },
          signal,
        );
        if ("error" in attempt) return { error: attempt.error };
        const reading = bare(readReport(engine, attempt.report));
        return reading ? { reading } : { error: "unreadable-report" };
      });
    }
    return parts;
  }

  #record({ place, category }: CheckInput, { name, description, language }: Described, check: Check): void {
    const { skills } = this.store;
    const before = skills.get(place.id);
    skills.addCheck(place.id, check);
    if (check.status === "failed" && before) return;
    const { structure, security, live, commit, digest, checkedAt } = check;
    const isSample = place.host === SAMPLE_HOST;
    const skill: BoardSkill = {
      ...place,
      name,
      description,
      language,
      url: isSample ? "" : webUrl(remoteOn(this.repositories.endpoints, place.repository), commit, place.path),
      category: category ?? before?.category ?? null,
      origin: isSample ? "sample" : "submitted",
      // A check without the quality engine says nothing against the score of the same bytes.
      quality: check.quality?.overall ?? (before?.digest === digest ? before.quality : null),
      ...{ structure, security, live, commit, digest, checkedAt },
    };
    skills.put(skill);
  }
}

/** Reads a skill as an installer would copy it: all that lies in its folder, nested skills included. Links are not followed. */
async function readWholeFolder(
  repository: LocalRepository,
  { place: { path }, commit }: CheckInput,
): Promise<{ files: PackageFile[]; hasLinks: boolean }> {
  const source = gitPackage(repository, new Tree(await repository.files(commit)), path, []);
  const read = await readPackage(source, DEFAULT_LIMITS, async (found) => {
    const skillFile = found.files.find((file) => file.path === posix.basename(path));
    if ((skillFile?.size ?? 0) > DEFAULT_LIMITS.skillBytes) throw cannotBeChecked("too-large");
    return { files: await loadFiles(found), hasLinks: found.others.length > 0 };
  });
  if ("rejection" in read) throw cannotBeChecked(read.rejection);
  return read.value;
}

function cannotBeChecked(problem: Rejection): HttpError {
  return unsupported(problem.replaceAll("-", "_"), `It cannot be checked, since ${OUTCOMES[problem]}.`);
}

/** Each type of security finding once, and without its file. */
function bare(reading: ScanResult | undefined): ScanResult | undefined {
  const types = reading?.findings
    .filter(({ isGovernance }) => !isGovernance)
    .map(({ rule, severity }) => [`${rule} ${severity}`, { rule: shorten(rule, 80), severity, file: null }] as const);
  return reading && { ...reading, findings: [...new Map(types).values()] };
}

/** SkillEvaluator repeats SkillSpector's findings, as "Credential Access (PE3)" for PE3. */
function asOneType(finding: Finding): Finding {
  return { ...finding, rule: /\(([A-Z]+\d+)\)$/.exec(finding.rule)?.[1] ?? finding.rule };
}

function shown({ name, version, reused, reading, error }: Part): Check["engines"][number] {
  const findings = reading?.findings.map(({ rule, severity }) => ({ rule, severity }));
  return {
    name,
    version,
    reused,
    status: error ?? reading?.status ?? reading?.verdict,
    findings,
    incomplete: reading?.partial ? (reading.reasons ?? []) : undefined,
  };
}
