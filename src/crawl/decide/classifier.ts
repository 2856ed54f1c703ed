import { termsOfEntry } from "../../format/entry-facts.js";
import type { Entry } from "../../format/schema.js";
import type { Recredit } from "../../format/settings/corpus-file.js";
import {
  ALONE,
  type CandidateFacts,
  type Decision,
  type DecisionPolicy,
  decide,
  type GroupFacts,
  isEligible,
} from "../../rules/decide.js";
import { withOriginal } from "../../rules/family/original.js";
import { ownerKey } from "../../rules/identity.js";
import type { LicenseRules } from "../../rules/license/terms.js";
import { upstreamOf } from "../../rules/license/upstream.js";
import { datesOf } from "../../rules/provenance/dates.js";
import { bindingTexts, type EarlierText } from "../../rules/provenance/earlier-text.js";
import { cluesAmong, type Holder, holderBefore } from "../../rules/provenance/first-holder.js";
import { borrowed, type Provenance } from "../../rules/provenance/provenance.js";
import { isDrop, type RemovalMode, strictestMode } from "../../rules/removal/list.js";
import type { CurrentPolicy } from "../../rules/removal/policy.js";
import { ownerHash } from "../../rules/select/binding.js";
import type { Claim } from "../../rules/select/originals.js";
import { identitiesOf, type SeenRepository } from "../../rules/sighting.js";
import { keysOfTarget, type SkillRef, skillRef, TargetIndex } from "../../rules/target.js";
import type { CandidateRow } from "../database/run/candidates.js";
import {
  type CandidateStage,
  holdsSecretAt,
  licenseAt,
  provenanceAt,
  publishedAt,
  removedTextAt,
  resolvedAt,
  textOf,
} from "../database/run/stage.js";
import type { Settings } from "../settings.js";
import { type CorrectionSubject, Corrections } from "./corrections.js";

interface ClassifierDeps {
  settings: Pick<
    Settings,
    "include" | "exclude" | "relabel" | "relicense" | "recredit" | "prefer" | "profile" | "languages"
  >;
  license: LicenseRules;
  removals: CurrentPolicy;
}

/** What is known of a candidate apart from its row numbers, so that `inspect` can make one too. */
export type KnownCandidate = Pick<
  CandidateRow,
  "path" | "blob" | "since" | "fetchRejection" | "isReference" | "lineage" | "stage" | "facts"
>;

type NamedFile = Pick<KnownCandidate, "path" | "blob"> & Partial<Pick<KnownCandidate, "lineage">>;

export const UNEXAMINED: Omit<KnownCandidate, "path" | "blob"> = {
  since: null,
  fetchRejection: null,
  isReference: false,
  lineage: null,
  facts: null,
  stage: { name: "found" },
};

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
    const { path, fetchRejection, isReference, stage } = candidate;
    const provenance = this.provenanceOf(candidate, repository, group);
    const facts: CandidateFacts = {
      path,
      repository,
      text: textOf(candidate),
      fetchRejection,
      terms: termsAt(stage, provenance, group),
      holdsSecret: holdsSecretAt(stage),
      isReference,
      isTaggedClosed: stage.name === "packaged" && stage.package.isTaggedClosed,
      isPublished: publishedAt(stage) !== undefined,
      wasVetted: stage.name === "kept",
      removal: this.#removalFor(candidate, repository, provenance),
      removalInPackage: strictestMode(removedTextAt(stage).map(({ as }) => as)),
      overrides: this.corrections.overrides(this.subjectOf(candidate, repository)),
    };
    const isBound = this.#earlierTexts(candidate, repository, group).some(({ isClosed }) => isClosed);
    return decide(facts, isBound ? { ...group, isRestrictive: true } : group, this.#policy);
  }

  /** Whose work it is, by its own repository, by its duplicates and by its family. */
  provenanceOf(candidate: KnownCandidate, repository: SeenRepository, group: GroupFacts): Provenance {
    const { holders, original } = group;
    const shown = this.shownProvenance(candidate, repository);
    const isCorrected = shown.evidence.some(({ sign }) => sign === "curator");
    if (isCorrected && shown.kind === "own") return shown;
    const clues = holders.length > 0 && !isCorrected ? cluesAmong(this.holderOf(candidate, repository), holders) : [];
    const earlier = isCorrected ? [] : this.#earlierTexts(candidate, repository, group);
    if (earlier.length > 0 && shown.kind !== "derived" && holderBefore([this.holderOf(candidate, repository)], earlier))
      clues.push({ sign: "earlier-duplicate" });
    return withOriginal(clues.length > 0 ? borrowed(clues, shown) : shown, original, repository.repository);
  }

  #earlierTexts(candidate: KnownCandidate, repository: SeenRepository, { earlierTexts }: GroupFacts): EarlierText[] {
    if (!earlierTexts) return [];
    return bindingTexts(earlierTexts, {
      dates: this.holderOf(candidate, repository).dates,
      ownerHash: ownerHash(repository),
    });
  }

  /** Whose work it is by its own repository, unless the curator has corrected that. */
  shownProvenance(candidate: KnownCandidate, repository: SeenRepository): Provenance {
    const credit = this.creditFor(candidate, repository);
    const evidence = [{ sign: "curator" }];
    if (credit === "own" || credit === "unrelated") return { kind: "own", evidence };
    if (credit?.kind === "repository")
      return { kind: "derived", evidence, upstream: credit.repository, relation: "revision" };
    return provenanceAt(candidate, repository.repository);
  }

  /** Whether nothing but its family could show that it came from elsewhere. */
  mayBeOriginal(candidate: KnownCandidate, repository: SeenRepository): boolean {
    const isCredited = typeof this.creditFor(candidate, repository) === "object";
    return !isCredited && this.shownProvenance(candidate, repository).kind === "own";
  }

  creditFor(candidate: KnownCandidate, repository: SeenRepository): Recredit["credit"] | undefined {
    if (this.corrections.all.length === 0) return undefined;
    return this.corrections.credit(this.subjectOf(candidate, repository))?.credit;
  }

  holderOf(candidate: KnownCandidate, repository: SeenRepository): Holder {
    const { preference, dates, path, links } = this.claimOf(candidate, repository);
    const isPreferred = preference < this.deps.settings.prefer.length;
    return {
      repository: repository.repository,
      path,
      blob: candidate.blob,
      dates,
      isReference: candidate.isReference,
      isPreferred,
      links,
    };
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
    const { path, since, stage } = candidate;
    const ranks = this.#placesOf(candidate, repository).flatMap((place) => this.#preferred.covering(place));
    const isBorrowed = provenanceAt(candidate, repository.repository).kind === "borrowed";
    const known = publishedAt(stage)?.dates;
    const dates = datesOf(path, since ?? known?.committed ?? null, repository.createdAt ?? known?.created ?? null);
    const preference = Math.min(this.deps.settings.prefer.length, ...ranks);
    const links = { from: repository.repository.toLowerCase(), to: repository.links ?? [] };
    return { preference, isBorrowed, owner: ownerKey(repository), dates, path, links };
  }

  subjectOf(candidate: KnownCandidate, repository: SeenRepository): CorrectionSubject {
    return { places: this.#placesOf(candidate, repository), blob: candidate.blob, license: licenseAt(candidate.stage) };
  }

  /** Whether an entry must be read again, since a correction of it is new or withdrawn. */
  isOutdated(entry: Entry): boolean {
    const subject = { ...entry, places: [entry] };
    if (entry.languageEvidence.basis === "curator" && !this.corrections.label(subject)) return true;
    const isRecredited = entry.provenance.evidence.some(({ sign }) => sign === "curator");
    if (isRecredited || this.corrections.credit(subject)) return true;
    const correction = this.corrections.license(subject);
    if (correction?.storage === "copy") return entry.license.correction !== correction.reason;
    return !correction && entry.license.correction !== undefined;
  }

  #removalFor(file: NamedFile, repository: SeenRepository, provenance?: Provenance): RemovalMode | undefined {
    const { policy } = this.deps.removals;
    return strictestMode(
      this.#placesOf(file, repository).map((place) => policy.modeFor({ ...place, blob: file.blob, provenance })),
    );
  }

  /** Most builds have no rule that could name a skill, and are spared the cost of making its ids. */
  #placesOf({ path, lineage }: NamedFile, repository: SeenRepository): SkillRef[] {
    const { settings, removals } = this.deps;
    if (this.corrections.all.length + settings.prefer.length === 0 && removals.policy.isEmpty) return [];
    return identitiesOf(repository).map((identity) => ({ ...skillRef(identity, path), ...lineage }));
  }
}

function termsAt(stage: CandidateStage, provenance: Provenance, group: GroupFacts): CandidateFacts["terms"] {
  if (stage.name === "found") return null;
  if (stage.name === "kept") return termsOfEntry(stage.entry, provenance);
  const { license } = resolvedAt(stage, provenance, upstreamOf(provenance, group));
  // The closed duplicate that the base version knew of may be out of this build's sight.
  const isKnownClosed = license.reason === "open" && publishedAt(stage)?.license.reason === "closed-copy";
  return isKnownClosed ? { ...license, reason: "closed-copy" } : license;
}
