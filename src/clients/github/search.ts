import { z } from "zod";
import { isSkillFile } from "../../rules/identity.js";
import { RefusedError } from "../../support/errors.js";
import { OBJECT_ID } from "../../support/hash.js";
import { bodyOf, describe, type GithubApi } from "./api.js";
import { PAGE_SIZE, type PageRequest, type PageSummary, type SizeRange } from "./search-plan.js";

/** A SKILL.md in a public repository, as the search index last saw it. */
export interface Hit {
  repository: string;
  repositoryId: number;
  nodeId: string;
  ownerId: number;
  path: string;
  blob: string;
  commit: string;
}

export const repositoryName = z.string().regex(/^[\w-][\w.-]*\/(?!\.\.?$)[\w.-]+$/);
const INCOMPLETE_ATTEMPTS = 5;
const item = z.object({
  path: z.string(),
  sha: z.string().regex(OBJECT_ID),
  url: z.string(),
  repository: z.object({
    id: z.number(),
    node_id: z.string(),
    full_name: repositoryName,
    private: z.boolean(),
    owner: z.object({ id: z.number() }),
  }),
});
const results = z.object({ total_count: z.number(), incomplete_results: z.boolean(), items: z.array(item) });

/** An empty phrase asks for every SKILL.md. */
export function queryFor(phrase: string, { min, max }: SizeRange = { min: 0, max: null }): string {
  const terms = phrase ? [`"${phrase}"`, "filename:SKILL.md"] : ["filename:SKILL.md"];
  if (max !== null) terms.push(`size:${min}..${max}`);
  else if (min > 0) terms.push(`size:>=${min}`);
  return terms.join(" ");
}

/** One page, asked for again while GitHub says that it gave up early. Private repositories go no further than this. */
export async function searchPage(
  api: GithubApi,
  phrase: string,
  request: PageRequest,
): Promise<{ summary: Omit<PageSummary, "fresh">; hits: Hit[] }> {
  const query = encodeURIComponent(queryFor(phrase, request));
  const path = `/search/code?q=${query}&per_page=${PAGE_SIZE}&page=${request.page}`;
  const seen = new Map<string, z.infer<typeof item>>();
  for (let attempt = 1; ; attempt++) {
    const { body, hasNext } = await api.get("search", path, (reply) => {
      if (reply.status === 422) throw new RefusedError(`GitHub refuses to search for "${phrase}": ${describe(reply)}`);
      return { body: bodyOf(reply, results), hasNext: String(reply.headers.link).includes('rel="next"') };
    });
    const listsNoneOfItsClaim = body.items.length === 0 && body.total_count > (request.page - 1) * PAGE_SIZE;
    const incomplete = body.incomplete_results || listsNoneOfItsClaim;
    if (!incomplete) seen.clear();
    for (const each of body.items) seen.set(`${each.repository.id}/${each.path}`, each);
    if (incomplete && attempt < Math.min(INCOMPLETE_ATTEMPTS, api.options.attempts)) continue;
    const items = Math.max(seen.size, body.items.length);
    const hits = [...seen.values()]
      .filter(({ path, repository }) => isSkillFile(path) && !repository.private)
      .map(toHit);
    return { summary: { ...request, total: body.total_count, items, hasNext, incomplete }, hits };
  }
}

function toHit({ path, sha, url, repository }: z.infer<typeof item>): Hit {
  return {
    repository: repository.full_name,
    repositoryId: repository.id,
    nodeId: repository.node_id,
    ownerId: repository.owner.id,
    path,
    blob: sha,
    commit: /[?&]ref=([0-9a-f]{40,64})/.exec(url)?.[1] ?? "HEAD",
  };
}
