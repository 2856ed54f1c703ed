import type { Curation } from "../../format/reviews/curation.js";
import type { Entry } from "../../format/schema.js";
import type { Choice, Recredit, Relabel, Relicense } from "../../format/settings/corpus-file.js";
import { NO_OVERRIDES, type Overrides } from "../../rules/decide.js";
import { allowedChoice, toExpression } from "../../rules/license/spdx.js";
import type { Binding } from "../../rules/select/binding.js";
import { formatTarget, keysOfTarget, type SkillRef, type Target, TargetIndex } from "../../rules/target.js";
import { groupBy } from "../../support/collections.js";
import { UsageError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";

type Membership = Choice & { isIncluded: boolean };

/** An exclusion, an inclusion or a correction. */
export type Rule = Membership | Relabel | Relicense | Recredit;

/** What a correction was made for. `license` is null until the skill is pinned. */
export interface CorrectionSubject {
  places: SkillRef[];
  blob: string;
  license: Pick<Entry["license"], "files"> | null;
}

/** Where the curator overrules the rules. */
export class Corrections {
  readonly all: Rule[];
  /** These tie the rules to their works, by `keyOf` each rule. */
  readonly bindings = new Map<string, Binding>();
  readonly #index = new TargetIndex<Rule>();
  readonly #byKey: Map<string, Rule[]>;
  readonly #keys = new Map<Rule, string>();

  constructor(
    { include, exclude, relabel, relicense, recredit }: Omit<Curation, "reviews">,
    private readonly allowed: ReadonlySet<string>,
  ) {
    const memberships = [
      ...include.map((rule) => ({ ...rule, isIncluded: true })),
      ...exclude.map((rule) => ({ ...rule, isIncluded: false })),
    ];
    // A narrower policy overrules a review, which the curator cannot edit.
    const permitted = relicense.filter((rule) => !rule.isReviewed || rule.storage === "pointer" || this.#idsOf(rule));
    this.all = [...memberships, ...relabel, ...permitted, ...recredit];
    for (const rule of this.all) {
      this.#index.add(keysOfTarget(rule.target), rule);
      this.#keys.set(rule, sha256(`${keysOfTarget(rule.target)[0]} ${rule.madeFor}`).slice(0, 16));
    }
    this.#byKey = groupBy(this.all, (rule) => this.#keys.get(rule) ?? "");
    const barred = permitted.find((rule) => rule.storage === "copy" && !this.#idsOf(rule));
    if (barred)
      throw new UsageError(
        `corpus.yaml has ${formatTarget(barred.target)} copied under ${barred.license}, which this corpus's licence policy does not allow. Make it a pointer.`,
      );
  }

  /** Returns each target that may name one skill, with the key of its binding. */
  followed(): (Pick<Rule, "target" | "madeFor"> & { key: string })[] {
    const all = [...this.#byKey].flatMap(([key, [rule]]) =>
      rule ? { key, target: rule.target, madeFor: rule.madeFor } : [],
    );
    return all.filter(({ target }) => target.kind === "id" || (target.kind === "repository" && target.path));
  }

  keysOf(key: string, target: Target): string[] {
    return [...keysOfTarget(target), ...[...(this.bindings.get(key)?.movedTo ?? [])].map((id) => `id ${id}`)];
  }

  bind(key: string, binding: Binding): void {
    const known = this.bindings.get(key)?.movedTo;
    const moves = [...binding.movedTo].filter((id) => !known?.has(id)).map((id) => `id ${id}`);
    for (const rule of this.#byKey.get(key) ?? []) this.#index.add(moves, rule);
    this.bindings.set(key, binding);
  }

  /** Whether a rule names a skill's place, and was made for another work that once lay there. */
  isForAnother(rule: Rule, { blob }: Pick<CorrectionSubject, "blob">): boolean {
    return this.bindings.get(this.#keys.get(rule) ?? "")?.spared.has(blob) ?? false;
  }

  /** The rules that name a skill, including those that have lapsed. */
  naming({ places }: Pick<CorrectionSubject, "places">): Rule[] {
    return places.flatMap((place) => this.#index.covering(place));
  }

  inForce(subject: CorrectionSubject): Rule[] {
    return this.naming(subject).filter((rule) => holds(rule, subject) && !this.isForAnother(rule, subject));
  }

  overrides(subject: CorrectionSubject): Overrides {
    if (this.all.length === 0) return NO_OVERRIDES;
    return {
      isExcluded: this.membership(subject)?.isIncluded === false,
      language: this.label(subject)?.language,
      storage: this.license(subject)?.storage,
    };
  }

  /** An exclusion counts before an inclusion. */
  membership(subject: CorrectionSubject): Membership | undefined {
    const rules = curatorsFirst(this.inForce(subject).filter((rule) => "isIncluded" in rule));
    return rules.find(({ isIncluded }) => !isIncluded) ?? rules[0];
  }

  label(subject: CorrectionSubject): Relabel | undefined {
    return curatorsFirst(this.inForce(subject).filter((rule) => "language" in rule))[0];
  }

  credit(subject: CorrectionSubject): Recredit | undefined {
    return curatorsFirst(this.inForce(subject).filter((rule) => "credit" in rule))[0];
  }

  /** Of two corrections of one licence, the one that asks for a pointer counts. */
  license(subject: CorrectionSubject): Relicense | undefined {
    const rules = curatorsFirst(this.inForce(subject).filter((rule) => "storage" in rule));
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

/** What reviews gave counts only where corpus.yaml is silent. */
function curatorsFirst<Kind extends Rule>(rules: Kind[]): Kind[] {
  const written = rules.filter(({ isReviewed }) => !isReviewed);
  return written.length > 0 ? written : rules;
}

function holds(rule: Rule, { blob, license }: CorrectionSubject): boolean {
  if ("blob" in rule && rule.blob && rule.blob !== blob) return false;
  if (!("storage" in rule && rule.licenseBlobs && license)) return true;
  const blobs = license.files.map((file) => file.blob);
  return blobs.sort().join() === rule.licenseBlobs.toSorted().join();
}
