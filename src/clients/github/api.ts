import pLimit from "p-limit";
import type { Dispatcher } from "undici";
import type { z } from "zod";
import { codeOf, messageOf, RefusedError, RetryableError, SkillcorpusError } from "../../support/errors.js";
import { dispatcherFor, USER_AGENT, undici } from "../../support/http.js";
import type { RunOptions } from "../../support/progress.js";
import { withDeadline, withRetries } from "../../support/retry.js";
import { shorten } from "../../support/text.js";
import { tryParseJson } from "../../support/validate.js";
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
interface ApiRequest {
  url: string;
  /** A request with a body is a POST. */
  body?: object;
}

/** Access to the API: one request at a time for each quota, paced and retried. Without a token, only `anonymous` works. */
export class GithubApi {
  readonly pacer: Pacer;
  /** Shared with raw downloads. */
  readonly dispatcher: Dispatcher;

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
  }

  get hasToken(): boolean {
    return this.#token !== null;
  }

  /**
   * `read` gets every reply that is no limit, no server fault and no refused token.
   * It must check the body, and throw a `RetryableError` if that is malformed.
   */
  get<Result>(resource: Resource, path: string, read: (reply: Reply) => Result): Promise<Result> {
    return this.#request(resource, { url: this.endpoints.api + path }, read);
  }

  graphql<Result>(
    body: { query: string; variables?: object },
    read: (reply: Reply) => Result,
    attempts?: number,
  ): Promise<Result> {
    return this.#request("graphql", { url: this.endpoints.graphql, body }, read, attempts);
  }

  #request<Result>(
    resource: Resource,
    request: ApiRequest,
    read: (reply: Reply) => Result,
    attempts = this.options.attempts,
  ): Promise<Result> {
    const attempt = async (count: number): Promise<Result> =>
      read(this.#check(await this.#sendWithinLimits(resource, request, count), resource));
    return this.#lanes[resource](() => withRetries(attempt, { ...this.options, attempts }));
  }

  async #sendWithinLimits(resource: Resource, request: ApiRequest, attempt: number): Promise<Reply> {
    for (let limitsMet = 0; ; limitsMet++) {
      if (resource === "search" && ++this.#searches > (this.options.searchBudget ?? Number.POSITIVE_INFINITY))
        throw new RefusedError("the searches allowed for this check are used up");
      await this.pacer.turn(resource);
      const reply = await this.#send(request, resource === "anonymous" ? null : this.#token, attempt);
      this.#hasAnswered = true;
      const limit = limitIn(reply, limitsMet, Date.now());
      this.pacer.observe(resource, reply, limit);
      if (!limit) return reply;
      if (limitsMet + 1 >= this.options.attempts) throw new RateLimitedError(complaintIn(reply));
    }
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  async #send({ url, body }: ApiRequest, token: string | null, attempt: number): Promise<Reply> {
    const headers = {
      accept: "application/vnd.github+json",
      "user-agent": USER_AGENT,
      "x-github-api-version": "2022-11-28",
      ...(body && { "content-type": "application/json" }),
      ...(token && { authorization: `token ${token}` }),
    };
    const init = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, dispatcher: this.dispatcher };
    try {
      return await withDeadline(this.options.requestSeconds, this.options.signal, async (signal) => {
        const reply = await undici().fetch(url, { ...init, signal });
        const text = await reply.text();
        return { status: reply.status, headers: Object.fromEntries(reply.headers), data: tryParseJson(text) ?? text };
      });
    } catch (error) {
      const code = codeOf(error) ?? messageOf((error instanceof Error && error.cause) || error);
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
