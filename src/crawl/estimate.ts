import { GithubApi } from "../clients/github/api.js";
import { endpointsFrom } from "../clients/github/endpoints.js";
import { queryFor, searchPage } from "../clients/github/search.js";
import { estimateCrawl } from "../clients/github/search-plan.js";
import { findToken } from "../clients/github/token.js";
import { loadRules } from "../format/settings/rules.js";
import { quotaOf } from "../rules/select/round-robin.js";
import { sum } from "../support/collections.js";
import { UsageError } from "../support/errors.js";
import { startStage } from "../support/progress.js";
import { type BuildOptions, resolveSettings } from "./settings.js";

export interface Estimate {
  queries: { query: string; language: string; claimed: number; hits: number; requests: number }[];
  /** A build spends one search on each copy that nothing ties to its host. This is the most that it can select. */
  holderSearches: number;
  /** The searches for the phrases and those for holders. */
  requests: number;
  /** For the searches, at the quota that the server stated. */
  seconds: number;
  /** GitHub's totals for a whole phrase have been ten times too low, so a crawl may cost far more. */
  isFloor: true;
}

/** What a build would cost, from one page a phrase. It writes nothing. GitHub's totals run low, so this does too. */
export async function estimate(options: BuildOptions = {}): Promise<Estimate> {
  const settings = await resolveSettings(options);
  if (!settings.sources.includes("github"))
    throw new UsageError("--dry-run estimates a search of GitHub. Leave it out with --from or --sample.");
  const { phrases, reservePhrases } = loadRules(settings);
  const { env = process.env, signal, onProgress } = options;
  const endpoints = endpointsFrom(env);
  const api = new GithubApi(endpoints, await findToken(endpoints.host, env), {
    ...settings.limits,
    env,
    signal,
    onProgress,
  });
  const maxHits = settings.maxHits === "all" ? Number.POSITIVE_INFINITY : settings.maxHits;
  const queries: Estimate["queries"] = [];
  const step = startStage("search", phrases.size, options);
  const started = performance.now();
  try {
    for (const [phrase, language] of phrases) {
      const { summary } = await searchPage(api, phrase, { min: 0, max: null, page: 1 });
      queries.push({
        query: queryFor(phrase),
        language,
        claimed: summary.total,
        ...estimateCrawl(summary.total, maxHits),
      });
      step();
      if (summary.total > 0) continue;
      onProgress?.({ type: "warning", message: `The search for "${phrase}" found nothing.` });
      for (const reserve of reservePhrases.get(language) ?? []) phrases.set(reserve, language);
    }
  } finally {
    await api.close();
  }
  const hitsIn = (code: string): number => sum(queries.map(({ language, hits }) => (language === code ? hits : 0)));
  const holderSearches = sum(settings.languages.map((code) => Math.min(quotaOf(settings, code), hitsIn(code))));
  const requests = holderSearches + sum(queries.map((query) => query.requests));
  const perMinute = api.pacer.limitOf("search");
  const secondsEach = perMinute ? 60 / perMinute : (performance.now() - started) / 1000 / phrases.size;
  return { queries, holderSearches, requests, seconds: Math.ceil(requests * secondsEach), isFloor: true };
}
