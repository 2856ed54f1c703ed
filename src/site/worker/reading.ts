import { posix } from "node:path";
import { pathToFileURL } from "node:url";
import { MessageChannel } from "node:worker_threads";
import { Piscina } from "piscina";
import type { LocalRepository } from "../../clients/git/repository.js";
import { gitPackage, loadFiles, readPackage } from "../../format/packages/reader.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { OUTCOMES, type Rejection } from "../../rules/outcome.js";
import { type PackageFile, Tree } from "../../rules/package.js";
import { packagePath } from "../../support/package-files.js";
import { HttpError } from "../http-error.js";
import type { CheckInput } from "../records.js";
import type { Examined, ExamineTask } from "./examine.worker.js";
import { stampOf } from "./reconcile.js";

export interface Reading extends Examined {
  files: PackageFile[];
  hasLinks: boolean;
  blob: string;
  stamp: string;
}

export class Unreadable extends HttpError {
  constructor(problem: Rejection) {
    super(422, problem.replaceAll("-", "_"), `It cannot be checked, since ${OUTCOMES[problem]}.`);
  }
}

// A thread takes a second to load the rules, so every service of a process shares them. An idle one keeps no process alive.
const threads = new Piscina<ExamineTask, Examined>({
  filename: pathToFileURL(packagePath("dist/site/worker/examine.worker.js")).href,
  minThreads: 0,
  maxThreads: 2,
  idleTimeout: 60_000,
});

/** Reads a submitted skill from its repository, and has it examined in a worker thread as a build would. */
export class SkillReader {
  constructor(private readonly dir: string) {}

  /** The package is all that lies in the skill's folder, nested skills included, since an installer copies that. */
  async read(repository: LocalRepository, { place, commit }: CheckInput, signal: AbortSignal): Promise<Reading> {
    const tree = new Tree(await repository.files(commit));
    const read = await readPackage(gitPackage(repository, tree, place.path, []), DEFAULT_LIMITS, async (found) => {
      const skillFile = found.files.find((file) => file.path === posix.basename(place.path));
      if (!skillFile) throw new Unreadable("file-gone");
      if (skillFile.size > DEFAULT_LIMITS.skillBytes) throw new Unreadable("too-large");
      return { files: await loadFiles(found), hasLinks: found.others.length > 0 };
    });
    if ("rejection" in read) throw new Unreadable(read.rejection);
    const examined = await this.#examine(repository, { place, commit, files: read.value.files }, signal);
    const blob = tree.file(place.path)?.blob ?? "";
    return { ...examined, ...read.value, blob, stamp: stampOf(tree.files, place.path) };
  }

  async #examine(
    repository: LocalRepository,
    skill: Pick<ExamineTask, "place" | "commit" | "files">,
    signal: AbortSignal,
  ): Promise<Examined> {
    const { port1: port, port2: fetcher } = new MessageChannel();
    const failure = new AbortController();
    port.on("message", async (wanted: string[] | "history") => {
      const fetching = wanted === "history" ? repository.history(skill.commit) : repository.prefetch?.(wanted);
      await fetching?.catch((error: unknown) => failure.abort(error));
      port.postMessage(null);
    });
    try {
      const task = { ...skill, gitDir: repository.gitDir, dir: this.dir, fetcher };
      return await threads.run(task, {
        signal: AbortSignal.any([signal, failure.signal]),
        transferList: [fetcher],
      });
    } catch (error) {
      throw failure.signal.aborted ? failure.signal.reason : error;
    } finally {
      port.close();
    }
  }
}
