import { NO_REASON } from "../../format/reasons.js";
import type { Assessed, Assessment } from "../../rules/assess/assess.js";
import { assessInSteps } from "../../rules/assess/assess.js";
import type { Grounds, HiddenMember } from "../../rules/assess/holder.js";
import { isRead } from "../../rules/assess/holder.js";
import { claimKey, isCollection } from "../../rules/assess/leaders.js";
import { publishedAt, textOf } from "../../rules/candidate.js";
import type { DecisionPolicy } from "../../rules/decide.js";
import type { Graph } from "../../rules/graph/graph.js";
import { ownerKey, skillId } from "../../rules/identity.js";
import type { KnownText } from "../../rules/known-text.js";
import { UNKNOWN } from "../../rules/provenance/provenance.js";
import type { CurrentRulings } from "../../rules/rulings/rulings.js";
import { rankScore } from "../../rules/select/round-robin.js";
import { append, chunks, compareText, groupBy, lazy, memoised, unique } from "../../support/collections.js";
import type { RunOptions } from "../../support/progress.js";
import { startStage } from "../../support/progress.js";
import { inSteps, yieldToEventLoop } from "../../support/tasks.js";
import type { CandidateRow } from "../database/run/candidates.js";
import type { DecisionRow, RankedCandidate } from "../database/run/decisions.js";
import type { RunDb } from "../database/run/run-db.js";
import type { Settings } from "../settings.js";
import type { KnownTexts, RowMember } from "./known-texts.js";
export interface AssessmentDeps extends RunOptions {
  known: KnownTexts;
  current: CurrentRulings;
  policy: DecisionPolicy;
  ranking: Pick<Settings, "rank" | "seed">;
}

export type Observed = Pick<Assessment<RowMember>, "releases" | "covered">;

interface Reached extends Pick<Assessment<RowMember>, "toRemember"> {
  byRow: Map<number, Assessed<RowMember>>;
}

const TEXTS_A_STEP = 250;
/** Whether a repository is a collection is judged from this many of its skills, each with its likeliest other owners. */
const SAMPLED = { skills: 200, owners: 50 };

/** Hands families from the run's rows to `assess`, and writes down what it says. */
export class Assessments {
  /** Only the families that selection has reached are held in memory. */
  readonly #reached = new Map<number, Reached>();
  #isFirstUpdate = true;

  constructor(
    private readonly db: RunDb,
    private readonly graph: Graph,
    private readonly deps: AssessmentDeps,
  ) {}

  /** Assesses afresh every family that has changed, and returns what that shows about removal requests. */
  async update(): Promise<Observed> {
    const families = this.graph.takeChanged();
    const observed: Observed = { releases: [], covered: [] };
    const step = startStage("judge", families.length, this.#isFirstUpdate ? this.deps : {});
    this.#isFirstUpdate = false;
    const reached = new Set(families.filter((family) => this.#reached.delete(family)));
    for await (const assessments of this.#assess(families)) {
      for (const [family, assessment] of assessments) {
        if (reached.has(family)) this.#keep(family, assessment);
        observed.releases.push(...assessment.releases);
        for (const each of assessment.covered) observed.covered.push(each);
      }
      await inSteps(this.#write(assessments), this.deps.signal);
      step(assessments.size);
    }
    await inSteps(this.db.decisions.index(), this.deps.signal);
    return observed;
  }

  async of(ranked: RankedCandidate[]): Promise<Assessed<RowMember>[]> {
    const due = unique(ranked.map(({ family }) => family)).filter((family) => !this.#reached.has(family));
    for await (const assessments of this.#assess(due))
      for (const [family, assessment] of assessments) this.#keep(family, assessment);
    return ranked.map(
      ({ family, candidate }) => this.#reached.get(family)?.byRow.get(candidate) as Assessed<RowMember>,
    );
  }

  /** Returns the texts that the next build must know. One is forgotten only when its owner's terms were read again. */
  async toRemember(): Promise<KnownText[]> {
    const { db, graph, deps } = this;
    const hidden = deps.known.hidden().map(({ blob }) => graph.families.of(db.candidates.textOf(blob) as number));
    const families = unique([...hidden, ...db.decisions.pinnedFamilies()]);
    const texts = new Map<string, KnownText>();
    const remember = ({ toRemember }: Pick<Reached, "toRemember">): void => {
      for (const { blob, owner, dates, demand } of toRemember())
        texts.set(`${blob} ${owner}`, { ...deps.known.of(blob), owner, dates, demand });
    };
    families.flatMap((family) => this.#reached.get(family) ?? []).forEach(remember);
    for await (const assessments of this.#assess(families.filter((family) => !this.#reached.has(family))))
      assessments.forEach(remember);
    return [...texts.values()];
  }

  #keep(family: number, { members, toRemember }: Assessment<RowMember>): void {
    this.#reached.set(family, { byRow: new Map(members.map((each) => [each.member.candidate.row, each])), toRemember });
  }

  /** Yields a few families at a time, each with its texts. Families differ in size, so it is the texts that are counted. */
  *#batchesOf(families: Iterable<number>): Generator<Map<number, number[]>> {
    let batch = new Map<number, number[]>();
    let count = 0;
    for (const family of families) {
      const texts = this.graph.families.membersWith(family);
      batch.set(family, texts);
      count += texts.length;
      if (count < TEXTS_A_STEP) continue;
      yield batch;
      batch = new Map();
      count = 0;
    }
    if (batch.size > 0) yield batch;
  }

  /** Yields the assessments of a few families at a time. */
  async *#assess(families: Iterable<number>): AsyncGenerator<Map<number, Assessment<RowMember>>> {
    const { graph } = this;
    const grounds = this.#grounds();
    const hidden = lazy(() => groupBy(this.#hiddenMembers(), ({ group }) => graph.families.of(group)));
    for (const batch of this.#batchesOf(families)) {
      const texts = [...batch.values()].flat();
      const members = new Map<number, RowMember[]>();
      for (const part of chunks(texts, TEXTS_A_STEP)) {
        for (const member of this.#holdersOf(part)) append(members, graph.families.of(member.group), member);
        await yieldToEventLoop(this.deps.signal);
      }
      yield inSteps(this.#assessEach(batch, members, hidden(), grounds), this.deps.signal);
    }
  }

  *#assessEach(
    batch: Map<number, number[]>,
    members: Map<number, RowMember[]>,
    hidden: Map<number, HiddenMember[]>,
    grounds: Grounds<RowMember>,
  ): Generator<number, Map<number, Assessment<RowMember>>> {
    const assessments = new Map<number, Assessment<RowMember>>();
    for (const [family, texts] of batch) {
      const links = this.graph.linksFrom(texts);
      const whole = { members: members.get(family) ?? [], hidden: hidden.get(family) ?? [], links };
      assessments.set(family, yield* assessInSteps(whole, grounds));
    }
    return assessments;
  }

  #hiddenMembers(): HiddenMember[] {
    const { db, graph, deps } = this;
    return deps.known.hidden().map((each) => {
      const text = db.candidates.textOf(each.blob) as number;
      return { ...each, group: graph.groups.of(text), language: db.texts.outlineAt(text)?.language ?? null };
    });
  }

  #holdersOf(texts: number[]): RowMember[] {
    return [...groupBy(this.db.candidates.withTexts(texts), ({ repository }) => repository)].flatMap(
      ([row, candidates]) => {
        const repository = this.db.repositories.at(row);
        return candidates.map((candidate) =>
          this.deps.known.memberOf(candidate, repository, this.graph.groups.of(candidate.text as number)),
        );
      },
    );
  }

  /** What these remember of the rows is good until the next pin. */
  #grounds(): Grounds<RowMember> {
    const { db, graph, deps } = this;
    const claimsOn = memoised((group: number) => {
      const inSight = this.#holdersOf(graph.groups.membersWith(group)).filter(
        ({ candidate, repository }) => !candidate.isReference && repository.state !== "private",
      );
      const claims = inSight.map(({ candidate, repository }) => ({
        owner: ownerKey(repository),
        key: claimKey(candidate, repository),
      }));
      return claims.sort((a, b) => compareText(a.key + a.owner, b.key + b.owner)).slice(0, SAMPLED.owners);
    });
    const isCollectionAt = memoised((row: number) => {
      const repository = db.repositories.at(row);
      const [skills = []] = chunks(db.candidates.of(row), SAMPLED.skills);
      const rivalsOf = (candidate: CandidateRow): string[] => {
        const [own, key] = [ownerKey(repository), claimKey(candidate, repository)];
        return unique(
          claimsOn(graph.groups.of(candidate.text as number)).flatMap((other) =>
            other.owner !== own && other.key <= key ? other.owner : [],
          ),
        );
      };
      return skills.length > 1 && isCollection(skills.map(rivalsOf));
    });
    const hasRead = memoised((upstream: string, host: string) => {
      const repository = db.repositories.named(upstream, host);
      const skills = repository?.commit ? [...db.candidates.of(repository.row)] : [];
      return skills.length > 0 && skills.every(({ facts, text }) => facts || db.texts.outlineAt(text as number));
    });
    return {
      rulings: deps.current.rulings,
      policy: deps.policy,
      isCollection: ({ repository }) => isCollectionAt(repository.row),
      hasRead: (upstream, { repository }) => hasRead(upstream, repository.host),
    };
  }

  *#write(assessments: Map<number, Assessment<RowMember>>): Generator<number> {
    let written = 0;
    for (const [family, { members }] of assessments)
      for (const [group, own] of groupBy(members, ({ member }) => member.group)) {
        const template = this.graph.templateOf(group);
        for (const each of own) {
          if (written++ % TEXTS_A_STEP === 0) yield 0;
          this.db.decisions.save(rowOf(each, family, template, this.deps));
        }
      }
  }
}

function rowOf(
  each: Assessed<RowMember>,
  family: number,
  template: number | null,
  { policy, ranking }: AssessmentDeps,
): DecisionRow {
  const { id, generation, group, candidate, repository } = each.member;
  const { language, rejection, hidden, storage, provenance, isDerived, givesWay } = each;
  const { membership, label } = each.corrections;
  const { tableName } = repository;
  // A draw must not change when a table's repository gets its id, or each pin would shuffle the ranks.
  const drawnAs = tableName
    ? skillId({ ...repository, repository: tableName, repositoryId: null }, candidate.path)
    : id;
  const bytes = textOf(candidate)?.bytes ?? null;
  const continuing = publishedAt(candidate.stage) ? "kept" : "refreshed";
  return {
    id,
    generation,
    group,
    family,
    template,
    bytes,
    language,
    rejection,
    hidden,
    storage,
    isDerived,
    givesWay,
    candidate: candidate.row,
    repository: repository.row,
    owner: ownerKey(repository),
    text: candidate.text as number,
    provenance: provenance === UNKNOWN ? null : provenance,
    rankScore: rankScore(drawnAs, bytes ?? 0, ranking),
    pool: candidate.lineage ? continuing : "fresh",
    isIncluded: membership?.effect === "include",
    isPinned: isRead(each.member),
    // The published method knows no groups.
    outranked: policy.profile === "default" ? each.outranked : null,
    leader: each.leader?.candidate.row ?? null,
    because: each.because ?? null,
    excludedBecause: membership?.effect === "exclude" ? (membership.reason ?? NO_REASON) : null,
    relabelledBecause: label ? (label.reason ?? NO_REASON) : null,
  };
}
