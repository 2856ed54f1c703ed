import { createHmac } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { saveRulings } from "../../format/rulings.js";
import { LOCK_FILE } from "../../format/version.js";
import { areDuplicates } from "../../rules/graph/duplicates.js";
import type { RepositoryIdentity } from "../../rules/identity.js";
import type { KnownText } from "../../rules/known-text.js";
import type { Dates } from "../../rules/provenance/first-holder.js";
import { holderBefore } from "../../rules/provenance/first-holder.js";
import { removedTextsOf } from "../../rules/rulings/ruling.js";
import type { Rulings } from "../../rules/rulings/rulings.js";
import type { Fingerprint } from "../../rules/skill/fingerprint.js";
import { blobsOf } from "../../rules/tree-file.js";
import { LEVEL_POINTS } from "../../scan/scorecard/per-skill.js";
import type { Sql } from "../../support/sqlite/sql.js";
import { IMPORTED_REMOVALS, purgeService, serviceRulings } from "../purge.js";
import type { BoardSkill, Check, Input, RankedSkill } from "../records.js";
import { Clones } from "./clones.js";
import { openService, servicePaths } from "./database.js";
import { Heads } from "./heads.js";
import { JobQueue } from "./jobs.js";
import { Skills } from "./skills.js";

/** A service's folder: its database, and the removal requests beside it. */
export class SiteStore {
  readonly sql: Sql;
  readonly skills: Skills<BoardSkill, Check>;
  readonly jobs: JobQueue<Input>;
  readonly uses: UsageLog;
  readonly clones: Clones;
  readonly heads: Heads;
  #requests: { stamp: string; rulings: Promise<Rulings> } | undefined;

  constructor(
    readonly dir: string,
    readonly now: () => number = Date.now,
  ) {
    this.sql = openService(dir);
    this.skills = new Skills(this.sql);
    this.jobs = new JobQueue(this.sql, now);
    this.heads = new Heads(this.sql);
    this.uses = new UsageLog(this.sql);
    this.clones = new Clones(this.sql, servicePaths(dir).repositories);
  }

  /** The requests as they are now. When the file has changed, by `remove` or by hand, they are honoured first. */
  rulings(): Promise<Rulings> {
    const stamp = ["removals.yaml", LOCK_FILE, IMPORTED_REMOVALS]
      .map((name) => statSync(join(this.dir, name), { throwIfNoEntry: false }))
      .map((stats) => `${stats?.mtimeMs} ${stats?.size}`)
      .join();
    if (this.#requests?.stamp !== stamp) this.#requests = { stamp, rulings: this.#honour() };
    return this.#requests.rulings;
  }

  /** The rulings as it is now, knowing the ids of this repository. A request then holds under the repository's next name too. */
  async rulingsFor(...places: RepositoryIdentity[]): Promise<Rulings> {
    const learnt = this.rulings().then((rulings) => rulings.learning(() => places));
    if (this.#requests) this.#requests.rulings = learnt;
    return learnt;
  }

  /** A copier's request does not reach the original. This ends its reach over a text whose holder is known to be earlier. */
  async releaseIfEarlier(
    { blob, fingerprint }: { blob: string; fingerprint: Fingerprint | null },
    dates: Dates,
  ): Promise<void> {
    const rulings = await this.rulings();
    const request = rulings.requestForText(blob, fingerprint);
    const isCopy = (text: KnownText): boolean =>
      (text.blob === blob || areDuplicates(text.fingerprint, fingerprint)) &&
      holderBefore([text], [{ dates }]) !== undefined;
    const copied = request ? removedTextsOf(request).filter(isCopy) : [];
    if (!request || copied.length === 0) return;
    await saveRulings(this.dir, rulings.releasing(request.key, blobsOf(copied)));
    this.#requests = undefined;
  }

  ranked(skill: BoardSkill): RankedSkill {
    const { repositoryId, ownerId, blob, minhash, stamp, dates, formerIds, ...shown } = skill;
    return { ...shown, ...this.skills.standingOf(skill, LEVEL_POINTS) };
  }

  async #honour(): Promise<Rulings> {
    const rulings = await serviceRulings(this.sql, this.dir);
    if (rulings.dropsAnything) await purgeService(this.sql, this.dir, rulings);
    return rulings;
  }
}

/** What each client has used of late, for limits over a sliding window. A client is stored only as a salted hash. */
class UsageLog {
  readonly #salt: string;

  constructor(private readonly sql: Sql) {
    this.#salt = sql.value<string>("SELECT salt FROM salt") ?? "";
  }

  add(kind: string, client: string, at: number, amount = 1): void {
    this.sql.run("INSERT INTO uses VALUES (?, ?, ?, ?)", kind, this.#hash(client), at, amount);
  }

  /** How much since then, and when the earliest of it was. */
  since(kind: string, client: string, time: number): { amount: number; first: number | null } {
    const query = "SELECT total(amount) AS amount, min(at) AS first FROM uses WHERE kind = ? AND client = ? AND at > ?";
    return this.sql.row(query, kind, this.#hash(client), time) ?? { amount: 0, first: null };
  }

  forgetBefore(time: number): void {
    this.sql.run("DELETE FROM uses WHERE at < ?", time);
  }

  #hash(client: string): string {
    return createHmac("sha256", this.#salt).update(client).digest("hex").slice(0, 32);
  }
}
