import type { Dispatcher } from "undici";
import { messageOf, RetryableError, SkillcorpusError } from "../../support/errors.js";
import { dispatcherFor, undici } from "../../support/http.js";
import { Pause } from "../../support/pause.js";
import type { RunOptions } from "../../support/progress.js";
import { retryAfterSeconds, withDeadline, withRetries } from "../../support/retry.js";
import { shorten } from "../../support/text.js";
import type { TokenBudget } from "./budget.js";
import { Dialect } from "./dialect.js";
import { errorFor, type Failure, failureIn } from "./failures.js";
import type { ModelServer } from "./options.js";

export interface ServerReply {
  text: string;
  contentType: string;
}

const ATTEMPTS = 6;
const REQUEST_SECONDS = 300;
const LONGEST_WAIT_SECONDS = 600;
const OVERLOADED = [429, 503, 529];

/** Every request to a model server goes through here. The key goes into it, and is cut out of all that comes back. */
export class Transport {
  readonly #dispatcher: Dispatcher;
  readonly #dialect = new Dialect();
  readonly #host: string;
  readonly #pause: Pause;

  constructor(
    readonly server: ModelServer,
    readonly budget: TokenBudget,
    options: RunOptions,
  ) {
    this.#pause = new Pause("the model's server", options);
    this.#host = new URL(server.baseUrl).host;
    this.#dispatcher = dispatcherFor(options.env ?? process.env);
  }

  /** Gives a real answer, or throws what `errorFor` makes of the failure. `path` follows the server's address. */
  post(
    path: string,
    body: Record<string, unknown>,
    headers: Record<string, string>,
    signal: AbortSignal | undefined,
  ): Promise<ServerReply> {
    const attempt = async (count: number): Promise<ServerReply> => {
      await this.#pause.wait(signal);
      this.budget.check();
      const isChat = path === "/chat/completions";
      const sent = isChat ? this.#dialect.adjust(body) : body;
      const { status, retryAfter, ...reply } = await this.#send(path, sent, headers, signal);
      const failure = failureIn(status, reply.text);
      if (!failure) return reply;
      if (isChat && [400, 422].includes(status) && this.#dialect.learn(failure.message, sent)) return attempt(count);
      const error = errorFor(this.#host, failure);
      if (error instanceof RetryableError && count < ATTEMPTS) this.#backOff(failure, retryAfter, count);
      throw error;
    };
    return withRetries(attempt, { attempts: ATTEMPTS, signal });
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  async #send(
    path: string,
    body: unknown,
    given: Record<string, string>,
    signal: AbortSignal | undefined,
  ): Promise<ServerReply & { status: number; retryAfter: string | undefined }> {
    const { baseUrl, apiVersion, key } = this.server;
    const address = baseUrl + path + (apiVersion ? `?api-version=${encodeURIComponent(apiVersion)}` : "");
    const harmless = Object.entries(given).filter(([name]) => /^anthropic-(?:version|beta)$/.test(name));
    const headers = { ...Object.fromEntries(harmless), "content-type": "application/json", ...this.#credentials() };
    try {
      return await withDeadline(REQUEST_SECONDS, signal, async (deadline) => {
        const init = { method: "POST", headers, body: JSON.stringify(body), signal: deadline };
        const reply = await undici().fetch(address, { ...init, dispatcher: this.#dispatcher, redirect: "manual" });
        const text = await reply.text();
        return {
          status: reply.status,
          retryAfter: reply.headers.get("retry-after") ?? undefined,
          contentType: reply.headers.get("content-type") ?? "application/json",
          // Local servers take any word for a key, and that word may well occur in an answer.
          text: key && key.length >= 8 ? text.replaceAll(key, "[key]") : text,
        };
      });
    } catch (error) {
      signal?.throwIfAborted();
      throw errorFor(this.#host, { status: undefined, message: messageOf((error as Error).cause ?? error) });
    }
  }

  #credentials(): Record<string, string> {
    const { key, protocol, apiVersion } = this.server;
    if (!key) return {};
    if (protocol === "anthropic") return { "x-api-key": key };
    if (protocol === "google") return { "x-goog-api-key": key };
    return apiVersion ? { "api-key": key } : { authorization: `Bearer ${key}` };
  }

  /** All trials wait together, since they share the server. */
  #backOff({ status = 0, message }: Failure, retryAfter: string | undefined, attempt: number): void {
    if (!OVERLOADED.includes(status) && !retryAfter) return;
    const seconds = retryAfterSeconds(retryAfter) ?? 2 ** attempt;
    if (seconds > LONGEST_WAIT_SECONDS)
      throw new SkillcorpusError(
        `The model at ${this.#host} answered ${status} (${shorten(message, 200)}). Run the same command later to go on.`,
      );
    this.#pause.extendTo(Date.now() + seconds * 1000);
  }
}
