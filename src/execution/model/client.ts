import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, type LanguageModel, type LanguageModelMiddleware, wrapLanguageModel } from "ai";
import { type Dispatcher, fetch } from "undici";
import { z } from "zod";
import { messageOf, RefusedError, RetryableError, SkillcorpusError } from "../../support/errors.js";
import { dispatcherFor } from "../../support/http.js";
import type { RunOptions } from "../../support/progress.js";
import { retryAfterSeconds, withDeadline, withRetries } from "../../support/retry.js";
import { shorten } from "../../support/text.js";
import { fileStore, ResultCache } from "../result-cache.js";
import type { TokenBudget } from "./budget.js";
import { KEY_VARIABLE, type ModelServer } from "./options.js";

/** What one job has used, and where its replies are kept until it is done. */
export interface JobUsage {
  tokens: number;
  calls: number;
  replies: string | undefined;
}

type Generate = NonNullable<LanguageModelMiddleware["wrapGenerate"]>;
type Reply = Awaited<ReturnType<Generate>>;

const ATTEMPTS = 6;
const REQUEST_SECONDS = 300;
const LONGEST_WAIT_SECONDS = 600;
const CHARACTERS_A_TOKEN = 4;

// The library would print its warnings to stdout, among our results.
Object.assign(globalThis, { AI_SDK_LOG_WARNINGS: false });

/** A model server that the user named. The key goes into requests, and is cut out of all that comes back. */
export class ModelClient {
  readonly #provider: (name: string) => Parameters<typeof wrapLanguageModel>[0]["model"];
  readonly #dispatcher: Dispatcher;
  readonly #host: string;
  readonly #replies = new ResultCache(fileStore(z.custom<Reply>()));
  #quietUntil = 0;

  constructor(
    { baseUrl, protocol, key }: ModelServer,
    private readonly tokenBudget: TokenBudget,
    private readonly options: RunOptions,
  ) {
    const { env = process.env } = options;
    this.#host = new URL(baseUrl).host;
    this.#dispatcher = dispatcherFor(env);
    const send = async (address: unknown, init: unknown): Promise<Response> => {
      const reply = await fetch(String(address), {
        ...(init as object),
        dispatcher: this.#dispatcher,
        redirect: "manual",
      });
      const text = await reply.text();
      const headers = [...reply.headers].filter(([name]) => /^(?:content-type|retry-after)/.test(name));
      // Local servers take any word for a key, and that word may well occur in an answer.
      return new Response((key && key.length >= 8 ? text.replaceAll(key, "[key]") : text) || null, {
        status: reply.status,
        headers,
      });
    };
    const settings = { baseURL: baseUrl, fetch: send };
    // Without a key of ours, the Anthropic provider would take one from the environment.
    this.#provider =
      protocol === "anthropic"
        ? createAnthropic({ ...settings, apiKey: key || "none" })
        : createOpenAICompatible({ ...settings, name: "endpoint", apiKey: key, supportsStructuredOutputs: true });
  }

  model(name: string, jobUsage: JobUsage): LanguageModel {
    const inner = this.#provider(name);
    const wrapGenerate: Generate = async ({ params: { abortSignal, headers, ...params } }) => {
      const ask = async (): Promise<Reply> => {
        const generate = (signal: AbortSignal): PromiseLike<Reply> =>
          inner.doGenerate({ ...params, headers, abortSignal: signal });
        const { content, finishReason, usage } = await this.#call(generate, abortSignal);
        return { content, finishReason, usage, warnings: [] };
      };
      const { value: reply, isReused } = jobUsage.replies
        ? await this.#replies.obtain(join(jobUsage.replies, "reply"), [name, params], ask)
        : { value: await ask(), isReused: false };
      const stated = (reply.usage.inputTokens.total ?? 0) + (reply.usage.outputTokens.total ?? 0);
      const tokens = stated || Math.ceil(JSON.stringify([params.prompt, reply.content]).length / CHARACTERS_A_TOKEN);
      jobUsage.tokens += tokens;
      jobUsage.calls++;
      if (!isReused) this.tokenBudget.add({ tokens, calls: 1 });
      return reply;
    };
    return wrapLanguageModel({ model: inner, middleware: { specificationVersion: "v3", wrapGenerate } });
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  #call(generate: (signal: AbortSignal) => PromiseLike<Reply>, signal: AbortSignal | undefined): Promise<Reply> {
    const attempt = async (count: number): Promise<Reply> => {
      while (this.#quietUntil > Date.now()) await sleep(this.#quietUntil - Date.now(), undefined, { signal });
      this.tokenBudget.check();
      try {
        return await withDeadline(REQUEST_SECONDS, signal, async (deadline) => generate(deadline));
      } catch (error) {
        signal?.throwIfAborted();
        throw this.#classify(error, count);
      }
    };
    return withRetries(attempt, { attempts: ATTEMPTS, signal });
  }

  #classify(error: unknown, attempt: number): Error {
    const { statusCode: status, responseHeaders = {} } = APICallError.isInstance(error)
      ? error
      : { statusCode: undefined };
    const said = `The model at ${this.#host} ${status ? `answered ${status}` : "did not answer"} (${shorten(messageOf(error), 200)}).`;
    const after = responseHeaders["retry-after"];
    if (status === 429 || after) {
      const seconds = retryAfterSeconds(after) ?? 2 ** attempt;
      if (seconds > LONGEST_WAIT_SECONDS) return new SkillcorpusError(`${said} Run the same command later to go on.`);
      // All trials wait together, since they share the limit.
      this.#quietUntil = Math.max(this.#quietUntil, Date.now() + seconds * 1000);
      this.options.onProgress?.({ type: "wait", reason: "the model's rate limit", until: new Date(this.#quietUntil) });
    }
    if (!status || status >= 500 || [408, 409, 429].includes(status))
      return new RetryableError(`${said} Run the same command to go on.`);
    // Such as a prompt that is too long: it concerns this call alone.
    if ([400, 413, 422].includes(status)) return new RefusedError(said);
    return new SkillcorpusError(`${said} Check --model, --base-url, --protocol and the key in ${KEY_VARIABLE}.`);
  }
}
