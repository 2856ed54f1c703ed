import { posix } from "node:path";
import { findClones } from "../corpus/fetch/fetch.js";
import { visitUpstream } from "../corpus/fetch/upstream.js";
import { readStoredCopy } from "../format/packages/archive.js";
import type { Entry } from "../format/schema.js";
import type { Version } from "../format/version.js";
import { loaded } from "../rules/package.js";
import { quotable } from "../rules/secrets/quotable.js";
import { parseSkill } from "../rules/skill/document.js";
import { decode } from "../support/decode.js";
import { type RunOptions, startStage } from "../support/progress.js";

/** All that a model is shown of a skill. */
export interface Opening {
  name: string;
  description: string;
  start: string;
}

const SHOWN_CHARACTERS = 1000;

/** Reads each SKILL.md from its stored copy, or else at its pin. For one that cannot be had, it returns the reason. */
export async function openingsOf(
  version: Version,
  entries: Entry[],
  options: RunOptions & { from?: string[] | undefined },
): Promise<Map<Entry, Opening | string>> {
  const openings = new Map<Entry, Opening | string>();
  const step = startStage("fetch", entries.length, options);
  const record = (entry: Entry, bytes: Uint8Array | undefined, why = "its SKILL.md is not at its pin"): void => {
    openings.set(entry, bytes ? openingOf(entry, bytes) : why);
    step();
  };
  for (const entry of entries.filter(({ storage }) => storage === "copy")) {
    const files = await readStoredCopy(version, entry);
    const file = typeof files === "string" ? undefined : files.find(({ path }) => path === posix.basename(entry.path));
    if (file) record(entry, (await loaded(file)).bytes);
  }
  const lacking = entries.filter((entry) => !openings.has(entry));
  await visitUpstream(
    lacking,
    { ...options, clones: await findClones(options) },
    {
      wantsFiles: true,
      async read(repository, commit, own) {
        const pinned = new Set((await repository.files(commit)).map(({ blob }) => blob));
        const blobs = own.map(({ blob }) => blob).filter((blob) => pinned.has(blob));
        const contents = await repository.read(blobs, Math.max(...own.map(({ bytes }) => bytes)));
        for (const entry of own) record(entry, contents.get(entry.blob));
      },
      failed(own, why) {
        for (const entry of own) record(entry, undefined, why);
      },
    },
  );
  return openings;
}

/** Keys and contact details are hidden from the model's server. */
function openingOf({ name }: Entry, bytes: Uint8Array): Opening {
  const { description, body } = parseSkill(decode(bytes).text);
  const shown = (text: string): string => quotable(text.slice(0, 2 * SHOWN_CHARACTERS)).slice(0, SHOWN_CHARACTERS);
  return { name, description: shown(description ?? ""), start: shown(body.trim()) };
}
