import { statSync } from "node:fs";
import { join } from "node:path";
import type { Removals } from "../../format/removals/store.js";
import type { RepositoryIdentity } from "../../rules/identity.js";
import type { Dates } from "../../rules/provenance/dates.js";
import { holderBefore } from "../../rules/provenance/first-holder.js";
import type { RemovalPolicy } from "../../rules/removal/policy.js";
import { areDuplicates } from "../../rules/select/groups.js";
import type { Fingerprint } from "../../rules/skill/fingerprint.js";
import { LEVEL_POINTS } from "../../scan/scorecard/per-skill.js";
import type { Sql } from "../../support/sqlite/sql.js";
import { IMPORTED_REMOVALS, purgeService, serviceRemovals } from "../purge.js";
import type { BoardSkill, Check, Input, RankedSkill } from "../records.js";
import { Clones } from "./clones.js";
import { openService, servicePaths } from "./database.js";
import { Heads } from "./heads.js";
import { JobQueue } from "./jobs.js";
import { Skills } from "./skills.js";
import { UsageLog } from "./usage-log.js";

/** A service's folder: its database, and the removal requests beside it. */
export class SiteStore {
  readonly sql: Sql;
  readonly skills: Skills<BoardSkill, Check>;
  readonly jobs: JobQueue<Input>;
  readonly uses: UsageLog;
  readonly clones: Clones;
  readonly heads: Heads;
  #requests: { stamp: string; removals: Promise<Removals> } | undefined;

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
  removals(): Promise<Removals> {
    const stamp = ["removals.yaml", "removals.lock.json", IMPORTED_REMOVALS]
      .map((name) => statSync(join(this.dir, name), { throwIfNoEntry: false }))
      .map((stats) => `${stats?.mtimeMs} ${stats?.size}`)
      .join();
    if (this.#requests?.stamp !== stamp) this.#requests = { stamp, removals: this.#honour() };
    return this.#requests.removals;
  }

  /** The policy as it is now, knowing the ids of this repository. A request then holds under the repository's next name too. */
  async policyFor(...places: RepositoryIdentity[]): Promise<RemovalPolicy> {
    const removals = await this.removals();
    removals.learnIdentities(places);
    return removals.policy;
  }

  /** A copier's request does not reach the original. This ends its reach over a text whose holder is known to be earlier. */
  async releaseIfEarlier(
    { blob, fingerprint }: { blob: string; fingerprint: Fingerprint | null },
    dates: Dates,
  ): Promise<void> {
    const removals = await this.removals();
    const request = removals.policy.requestForText(blob, fingerprint);
    const isSameText = ([own, print]: [string, Fingerprint | null]): boolean =>
      own === blob || areDuplicates(print, fingerprint);
    const copied = [...(request?.entries ?? [])]
      .filter(isSameText)
      .filter(([own]) => holderBefore([{ dates: request?.dates.get(own) }], [{ dates }]));
    if (!request || copied.length === 0) return;
    for (const [own] of copied) removals.release(request.key, own, [blob]);
    await removals.save();
    this.#requests = undefined;
  }

  ranked(skill: BoardSkill): RankedSkill {
    const { repositoryId, ownerId, blob, minhash, stamp, dates, formerIds, ...shown } = skill;
    return { ...shown, ...this.skills.standingOf(skill, LEVEL_POINTS) };
  }

  async #honour(): Promise<Removals> {
    const removals = await serviceRemovals(this.sql, this.dir);
    if (removals.policy.dropsAnything) await purgeService(this.sql, this.dir, removals.policy);
    return removals;
  }
}
