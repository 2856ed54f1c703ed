import { z } from "zod";
import { ownerOf } from "../../rules/identity.js";
import { RefusedError, RetryableError } from "../../support/errors.js";
import { bodyOf, describe, type GithubApi } from "./api.js";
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
  /** Not known from GraphQL, which is asked by it. */
  repositoryId?: number | undefined;
  /** Known from REST alone. */
  kilobytes?: number | undefined;
  defaultBranch?: string | undefined;
  /** Its owner's access policy turns every token away, so it is read anonymously. */
  refusesTokens?: boolean;
}

/** What the API says of a repository now. Nothing is kept of a private one. */
export type Facts = PublicFacts | { state: "gone" | "private" };

export const FACTS_BATCH = 100;
// An organisation's number is not asked for: any field of one needs a scope, and a hit carries the number.
const QUERY = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on Repository {
  nameWithOwner isFork isPrivate createdAt licenseInfo { spdxId } owner { ... on User { databaseId } }
} } }`;
const node = z.object({
  nameWithOwner: repositoryName,
  isFork: z.boolean(),
  createdAt: z.string().nullish(),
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
  const body = await api.request("graphql", `POST ${api.endpoints.graphql}`, { query: QUERY, variables }, (reply) =>
    bodyOf(reply, schema),
  );
  const facts: Facts[] = [];
  for (const [index, hit] of hits.entries()) {
    const found = body.data.nodes[index];
    const error = body.errors.find(({ path }) => path?.[1] === index)?.type;
    const isSameOwner = found && ownerOf(found.nameWithOwner) === ownerOf(hit.repository);
    const ownerId = found?.owner?.databaseId ?? (isSameOwner ? hit.ownerId : null);
    if (found?.isPrivate) facts.push({ state: "private" });
    else if (found && ownerId !== null) {
      const { nameWithOwner: repository, isFork: fork, licenseInfo } = found;
      facts.push({
        state: "public",
        repository,
        ownerId,
        fork,
        license: licenseInfo?.spdxId ?? null,
        createdAt: found.createdAt ?? undefined,
      });
    } else if (error === "NOT_FOUND") facts.push({ state: "gone" });
    else if (error === "FORBIDDEN") facts.push(await factsWithoutToken(api, raw, hit));
    // It has moved to an organisation, whose number only REST gives; or the null was a passing fault.
    else facts.push(await fetchFactsOf(api, hit.repositoryId));
  }
  return facts;
}

/** By the repository's number, or by `owner/name`. */
export async function fetchFactsOf(api: GithubApi, repository: number | string): Promise<Facts> {
  if (!api.hasToken) return api.request("anonymous", routeTo(repository), {}, factsIn);
  const facts = await api.request("core", routeTo(repository), {}, (reply) =>
    refusesToken(reply) ? null : factsIn(reply),
  );
  return facts ?? askAnonymously(api, repository);
}

function routeTo(repository: number | string): string {
  return typeof repository === "number" ? `GET /repositories/${repository}` : `GET /repos/${repository}`;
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
  return api.request("anonymous", routeTo(repository), {}, (reply): Facts => {
    const facts = reply.status === 404 ? ({ state: "private" } as const) : factsIn(reply);
    return facts.state === "public" ? { ...facts, refusesTokens: true } : facts;
  });
}

function factsIn(reply: Reply): Facts {
  if (isGone(reply)) return { state: "gone" };
  const found = bodyOf(reply, restRepository);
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

export function refusesToken(reply: Reply): boolean {
  return reply.status === 403 && isPolicyRefusal(complaintIn(reply));
}

/** Deleted, or blocked for a takedown or a breach of terms. Any other refusal concerns this one item. */
export function isGone(reply: Reply): boolean {
  if (refusesToken(reply)) throw new RefusedError(describe(reply));
  if (reply.status === 403 && !/access blocked/i.test(complaintIn(reply))) throw new RetryableError(describe(reply));
  return [403, 404, 409, 410, 451].includes(reply.status);
}
