import type { Entry } from "../../format/schema.js";
import type { Relabel, Relicense } from "../../format/settings/corpus-file.js";
import { NO_OVERRIDES, type Overrides } from "../../rules/decide.js";
import { allowedChoice, toExpression } from "../../rules/license/spdx.js";
import { formatTarget, keysOfTarget, type SkillRef, type Target, TargetIndex } from "../../rules/target.js";
import { UsageError } from "../../support/errors.js";

/** An exclusion or a correction in corpus.yaml. */
export type Rule = { target: Target } | Relabel | Relicense;

/** What a correction was made for. `license` is null until the skill is pinned. */
export interface CorrectionSubject {
  places: SkillRef[];
  blob: string;
  license: Pick<Entry["license"], "files"> | null;
}

/** Where the curator overrules the rules. */
export class Corrections {
  readonly all: Rule[];
  readonly #index = new TargetIndex<Rule>();

  constructor(
    { exclude, relabel, relicense }: { exclude: Target[]; relabel: Relabel[]; relicense: Relicense[] },
    private readonly allowed: ReadonlySet<string>,
  ) {
    this.all = [...exclude.map((target) => ({ target })), ...relabel, ...relicense];
    for (const rule of this.all) this.#index.add(keysOfTarget(rule.target), rule);
    const barred = relicense.find((rule) => rule.storage === "copy" && !this.#idsOf(rule));
    if (barred)
      throw new UsageError(
        `corpus.yaml has ${formatTarget(barred.target)} copied under ${barred.license}, which this corpus's licence policy does not allow. Make it a pointer.`,
      );
  }

  /** The rules that name a skill, including those that have lapsed. */
  naming({ places }: Pick<CorrectionSubject, "places">): Rule[] {
    return places.flatMap((place) => this.#index.covering(place));
  }

  inForce(subject: CorrectionSubject): Rule[] {
    return this.naming(subject).filter((rule) => holds(rule, subject));
  }

  overrides(subject: CorrectionSubject): Overrides {
    if (this.all.length === 0) return NO_OVERRIDES;
    return {
      isExcluded: this.naming(subject).some((rule) => !("language" in rule || "storage" in rule)),
      language: this.inForce(subject).find((rule) => "language" in rule)?.language,
      storage: this.license(subject)?.storage,
    };
  }

  /** Of two corrections of one licence, the one that asks for a pointer counts. */
  license(subject: CorrectionSubject): Relicense | undefined {
    const rules = this.inForce(subject).filter((rule) => "storage" in rule);
    return rules.find(({ storage }) => storage === "pointer") ?? rules[0];
  }

  /** A copy ships the files that the rules read, and the standard text of the licence that the curator names. */
  standardTexts(rule: Relicense): string[] {
    return this.#idsOf(rule) ?? [];
  }

  #idsOf({ license = "" }: Relicense): string[] | null {
    return allowedChoice(toExpression(license) ?? "", this.allowed);
  }
}

/** What an entry's `license` says of a correction. Its `reason` comes from the decision. */
export function describeCorrection(
  rule: Relicense,
  spdx: string | null,
): Pick<Entry["license"], "spdx" | "correction"> {
  return { spdx: toExpression(rule.license ?? "") ?? spdx, correction: rule.reason };
}

function holds(rule: Rule, { blob, license }: CorrectionSubject): boolean {
  if ("blob" in rule && rule.blob && rule.blob !== blob) return false;
  if (!("storage" in rule && rule.licenseBlobs && license)) return true;
  const blobs = license.files.map((file) => file.blob);
  return blobs.sort().join() === rule.licenseBlobs.toSorted().join();
}
