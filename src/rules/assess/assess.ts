import { append, atOnce, compareText, groupBy, lazy, mapInSteps, Tally, unique } from "../../support/collections.js";
import { licenseAt, provenanceAt, termsAt } from "../candidate.js";
import type { Decision, Ties } from "../decide.js";
import { decide, isEligible } from "../decide.js";
import { isInAgentFolder } from "../file-kinds.js";
import type { Link } from "../graph/links.js";
import { differInLanguage } from "../graph/links.js";
import { ownerHash, ownerOf } from "../identity.js";
import type { KnownText } from "../known-text.js";
import type { UpstreamTerms } from "../license/upstream.js";
import type { KnownOriginal } from "../originals/known-originals.js";
import type { Dates } from "../provenance/first-holder.js";
import { firstHolders, holderBefore } from "../provenance/first-holder.js";
import type { Clue, Provenance, Relation } from "../provenance/provenance.js";
import { borrowed, hasSign, mayBeOwn } from "../provenance/provenance.js";
import type { Corrections } from "../rulings/corrections.js";
import { strictestMode } from "../rulings/list.js";
import type { RemovalRequest } from "../rulings/ruling.js";
import { identitiesOf } from "../sighting.js";
import type { Target } from "../target.js";
import { keysOfSkill, keysOfTarget } from "../target.js";
import type { Group, Release } from "./group.js";
import { duplicateClues, groupsOf, otherEnd, releasesIn } from "./group.js";
import type { Grounds, HiddenMember, Holder, LiveHolder, Member, Speaker } from "./holder.js";
import { BY_CURATOR, hiddenHoldersOf, isRead, liveHolderOf } from "./holder.js";
import type { OriginalReason, Standing } from "./leaders.js";
import { containersOf, likeliestFirst, standingOf, withoutArchived } from "./leaders.js";
import type { Origin } from "./origin.js";
import { ClosedTerms, originOf, withOriginal } from "./origin.js";
/** One text with all its duplicates, revisions and translations. The links are between groups. */
export interface Family<Each extends Member> {
  members: Each[];
  hidden: HiddenMember[];
  links: Link[];
}

/** What must be read before a member can be published: its `licence` or its `package` at a pin, or its `terms` as an original. */
export interface Need<Each extends Member> {
  member: Each;
  of: "licence" | "package" | "terms";
}

export interface Assessed<Each extends Member> extends Decision {
  member: Each;
  provenance: Provenance;
  corrections: Corrections;
  dates: Dates;
  /** The member that it was made or copied from, with the terms that were read there. */
  upstream: (UpstreamTerms & { member: Each }) | undefined;
  isDerived: boolean;
  /** A member that is its original, or its owner's live version, is eligible in the same language. */
  givesWay: boolean;
  /** Why another member must be taken in its place, if one must. */
  outranked: "duplicate" | "too-many-failures" | null;
  /** The likeliest original among its duplicates, or the member that contains it, and why. */
  leader: Each | undefined;
  because: OriginalReason | undefined;
  /** What must be read before it can be an entry. */
  needs: () => Need<Each>[];
}

export interface Assessment<Each extends Member> {
  members: Assessed<Each>[];
  releases: Release<Each>[];
  /** The members whose texts a request covers, since they are duplicates of a removed one. */
  covered: { member: Each; request: RemovalRequest }[];
  /** What the next build must know in case a repository is gone by then. A member stands for its text. */
  toRemember: () => (KnownText & { member?: Each | undefined })[];
}

/** The one judgement of a family: whose work each member is, what binds it, and what must still be read. It keeps no state. */
export function assess<Each extends Member>(family: Family<Each>, grounds: Grounds<Each>): Assessment<Each> {
  return atOnce(assessInSteps(family, grounds));
}

/** The same, with pauses, for a family that may have a hundred thousand members. */
export function* assessInSteps<Each extends Member>(
  family: Family<Each>,
  grounds: Grounds<Each>,
): Generator<number, Assessment<Each>> {
  const members = family.members.toSorted((a, b) => compareText(a.id, b.id));
  const owners = new Set(members.map(({ repository }) => ownerOf(repository.repository).toLowerCase()));
  const live = yield* mapInSteps(members, (member) => liveHolderOf(member, owners, grounds));
  return yield* new Assessor(family, live, grounds).result();
}

/** What a member is to its source. */
interface Traced<Each extends Member> {
  provenance: Provenance;
  /** Its family's original, or the one that the curator names. */
  original?: Holder<Each> | undefined;
  relation?: Relation | undefined;
}

class Assessor<Each extends Member> {
  readonly #live: LiveHolder<Each>[];
  readonly #speakers: Speaker<Each>[];
  readonly #groups: Map<number, Group<Each>>;
  readonly #origin: Origin<Each>;
  readonly #closed: ClosedTerms<Each>;
  readonly #traced = new Map<Holder<Each>, Traced<Each>>();

  constructor(
    private readonly family: Family<Each>,
    live: LiveHolder<Each>[],
    private readonly grounds: Grounds<Each>,
  ) {
    this.#live = live;
    const { hidden, speakers } = hiddenHoldersOf(family.hidden, this.#live);
    this.#speakers = speakers;
    this.#groups = groupsOf(this.#live, hidden, family.links, grounds.rulings);
    this.#origin = originOf(this.#groups);
    this.#closed = new ClosedTerms(this.#groups, this.#origin);
    for (const group of this.#groups.values()) {
      const cluesOf = duplicateClues(group);
      for (const holder of group.live) this.#traced.set(holder, this.#trace(holder, cluesOf));
    }
  }

  *result(): Generator<number, Assessment<Each>> {
    const groups = [...this.#groups.values()];
    const decisions = new Map(yield* mapInSteps(this.#live, (holder) => [holder, this.#decide(holder)] as const));
    const isOffered = (holder: Holder<Each>): boolean => {
      const decision = decisions.get(holder as LiveHolder<Each>);
      return decision !== undefined && isEligible(decision);
    };
    const standings = new Map(
      yield* mapInSteps(
        groups,
        (group) => [group.id, standingOf(group, group.live.filter(isOffered), this.grounds)] as const,
      ),
    );
    const leaders = new Set([...standings.values()].flatMap((standing) => standing.leaders ?? []));
    const containers = containersOf(this.family.links, standings, this.grounds);
    const winners = new Map([...containers.values()].map(({ winner, reason }) => [winner.group, reason]));
    const named = Tally.of(
      [...decisions].filter(([, { hidden }]) => !hidden),
      ([{ group }]) => group,
    );
    const current = new Set(withoutArchived(this.#live.filter(isOffered)));
    const members = yield* mapInSteps(decisions, ([holder, decision]): Assessed<Each> => {
      const { member, group, corrections, dates } = holder;
      const { provenance, original, relation } = this.#tracedOf(holder);
      const standing = standings.get(group) as Standing<Each>;
      const container = containers.get(group);
      const isBehind = container !== undefined || (standing.leaders !== undefined && !leaders.has(holder));
      const hasDuplicates = named.count(group) > 1;
      const outranked = standing.isGivenUp ? "too-many-failures" : "duplicate";
      // V8 11 makes a new class for each object that begins with a spread and gains fields, which is slow at a million.
      return {
        member,
        ...decision,
        provenance,
        corrections,
        dates,
        upstream: this.#upstreamOf(holder),
        isDerived: original !== undefined || provenance.kind === "derived",
        givesWay:
          (relation === "revision" && original !== undefined && isOffered(original)) ||
          (isOffered(holder) && !current.has(holder)),
        outranked: isBehind && isEligible(decision) && !member.candidate.lineage ? outranked : null,
        leader: (container?.winner ?? standing.leaders?.[0])?.member,
        because: container?.reason ?? (hasDuplicates ? standing.reason : winners.get(group)),
        needs: () => this.#needsOf(holder, standing, decision),
      };
    });
    const releases = groups.flatMap((group) => releasesIn(group, this.grounds.rulings));
    const covered = groups.flatMap(({ live, request }) =>
      request ? live.map(({ member }) => ({ member, request })) : [],
    );
    return { members, releases, covered, toRemember: () => this.#toRemember() };
  }

  #trace(holder: LiveHolder<Each>, cluesOf: (holder: LiveHolder<Each>) => Clue[]): Traced<Each> {
    const { shown, group, owner, corrections } = holder;
    const credit = corrections.credit?.credit;
    if (typeof credit === "object") return this.#traceCredit(holder, credit);
    if (credit) return { provenance: shown };
    const clues = cluesOf(holder);
    // That another host had a known author's skill earlier adds nothing to its credit.
    const provenance =
      clues.length > 0 && !(hasSign(shown, "indexed") && shown.kind === "derived") ? borrowed(clues, shown) : shown;
    const {
      first: [original],
      sign,
      relations,
    } = this.#origin;
    const relation = relations.get(group);
    if (!original || !relation || original.owner === owner) return { provenance };
    return { provenance: withOriginal(provenance, original, relation, sign), original, relation };
  }

  /** The curator names the original, and the two texts tell what they are to each other. */
  #traceCredit(holder: LiveHolder<Each>, target: Target): Traced<Each> {
    const keys = keysOfTarget(target);
    const isNamed = (other: LiveHolder<Each>): boolean =>
      other !== holder && other.places.flatMap(keysOfSkill).some((key) => keys.includes(key));
    const named = this.#live.filter(isNamed);
    const original =
      named.find(({ group }) => group === holder.group) ??
      this.#origin.first.find((each) => named.some((one) => one === each)) ??
      named[0];
    const upstream =
      original?.member?.repository.repository ?? (target.kind === "repository" ? target.repository : undefined);
    if (original?.group === holder.group) return { provenance: { kind: "borrowed", evidence: BY_CURATOR, upstream } };
    const stated = provenanceAt(holder.member.candidate, holder.member.repository.repository).relation;
    const isTranslated =
      original?.language && differInLanguage({ language: holder.language ?? "none" }, { language: original.language });
    const byLanguage = original?.language ? (isTranslated && "translation") || "revision" : undefined;
    const relation = byLanguage ?? this.#origin.relations.get(holder.group) ?? stated;
    const place = original && { id: original.id, path: original.path };
    return {
      provenance: { kind: "derived", evidence: BY_CURATOR, upstream, relation, original: place },
      original,
      relation,
    };
  }

  #tracedOf(holder: Holder<Each>): Traced<Each> {
    return this.#traced.get(holder) as Traced<Each>;
  }

  #groupOf({ group }: Holder<Each>): Group<Each> {
    return this.#groups.get(group) as Group<Each>;
  }

  #decide(holder: LiveHolder<Each>): Decision {
    const { provenance, original } = this.#tracedOf(holder);
    const terms = termsAt(holder.member.candidate.stage, provenance, this.#upstreamOf(holder));
    // Whoever holds a translation has no more right to it than its original's licence gives.
    const lacksGrant =
      original !== undefined && (original.hidden !== undefined || this.#termsOf(original)?.isOpen === false);
    const indexed = this.#unreadOriginalOf(holder);
    const isAuthorsGrant =
      indexed?.terms === "open" && indexed.spdx === terms?.spdx && !hasSign(provenance, "hosts-notice");
    return decide(
      { ...holder.facts, terms },
      { ...this.#tiesOf(holder), lacksGrant: lacksGrant || (indexed !== undefined && !isAuthorsGrant) },
      this.grounds.policy,
    );
  }

  #tiesOf(holder: LiveHolder<Each>): Ties {
    const { provenance, original, relation } = this.#tracedOf(holder);
    const ofOriginal = original && this.#groupOf(original).request?.as;
    const removal = strictestMode([
      this.#groupOf(holder).request?.as,
      // A revision is partly its reviser's work, and so stays as a pointer.
      relation === "translation" ? ofOriginal : ofOriginal && "pointer",
      ...(provenance.upstream
        ? holder.places
            .slice(0, 1)
            .map((place) => this.grounds.rulings.modeFor({ ...place, blob: holder.blob, provenance }))
        : []),
    ]);
    return {
      removal,
      isClosed: this.#closed.binderOf(holder) !== undefined || this.#unreadOriginalOf(holder)?.terms === "closed",
      lacksGrant: false,
    };
  }

  /** An index speaks for an original that the build does not have. */
  #unreadOriginalOf(holder: LiveHolder<Each>): KnownOriginal | undefined {
    const isCredited = hasSign(this.#tracedOf(holder).provenance, "indexed");
    return isCredited && !this.#sourceOf(holder)?.member?.candidate.asOriginal
      ? holder.member.candidate.facts?.original
      : undefined;
  }

  /** Returns the member that a skill's provenance credits, if the family has it. */
  #sourceOf(holder: LiveHolder<Each>): Holder<Each> | undefined {
    const { provenance, original } = this.#tracedOf(holder);
    const credited = provenance.upstream?.toLowerCase();
    if (!credited || original?.links?.from === credited) return credited ? original : undefined;
    const named = this.#byRepository()
      .get(credited)
      ?.filter((other) => other !== holder);
    return named?.find(({ group }) => group === holder.group) ?? named?.[0];
  }

  readonly #byRepository = lazy(() => {
    const byName = new Map<string, LiveHolder<Each>[]>();
    for (const holder of this.#live)
      for (const name of unique(
        identitiesOf(holder.member.repository).map(({ repository }) => repository.toLowerCase()),
      ))
        append(byName, name, holder);
    return byName;
  });

  #upstreamOf(holder: LiveHolder<Each>): Assessed<Each>["upstream"] {
    const source = this.#sourceOf(holder);
    return source && this.#termsOf(source);
  }

  /** An original grants something only if it is its owner's own work, and could be copied itself. */
  #termsOf(holder: Holder<Each>): Assessed<Each>["upstream"] {
    const terms = holder.member?.candidate.asOriginal;
    if (!terms) return undefined;
    const { member, facts } = holder as LiveHolder<Each>;
    const ties = this.#tiesOf(holder as LiveHolder<Each>);
    const { reason } = decide(
      { ...facts, terms: { reason: "open", spdx: terms.spdx }, holdsSecret: false },
      ties,
      this.grounds.policy,
    );
    const isOpen = terms.isOpen && reason === "open" && mayBeOwn(this.#tracedOf(holder).provenance);
    return {
      ...terms,
      member,
      repository: member.repository.repository,
      isOpen,
      isRestrictive: terms.isRestrictive || ties.isClosed,
    };
  }

  #needsOf(holder: LiveHolder<Each>, { due }: Standing<Each>, { storage }: Decision): Need<Each>[] {
    const { member } = holder;
    const own: Need<Each>[] = due.map((each) => ({ member: each.member, of: "licence" }));
    const mayLead = due.length === 0 || due.includes(holder);
    if (mayLead && ["found", "pinned"].includes(member.candidate.stage.name)) own.push({ member, of: "package" });
    // Its own pin may show that it is no entry after all, or whose work it is.
    if (own.length > 0) return own;
    const sources = [
      this.#tracedOf(holder).original,
      this.#sourceOf(holder),
      ...this.#speakers.map(({ live }) => live),
    ];
    const relatives = storage === "copy" ? this.#unreadBinders(holder) : [];
    const unread = unique([...sources, ...relatives]).filter(
      (each) => each?.member && each.mayBeAuthor && each.member.candidate.asOriginal === undefined,
    );
    return unread.map((each) => ({ member: each?.member as Each, of: "terms" }));
  }

  /** Returns the relatives whose licence files are unread, and would bind a copy if they were closed. */
  #unreadBinders(holder: LiveHolder<Each>): Holder<Each>[] {
    const own = this.#groupOf(holder);
    const linked = own.links.map((link) => this.#groups.get(otherEnd(link, own.id)) as Group<Each>);
    const notLater = linked
      .filter(({ front }) => !holderBefore(front, own.front))
      .flatMap(({ front }) => firstHolders(front).slice(0, 1));
    return [...this.#unreadFirst(), ...notLater].filter(
      ({ owner, member, group }) => member && !isRead(member) && owner !== holder.owner && group !== own.id,
    );
  }

  /**
   * Returns one of the first members in each group. Installs without a date are never preceded by anyone, and count only
   * if there is nothing else. For each supposed original that turned out borrowed, one more author is read ahead.
   */
  readonly #unreadFirst = lazy(() => {
    const { first } = this.#origin;
    const telling = first.filter(({ path, dates }) => !isInAgentFolder(path) || dates.committed || dates.created);
    const oneEach = [...groupBy(telling.length > 0 ? telling : first, ({ group }) => group).values()].map(
      ([each]) => each,
    );
    const refuted = this.#live.filter(({ member, shown }) => member.candidate.asOriginal && !mayBeOwn(shown)).length;
    const unread =
      refuted > 0 ? this.#live.filter((each) => each.mayBeAuthor && mayBeOwn(each.shown) && !isRead(each.member)) : [];
    return [...oneEach, ...likeliestFirst(unread, this.grounds).slice(0, refuted)];
  });

  /** A text without a licence is remembered only once someone has taken it, since most texts have none. */
  #toRemember(): ReturnType<Assessment<Each>["toRemember"]> {
    const demandOf = (
      text: Holder<Each>,
      by: Holder<Each>,
      demand: KnownText["demand"],
    ): KnownText & { member?: Each | undefined } => {
      const owner = by.member ? ownerHash(by.member.repository) : by.hidden?.owner;
      return { blob: text.blob, fingerprint: null, member: text.member, owner, dates: by.dates, demand };
    };
    const grantsNothing = (holder: Holder<Each> | undefined): holder is Holder<Each> => {
      const candidate = holder?.member?.candidate;
      return (
        holder?.hidden?.demand === "no-grant" ||
        candidate?.asOriginal?.isOpen === false ||
        (candidate !== undefined &&
          ["no-license", "named-elsewhere"].includes(licenseAt(candidate.stage)?.reason ?? ""))
      );
    };
    const bound = this.#live
      .filter(({ member }) => isRead(member))
      .flatMap((holder) => {
        const binder = this.#closed.binderOf(holder);
        if (binder) return binder.group === holder.group ? [] : [demandOf(holder, binder, "closed")];
        const source =
          this.#tracedOf(holder).original ??
          holderBefore(
            [holder],
            this.#groupOf(holder).front.filter(({ owner }) => owner !== holder.owner),
          );
        return grantsNothing(source)
          ? [demandOf(source, source, "no-grant"), demandOf(holder, source, "no-grant")]
          : [];
      });
    const closed = this.#closed.holders
      .filter(({ member }) => member)
      .map((holder) => demandOf(holder, holder, "closed"));
    const unrefuted = [...this.#groups.values()].flatMap(({ hidden }) =>
      hidden.flatMap((each) => (each.hidden?.request ? [] : (each.hidden ?? []))),
    );
    return [...unrefuted, ...bound, ...closed];
  }
}
