import { type Frontmatter, readFrontmatter } from "../../rules/skill/frontmatter.js";
import { decode } from "../../support/decode.js";

const FRONTMATTER_BYTES = 8192;
/** This runs in the thread that answers requests, and parsing more of each file would hold them up. */
const MAX_READ_BYTES = 128 * 1024;

export function frontmatterOf(bytes: Uint8Array | undefined, most = MAX_READ_BYTES): Frontmatter {
  const { text } = decode(bytes?.subarray(0, most) ?? Buffer.alloc(0));
  return readFrontmatter(text, { maxBytes: FRONTMATTER_BYTES, lenient: true });
}
