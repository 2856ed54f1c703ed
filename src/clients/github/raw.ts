import pLimit from "p-limit";
import type { Dispatcher } from "undici";
import { messageOf, RetryableError } from "../../support/errors.js";
import { hasBlobId } from "../../support/hash.js";
import { USER_AGENT, undici } from "../../support/http.js";
import { withDeadline, withRetries } from "../../support/retry.js";
import { encodePath } from "../../support/text.js";
import type { GithubApi } from "./api.js";
import { isServerFault } from "./replies.js";
import type { Hit } from "./search.js";

/** The file's bytes; only its size if that is over the limit; null if the API must be asked instead. */
export type Download = Buffer | { oversize: number } | null;

export type RawPlace = Pick<Hit, "repository" | "commit" | "path" | "blob">;

const AT_ONCE = 16;
const ATTEMPTS = 3;
const FAILURES_BEFORE_REST = 8;
/** How long GitHub's staff say that a block lasts. */
const REST_SECONDS = 30 * 60;

/** Downloads from the raw host, without credentials. It spends no quota, but may refuse at any time. */
export class RawFiles {
  readonly #slots = pLimit(AT_ONCE);
  readonly #dispatcher: Dispatcher;
  #failuresInARow = 0;
  #restUntil = 0;

  constructor(
    private readonly api: GithubApi,
    private readonly maxBytes: number,
  ) {
    this.#dispatcher = api.dispatcher.compose(undici().interceptors.redirect({ maxRedirections: 3 }));
  }

  async download(hit: RawPlace): Promise<Download> {
    const { attempts, signal } = this.api.options;
    try {
      return await withRetries(() => this.#slots(() => this.#attempt(hit)), {
        attempts: Math.min(attempts, ATTEMPTS),
        signal,
      });
    } catch (error) {
      if (!(error instanceof RetryableError)) throw error;
      this.#noteFailure();
      return null;
    }
  }

  async #attempt(hit: RawPlace): Promise<Download> {
    if (Date.now() < this.#restUntil) return null;
    const { requestSeconds, signal } = this.api.options;
    try {
      return await withDeadline(requestSeconds, signal, (deadline) => this.#get(hit, deadline));
    } catch (error) {
      throw new RetryableError(messageOf(error));
    }
  }

  async #get({ repository, commit, path, blob }: RawPlace, signal: AbortSignal): Promise<Download> {
    const { origin, pathname } = new URL(`${this.api.endpoints.raw}/${repository}/${commit}/${encodePath(path)}`);
    const { statusCode, headers, body } = await this.#dispatcher.request({
      origin,
      path: pathname,
      method: "GET",
      headers: { "user-agent": USER_AGENT },
      signal,
    });
    if (statusCode !== 200) {
      await body.dump();
      if (isServerFault(statusCode)) throw new Error(`HTTP ${statusCode}`);
      if (statusCode !== 404) this.#noteFailure(Number(headers["retry-after"]));
      return null;
    }
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      if (size > this.maxBytes) return { oversize: Number(headers["content-length"] ?? size) };
      chunks.push(chunk);
    }
    const bytes = Buffer.concat(chunks);
    // A file at HEAD may well have changed since it was listed.
    if (!hasBlobId(bytes, blob) && commit === "HEAD") return null;
    if (!hasBlobId(bytes, blob)) throw new Error("the bytes do not match the blob id");
    this.#failuresInARow = 0;
    return bytes;
  }

  #noteFailure(retryAfter = 0): void {
    const seconds = retryAfter || (++this.#failuresInARow >= FAILURES_BEFORE_REST ? REST_SECONDS : 0);
    if (seconds === 0 || Date.now() < this.#restUntil) return;
    this.#restUntil = Date.now() + seconds * 1000;
    this.api.options.onProgress?.({
      type: "warning",
      message: "Raw downloads are being refused; going on without them.",
    });
  }
}
