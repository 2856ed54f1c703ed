import type { Receipt, RemoveOptions } from "./corpus/remove/receipt.js";
import { removeFrom } from "./corpus/remove/remove.js";
import { CACHE_STORE, CENSUS_STORE, resultsStore, type Store, VERSIONS_STORE } from "./corpus/remove/store.js";
import { TOPICS_STORE } from "./describe/labels.js";
import { purgeEvaluations } from "./evaluate/purge.js";
import { ResultsFolder } from "./scan/results/folder.js";
import { purgeScans } from "./scan/results/purge.js";
import { SITE_STORE } from "./site/purge.js";

/**
 * Every place that holds skills' texts or their owners' names. A new one must be added here, or a takedown misses it.
 * The versions come last, since they are what tells a second run which texts and results are still to go.
 * @internal
 */
export const STORES: Store[] = [
  SITE_STORE,
  resultsStore("the scan results", (folder, ids) => purgeScans(new ResultsFolder(folder), ids)),
  resultsStore("the evaluations", purgeEvaluations),
  TOPICS_STORE,
  CACHE_STORE,
  CENSUS_STORE,
  VERSIONS_STORE,
];

/** Records a removal request, which every later build honours, and takes what it covers out of every store. */
export function remove(target: string, options: RemoveOptions = {}): Promise<Receipt> {
  return removeFrom(STORES, target, options);
}
