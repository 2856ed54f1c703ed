import type { Decision } from "../../../rules/decide.js";
import type { LanguagePool, Selectable } from "../../../rules/select/round-robin.js";
import { compareText } from "../../../support/collections.js";
import type { Sql } from "../../../support/sqlite/sql.js";

/** A decision, with what selection ranks and groups by. */
export interface DecisionRow extends Selectable, Decision {
  candidate: number;
  text: number;
  bytes: number | null;
  isOwn: boolean;
  rankScore: number;
  /** It is an entry of the base version, or continues one. */
  kept: boolean;
  isRefreshed: boolean;
  pinned: boolean;
  /** Its own text withholds what an open licence grants, and so no member of its group is copied. */
  forbidsGroupCopy: boolean;
  /** The likeliest original of a group sorts first, by what is known without a pin. */
  sortKey: string;
}

export interface RankedCandidate extends Selectable {
  candidate: number;
}

export interface StoredDecision extends RankedCandidate, Decision {
  /** Another member of its group is the one to stand for it. */
  outranked: 0 | 1;
}

const RANKED_COLUMNS = 'candidate, id, owner, repository, grp AS "group"';
const ELIGIBLE = "rejection IS NULL AND hidden IS NULL";
/** "copy" sorts before "pointer". */
const RANK = "storage, is_own DESC, rank_score DESC, id";

interface GroupCounts {
  size: number;
  forbidding: number;
  failed: number;
}

/** Only `DecisionWriter` may call `save` and `restrict`. */
export class Decisions {
  constructor(private readonly sql: Sql) {}

  /** A candidate that stays in its group stays outranked, if it was. */
  save(each: DecisionRow): void {
    this.sql.run(
      `INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
         coalesce((SELECT outranked FROM decisions WHERE candidate = ? AND grp = ?), 0))`,
      ...[each.candidate, each.repository, each.id, each.owner, each.language, each.text, each.group, each.bytes],
      ...[each.rejection, each.hidden, each.storage, each.reason, Number(each.isOwn), each.rankScore],
      ...[each.kept, each.isRefreshed, each.pinned, each.forbidsGroupCopy].map(Number),
      ...[each.sortKey, each.candidate, each.group],
    );
  }

  /** Call it once every candidate has a decision. */
  index(): void {
    this.sql.exec(`CREATE INDEX IF NOT EXISTS by_rank ON decisions (language, kept, ${RANK}) WHERE ${ELIGIBLE} AND NOT outranked;
      CREATE INDEX IF NOT EXISTS by_group ON decisions (grp)`);
  }

  of(candidate: number): StoredDecision | undefined {
    return this.ofEach([candidate]).get(candidate);
  }

  ofEach(candidates: number[]): Map<number, StoredDecision> {
    // One JSON text for all rows is parsed in half the time that it takes to make an object of each.
    const json = this.sql.value<string>(
      `SELECT json_group_array(json_object('candidate', candidate, 'id', decisions.id, 'owner', owner, 'repository', repository,
         'group', grp, 'language', language, 'rejection', rejection, 'hidden', hidden, 'storage', storage, 'reason', reason,
         'outranked', outranked)) FROM json_each(?) CROSS JOIN decisions ON candidate = value`,
      JSON.stringify(candidates),
    );
    const decisions: StoredDecision[] = JSON.parse(json ?? "[]");
    return new Map(decisions.map((decision) => [decision.candidate, decision]));
  }

  /** The language that can give the fewest entries comes first, since sets compete for repositories and groups. */
  pools(
    languages: string[],
    rules: { perRepository: number; onePerGroup: boolean },
  ): (() => LanguagePool<RankedCandidate>)[] {
    const among = `FROM decisions WHERE language = ? AND ${ELIGIBLE}`;
    const withinCaps = this.#totals(
      `SELECT language, sum(min(n, ?)) AS total FROM
      (SELECT language, count(*) AS n FROM decisions WHERE ${ELIGIBLE} GROUP BY language, repository) GROUP BY language`,
      rules.perRepository,
    );
    const distinct = this.#totals(`SELECT language, count(DISTINCT ${rules.onePerGroup ? "grp" : "candidate"}) AS total
      FROM decisions NOT INDEXED WHERE ${ELIGIBLE} GROUP BY language`);
    const most = (language: string): number => Math.min(withinCaps.get(language) ?? 0, distinct.get(language) ?? 0);
    const ranked = `SELECT ${RANKED_COLUMNS} ${among} AND NOT outranked AND kept = ? AND refreshed = ? ORDER BY ${RANK}`;
    return languages
      .toSorted((a, b) => most(a) - most(b) || compareText(a, b))
      .map((language) => () => ({
        language,
        kept: this.sql.rows(ranked, language, 1, 0),
        refreshed: this.sql.rows(ranked, language, 1, 1),
        fresh: () => this.sql.each(ranked, language, 0, 0),
      }));
  }

  /** Returns the likeliest original among the members that a version may name. */
  firstNamed(group: number): RankedCandidate | undefined {
    return this.sql.row(
      `SELECT ${RANKED_COLUMNS} FROM decisions INDEXED BY by_group WHERE grp = ? AND hidden IS NULL ORDER BY outranked, sort_key, id LIMIT 1`,
      group,
    );
  }

  /** Returns the groups with a member that was pinned and found to be closed or without a licence. */
  pinnedPointerGroups(): number[] {
    return this.sql.values(
      "SELECT DISTINCT grp FROM decisions NOT INDEXED WHERE pinned AND reason IN ('restrictive', 'altered', 'no-license') ORDER BY 1",
    );
  }

  withId(id: string): RankedCandidate | undefined {
    return this.sql.row(`SELECT ${RANKED_COLUMNS} FROM decisions WHERE id = ?`, id);
  }

  members(group: number): RankedCandidate[] {
    return this.sql.rows(`SELECT ${RANKED_COLUMNS} FROM decisions WHERE grp = ?`, group);
  }

  /** The eligible members that are pinned or are not, likeliest original first. */
  contenders(group: number, pinned: boolean, most: number): RankedCandidate[] {
    return this.sql.rows(
      `SELECT ${RANKED_COLUMNS} FROM decisions INDEXED BY by_group WHERE grp = ? AND ${ELIGIBLE} AND pinned = ? ORDER BY sort_key, ${RANK} LIMIT ?`,
      group,
      Number(pinned),
      most,
    );
  }

  /** The members that may have written a group's text, likeliest first. References come before the rest. */
  possibleAuthors(group: number, most: number): RankedCandidate[] {
    return this.sql.rows(
      `SELECT ${RANKED_COLUMNS} FROM decisions INDEXED BY by_group WHERE grp = ? AND coalesce(hidden, 'reference') = 'reference'
       AND coalesce(rejection, '') NOT IN ('fork', 'vendored', 'test-fixture', 'file-gone', 'dead-pin')
       ORDER BY hidden IS NULL, sort_key, id LIMIT ?`,
      group,
      most,
    );
  }

  /** For some of a repository's skills, the other owners whose member of the group stands at least as well. */
  rivals(repository: number): string[][] {
    const lists = this.sql.values<string>(
      `SELECT (SELECT json_group_array(DISTINCT owner) FROM (SELECT owner FROM decisions AS other INDEXED BY by_group
           WHERE other.grp = own.grp AND other.hidden IS NULL AND other.owner != own.owner AND other.sort_key <= own.sort_key LIMIT 50))
       FROM candidates JOIN decisions AS own ON own.candidate = candidates.row WHERE candidates.repository = ? LIMIT 200`,
      repository,
    );
    return lists.map((list) => JSON.parse(list));
  }

  /** `failed` counts members whose package could not be an entry, and `forbidding` those that forbid a copy of any. */
  survey(group: number): GroupCounts {
    const counts = this.sql.row<GroupCounts>(
      `SELECT total(hidden IS NULL) AS size, total(forbids_group_copy) AS forbidding,
       count(*) FILTER (WHERE hidden IS NULL AND pinned AND rejection IS NOT NULL
         AND EXISTS (SELECT 1 FROM candidates WHERE row = candidate AND fetchRejection IS NOT NULL)) AS failed
       FROM decisions WHERE grp = ? AND coalesce(hidden, 'reference') = 'reference'`,
      group,
    );
    return counts ?? { size: 0, forbidding: 0, failed: 0 };
  }

  /** Leaves only these members to offer themselves for the group. */
  restrict(group: number, candidates: number[]): void {
    this.sql.run(
      "UPDATE decisions SET outranked = NOT kept AND candidate NOT IN (SELECT value FROM json_each(?)) WHERE grp = ?",
      JSON.stringify(candidates),
      group,
    );
  }

  #totals(query: string, ...parameters: unknown[]): Map<string, number> {
    return new Map(
      this.sql.rows<{ language: string; total: number }>(query, ...parameters).map((row) => [row.language, row.total]),
    );
  }
}
