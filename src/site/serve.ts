import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { requireGit } from "../clients/git/run.js";
import { requireCaps } from "../evaluate/shell/choose.js";
import { validateModelOptions } from "../execution/model/options.js";
import { DEFAULT_LIMITS } from "../rules/limits.js";
import { skillevaluator } from "../scan/engines/skillevaluator.js";
import { codeOf, SkillcorpusError, UsageError } from "../support/errors.js";
import { sharedSignal } from "../support/retry.js";
import { lock } from "../support/sqlite/lock.js";
import { validate } from "../support/validate.js";
import { addSample } from "./board-io.js";
import { CloneCache } from "./clone-cache.js";
import { SiteStore } from "./database/store.js";
import { DEFAULT_SERVICE_DIR, type ServeOptions, type Server, serviceLimits } from "./options.js";
import { Submissions } from "./submissions.js";
import { Checker } from "./worker/checker.js";
import { Engines, QUALITY_ENGINE } from "./worker/engines.js";
import { hasLiveResults } from "./worker/live.js";
import { runWorker } from "./worker/worker.js";

const DEFAULT_PORT = 8400;
const SAMPLE_DIR = "sample-service";

/** Starts the site and its worker. They run until `close`. */
export async function serve(given: ServeOptions = {}): Promise<Server> {
  const {
    host = "127.0.0.1",
    port = DEFAULT_PORT,
    env = process.env,
    log = () => {},
    jobs = given.queue ? 8 : 1,
  } = given;
  const dir = given.dir ?? (given.sample ? SAMPLE_DIR : DEFAULT_SERVICE_DIR);
  const limits = validate(serviceLimits, given.limits ?? {}, "Limits");
  const stop = new AbortController();
  const signal = sharedSignal(stop.signal, given.signal);
  const options = { ...given, limits, env, signal };
  await checkOptions(options);
  await mkdir(dir, { recursive: true });
  const endings: (() => unknown)[] = [
    lock(join(dir, ".lock"), `Another service is running in ${dir}. Stop it, or use another --dir.`),
  ];
  const close = async (): Promise<void> => {
    stop.abort();
    for (const end of endings.splice(0).reverse()) await end();
  };
  try {
    const store = new SiteStore(dir, given.now);
    endings.push(() => store.sql.close());
    store.jobs.recover();
    await store.rulings();
    if (given.sample) await addSample(store, options);
    const engines = await Engines.open(options);
    endings.push(() => engines.close());
    if (!given.queue && !engines.runners.some(({ name }) => name === QUALITY_ENGINE))
      given.onProgress?.({
        type: "note",
        message: `Without SkillEvaluator no new skill gets a quality score or a rank. Install it with: ${skillevaluator.install}`,
      });
    const repositories = new CloneCache(store, limits, env);
    const checker = new Checker(store, repositories, engines, options);

    const site = {
      store,
      limits,
      submissions: new Submissions(store, limits, repositories.endpoints),
      server: repositories.endpoints.server,
      contact: given.contact,
      publicUrl: given.publicUrl?.replace(/\/+$/, ""),
      hasLiveResults: hasLiveResults(given),
      engines: () => engines.runners.map(({ name, setup }) => ({ name, version: setup.engineVersion })),
    };
    const { createApp } = await import("./routes/app.js");
    const app = await createApp(site, given.trustProxy ?? [], log);
    endings.push(() => app.close());
    const url = await app.listen({ host, port }).catch((error: unknown) => {
      throw codeOf(error) === "EADDRINUSE"
        ? new SkillcorpusError(`Port ${port} is in use. Choose another with --port.`)
        : error;
    });
    const worker = runWorker({ store, repositories, engines, checker, limits, jobs, log, signal });
    endings.push(() => worker);
    return { url, close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** What can be wrong is found at the start, and not by the first visitor. */
async function checkOptions(options: ServeOptions & { env: NodeJS.ProcessEnv }): Promise<void> {
  const { model, budget, queue, publicUrl, port = 0, env, onProgress } = options;
  if (port > 65_535) throw new UsageError("--port is at most 65535.");
  if (publicUrl !== undefined && !/^https?:\/\/[^\s/]+\/?$/.test(publicUrl))
    throw new UsageError("--public-url is the site's address with no path, such as https://skills.example.org.");
  if (!options.contact && !options.sample)
    onProgress?.({
      type: "warning",
      message: "Authors are told of no address for removal requests. Give one with --contact.",
    });
  if (Boolean(model) !== Boolean(budget))
    onProgress?.({
      type: "warning",
      message: "Live results need both --model and --budget, so they will say “not run”.",
    });
  if (hasLiveResults(options) && !queue) {
    validateModelOptions(options, env);
    await requireCaps(env);
  }
  await requireGit({ ...DEFAULT_LIMITS, env });
}
