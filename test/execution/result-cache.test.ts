import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { fileStore, ResultCache } from "../../dist/execution/result-cache.js";
import { folder } from "../support/scratch.js";

test("work is done once for the same inputs, also when asked twice at once, and again for others", async () => {
  const cache = new ResultCache(fileStore(z.object({ count: z.number() })), ({ count }) => count !== 2);
  const owner = join(folder(), "skill");
  let count = 0;
  const obtain = async (inputs) => (await cache.obtain(owner, inputs, async () => ({ count: ++count }))).value.count;
  expect(await Promise.all([obtain("a"), obtain("a")])).toEqual([1, 1]);
  expect(await obtain("a")).toBe(1);
  expect(await obtain("b"), "a result that is not lasting").toBe(2);
  expect(await obtain("b")).toBe(3);
});
