import { setTimeout as sleep } from "node:timers/promises";
import { identityOf } from "../../rules/identity.js";
import { messageOf } from "../../support/errors.js";
import { withDeadline } from "../../support/retry.js";
import type { CloneCache } from "../clone-cache.js";
import type { Ending, StoredJob } from "../database/jobs.js";
import type { SiteStore } from "../database/store.js";
import { HttpError } from "../http-error.js";
import { DAY_MS, HOUR_MS, type ServiceLimits } from "../options.js";
import type { BoardSkill, Input } from "../records.js";
import type { Checker, Progress } from "./checker.js";
import type { Engines } from "./engines.js";
import { lookUp } from "./look-up.js";

interface WorkerDeps {
  store: SiteStore;
  repositories: CloneCache;
  engines: Engines;
  checker: Checker;
  limits: ServiceLimits;
  /** Checks at once. */
  jobs: number;
  log: (line: string) => void;
  signal: AbortSignal;
}

const POLL_MS = 100;
const TIDY_MS = 1000;
const LOOKUPS_AT_ONCE = 2;

/** Works through the queue until the signal. Look-ups have lanes of their own, so none waits behind a scan. */
export async function runWorker(deps: WorkerDeps): Promise<void> {
  const { store, repositories, engines, jobs, log, signal } = deps;
  const repeat = async (pause: number, chore: () => Promise<unknown>): Promise<void> => {
    let lastComplaint = "";
    while (!signal.aborted) {
      await chore().catch((error: unknown) => {
        if (!signal.aborted && messageOf(error) !== lastComplaint) log(`Error: ${messageOf(error)}`);
        lastComplaint = messageOf(error);
      });
      await sleep(pause, undefined, { signal }).catch(() => {});
    }
  };
  const lane = (kind: Input["kind"]): Promise<void> =>
    repeat(POLL_MS, async () => {
      const isWaiting = (): boolean =>
        store.jobs.active().some(({ input, status }) => input.kind === kind && status === "queued");
      while (!signal.aborted && isWaiting() && (kind === "lookup" || (await engines.areReady()))) {
        const job = store.jobs.take(kind);
        if (!job) return;
        await runJob(job, deps);
      }
    });
  const tidy = repeat(TIDY_MS, async () => {
    await repositories.evict();
    for (const table of [store.jobs, store.uses]) table.forgetBefore(store.now() - DAY_MS);
    await store.rulings();
    sweep(store, repositories.endpoints.host, deps.limits);
  });
  const lanes = [...Array(LOOKUPS_AT_ONCE).fill("lookup"), ...Array(jobs).fill("check")].map(lane);
  await Promise.all([tidy, ...lanes]);
}

async function runJob({ id, input }: StoredJob<Input>, deps: WorkerDeps): Promise<void> {
  const { store, limits, log, signal } = deps;
  const onStage = (stage: string): void => store.jobs.setStage(id, stage);
  let deadline: AbortSignal | undefined;
  try {
    const write = await withDeadline(limits.evaluationSeconds, signal, (own) => {
      deadline = own;
      return work(input, deps, { signal: own, onStage });
    });
    signal.throwIfAborted();
    store.jobs.finish(id, write);
  } catch (error) {
    if (signal.aborted) return store.jobs.release(id);
    const cause = error instanceof HttpError ? error.cause : error;
    if (cause && !deadline?.aborted) log(`Job ${id}: ${messageOf(cause)}`);
    store.jobs.finish(id, () => endingOf(error, deadline?.aborted ? limits.evaluationSeconds : null));
  }
  log(`Job ${id}, a ${input.kind}: ${store.jobs.get(id)?.status ?? "removed"}`);
}

async function work(
  input: Input,
  { store, repositories, checker, limits }: WorkerDeps,
  progress: Progress,
): Promise<() => Ending> {
  if (input.kind === "check") return checker.check(input, progress);
  progress.onStage("Reading the repository");
  const deps = { store, repositories, most: limits.skillsListed, signal: progress.signal };
  const { listing, wanted } = await lookUp(input, deps).catch((error: unknown) => {
    if (error instanceof HttpError && error.code === "too_large")
      for (const row of store.skills.inRepository(input.place))
        store.skills.put({ ...row, notice: `It cannot be checked again. ${error.message}` });
    throw error;
  });
  const queue = ({ id, path }: BoardSkill): string =>
    store.jobs.add({ kind: "check", place: { ...listing.place, id, path }, commit: listing.commit, category: null });
  return () => {
    const jobs = wanted.slice(0, limits.skillsPerSubmission).map(queue);
    return { status: "completed", result: { ...listing, jobs: jobs.length > 0 ? jobs : undefined } };
  };
}

/** Only a refusal's words are shown, since any other error may name this machine's files. */
function endingOf(error: unknown, timeLimit: number | null): Ending {
  if (error instanceof HttpError)
    return { status: error.status < 500 ? "unsupported" : "failed", error: error.code, message: error.message };
  return timeLimit === null
    ? { status: "failed", error: "internal", message: "Something went wrong on this site. You can try again." }
    : { status: "failed", error: "timeout", message: `It took longer than the limit of ${timeLimit} s.` };
}

const SITE = "the site";

/** Asks for a look-up of the repository that has gone longest without one, if that is over a day. Visitors go first. */
function sweep(store: SiteStore, host: string, limits: ServiceLimits): void {
  const now = store.now();
  const isSpent = store.uses.since("recheck", SITE, now - HOUR_MS).amount >= limits.rechecksPerHour;
  if (isSpent || store.jobs.active().length > 0) return;
  const source = store.heads.takeDue(now - DAY_MS, now);
  if (!source) return;
  const [row] = store.skills.inSource(source);
  if (row?.host === host) {
    store.uses.add("recheck", SITE, now);
    store.jobs.add({ kind: "lookup", place: identityOf(row), tree: null, isSweep: true });
  } else store.heads.forget(source);
}
