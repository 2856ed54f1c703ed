import { createHash, hash } from "node:crypto";

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}

/** A git object id has 40 digits, or 64 in a repository that uses SHA-256. */
export const OBJECT_ID = /^[0-9a-f]{40}(?:[0-9a-f]{24})?$/;

/** Returns the id that git gives to a file with these bytes. */
export function blobId(bytes: Uint8Array, algorithm: "sha1" | "sha256" = "sha1"): string {
  return hash(algorithm, Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes]));
}

export function hasBlobId(bytes: Uint8Array, id: string): boolean {
  return blobId(bytes, id.length === 64 ? "sha256" : "sha1") === id;
}

export async function sha256OfChunks(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<string> {
  const running = createHash("sha256");
  for await (const chunk of chunks) running.update(chunk);
  return running.digest("hex");
}
