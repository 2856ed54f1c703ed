import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { borrowed } from "../rules/provenance/provenance.js";
import { requestKey } from "../rules/rulings/ruling.js";
import { GITHUB, hostIdFields, type Target } from "../rules/target.js";
import { readJsonIfPresent } from "../support/files.js";
import { formatVersion } from "../support/validate.js";
import type { Creator, Review } from "./schema.js";

// Earlier releases wrote some fields in another shape. Each file is upgraded here as it is read, so no other code knows those.

const firstManifest = z.looseObject({
  about: z.looseObject({ creator: z.string().nullish(), creators: z.array(z.unknown()).optional() }),
  settings: z.looseObject({ source: z.string().optional() }),
  entries: z.array(z.looseObject({ installedFrom: z.string().optional() })),
});

/** Anything that is no manifest is returned as it is, and the schema then says what is wrong with it. */
export function upgradeManifest(json: unknown): unknown {
  if (!firstManifest.safeParse(json).success) return json;
  // The file's own object is used, since parsing would put the keys in another order.
  const manifest = json as z.infer<typeof firstManifest>;
  const { creator, ...about } = manifest.about;
  const { source = "github", ...settings } = manifest.settings;
  const entries = manifest.entries.map(({ installedFrom: upstream, ...entry }) => ({
    ...entry,
    provenance:
      entry.provenance ?? (upstream ? borrowed([{ sign: "source-key", upstream }]) : { kind: "own", evidence: [] }),
  }));
  return {
    ...manifest,
    about: { ...about, creators: about.creators?.length ? about.creators : creatorsFrom(creator) },
    settings: { sources: [source], ...settings },
    entries,
  };
}

/** The first release had one `creator`, whose name was never split into a family name and a given name. */
function creatorsFrom(creator: string | null | undefined): Creator[] {
  return creator ? [{ name: creator, isOrganisation: true }] : [];
}

/** The first release filed a request for an address on GitHub under the key of the bare name. */
export function formerKeyOf(target: Target): string {
  return requestKey(target.kind !== "id" && target.host === GITHUB ? { ...target, host: undefined } : target);
}

/** Release 0.4.0 and earlier ones kept three lock files. The next save replaces them by one. */
export const FORMER_LOCKS = ["removals.lock.json", "decisions.lock.json", "sources.lock.json"] as const;

const minhash = z.string().nullable();
const strings = z.array(z.string()).default([]);
const dates = z.object({ committed: z.string().optional(), created: z.string().optional() });
const binding = z.object({
  texts: z.array(z.tuple([z.string(), minhash])),
  spared: strings,
  movedTo: strings,
  owner: z.string().optional(),
});
const formerRequest = z.object({
  ...hostIdFields,
  numbers: z.array(z.object(hostIdFields)).default([]),
  aliases: strings,
  formerIds: strings,
  disowned: strings,
  entries: z.record(z.string(), minhash),
  outlines: z.record(z.string(), z.string()).default({}),
  dates: z.record(z.string(), dates).default({}),
  binding: binding.optional(),
});
const version = formatVersion(1);
const removalsLock = z.object({ version, requests: z.record(z.string(), formerRequest) });
const earlierText = z.object({ blob: z.string(), minhash, owner: z.string(), dates, isClosed: z.boolean() });
const decisionsLock = z.object({
  version,
  bindings: z.record(z.string(), binding),
  earlierTexts: z.array(earlierText),
});
const sourcesLock = z.object({ version, versions: z.record(z.string(), z.object({}).loose()) });

/** Returns what the three former lock files hold, as records of the one lock. */
export async function recordsOfFormerLocks(dir: string): Promise<object[]> {
  const { requests = {} } = (await readJsonIfPresent(join(dir, FORMER_LOCKS[0]), removalsLock)) ?? {};
  const { bindings = {}, earlierTexts = [] } =
    (await readJsonIfPresent(join(dir, FORMER_LOCKS[1]), decisionsLock)) ?? {};
  const { versions = {} } = (await readJsonIfPresent(join(dir, FORMER_LOCKS[2]), sourcesLock)) ?? {};
  const ofBinding = (
    kind: string,
    key: string,
    { texts, spared, movedTo, owner }: z.output<typeof binding>,
  ): object[] => [
    { kind, key, spared, places: movedTo, owner },
    ...texts.map(([blob, minhash]) => ({ kind, key, text: { blob, minhash } })),
  ];
  const ofRequest = ([key, known]: [string, z.output<typeof formerRequest>]): object[] => {
    const { host, ownerId, repositoryId, numbers, aliases, formerIds, entries, outlines, disowned } = known;
    const texts = [
      ...Object.entries(entries).map(([blob, minhash]) => ({
        blob,
        minhash,
        outline: outlines[blob],
        dates: known.dates[blob],
        demand: "removed",
      })),
      ...disowned.map((blob) => ({ blob, minhash: null, demand: "disowned" })),
    ];
    return [
      { kind: "request", key, numbers: [{ host, ownerId, repositoryId }, ...numbers], aliases, places: formerIds },
      ...(known.binding ? ofBinding("request", key, known.binding) : []),
      ...texts.map((text) => ({ kind: "request", key, text })),
    ];
  };
  return [
    ...Object.entries(requests).flatMap(ofRequest),
    ...Object.entries(bindings).flatMap(([key, each]) => ofBinding("correction", key, each)),
    ...earlierTexts.map(({ isClosed, ...text }) => ({
      kind: "text",
      text: { ...text, demand: isClosed ? "closed" : "no-grant" },
    })),
    ...Object.entries(versions).map(([name, given]) => ({ kind: "sources", version: name, given })),
  ];
}

interface FirstCorpusFile {
  creator?: string | undefined;
  creators?: Creator[] | undefined;
  from?: string[] | undefined;
  search?: boolean | undefined;
}

/** A corpus.yaml of the first release has one `creator`, and asks for a search by listing "github" among its sources. */
export function upgradeCorpusFile(
  { creator, creators = [], from, search }: FirstCorpusFile,
  dir: string,
): Pick<FirstCorpusFile, "from" | "search"> & { creators: Creator[] } {
  const asksForSearch = from?.includes("github") && !existsSync(join(dir, "github"));
  return {
    creators: [...creatorsFrom(creator), ...creators],
    from: asksForSearch ? from?.filter((source) => source !== "github") : from,
    search: asksForSearch || search,
  };
}

/** An earlier release wrote a sheet's figures into corpus.yaml. They count unless that sheet has been imported again. */
export function upgradeReviews(stated: (Review & { sheet?: string | undefined })[], recorded: Review[]): Review[] {
  const figuresOf = ({ of, language, storage, doubtful }: Review): string =>
    JSON.stringify([of, language, storage, doubtful]);
  const known = new Set(recorded.map(figuresOf));
  const others = stated.filter((review) => !known.has(figuresOf(review)));
  return [...others.map(({ sheet, ...review }) => review), ...recorded];
}
