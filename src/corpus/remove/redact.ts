import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readChecksums } from "../../format/checksums.js";
import { withStorage, withTranslations } from "../../format/entry-facts.js";
import { writeCandidates, writeVersionFiles } from "../../format/export/write.js";
import { rememberLocalRemotes } from "../../format/local-remotes.js";
import { packLicenses, ShippedLicenses } from "../../format/packages/shards.js";
import { withoutDropped, withoutDroppedSource } from "../../format/removals/scrub.js";
import { shippedRemovals } from "../../format/removals/shipped.js";
import { revise } from "../../format/revision.js";
import type { Candidate, Entry, Manifest } from "../../format/schema.js";
import { datasetVersionOf, FILES, licensePath, readCandidates, readFingerprintLines } from "../../format/version.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import { groupBy } from "../../support/collections.js";
import type { RemovalImpact } from "./impact.js";

/** Takes what a request covers out of a published version, and returns the new revision. */
export async function redactVersion(impact: RemovalImpact, rulings: Rulings, signal?: AbortSignal): Promise<number> {
  const { version, gone, demoted, unnamed, lostCopies, lostExclusions } = impact;
  const { folder, manifest } = version;
  const revision = manifest.revision + 1;

  const asPointer = (entry: Entry): Entry => withStorage(entry, { storage: "pointer", reason: "on-request" });
  const exclusions = Object.entries(manifest.exclusions ?? {})
    .map(([reason, count]) => [reason, count - lostExclusions.count(reason)] as const)
    .filter(([, count]) => count > 0);
  const { doi, formerDois = [] } = manifest.about;
  const entries = withTranslations(
    manifest.entries

      .filter((entry) => !gone.includes(entry))
      .map((entry) => withoutDroppedSource(demoted.includes(entry) ? asPointer(entry) : entry, rulings))
      .map((entry) => ({ ...entry, copies: Math.max(entry.copies - lostCopies.count(entry.id), 0) })),
  );
  const removals = (await shippedRemovals(folder)).plus(rulings.toList());
  const checksums = existsSync(join(folder, FILES.checksums)) ? await readChecksums(folder) : undefined;
  const fingerprints = (await readFingerprintLines(version)).filter(({ id }) => !gone.some((entry) => entry.id === id));
  const unstored = [...gone, ...demoted].map(({ id }) => id);
  const thinned = new Set([...gone, ...demoted].flatMap((entry) => (entry.shard ? licensePath(entry, "") : [])));

  await rememberLocalRemotes(dirname(resolve(folder)), entries);
  await revise(
    folder,
    (path) => !thinned.has(path) && !unstored.some((id) => path.includes(id)),
    async (draft) => {
      const { read } = new ShippedLicenses(folder);
      for (const [path, own] of groupBy(entries, (entry) => licensePath(entry, "")))
        if (thinned.has(path)) await packLicenses(draft, own, read);
      const funnel = await writeCandidates(draft, remaining(impact, rulings), manifest.settings, signal);
      const redacted: Manifest = {
        ...manifest,
        revision,
        datasetVersion: datasetVersionOf(manifest, "data"),
        // A DOI stands for the contents that were deposited, and these are others.
        about: doi ? { ...manifest.about, doi: undefined, formerDois: [...formerDois, doi] } : manifest.about,
        exclusions: exclusions.length > 0 ? Object.fromEntries(exclusions) : undefined,
        base: manifest.base && { ...manifest.base, deadPins: manifest.base.deadPins.filter((id) => !unnamed.has(id)) },
        funnel: funnel.rows(entries).map((row, at) => ({ ...manifest.funnel[at], ...row })),
        removed: manifest.removed + unnamed.size,
        missing: withoutDropped(manifest.missing, rulings),
        entries,
        tombstones: [...manifest.tombstones, ...gone.map(({ id, language }) => ({ id, language, revision }))],
      };
      await writeVersionFiles(draft, { manifest: redacted, fingerprints, removals }, { known: checksums, signal });
    },
  );
  return revision;
}

async function* remaining({ version, gone, unnamed }: RemovalImpact, rulings: Rulings): AsyncGenerator<Candidate> {
  const namesDropped = (what: string): boolean => withoutDropped([{ what, why: "" }], rulings).length === 0;
  const goneIds = new Set(gone.map(({ id }) => id));
  for await (const candidate of readCandidates(version)) {
    if (unnamed.has(candidate.id)) continue;
    const { id, outcome, duplicateOf = "", original = "" } = candidate;
    yield {
      ...withoutDroppedSource(candidate, rulings),
      outcome: goneIds.has(id) ? "holds-removed-text" : outcome,
      ...(goneIds.has(duplicateOf) && { duplicateOf: undefined }),
      links: candidate.links?.filter(({ to = "", place }) => !unnamed.has(to) && !(place && namesDropped(place))),
      ...(unnamed.has(original) && { original: undefined, originalBecause: undefined }),
    };
  }
}
