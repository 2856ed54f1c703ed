import { isUtf8 } from "node:buffer";
import { decode } from "../../support/decode.js";
import type { StreamedFile } from "../tree-file.js";
import { isCredentialFile, tokensIn } from "./tokens.js";
import { unfolded } from "./unfold.js";

// Says whether bytes hold a secret. The value itself never leaves this folder.

/** A file is read in pieces of this size, which bounds the time of every pattern. A private key fits into the overlap. */
const PIECE = 65_536;
const OVERLAP = 4096;
/** In a binary file, only a run of this many printable characters is taken for text. */
const STRING = /[\t\n\r -~]{16,}/g;

/** Whether a file that a version would ship holds a key, a token, a password or a private key. */
export async function holdsSecret({ path, chunks }: Pick<StreamedFile, "path" | "chunks">): Promise<boolean> {
  const { holdsKnownSecret } = await import("./secretlint.js");
  let isFirst = true;
  for await (const piece of piecesOf(chunks())) {
    const written = textOf(piece);
    const text = [written, unfolded(written)].filter(Boolean).join("\n");
    if (isFirst && isCredentialFile(path, text || piece.toString("latin1"))) return true;
    if (tokensIn(text).length > 0 || (await holdsKnownSecret(text))) return true;
    isFirst = false;
  }
  return false;
}

/** The quick part of `holdsSecret`. It keeps most secrets out of the cache, until a pin can run all of it. */
export function plainlyHoldsSecret(bytes: Uint8Array): boolean {
  return tokensIn(textOf(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))).length > 0;
}

async function* piecesOf(chunks: ReturnType<StreamedFile["chunks"]>): AsyncGenerator<Buffer> {
  let pending = Buffer.alloc(0);
  for await (const chunk of chunks) {
    pending = Buffer.concat([pending, chunk]);
    for (; pending.length > PIECE; pending = pending.subarray(PIECE - OVERLAP)) yield pending.subarray(0, PIECE);
  }
  yield pending;
}

/** Returns the text of a piece in any encoding, or the strings of a binary one. */
function textOf(piece: Buffer): string {
  const raw = piece.toString("latin1");
  if (!raw.includes("\0")) return isUtf8(piece) ? piece.toString() : `${decode(piece).text}\n${piece.toString()}`;
  // UTF-16 and UTF-32 write ASCII with zero bytes between its characters.
  const narrowed = raw.replace(/(?:[\t\n\r -~]\0{1,3}){8,}/g, (wide) => wide.replaceAll("\0", ""));
  return narrowed.match(STRING)?.join("\n") ?? "";
}
