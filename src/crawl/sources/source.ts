import type { Coverage, Manifest } from "../../format/schema.js";
import type { SeenRepository, Sighting } from "../../rules/sighting.js";
import type { Measurement } from "../../rules/skill/measure.js";

/** Where candidates come from. A build may have several. */
export interface Source {
  /** Yields a few sightings at a time. Whatever texts the source has, or downloads anyway, it hands to `Texts` before it ends. */
  sightings: (examineEarly?: ExamineEarly) => AsyncIterable<Sighting[]>;
  /** The repository as it is now, or null if this source cannot say. */
  resolve: (repository: SeenRepository) => Promise<SeenRepository | null>;
  /** Gets the text of a file that no source had, if it can. Returns whether it did. */
  download?: (repository: SeenRepository, path: string, blob: string) => Promise<boolean>;
  /** The repositories that it has read at a commit, even those without a skill. */
  repositories?: () => SeenRepository[];
  /** Finds the other holders of a sentence of a public skill. Returns null if that could not be asked. */
  holdersOf?: (question: Question) => Promise<Sighting[] | null>;
  /** Makes only the search of such a question, and keeps its result in case the question is asked. */
  searchAhead?: (question: Question) => Promise<unknown>;
  /** A digest of the commits at which it read its repositories. */
  heads?: () => string;
  /** The same, for a reference. */
  referenceHeads?: (() => string) | undefined;
  /** How much of what it set out to list it has listed. */
  coverage?: () => SearchCoverage;
}

/** Who else has this skill? */
export interface Question extends Pick<Sighting, "blob" | "path"> {
  sentence: string;
  holder: SeenRepository;
}

/** The same source, as evidence alone. */
export function asReference(source: Source): Source {
  return {
    async *sightings() {
      for await (const some of source.sightings()) yield some.map((sighting) => ({ ...sighting, isReference: true }));
    },
    resolve: async () => null,
    referenceHeads: source.heads?.bind(source),
  };
}

export interface SearchCoverage {
  coverage: Coverage[];
  /** The budget of the searches used, which may be an earlier build's. */
  maxHits: Manifest["settings"]["maxHits"];
}

/** A build without a search has no coverage to report. */
export function coverageOf([first]: Source[], { maxHits }: Pick<SearchCoverage, "maxHits">): SearchCoverage {
  return first?.coverage?.() ?? { coverage: [], maxHits };
}

export interface Text {
  blob: string;
  bytes: Uint8Array;
}

/** Takes the texts of SKILL.md files, and measures each once. */
export interface Texts {
  /** Returns the blobs that must still be read. It leaves out those that are measured, cached or known to be removed. */
  lacking: (blobs: string[]) => Promise<string[]>;
  add: (texts: Text[]) => Promise<void>;
  measurement: (blob: string) => Measurement | undefined;
  addOversize: (blob: string, size: number) => void;
  /** Measures texts without keeping them, since their source will still have them. `finishBulk` must follow. */
  addInBulk: (texts: Text[]) => Promise<void>;
  finishBulk: () => void;
  measurements: (blobs: string[]) => Map<string, Measurement>;
}

export type SingleTexts = Omit<Texts, "addInBulk" | "finishBulk" | "measurements">;

/** A build gives this to its sources, so that one that must wait can use the time. A census gives none. */
export type ExamineEarly = (
  repository: SeenRepository,
  commit: string,
  files: Pick<Sighting, "path" | "blob">[],
) => Promise<unknown>;
