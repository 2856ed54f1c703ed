import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { keysOfSkill, type SkillRef } from "../../rules/target.js";
import { compareText } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { isFolder, readJson } from "../../support/files.js";
import { sha256 } from "../../support/hash.js";
import { formatVersion } from "../../support/validate.js";
import { FILES } from "../version.js";

export const REMOVAL_MODES = ["drop", "pointer"] as const;
export type RemovalMode = (typeof REMOVAL_MODES)[number];

const hashes = z.array(z.string().regex(/^[0-9a-f]{64}$/));
const removalListSchema = z.looseObject({ version: formatVersion(1), drop: hashes, pointer: hashes });

export function blobKey(blob: string): string {
  return `blob ${blob}`;
}

/** The removals as a version ships them: hashes that recognise a skill without naming it. */
export class RemovalList {
  readonly #hashes: Record<RemovalMode, Set<string>>;

  /** The fields of later releases. */
  readonly #unknown: object;

  constructor({ drop = [], pointer = [], ...unknown }: Partial<Record<RemovalMode, string[]>> = {}) {
    this.#unknown = unknown;
    this.#hashes = { drop: new Set(drop), pointer: new Set(pointer) };
  }

  /** `path` is a version's folder, its manifest.json or its removals.json. */
  static async read(path: string): Promise<RemovalList> {
    const file = isFolder(path)
      ? join(path, FILES.removals)
      : basename(path) === FILES.manifest
        ? join(dirname(path), FILES.removals)
        : path;
    if (!existsSync(file))
      throw new UsageError(`${file} does not exist. Give a version's folder or its removals.json.`);
    return new RemovalList(await readJson(file, removalListSchema));
  }

  /** Empty for a manifest that stands alone. */
  static async shippedIn(folder: string): Promise<RemovalList> {
    return existsSync(join(folder, FILES.removals)) ? RemovalList.read(folder) : new RemovalList();
  }

  get dropsAnything(): boolean {
    return this.#hashes.drop.size > 0;
  }

  add(mode: RemovalMode, keys: string[]): void {
    for (const key of keys) this.#hashes[mode].add(sha256(key));
  }

  addAll(other: RemovalList): void {
    for (const mode of REMOVAL_MODES) for (const hash of other.#hashes[mode]) this.#hashes[mode].add(hash);
  }

  modeOfKeys(keys: string[]): RemovalMode | undefined {
    return REMOVAL_MODES.find(
      (mode) => this.#hashes[mode].size > 0 && keys.some((key) => this.#hashes[mode].has(sha256(key))),
    );
  }

  modeOf(skill: SkillRef & { blob?: string; formerly?: string | undefined }): RemovalMode | undefined {
    const former = skill.formerly ? keysOfSkill({ ...skill, repository: skill.formerly }) : [];
    return this.modeOfKeys([...keysOfSkill(skill), ...former, ...(skill.blob ? [blobKey(skill.blob)] : [])]);
  }

  toJSON(): z.infer<typeof removalListSchema> {
    return {
      ...this.#unknown,
      version: 1,
      drop: [...this.#hashes.drop].sort(compareText),
      pointer: [...this.#hashes.pointer].sort(compareText),
    };
  }
}
