import { join } from "node:path";
import { runStarter } from "../../evaluate/corpus.js";
import { withSession } from "../../evaluate/session.js";
import { skillOf } from "../../evaluate/skill.js";
import { BudgetError, type TokenBudget } from "../../execution/model/budget.js";
import type { PackageFile } from "../../rules/package.js";
import { messageOf } from "../../support/errors.js";
import { servicePaths } from "../database/database.js";
import type { SiteStore } from "../database/store.js";
import { DAY_MS, type ServeOptions } from "../options.js";
import { type Check, NOT_RUN } from "../records.js";

const SERVICE = "the service";

export function hasLiveResults({ model, budget }: ServeOptions): boolean {
  return Boolean(model && budget);
}

/** Runs a skill with the operator's model, within the day's budget. Whatever goes wrong, the other results stand. */
export async function runLive(
  { id, digest, files }: { id: string; digest: string; files: PackageFile[] },
  store: SiteStore,
  options: ServeOptions,
  signal: AbortSignal,
): Promise<Pick<Check, "live" | "cost">> {
  const { model, baseUrl, protocol, keyEnv, judge, queue, env, budget = 0 } = options;
  const left = budget - store.uses.since("tokens", SERVICE, store.now() - DAY_MS).amount;
  const spent = { ...NOT_RUN, why: "The day's budget is spent." };
  let tokenBudget: Pick<TokenBudget, "calls" | "tokens"> = { calls: 0, tokens: 0 };
  const run = async (): Promise<Check["live"]> => {
    const out = join(servicePaths(store.dir).live, id, digest.slice(-12));
    const settings = { model, baseUrl, protocol, keyEnv, judge, queue, env, out, budget: Math.max(left, 0), signal };
    const { lift, passed } = await withSession(settings, (session) => {
      tokenBudget = session.cache.budget;
      return runStarter(skillOf(files), { ...session, isCorpusRun: true });
    });
    return lift === null
      ? { ...NOT_RUN, why: "No case could be scored." }
      : { status: "self-reported", lift, passed: passed ?? false, model };
  };
  // With no budget left, trials that are stored are still read.
  const live = await run().catch((error: unknown) => {
    if (error instanceof BudgetError) return spent;
    options.log?.(`Live run of ${id}: ${messageOf(error)}`);
    return { ...NOT_RUN, why: signal.aborted ? "It took too long." : "The model could not be used." };
  });
  store.uses.add("tokens", SERVICE, store.now(), tokenBudget.tokens);
  return { live, cost: { calls: tokenBudget.calls, tokens: tokenBudget.tokens } };
}
