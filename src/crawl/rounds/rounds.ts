import { coveredTexts } from "../../format/removals/removed-text.js";
import type { Assessed, Need } from "../../rules/assess/assess.js";
import type { Release } from "../../rules/assess/group.js";
import { placesOf } from "../../rules/assess/holder.js";
import { removedTextAt } from "../../rules/candidate.js";
import type { Shingles } from "../../rules/graph/contained.js";
import { findContained, spellingsOf } from "../../rules/graph/contained.js";
import type { Graph } from "../../rules/graph/graph.js";
import type { Link } from "../../rules/graph/links.js";
import { isOneWork } from "../../rules/known-text.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import { selectParallel } from "../../rules/select/parallel.js";
import { select } from "../../rules/select/round-robin.js";
import type { Selection } from "../../rules/select/selection.js";
import type { SeenRepository } from "../../rules/sighting.js";
import { identitiesOf } from "../../rules/sighting.js";
import { groupBy, unique } from "../../support/collections.js";
import { warn } from "../../support/progress.js";
import { inParallel } from "../../support/tasks.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { RankedCandidate } from "../database/run/decisions.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Blobs } from "../database/state/blobs.js";
import { admit } from "../discover.js";
import type { Settings } from "../settings.js";
import type { Answers } from "./ask.js";
import type { AssessmentDeps } from "./assessments.js";
import { Assessments } from "./assessments.js";
import type { RowMember } from "./known-texts.js";
import type { PinResult } from "./pin.js";
import type { BlobLink, RelateDeps } from "./relate.js";
import { Relater } from "./relate.js";
export interface RoundsDeps extends RelateDeps, AssessmentDeps {
  /** The rounds alone replace the rulings, with what the other stages have observed. */
  current: { rulings: Rulings };
  /** What the cache notes of the texts that it does not store, because a request covers them. */
  blobs: Pick<Blobs, "purged" | "unmarkPurged" | "content">;
  /** Reads what is needed of some repositories. Each is pinned, even if nothing in particular is needed of it. */
  pin: (repositories: number[], needs: Need<RowMember>[]) => Promise<PinResult[]>;
  ask?: ((selected: Assessed<RowMember>[]) => Promise<Answers>) | undefined;
}

export type RoundsSettings = Pick<
  Settings,
  "languages" | "perLanguage" | "quotas" | "perRepository" | "profile" | "originals" | "parallel"
>;

const READ_AT_ONCE = 8;

/**
 * The middle of a build: relate, assess, select and pin, until the selected skills need nothing more.
 * Each round ends before the next begins, so timing cannot change the result.
 */
export class Rounds {
  readonly assessments: Assessments;
  readonly graph: Graph;
  readonly #relater: Relater;
  readonly #asked = new Set<string>();
  readonly #spellings = new Map<string, Shingles[]>();
  /** The candidates of the last selection in which no text contained another. */
  #compared = new Set<number>();
  /** Texts that a request no longer covers, and that were left unread while it did. */
  #released: Need<RowMember>[] = [];

  constructor(
    private readonly db: RunDb,
    private readonly deps: RoundsDeps,
  ) {
    this.#relater = new Relater(db, deps);
    this.graph = this.#relater.graph;
    this.assessments = new Assessments(db, this.graph, deps);
  }

  /** Relates and assesses all that was discovered. The repositories that a source has at hand are pinned first. */
  async start(atHand: number[]): Promise<void> {
    await this.deps.known.numberAll();
    this.#learnFrom(() => this.db.repositories.all(), []);
    if (atHand.length > 0) this.#record(await this.deps.pin(atHand, []));
    const examined = this.db.candidates.pinned();
    this.#learnFrom(() => [], examined);
    await this.#relater.relate(examined);
    await this.#assess();
  }

  async select(settings: RoundsSettings): Promise<Selection<RankedCandidate>> {
    const onePerGroup = settings.profile === "default";
    const languages = this.db.decisions.inFillingOrder(settings.languages, { ...settings, onePerGroup });
    const selectWith = (onePerFamily: boolean): Selection<RankedCandidate> => {
      const pools = languages.map((language) => this.db.decisions.poolOf(language));
      return (settings.parallel ? selectParallel : select)(pools, { ...settings, onePerGroup, onePerFamily });
    };
    // Families are ignored at first, so that relatives are pinned and compared before one of them keeps the others out.
    let onePerFamily = Boolean(settings.parallel || settings.originals);
    for (;;) {
      const selection = selectWith(onePerFamily);
      const taken = await this.assessments.of(selection.taken);
      const needs = [...this.#released.splice(0), ...taken.flatMap((each) => each.needs())];
      if (needs.length > 0) await this.#pin(needs);
      else if (!onePerGroup) return selection;
      else if (!(await this.#linkContained(selection.taken))) {
        if (onePerFamily) return selection;
        onePerFamily = true;
      }
      await this.#assess();
    }
  }

  /** Makes a selection, asks who else has its skills, and selects again until no question is left. */
  async selectAndAsk(select: () => Promise<Selection<RankedCandidate>>): Promise<Selection<RankedCandidate>> {
    const { db, deps, graph } = this;
    for (;;) {
      const selection = await select();
      const { holders = [], asked = [] } = (await deps.ask?.(await this.assessments.of(selection.taken))) ?? {};
      if (asked.length === 0) return selection;
      for (const candidate of asked) db.candidates.save(candidate);
      for (const sighting of holders) db.candidates.add(admit(db, sighting.repository, true).row, sighting);
      deps.known.number(holders.map(({ blob }) => blob));
      this.#learnFrom(() => holders.map(({ repository }) => repository), []);
      await this.#relater.relate([]);
      for (const { blob } of [...asked, ...holders]) graph.touch(db.candidates.textOf(blob) as number);
      await this.#assess();
    }
  }

  async #pin(needs: Need<RowMember>[]): Promise<void> {
    const { db, graph } = this;
    this.#requireNews(needs);
    const rows = unique(needs.map(({ member }) => member.repository.row));
    const before = new Map(
      rows.flatMap((row) => [...db.candidates.of(row)]).map((candidate) => [candidate.row, candidate]),
    );
    const states = new Map(rows.map((row) => [row, JSON.stringify(db.repositories.at(row))]));
    const results = await this.deps.pin(rows, needs);
    const examined = this.#record(results);
    this.#learnFrom(() => results.map(({ repository }) => repository), examined);
    await this.#relater.relate(
      examined,
      examined.flatMap((now) => this.#replacement(before.get(now.row), now)),
    );
    // What was learnt of a repository bears on all its candidates.
    const unchanged = new Set(
      results.flatMap(({ repository: { row } }) =>
        states.get(row) === JSON.stringify(db.repositories.at(row)) ? row : [],
      ),
    );
    const affected = [...before.values()].filter(({ repository }) => !unchanged.has(repository));
    for (const { text } of [...affected, ...examined, ...examined.flatMap(({ row }) => before.get(row) ?? [])])
      graph.touch(text as number);
  }

  /** Every round reads something new, and there is only so much to read. So a build ends, or else fails here. */
  #requireNews(needs: Need<RowMember>[]): void {
    const known = this.#asked.size;
    for (const { member, of } of needs) this.#asked.add(`${member.candidate.row} ${member.candidate.stage.name} ${of}`);
    const [first] = needs;
    if (first && this.#asked.size === known)
      throw new Error(`The ${first.of} of ${first.member.id} was read, and is still needed`);
  }

  /** Saves what pins have found, and returns the candidates that changed. */
  #record(results: PinResult[]): CandidateRow[] {
    const { repositories, candidates } = this.db;
    const changed = results.flatMap((result) => result.candidates);
    for (const { repository } of results) repositories.save(repository);
    for (const candidate of changed) candidates.save(candidate);
    this.deps.known.number(changed.map(({ blob }) => blob));
    for (const candidate of changed) if (candidate.stage.name === "packaged") candidates.settleFacts(candidate);
    return changed.map(({ row }) => candidates.at(row));
  }

  /** An index lags behind HEAD. The text that a pin finds in place of the indexed one is mostly its next version. */
  #replacement(before: CandidateRow | undefined, now: CandidateRow): BlobLink[] {
    if (!before || before.blob === now.blob) return [];
    const [indexed, pinned] = [this.deps.known.of(before.blob), this.deps.known.of(now.blob)];
    const isNextVersion = indexed.fingerprint && pinned.fingerprint && isOneWork(indexed, pinned);
    return isNextVersion ? [{ kind: "revision", from: now.blob, to: before.blob, evidence: ["history"] }] : [];
  }

  /** Lets the rulings learn from repositories, from packages that hold removed text, and from what the cache refused. */
  #learnFrom(repositories: () => Iterable<SeenRepository>, examined: CandidateRow[]): void {
    const { current, blobs } = this.deps;
    const learnt = current.rulings.learning(function* () {
      for (const repository of repositories()) yield* identitiesOf(repository);
    });
    // A number that a ruling has just learnt may cover candidates anywhere.
    if (learnt !== current.rulings) for (let text = 0; text < this.graph.size; text++) this.graph.touch(text);
    this.#replaceRulings(
      learnt.covering([...blobs.purged(), ...coveredTexts(examined.flatMap(({ stage }) => removedTextAt(stage)))]),
    );
  }

  #replaceRulings(rulings: Rulings): void {
    const { current, blobs } = this.deps;
    const [before, after] = [current.rulings.texts, rulings.texts];
    current.rulings = rulings;
    if (before === after) return;
    blobs.unmarkPurged([...before.keys()].filter((blob) => !after.has(blob)));
    for (const blob of unique([...before.keys(), ...after.keys()])) {
      const text = before.get(blob)?.request === after.get(blob)?.request ? undefined : this.db.candidates.textOf(blob);
      if (text !== undefined && text < this.graph.size) this.graph.touch(text);
    }
  }

  /** A request reaches more, or less, as the assessments show whose texts it covers. A text is released only once. */
  async #assess(): Promise<void> {
    const { current, known } = this.deps;
    for (;;) {
      const { releases, covered } = await this.assessments.update();
      const texts = covered.map(({ member, request }) => ({
        ...known.of(member.candidate.blob),
        request: request.key,
      }));
      // Versions ship every covered blob in their list. Their families are assessed as removed already.
      current.rulings = current.rulings.covering(texts);
      if (releases.length === 0) return;
      for (const release of releases) this.#release(release);
    }
  }

  #release({ request, blob, earlier, members }: Release<RowMember>): void {
    const { current } = this.deps;
    this.#replaceRulings(
      current.rulings.releasing(
        request.key,
        [blob],
        members.map(({ candidate }) => candidate.blob),
      ),
    );
    this.graph.touch(earlier.group);
    const unread = members.filter(
      (member) => !member.candidate.facts && placesOf(member).every((place) => !current.rulings.drops(place)),
    );
    // Two holders of each text are read, in case one is gone.
    for (const holders of groupBy(unread, ({ candidate }) => candidate.blob).values())
      this.#released.push(...holders.slice(0, 2).map((member) => ({ member, of: "licence" as const })));
    warn(
      this.deps,
      `${earlier.repository.repository}/${earlier.candidate.path} came before a removed copy of it, so that request does not reach it.`,
    );
  }

  /**
   * Compares the selected texts exactly, which fingerprints cannot do for a text inside a longer one, or for two scripts.
   * Returns whether that has linked any.
   */
  async #linkContained(taken: RankedCandidate[]): Promise<boolean> {
    if (taken.every(({ candidate }) => this.#compared.has(candidate))) return false;
    const members = (await this.assessments.of(taken)).map(({ member }, at) => ({
      ...member,
      ranked: taken[at] as RankedCandidate,
    }));
    await inParallel(members, READ_AT_ONCE, (member) => this.#readSpellings(member));
    const texts = members.flatMap((item) =>
      (this.#spellings.get(item.candidate.blob) ?? []).map((shingles) => ({ item, shingles })),
    );
    const paired = new Set<number>();
    for (const [{ ranked: inner, candidate: from }, { ranked: outer, candidate: to }] of findContained(texts)) {
      // An author's skills from one template share most of their words, and are different skills all the same.
      const areOfOneTemplate =
        inner.owner === outer.owner && inner.template !== null && inner.template === outer.template;
      if (areOfOneTemplate || paired.has(inner.candidate) || paired.has(outer.candidate)) continue;
      const link: Link = {
        kind: "contains",
        from: from.text as number,
        to: to.text as number,
        score: 1,
        evidence: ["contains"],
      };
      if (this.graph.link(link)) paired.add(inner.candidate).add(outer.candidate);
    }
    if (paired.size === 0) this.#compared = new Set(taken.map(({ candidate }) => candidate));
    return paired.size > 0;
  }

  async #readSpellings({ candidate: { blob, stage }, repository }: RowMember): Promise<void> {
    if (this.#spellings.has(blob)) return;
    const { blobs, readBlobs } = this.deps;
    const bytes =
      blobs.content(blob) ?? (stage.name === "kept" ? undefined : (await readBlobs(repository, [blob])).get(blob));
    this.#spellings.set(blob, bytes ? await spellingsOf(bytes) : []);
  }
}
