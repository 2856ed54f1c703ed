import type { ResultStore } from "../../execution/result-cache.js";
import { parseMinhash } from "../../format/version.js";
import { areDuplicates, LSH_BANDS, lshKey } from "../../rules/graph/duplicates.js";
import type { RepositoryIdentity } from "../../rules/identity.js";
import type { Sql } from "../../support/sqlite/sql.js";
import { sourceOf } from "./heads.js";

/** What the store needs to know of a skill on the board. */
export interface BoardRow extends RepositoryIdentity {
  id: string;
  path: string;
  name: string;
  description: string;
  language: string;
  category: string | null;
  quality: number | null;
  copyOf?: { id: string; repository: string; isTwin?: boolean | undefined } | undefined;
  profile?: { keywords: string[] } | undefined;
  minhash: string | null;
}

export interface BoardQuery {
  /** Each must be a part of a row's name, address, description or keywords. */
  parts?: string[] | undefined;
  language?: string | undefined;
  category?: string | undefined;
  /** Where the page before ended. */
  after?: Position | undefined;
  limit: number;
}

export type Position = [place: number, name: string, id: string];

const UNRANKED = 1;
/** With more matches than this, walking the board in order finds a page sooner than sorting them. */
const MAX_SORTED = 500;
const TRIGRAM = 3;
const MAX_WORDS = 100;
const MAX_ALIKE = 200;
const ROUNDING = 1e-9;

/** The board's rows, each skill's history, and the readings that can be reused. A page costs the same at any size. */
export class Skills<Skill extends BoardRow = BoardRow, Check = unknown> {
  constructor(private readonly sql: Sql) {}

  get(id: string): Skill | undefined {
    return this.#where("id = ?", id)[0];
  }

  put(skill: Skill): void {
    const { id, name, description, repository, path } = skill;
    // A package that lies in several folders of one repository has one row. The others are filed under no language.
    const isRepeat = skill.copyOf?.repository === repository && !skill.copyOf.isTwin;
    const { language, category } = isRepeat ? { language: "", category: "" } : skill;
    const [place, sortName] = positionOf(skill);
    this.sql.run(
      `INSERT INTO skills (id, place, sort_name, language, category, words, skill) VALUES (?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET (place, sort_name, language, category, words, skill) =
         (excluded.place, excluded.sort_name, excluded.language, excluded.category, excluded.words, excluded.skill)`,
      ...[
        id,
        place,
        sortName,
        language,
        category ?? "",
        folded(`${name} ${repository}/${path} ${description} ${skill.profile?.keywords.join(" ") ?? ""}`),
        JSON.stringify(skill),
      ],
    );
    this.sql.run("DELETE FROM bands WHERE skill = ?", id);
    this.sql.run("INSERT OR IGNORE INTO bands SELECT ?, value FROM json_each(?)", id, JSON.stringify(bandsOf(skill)));
  }

  /** Gives a skill's history to its new id, to which the old one then leads. */
  move(from: string, to: string): void {
    for (const table of ["checks", "readings", "moves"])
      this.sql.run(`UPDATE OR REPLACE ${table} SET skill = ? WHERE skill = ?`, to, from);
    this.delete(from);
    this.sql.run("INSERT OR REPLACE INTO moves VALUES (?, ?)", from, to);
  }

  /** The row with this id, or the one that it has become. */
  follow(id: string): Skill | undefined {
    return this.get(id) ?? this.get(this.sql.value<string>("SELECT skill FROM moves WHERE former = ?", id) ?? "");
  }

  inSource(source: string): Skill[] {
    return this.#where("source = ?", source);
  }

  /** A row that has the repository's name and another number is of a repository that had the name before. */
  inRepository(place: RepositoryIdentity): Skill[] {
    const rows = this.#where(
      "source = ? OR lower(skill ->> 'repository') = ?",
      sourceOf(place),
      place.repository.toLowerCase(),
    );
    const isSame = ({ repositoryId }: Skill): boolean =>
      repositoryId === null || place.repositoryId === null || repositoryId === place.repositoryId;
    return rows.filter((row) => row.host === place.host && isSame(row));
  }

  /** The other rows that have this one's text, exactly or nearly. */
  duplicatesOf(skill: Skill): Skill[] {
    const own = parseMinhash(skill.minhash);
    if (!own) return [];
    const near = this.#where(
      `id IN (SELECT skill FROM bands WHERE key IN (SELECT value FROM json_each(?))) AND id <> ? LIMIT ${MAX_ALIKE}`,
      JSON.stringify(bandsOf(skill)),
      skill.id,
    );
    return near.filter(({ minhash }) => areDuplicates(own, parseMinhash(minhash) ?? own));
  }

  delete(id: string): void {
    this.sql.run("DELETE FROM skills WHERE id = ?", id);
    for (const table of ["checks", "readings", "moves", "bands"])
      this.sql.run(`DELETE FROM ${table} WHERE skill = ?`, id);
  }

  /** Yields the skills in the board's order. Nothing can be written meanwhile. */
  *all(): Generator<Skill> {
    for (const { skill } of this.sql.each<{ skill: string }>("SELECT skill FROM skills ORDER BY place, sort_name, id"))
      yield parseRow(skill);
  }

  page({ after, limit, ...query }: BoardQuery): { skills: Skill[]; next: Position | null } {
    const [from, ...values] = this.#matching(query, after);
    const rows = this.sql.values<string>(
      `SELECT skill ${from} ORDER BY place, sort_name, id LIMIT ?`,
      ...values,
      limit + 1,
    );
    const skills = rows.slice(0, limit).map(parseRow<Skill>);
    const last = skills.at(-1);
    return { skills, next: last && rows.length > limit ? positionOf(last) : null };
  }

  /** Counts the rows that match, up to `limit`. */
  count({ limit, ...query }: BoardQuery): number {
    const [from, ...values] = this.#matching(query);
    return this.sql.value<number>(`SELECT count(*) FROM (SELECT 1 ${from} LIMIT ?)`, ...values, limit) ?? 0;
  }

  /** A rank is one more than the number of higher scores. `level` spans the scores within `points`, if there are others. */
  standingOf(skill: BoardRow, points: number): { rank: number | null; level?: [number, number] } {
    const [place] = positionOf(skill);
    if (place === UNRANKED) return { rank: null };
    const [{ ahead = 0, farAhead = 0, last = 0 } = {}] = this.sql.rows<Partial<Record<string, number>>>(
      `SELECT total(count * (value < ?)) AS ahead, total(count * (value < ?)) AS farAhead, total(count) AS last
       FROM tallies WHERE kind = 'score' AND value <= ?`,
      place,
      place - points - ROUNDING,
      Math.min(place + points + ROUNDING, 0),
    );
    return last - farAhead > 1 ? { rank: ahead + 1, level: [farAhead + 1, last] } : { rank: ahead + 1 };
  }

  /** The commonest languages or categories, with their counts. */
  tally(kind: "language" | "category"): { value: string; count: number }[] {
    return this.sql.rows(
      "SELECT value, count FROM tallies WHERE kind = ? AND value <> '' ORDER BY count DESC, value LIMIT 50",
      kind,
    );
  }

  counts(): { all: number; ranked: number } {
    const count = (kind: string, condition = "true"): number =>
      this.sql.value<number>(`SELECT total(count) FROM tallies WHERE kind = ? AND ${condition}`, kind) ?? 0;
    return { all: count("language", "value <> ''"), ranked: count("score", `value <> ${UNRANKED}`) };
  }

  addCheck(skill: string, check: Check): void {
    this.sql.run("INSERT INTO checks (skill, record) VALUES (?, ?)", skill, JSON.stringify(check));
  }

  /** The newest first. */
  history(skill: string, most: number): Check[] {
    return this.sql
      .values<string>("SELECT record FROM checks WHERE skill = ? ORDER BY row DESC LIMIT ?", skill, most)
      .map((row) => JSON.parse(row));
  }

  /** Engines' results, as a store for the result cache. Any skill's result serves another with the same key. */
  results<Value>(): ResultStore<Value> {
    return {
      get: async (_, key) => parsed(this.sql.value("SELECT reading FROM readings WHERE key = ?", key)),
      put: async (skill, key, value) => {
        this.sql.run("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", skill, key, JSON.stringify(value));
      },
    };
  }

  #matching(
    { parts = [], language, category }: Omit<BoardQuery, "limit">,
    after?: Position,
  ): [from: string, ...unknown[]] {
    const words = parts.map(folded).slice(0, MAX_WORDS);
    const few = this.#fewMatches(words);
    const conditions: [string, ...unknown[]][] = words.map((word) => ["instr(words, ?)", word]);
    conditions.push(["language <> ''"]);
    if (few) conditions.push(["row IN (SELECT value FROM json_each(?))", JSON.stringify(few)]);
    if (language) conditions.push(["language = ?", language]);
    if (category) conditions.push(["category = ?", category]);
    if (after) conditions.push(["(place, sort_name, id) > (?, ?, ?)", ...after]);
    const where = conditions.map(([text]) => text).join(" AND ");
    return [`FROM skills ${few ? "NOT INDEXED" : ""} WHERE ${where}`, ...conditions.flatMap(([, ...values]) => values)];
  }

  #where(condition: string, ...values: unknown[]): Skill[] {
    return this.sql.values<string>(`SELECT skill FROM skills WHERE ${condition}`, ...values).map(parseRow<Skill>);
  }

  #fewMatches(words: string[]): number[] | null {
    const phrases = words
      .filter((word) => [...word].length >= TRIGRAM)
      .map((word) => `"${word.replaceAll('"', '""')}"`);
    if (phrases.length === 0) return null;
    const rows = this.sql.values<number>(
      "SELECT rowid FROM search WHERE search MATCH ? LIMIT ?",
      phrases.join(" "),
      MAX_SORTED + 1,
    );
    return rows.length > MAX_SORTED ? null : rows;
  }
}

/** A row that the first release wrote lacks these three fields, and gets them here. */
function parseRow<Skill extends BoardRow>(json: string): Skill {
  return { blob: "", minhash: null, provenance: { kind: "own", evidence: [] }, ...JSON.parse(json) };
}

function positionOf({ quality, copyOf, name, id }: BoardRow): Position {
  return [quality === null || copyOf ? UNRANKED : -quality, folded(name), id];
}

function bandsOf({ minhash }: BoardRow): number[] {
  const print = parseMinhash(minhash);
  return print ? Array.from({ length: LSH_BANDS }, (_, band) => lshKey(print, band)) : [];
}

/** Without letter case, accents or control characters. */
function folded(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/\p{Cc}/gu, " ")
    .toLowerCase();
}

function parsed<Value>(text: string | undefined): Value | undefined {
  return text === undefined ? undefined : JSON.parse(text);
}
