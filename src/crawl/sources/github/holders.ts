import pLimit from "p-limit";
import { searchPage } from "../../../clients/github/search.js";
import { PAGE_SIZE } from "../../../clients/github/search-plan.js";
import { isInAgentFolder } from "../../../rules/file-kinds.js";
import { isOfAnotherOwner } from "../../../rules/provenance/names.js";
import type { SeenRepository, Sighting } from "../../../rules/sighting.js";
import { inParallel } from "../../../support/tasks.js";
import type { Search, Searches } from "../../database/state/searches.js";
import type { Question } from "../source.js";
import { type DownloadDeps, Downloads } from "./downloads.js";

const AT_ONCE = 16;

type HolderDeps = DownloadDeps & { store: Searches; runId: number };

/** Finds the other owners' files that have a sentence of a skill, with one search for each text. */
export class Holders {
  readonly #lane = pLimit(1);

  constructor(private readonly deps: HolderDeps) {}

  /** Null means that it failed. */
  async of(question: Question): Promise<Sighting[] | null> {
    const search = await this.deps.missing.attempt(question.holder, () => this.search(question));
    return search ? this.#sightingsIn(search, question) : null;
  }

  /** The state knows the search by the skill's blob, so it keeps no sentence, and no later build asks again. */
  search({ blob, sentence }: Question): Promise<Search | null> {
    const { host, store, runId } = this.deps;
    const { api } = host;
    const key = `blob:${blob}`;
    return this.#lane(async () => {
      const known = store.latest(api.endpoints.host, key);
      if (known) return known;
      const page = await searchPage(api, sentence, { min: 0, max: null, page: 1 });
      if (page.summary.incomplete) return null;
      const search = store.open(runId, api.endpoints.host, key, PAGE_SIZE);
      store.addPage(search, api.endpoints.host, page.summary, page.hits, PAGE_SIZE);
      store.finish(search);
      return search;
    });
  }

  async #sightingsIn(search: Search, { blob, path, holder }: Question): Promise<Sighting[] | null> {
    const { host, store } = this.deps;
    const hits = store
      .hitsAfter([search], 0, PAGE_SIZE)
      .filter(({ repository }) => isOfAnotherOwner(repository, holder.repository));
    for (const hit of hits) host.want(hit);
    await host.send();
    const visible = hits.filter((hit) => host.current(hit).state === "public");
    const isLater = (other: SeenRepository): boolean =>
      Date.parse(other.createdAt ?? "") > Date.parse(holder.createdAt ?? "");
    // The text of a later holder cannot change whose work the skill is. A project may be older than the skills installed in it.
    const telling = visible.filter((hit) => hit.blob === blob || isInAgentFolder(path) || !isLater(host.current(hit)));
    const downloads = new Downloads(this.deps, (each) => store.holdersOf([search], each));
    await inParallel(telling, AT_ONCE, (hit) => downloads.add(hit));
    await downloads.finish();
    if (downloads.unavailable.size > 0 || hits.some((hit) => host.current(hit).state === "unavailable")) return null;
    return telling.map((hit) => ({
      repository: host.current(hit),
      path: hit.path,
      blob: hit.blob,
      isReference: true,
      isWitness: true,
    }));
  }
}
