import { z } from "zod";
import { ownerOf } from "../../rules/identity.js";
import { RefusedError, RetryableError } from "../../support/errors.js";
import { askOnce, type HttpOptions } from "../../support/http.js";
import { encodePath } from "../../support/text.js";
import { tryParseJson } from "../../support/validate.js";
import { bodyOf, describe, type GithubApi } from "./api.js";
import { endpointsFrom } from "./endpoints.js";
import type { RawFiles } from "./raw.js";
import { complaintIn, isPolicyRefusal, type Reply } from "./replies.js";
import { type Hit, repositoryName } from "./search.js";

export interface PublicFacts {
  state: "public";
  repository: string;
  ownerId: number | null;
  fork: boolean;
  license: string | null;
  createdAt?: string | undefined;
  /** GraphQL is asked by the id, and so does not give it. */
  repositoryId?: number | undefined;
  /** The size of the repository with its history. */
  kilobytes?: number | undefined;
  /** The default branch is known from REST alone. */
  defaultBranch?: string | undefined;
  /** Its owner's access policy turns every token away, so it is read anonymously. */
  refusesTokens?: boolean;
}

/** What the API says of a repository now. Nothing is kept of a private one. */
export type Facts = PublicFacts | { state: "gone" | "private" };

export const FACTS_BATCH = 100;
const MIN_BATCH = 10;
// An organisation's number is not asked for: any field of one needs a scope, and a hit carries the number.
const QUERY = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on Repository {
  nameWithOwner isFork isPrivate createdAt diskUsage licenseInfo { spdxId } owner { ... on User { databaseId } }
} } }`;
const node = z.object({
  nameWithOwner: repositoryName,
  isFork: z.boolean(),
  createdAt: z.string().nullish(),
  diskUsage: z.number().nullish(),
  isPrivate: z.boolean(),
  licenseInfo: z.object({ spdxId: z.string().nullable() }).nullable(),
  owner: z.object({ databaseId: z.number().nullish() }).nullish(),
});
const restRepository = z.object({
  id: z.number(),
  created_at: z.string().nullish(),
  size: z.number().nullish(),
  default_branch: z.string().nullish(),
  full_name: repositoryName,
  fork: z.boolean(),
  private: z.boolean(),
  license: z.object({ spdx_id: z.string().nullable() }).nullish(),
  owner: z.object({ id: z.number() }),
});
const errors = z
  .array(z.object({ type: z.string().optional(), path: z.array(z.union([z.string(), z.number()])).optional() }))
  .default([]);

/** The facts of each hit's repository, in order. One that refuses the token costs the others nothing. */
export async function fetchFacts(api: GithubApi, raw: RawFiles, hits: Hit[]): Promise<Facts[]> {
  const schema = z.object({ data: z.object({ nodes: z.array(node.nullable()).length(hits.length) }), errors });
  const variables = { ids: hits.map(({ nodeId }) => nodeId) };
  const maySplit = hits.length > MIN_BATCH;
  const body = await api
    .graphql({ query: QUERY, variables }, (reply) => bodyOf(reply, schema), maySplit ? 1 : undefined)
    .catch((error: unknown) => {
      if (!maySplit || !(error instanceof RetryableError)) throw error;
    });
  // GitHub stops a query after ten seconds and charges for it, so a large one that failed is halved and not sent again.
  if (!body) {
    const half = Math.ceil(hits.length / 2);
    return [...(await fetchFacts(api, raw, hits.slice(0, half))), ...(await fetchFacts(api, raw, hits.slice(half)))];
  }
  const facts: Facts[] = [];
  for (const [index, hit] of hits.entries()) {
    const found = body.data.nodes[index];
    const error = body.errors.find(({ path }) => path?.[1] === index)?.type;
    facts.push((found && factsInNode(found, hit)) ?? (await factsWithoutNode(api, raw, hit, error)));
  }
  return facts;
}

/** Null for a repository that has moved to an organisation, whose id only REST gives. */
function factsInNode(found: z.infer<typeof node>, hit: Hit): Facts | null {
  if (found.isPrivate) return { state: "private" };
  const isSameOwner = ownerOf(found.nameWithOwner) === ownerOf(hit.repository);
  const ownerId = found.owner?.databaseId ?? (isSameOwner ? hit.ownerId : null);
  if (ownerId === null) return null;
  return {
    state: "public",
    repository: found.nameWithOwner,
    ownerId,
    fork: found.isFork,
    license: found.licenseInfo?.spdxId ?? null,
    createdAt: found.createdAt ?? undefined,
    kilobytes: found.diskUsage ?? undefined,
  };
}

/** A null node with no error of its own may be a passing fault, so REST is asked. */
async function factsWithoutNode(api: GithubApi, raw: RawFiles, hit: Hit, error: string | undefined): Promise<Facts> {
  if (error === "NOT_FOUND") return { state: "gone" };
  return error === "FORBIDDEN" ? factsWithoutToken(api, raw, hit) : fetchFactsOf(api, hit.repositoryId);
}

/** By the repository's number, or by `owner/name`. */
export async function fetchFactsOf(api: GithubApi, repository: number | string): Promise<Facts> {
  if (!api.hasToken) return api.get("anonymous", routeTo(repository), factsIn);
  const facts = await api.get("core", routeTo(repository), (reply) => (refusesToken(reply) ? null : factsIn(reply)));
  return facts ?? askAnonymously(api, repository);
}

function routeTo(repository: number | string): string {
  return typeof repository === "number" ? `/repositories/${repository}` : `/repos/${encodePath(repository)}`;
}

/** Anonymous calls have 60 an hour. When those are spent, a file that anyone can download shows as much as is needed. */
async function factsWithoutToken(api: GithubApi, raw: RawFiles, hit: Hit): Promise<Facts> {
  if (!api.pacer.isSpent("anonymous") || !(await raw.download(hit))) return askAnonymously(api, hit.repositoryId);
  // Code search lists no forks unless it is asked to.
  const { repository, ownerId } = hit;
  return { state: "public", repository, ownerId, fork: false, license: null, refusesTokens: true };
}

/** For a repository that has refused the token, and so exists: if the public cannot see it, it is private. */
function askAnonymously(api: GithubApi, repository: number | string): Promise<Facts> {
  return api.get("anonymous", routeTo(repository), (reply): Facts => {
    const facts = reply.status === 404 ? ({ state: "private" } as const) : factsIn(reply);
    return facts.state === "public" ? { ...facts, refusesTokens: true } : facts;
  });
}

function factsIn(reply: Reply): Facts {
  return isGone(reply) ? { state: "gone" } : factsOfRecord(bodyOf(reply, restRepository));
}

/** Asks once and never waits, for work that can go on without an answer. Null if there is none. */
export async function lookUpFacts(name: string, token: string | null, options: HttpOptions): Promise<Facts | null> {
  const url = `${endpointsFrom(options.env).api}${routeTo(name)}`;
  const answer = await askOnce(url, token ? { authorization: `token ${token}` } : {}, options);
  if (!answer) return null;
  if ([404, 410, 451].includes(answer.status)) return { state: "gone" };
  const found = answer.status === 200 ? restRepository.safeParse(tryParseJson(answer.text)).data : undefined;
  if (found) return factsOfRecord(found);
  return token ? lookUpFacts(name, null, options) : null;
}

function factsOfRecord(found: z.infer<typeof restRepository>): Facts {
  if (found.private) return { state: "private" };
  return {
    state: "public",
    repository: found.full_name,
    repositoryId: found.id,
    createdAt: found.created_at ?? undefined,
    kilobytes: found.size ?? undefined,
    defaultBranch: found.default_branch ?? undefined,
    ownerId: found.owner.id,
    fork: found.fork,
    license: found.license?.spdx_id ?? null,
  };
}

function refusesToken(reply: Reply): boolean {
  return reply.status === 403 && isPolicyRefusal(complaintIn(reply));
}

/** Deleted, or blocked for a takedown or a breach of terms. Any other refusal concerns this one item. */
export function isGone(reply: Reply): boolean {
  if (refusesToken(reply)) throw new RefusedError(describe(reply));
  if (reply.status === 403 && !/access blocked/i.test(complaintIn(reply))) throw new RetryableError(describe(reply));
  return [403, 404, 409, 410, 451].includes(reply.status);
}
