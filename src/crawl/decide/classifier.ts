import { type Removal, type Removals, strictest } from "../../format/removals/removals.js";
import type { Entry } from "../../format/schema.js";
import { identityOf, ownerKey, skillId } from "../../rules/identity.js";
import { isOfAnotherOwner } from "../../rules/license/evidence-files.js";
import { declaresClosedTerms, isLikelyCopy, type LicenseReason, type LicenseRules } from "../../rules/license/terms.js";
import type { Rejection } from "../../rules/outcome.js";
import { rejectionOf } from "../../rules/select/eligibility.js";
import { type Claim, originalSortKey, sinceOf } from "../../rules/select/originals.js";
import { rankScore } from "../../rules/select/round-robin.js";
import { identitiesOf, type SeenRepository } from "../../rules/sighting.js";
import { keysOfTarget, type SkillRef, TargetIndex } from "../../rules/target.js";
import type { DecisionRow } from "../database/run/decisions.js";
import { type Found, factsOf } from "../rows.js";
import type { Settings } from "../settings.js";
import { type CorrectionSubject, Corrections, reasonOf } from "./corrections.js";

interface Needs {
  settings: Pick<Settings, "exclude" | "relabel" | "relicense" | "prefer" | "profile" | "languages" | "rank" | "seed">;
  license: LicenseRules;
  removals: Removals;
  isDroppedText: (blob: string) => boolean;
}

/** The group of a candidate, and the request that covers a removed entry in it. */
export interface InGroup {
  group: number;
  removal: Removal | undefined;
}

/** Applies the rules, the curator's corrections and the removal requests to one candidate. It changes nothing. */
export class Classifier {
  readonly corrections: Corrections;
  readonly #preferred = new TargetIndex<number>();
  /** Millions of candidates have a few thousand distinct licence values between them. */
  readonly #guesses = new Map<string, { isLikelyCopy: boolean; closes: boolean }>();

  constructor(private readonly deps: Needs) {
    this.corrections = new Corrections(deps.settings, deps.license.allowed);
    for (const [place, target] of deps.settings.prefer.entries()) this.#preferred.add(keysOfTarget(target), place);
  }

  verdict(found: Found, repository: SeenRepository, { group, removal }: InGroup): DecisionRow {
    const id = skillId(repository, found.path);
    const facts = factsOf(found);
    const subject = this.subjectOf(found, repository);
    const language = this.#languageOf(found, subject);
    const guess = this.#guess(facts?.licenses ?? [], repository.licenseHint);
    const reason = this.licenseReason(found, repository, removal);
    const { state } = repository;
    const isDropped = removal?.as === "drop" || this.isDropped(found, repository);
    // A draw must not change when a table's repository gets its number, or each pin would shuffle the ranks.
    const drawnAs = repository.tableName
      ? skillId({ ...repository, repository: repository.tableName, repositoryId: null }, found.path)
      : id;
    return {
      candidate: found.row,
      repository: found.repository,
      id,
      owner: ownerKey(repository),
      language,
      text: found.text ?? group,
      group,
      bytes: facts?.bytes ?? null,
      rejection: this.#rejectionOf(found, repository, subject, language),
      hidden: state === "private" ? state : isDropped ? "removed" : state === "gone" ? state : null,
      mayCopy: reason ? reason === "open" : guess.isLikelyCopy && !facts?.forbidsCopying,
      merit: rankScore(drawnAs, facts?.bytes ?? 0, this.deps.settings),
      kept: found.notes.kept !== undefined,
      pinned: found.notes.kept !== undefined || found.notes.license !== undefined,
      closes: guess.closes || (facts?.forbidsCopying === true && !found.notes.kept),
      standing: originalSortKey(this.claimOf(found, repository)),
    };
  }

  isEligible(found: Found, repository: SeenRepository): boolean {
    const subject = this.subjectOf(found, repository);
    return (
      this.#rejectionOf(found, repository, subject, this.#languageOf(found, subject)) === null &&
      !this.isDropped(found, repository)
    );
  }

  /** The evidence on whether it is an original that needs no look at other rows. */
  claimOf(found: Found, repository: SeenRepository): Omit<Claim, "isInCollection" | "fullness"> {
    const { path, since, facts, notes } = found;
    const [preference = this.deps.settings.prefer.length] = this.#placesOf(found, repository)
      .flatMap((place) => this.#preferred.covering(place))
      .sort((a, b) => a - b);
    const isInstalled =
      Boolean(notes.license?.installedFrom) ||
      Boolean(facts?.source && isOfAnotherOwner(facts.source, repository.repository));
    return { preference, isInstalled, since: sinceOf(path, since, repository.createdAt), path };
  }

  isDropped(found: Pick<Found, "path" | "blob">, repository: SeenRepository): boolean {
    return this.#requestFor(found, repository)?.as === "drop" || this.deps.isDroppedText(found.blob);
  }

  /** Null until the skill is pinned, unless a request already rules a copy out. */
  licenseReason(found: Found, repository: SeenRepository, groupRemoval: Removal | undefined): string | null {
    const { kept, license } = found.notes;
    const isNarrowed = kept?.license.reason === "open" && !this.#guess([], kept.license.spdx).isLikelyCopy;
    const correction = this.corrections.license(this.subjectOf(found, repository));
    const ruled = isNarrowed ? ("outside-policy" satisfies LicenseReason) : ((kept ?? license)?.license.reason ?? null);
    const own = correction && ruled !== null ? reasonOf(correction) : ruled;
    if (own !== null && own !== "open") return own;
    if (!correction && (found.notes.package?.isTaggedClosed || factsOf(found)?.forbidsCopying))
      return "restrictive" satisfies LicenseReason;
    return groupRemoval || found.notes.traces?.length || this.#requestFor(found, repository)
      ? ("on-request" satisfies LicenseReason)
      : own;
  }

  subjectOf(found: Found, repository: SeenRepository): CorrectionSubject {
    const { blob, notes } = found;
    return { places: this.#placesOf(found, repository), blob, license: (notes.kept ?? notes.license)?.license };
  }

  /** Whether an entry's licence must be read again, since a correction of it is new or withdrawn. */
  isOutdated(entry: Entry): boolean {
    const correction = this.corrections.license({ ...entry, places: [entry] });
    if (correction?.storage === "copy") return entry.license.correction !== correction.reason;
    return !correction && entry.license.correction !== undefined;
  }

  #languageOf(found: Found, subject: CorrectionSubject): string | null {
    const facts = factsOf(found);
    return facts && (this.corrections.language(subject) ?? facts.language);
  }

  #rejectionOf(
    found: Found,
    { state, fork }: SeenRepository,
    subject: CorrectionSubject,
    language: string | null,
  ): Rejection | null {
    const measurement = factsOf(found);
    if (this.corrections.excludes(subject)) return "excluded";
    if (state === "unavailable" && !found.notes.kept) return "unavailable";
    if (found.fetchRejection) return found.fetchRejection;
    if (found.notes.traces?.some(({ as }) => as === "drop")) return "holds-removed-text";
    if (!measurement) return state === "unchecked" ? "unread" : "file-gone";
    return rejectionOf({ path: found.path, fork, language, measurement }, this.deps.settings);
  }

  #requestFor(found: Pick<Found, "path">, repository: SeenRepository): Removal | undefined {
    return strictest(this.#placesOf(found, repository).map((place) => this.deps.removals.covering(place)));
  }

  /** None where nothing could name it, which spares most builds the cost. */
  #placesOf({ path }: Pick<Found, "path">, repository: SeenRepository): SkillRef[] {
    const { settings, removals } = this.deps;
    if (this.corrections.all.length + settings.prefer.length + removals.all.length === 0) return [];
    return identitiesOf(repository).map((identity) => ({ ...identityOf(identity), id: skillId(identity, path), path }));
  }

  #guess(declared: string[], hint: string | null): { isLikelyCopy: boolean; closes: boolean } {
    const key = `${hint}\n${declared.join("\n")}`;
    const { license } = this.deps;
    const guess = this.#guesses.get(key) ?? {
      isLikelyCopy: isLikelyCopy(declared, hint, license),
      closes: declaresClosedTerms(declared, license),
    };
    if (this.#guesses.size < MAX_GUESSES) this.#guesses.set(key, guess);
    return guess;
  }
}

const MAX_GUESSES = 20_000;
