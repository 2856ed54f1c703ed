import type { Provenance } from "../provenance/provenance.js";
import type { TreeFile } from "../tree-file.js";
import { type Licenses, licenseUnder, type Resolved } from "./resolve.js";
import type { LicenseReason } from "./terms.js";

/** The terms of the skill that another was translated, revised or copied from. */
export interface OriginalTerms {
  spdx: string | null;
  isOpen: boolean;
  isRestrictive: boolean;
  /** The name that its licence or its frontmatter gives. */
  author: string | undefined;
  texts: TreeFile[];
  standardTexts: string[];
  blobs: string[];
}

export type UpstreamTerms = OriginalTerms & { repository: string };

/**
 * Returns the licence of a skill once its original's terms are known. A derived skill has two authors, so it needs a
 * grant from each. A borrowed skill needs none from its host if the host has added nothing. `blobs` are its files.
 */
export function licenseWithUpstream(
  provenance: Provenance,
  licenses: Licenses,
  upstream: UpstreamTerms | undefined,
  blobs: string[],
): Resolved {
  const alone = licenseUnder(provenance, licenses);
  const { reason } = alone.license;
  if (!upstream || !["open", "installed", "derived"].includes(reason)) return alone;
  if (!upstream.isOpen) {
    if (provenance.kind === "borrowed") return alone;
    return withReason(alone, upstream.isRestrictive ? "closed-copy" : "derived");
  }
  const isUnchanged = provenance.kind === "borrowed" && blobs.every((blob) => upstream.blobs.includes(blob));
  // A translator's own licence file is shipped wherever it grants, so the whole repository is asked first.
  const grants = provenance.kind === "derived" ? [licenses.ifOwn, alone] : [alone, licenses.ifOwn];
  const own = isUnchanged ? alone : grants.find(({ license }) => license.reason === "open");
  if (!own) return provenance.kind === "derived" ? licenses.ifOwn : alone;
  const { repository, spdx } = upstream;
  const license = { ...own.license, spdx: own.license.spdx ?? spdx, upstream: { repository, spdx } };
  return withReason({ ...own, license }, "open");
}

function withReason(resolved: Resolved, reason: LicenseReason): Resolved {
  return { ...resolved, license: { ...resolved.license, reason } };
}
