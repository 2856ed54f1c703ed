import { existsSync } from "node:fs";
import { join } from "node:path";
import { readChecksums } from "../../format/checksums.js";
import { writeCandidates, writeVersionFiles } from "../../format/export/write.js";
import { RemovalList } from "../../format/removals/list.js";
import { withoutDropped, withoutDroppedSource } from "../../format/removals/scrub.js";
import { revise } from "../../format/revision.js";
import type { Candidate, Entry, Manifest } from "../../format/schema.js";
import { datasetVersionOf, FILES, readCandidates, readFingerprintLines, type Version } from "../../format/version.js";
import { withTranslations } from "../../rules/select/contained.js";
import type { SkillRef } from "../../rules/target.js";
import type { RemovalImpact } from "./impact.js";

/** Takes what a request covers out of a published version, and returns the new revision. */
export async function redact(version: Version, list: RemovalList, holdings: RemovalImpact): Promise<number> {
  const { folder, manifest } = version;
  const { gone, demoted, unnamed } = holdings;
  const revision = manifest.revision + 1;
  const isDropped = (place: SkillRef): boolean => list.modeOf(place) === "drop";
  const entries = withTranslations(
    manifest.entries
      .filter((entry) => !gone.includes(entry))
      .map((entry) => withoutDroppedSource(demoted.includes(entry) ? asPointer(entry) : entry, isDropped)),
  );
  const removals = await RemovalList.shippedIn(folder);
  removals.addAll(list);
  const checksums = existsSync(join(folder, FILES.checksums)) ? await readChecksums(folder) : undefined;
  const fingerprints = (await readFingerprintLines(version)).filter(({ id }) => !gone.some((entry) => entry.id === id));
  const unstored = [...gone, ...demoted].map(({ id }) => id);

  await revise(
    folder,
    (path) => !unstored.some((id) => path.includes(id)),
    async (draft) => {
      const funnel = await writeCandidates(draft, remaining(version, holdings), manifest.settings);
      const redacted: Manifest = {
        ...manifest,
        revision,
        datasetVersion: datasetVersionOf(manifest, "data"),
        base: manifest.base && { ...manifest.base, deadPins: manifest.base.deadPins.filter((id) => !unnamed.has(id)) },
        funnel: funnel.rows(entries).map((row, at) => ({ ...manifest.funnel[at], ...row })),
        removed: manifest.removed + unnamed.size,
        missing: withoutDropped(manifest.missing, isDropped),
        entries,
        tombstones: [...manifest.tombstones, ...gone.map(({ id, language }) => ({ id, language, revision }))],
      };
      await writeVersionFiles(draft, { manifest: redacted, fingerprints, removals }, checksums);
    },
  );
  return revision;
}

function asPointer(entry: Entry): Entry {
  return { ...entry, storage: "pointer", license: { ...entry.license, reason: "on-request", shipped: [] } };
}

async function* remaining(version: Version, { gone, unnamed }: RemovalImpact): AsyncGenerator<Candidate> {
  const goneIds = new Set(gone.map(({ id }) => id));
  for await (const candidate of readCandidates(version)) {
    if (unnamed.has(candidate.id)) continue;
    const { id, outcome, duplicateOf = "", original = "" } = candidate;
    yield {
      ...candidate,
      outcome: goneIds.has(id) ? "holds-removed-text" : outcome,
      ...(goneIds.has(duplicateOf) && { duplicateOf: undefined }),
      ...(unnamed.has(original) && { original: undefined, originalBecause: undefined }),
    };
  }
}
