import { SAMPLE_HOST } from "../../clients/git/sample.js";
import { putRow } from "../database/rows.js";
import type { SiteStore } from "../database/store.js";
import { type BoardSkill, type Check, type CheckInput, NOT_RUN, type Traces } from "../records.js";

/** All that one check has found. */
export interface Checked {
  check: Check;
  row: Pick<
    BoardSkill,
    "name" | "description" | "language" | "url" | "unranked" | "provenance" | "storage" | "license" | keyof Traces
  >;
}

/** Writes a check of the default branch to the board, and returns whether the row is just as it was. */
export function recordCheck({ skills }: SiteStore, { place, category }: CheckInput, { check, row }: Checked): boolean {
  const before = skills.get(place.id);
  skills.addCheck(place.id, check);
  if (check.status === "failed" && before) return false;
  const { structure, security, live, commit, digest, checkedAt } = check;
  const isSameBytes = before?.digest === digest;
  // A check without the quality engine says nothing against what that said of the same bytes.
  const earlier = isSameBytes && !check.quality ? before : undefined;
  const unranked = row.unranked ?? earlier?.unranked;
  const quality = unranked ? null : (check.quality?.overall ?? earlier?.quality ?? null);
  putRow(skills, {
    ...place,
    ...row,
    // The first category that was given stays, since anyone can submit it again.
    category: before?.category ?? category,
    origin: place.host === SAMPLE_HOST ? "sample" : "submitted",
    formerIds: before?.formerIds,
    profile: check.profile,
    ...{ quality, unranked, structure, security, live, commit, digest, checkedAt },
  });
  const results = (each: Pick<BoardSkill, "quality" | "security" | "live">): string =>
    JSON.stringify([each.quality, each.security, each.live]);
  return isSameBytes && results(before) === results({ quality, security, live });
}

/** A skill that can no longer be read keeps its row, and loses the results of what it once was. */
export function recordRefusal({ skills }: SiteStore, id: string, unranked: string): void {
  const before = skills.get(id);
  if (before) skills.put({ ...before, unranked, quality: null, structure: null, security: null, live: NOT_RUN });
}
