import { createHash } from "node:crypto";

/** Returns random-looking letters and digits. Values are made here, so that no file of the project looks as if it held a key. */
export function noise(length, seed = length) {
  const blocks = [1, 2].map((block) => createHash("sha512").update(`${seed} ${block}`).digest("base64"));
  return blocks.join("").replace(/\W/g, "").slice(0, length);
}
