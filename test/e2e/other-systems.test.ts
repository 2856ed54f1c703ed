import fs, { readdirSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { build, fetch, remove, scan, verify } from "../../dist/index.js";
import { digestOf } from "../../dist/rules/package.js";
import { sizeOfFolder } from "../../dist/support/files.js";
import { outcomesOf, repositories } from "../support/cli.js";
import { commit, executable } from "../support/git.js";
import { FakeGithub } from "../support/github.js";
import { folder, jsonLines } from "../support/scratch.js";
import { MIT, skill } from "../support/skills.js";

// These tests run on Linux. Each imitates the one trait of macOS or Windows that it is about.

const { platform } = process;
afterEach(() => {
  Object.defineProperty(process, "platform", { value: platform });
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});

function replace(name, wrap) {
  const real = fs.promises[name];
  vi.spyOn(fs.promises, name).mockImplementation(wrap(real));
  syncBuiltinESMExports();
}

test("on a disk with no execute bit, a package with a script is fetched, tabled, scanned and removed", async () => {
  const from = [repositories({ "o/x": { "a/SKILL.md": skill(), "a/run.sh": executable("true\n") } })];
  const dir = folder();
  const version = await build({ dir, from });
  replace("writeFile", (write) => (path, content, options) => write(path, content, { ...options, mode: 0o644 }));
  const out = folder();
  const tables = folder();
  await fetch(version.folder, { out, table: join(tables, "t.jsonl") });
  expect(jsonLines(join(tables, "t-files.jsonl")).map(({ path, executable }) => [path, executable])).toEqual([
    ["SKILL.md", false],
    ["run.sh", true],
  ]);
  expect((await fetch(version.folder, { out })).present).toHaveLength(1);
  const results = folder();
  await scan(version.folder, { engines: ["hidden-chars"], results, samples: false, plant: 0 });
  expect(readdirSync(join(results, "raw/hidden-chars"))).toContain(`${version.manifest.entries[0].id}.json`);
  await remove("o", { dir });
  await fetch(version.folder, { out });
  expect(readdirSync(out)).toEqual([]);
});

test("a package with a name that Windows refuses is no entry", async () => {
  const names = ["what?.md", "a|b", "nul", "docs/COM1.txt", "ends.", "a:b", "null.md"];
  const files = names.flatMap((name, at) => [
    [`s${at}/SKILL.md`, skill()],
    [`s${at}/${name}`, "x"],
  ]);
  const version = await build({ dir: folder(), from: [repositories({ "o/x": Object.fromEntries(files) })] });
  expect(Object.values(outcomesOf(version))).toEqual([...Array(6).fill("unsafe-path"), "selected"]);
});

test("on Windows, such an entry of an older version fails alone", async () => {
  const text = skill();
  const root = repositories({ "o/x": { "a/SKILL.md": text, "a/what.md": "x" }, "p/y": { "SKILL.md": skill() } });
  const { manifest } = await build({ dir: folder(), from: [root] });
  const files = { "SKILL.md": text, "what?.md": "x" };
  const gitDir = commit(join(root, "o/x.git"), { "a/SKILL.md": text, "a/what?.md": "x" });
  const older = {
    ...manifest.entries[0],
    commit: fs.readFileSync(join(gitDir, "refs/heads/trunk"), "utf8").trim(),
    digest: digestOf(Object.entries(files).map(([path, each]) => ({ path, mode: "100644", bytes: Buffer.from(each) }))),
  };
  const path = folder({ "manifest.json": JSON.stringify({ ...manifest, entries: [older, manifest.entries[1]] }) });
  expect((await fetch(path, { out: folder() })).fetched).toHaveLength(2);
  Object.defineProperty(process, "platform", { value: "win32" });
  expect(await fetch(path, { out: folder() })).toMatchObject({
    fetched: [manifest.entries[1].id],
    failed: [{ id: older.id, reason: "Windows cannot hold a file named what?.md" }],
  });
});

test("the files that Finder leaves are no fault of a version or a package", async () => {
  const from = [
    repositories({ "o/x": { LICENSE: MIT, "a/SKILL.md": skill(), "b/SKILL.md": skill(), "b/.DS_Store": "own" } }),
  ];
  const version = await build({ dir: folder(), from });
  const out = folder();
  const [plain] = (await fetch(version.folder, { out })).fetched;
  for (const place of [version.folder, join(version.folder, "skills"), out, join(out, plain)])
    writeFileSync(join(place, ".DS_Store"), "view");
  expect((await verify(version.folder)).faults).toEqual([]);
  expect(await fetch(version.folder, { out })).toMatchObject({ fetched: [], failed: [] });
});

test("a repository that uses SHA-256 is found, pinned, verified and fetched", async () => {
  const github = await FakeGithub.start({ "old/x": { LICENSE: MIT, "a/SKILL.md": skill() } });
  github.add("new/x", { "a/SKILL.md": skill(), "a/notes.md": "x" }, { objectFormat: "sha256" });
  const { env } = github;
  const searched = await build({ dir: folder(), env, languages: ["en"] });
  const listed = await build({ dir: folder(), env, from: [`${github.url}/new/x`] });
  for (const version of [searched, listed]) {
    expect(version.manifest.entries[0]).toMatchObject({
      repository: "new/x",
      commit: expect.stringMatching(/^\w{64}$/),
    });
    expect((await verify(version.folder, { remote: true, env })).faults).toEqual([]);
    expect((await fetch(version.folder, { out: folder(), env })).failed).toEqual([]);
  }
});

test("a folder that cannot be listed counts as over any limit, and one that has vanished as empty", async () => {
  const root = folder({ "a/file": "12345", "b/file": "123" });
  const failing = (code) => (list) => (path, options) =>
    path.endsWith("b") ? Promise.reject(Object.assign(new Error(code), { code })) : list(path, options);
  replace("readdir", failing("ENOENT"));
  expect(await sizeOfFolder(root)).toBe(5);
  vi.restoreAllMocks();
  replace("readdir", failing("EACCES"));
  expect(await sizeOfFolder(root)).toBe(Number.POSITIVE_INFINITY);
});
