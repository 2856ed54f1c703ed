import { Octokit } from "@octokit/rest";
import pLimit from "p-limit";
import { type Dispatcher, fetch, type RequestInit } from "undici";
import { z } from "zod";
import { codeOf, messageOf, RefusedError, RetryableError, SkillcorpusError } from "../../support/errors.js";
import { dispatcherFor, USER_AGENT } from "../../support/http.js";
import type { RunOptions } from "../../support/progress.js";
import { withDeadline, withRetries } from "../../support/retry.js";
import { shorten } from "../../support/text.js";
import type { Endpoints } from "./endpoints.js";
import { Pacer, type Resource } from "./pacer.js";
import { complaintIn, isPolicyRefusal, isServerFault, limitIn, type Reply } from "./replies.js";

export interface ApiOptions extends RunOptions {
  attempts: number;
  requestSeconds: number;
  /** The most search requests to send, retries included. */
  searchBudget?: number | undefined;
}

const UNREACHABLE =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL|bad port/;
const UNREACHABLE_ATTEMPTS = 3;
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };
const failedReply = z.object({
  response: z.object({ status: z.number(), headers: z.record(z.string(), z.string()), data: z.unknown() }),
});

/** Access to the API: one request at a time for each quota, paced and retried. Without a token, only `anonymous` works. */
export class GithubApi {
  readonly pacer: Pacer;
  /** Shared with raw downloads. */
  readonly dispatcher: Dispatcher;
  readonly #octokit: Octokit;
  readonly #token: string | null;
  readonly #lanes = { search: pLimit(1), graphql: pLimit(1), core: pLimit(1), anonymous: pLimit(1) };
  #searches = 0;
  #hasAnswered = false;

  constructor(
    readonly endpoints: Endpoints,
    token: string | null,
    readonly options: ApiOptions,
  ) {
    const { env = process.env } = options;
    this.pacer = new Pacer(options);
    this.dispatcher = dispatcherFor(env);
    this.#token = token;
    const send = (url: string, init: RequestInit): unknown => fetch(url, { ...init, dispatcher: this.dispatcher });
    this.#octokit = new Octokit({
      baseUrl: endpoints.api,
      userAgent: USER_AGENT,
      log: SILENT,
      request: { fetch: send, log: SILENT },
    });
  }

  get hasToken(): boolean {
    return this.#token !== null;
  }

  /**
   * `read` gets every reply that is no limit, no server fault and no refused token.
   * A reply cut short arrives as an empty 200, so it must check the body, and throw a `RetryableError` if that is wrong.
   */
  request<Result>(
    resource: Resource,
    route: string,
    parameters: Record<string, unknown>,
    read: (reply: Reply) => Result,
  ): Promise<Result> {
    return this.#lanes[resource](() =>
      withRetries(async (attempt) => {
        for (let limits = 0; ; limits++) {
          if (resource === "search" && ++this.#searches > (this.options.searchBudget ?? Number.POSITIVE_INFINITY))
            throw new RefusedError("the searches allowed for this check are used up");
          await this.pacer.turn(resource);
          const reply = await this.#send(route, parameters, resource === "anonymous" ? null : this.#token, attempt);
          this.#hasAnswered = true;
          const limit = limitIn(reply, limits, Date.now());
          this.pacer.observe(resource, reply, limit);
          if (!limit) return read(this.#check(reply, resource));
          if (limits + 1 >= this.options.attempts) throw new RateLimitedError(complaintIn(reply));
        }
      }, this.options),
    );
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  async #send(
    route: string,
    parameters: Record<string, unknown>,
    token: string | null,
    attempt: number,
  ): Promise<Reply> {
    try {
      return await withDeadline(this.options.requestSeconds, this.options.signal, (signal) =>
        this.#octokit.request(route, {
          ...parameters,
          headers: { "x-github-api-version": "2022-11-28", ...(token && { authorization: `token ${token}` }) },
          request: { signal },
        }),
      );
    } catch (error) {
      const reply = failedReply.safeParse(error).data?.response;
      if (reply) return reply;
      const code = codeOf(error) ?? messageOf(error);
      const isHopeless =
        attempt >= this.options.attempts || (attempt >= UNREACHABLE_ATTEMPTS && UNREACHABLE.test(code));
      if (!this.#hasAnswered && isHopeless) {
        throw new SkillcorpusError(
          `Cannot reach ${this.endpoints.api} (${code}). Check your network, HTTPS_PROXY and GITHUB_API_URL.`,
        );
      }
      throw new RetryableError(messageOf(error));
    }
  }

  #check(reply: Reply, resource: Resource): Reply {
    if (reply.status === 401 && resource === "anonymous")
      throw new RefusedError("the server answers nobody without a token");
    if (reply.status === 401) {
      throw new SkillcorpusError(
        `${this.endpoints.api} refused the token. Set GH_TOKEN to a valid one, or run \`gh auth login\`.`,
      );
    }
    if (isServerFault(reply.status)) throw new RetryableError(describe(reply));
    return reply;
  }
}

/** Ends the crawl outright: to keep asking a server that keeps saying no risks a ban. */
class RateLimitedError extends SkillcorpusError {
  constructor(said: string) {
    super(`GitHub keeps limiting this token (${shorten(said, 120)}). The state is kept: run the same command later.`);
  }
}

/** The body of a 200 reply, in the shape expected. A refusal is never read as an empty result. */
export function bodyOf<Schema extends z.ZodType>(reply: Reply, schema: Schema): z.output<Schema> {
  if (reply.status !== 200) {
    throw new SkillcorpusError(
      `GitHub refused a request (${describe(reply)}). Check GITHUB_API_URL, the token's access and the phrases.`,
    );
  }
  const parsed = schema.safeParse(reply.data);
  if (parsed.success) return parsed.data;
  const said = complaintIn(reply);
  if (isPolicyRefusal(said)) {
    throw new SkillcorpusError(
      `GitHub will not answer this token, and asking again cannot help (${shorten(said, 600)}). Use another token, and report this with the output of \`skillcorpus doctor\`.`,
    );
  }
  throw new RetryableError(shorten(said, 160) || "the reply was cut short or malformed");
}

export function describe(reply: Reply): string {
  return `HTTP ${reply.status} ${shorten(complaintIn(reply), 160)}`.trim();
}
