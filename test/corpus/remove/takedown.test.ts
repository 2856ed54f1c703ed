import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { build, explain, fetch, remove, report, scan, verify } from "../../../dist/index.js";
import { entryIn, outcomesOf, repositories, skillcorpus } from "../../support/cli.js";
import { FakeGithub } from "../../support/github.js";
import { filesHolding, folder, jsonLines } from "../../support/scratch.js";
import { MIT, prose, skill } from "../../support/skills.js";

const open = (text = skill(), more = {}) => ({ LICENSE: MIT, "s/SKILL.md": text, ...more });
const owners = ({ manifest }) => manifest.entries.map(({ repository }) => repository.split("/")[0]);
const start = async (world) => {
  const github = await FakeGithub.start({ "stayer/x": open(), ...world });
  return { github, options: { dir: folder(), env: github.env, languages: ["en"] } };
};

test("a request by name covers a repository that is made anew, and holds both numbers", async () => {
  const { github, options } = await start({ "leaver/x": open() });
  await build(options);
  await remove("leaver/x", options);
  github.get("leaver/x").gone = true;
  github.add("leaver/x", open());
  expect(owners(await build({ ...options, name: "v2" }))).toEqual(["stayer"]);
  github.renameOwner("leaver", "later");
  github.reindex();
  expect(owners(await build({ ...options, name: "v3" }))).toEqual(["stayer"]);
});

test("remove asks the host for the number, and says when it cannot", async () => {
  const { github, options } = await start({ "before/x": open(), "unseen/x": open() });
  expect(await remove("unseen", options)).toMatchObject({ lookup: "found", isUnknown: false });
  github.renameOwner("unseen", "elsewhere");
  github.reindex();
  const version = await build(options);
  expect(owners(version)).toEqual(["before", "stayer"]);
  github.renameOwner("before", "after");
  expect((await remove("after", { ...options, redact: true })).versions).toMatchObject([{ revision: 2 }]);
  expect(filesHolding(version.folder, "before/x")).toEqual([]);
  const { stderr } = await skillcorpus(["remove", "stayer", "--dir", options.dir]);
  expect(stderr).toContain("could not be asked for the number");
});

test("text inside other packages and edited re-hosts go, and near misses are listed", async () => {
  const lines = prose("en", 100).split("\n");
  const part = (count, more) => skill("en", { body: `${lines.slice(0, count).join("\n")}\n${prose("en", more)}` });
  const gone = skill("en", { body: lines.join("\n") });
  const dir = folder();
  const from = [
    repositories({
      "leaver/x": open(gone),
      "packer/x": open(skill(), { "s/references/gone.md": gone.replaceAll("\n", "\r\n") }),
      "cousin/x": open(part(60, 60)),
      "stayer/x": open(),
    }),
  ];
  const edited = repositories({ "editor/x": open(part(90, 60)) });
  const [first, second] = [await build({ dir, from }), await build({ dir, name: "v2", from: [edited] })];
  const receipt = await remove("leaver", { dir });
  expect(receipt.holders.map(({ repository, path }) => `${repository} ${path}`).sort()).toEqual([
    "editor/x SKILL.md",
    "packer/x references/gone.md",
  ]);
  expect(receipt.nearMisses).toMatchObject([{ repository: "cousin/x", share: expect.closeTo(0.6, 0.6) }]);
  for (const more of [{ base: "v1" }, { name: "fresh" }]) {
    const later = await build({ dir, from: [...from, edited], ...more });
    expect(outcomesOf(later)).toEqual({
      "cousin/x/s/SKILL.md": "selected",
      "packer/x/s/SKILL.md": "holds-removed-text",
      "stayer/x/s/SKILL.md": "selected",
    });
  }
  await remove("leaver", { dir, redact: true });
  expect(filesHolding(dir, lines[80]).filter((path) => !path.includes(".cache/git"))).toEqual([]);
  for (const version of [first, second]) expect(await verify(version.folder)).toMatchObject({ faults: [] });
});

test("what is missing is not named once it is removed, and nor is a repository that cannot be seen", async () => {
  const { github, options } = await start({ "leaver/x": open(), "hidden/x": open() });
  github.get("hidden/x").gone = true;
  github.fault = ({ kind, path }) =>
    kind === "git" && path.includes("leaver") ? { status: 500, body: {} } : undefined;
  const more = { ...options, allowMissing: true, limits: { attempts: 1 } };
  const first = await build(more);
  expect(first.manifest).toMatchObject({
    unseen: 1,
    missing: [{ place: { repository: "leaver/x", repositoryId: 2 } }],
  });
  await remove("leaver", { ...options, redact: true });
  const second = await build({ ...more, name: "v2" });
  for (const version of [first, second])
    expect(["leaver", "hidden/x"].flatMap((name) => filesHolding(version.folder, name))).toEqual([]);
});

test("a redaction keeps fields that this release does not know", async () => {
  const dir = folder();
  const { folder: version, manifest } = await build({
    dir,
    from: [repositories({ "leaver/x": open(), "stayer/x": open() })],
  });
  const entries = manifest.entries.map((entry) => ({ ...entry, later: 1, license: { ...entry.license, later: 2 } }));
  writeFileSync(join(version, "manifest.json"), JSON.stringify({ ...manifest, entries, later: 3 }));
  writeFileSync(
    join(version, "candidates.jsonl"),
    readFileSync(join(version, "candidates.jsonl"), "utf8").replaceAll('{"id"', '{"later":4,"id"'),
  );
  await remove("leaver", { dir, redact: true });
  expect(JSON.parse(readFileSync(join(version, "manifest.json")))).toMatchObject({
    later: 3,
    entries: [{ later: 1, license: { later: 2 } }],
  });
  expect(jsonLines(join(version, "candidates.jsonl"))).toMatchObject([{ later: 4 }]);
});

test("scans honour requests, and results are purged", async () => {
  const [dir, results, elsewhere] = [folder(), folder(), folder()];
  const from = [repositories({ "leaver/x": open(), "stayer/x": open() })];
  const version = await build({ dir, from });
  const { id } = entryIn(version, "leaver/x");
  const lone = folder({ "manifest.json": readFileSync(join(version.folder, "manifest.json")) });
  await scan(version.folder, { engines: ["hidden-chars"], results });
  await scan(lone, { engines: ["hidden-chars"], results: elsewhere });
  await report(results, { perSkill: true });
  expect((await remove("leaver", { dir })).results).toEqual([{ folder: results, entries: 1 }]);
  const traces = (root) => [
    ...filesHolding(root, id),
    ...readdirSync(root, { recursive: true }).filter((path) => path.includes(id)),
  ];
  expect(traces(results)).toEqual([]);
  await scan(version.folder, { engines: ["hidden-chars"], results });
  await scan(lone, {
    engines: ["hidden-chars"],
    results: elsewhere,
    removals: (await build({ dir, from, name: "v2" })).folder,
  });
  expect([...traces(results), ...traces(elsewhere)]).toEqual([]);
  expect((await report(results)).scorecard.entries).toBe(1);
  expect((await fetch(version.folder, { out: folder() })).removed).toEqual([id]);
});

test("names that look like other values stay names, in every file and after a rewrite", async () => {
  const names = ["0xdead", "007", "1e3", "true", "null"];
  const from = [repositories(Object.fromEntries([...names, "010", "stayer"].map((name) => [`${name}/x`, open()])))];
  const dir = folder({
    "removals.yaml": `removals:\n${names.map((name) => `  - target: ${name}\n`).join("")}`,
    "corpus.yaml": "title: 1.10\nexclude: [010]",
  });
  await remove("0o7", { dir });
  const version = await build({ dir, from });
  expect([owners(version), version.manifest.about.title]).toEqual([["stayer"], "1.10"]);
});

test("the stricter request wins, a URL's host counts, and a branch with a slash is resolved or refused", async () => {
  const { options, github } = await start({ "one/x": open(), "two/x": open(skill(), { "t/SKILL.md": skill() }) });
  const { dir } = options;
  await build(options);
  await remove("one", options);
  expect(await remove("one", { ...options, as: "pointer" })).toMatchObject({ as: "drop" });
  const foreign = await skillcorpus(
    ["remove", "https://other-forge.invalid/stayer", "--redact", "--dir", dir],
    options,
  );
  expect([foreign.status, foreign.stdout]).toEqual([1, expect.stringMatching(/^Nothing was removed/)]);
  await expect(remove(`${github.url}/two/x/blob/fix/typo/u/SKILL.md`, options)).rejects.toThrow(/Nothing was recorded/);
  expect(await remove(`${github.url}/two/x/blob/fix/typo/t/SKILL.md`, options)).toMatchObject({ matched: 1 });
  expect(Object.keys(outcomesOf(await build({ ...options, name: "v2" })))).toEqual([
    "stayer/x/s/SKILL.md",
    "two/x/s/SKILL.md",
  ]);
  expect((await explain("stayer", { dir })).removal).toBeNull();
  expect(existsSync(join(dir, "v1/skills"))).toBe(true);
});
