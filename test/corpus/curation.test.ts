import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { build, fetch, remove, review } from "../../dist/index.js";
import { entryIn, placeOf, ROOT, repositories, skillcorpus } from "../support/cli.js";
import { FakeGithub } from "../support/github.js";
import { contents, filesHolding, folder } from "../support/scratch.js";
import { MIT, RESERVED, skill } from "../support/skills.js";

const open = (text = skill(), more = {}) => ({ LICENSE: MIT, "skills/pdf/SKILL.md": text, ...more });
const REFRESH = { base: "latest", refresh: true, ifChanged: true };

async function built(world = { "ann/x": open(), "ben/x": open() }, more = {}) {
  const [dir, root] = [folder(), repositories(world)];
  return { dir, root, version: await build({ dir, from: [root], ...more }) };
}

async function answer({ version }, rows, { encoding = "utf8", ...options } = {}) {
  const [sheet, warnings] = [join(folder(), "sheet.csv"), []];
  writeFileSync(sheet, iconv.encode(["id,why,your_language,your_exclude,your_reason", ...rows].join("\n"), encoding));
  const onProgress = ({ message }) => warnings.push(message);
  return { ...(await review(version.folder, { import: [sheet], by: "people", onProgress, ...options })), warnings };
}

test("a build on a base reads the base's sources and references, and publishes no path", async () => {
  const text = skill();
  const reference = repositories({ "maker/x": { ...open(text), LICENSE: RESERVED } });
  const { dir, root } = await built({ "mirror/x": open(text) }, { reference: [reference] });
  const second = await build({ dir, base: "latest", refresh: true });
  expect(entryIn(second, "mirror/x")).toMatchObject({ storage: "pointer", provenance: { upstream: "maker/x" } });
  expect(
    [root, reference].flatMap((path) => filesHolding(dir, path)).filter((file) => !file.startsWith(".cache")),
  ).toEqual([]);
  rmSync(join(dir, ".cache"), { recursive: true });
  await expect(build({ dir, base: "latest" })).rejects.toThrow("Give --from and --reference again");
});

test("--if-changed notices a reference that changed, and writes a request once", async () => {
  const text = skill();
  const { dir } = await built(
    { "mirror/x": open(text), "ben/x": open() },
    { reference: [join(repositories({ "one/x": open() }), "one/x.git")] },
  );
  expect((await build({ dir, ...REFRESH })).isUnchanged).toBe(true);
  const reference = [join(repositories({ "two/x": open(text) }), "two/x.git")];
  expect(entryIn(await build({ dir, ...REFRESH, reference }), "mirror/x").provenance.upstream).toBe("two/x");
  await remove("ben", { dir, as: "pointer" });
  expect(entryIn(await build({ dir, ...REFRESH }), "ben/x").storage).toBe("pointer");
  expect((await build({ dir, ...REFRESH })).isUnchanged).toBe(true);
});

test("a scheduled corpus with room gains a new skill", async () => {
  const github = await FakeGithub.start({ "ann/x": open() });
  const options = { dir: folder(), env: github.env, languages: ["en"] };
  await build(options);
  expect((await build({ ...options, ...REFRESH })).isUnchanged).toBe(true);
  github.add("ben/x", open());
  github.reindex();
  expect((await build({ ...options, ...REFRESH })).manifest.entries).toHaveLength(2);
});

test.each(["ann/x/pdf", "ann/x/Tidy", "https://skills.sh/ann/x/pdf", "skills.sh/ann/x/tidy?tab=files"])(
  "%s removes that one skill",
  async (target) => {
    const { dir } = await built({
      "ann/x": open(skill(), { "skills/notes/SKILL.md": skill("en", { name: "notes" }) }),
    });
    expect((await remove(target, { dir })).entries.map(placeOf)).toEqual(["ann/x/skills/pdf/SKILL.md"]);
  },
);

test("a target that matches nothing fails, and names the nearest", async () => {
  const { dir } = await built();
  const { status, stdout } = await skillcorpus(["remove", "ann/x/pdff", "--dir", dir]);
  expect([status, stdout]).toEqual([1, expect.stringContaining("Did you mean ann/x/skills/pdf")]);
});

test("fetch deletes a redacted package, and keeps the files that the user added", async () => {
  const { dir, version } = await built({
    "ann/x": open(skill(), { "skills/pdf/run.py": "print(1)" }),
    "ben/x": open(),
  });
  const [out, { id }] = [folder(), entryIn(version, "ann/x")];
  await fetch(version.folder, { out });
  writeFileSync(join(out, id, "mine.txt"), "My notes");
  await remove("ann", { dir, redact: true });
  await fetch(version.folder, { out });
  expect(Object.keys(contents(join(out, id)))).toEqual(["mine.txt"]);
});

test("a reviewer's later answer replaces her earlier one, also when she goes back", async () => {
  const corpus = await built();
  const { id } = entryIn(corpus.version, "ann/x");
  const said = async (cells) =>
    (await answer(corpus, [`${id},sample,${cells}`], { reviewer: "First" })).verdicts.map(({ answers }) => answers);
  expect(await said("de,yes,Spam")).toEqual([["de"], ["out"]]);
  expect(await said("ok,,")).toEqual([]);
  expect(await said("de,yes,Spam")).toEqual([["de"], ["out"]]);
});

test("a redacted row is skipped, and a repeated sheet counts once, each with a note", async () => {
  const corpus = await built();
  const rows = corpus.version.manifest.entries.map(({ id }) => `${id},sample,ok,,`);
  await remove("ann", { dir: corpus.dir, redact: true });
  expect(await answer(corpus, rows)).toMatchObject({
    agreement: { language: { total: 1 } },
    warnings: [expect.stringContaining("Skipped 1 row")],
  });
  expect((await answer(corpus, rows)).warnings.join()).toContain("counts once");
});

test.each([
  ["win1251", "Вредоносный код"],
  ["gbk", "恶意代码"],
  ["win1250", "Złośliwy kod"],
  ["win1252", "Вредоносный код"],
])("a reason in %s is refused with the cause, and never misread", async (encoding, reason) => {
  const corpus = await built();
  const rows = [`${corpus.version.manifest.entries[0].id},sample,,yes,${reason}`];
  await expect(answer(corpus, rows, { encoding })).rejects.toThrow("CSV UTF-8");
  expect((await answer(corpus, rows)).verdicts[0].reason).toContain(reason);
});

test("corpus.YAML is not passed over", async () => {
  await expect(build({ dir: folder({ "corpus.YAML": "exclude: [ann]" }), sample: true })).rejects.toThrow(
    "Rename corpus.YAML",
  );
});

test("the scheduled refresh verifies before it proposes, and builds with no token that can write", () => {
  const { jobs } = parse(readFileSync(join(ROOT, "examples/refresh.yml"), "utf8"));
  const scriptOf = ({ steps }) => steps.map(({ run = "" }) => run).join("\n");
  expect(jobs.build.permissions).toEqual({ contents: "read" });
  expect(scriptOf(jobs.build)).toMatch(/skillcorpus build.*skillcorpus verify.*skillcorpus diff/s);
  expect(scriptOf(jobs.propose)).toMatch(/git push origin "\$branch".*gh pr create/s);
  expect(scriptOf(jobs.propose)).not.toMatch(/npm|skillcorpus/);
});
