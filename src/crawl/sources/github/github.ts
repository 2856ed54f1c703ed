import { EventEmitter, once } from "node:events";
import { FACTS_BATCH } from "../../../clients/github/facts.js";
import type { SeenRepository, Sighting } from "../../../rules/sighting.js";
import { sum } from "../../../support/collections.js";
import type { RunOptions } from "../../../support/progress.js";
import { inParallel, yieldToEventLoop } from "../../../support/tasks.js";
import type { StoredHit } from "../../database/state/searches.js";
import type { Missing } from "../../missing.js";
import type { ExamineEarly, Question, SearchCoverage, Source, Texts } from "../source.js";
import { Downloads } from "./downloads.js";
import { type EarlyPinDeps, EarlyPins } from "./early-pins.js";
import { Holders } from "./holders.js";
import { Phrases, type Planned, type SearchSettings } from "./phrases.js";

const HITS_A_STEP = 1000;
const REPORT_MS = 200;
/** More files are in hand than are downloaded at once, so that downloading and measuring never wait for each other. */
const FILES_IN_HAND = 48;

interface SearchDeps extends RunOptions, Omit<EarlyPinDeps, "examine"> {
  runId: number;
  texts: Texts;
  missing: Missing;

  /** Stops everything that is running, with this error. */
  abort: (reason: unknown) => void;
}

/** Code search. While it waits for its quota, facts and downloads follow the hits through the state. */
export class GithubSource implements Source {
  readonly #phrases: Phrases;
  readonly #downloads: Downloads;
  readonly #holders: Holders;
  readonly #news = new EventEmitter();
  #isSearching = true;
  #followed = 0;

  constructor(
    settings: SearchSettings,
    private readonly deps: SearchDeps,
  ) {
    this.#phrases = new Phrases(settings, { ...deps, api: deps.host.api });
    this.#holders = new Holders(deps);
    this.#downloads = new Downloads(deps, (blob) => deps.store.holdersOf(this.#phrases.searches, blob));
  }

  async *sightings(examine?: ExamineEarly): AsyncGenerator<Sighting[]> {
    await this.#crawl(examine && new EarlyPins({ ...this.deps, examine }));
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

  holdersOf(question: Question): Promise<Sighting[] | null> {
    return this.#holders.of(question);
  }

  searchAhead(question: Question): Promise<unknown> {
    return this.#holders.search(question);
  }

  coverage(): SearchCoverage {
    const { searches } = this.#phrases;
    const maxHits = Math.min(...searches.map((search) => search.maxHits ?? Number.POSITIVE_INFINITY));
    return {
      coverage: searches.map(({ query, language, plan }) => ({ query, language, ...plan.coverage() })),
      maxHits: Number.isFinite(maxHits) ? maxHits : "all",
    };
  }

  async #crawl(earlyPins: EarlyPins | undefined): Promise<void> {
    const { abort, signal } = this.deps;
    const onEnd = ({ language }: Planned): void => {
      const searches = this.#phrases.searches.filter((each) => each.language === language);
      earlyPins?.follow(language, searches, abort);
    };
    this.#report();
    const reporting = setInterval(() => this.#report(), REPORT_MS);
    const searching = this.#phrases
      .search(() => this.#news.emit("page"), onEnd)
      .catch(abort)
      .finally(() => {
        this.#isSearching = false;
        this.#news.emit("page");
      });
    await Promise.all([searching, this.#follow().catch(abort)]);

    await earlyPins?.stop();
    clearInterval(reporting);
    signal?.throwIfAborted();
    this.#report();
  }

  async #follow(): Promise<void> {
    const { host, abort } = this.deps;
    await inParallel(this.#arrivingHits(), FILES_IN_HAND, async (hit) => {
      await this.#downloads.add(hit).catch(abort);
      this.#followed++;
    });
    await host.send();
    await this.#downloads.finish();
  }

  /** Yields each hit once it is in the state, and ends with the search. */
  async *#arrivingHits(): AsyncGenerator<StoredHit> {
    let last: StoredHit[] = [];
    for (;;) {
      await yieldToEventLoop(this.deps.signal);
      const hits = this.#hitsAfter(last);
      if (hits.length > 0) {
        last = hits;
        await this.#askFacts(hits);
        yield* hits;
      } else if (this.#isSearching) await once(this.#news, "page");
      else return;
    }
  }

  async #askFacts(hits: StoredHit[]): Promise<void> {
    const { current, host } = this.deps;
    for (const hit of hits) host.want(hit);
    if (!current.rulings.dropsAnything) return host.send(FACTS_BATCH);
    // A request may name a repository as it is now and not as the index has it, so the facts must precede any download.
    await host.send();
  }

  #hitsAfter(last: StoredHit[] = []): StoredHit[] {
    return this.deps.store.hitsAfter(this.#phrases.searches, last.at(-1)?.cursor ?? 0, HITS_A_STEP);
  }

  #report(): void {
    const plans = this.#phrases.searches.map(({ plan }) => plan);
    const covered = plans.map((plan) => plan.coverage());
    const hits = sum(covered.map(({ received }) => received));
    const requests = sum(covered.map((each) => each.requests));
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
