import { termsOfEntry } from "../../format/entry-facts.js";
import type { Entry } from "../../format/schema.js";
import {
  ALONE,
  type CandidateFacts,
  type Decision,
  type DecisionPolicy,
  decide,
  isEligible,
} from "../../rules/decide.js";
import { isOfAnotherOwner } from "../../rules/license/evidence-files.js";
import type { LicenseRules } from "../../rules/license/terms.js";
import { isDrop, type RemovalMode, strictestMode } from "../../rules/removal/list.js";
import type { CurrentPolicy } from "../../rules/removal/policy.js";
import { type Claim, sinceOf } from "../../rules/select/originals.js";
import { identitiesOf, type SeenRepository } from "../../rules/sighting.js";
import { keysOfTarget, type SkillRef, skillRef, TargetIndex } from "../../rules/target.js";
import type { CandidateRow } from "../database/run/candidates.js";
import { type CandidateStage, licenseAt, removedTextAt, textOf } from "../database/run/stage.js";
import type { Settings } from "../settings.js";
import { type CorrectionSubject, Corrections } from "./corrections.js";

interface ClassifierDeps {
  settings: Pick<Settings, "exclude" | "relabel" | "relicense" | "prefer" | "profile" | "languages">;
  license: LicenseRules;
  removals: CurrentPolicy;
}

/** What is known of a candidate apart from its row numbers, so that `inspect` can make one too. */
export type KnownCandidate = Pick<CandidateRow, "path" | "blob" | "since" | "fetchRejection" | "stage" | "facts">;

/** Gathers the facts, corrections and removal requests that bear on a candidate, and hands them to `decide`. */
export class Classifier {
  readonly corrections: Corrections;
  readonly #preferred = new TargetIndex<number>();
  readonly #policy: DecisionPolicy;

  constructor(private readonly deps: ClassifierDeps) {
    const { settings, license } = deps;
    this.corrections = new Corrections(settings, license.allowed);
    this.#policy = { profile: settings.profile, languages: settings.languages, license };
    for (const [rank, target] of settings.prefer.entries()) this.#preferred.add(keysOfTarget(target), rank);
  }

  decide(candidate: KnownCandidate, repository: SeenRepository, group = ALONE): Decision {
    const { path, fetchRejection, stage } = candidate;
    const facts: CandidateFacts = {
      path,
      repository,
      text: textOf(candidate),
      fetchRejection,
      terms: termsAt(stage),
      isTaggedClosed: stage.name === "packaged" && stage.package.isTaggedClosed,
      isPublished: stage.name === "kept",
      removal: this.#removalFor(candidate, repository),
      removalInPackage: strictestMode(removedTextAt(stage).map(({ as }) => as)),
      overrides: this.corrections.overrides(this.subjectOf(candidate, repository)),
    };
    return decide(facts, group, this.#policy);
  }

  isEligible(candidate: KnownCandidate, repository: SeenRepository): boolean {
    return isEligible(this.decide(candidate, repository));
  }

  isDropped(file: Pick<KnownCandidate, "path" | "blob">, repository: SeenRepository): boolean {
    return isDrop(this.#removalFor(file, repository));
  }

  /** Whether its frontmatter or its text withholds what an open licence grants. That binds its duplicates too. */
  forbidsGroupCopy(candidate: KnownCandidate): boolean {
    const text = textOf(candidate);
    if (!text) return false;
    return (
      this.deps.license.declaresClosedTerms(text.licenses) || (text.forbidsCopying && candidate.stage.name !== "kept")
    );
  }

  /** The evidence on whether it is an original that needs no look at other rows. */
  claimOf(candidate: KnownCandidate, repository: SeenRepository): Omit<Claim, "isInCollection" | "contentFiles"> {
    const { path, since, facts, stage } = candidate;
    const ranks = this.#placesOf(path, repository).flatMap((place) => this.#preferred.covering(place));
    const isInstalled =
      ("license" in stage && stage.license.installedFrom !== null) ||
      Boolean(facts?.source && isOfAnotherOwner(facts.source, repository.repository));
    const preference = Math.min(this.deps.settings.prefer.length, ...ranks);
    return { preference, isInstalled, since: sinceOf(path, since, repository.createdAt), path };
  }

  subjectOf({ path, blob, stage }: KnownCandidate, repository: SeenRepository): CorrectionSubject {
    return { places: this.#placesOf(path, repository), blob, license: licenseAt(stage) };
  }

  /** Whether an entry's licence must be read again, since a correction of it is new or withdrawn. */
  isOutdated(entry: Entry): boolean {
    const correction = this.corrections.license({ ...entry, places: [entry] });
    if (correction?.storage === "copy") return entry.license.correction !== correction.reason;
    return !correction && entry.license.correction !== undefined;
  }

  #removalFor(
    { path, blob }: Pick<KnownCandidate, "path" | "blob">,
    repository: SeenRepository,
  ): RemovalMode | undefined {
    const { policy } = this.deps.removals;
    return strictestMode(this.#placesOf(path, repository).map((place) => policy.modeFor({ ...place, blob })));
  }

  /** Most builds have no rule that could name a skill, and are spared the cost of making its ids. */
  #placesOf(path: string, repository: SeenRepository): SkillRef[] {
    const { settings, removals } = this.deps;
    if (this.corrections.all.length + settings.prefer.length === 0 && removals.policy.isEmpty) return [];
    return identitiesOf(repository).map((identity) => skillRef(identity, path));
  }
}

function termsAt(stage: CandidateStage): CandidateFacts["terms"] {
  if (stage.name === "found") return null;
  return stage.name === "kept" ? termsOfEntry(stage.entry) : stage.license.license;
}
