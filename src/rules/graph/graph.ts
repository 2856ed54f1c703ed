import { append, chunks, groupBy, memoised, Recent, unique } from "../../support/collections.js";
import { type Fingerprint, similarity, withoutRepeats } from "../skill/fingerprint.js";
import { Components } from "./components.js";
import type { TextStore } from "./duplicates.js";
import { findDuplicates, LSH_BANDS } from "./duplicates.js";
import { KEY_KINDS, keysOf, LikelyPairs } from "./likely-pairs.js";
import type { Comparison, Link, PlacedText, TextPlace } from "./links.js";
import { areRivals, isBefore, linkBetween, mayShareWording, skeletonOf, UNDATED } from "./links.js";
import type { Outline } from "./outline.js";
import { nameHash } from "./outline.js";
import { AnchorCounts, Templates } from "./resemblance.js";

const COLUMNS = [
  "repository",
  "owner",
  "folder",
  "arrival",
  "bytes",
  "name",
  "language",
  "headings",
  "familyArrival",
] as const;
/** Each round compares a text with at most this many partners outside its family. */
const PARTNERS_A_ROUND = 8;
const TEXTS_A_STEP = 1024;
const SKELETONS_KEPT = 32_768;

/**
 * All known texts, and what relates them. Duplicates form a group, and groups that are linked form a family. Both are
 * named by their least text. Texts can be added at any time, and the graph notes which families that changes.
 * The long jobs are generators, so that a caller can pause between their steps.
 */
export class Graph {
  readonly groups = new Components();
  readonly families = new Components();
  readonly comparison: Comparison;
  readonly #templates = new Templates();
  readonly #links = new Map<number, Link[]>();
  /** Flat arrays, since a million objects would not fit in memory. A text has a language here only if it is a lead. */
  readonly #columns = Object.fromEntries(COLUMNS.map((name) => [name, new Uint32Array(0)])) as Record<
    (typeof COLUMNS)[number],
    Uint32Array
  >;
  /** A lead is the earliest text of a group, by which the group is compared with others. */
  readonly #leads: number[] = [];
  readonly #leadsByRepository = new Map<number, number[]>();
  readonly #isolated = new Set<number>();
  /** A much-copied text is compared again and again. */
  readonly #skeletons = new Recent<Uint8Array>(SKELETONS_KEPT);
  #changed: number[] = [];
  #size = 0;
  #compared = 0;

  /** `siblingsOf` returns the texts with other names that lie beside one. */
  constructor(
    private readonly store: TextStore,
    private readonly siblingsOf: (text: PlacedText) => number[],
  ) {
    this.comparison = { counts: new AnchorCounts(store.size), skeletonAt: (text) => this.#skeletonAt(text) };
  }

  get size(): number {
    return this.#size;
  }

  /** Takes in the texts that are new in the store, and groups them. A text without a place is compared with no outline. */
  *addTexts(places: Iterable<[text: number, TextPlace]>): Generator<number> {
    const [firstNew, { size }] = [this.#size, this.store];
    if (size === firstNew) return;
    this.#size = size;
    this.groups.growTo(size);
    this.families.growTo(size);
    const columns = this.#columns;
    for (const name of COLUMNS) {
      const grown = new Uint32Array(size).fill(/arrival/i.test(name) ? UNDATED : 0);
      grown.set(columns[name]);
      columns[name] = grown;
    }
    for (const [text, place] of places) {
      for (const name of ["repository", "owner", "folder", "arrival", "bytes"] as const)
        columns[name][text] = place[name];
      columns.familyArrival[text] = place.arrival;
      if (text % TEXTS_A_STEP === 0) yield 0;
    }
    for (let text = firstNew; text < size; text++) this.#changed.push(text);
    yield* findDuplicates(this.store, firstNew, this.groups, (a, b) => {
      this.groups.join(a, b);
      this.#joinFamilies(a, b);
    });
  }

  /** Keeps a text's group out of every family, on the curator's word. */
  isolate(text: number): void {
    this.#isolated.add(text);
  }

  /** Links the texts that were added since the last call to all others, by their outlines. It yields how many it has done. */
  *compareNewTexts(): Generator<number> {
    const fresh = yield* this.#chooseLeads();
    if (fresh.length === 0) return;

    const { arrival } = this.#columns;
    const arrivalOf = (lead: number): number => arrival[this.#leads[lead] as number] as number;
    const earliestFirst = Uint32Array.from(this.#leads.keys()).sort((a, b) => arrivalOf(a) - arrivalOf(b) || a - b);
    const pairs = new LikelyPairs(earliestFirst);
    yield* pairs.read((kind) => this.store.keysIn(LSH_BANDS + kind));
    // The best partners of a text may all be its close revisions. So whatever has gained a relative looks further.
    for (let due = fresh; due.length > 0; ) {
      const links: Link[] = [];
      for (const some of chunks(due, TEXTS_A_STEP)) {
        links.push(...some.flatMap((lead) => this.#linksOfLead(lead, pairs)));
        yield due === fresh ? some.length : 0;
      }
      const made = yield* this.accept(links);
      const grown = new Set(made.map(({ from }) => this.families.of(from)));
      due = due.filter((lead) => grown.has(this.families.of(this.#leads[lead] as number)));
    }
    this.#skeletons.clear();
  }

  /** Makes the strongest links first, but none that would put two different skills into one family. Returns those that it made. */
  *accept(links: Link[]): Generator<number, Link[]> {
    const isApart = ({ from, to }: Link): boolean => this.families.of(from) !== this.families.of(to);
    const made: Link[] = [];
    for (const link of links.toSorted((a, b) => b.score - a.score || a.from - b.from || a.to - b.to)) {
      if (isApart(link) && (this.#findsSource(link) || !this.#holdRivals(link)) && this.link(link)) made.push(link);
      yield 0;
    }
    return made;
  }

  /** Makes a link whatever it joins, and returns whether it is new. */
  link(link: Link): boolean {
    const [from, to] = [this.groups.of(link.from), this.groups.of(link.to)];
    const isKnown = this.#links
      .get(link.from)
      ?.some((each) => each.to === link.to && each.kind === link.kind && each.evidence[0] === link.evidence[0]);
    const isIsolated = [...this.#isolated].some((text) => [from, to].includes(this.groups.of(text)));
    if (from === to || isKnown || isIsolated) return false;
    append(this.#links, link.from, link);
    this.#joinFamilies(link.from, link.to);
    return true;
  }

  /** Returns the links that start at these texts, as links between groups. */
  linksFrom(texts = [...this.#links.keys()]): Link[] {
    return texts
      .flatMap((text) => this.#links.get(text) ?? [])
      .map((link) => ({ ...link, from: this.groups.of(link.from), to: this.groups.of(link.to) }))
      .filter(({ from, to }) => from !== to);
  }

  linkedFamilies(): number[] {
    return unique([...this.#links.keys()].map((text) => this.families.of(text)));
  }

  /** Notes that something about the holders of a text has changed. */
  touch(text: number): void {
    this.#changed.push(text);
  }

  /** Returns the families that have changed since the last call. Those of one repository come together, as its rows do. */
  takeChanged(): Int32Array {
    const { repository } = this.#columns;
    const families = Int32Array.from(this.#changed.splice(0), (text) => this.families.of(text)).sort();
    return withoutRepeats(families).sort((a, b) => (repository[a] as number) - (repository[b] as number));
  }

  templateOf(group: number): number | null {
    const [lead] = this.groups.membersWith(group).filter((text) => this.#columns.language[text]);
    return lead === undefined ? null : this.#templates.of({ headings: this.#columns.headings[lead] as number });
  }

  familyHas(text: number, language: string): boolean {
    const wanted = languageNumber(language);
    return this.families.membersWith(text).some((member) => this.#columns.language[member] === wanted);
  }

  /** Returns the leads of a family, the earliest first. */
  leadsOf(family: number): PlacedText[] {
    const leads = this.families.membersWith(family).filter((text) => this.#columns.language[text]);
    return leads.map((text) => this.#placed(text)).sort((a, b) => a.arrival - b.arrival || a.text - b.text);
  }

  #placed(text: number): PlacedText {
    const { repository, owner, folder, arrival, bytes } = this.#columns;
    const outline = this.store.outlineAt(text) as Outline;
    return {
      text,
      outline,
      fingerprint: this.store.fingerprintAt(text),
      repository: repository[text] as number,
      owner: owner[text] as number,
      folder: folder[text] || outline.name,
      arrival: arrival[text] as number,
      bytes: bytes[text] as number,
    };
  }

  /** Gives a lead to each new group, and stores its keys. Returns their numbers among the leads. */
  *#chooseLeads(): Generator<number, number[]> {
    const { owner, arrival } = this.#columns;
    const isFirstBatch = this.#compared === 0;
    const known = this.#leads.length;
    for (let group = this.#compared; group < this.#size; group++) {
      if (group % TEXTS_A_STEP === 0) yield 0;
      if (this.groups.of(group) !== group) continue;
      const placed = this.groups.membersWith(group).filter((text) => owner[text]);
      placed.sort((a, b) => (arrival[a] as number) - (arrival[b] as number) || a - b);
      const lead = placed.find((text) => this.store.outlineAt(text));
      if (lead !== undefined) this.#addLead(lead, isFirstBatch);
    }
    this.#compared = this.#size;
    for (const some of chunks(this.#leads.slice(known), TEXTS_A_STEP)) {
      const keys = some.map((text) => keysOf(this.#placed(text), this.comparison.counts));
      for (let kind = 0; kind < KEY_KINDS; kind++)
        this.store.appendKeys(
          LSH_BANDS + kind,
          Uint32Array.from(keys, (own) => own[kind] as number),
        );
      yield 0;
    }
    return [...this.#leads.keys()].slice(known);
  }

  /** The templates are those of the first batch, since a later one would change families that it does not touch. */
  #addLead(text: number, findsTemplates: boolean): void {
    const outline = this.store.outlineAt(text) as Outline;
    this.#leads.push(text);
    append(this.#leadsByRepository, this.#columns.repository[text] as number, text);

    this.#columns.name[text] = outline.name;
    this.#columns.headings[text] = outline.headings;
    this.#columns.language[text] = languageNumber(outline.language);
    this.comparison.counts.add(outline);
    if (findsTemplates) this.#templates.add(outline);
  }

  /** A text keeps its two best links into each language, in case one is refused. */
  #linksOfLead(lead: number, pairs: LikelyPairs): Link[] {
    const text = this.#leads[lead] as number;
    const families = new Set([this.families.of(text)]);
    const partners: number[] = [];
    for (const partner of pairs.partnersOf(lead)) {
      const other = this.#leads[partner] as number;
      if (families.has(this.families.of(other)) || this.#areSiblings(text, other, "owner")) continue;
      families.add(this.families.of(other));
      if (partners.push(other) === PARTNERS_A_ROUND) break;
    }
    const likely = this.#withoutStrangers(text, partners);
    if (likely.length === 0) return [];
    const own = this.#placed(text);
    const links = likely.flatMap((other) => linkBetween(own, this.#placed(other), this.comparison) ?? []);
    const byLanguage = groupBy(
      links.sort((a, b) => b.score - a.score),
      ({ to }) => this.#columns.language[to],
    );
    return [...byLanguage.values()].flatMap((some) => some.slice(0, 2));
  }

  /** Most partners are ruled out by their fingerprints, and their outlines are then not read. */
  #withoutStrangers(text: number, partners: number[]): number[] {
    const { bytes } = this.#columns;
    return partners.filter((other) => {
      if (!this.#needWording(text, other)) return true;
      const [own, theirs] = [this.store.fingerprintAt(text), this.store.glanceAt(other)];
      return own && theirs && mayShareWording(similarity(own, theirs), bytes[text] as number, bytes[other] as number);
    });
  }

  /** Whether two leads have one language and no name in common. */
  #needWording(a: number, b: number): boolean {
    const { language, folder, name } = this.#columns;
    const isNameOfB = (each: number | undefined): boolean => each !== 0 && (each === folder[b] || each === name[b]);
    return language[a] === language[b] && !isNameOfB(folder[a]) && !isNameOfB(name[a]);
  }

  /** Whether they have one owner or repository besides. */
  #areSiblings(a: number, b: number, within: "owner" | "repository"): boolean {
    const place = this.#columns[within];
    return place[a] !== 0 && place[a] === place[b] && this.#needWording(a, b);
  }

  #skeletonAt(placed: PlacedText): Uint8Array {
    return this.#skeletons.of(placed.text, () =>
      skeletonOf(placed.fingerprint as Fingerprint, this.#glancesAt(this.siblingsOf(placed))),
    );
  }

  *#glancesAt(texts: number[]): Generator<Fingerprint> {
    for (const text of texts) {
      const fingerprint = this.store.glanceAt(text);
      if (fingerprint) yield fingerprint;
    }
  }

  /**
   * Whether shared wording ties a text that has no earlier relative yet to one that is not later. Nothing refuses such a
   * link, or someone with two revisions of a closed skill could publish the second.
   */
  #findsSource({ from, to, evidence }: Link): boolean {
    const { arrival, familyArrival } = this.#columns;
    const isSourceOf = (source: number, text: number): boolean => {
      const own = { arrival: arrival[text] as number };
      const hasSource = isBefore({ arrival: familyArrival[this.families.of(text)] as number }, own);
      return !hasSource && !isBefore(own, { arrival: arrival[source] as number });
    };
    return evidence.includes("wording") && (isSourceOf(from, to) || isSourceOf(to, from));
  }

  /** Whether the families at the two ends of a link hold different skills of one repository. */
  #holdRivals({ from, to }: Link): boolean {
    const { repository, language, headings } = this.#columns;
    // A family may have a hundred thousand members, so only the smaller of the two is gone through.
    const [smaller, larger] = this.families.isAtMostAsLarge(from, to) ? [from, to] : [to, from];
    const family = this.families.of(larger);
    const leads = this.families.membersWith(smaller).filter((each) => language[each]);
    const siblings = leads.flatMap((b) =>
      (this.#leadsByRepository.get(repository[b] as number) ?? [])
        .filter((a) => this.families.of(a) === family && this.#areSiblings(a, b, "repository"))
        .map((a) => ({ a, b })),
    );
    const haveOneTemplate = (a: number, b: number): boolean =>
      headings[a] === headings[b] && this.templateOf(a) !== null;
    if (new Set(siblings.map(({ a }) => language[a])).size > 1) return true;
    return siblings.some(
      ({ a, b }) => haveOneTemplate(a, b) || areRivals(this.#placed(a), this.#placed(b), this.comparison.counts),
    );
  }

  #joinFamilies(a: number, b: number): void {
    const { familyArrival } = this.#columns;
    const earliest = Math.min(...[a, b].map((text) => familyArrival[this.families.of(text)] as number));
    this.families.join(a, b);
    familyArrival[this.families.of(a)] = earliest;
    this.touch(a);
  }
}

const languageNumber = memoised((code: string) => nameHash(`${code} text`));
