/** Lists of entry ids. */
export interface FetchResult {
  fetched: string[];
  /** Already there and intact. */
  present: string[];
  /** Dropped on request. One that was already there has been deleted. */
  removed: string[];
  failed: { id: string; repository: string; path: string; reason: string }[];
}
