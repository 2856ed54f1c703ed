import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { borrowed, OWN } from "../rules/provenance/provenance.js";
import { requestKey } from "../rules/removal/request.js";
import { GITHUB, type Target } from "../rules/target.js";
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
    provenance: entry.provenance ?? (upstream ? borrowed([{ sign: "source-key", upstream }]) : OWN),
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
export function upgradeLock<Learnt>(lock: Record<string, Learnt>, targets: Target[]): Record<string, Learnt> {
  const upgraded = { ...lock };
  for (const target of targets) {
    const isOnGithub = target.kind !== "id" && target.host === GITHUB;
    const earlier = isOnGithub ? lock[requestKey({ ...target, host: undefined })] : undefined;
    if (earlier) upgraded[requestKey(target)] ??= earlier;
  }
  return upgraded;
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
