import { UsageError } from "../../support/errors.js";
import { allowedChoice, toExpression } from "../license/spdx.js";
import type { SkillRef } from "../target.js";
import { formatTarget } from "../target.js";
import type { Effect, Ruling, RulingOf, WrittenRuling } from "./ruling.js";
import { isRequest } from "./ruling.js";
import type { Rulings } from "./rulings.js";
/** The curator's rulings that are in force for one skill. */
export interface Corrections {
  /** Its rank in the curator's `prefer`, if that names it. */
  preference?: number | undefined;
  membership?: RulingOf<"exclude" | "include"> | undefined;
  label?: RulingOf<"relabel"> | undefined;
  license?: RulingOf<"relicense"> | undefined;
  credit?: RulingOf<"recredit"> | undefined;
}

/** What a correction was made for. `license` is null until the skill is pinned. */
export interface CorrectionSubject {
  places: SkillRef[];
  blob: string;
  license: { files: { blob: string }[] } | null;
}

const NONE: Corrections = {};

export function correctionsOf(rulings: Rulings, subject: CorrectionSubject): Corrections {
  const inForce = correctionsInForce(rulings, subject);
  if (inForce.length === 0) return NONE;
  // What reviews gave counts only where corpus.yaml is silent.
  const withEffect = <Kind extends Effect["effect"]>(...kinds: Kind[]): RulingOf<Kind>[] => {
    const all = inForce.filter((each): each is RulingOf<Kind> => kinds.some((kind) => kind === each.effect));
    const written = all.filter(({ reviewed }) => !reviewed);
    return written.length > 0 ? written : all;
  };
  const [memberships, licenses] = [withEffect("exclude", "include"), withEffect("relicense")];
  return {
    preference: withEffect("prefer")
      .map(({ rank }) => rank)
      .sort((a, b) => a - b)[0],
    membership: memberships.find(({ effect }) => effect === "exclude") ?? memberships[0],
    label: withEffect("relabel")[0],
    license: licenses.find(({ storage }) => storage === "pointer") ?? licenses[0],
    credit: withEffect("recredit")[0],
  };
}

export function correctionsInForce(rulings: Rulings, { places, blob, license }: CorrectionSubject): Ruling[] {
  const hasLapsed = (ruling: Ruling): boolean => {
    if (ruling.blob && ruling.blob !== blob) return true;
    if (ruling.effect !== "relicense" || !ruling.licenseBlobs || !license) return false;
    return (
      license.files
        .map((file) => file.blob)
        .sort()
        .join() !== ruling.licenseBlobs.toSorted().join()
    );
  };
  return places
    .flatMap((place) => rulings.naming({ ...place, blob }))
    .filter((each) => !isRequest(each) && !hasLapsed(each));
}

/** A copy ships the files that the rules read, and the standard text of the licence that the curator names. */
export function standardTextsOf(
  { license = "" }: { license?: string | undefined },
  allowed: ReadonlySet<string>,
): string[] | null {
  return allowedChoice(toExpression(license) ?? "", allowed);
}

/** A narrower licence policy overrules a review, which the curator cannot edit. In corpus.yaml, such a correction is an error. */
export function withinPolicy(written: WrittenRuling[], allowed: ReadonlySet<string>): WrittenRuling[] {
  return written.filter((ruling) => {
    if (ruling.effect !== "relicense" || ruling.storage === "pointer" || standardTextsOf(ruling, allowed)) return true;
    if (ruling.reviewed) return false;
    throw new UsageError(
      `corpus.yaml has ${formatTarget(ruling.target)} copied under ${ruling.license}, which this corpus's licence policy does not allow. Make it a pointer.`,
    );
  });
}
