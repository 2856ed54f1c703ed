import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import { z } from "zod";
import { GitAccess } from "../../clients/git/access.js";
import { RemoteRepository } from "../../clients/git/remote.js";
import type { GitOptions } from "../../clients/git/run.js";
import { bodyOf, type GithubApi } from "../../clients/github/api.js";
import { fetchBlob, fetchBlobTexts } from "../../clients/github/blobs.js";
import { remoteOn } from "../../clients/github/endpoints.js";
import { fetchFacts } from "../../clients/github/facts.js";
import { forgeFrom } from "../../clients/github/forge.js";
import { RawFiles } from "../../clients/github/raw.js";
import { type Hit, searchPage } from "../../clients/github/search.js";
import type { SizeRange } from "../../clients/github/search-plan.js";
import { DEFAULT_LIMITS } from "../../rules/limits.js";
import { blobsOf, isRegular } from "../../rules/tree-file.js";
import { groupBy } from "../../support/collections.js";
import { decode } from "../../support/decode.js";
import { withScratchFolder } from "../../support/files.js";
import { median } from "../../support/statistics.js";
import { number, plural } from "../../support/text.js";
import type { Checklist } from "./checklist.js";
import { judgeMatching } from "./matching.js";

const PHRASES = { chinese: "技能", russian: "используй", german: "verwende" };
const COMMON_PHRASE = "Use this skill when";
const FILES_READ = 12;
const REPOSITORIES_ASKED = 20;

const quota = z.object({ limit: z.number(), remaining: z.number() }).optional();
const quotas = z.object({ resources: z.object({ code_search: quota, graphql: quota, core: quota }) });

export function describeToken(api: GithubApi): Promise<string> {
  return api.get("core", "/rate_limit", (reply) => {
    if (reply.status === 404) return "The token is accepted, and the server has no limits. A crawl runs at full speed.";
    const left = Object.entries(bodyOf(reply, quotas).resources).flatMap(([name, each]) =>
      each ? `${name} ${number(each.remaining)} of ${number(each.limit)}` : [],
    );
    return `The token is accepted, and has left: ${left.join(", ")}. A crawl waits for these, and needs no scopes.`;
  });
}

/** Each check makes the very calls that a crawl makes. */
export async function checkGithub(list: Checklist, api: GithubApi, git: GitOptions): Promise<void> {
  const examiner = new Examiner(list, api);
  await list.run("search", "A crawl can list nothing.", () => examiner.search());
  await list.run("facts", "A crawl stops after its search.", () => examiner.facts());
  for (const [language, phrase] of Object.entries(PHRASES)) {
    await list.run(language, "A crawl will find few such skills or none.", async () =>
      judgeMatching(
        phrase,
        (await examiner.filesFor(phrase)).map((bytes) => decode(bytes).text),
      ),
    );
  }
  await list.run("size-range", "A crawl cannot get past 1,000 hits a phrase.", () => examiner.sizeRange());

  const ways: [name: string, ifBroken: string, (hit: Hit) => Promise<unknown>][] = [
    ["raw", "A crawl must download through the API, and spend quota on it.", (hit) => examiner.raw.download(hit)],
    [
      "graphql",
      "If raw downloads are refused, files come one at a time.",
      async (hit) => (await fetchBlobTexts(api, [hit])).size,
    ],
    ["rest", "If raw downloads are refused, some files cannot be had.", (hit) => fetchBlob(api, hit)],
  ];
  for (const [way, ifBroken, download] of ways) {
    await list.run(`blob-${way}`, ifBroken, async () => {
      if (!(await download(examiner.sample))) throw new Error("A file that the search listed did not come");
      return "A file came, and matches its blob id. A crawl can download this way.";
    });
  }
  await checkGit(list, () => remoteOn(api.endpoints, examiner.sample.repository), git);
}

function checkGit(list: Checklist, url: () => string, git: GitOptions): Promise<void> {
  const access = new GitAccess(git, forgeFrom(git));
  return withScratchFolder(async (scratch) => {
    const open = (): RemoteRepository => new RemoteRepository({ url: url() }, join(scratch, "git"), access);
    let head: string | null = null;
    await list.run("ls-remote", "Nothing can be pinned.", async () => {
      head = await open().listHead();
      if (!head) throw new Error("A public repository showed no HEAD");
      return "A public repository gave its HEAD. Skills can be pinned.";
    });
    await list.run("fetch-by-commit", "No package can be read.", async () => {
      if (!head) throw new Error("There was no commit to ask for");
      const commit = head;
      const files = await open().use(async (repository) => {
        const listed = await repository.files(commit);
        await repository.sizes(blobsOf(listed.filter(isRegular).slice(0, 1)));
        return listed;
      });
      return `The commit came with its list of ${plural(files.length, "file")}, and then one file. Packages can be read at their pins.`;
    });
  });
}

/** Searches, and keeps what later checks build on. */
class Examiner {
  readonly raw: RawFiles;
  #hits: Hit[] = [];
  #sample: Hit | undefined;

  constructor(
    private readonly list: Checklist,
    private readonly api: GithubApi,
  ) {
    this.raw = new RawFiles(api, DEFAULT_LIMITS.skillBytes);
  }

  /** A hit in a repository that is public now, and answers the token. */
  get sample(): Hit {
    if (!this.#sample) throw new Error("No earlier check found a public file to try this on");
    return this.#sample;
  }

  async search(): Promise<string> {
    this.#hits = await this.#find(COMMON_PHRASE);
    if (this.#hits.some(({ commit }) => commit === "HEAD"))
      throw new Error("A hit does not name its commit, so files that have changed since cannot be downloaded raw");
    return `${plural(this.#hits.length, "hit")} on one page, each with its path, blob, commit, repository and owner. A crawl can list skills.`;
  }

  async facts(): Promise<string> {
    const asked = [...groupBy(this.#hits, (hit) => hit.repositoryId).values()]
      .map(([first]) => first)
      .slice(0, REPOSITORIES_ASKED);
    if (asked.length === 0) throw new Error("The search gave no repository to ask about");
    const facts = await fetchFacts(this.api, this.raw, asked);
    const open = facts.filter((each) => each.state === "public");
    for (const { repository } of open) this.list.hide(repository, "<repository>");
    const usable = asked.filter((_, at) => facts[at]?.state === "public" && !facts[at].refusesTokens);
    // GraphQL cannot send a file that is not UTF-8, which would be no fault of the server's.
    for (const hit of usable.slice(0, FILES_READ)) {
      const bytes = await this.raw.download(hit);
      if (Buffer.isBuffer(bytes) && isUtf8(bytes) && !bytes.includes(0)) this.#sample ??= hit;
      if (this.#sample) break;
    }
    this.#sample ??= usable[0];
    return (
      `The query was answered for ${plural(asked.length, "repository", "repositories")}: ` +
      `${open.length} public, of which ${open.length - usable.length} refuse tokens and are read without. ` +
      "Forks and private code can be kept out."
    );
  }

  async sizeRange(): Promise<string> {
    const known = await this.#download(this.#hits.slice(0, FILES_READ));
    const middle = median(known.map(({ length }) => length));
    const range = { min: Math.floor(middle / 2), max: Math.ceil(middle * 1.5) };
    const sizes = (await this.filesFor(COMMON_PHRASE, range)).map(({ length }) => length);
    const within = sizes.filter((size) => size >= range.min && size <= range.max).length;
    const seen = `${within} of ${sizes.length} downloaded hits for size:${range.min}..${range.max} have such a size`;
    if (within < sizes.length) throw new Error(seen);
    return `${seen}. A crawl can get past 1,000 hits a phrase.`;
  }

  async filesFor(phrase: string, range?: SizeRange): Promise<Buffer[]> {
    const distinct = [...groupBy(await this.#find(phrase, range), ({ blob }) => blob).values()].map(([first]) => first);
    return this.#download(distinct.slice(0, FILES_READ));
  }

  async #find(phrase: string, range: SizeRange = { min: 0, max: null }): Promise<Hit[]> {
    const { hits, summary } = await searchPage(this.api, phrase, { ...range, page: 1 });
    for (const { repository } of hits) this.list.hide(repository, "<repository>");
    if (hits.length === 0) throw new Error(`"${phrase}" lists no public skill, and claims ${number(summary.total)}`);
    return hits;
  }

  /** Only what anyone can download, or else what the API has just shown to be public. */
  async #download(hits: Hit[]): Promise<Buffer[]> {
    const files = (await Promise.all(hits.map((hit) => this.raw.download(hit)))).filter((each) =>
      Buffer.isBuffer(each),
    );
    if (files.length > 0) return files;
    const facts = hits.length > 0 ? await fetchFacts(this.api, this.raw, hits) : [];
    const open = hits.filter((_, at) => facts[at]?.state === "public");
    const texts = open.length > 0 ? [...(await fetchBlobTexts(this.api, open)).values()] : [];
    if (texts.length === 0) throw new Error("No hit could be downloaded");
    return texts;
  }
}
