import { compareText, unique } from "../../support/collections.js";
import { sha256 } from "../../support/hash.js";

export const REMOVAL_MODES = ["drop", "pointer"] as const;
export type RemovalMode = (typeof REMOVAL_MODES)[number];

export const DEFAULT_MODE: RemovalMode = "drop";

export function isDrop(mode: RemovalMode | undefined): boolean {
  return mode === "drop";
}

export function strictestMode(modes: (RemovalMode | undefined)[]): RemovalMode | undefined {
  return REMOVAL_MODES.find((mode) => modes.includes(mode));
}

export function blobKey(blob: string): string {
  return `blob ${blob}`;
}

/** The content of removals.json. It may have fields of later releases. */
export interface RemovalHashes extends Record<RemovalMode, string[]> {
  version: 1;
  /** These texts are unrelated skills at the path of one that was removed. */
  spared?: string[] | undefined;
}

/** The removals as a version ships them: hashes that recognise a skill without naming it. */
export class RemovalList {
  readonly #hashes: Record<RemovalMode, ReadonlySet<string>>;

  constructor(private readonly content: RemovalHashes = { version: 1, drop: [], pointer: [] }) {
    this.#hashes = { drop: new Set(content.drop), pointer: new Set(content.pointer) };
  }

  static ofKeys(keys: [RemovalMode, string][], spared: string[] = []): RemovalList {
    const hashesFor = (wanted: RemovalMode): string[] =>
      keys.filter(([mode]) => mode === wanted).map(([, key]) => sha256(key));
    return new RemovalList({
      version: 1,
      drop: hashesFor("drop"),
      pointer: hashesFor("pointer"),
      spared: spared.map((blob) => sha256(blobKey(blob))),
    });
  }

  get isEmpty(): boolean {
    return this.#hashes.drop.size + this.#hashes.pointer.size === 0;
  }

  get dropsAnything(): boolean {
    return this.#hashes.drop.size > 0;
  }

  plus({ content: other }: RemovalList): RemovalList {
    const { drop, pointer, spared = [] } = this.content;
    return new RemovalList({
      ...this.content,
      drop: [...drop, ...other.drop],
      pointer: [...pointer, ...other.pointer],
      spared: [...spared, ...(other.spared ?? [])],
    });
  }

  spares(blob: string | undefined): boolean {
    const { spared = [] } = this.content;
    return blob !== undefined && spared.length > 0 && spared.includes(sha256(blobKey(blob)));
  }

  modeOfKeys(keys: string[]): RemovalMode | undefined {
    const hashes = this.isEmpty ? [] : keys.map(sha256);
    return REMOVAL_MODES.find((mode) => hashes.some((hash) => this.#hashes[mode].has(hash)));
  }

  toJSON(): RemovalHashes {
    const sorted = (mode: RemovalMode): string[] => [...this.#hashes[mode]].sort(compareText);
    const spared = unique(this.content.spared ?? []).sort(compareText);
    return {
      ...this.content,
      drop: sorted("drop"),
      pointer: sorted("pointer"),
      spared: spared.length > 0 ? spared : undefined,
    };
  }
}
