import { z } from "zod";
import { RetryableError } from "../../support/errors.js";
import { hasBlobId } from "../../support/hash.js";
import { bodyOf, type GithubApi } from "./api.js";
import { isGone } from "./facts.js";
import type { Hit } from "./search.js";

export type BlobPlace = Pick<Hit, "nodeId" | "repositoryId" | "blob">;

export const BLOB_BATCH = 50;
const holder = z.object({ object: z.object({ text: z.string().nullish() }).nullish() }).nullable();
const texts = z.object({ data: z.record(z.string(), holder) });
const restBlob = z.object({ content: z.string(), encoding: z.literal("base64") });

/** The blobs that GraphQL gives faithfully, by id. It has no way to send bytes that are not UTF-8. */
export async function fetchBlobTexts(api: GithubApi, places: BlobPlace[]): Promise<Map<string, Buffer>> {
  const fields = places.map(
    ({ nodeId, blob }, index) =>
      `b${index}: node(id: ${JSON.stringify(nodeId)}) { ... on Repository { object(oid: "${blob}") { ... on Blob { text } } } }`,
  );
  const { data } = await api.graphql({ query: `{ ${fields.join("\n")} }` }, (reply) => bodyOf(reply, texts));
  const contents = new Map<string, Buffer>();
  for (const [index, { blob }] of places.entries()) {
    const bytes = Buffer.from(data[`b${index}`]?.object?.text ?? "");
    if (hasBlobId(bytes, blob)) contents.set(blob, bytes);
  }
  return contents;
}

/** Null if the repository no longer has the blob. */
export function fetchBlob(
  api: GithubApi,
  { repositoryId, blob }: BlobPlace,
  anonymously = false,
): Promise<Buffer | null> {
  return api.get(anonymously ? "anonymous" : "core", `/repositories/${repositoryId}/git/blobs/${blob}`, (reply) => {
    if (isGone(reply)) return null;
    const bytes = Buffer.from(bodyOf(reply, restBlob).content, "base64");
    if (!hasBlobId(bytes, blob)) throw new RetryableError("the bytes do not match the blob id");
    return bytes;
  });
}
