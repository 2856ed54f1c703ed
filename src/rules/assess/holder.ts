import { groupBy } from "../../support/collections.js";
import type { KnownCandidate } from "../candidate.js";
import { holdsSecretAt, licenseAt, provenanceAt, publishedAt, removedTextAt, textOf } from "../candidate.js";
import type { CandidateFacts, DecisionPolicy } from "../decide.js";
import { firstRejection } from "../decide.js";
import { identityOf, ownerHash, ownerOf, skillId } from "../identity.js";
import type { KnownText } from "../known-text.js";
import { licenseUnder } from "../license/resolve.js";
import type { LicenseRules } from "../license/terms.js";
import type { Rejection } from "../outcome.js";
import type { Dates, Holding } from "../provenance/first-holder.js";
import { datesOf, holderBefore } from "../provenance/first-holder.js";
import type { Provenance } from "../provenance/provenance.js";
import { UNKNOWN } from "../provenance/provenance.js";
import type { Corrections } from "../rulings/corrections.js";
import { correctionsOf } from "../rulings/corrections.js";
import { isDrop, strictestMode } from "../rulings/list.js";
import type { RemovalRequest } from "../rulings/ruling.js";
import type { Rulings } from "../rulings/rulings.js";
import type { SeenRepository } from "../sighting.js";
import { identitiesOf } from "../sighting.js";
import type { SkillRef } from "../target.js";
/** A candidate in a family. */
export interface Member {
  id: string;
  generation: number;
  group: number;
  candidate: KnownCandidate;
  repository: SeenRepository;
}

/** A text that the lock or a removal request remembers. No version names it, and it still binds its relatives. */
export interface HiddenMember extends KnownText {
  group: number;
  language: string | null;
  request?: RemovalRequest | undefined;
}

/** All that `assess` knows besides the family. */
export interface Grounds<Each extends Member = Member> {
  rulings: Rulings;
  policy: DecisionPolicy;
  /** Whether a member's repository is mostly skills that other owners have too. */
  isCollection: (member: Each) => boolean;
  /** Whether the build has compared every skill of the repository that a member credits. */
  hasRead: (upstream: string, member: Each) => boolean;
}

/** What both kinds of member show by themselves. */
export interface Holder<Each extends Member = Member> extends Holding {
  member?: Each | undefined;
  hidden?: HiddenMember | undefined;
  id: string;
  group: number;
  blob: string;
  path: string;
  /** Its name in lower case, or the hash of a hidden member's owner who holds no other member. */
  owner: string;
  dates: Dates;
  language: string | null;
  /** Whose work it is by its own repository, or by the curator's word. */
  shown: Provenance;
  corrections: Corrections;
  /** Its place may be where its text was written. */
  mayBeAuthor: boolean;
  /** What forbids copying it. Its own words travel with the text, while licence files may be only its host's. */
  closedBy: "words" | "files" | null;
}

export interface LiveHolder<Each extends Member = Member> extends Holder<Each> {
  member: Each;
  places: SkillRef[];
  facts: CandidateFacts;
  rejection: Rejection | null;
}

const NOT_WRITTEN_THERE: (Rejection | null)[] = ["fork", "vendored", "test-fixture", "file-gone", "dead-pin"];
export const BY_CURATOR = [{ sign: "curator" }];

/** `owners` are those of the family's members. */
export function liveHolderOf<Each extends Member>(
  member: Each,
  owners: ReadonlySet<string>,
  grounds: Grounds<Each>,
): LiveHolder<Each> {
  const { candidate, repository, id, group } = member;
  const { path, blob, stage, isReference } = candidate;
  const { rulings, policy } = grounds;
  const places = rulings.all.length > 0 || rulings.removesAnything ? placesOf(member) : [];
  const corrections = correctionsOf(rulings, { places, blob, license: licenseAt(stage) });
  const removal = strictestMode(places.map((place) => rulings.modeFor({ ...place, blob })));
  const facts = factsOf(candidate, repository, { corrections, removal });
  const language = facts.text && (corrections.label?.language ?? facts.text.language);
  const rejection = firstRejection(facts, language, policy);
  const isInSight = repository.state !== "private" && (repository.state !== "gone" || isReference) && !isDrop(removal);
  return {
    member,
    id,
    group,
    blob,
    path,
    places,
    facts,
    language,
    rejection,
    corrections,
    isReference: isReference && !candidate.isWitness,
    owner: ownerOf(repository.repository).toLowerCase(),
    dates: datesAt(candidate, repository),
    links: { from: repository.repository.toLowerCase(), to: repository.links ?? [] },
    shown: shownProvenance(member, corrections, owners, grounds),
    mayBeAuthor: isInSight && !NOT_WRITTEN_THERE.includes(rejection),
    // A private repository is evidence of nothing, since no version may show what followed from it.
    closedBy: repository.state === "private" ? null : closedBy(candidate, policy.license),
  };
}

/** Returns every address under which a ruling may name a member. */
export function placesOf({
  candidate: { path, lineage },
  repository,
  generation,
}: Omit<Member, "id" | "group">): SkillRef[] {
  return identitiesOf(repository).map((identity) => ({
    ...identityOf(identity),
    id: skillId(identity, path, generation),
    path,
    generation,
    ...lineage,
  }));
}

/** The terms are left open, since they depend on whose work it is. */
export function factsOf(
  candidate: KnownCandidate,
  repository: CandidateFacts["repository"],
  rulings: Pick<CandidateFacts, "corrections" | "removal">,
): CandidateFacts {
  const { path, stage, fetchRejection, isReference } = candidate;
  return {
    path,
    repository,
    fetchRejection,
    isReference,
    corrections: rulings.corrections,
    removal: rulings.removal,
    text: textOf(candidate),
    terms: null,
    holdsSecret: holdsSecretAt(stage),

    isPublished: publishedAt(stage) !== undefined,
    wasVetted: stage.name === "kept",
    removalInPackage: strictestMode(removedTextAt(stage).map(({ as }) => as)),
  };
}

export function datesAt({ path, since, stage }: KnownCandidate, { createdAt }: SeenRepository): Dates {
  const known = publishedAt(stage)?.dates;
  return datesOf(path, since ?? known?.committed ?? null, createdAt ?? known?.created ?? null);
}

function shownProvenance<Each extends Member>(
  member: Each,
  { credit }: Corrections,
  owners: ReadonlySet<string>,
  grounds: Grounds<Each>,
): Provenance {
  if (credit?.credit === "unrelated") return { kind: "own", evidence: BY_CURATOR };
  if (credit) return { kind: typeof credit.credit === "string" ? credit.credit : "derived", evidence: BY_CURATOR };
  const shown = provenanceAt(member.candidate, member.repository.repository);
  const { kind, upstream = "", evidence } = shown;
  // A README speaks for a whole repository, which may also hold skills that its translator wrote.
  const isOnlyReadme = kind === "derived" && evidence.every(({ sign }) => sign === "says-translation");
  return isOnlyReadme && !owners.has(ownerOf(upstream).toLowerCase()) && grounds.hasRead(upstream, member)
    ? UNKNOWN
    : shown;
}

function closedBy(candidate: KnownCandidate, rules: LicenseRules): Holder["closedBy"] {
  const { stage, asOriginal } = candidate;
  const text = textOf(candidate);
  if (text && (text.forbidsCopying || rules.declaresClosedTerms(text.licenses))) return "words";
  if (stage.name === "found") return asOriginal?.isRestrictive ? "files" : null;
  const isRestrictive =
    stage.name === "kept"
      ? stage.entry.license.reason === "restrictive"
      : licenseUnder(stage.provenance, stage.licenses).isRestrictive;
  return isRestrictive ? "files" : null;
}

export function isRead({ candidate }: Member): boolean {
  return candidate.stage.name !== "found" || Boolean(candidate.asOriginal);
}

/** An owner's present skill that speaks for a remembered text of hers. Once it has been read, its terms replace those. */
export interface Speaker<Each extends Member> {
  hidden: Holder<Each>;
  live: LiveHolder<Each>;
}

export function hiddenHoldersOf<Each extends Member>(
  texts: HiddenMember[],
  live: LiveHolder<Each>[],
): { hidden: Holder<Each>[]; speakers: Speaker<Each>[] } {
  const byOwner = groupBy(texts.length > 0 ? live : [], ({ member }) => ownerHash(member.repository));
  const [hidden, speakers]: [Holder<Each>[], Speaker<Each>[]] = [[], []];
  const requesters = new Set(texts.flatMap(({ request, owner }) => (request && owner) || []));
  // Relatives are remembered under the name of whoever binds them. A request keeps an outline only of her own texts.
  const isOwners = ({ request, outline, owner }: HiddenMember): boolean =>
    request ? outline !== undefined : !requesters.has(owner ?? "");
  for (const text of texts) {
    const { group, blob, language, dates = {}, request, demand } = text;
    const owners = byOwner.get(text.owner ?? "") ?? [];
    // A move that history does not show makes a skill look younger than its copies, so it then cannot replace the record.
    const speaking = owners.filter((each) => each.mayBeAuthor && !holderBefore([each], [text]));
    if (!request && speaking.some(({ member }) => isRead(member))) continue;
    const holder: Holder<Each> = {
      hidden: text,
      id: "",
      path: "",
      group,
      blob,
      language,
      dates,
      owner: owners[0]?.owner ?? text.owner ?? request?.key ?? "",
      shown: UNKNOWN,
      corrections: {},

      mayBeAuthor: speaking.length === 0 && isOwners(text),
      closedBy: demand === "closed" ? "files" : null,
    };
    hidden.push(holder);
    if (!request) speakers.push(...speaking.slice(0, 1).map((each) => ({ hidden: holder, live: each })));
  }
  return { hidden, speakers };
}
