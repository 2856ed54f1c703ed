import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verify } from "../../dist/corpus/verify.js";
import { build } from "../../dist/crawl/build.js";
import { readVersion } from "../../dist/format/version.js";
import { remove } from "../../dist/stores.js";
import { entryIn, outcomesOf, repositories, skillcorpus } from "../support/cli.js";
import { blobOf, commit, git } from "../support/git.js";
import { FakeGithub } from "../support/github.js";
import { contents, filesHolding, folder } from "../support/scratch.js";
import { MIT, prose, skill } from "../support/skills.js";
import { row, sqliteTable } from "../support/table.js";

const text = skill();
const own = { LICENSE: MIT, "a/SKILL.md": text };
const EARLY = { createdAt: "2025-11-01T00:00:00Z" };
const LATE = { createdAt: "2026-03-01T00:00:00Z" };
const placesIn = ({ manifest }) => manifest.entries.map(({ repository }) => repository);

async function withMirror() {
  const github = await FakeGithub.start({ "other/x": { LICENSE: MIT, "a/SKILL.md": skill() } });
  github.add("mirror/x", own, LATE);
  return { github, options: { dir: folder(), env: github.env, languages: ["en"] } };
}

test("a kept copy whose original turns up under an open licence ships that notice too", async () => {
  const { options } = await withMirror();
  await build(options);
  const second = await build({ ...options, base: "v1", reference: [repositories({ "maker/x": own })] });
  expect(entryIn(second, "mirror/x")).toMatchObject({
    license: { reason: "open", upstream: { repository: "maker/x", spdx: "MIT" }, shipped: ["upstream-LICENSE"] },
    provenance: { kind: "borrowed", upstream: "maker/x" },
  });
  expect((await verify(second.folder)).faults).toEqual([]);
});

test.each([
  ["a repository", () => repositories({ "maker/x": { "a/SKILL.md": text } })],
  [
    "a table",
    () => sqliteTable([row("maker/x", "a/SKILL.md", text)], [{ full_name: "maker/x", created_at: EARLY.createdAt }]),
  ],
])("%s as a reference gives no entry, and turns a kept copy into a pointer", async (_, reference) => {
  const { options } = await withMirror();
  expect(entryIn(await build(options), "mirror/x")).toMatchObject({ storage: "copy", provenance: { kind: "unknown" } });
  const second = await build({ ...options, base: "v1", reference: [reference()] });
  expect(entryIn(second, "mirror/x")).toMatchObject({
    license: { reason: "installed", shipped: [] },
    provenance: { kind: "borrowed", upstream: "maker/x", evidence: [{ sign: "reference" }] },
  });
  expect(Object.keys(outcomesOf(second))).toEqual(["mirror/x/a/SKILL.md", "other/x/a/SKILL.md"]);
  expect((await verify(second.folder)).faults).toEqual([]);
});

test("a later copy in a reference takes nothing from the author", async () => {
  const github = await FakeGithub.start();
  github.add("maker/x", own, EARLY);
  const table = sqliteTable(
    [row("mirror/x", "a/SKILL.md", text)],
    [{ full_name: "mirror/x", created_at: LATE.createdAt }],
  );
  expect(entryIn(await build({ dir: folder(), env: github.env, reference: [table] }), "maker/x").storage).toBe("copy");
});

test("an entry of older rules is looked at again, at its own pin", async () => {
  const lock = JSON.stringify({ skills: { a: { installedAt: 1 } } });
  const from = [repositories({ "host/x": { ...own, ".clawhub/lock.json": lock } })];
  const { manifest } = await build({ dir: folder(), from });
  const license = {
    ...manifest.entries[0].license,
    reason: "open",
    files: [{ path: "LICENSE", blob: blobOf(MIT), finding: "MIT" }],
  };
  const entries = [
    { ...manifest.entries[0], provenance: undefined, installedFrom: undefined, storage: "copy", license },
  ];
  const base = join(
    folder({ "manifest.json": JSON.stringify({ ...manifest, rulesVersion: 2, entries }) }),
    "manifest.json",
  );
  expect(entryIn(await build({ dir: folder(), from, base }), "host/x")).toMatchObject({
    storage: "pointer",
    provenance: { kind: "borrowed" },
  });
});

test("own work is selected first, and attribution never names the host of a borrowed copy", async () => {
  const long = skill("en", { extra: "license: MIT\nsource: maker/skills\n", body: prose("en", 40) });
  const from = [repositories({ "host/x": { LICENSE: MIT, "a/SKILL.md": long }, "maker/y": own })];
  expect(placesIn(await build({ dir: folder(), from, perLanguage: 1 }))).toEqual(["maker/y"]);
  const version = await build({ dir: folder(), from });
  const { id } = entryIn(version, "host/x");
  expect(readFileSync(join(version.folder, "licenses", id, "MIT.txt"), "utf8")).toContain(
    "the authors of maker/skills",
  );
  expect(readFileSync(join(version.folder, "ATTRIBUTION.md"), "utf8")).toMatch(
    /the authors of maker\/skills +\| borrowed/,
  );
});

test("an archive does not stand for its owner's live skill", async () => {
  const from = [
    repositories({ "o/x": { "_archive/a/SKILL.md": `${text}\nOne more line.`, "skills/a/SKILL.md": text } }),
  ];
  expect((await build({ dir: folder(), from })).manifest.entries.map(({ path }) => path)).toEqual([
    "skills/a/SKILL.md",
  ]);
});

test.each([
  ["before", true],
  ["after", false],
])("a mirror that removes itself %s the author is found does not remove the author", async (_, isRemovedFirst) => {
  const { github, options } = await withMirror();
  await build(options);
  if (isRemovedFirst) await remove("mirror", { ...options, redact: true });
  github.add("maker/x", own, EARLY);
  if (!isRemovedFirst) {
    await build({ ...options, name: "v2" });
    await remove("mirror", { ...options, redact: true });
    expect(placesIn(await readVersion(join(options.dir, "v2")))).toContain("maker/x");
  }
  expect(placesIn(await build({ ...options, name: "v3" }))).toEqual(["maker/x", "other/x"]);
});

test("a dry run shows whose work would go, and changes nothing", async () => {
  const { options } = await withMirror();
  await build(options);
  const before = contents(options.dir);
  const { stdout } = await skillcorpus(["remove", "mirror", "--dry-run", "--redact", "--dir", options.dir], options);
  expect(stdout).toMatch(/mirror\/x\/a\/SKILL.md\n +unknown: .*copies of it go too/);
  expect(contents(options.dir)).toEqual(before);
});

test("a dry run also lists the skills that are no entries", async () => {
  const options = { dir: folder(), from: [repositories({ "a/x": { "s/SKILL.md": skill(), "t/SKILL.md": skill() } })] };
  await build({ ...options, perRepository: 1 });
  const { entries, others } = await remove("a", { ...options, dryRun: true });
  expect([entries.length, others.length]).toEqual([1, 1]);
});

test("a shallow clone gives no dates, and a branch named grafted is no sign of one", async () => {
  const root = folder();
  commit(join(root, "a/x.git"), { "s/SKILL.md": skill() });
  commit(join(root, "a/x.git"), { "t/SKILL.md": skill() });
  const tip = git(join(root, "a/x.git"), ["rev-parse", "HEAD"]);
  git(join(root, "a/x.git"), ["branch", "grafted"]);
  const datesIn = async () => (await build({ dir: folder(), from: [root] })).manifest.entries[0].dates?.committed;
  expect(await datesIn()).toBe("2026-01-01T00:00:00.000Z");
  writeFileSync(join(root, "a/x.git/shallow"), `${tip}\n`);
  expect(await datesIn()).toBeUndefined();
});

test("a repository that is named by its old name, or is a fork, does not enter", async () => {
  const { github, options } = await withMirror();
  github.add("forker/x", { "a/SKILL.md": skill() }, { fork: true });
  github.renameOwner("mirror", "renamed");
  await remove("renamed", options);
  const version = await build({ ...options, from: ["mirror/x", "forker/x", "other/x"] });
  expect(outcomesOf(version)).toEqual({ "forker/x/a/SKILL.md": "fork", "other/x/a/SKILL.md": "selected" });
});

test("a clone enters if it is public, or if it is of a plain address that cannot be asked", async () => {
  const { github, options } = await withMirror();
  github.add("secret/x", own, { private: true });
  const origins = {
    "other/x": `${github.url}/other/x.git`,
    "secret/x": `${github.url}/secret/x.git`,
    "offline/x": "https://forge.invalid/offline/x.git",
    "keyed/x": "git@forge.invalid:keyed/x.git",
  };
  const root = repositories(Object.fromEntries(Object.keys(origins).map((name) => [name, { "a/SKILL.md": skill() }])));
  for (const [name, url] of Object.entries(origins)) git(join(root, `${name}.git`), ["remote", "add", "origin", url]);
  const version = await build({ ...options, from: [root] });
  expect(placesIn(version)).toEqual(["offline/x", "other/x"]);
  expect(filesHolding(options.dir, "secret/x")).toEqual([]);
  expect(placesIn(await build({ ...options, name: "v2", from: [root], assumePublic: true }))).toHaveLength(4);
});
