import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeVersionFiles } from "../../dist/format/export/write.js";
import { shardIfMany } from "../../dist/format/packages/shards.js";
import { shippedRemovals } from "../../dist/format/removals/shipped.js";
import { readFingerprintLines } from "../../dist/format/version.js";
import { build, fetch, remove, verify } from "../../dist/index.js";
import { entryIn, repositories } from "../support/cli.js";
import { filesHolding, folder } from "../support/scratch.js";
import { MIT, skill } from "../support/skills.js";

test("a version in shards verifies, is fetched, is redacted and serves as a base", async () => {
  const owners = Array.from({ length: 30 }, (_, at) => `owner${at}`);
  const world = owners.map((owner) => [
    `${owner}/x`,
    { LICENSE: MIT.replace("The Example Project", `Guild ${owner}.`), "a/SKILL.md": skill() },
  ]);
  const dir = folder();
  const version = await build({ dir, from: [repositories(Object.fromEntries(world))] });
  const entries = await shardIfMany(version.folder, version.manifest.entries, 10);
  const rest = { fingerprints: await readFingerprintLines(version), removals: await shippedRemovals(version.folder) };
  await writeVersionFiles(version.folder, { manifest: { ...version.manifest, entries }, ...rest });
  for (const name of readdirSync(join(version.folder, "licenses"))) expect(name).toMatch(/^[0-9a-f]{2}\.tar$/);
  expect((await fetch(version.folder, { out: join(folder(), "out") })).fetched).toHaveLength(30);

  const [leaving, staying] = entries
    .filter(({ shard }) => entries.filter((other) => other.shard === shard).length > 1)
    .sort((a, b) => a.shard.localeCompare(b.shard));
  await remove(leaving.repository, { dir, redact: true });
  const noticeOf = ({ repository }) => `Guild ${repository.split("/")[0]}.`;
  expect(filesHolding(join(version.folder, "licenses"), noticeOf(leaving))).toEqual([]);
  expect((await verify(version.folder)).faults).toEqual([]);
  const second = await build({ dir, base: "v1" });
  expect(entryIn(second, staying.repository).shard).toBeUndefined();
  expect(readFileSync(join(second.folder, "licenses", staying.id, "LICENSE"), "utf8")).toContain(noticeOf(staying));
});
