import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { build, diff, explain, fetch, remove, verify } from "../../../dist/index.js";
import { skillId } from "../../../dist/rules/identity.js";
import { RemovalList } from "../../../dist/rules/rulings/list.js";
import { Rulings } from "../../../dist/rules/rulings/rulings.js";
import { entryIn, outcomesOf, repositories } from "../../support/cli.js";
import { FakeGithub } from "../../support/github.js";
import { filesHolding, folder } from "../../support/scratch.js";
import { MIT, prose, skill } from "../../support/skills.js";

const MARK = "Wording that must leave the cache";
const body = `${MARK}.\n${prose("en", 40)}`;
const world = () => ({
  "leaver/skills": { LICENSE: MIT, "mine/SKILL.md": skill("en", { extra: "license: MIT\n", body }) },
  "mirror/skills": { "near/SKILL.md": skill("en", { name: "near", body: `${body}\nAdapted.` }) },
  "stayer/skills": { LICENSE: MIT, "own/SKILL.md": skill() },
});

const cacheHolds = (dir, text) => filesHolding(join(dir, ".cache"), text).length > 0;

test("a removed owner stays out through a rename, new skills, copies and a lost cache", async () => {
  const github = await FakeGithub.start(world());
  const options = { dir: folder(), env: github.env, languages: ["en"] };
  const { dir } = options;
  const first = await build(options);
  const { id } = entryIn(first, "leaver/skills");
  expect(cacheHolds(dir, MARK)).toBe(true);

  const receipt = await remove("Leaver", { dir });
  expect(receipt).toMatchObject({
    as: "drop",
    matched: 2,
    purged: { files: 2, repositories: 2 },
    versions: [{ name: "v1", entries: [id], copies: 1, revision: null }],
  });
  expect(cacheHolds(dir, MARK)).toBe(false);

  github.renameOwner("leaver", "renamed");
  github.add("renamed/later", { "SKILL.md": skill("en", { body: `${MARK}.\n${prose("en")}` }) });
  github.add("exact/skills", github.get("renamed/skills").files);
  github.add("late-mirror/skills", { "SKILL.md": skill("en", { name: "late", body: `${body}\nWith thanks.` }) });
  github.reindex();
  github.requests = [];
  const second = await build({ ...options, base: "v1" });
  expect(second.manifest).toMatchObject({ removed: 5, entries: [entryIn(first, "stayer/skills")] });
  expect(github.requests.filter(({ kind }) => kind === "raw").map(({ path }) => path.split("/")[2])).toEqual([
    "late-mirror",
  ]);
  for (const trace of ["leaver", "renamed", "mirror", "exact/", id, MARK])
    expect(filesHolding(second.folder, trace)).toEqual([]);
  expect(cacheHolds(dir, MARK)).toBe(false);
  expect((await diff(first.folder, second.folder)).changes).toMatchObject([
    { change: "dropped", id, reason: "it was removed on request" },
  ]);
  for (const target of ["leaver", "renamed", "leaver/skills", id])
    expect(await explain(target, { dir })).toMatchObject({ removal: "drop", skills: [] });
  expect((await explain("leaver", { dir: second.folder })).removal).toBe("drop");

  const out = folder();
  await fetch(first.folder, { out });
  expect((await fetch(first.folder, { out, removals: second.folder })).removed).toEqual([id]);
  expect(readdirSync(out)).toEqual([entryIn(first, "stayer/skills").id]);

  for (const name of [".cache", "v1", "v2"]) rmSync(join(dir, name), { recursive: true });
  expect(outcomesOf(await build(options))).toEqual({ "stayer/skills/own/SKILL.md": "selected" });
  expect(cacheHolds(dir, MARK)).toBe(false);
});

test("a request that matches nothing is recorded, and holds before any download under the present name", async () => {
  const github = await FakeGithub.start(world());
  const dir = folder({ "removals.yaml": "# My own note.\nremovals:\n" });
  const warnings = [];
  await remove("renamed", { dir, env: github.env, onProgress: ({ message }) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringContaining("does not know"), expect.stringContaining("matches nothing")]);
  expect(readFileSync(join(dir, "removals.yaml"), "utf8")).toMatch(/# My own note[^$]*target: renamed/);
  github.renameOwner("leaver", "renamed");
  github.requests = [];
  const version = await build({ dir, env: github.env, languages: ["en"] });
  // It was never an entry, so what others host is not affected.
  expect(Object.keys(outcomesOf(version))).toEqual(["mirror/skills/near/SKILL.md", "stayer/skills/own/SKILL.md"]);
  expect(github.requests.filter(({ path }) => /leaver|renamed/.test(path))).toEqual([]);
});

test("ids and removal hashes stay as released, since published versions hold them", () => {
  const repository = { host: "example.invalid", repository: "Some/Name", repositoryId: 7, ownerId: 3 };
  const skill = { ...repository, path: "pdf/SKILL.md", id: skillId(repository, "pdf/SKILL.md"), blob: "a".repeat(40) };
  const hash = (key) => createHash("sha256").update(key).digest("hex");
  expect(skill.id).toBe(`pdf-${hash("example.invalid/7\0pdf/SKILL.md").slice(0, 12)}`);
  for (const key of [
    "owner name some",
    "owner number example.invalid 3",
    "repository number example.invalid 7 pdf",
    `id ${skill.id}`,
    `blob ${skill.blob}`,
  ]) {
    expect(new Rulings([], [], new RemovalList({ drop: [hash(key)] })).modeFor(skill)).toBe("drop");
  }
  // Someone else who takes a removed owner's old name has another number, and is not covered.
  expect(
    new Rulings(
      [],
      [],
      new RemovalList({ drop: ["owner unnumbered some", "owner number example.invalid 4"].map(hash) }),
    ).modeFor(skill),
  ).toBeUndefined();
});

test("a withdrawn request lets the skill back in", async () => {
  const options = { dir: folder(), from: [repositories(world())] };
  const first = await build(options);
  await remove(entryIn(first, "leaver/skills").url, options);
  expect((await build({ ...options, name: "v2" })).manifest.entries).toHaveLength(1);
  writeFileSync(join(options.dir, "removals.yaml"), "");
  const warnings = [];
  const third = await build({ ...options, name: "v3", onProgress: ({ message }) => message && warnings.push(message) });
  expect(third.manifest.entries).toEqual(first.manifest.entries);
  expect(warnings).toEqual([expect.stringContaining("no requests any more")]);
});

test("--as pointer keeps the entry without a copy, and --redact reaches existing versions", async () => {
  const options = { dir: folder(), from: [repositories(world())] };
  const first = await build(options);
  const { id } = entryIn(first, "leaver/skills");
  await remove(id, { ...options, as: "pointer" });
  const second = await build({ ...options, base: "v1" });
  expect(entryIn(second, "leaver/skills")).toMatchObject({ storage: "pointer", license: { reason: "on-request" } });
  expect(filesHolding(second.folder, MARK)).toEqual([]);

  expect((await remove(id, { ...options, as: "pointer", redact: true })).versions).toMatchObject([
    { name: "v1", revision: 2 },
  ]);
  expect(existsSync(join(first.folder, `skills/${id}.tar`))).toBe(false);
  expect((await verify(first.folder)).faults).toEqual([]);

  expect((await remove("leaver/skills", { ...options, redact: true })).versions).toMatchObject([
    { name: "v1", revision: 3 },
    { name: "v2", revision: 2 },
  ]);
  expect((await remove("leaver/skills", { ...options, redact: true })).versions).toEqual([]);
  for (const { folder: path } of [first, second]) {
    for (const trace of ["leaver", "mirror", MARK]) expect(filesHolding(path, trace)).toEqual([]);
    expect((await verify(path)).faults).toEqual([]);
    expect(await fetch(path, { out: folder() })).toMatchObject({
      removed: [id],
      failed: [],
      fetched: [entryIn(first, "stayer/skills").id],
    });
  }
  expect(Object.keys(outcomesOf(await build({ ...options, name: "v3" })))).toEqual(["stayer/skills/own/SKILL.md"]);
});
