import { expect, test } from "vitest";
import { build } from "../../dist/crawl/build.js";
import { fetch } from "../../dist/index.js";
import { remove } from "../../dist/stores.js";
import { placeOf } from "../support/cli.js";
import { FakeGithub } from "../support/github.js";
import { folder } from "../support/scratch.js";
import { skill } from "../support/skills.js";

test("after a rewritten history, the same files come back from wherever they lie, and no others", async () => {
  const [same, moved, edited, mirrored] = [skill(), skill(), skill(), skill()];
  const github = await FakeGithub.start({
    "maker/x": { "same/SKILL.md": same, "moved/SKILL.md": moved, "edited/SKILL.md": edited },
  });
  github.add("first/x", { "a/SKILL.md": mirrored }, { createdAt: "2025-11-01T00:00:00Z" });
  github.add("mirror/x", { "b/SKILL.md": mirrored }, { createdAt: "2026-01-01T00:00:00Z" });
  const [dir, { env }] = [folder(), github];
  const version = await build({ dir, env });
  github.push(
    "maker/x",
    { "moved/SKILL.md": null, "new/place/SKILL.md": moved, "edited/more.md": "New" },
    { force: true },
  );
  github.get("first/x").gone = true;
  const fetched = async (more) => {
    const { origins, failed } = await fetch(version.folder, { out: folder(), env, ...more });
    return [origins.map((origin) => `${origin.from} ${placeOf(origin)}`).sort(), failed.map(placeOf).sort()];
  };
  const rescued = ["head maker/x/new/place/SKILL.md", "head maker/x/same/SKILL.md"];
  const lost = ["first/x/a/SKILL.md", "maker/x/edited/SKILL.md"];
  expect(await fetched()).toEqual([rescued, lost]);
  expect(await fetched({ fromDuplicates: true })).toEqual([
    ["duplicate mirror/x/b/SKILL.md", ...rescued],
    lost.slice(1),
  ]);
  await remove("mirror", { dir, env });
  const removals = (await build({ dir, env, name: "v2", from: ["maker/x"] })).folder;
  expect(await fetched({ fromDuplicates: true, removals })).toEqual([rescued, lost]);
});
