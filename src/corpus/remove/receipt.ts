import type { Entry } from "../../format/schema.js";
import type { Provenance } from "../../rules/provenance/provenance.js";
import type { RemovalMode } from "../../rules/rulings/list.js";
import type { RemovedTextMatch } from "../../rules/rulings/rulings.js";
import type { RunOptions } from "../../support/progress.js";
import type { Lookup } from "./identify.js";

export interface RemoveOptions extends RunOptions {
  dir?: string | undefined;
  as?: RemovalMode | undefined;
  /** Also take it out of the versions that exist. */
  redact?: boolean | undefined;
  /** Say what would go, and change nothing. */
  dryRun?: boolean | undefined;
  /** Folders of scan results to purge, besides those that `scan` has noted in the corpus. */
  results?: string[] | undefined;
}

/** Someone else's entry whose package holds much of a removed text. */
export interface Resemblance extends Pick<RemovedTextMatch, "path" | "share"> {
  id: string;
  repository: string;
}

/** An entry that a request covers. */
export interface CoveredEntry extends Pick<Entry, "id" | "repository" | "path"> {
  provenance: Provenance;
  /** It lies at the requester's place, and is not someone else's copy. */
  isRequesters: boolean;
  /** The request also reaches other people's copies of its text. */
  reachesCopies: boolean;
}

export interface Receipt {
  /** The versions that an earlier run has already redacted for this request. */
  redactedBefore: string[];
  /** Nothing was recorded or purged. */
  isDryRun: boolean;
  entries: CoveredEntry[];
  /** The places of the covered skills that were found and never selected. */
  others: string[];
  target: string;
  /** An earlier request for the same target stands, if it is the stricter. */
  as: RemovalMode;
  /** Skills in the versions and the cache that the request covers, duplicates that others host included. */
  matched: number;
  /** Nothing shows that the target exists or ever did, so it may be misspelt. It is recorded all the same. */
  isUnknown: boolean;
  /** The known targets that are spelt most like an unknown one. */
  nearest: string[];
  /** Whether the host gave the target's number. */
  lookup: Lookup["status"];
  /** Distinct SKILL.md texts deleted from the cache, and cached git repositories deleted for holding such text. */
  purged: { files: number; repositories: number };
  /** Skills taken off the board, if the folder is a service's. */
  delisted?: number | undefined;
  /** How many entries were deleted from each folder of scan results. */
  results: { folder: string; entries: number }[];
  /** The versions that held any of them. Unless `revision` is set, they still do. */
  versions: { name: string; entries: string[]; copies: number; candidates: number; revision: number | null }[];
  /** These hold so much that the request covers them too. */
  holders: Resemblance[];
  /** These hold less, and are left for the curator to judge. */
  nearMisses: Resemblance[];
}

/** A skill's name may stand for several folders of a repository, and each gets a request of its own. */
export function joinReceipts(a: Receipt, b: Receipt): Receipt {
  return {
    ...b,
    target: `${a.target} and ${b.target}`,
    matched: a.matched + b.matched,
    isUnknown: a.isUnknown && b.isUnknown,
    entries: [...a.entries, ...b.entries],
    others: [...a.others, ...b.others],
    purged: { files: a.purged.files + b.purged.files, repositories: a.purged.repositories + b.purged.repositories },
    results: [...a.results, ...b.results],
    versions: [...a.versions, ...b.versions],
    holders: [...a.holders, ...b.holders],
    nearMisses: [...a.nearMisses, ...b.nearMisses],
  };
}
