import type { Entry } from "../../format/schema.js";
import type { Relabel, Relicense } from "../../format/settings/corpus-file.js";
import type { Resolved } from "../../rules/license/resolve.js";
import { allowedChoice, toExpression } from "../../rules/license/spdx.js";
import type { LicenseReason } from "../../rules/license/terms.js";
import { formatTarget, keysOfTarget, type SkillRef, type Target, TargetIndex } from "../../rules/target.js";
import { UsageError } from "../../support/errors.js";

/** An exclusion or a correction in corpus.yaml. */
export type Rule = { target: Target } | Relabel | Relicense;

/** What a correction was made for. `license` is absent until the skill is pinned. */
export interface CorrectionSubject {
  places: SkillRef[];
  blob: string;
  license: Pick<Entry["license"], "files"> | undefined;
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

  /** Those that have lapsed too. */
  naming({ places }: CorrectionSubject): Rule[] {
    return places.flatMap((place) => this.#index.covering(place));
  }

  inForce(subject: CorrectionSubject): Rule[] {
    return this.naming(subject).filter((rule) => holds(rule, subject));
  }

  excludes(subject: CorrectionSubject): boolean {
    return this.naming(subject).some((rule) => !("language" in rule || "storage" in rule));
  }

  language(subject: CorrectionSubject): string | undefined {
    return this.inForce(subject).find((rule) => "language" in rule)?.language;
  }

  /** Of two, the one that asks for a pointer. */
  license(subject: CorrectionSubject): Relicense | undefined {
    const rules = this.inForce(subject).filter((rule) => "storage" in rule);
    return rules.find(({ storage }) => storage === "pointer") ?? rules[0];
  }

  /** A copy ships the files that the rules read, and the standard text of the licence that the curator names. */
  apply(rule: Relicense, resolved: Resolved): Resolved {
    const license = correctedLicense(rule, resolved.license);
    return { ...resolved, license, standardTexts: this.#idsOf(rule) ?? [] };
  }

  #idsOf({ license = "" }: Relicense): string[] | null {
    return allowedChoice(toExpression(license) ?? "", this.allowed);
  }
}

export function correctedLicense<License extends Pick<Entry["license"], "spdx" | "reason">>(
  rule: Relicense,
  license: License,
): License {
  const spdx = toExpression(rule.license ?? "") ?? license.spdx;
  return { ...license, spdx, reason: reasonOf(rule), correction: rule.reason };
}

export function reasonOf({ storage }: Relicense): LicenseReason {
  return storage === "copy" ? "open" : "curator";
}

function holds(rule: Rule, { blob, license }: CorrectionSubject): boolean {
  if ("blob" in rule && rule.blob && rule.blob !== blob) return false;
  if (!("storage" in rule && rule.licenseBlobs && license)) return true;
  const blobs = license.files.map((file) => file.blob);
  return blobs.sort().join() === rule.licenseBlobs.toSorted().join();
}
