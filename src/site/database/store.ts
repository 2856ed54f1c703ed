import { statSync } from "node:fs";
import { join } from "node:path";
import { Removals } from "../../format/removals/removals.js";
import { identityOf } from "../../rules/identity.js";
import type { SkillRef } from "../../rules/target.js";
import type { Sql } from "../../support/sqlite/sql.js";
import { purgeService, repositoriesOf } from "../purge.js";
import type { BoardSkill, Check, Input, RankedSkill } from "../records.js";
import { Clones } from "./clones.js";
import { openService, servicePaths } from "./database.js";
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
  #requests: { stamp: string; removals: Promise<Removals> } | undefined;

  constructor(
    readonly dir: string,
    readonly now: () => number = Date.now,
  ) {
    this.sql = openService(dir);
    this.skills = new Skills(this.sql);
    this.jobs = new JobQueue(this.sql, now);
    this.uses = new UsageLog(this.sql);
    this.clones = new Clones(this.sql, servicePaths(dir).repositories);
  }

  /** The requests as they are now. When the file has changed, by `remove` or by hand, they are honoured first. */
  removals(): Promise<Removals> {
    const stats = statSync(join(this.dir, "removals.yaml"), { throwIfNoEntry: false });
    const stamp = `${stats?.mtimeMs} ${stats?.size}`;
    if (this.#requests?.stamp !== stamp) this.#requests = { stamp, removals: this.#honour() };
    return this.#requests.removals;
  }

  /** The test for whether a request drops a skill or a whole repository. */
  async dropped(): Promise<(place: SkillRef) => boolean> {
    const removals = await this.removals();
    return (place) => {
      removals.learn(identityOf(place));
      return removals.covering(place)?.as === "drop";
    };
  }

  ranked(skill: BoardSkill): RankedSkill {
    const { repositoryId, ownerId, ...shown } = skill;
    return { ...shown, rank: this.skills.rankOf(skill.quality) };
  }

  async #honour(): Promise<Removals> {
    const removals = await Removals.load(this.dir, () => repositoriesOf(this.sql, this.dir));
    if (removals.dropsAnything) await purgeService(this.sql, this.dir, removals);
    return removals;
  }
}
