import type { Assessed } from "../../../rules/assess/assess.js";
import type { Member } from "../../../rules/assess/holder.js";
import type { OriginalReason } from "../../../rules/assess/leaders.js";
import type { Decision } from "../../../rules/decide.js";
import type { Provenance } from "../../../rules/provenance/provenance.js";
import { mayBeOwn } from "../../../rules/provenance/provenance.js";
import type { LanguagePool, Selectable, SelectionRules } from "../../../rules/select/round-robin.js";
import { compareText } from "../../../support/collections.js";
import type { Sql } from "../../../support/sqlite/sql.js";
export interface RankedCandidate extends Selectable {
  candidate: number;
}

/** What `assess` said of a candidate, as far as selection and the list of candidates need it. */
export interface StoredDecision extends RankedCandidate, Omit<Decision, "reason"> {
  generation: number;
  /** Null for an owner's own work of which nothing more is known. */
  provenance: Provenance | null;
  outranked: Assessed<Member>["outranked"];
  /** The row of the candidate that stands for it, and why. */
  leader: number | null;
  because: OriginalReason | null;
  excludedBecause: string | null;
  relabelledBecause: string | null;
}

export interface DecisionRow extends StoredDecision {
  text: number;
  bytes: number | null;
  rankScore: number;
  pool: "kept" | "refreshed" | "fresh";
  isIncluded: boolean;
  isPinned: boolean;
}

const RANKED_COLUMNS =
  'candidate, id, owner, repository, grp AS "group", family, template, derived AS isDerived, gives_way AS givesWay';
const ELIGIBLE = "rejection IS NULL AND hidden IS NULL";
/** "copy" sorts before "pointer". */
const RANK = "storage, is_own DESC, rank_score DESC, id";

export class Decisions {
  constructor(private readonly sql: Sql) {}

  save(each: DecisionRow): void {
    const { provenance } = each;
    this.sql.run(
      "INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      [each.candidate, each.repository, each.id, each.owner, each.language, each.text, each.group, each.family],
      [each.template, each.bytes, each.rejection, each.hidden, each.storage, provenance && JSON.stringify(provenance)],
      [Number(!provenance || mayBeOwn(provenance)), Number(each.isDerived), Number(each.givesWay), each.rankScore],
      [each.pool, Number(each.isIncluded), Number(each.isPinned), each.outranked, each.leader, each.because],
      [each.excludedBecause, each.relabelledBecause, each.generation],
    );
  }

  /** Call it once every candidate has a decision. */
  *index(): Generator<number> {
    this.sql.exec(
      `CREATE INDEX IF NOT EXISTS by_rank ON decisions (language, pool, ${RANK}) WHERE ${ELIGIBLE} AND outranked IS NULL`,
    );
    yield 0;
    this.sql.exec("CREATE INDEX IF NOT EXISTS by_group ON decisions (grp)");
    yield 0;
  }

  of(candidate: number): StoredDecision | undefined {
    return this.ofEach([candidate]).get(candidate);
  }

  ofEach(candidates: number[]): Map<number, StoredDecision> {
    // One JSON text for all rows is parsed in half the time that it takes to make an object of each.
    const json = this.sql.value<string>(
      `SELECT json_group_array(json_object('candidate', candidate, 'id', decisions.id, 'owner', owner, 'repository', repository,
         'group', grp, 'family', family, 'template', template, 'isDerived', derived, 'givesWay', gives_way, 'language', language,
         'rejection', rejection, 'hidden', hidden, 'storage', storage, 'provenance', json(provenance), 'outranked', outranked,
         'leader', leader, 'because', because, 'excludedBecause', excluded_because, 'relabelledBecause', relabelled_because,
         'generation', generation))
       FROM json_each(?) CROSS JOIN decisions ON candidate = value`,
      JSON.stringify(candidates),
    );
    const decisions: StoredDecision[] = JSON.parse(json ?? "[]");
    return new Map(decisions.map((decision) => [decision.candidate, decision]));
  }

  /** The language that can give the fewest entries comes first, since sets compete for repositories and groups. */
  inFillingOrder(languages: string[], rules: Pick<SelectionRules, "perRepository" | "onePerGroup">): string[] {
    const withinCaps = this.#totals(
      `SELECT language, sum(min(n, ?)) AS total FROM
         (SELECT language, count(*) AS n FROM decisions WHERE ${ELIGIBLE} GROUP BY language, repository) GROUP BY language`,
      rules.perRepository,
    );
    const distinct = this.#totals(`SELECT language, count(DISTINCT ${rules.onePerGroup ? "grp" : "candidate"}) AS total
      FROM decisions NOT INDEXED WHERE ${ELIGIBLE} GROUP BY language`);
    const most = (language: string): number => Math.min(withinCaps.get(language) ?? 0, distinct.get(language) ?? 0);
    return languages.toSorted((a, b) => most(a) - most(b) || compareText(a, b));
  }

  poolOf(language: string): LanguagePool<RankedCandidate> {
    const offered = `language = ? AND ${ELIGIBLE} AND outranked IS NULL`;
    const ranked = `SELECT ${RANKED_COLUMNS} FROM decisions WHERE ${offered} AND pool = ? ORDER BY ${RANK}`;
    return {
      language,
      included: this.sql.rows(
        `SELECT ${RANKED_COLUMNS} FROM decisions INDEXED BY inclusions WHERE included AND ${offered} ORDER BY ${RANK}`,
        language,
      ),
      kept: this.sql.rows(ranked, language, "kept"),
      refreshed: this.sql.rows(ranked, language, "refreshed"),
      fresh: () => this.sql.each(ranked, language, "fresh"),
    };
  }

  /** Returns the candidates that the curator includes, eligible or not. */
  included(): RankedCandidate[] {
    return this.sql.rows(`SELECT ${RANKED_COLUMNS} FROM decisions INDEXED BY inclusions WHERE included`);
  }

  /** Returns the likeliest original among the members that a version may name, or else a reference. */
  firstIn(group: number): (RankedCandidate & Pick<Decision, "hidden">) | undefined {
    return this.sql.row(
      `SELECT ${RANKED_COLUMNS}, hidden FROM decisions INDEXED BY by_group WHERE grp = ? AND coalesce(hidden, 'reference') = 'reference'
       ORDER BY hidden, outranked, is_own DESC, id LIMIT 1`,
      group,
    );
  }

  countNamedIn(group: number): number {
    return this.sql.value("SELECT count(*) FROM decisions WHERE grp = ? AND hidden IS NULL", group) ?? 0;
  }

  /** Returns the families of which some member has been read at a pin. */
  pinnedFamilies(): number[] {
    return this.sql.values("SELECT DISTINCT family FROM decisions INDEXED BY pins WHERE pinned");
  }

  #totals(query: string, ...parameters: unknown[]): Map<string, number> {
    return new Map(this.sql.tuples<[string, number]>(query, ...parameters));
  }
}
