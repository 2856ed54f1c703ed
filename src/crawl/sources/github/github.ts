import { EventEmitter, once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { FACTS_BATCH } from "../../../clients/github/facts.js";
import type { Removals } from "../../../format/removals/removals.js";
import type { SeenRepository, Sighting } from "../../../rules/sighting.js";
import { sum } from "../../../support/collections.js";
import type { RunOptions } from "../../../support/progress.js";
import type { Searches, StoredHit } from "../../database/state/searches.js";
import type { Missing } from "../../missing.js";
import type { Host } from "../host.js";
import type { SearchCoverage, Source, Texts } from "../source.js";
import { Downloads } from "./downloads.js";
import { Phrases, type SearchSettings } from "./phrases.js";

const HITS_A_STEP = 1000;
const REPORT_MS = 200;

interface Needs extends RunOptions {
  host: Host;
  store: Searches;
  runId: number;
  texts: Texts;
  removals: Removals;
  missing: Missing;
  /** Stops everything that is running, with this error. */
  abort: (reason: unknown) => void;
}

/** Code search. While it waits for its quota, facts and downloads follow the hits through the state. */
export class GithubSource implements Source {
  readonly #phrases: Phrases;
  readonly #downloads: Downloads;
  readonly #news = new EventEmitter();
  #isSearching = true;
  #followed = 0;

  constructor(
    settings: SearchSettings,
    private readonly deps: Needs,
  ) {
    this.#phrases = new Phrases(settings, { ...deps, api: deps.host.api });
    this.#downloads = new Downloads(deps, (blob) => deps.store.holdersOf(this.#phrases.searches, blob));
  }

  async *sightings(): AsyncGenerator<Sighting[]> {
    await this.#crawl();
    this.deps.missing.check();
    const queries = new Map(this.#phrases.searches.map(({ id, query }) => [id, query]));
    for (let hits = this.#hitsAfter(); hits.length > 0; hits = this.#hitsAfter(hits)) {
      yield hits.map((hit) => ({
        repository: this.deps.host.current(hit),
        path: hit.path,
        blob: hit.blob,
        query: queries.get(hit.search),
        fetchRejection: this.#downloads.unavailable.has(hit.blob) ? "unavailable" : undefined,
      }));
    }
  }

  resolve(repository: SeenRepository): Promise<SeenRepository | null> {
    return this.deps.host.resolve(repository);
  }

  coverage(): SearchCoverage {
    const { searches } = this.#phrases;
    const maxHits = Math.min(...searches.map((search) => search.maxHits ?? Number.POSITIVE_INFINITY));
    return {
      coverage: searches.map(({ query, language, plan }) => ({ query, language, ...plan.coverage() })),
      maxHits: Number.isFinite(maxHits) ? maxHits : "all",
    };
  }

  async #crawl(): Promise<void> {
    const { abort, signal } = this.deps;
    this.#report();
    const reporting = setInterval(() => this.#report(), REPORT_MS);
    const searching = this.#phrases
      .search(() => this.#news.emit("page"))
      .catch(abort)
      .finally(() => {
        this.#isSearching = false;
        this.#news.emit("page");
      });
    await Promise.all([searching, this.#follow().catch(abort)]);
    await this.#downloads.drain();
    clearInterval(reporting);
    signal?.throwIfAborted();
    this.#report();
  }

  async #follow(): Promise<void> {
    const { removals, host, signal } = this.deps;
    let last: StoredHit[] = [];
    for (;;) {
      // Hits that need no download never wait, and would keep replies and Ctrl-C from being seen.
      await setImmediate();
      signal?.throwIfAborted();
      const hits = this.#hitsAfter(last);
      if (hits.length === 0) {
        if (!this.#isSearching) break;
        await once(this.#news, "page");
        continue;
      }
      last = hits;
      for (const hit of hits) host.want(hit);
      // A removal may name a repository as it is now and not as the index has it, so then the facts come first.
      await host.send(removals.dropsAnything ? 1 : FACTS_BATCH);
      if (removals.dropsAnything)
        for (const hit of hits) for (const identity of [hit, host.current(hit)]) removals.learn(identity);
      for (const hit of hits) {
        await this.#downloads.add(hit);
        this.#followed++;
      }
    }
    await host.send();
    await this.#downloads.finish();
  }

  #hitsAfter(last: StoredHit[] = []): StoredHit[] {
    return this.deps.store.hitsAfter(this.#phrases.searches, last.at(-1)?.cursor ?? 0, HITS_A_STEP);
  }

  #report(): void {
    const plans = this.#phrases.searches.map(({ plan }) => plan);
    const covered = plans.map((plan) => plan.coverage());
    const [hits, requests] = [sum(covered.map(({ received }) => received)), sum(covered.map((each) => each.requests))];
    const { downloaded } = this.#downloads;
    const left = sum(plans.map((plan) => plan.requestsLeft()));
    this.deps.onProgress?.(
      this.#isSearching
        ? { type: "progress", stage: "search", done: requests, total: requests + left, counts: { hits, downloaded } }
        : {
            type: "progress",
            stage: "read",
            done: Math.min(this.#followed, hits),
            total: hits,
            counts: { downloaded },
          },
    );
  }
}
