import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { inParallel } from "../../dist/support/tasks.js";

test("nothing is still running, and nothing starts, once a task has failed", async () => {
  const ended = [];
  const task = async (item) => {
    if (item === 1) throw new Error("failed");
    await sleep(20);
    ended.push(item);
  };
  await expect(inParallel([0, 1, 2, 3], 2, task)).rejects.toThrow("failed");
  expect(ended).toEqual([0]);
});
