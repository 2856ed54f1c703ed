import { join } from "node:path";
import { expect, test } from "vitest";
import { SearchPlan } from "../../../dist/clients/github/search-plan.js";
import { lookForToken } from "../../../dist/clients/github/token.js";
import { build } from "../../../dist/crawl/build.js";
import { pageAt, resolvePin } from "../../../dist/crawl/sources/links.js";
import { parseList } from "../../../dist/crawl/sources/list.js";
import { FakeGithub } from "../../support/github.js";
import { folder } from "../../support/scratch.js";
import { MIT, skill } from "../../support/skills.js";

const textsOf = (list, name) => parseList(list, name).map(({ text }) => text);

test.each([
  [
    "# see [the list](https://forge.invalid/old/x)\na/b # note\nc/d,\ngit@forge.invalid:e/f.git\n# g/h",
    ["a/b", "c/d", "git@forge.invalid:e/f.git"],
  ],
  ["a/b\n- c/d\ne/f;", ["a/b", "c/d", "e/f"]],
  ["Repo,URL\nb,https://forge.invalid/a/b", ["https://forge.invalid/a/b"]],
])("the list %j is read line by line", (list, texts) => expect(textsOf(list, "list.txt")).toEqual(texts));

test.each(['repo,note\na/b,"open\nc/d,x\n', 'repo,note\na/b,"open\nc/d,x\ne/f,"shut"\n'])(
  "an unclosed quote in %j is named",
  (list) => expect(() => parseList(list)).toThrow("line 2"),
);

test("a list's pin is honoured or refused, and a URL has dates", async () => {
  const github = await FakeGithub.start({
    "o/x": { "a/SKILL.md": skill("en", { name: "old" }), "b/SKILL.md": skill() },
  });
  const sha = github.head("o/x");
  github.push("o/x", { "a/SKILL.md": skill("en", { name: "new" }) }, { time: 1777225600 });
  const from = async (source) => (await build({ dir: folder(), env: github.env, from: [source] })).manifest.entries;
  const market = {
    plugins: [{ name: "p", source: { source: "git-subdir", url: `${github.url}/o/x.git`, path: "a", sha } }],
  };
  expect(await from(join(folder({ "marketplace.json": JSON.stringify(market) }), "marketplace.json"))).toMatchObject([
    { name: "old", commit: sha },
  ]);
  expect(await from(`${github.url}/o/x/tree/${sha.slice(0, 8)}/a`)).toMatchObject([{ name: "old" }]);
  expect(await from(`${github.url}/o/x/tree/trunk/a?tab=readme`)).toMatchObject([
    { name: "new", dates: { committed: "2026-01-01T00:00:00.000Z" } },
  ]);
  await expect(from(`${github.url}/o/x/tree/nowhere/a`)).rejects.toThrow("no branch, tag or commit");
});

test("a branch with a slash is told from the path that follows it", async () => {
  const refs = async () => new Map([["feature/x", "c0ffee"]]);
  expect(await resolvePin(pageAt("tree/feature/x/skills/b").pin, { commitNamed: async (id) => id }, refs)).toEqual({
    commit: "c0ffee",
    path: "skills/b",
  });
});

test("a listing that ends below its own total is not complete", () => {
  const plan = new SearchPlan(1000);
  for (let page = 1; page <= 10; page++)
    plan.record({
      min: 0,
      max: null,
      page,
      total: 50_000,
      items: page < 10 ? 100 : 99,
      fresh: 84,
      hasNext: page < 10,
      incomplete: false,
    });
  expect(plan.coverage().complete).toBe(false);
});

test("a token goes only to the kind of host that it is for", async () => {
  const env = { PATH: "", GH_TOKEN: "cloud" };
  expect(await lookForToken("forge.invalid", env)).toBeNull();
  expect(await lookForToken("forge.invalid", { ...env, GH_ENTERPRISE_TOKEN: "own" })).toBe("own");
  expect(await lookForToken("github.com", { ...env, GH_ENTERPRISE_TOKEN: "own" })).toBe("cloud");
});

test("a large query that times out is halved", async () => {
  const github = await FakeGithub.start(
    Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`o${n}/x`, { "SKILL.md": skill() }])),
  );
  const idsIn = ({ kind, body }) => (kind === "graphql" ? JSON.parse(body).variables.ids.length : []);
  github.fault = (request) => (idsIn(request) > 10 ? { status: 502, body: {} } : undefined);
  await build({ dir: folder(), env: github.env, languages: ["en"], perLanguage: 1 });
  expect(github.requests.flatMap(idsIn)).toEqual([16, 8, 8]);
});

test("a ref after a plain URL is a pin, an object that is no commit is none, and a renamed repository has its new name", async () => {
  const files = { LICENSE: MIT, "a/SKILL.md": skill() };
  const github = await FakeGithub.start({ "o/x": files });
  const from = async (source) => (await build({ dir: folder(), env: github.env, from: [source] })).manifest.entries[0];
  const { commit: first, blob } = await from("o/x");
  github.push("o/x", { "README.md": "More" });
  expect((await from(`${github.url}/o/x#${first}`)).commit).toBe(first);
  await expect(from(`o/x#${blob}`)).rejects.toThrow("no branch, tag or commit");
  github.renameOwner("o", "renamed");
  expect((await from("o/x")).repository).toBe("renamed/x");
});
