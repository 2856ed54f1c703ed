import type { Hit } from "../../../clients/github/search.js";
import type { PageSummary } from "../../../clients/github/search-plan.js";
import type { Sql } from "../../../support/sqlite/sql.js";
import { SIGHTING_COLUMNS, type Sightings } from "./sightings.js";

export interface Search {
  id: number;
  phrase: string;
  /** Null for all. */
  maxHits: number | null;
}

export interface StoredHit extends Hit {
  host: string;
  cursor: number;
  search: number;
}

const HITS = `SELECT hits.id AS cursor, search, ${SIGHTING_COLUMNS} FROM hits JOIN sightings ON sightings.id = sighting`;
// The unary plus keeps SQLite from scanning by search when the cursor or the blob is the narrow condition.
const IN_SEARCHES = "+search IN (SELECT value FROM json_each(?))";

/** Pages received and the hits on them. It is also the queue between searching and downloading. */
export class Searches {
  constructor(
    private readonly sql: Sql,
    private readonly sightings: Sightings,
  ) {}

  open(run: number, host: string, phrase: string, maxHits: number | null): Search {
    const id = this.sql.value(
      "INSERT INTO searches (run, host, phrase, max_hits) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET run = run RETURNING id",
      run,
      host,
      phrase,
      maxHits,
    );
    return { id: Number(id), phrase, maxHits };
  }

  /** The newest search for a phrase, a finished one if there is any. */
  latest(host: string, phrase: string): Search | undefined {
    return this.sql.row(
      `SELECT id, phrase, max_hits AS maxHits FROM searches
       WHERE host = ? AND phrase = ? AND id IN (SELECT search FROM pages) ORDER BY finished DESC, id DESC`,
      host,
      phrase,
    );
  }

  finish({ id }: Search): void {
    this.sql.run("UPDATE searches SET finished = 1 WHERE id = ?", id);
  }

  pages({ id }: Search): PageSummary[] {
    return this.sql
      .values<string>("SELECT summary FROM pages WHERE search = ? ORDER BY id", id)
      .map((row) => JSON.parse(row));
  }

  /** Keeps a page and at most `room` new hits from it, all or nothing. */
  addPage({ id }: Search, host: string, page: Omit<PageSummary, "fresh">, hits: Hit[], room: number): PageSummary {
    return this.sql.transaction(() => {
      const summary = { ...page, fresh: 0 };
      for (const hit of hits) {
        if (summary.fresh >= room) break;
        const sighting = this.sightings.add({ host, ...hit });
        summary.fresh += this.sql.run("INSERT OR IGNORE INTO hits (search, sighting) VALUES (?, ?)", id, sighting);
      }
      this.sql.run("INSERT INTO pages (search, summary) VALUES (?, ?)", id, JSON.stringify(summary));
      return summary;
    });
  }

  hitsAfter(searches: Search[], cursor: number, limit: number): StoredHit[] {
    return this.sql.rows(
      `${HITS} WHERE hits.id > ? AND ${IN_SEARCHES} ORDER BY hits.id LIMIT ?`,
      cursor,
      idsOf(searches),
      limit,
    );
  }

  holdersOf(searches: Search[], blob: string): StoredHit[] {
    return this.sql.rows(
      `${HITS} WHERE blob = ? AND ${IN_SEARCHES} GROUP BY repository_id ORDER BY repository_id`,
      blob,
      idsOf(searches),
    );
  }
}

function idsOf(searches: Search[]): string {
  return JSON.stringify(searches.map(({ id }) => id));
}
