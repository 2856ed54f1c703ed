import type { GithubApi } from "../../../clients/github/api.js";
import { queryFor, searchPage } from "../../../clients/github/search.js";
import { SearchPlan } from "../../../clients/github/search-plan.js";
import { UsageError } from "../../../support/errors.js";
import type { RunOptions } from "../../../support/progress.js";
import type { Search, Searches } from "../../database/state/searches.js";
import type { Missing } from "../../missing.js";

export interface SearchSettings {
  /** Each phrase, with its language. */
  phrases: Map<string, string>;
  /** By language. */
  reservePhrases: Map<string, string[]>;
  maxHits: number | "all";
  reuseSearch: boolean;
  allowMissing: boolean;
  dir: string;
}

export interface Planned extends Search {
  plan: SearchPlan;
  query: string;
  language: string;
}

/** The searches of one run. Each page goes into the state before the next is asked for. */
export class Phrases {
  /** It grows when reserves are called up. */
  readonly searches: Planned[];
  readonly #fruitless = new Set<string>();

  constructor(
    private readonly settings: SearchSettings,
    private readonly deps: { api: GithubApi; store: Searches; runId: number; missing: Missing } & RunOptions,
  ) {
    this.searches = [...settings.phrases].map(([phrase, language]) => this.#plan(phrase, language));
    // Hits are followed by a cursor, so a reserve that an earlier try began must be known from the start.
    for (const search of [...this.searches]) this.#callUpReserves(search);
  }

  async search(onPage: () => void, onEnd: (search: Planned) => void): Promise<void> {
    const { api, store, missing } = this.deps;
    for (const search of this.settings.reuseSearch ? [] : this.searches) {
      const { plan, phrase } = search;
      for (let next = plan.next(); next; next = plan.next()) {
        const request = next;
        const what = `page ${request.page} of ${queryFor(phrase, request)}`;
        const page = await missing.attempt(what, () => searchPage(api, phrase, request));
        if (page) plan.record(store.addPage(search, api.endpoints.host, page.summary, page.hits, plan.room));
        else if (this.settings.allowMissing) plan.abandon(request);
        else return;
        onPage();
      }
      store.finish(search);
      onEnd(search);
      this.#callUpReserves(search);
    }
  }

  #plan(phrase: string, language: string): Planned {
    const { api, store, runId } = this.deps;
    const { reuseSearch, maxHits, dir } = this.settings;
    const { host } = api.endpoints;
    const search = reuseSearch
      ? store.latest(host, phrase)
      : store.open(runId, host, phrase, maxHits === "all" ? null : maxHits);
    if (!search)
      throw new UsageError(`There is no earlier search for "${phrase}" in ${dir}. Build once without --reuse-search.`);
    const plan = new SearchPlan(search.maxHits ?? Number.POSITIVE_INFINITY);
    for (const page of store.pages(search)) plan.record(page);
    return { ...search, plan, language, query: queryFor(phrase) };
  }

  #callUpReserves({ phrase, language, plan }: Planned): void {
    const { api, store, onProgress } = this.deps;
    const { received, requests } = plan.coverage();
    if (received > 0 || requests === 0 || plan.next() || this.#fruitless.has(phrase)) return;
    this.#fruitless.add(phrase);
    const fresh = (this.settings.reservePhrases.get(language) ?? [])
      .filter((reserve) => !this.settings.reuseSearch || store.latest(api.endpoints.host, reserve))
      .filter((reserve) => !this.searches.some((search) => search.phrase === reserve));
    this.searches.push(...fresh.map((reserve) => this.#plan(reserve, language)));
    const next = fresh.length > 0 ? `; the reserve phrases for ${language} are searched as well` : "";
    onProgress?.({ type: "warning", message: `The search for "${phrase || "SKILL.md"}" found nothing${next}.` });
  }
}
