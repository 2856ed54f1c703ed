import { z } from "zod";
import { RetryableError } from "../support/errors.js";
import { shorten } from "../support/text.js";
import { bodyOf, type GithubApi } from "./api.js";
import { complaintIn, type Reply } from "./replies.js";
import { repositoryName } from "./search.js";

/** What the API says of a repository now. Nothing is kept of a private one. */
export type Facts =
  | { state: "public"; repository: string; ownerId: number | null; fork: boolean; license: string | null }
  | { state: "gone" | "private" };

export const FACTS_BATCH = 100;
const QUERY = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on Repository {
  nameWithOwner isFork isPrivate licenseInfo { spdxId }
  owner { ... on User { databaseId } ... on Organization { databaseId } }
} } }`;
const node = z.object({
  nameWithOwner: repositoryName,
  isFork: z.boolean(),
  isPrivate: z.boolean(),
  licenseInfo: z.object({ spdxId: z.string().nullable() }).nullable(),
  owner: z.object({ databaseId: z.number().nullish() }),
});
const restRepository = z.object({
  full_name: repositoryName,
  fork: z.boolean(),
  private: z.boolean(),
  license: z.object({ spdx_id: z.string().nullable() }).nullish(),
  owner: z.object({ id: z.number() }),
});
const errors = z
  .array(z.object({ type: z.string().optional(), path: z.array(z.union([z.string(), z.number()])).optional() }))
  .default([]);

/** In the order of `repositories`. */
export async function fetchFacts(
  api: GithubApi,
  repositories: { nodeId: string; repositoryId: number }[],
): Promise<Facts[]> {
  const schema = z.object({ data: z.object({ nodes: z.array(node.nullable()).length(repositories.length) }), errors });
  const variables = { ids: repositories.map(({ nodeId }) => nodeId) };
  const body = await api.request("graphql", `POST ${api.endpoints.graphql}`, { query: QUERY, variables }, (reply) =>
    bodyOf(reply, schema),
  );
  const facts: Facts[] = [];
  for (const [index, { repositoryId }] of repositories.entries()) {
    const found = body.data.nodes[index];
    const isAbsent = body.errors.some(({ type, path }) => type === "NOT_FOUND" && path?.[1] === index);
    // A null with any other error may be a passing fault, so it is asked about again by itself.
    if (!found) facts.push(isAbsent ? { state: "gone" } : await fetchFactsById(api, repositoryId));
    else if (found.isPrivate) facts.push({ state: "private" });
    else {
      const { nameWithOwner, owner, isFork, licenseInfo } = found;
      facts.push({
        state: "public",
        repository: nameWithOwner,
        ownerId: owner.databaseId ?? null,
        fork: isFork,
        license: licenseInfo?.spdxId ?? null,
      });
    }
  }
  return facts;
}

export function fetchFactsById(api: GithubApi, id: number): Promise<Facts> {
  return api.request("core", "GET /repositories/{id}", { id }, (reply): Facts => {
    if (isGone(reply)) return { state: "gone" };
    const found = bodyOf(reply, restRepository);
    if (found.private) return { state: "private" };
    return {
      state: "public",
      repository: found.full_name,
      ownerId: found.owner.id,
      fork: found.fork,
      license: found.license?.spdx_id ?? null,
    };
  });
}

/** Deleted, or blocked for a takedown or a breach of terms. Any other refusal concerns this one item, and may pass. */
export function isGone(reply: Reply): boolean {
  const said = complaintIn(reply);
  if (reply.status === 403 && !/access blocked/i.test(said)) throw new RetryableError(`HTTP 403 ${shorten(said, 160)}`);
  return [403, 404, 409, 410, 451].includes(reply.status);
}
