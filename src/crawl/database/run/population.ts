import type { PoolMember } from "../../../format/export/pool.js";
import { Tally } from "../../../support/collections.js";
import type { Sql } from "../../../support/sqlite/sql.js";

export interface Counts {
  files: number;
  /** Blobs. */
  distinct: number;
  groups: number;
  originals: number;
  owners: number;
  bytes: number;
}

export const UNREAD = "unread";
const NAMED = "FROM decisions NOT INDEXED WHERE hidden IS NULL";
const LANGUAGE = `coalesce(language, '${UNREAD}')`;
export const KIND = {
  translations: "provenance ->> 'relation' = 'translation'",
  fromTemplates: "template IS NOT NULL",
} as const;
const COUNTS = `count(*) AS files, count(DISTINCT text) AS "distinct", count(DISTINCT grp) AS groups,
  count(DISTINCT CASE WHEN is_own AND NOT derived THEN grp END) AS originals,
  count(DISTINCT owner) AS owners, coalesce(sum(bytes), 0) AS bytes`;

/** Totals over every candidate that may be named, for a census. */
export class Population {
  constructor(private readonly sql: Sql) {}

  whole(): Counts {
    return this.sql.row<Counts>(`SELECT ${COUNTS} ${NAMED}`) as Counts;
  }

  byLanguage(): (Counts & { language: string })[] {
    return this.sql.rows(`SELECT ${LANGUAGE} AS language, ${COUNTS} ${NAMED} GROUP BY 1 ORDER BY files DESC, 1`);
  }

  /** How many files of each language have each size, break each rule, or are of each kind. */
  tally<Value>(
    of: "bytes" | "rejection" | (typeof KIND)[keyof typeof KIND],
  ): Iterable<{ language: string; value: Value; count: number }> {
    return this.sql.each(
      `SELECT ${LANGUAGE} AS language, ${of} AS value, count(*) AS count ${NAMED} AND (${of}) IS NOT NULL GROUP BY 1, 2 ORDER BY 2`,
    );
  }

  /** How many owners hold each number of files in each language. */
  filesPerOwner(): Iterable<{ language: string; value: number; count: number }> {
    return this.sql.each(`SELECT language, value, count(*) AS count
      FROM (SELECT ${LANGUAGE} AS language, count(*) AS value ${NAMED} GROUP BY 1, owner) GROUP BY 1, 2`);
  }

  filesPerOwnerOverall(): Tally<number> {
    return Tally.of(
      this.sql.each<{ files: number }>(`SELECT count(*) AS files ${NAMED} GROUP BY owner`),
      ({ files }) => files,
    );
  }

  /** Until a skill is pinned, its storage is a guess from its frontmatter and its host's word. */
  eligible(language: string): Iterable<PoolMember> {
    return this.sql.each(
      `SELECT bytes, storage, path FROM decisions NOT INDEXED JOIN candidates ON candidates.row = candidate
      WHERE language = ? AND rejection IS NULL AND hidden IS NULL`,
      language,
    );
  }

  hidden(why: "removed" | "gone"): number {
    return this.sql.value("SELECT count(*) FROM decisions WHERE hidden = ?", why) ?? 0;
  }
}
