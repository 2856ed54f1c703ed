import type { Endpoints } from "../clients/github/endpoints.js";
import { unique } from "../support/collections.js";
import { duration } from "../support/text.js";
import { parseAddress } from "./address.js";
import type { StoredJob } from "./database/jobs.js";
import type { SiteStore } from "./database/store.js";
import { HttpError, removed } from "./http-error.js";
import { HOUR_MS, type ServiceLimits } from "./options.js";
import type { BoardSkill, CheckInput, Input, LookupInput, LookupResult } from "./records.js";

const FULL_QUEUE_SECONDS = 60;

/** Takes visitors' requests or refuses them, for the API and the pages alike. */
export class Submissions {
  constructor(
    private readonly store: SiteStore,
    private readonly limits: ServiceLimits,
    readonly endpoints: Endpoints,
  ) {}

  async lookUp(url: string, client: string): Promise<string> {
    const { repository, tree } = parseAddress(url, this.endpoints);
    const place = { host: this.endpoints.host, repository, repositoryId: null, ownerId: null };
    const [id = ""] = await this.#accept([{ kind: "lookup", place, tree }], ["lookup"], client);
    return id;
  }

  submit(lookup: string, paths: string[], category: string | undefined, client: string): Promise<string[]> {
    const job = this.job(lookup);
    if (job.input.kind !== "lookup" || job.status !== "completed") {
      const isWaiting = job.input.kind === "lookup" && ["queued", "running"].includes(job.status);
      throw new HttpError(
        409,
        "lookup_not_completed",
        "That is no completed look-up, so there is no commit to check.",
        isWaiting ? 2 : undefined,
      );
    }
    const { skillsPerSubmission: most } = this.limits;
    if (paths.length === 0 || unique(paths).length > most)
      throw new HttpError(
        400,
        paths.length === 0 ? "no_skills" : "too_many_skills",
        `Choose at least one skill, and at most ${most}.`,
      );
    return this.#accept(
      unique(paths).map((path) => checkOf(job.result as LookupResult, path, category)),
      ["submission"],
      client,
    );
  }

  /** Looks a skill's repository up again, and then checks the skill at the new commit. */
  async recheck(id: string, client: string): Promise<string> {
    const skill = this.skill(id);
    if (!this.canRecheck(skill)) throw new HttpError(400, "other_host", `This site reads only ${this.endpoints.host}.`);
    const { host, repository, repositoryId, ownerId, path } = skill;
    const input: LookupInput = {
      kind: "lookup",
      place: { host, repository, repositoryId, ownerId, id: skill.id, path },
      tree: null,
      recheck: skill.id,
    };
    const [job = ""] = await this.#accept([input], ["lookup", "submission"], client);
    return job;
  }

  canRecheck({ host }: Pick<BoardSkill, "host">): boolean {
    return host === this.endpoints.host;
  }

  job(id: string): StoredJob<Input> & { position?: number } {
    const job = this.store.jobs.get(id);
    if (!job) throw new HttpError(404, "not_found", "There is no such job. Jobs are kept for a day.");
    return job.status === "queued" ? { ...job, position: this.store.jobs.positionOf(id) } : job;
  }

  skill(id: string): BoardSkill {
    const skill = this.store.skills.follow(id);
    if (!skill)
      throw new HttpError(
        404,
        "not_found",
        "There is no such skill on the board. It may have been deleted, made private or removed.",
      );
    return skill;
  }

  async #accept(inputs: Input[], kinds: ("lookup" | "submission")[], client: string): Promise<string[]> {
    const { store, limits } = this;
    const places = inputs.map(({ place }) => place);
    const rulings = await store.rulingsFor(...places);
    if (places.some((place) => rulings.drops(place))) throw removed();
    return store.sql.transaction(() => {
      const now = store.now();
      for (const kind of kinds) {
        const [most, name] =
          kind === "lookup" ? [limits.lookupsPerHour, "look-ups"] : [limits.submissionsPerHour, "submissions"];
        const { amount, first } = store.uses.since(kind, client, now - HOUR_MS);
        const seconds = Math.ceil(((first ?? now) + HOUR_MS - now) / 1000);
        if (amount >= most)
          throw new HttpError(
            429,
            "rate_limited",
            `You have made ${most} ${name} in an hour. Try again in ${duration(seconds)}.`,
            seconds,
          );
        store.uses.add(kind, client, now);
      }
      const ids = inputs.map((input) => store.jobs.add(input));
      if (store.jobs.active().length > limits.queuedJobs)
        throw new HttpError(
          503,
          "queue_full",
          `The queue holds ${limits.queuedJobs} jobs at most, and is full. Try again in a minute.`,
          FULL_QUEUE_SECONDS,
        );
      return ids;
    });
  }
}

function checkOf(
  { place, commit, ref, skills }: LookupResult,
  path: string,
  category: string | null | undefined,
): CheckInput {
  const skill = skills.find((each) => each.path === path);
  if (!skill)
    throw new HttpError(400, "unknown_path", `The look-up found no skill at "${path}". Use a path that it lists.`);
  return { kind: "check", place: { ...place, id: skill.id, path }, commit, category: category || null, ref };
}
