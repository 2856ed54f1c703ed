import { BLOB_BATCH, fetchBlob, fetchBlobTexts } from "../../../clients/github/blobs.js";
import type { CurrentRulings } from "../../../rules/rulings/rulings.js";
import { skillRef } from "../../../rules/target.js";
import { RetryableError } from "../../../support/errors.js";
import type { StoredHit } from "../../database/state/searches.js";
import type { Missing } from "../../missing.js";
import type { Host } from "../host.js";
import type { Texts } from "../source.js";

export interface DownloadDeps {
  host: Host;
  texts: Texts;
  current: CurrentRulings;
  missing: Missing;
}

/** Gets and measures each blob once, however many repositories hold it: raw if possible, else through the API. */
export class Downloads {
  /** Retries ran out on these blobs. */
  readonly unavailable = new Set<string>();
  readonly #inHand = new Set<string>();

  readonly #refused: string[] = [];
  #downloaded = 0;

  constructor(
    private readonly deps: DownloadDeps,
    private readonly holdersOf: (blob: string) => StoredHit[],
  ) {}

  get downloaded(): number {
    return this.#downloaded;
  }

  async add(hit: StoredHit): Promise<void> {
    if (this.#inHand.has(hit.blob) || !this.#mayRead(hit)) return;
    this.#inHand.add(hit.blob);
    await this.#obtain(hit);
    if (this.#refused.length >= BLOB_BATCH) await this.#askApi();
  }

  async finish(): Promise<void> {
    while (this.#refused.length > 0) await this.#askApi();
  }

  #mayRead(hit: StoredHit): boolean {
    const { current, host } = this.deps;
    const now = host.current(hit);
    if (now.state === "gone" || now.state === "private") return false;
    const { rulings } = current;
    return !rulings.dropsAnything || ![hit, now].some((identity) => rulings.drops(skillRef(identity, hit.path)));
  }

  async #obtain(hit: StoredHit): Promise<void> {
    const { texts, host } = this.deps;
    const lacking = await texts.lacking([hit.blob]);
    if (lacking.length > 0) {
      const download = await host.raw.download(hit);
      if (!download) {
        this.#refused.push(hit.blob);
        return;
      }
      if ("oversize" in download) texts.addOversize(hit.blob, download.oversize);
      else await this.#keep(hit.blob, download);
    }
    this.#inHand.delete(hit.blob);
  }

  async #askApi(): Promise<void> {
    const { host, missing } = this.deps;
    const blobs = this.#refused.splice(0, BLOB_BATCH);
    const found = blobs.map(this.holdersOf);
    // The token can read private code, so only a repository that is public now is asked.
    for (const hit of found.flat()) host.want(hit);
    await host.send();
    const holders = found.map((hits) => hits.filter((hit) => host.factsOf(hit) && this.#mayRead(hit)));
    const firsts = holders.flatMap((hits) => hits.find((hit) => !host.current(hit).refusesTokens) ?? []);
    const texts = firsts.length === 0 ? null : await fetchBlobTexts(host.api, firsts).catch(unlessPassing);
    for (const hits of holders) {
      const [first] = hits;
      if (!first) continue;
      const bytes = texts?.get(first.blob) ?? (await missing.attempt(first, () => this.#fromAny(hits)));
      if (bytes === undefined) this.unavailable.add(first.blob);
      else if (bytes !== "gone") await this.#keep(first.blob, bytes);
    }
    for (const blob of blobs) if (!this.unavailable.has(blob)) this.#inHand.delete(blob);
  }

  async #fromAny(holders: StoredHit[]): Promise<Buffer | "gone"> {
    const { host } = this.deps;
    for (const holder of holders) {
      const bytes = await fetchBlob(host.api, holder, host.current(holder).refusesTokens);
      if (bytes) return bytes;
    }
    return "gone";
  }

  async #keep(blob: string, bytes: Buffer): Promise<void> {
    this.#downloaded++;
    await this.deps.texts.add([{ blob, bytes }]);
  }
}

/** A batch that keeps failing may hold one blob too many for GraphQL, so its blobs are asked for singly. */
function unlessPassing(error: unknown): null {
  if (error instanceof RetryableError) return null;
  throw error;
}
