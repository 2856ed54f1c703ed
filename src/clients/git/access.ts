import pLimit from "p-limit";
import { RetryableError } from "../../support/errors.js";
import { waitUntil } from "../../support/pause.js";
import { withRetries } from "../../support/retry.js";
import {
  type Credential,
  GitDamageError,
  GitDeniedError,
  GitLimitError,
  type GitOptions,
  GitRefusedError,
} from "./run.js";

export type Visibility = "public" | "private" | "gone" | "unknown";

/** The one server that has an API, and to which a token may go. */
export interface Forge {
  server: string;
  token: () => Promise<string | null>;
  visibility: (url: string) => Promise<Visibility>;
}

/** A repository on a server, with what is known or has been learnt about reading it. */
export interface Remote {
  url: string;
  /** Its owner's access policy turns every token away. */
  refusesTokens?: boolean | undefined;
  /** Asks by the repository's number, which is surer than the forge's answer by name. */
  visibility?: (() => Promise<Visibility>) | undefined;
}

export type RemoteCall = (url: string, credential: Credential | undefined) => Promise<Buffer>;

const TIMEOUT_ATTEMPTS = 2;
/** For a refusal that nothing can explain. It is most often a deleted repository, which no wait brings back. */
const UNEXPLAINED_ATTEMPTS = 3;
const REFS = "/info/refs?service=git-upload-pack";

/**
 * How one run reaches servers by git: anonymously until it is throttled, then with the token if there is one, or else
 * by waiting. Only a repository that is known to be gone or private gives a `GitRefusedError`.
 */
export class GitAccess {
  readonly #throttles = new Map<string, Throttle>();
  #credential: Credential | undefined;
  #hasLookedForToken: Promise<void> | undefined;

  constructor(
    readonly options: GitOptions,
    private readonly forge: Forge,
  ) {}

  async call(remote: Remote, call: RemoteCall, attempts = this.options.attempts): Promise<Buffer> {
    let [timeouts, unexplained] = [0, 0];
    const attempt = async (number: number): Promise<Buffer | Error> => {
      try {
        return await this.#throughThrottling(remote, call);
      } catch (error) {
        if (error instanceof GitDamageError) return error;
        if (error instanceof UnexplainedError && ++unexplained >= UNEXPLAINED_ATTEMPTS) return error;
        const mayPass = error instanceof GitLimitError && ++timeouts < TIMEOUT_ATTEMPTS && number < attempts;
        throw mayPass ? new RetryableError(error.message) : error;
      }
    };
    const outcome = await withRetries(attempt, { attempts, signal: this.options.signal });
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  async #throughThrottling(remote: Remote, call: RemoteCall): Promise<Buffer> {
    const throttle = this.#throttleOf(remote);
    for (;;) {
      const credential = this.#credentialFor(remote);
      try {
        if (credential) return await this.#withToken(remote, call, credential);
        return await throttle.pass(() => call(remote.url, undefined));
      } catch (error) {
        if (!(error instanceof GitDeniedError)) throw error;
        if (credential) await this.#learnFromDenial(remote, error);
        else await this.#meetDenial(remote, error, throttle);
      }
    }
  }

  /** A token can read private code, so nothing read with it counts until the repository is seen to be public. */
  async #withToken(remote: Remote, call: RemoteCall, credential: Credential): Promise<Buffer> {
    const output = await call(remote.url, credential);
    if (await this.#publicAddressOf(remote)) return output;
    const visibility = await this.#visibilityOf(remote);
    if (visibility === "public") return output;
    if (visibility === "unknown") throw new RetryableError("it could not be confirmed to be public");
    throw new GitRefusedError("repository");
  }

  /** Afterwards the call can be made again: at the repository's new address, or without the token. */
  async #learnFromDenial(remote: Remote, { sign }: GitDeniedError): Promise<void> {
    const moved = sign === "redirect" ? await this.#publicAddressOf(remote) : null;
    if (moved && moved !== remote.url) remote.url = moved;
    else remote.refusesTokens = true;
  }

  /** Returns if the denial is throttling, for which the token or a wait is the cure. */
  async #meetDenial(remote: Remote, denial: GitDeniedError, throttle: Throttle): Promise<void> {
    const isThrottled = denial.sign === "throttled" || (await this.#publicAddressOf(remote)) !== null;
    if (!isThrottled) {
      const visibility = await this.#visibilityOf(remote);
      if (visibility === "unknown" && denial.sign !== "absent") throw new UnexplainedError(denial.message);
      if (visibility !== "public") throw new GitRefusedError("repository");
    }
    if (this.#isOnForge(remote)) {
      this.#hasLookedForToken ??= this.#takeUpToken();
      await this.#hasLookedForToken;
    }
    if (this.#credentialFor(remote)) return;
    if (!isThrottled) throw new RetryableError(`${denial.message}, though the API says that the repository is public`);
    if (throttle.isHopeless) throw new UnexplainedError(denial.message);
    throttle.begin();
  }

  async #takeUpToken(): Promise<void> {
    const token = await this.forge.token();
    if (token) this.#credential = { server: this.forge.server, token };
    const cure = token ? "going on with your token" : "waiting. With GH_TOKEN set it would go on at once";
    this.options.onProgress?.({ type: "warning", message: `Anonymous git is being throttled; ${cure}.` });
  }

  /** A server that throttles fetches still greets anyone who asks about a public repository. Null if it does not. */
  async #publicAddressOf({ url }: Remote): Promise<string | null> {
    if (!/^https?:/.test(url)) return null;
    const { askOnce } = await import("../../support/http.js");
    const answer = await askOnce(url + REFS, { "git-protocol": "version=2" }, this.options);
    const isGreeting = answer?.status === 200 && /^[0-9a-f]{4}(?:# service|version 2)/.test(answer.text);
    return isGreeting ? answer.url.replace(REFS, "") : null;
  }

  async #visibilityOf(remote: Remote): Promise<Visibility> {
    if (remote.visibility) return remote.visibility();
    return this.#isOnForge(remote) ? this.forge.visibility(remote.url) : "unknown";
  }

  #credentialFor(remote: Remote): Credential | undefined {
    return this.#isOnForge(remote) && !remote.refusesTokens ? this.#credential : undefined;
  }

  #isOnForge({ url }: Remote): boolean {
    return url.startsWith(`${this.forge.server}/`);
  }

  #throttleOf({ url }: Remote): Throttle {
    const { host } = new URL(url);
    const throttle = this.#throttles.get(host) ?? new Throttle(this.options);
    this.#throttles.set(host, throttle);
    return throttle;
  }
}

class UnexplainedError extends RetryableError {}

const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;

/** Makes all calls to a server that is throttling wait together, while one at a time finds out whether it still is. */
class Throttle {
  readonly #oneAtATime = pLimit(1);
  /** Set while the server is throttling. */
  #throttling: { since: number; pauses: number } | null = null;

  constructor(private readonly options: GitOptions) {}

  /** After this long, calls are still tried once each, but no longer waited for. */
  get isHopeless(): boolean {
    return this.#throttling !== null && this.#throttling.pauses >= 2 * this.options.attempts;
  }

  begin(): void {
    this.#throttling ??= { since: Date.now(), pauses: 0 };
  }

  async pass<Result>(call: () => Promise<Result>): Promise<Result> {
    const probed = this.#throttling && (await this.#oneAtATime(() => this.#probe(call)));
    return probed ? probed.result : call();
  }

  /** Waits, and then tries the call. Returns null if an earlier call has shown that the throttling is over. */
  async #probe<Result>(call: () => Promise<Result>): Promise<{ result: Result } | null> {
    if (!this.#throttling) return null;
    if (!this.isHopeless) {
      // The server names no time, so each pause is half of what has been waited so far.
      const pause = Math.min(Math.max((Date.now() - this.#throttling.since) / 2, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
      this.#throttling.pauses++;
      await waitUntil(Date.now() + pause, "the server's limit on git", this.options);
    }
    const result = await call();
    this.#throttling = null;
    return { result };
  }
}
