import { Octokit } from "@octokit/rest";
import pLimit from "p-limit";
import { type Dispatcher, EnvHttpProxyAgent, fetch, type RequestInit } from "undici";
import { z } from "zod";
import { codeOf, messageOf, RetryableError, SkillcorpusError } from "../support/errors.js";
import { TOOL } from "../support/package-files.js";
import type { RunOptions } from "../support/progress.js";
import { withDeadline, withRetries } from "../support/retry.js";
import { shorten } from "../support/text.js";
import type { Endpoints } from "./endpoints.js";
import { Pacer, type Resource } from "./pacer.js";
import { complaintIn, isServerFault, limitIn, type Reply } from "./replies.js";

export interface ApiOptions extends RunOptions {
  attempts: number;
  requestSeconds: number;
}

export const USER_AGENT = `${TOOL.name}/${TOOL.version}`;
const UNREACHABLE =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:NET|HOST)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL|bad port/;
const UNREACHABLE_ATTEMPTS = 3;
const SILENT = { debug() {}, info() {}, warn() {}, error() {} };
const failedReply = z.object({
  response: z.object({ status: z.number(), headers: z.record(z.string(), z.string()), data: z.unknown() }),
});

/** One token's access to the API: one request at a time for each quota, paced and retried. */
export class GithubApi {
  readonly pacer: Pacer;
  /** Shared with raw downloads. It honours the proxy variables, which Node's own fetch ignores. */
  readonly dispatcher: Dispatcher;
  readonly #octokit: Octokit;
  readonly #lanes = { search: pLimit(1), graphql: pLimit(1), core: pLimit(1) };
  #hasAnswered = false;

  constructor(
    readonly endpoints: Endpoints,
    token: string,
    readonly options: ApiOptions,
  ) {
    const { env = process.env } = options;
    this.pacer = new Pacer(options);
    this.dispatcher = new EnvHttpProxyAgent({
      httpProxy: env.http_proxy ?? env.HTTP_PROXY,
      httpsProxy: env.https_proxy ?? env.HTTPS_PROXY,
      noProxy: env.no_proxy ?? env.NO_PROXY,
    });
    const send = (url: string, init: RequestInit): unknown => fetch(url, { ...init, dispatcher: this.dispatcher });
    this.#octokit = new Octokit({
      auth: token,
      baseUrl: endpoints.api,
      userAgent: USER_AGENT,
      log: SILENT,
      request: { fetch: send, log: SILENT },
    });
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
          await this.pacer.turn(resource);
          const reply = await this.#send(route, parameters, attempt);
          this.#hasAnswered = true;
          const limit = limitIn(reply, limits, Date.now());
          this.pacer.observe(resource, reply, limit);
          if (!limit) return read(this.#check(reply));
          if (limits + 1 >= this.options.attempts) throw new RateLimitedError(complaintIn(reply));
        }
      }, this.options),
    );
  }

  close(): Promise<void> {
    return this.dispatcher.destroy();
  }

  async #send(route: string, parameters: Record<string, unknown>, attempt: number): Promise<Reply> {
    try {
      return await withDeadline(this.options.requestSeconds, this.options.signal, (signal) =>
        this.#octokit.request(route, {
          ...parameters,
          headers: { "x-github-api-version": "2022-11-28" },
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

  #check(reply: Reply): Reply {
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
  if (!parsed.success)
    throw new RetryableError(shorten(complaintIn(reply), 160) || "the reply was cut short or malformed");
  return parsed.data;
}

function describe(reply: Reply): string {
  return `HTTP ${reply.status} ${shorten(complaintIn(reply), 160)}`.trim();
}
