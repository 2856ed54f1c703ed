import type { Entry } from "../../format/schema.js";

/** Lists of entry ids. */
export interface FetchResult {
  fetched: string[];
  /** Already there and intact. */
  present: string[];
  /** Dropped on request. One that was already there has been deleted. */
  removed: string[];
  /** Where each of the fetched packages came from. */
  origins: Origin[];
  failed: { id: string; repository: string; path: string; reason: string }[];
}

export interface Origin extends Pick<Entry, "id" | "repository" | "path" | "commit"> {
  /** The version's own copy, the entry's pin, the HEAD of its repository, or the HEAD of a recorded duplicate's. */
  from: "copy" | "pin" | "head" | "duplicate";
}
