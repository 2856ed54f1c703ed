import { decodeOutline, type Outline } from "../../../rules/family/outline.js";
import type { SkillVersion } from "../../../rules/sighting.js";
import type { Sql } from "../../../support/sqlite/sql.js";

/** A group of duplicates, by the candidate that is likeliest to have written it. */
export interface Lead {
  group: number;
  candidate: number;
  repository: number;
  owner: string;
  path: string;
  text: number;
  outline: string;
}

const LEAD = `grp AS "group", candidate, decisions.repository, owner, path, text, outline`;
const JOINED = "JOIN candidates ON row = candidate JOIN outlines USING (text)";
/** A private repository is evidence of nothing, since no version may name it. */
const IN_SIGHT = "coalesce(hidden, '') NOT IN ('private', 'gone')";
const LIKELIEST = "min((hidden IS NULL) || (rejection IS NOT NULL) || sort_key || id)";

/** The rows that families are found from. */
export class Works {
  constructor(private readonly sql: Sql) {}

  saveOutline(text: number, outline: string): void {
    this.sql.run("INSERT INTO outlines VALUES (?, ?)", text, outline);
  }

  outlineOf(text: number): Outline | null {
    return decodeOutline(
      Buffer.from(this.sql.value<string>("SELECT outline FROM outlines WHERE text = ?", text) ?? "", "base64"),
    );
  }

  saveVersions(repository: number, path: string, versions: SkillVersion[]): void {
    for (const { blob, time } of versions)
      this.sql.run("INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?)", repository, path, blob, time);
  }

  /** Returns every version that a candidate has had, oldest first. */
  versionsOf({ repository, path }: Pick<Lead, "repository" | "path">): SkillVersion[] {
    return this.sql.rows(
      "SELECT blob, time FROM versions WHERE repository = ? AND path = ? ORDER BY time, blob",
      repository,
      path,
    );
  }

  /** Returns the pairs of a candidate's group and a text that the candidate once had. */
  formerTexts(): { group: number; repository: number; text: number }[] {
    return this.sql.rows(
      `SELECT DISTINCT grp AS "group", versions.repository, number AS text FROM versions CROSS JOIN texts ON texts.blob = versions.blob
       CROSS JOIN candidates USING (repository, path) CROSS JOIN decisions ON candidate = row WHERE ${IN_SIGHT} ORDER BY 1, 2, 3`,
    );
  }

  /** Nothing can be written until the iteration has ended. */
  leads(): Iterable<Lead> {
    return this.sql.each(
      `SELECT ${LEAD} FROM (SELECT grp, candidate, repository, owner, text, ${LIKELIEST}
       FROM decisions INDEXED BY by_group WHERE ${IN_SIGHT} GROUP BY grp) AS decisions ${JOINED}`,
    );
  }

  leadOf(group: number): Lead | undefined {
    return this.sql.row(
      `SELECT ${LEAD}, ${LIKELIEST} FROM decisions INDEXED BY by_group ${JOINED} WHERE grp = ? AND ${IN_SIGHT} GROUP BY grp`,
      group,
    );
  }

  inRepository(repository: number, most: number): Lead[] {
    return this.sql.rows(
      `SELECT ${LEAD} FROM candidates CROSS JOIN decisions ON row = candidate JOIN outlines USING (text)
       WHERE candidates.repository = ? AND ${IN_SIGHT} GROUP BY grp ORDER BY grp LIMIT ?`,
      repository,
      most,
    );
  }

  /** Returns the pinned candidates whose own repository says that they came from another. */
  credited(): { candidate: number; group: number; repository: number; host: string; upstream: string }[] {
    return this.sql.rows(
      `SELECT candidate, grp AS "group", decisions.repository, facts ->> 'host' AS host, stage ->> '$.provenance.upstream' AS upstream
       FROM repositories CROSS JOIN candidates ON candidates.repository = repositories.row CROSS JOIN decisions ON candidate = candidates.row
       WHERE facts ->> 'pin' IS NOT NULL AND upstream LIKE '%/%' ORDER BY candidate`,
    );
  }
}
