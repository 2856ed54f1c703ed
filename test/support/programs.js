import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "vitest";

export const locate = (...names) =>
  process.env.PATH.split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);

/** Returns `test` for a test that needs one of these programs. Only `npm run test:full` runs it, and fails without them. */
export function testWith(...names) {
  if (import.meta.env.MODE !== "full") return test.skip;
  if (locate(...names)) return test;
  return (title) =>
    test(title, () => {
      throw new Error(`${names.join(" or ")} is not on the PATH. .ci/run installs it.`);
    });
}
