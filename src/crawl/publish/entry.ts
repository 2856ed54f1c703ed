import { posix } from "node:path";
import { webUrl } from "../../clients/git/address.js";
import type { Entry } from "../../format/schema.js";
import { identityOf } from "../../rules/identity.js";
import type { Resolved } from "../../rules/license/resolve.js";
import type { Measurement } from "../../rules/skill/measure.js";
import { Tally } from "../../support/collections.js";
import type { Repository } from "../database/run/repositories.js";
import { type Found, factsOf } from "../rows.js";

/** All that was decided about one selected skill. */
export interface Chosen {
  id: string;
  found: Found;
  repository: Repository;
  language: string;
  /** Why it is a copy or a pointer. */
  reason: string;
  /** Other members of its group. */
  copies: number;
  originalBecause: string | undefined;
  measurement: Measurement | undefined;
}

export function entryOf({
  id,
  found,
  repository,
  language,
  reason,
  copies,
  originalBecause,
  measurement,
}: Chosen): Entry {
  const { path, blob, notes } = found;
  const { kept, license, package: contents } = notes;
  const storage = reason === "open" ? "copy" : "pointer";
  const withBasis = (evidence: Entry["languageEvidence"]): Entry["languageEvidence"] =>
    language === factsOf(found)?.language ? evidence : { ...evidence, basis: "curator" };
  const locate = (commit: string): Pick<Entry, "url" | "remote"> => ({
    url: webUrl(repository.remote, commit, path),
    remote: repository.remote,
  });
  if (kept) {
    const moved =
      kept.repository === repository.repository ? {} : { ...identityOf(repository), ...locate(kept.commit) };
    const shipped = storage === "copy" ? kept.license.shipped : [];
    return {
      ...kept,
      ...moved,
      language,
      languageEvidence: withBasis(kept.languageEvidence),
      storage,
      license: { ...kept.license, reason, shipped },
    };
  }
  const { pin } = repository;
  if (!measurement?.name || !pin || !license || !contents)
    throw new Error(`${id} was selected but never measured at its pin`);
  return {
    id,
    name: measurement.name,
    language,
    ...identityOf(repository),
    path,
    commit: pin.commit,
    ...locate(pin.commit),
    blob,
    bytes: measurement.bytes,
    license: { ...license.license, reason, shipped: storage === "copy" ? shippedNames(license) : [] },
    storage,
    shares: measurement.shares,
    languageEvidence: withBasis(measurement.evidence),
    hasCodeBlocks: measurement.hasCodeBlocks,
    queries: found.queries,
    digest: contents.digest,
    files: contents.files.length,
    codeFiles: contents.codeFiles,
    scriptFiles: contents.scriptFiles,
    packageBytes: contents.packageBytes,
    wholeRepository: !path.includes("/"),
    repositoryFiles: pin.files,
    symlinks: contents.symlinks,
    submodules: contents.submodules,
    nestedSkills: contents.nestedSkills,
    outsideReferences: contents.outsideReferences,
    lfsFiles: contents.lfsFiles,
    installedFrom: license.installedFrom ?? undefined,
    originalBecause,
    copies,
    warnings: [
      ...measurement.warnings,
      ...(contents.outsideReferences.length > 0 ? ["outside-references"] : []),
      ...(contents.lfsFiles.length > 0 ? ["lfs-files"] : []),
    ],
  };
}

/** File names for licenses/<id>/, in the order of `texts` and then `standardTexts`: plain, and distinct on any disk. */
function shippedNames({ texts, standardTexts }: Resolved): string[] {
  const used = new Tally<string>();
  const names: string[] = [];
  for (const written of [...texts.map(({ path }) => posix.basename(path)), ...standardTexts.map((id) => `${id}.txt`)]) {
    const name = written
      .replace(/[^\w.-]+/g, "_")
      .replace(/^\W|\.$/g, "_")
      .slice(0, 100);
    used.add(name.toLowerCase());
    names.push(used.count(name.toLowerCase()) > 1 ? `${names.length + 1}-${name}` : name);
  }
  return names;
}
