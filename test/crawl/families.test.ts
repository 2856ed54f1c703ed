import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { toCsv } from "../../dist/format/export/tables.js";
import { build, census, explain, readVersion, remove, review, split, verify } from "../../dist/index.js";
import { translatedFrom } from "../../dist/rules/provenance/credits.js";
import { amountOf } from "../../dist/rules/skill/amount.js";
import { candidatesOf, entryIn, outcomesOf, placeOf, skillcorpus } from "../support/cli.js";
import { commit } from "../support/git.js";
import { filesHolding, folder, jsonLines } from "../support/scratch.js";
import { MIT, prose, RESERVED, skill } from "../support/skills.js";
import { row, sqliteTable } from "../support/table.js";
import { stamped, work } from "../support/translations.js";

const DAY = 86_400;
const AUTHORS_MIT = MIT.replace("The Example Project", "The Lantern Guild");

/** Commits the repositories a day apart, in the order given. */
function inTurn(world, root = folder(), start = 0) {
  for (const [at, [name, files]] of Object.entries(world).entries())
    commit(join(root, `${name}.git`), files, { time: 1767225600 + DAY * (start + at) });
  return root;
}

const from = (world, options) => build({ dir: folder(), from: [inTurn(world)], ...options });
const one = (text, more = { LICENSE: MIT }) => ({ ...more, "s/SKILL.md": text });
const placesIn = ({ manifest }) => manifest.entries.map(placeOf);

test.each([
  ["with code and another name", { code: true }, "other"],
  ["without code and with another name", { code: false, sections: 9 }, "other"],
  ["that is short and has the same name", { code: false, sections: 2 }, "sorter"],
])("a translation %s is derived, and ships both notices", async (_, shape, as) => {
  const sorter = work("sorter", shape);
  const version = await from({
    "author/x": { LICENSE: AUTHORS_MIT, "a/SKILL.md": sorter("en") },
    "translator/x": one(sorter("ru", { as })),
    "stranger/x": one(work("sorter", shape)("zh")),
  });
  const [original, translation, stranger] = ["author/x", "translator/x", "stranger/x"].map((each) =>
    entryIn(version, each),
  );
  expect(translation).toMatchObject({
    family: original.family,
    possibleTranslations: [original.id],
    provenance: { kind: "derived", relation: "translation", upstream: "author/x", author: "The Lantern Guild" },
    license: { upstream: { repository: "author/x", spdx: "MIT" }, shipped: ["LICENSE", "upstream-LICENSE"] },
  });
  expect([original.provenance.kind, stranger.provenance.kind]).toEqual(["unknown", "unknown"]);
  expect(stranger.family).not.toBe(original.family);
  const read = (path) => readFileSync(join(version.folder, path), "utf8");
  expect(read(`licenses/${translation.id}/upstream-LICENSE`)).toBe(AUTHORS_MIT);
  for (const page of ["ATTRIBUTION.md", "report.html"])
    expect(read(page)).toContain("The Lantern Guild (author/x); translated by the authors of translator/x");
  expect(read("README.md")).toMatch(/Russian +\| 1 +\| 1 \(100/);
  const { families } = await explain("translator", { dir: version.folder });
  expect(families).toMatchObject([{ links: [{ evidence: expect.arrayContaining(["structure"]) }] }]);
  expect((await verify(version.folder)).faults).toEqual([]);
});

test("a licence in a translation's own folder does not lift its original's closed terms", async () => {
  const sorter = work("sorter");
  const world = {
    "author/x": one(sorter("en"), { LICENSE: RESERVED }),
    "translator/x": one(sorter("zh"), { "s/LICENSE": MIT }),
  };
  const { manifest } = await from(world, { languages: ["zh"] });
  expect(manifest.entries).toMatchObject([
    { storage: "pointer", license: { reason: "closed-copy" }, provenance: { kind: "derived" } },
  ]);
});

test("the earlier member is the original whatever its language, and a translator's removal never reaches it", async () => {
  const sorter = work("sorter");
  const options = {
    dir: folder(),
    from: [inTurn({ "author/x": one(sorter("zh")), "translator/x": one(sorter("en")) })],
  };
  expect(entryIn(await build(options), "translator/x").provenance.upstream).toBe("author/x");
  await remove("translator", { ...options, redact: true });
  for (const version of [await readVersion(join(options.dir, "v1")), await build({ ...options, name: "v2" })])
    expect(placesIn(version)).toEqual(["author/x/s/SKILL.md"]);
});

test("an author's removal reaches her translations, also those that come later", async () => {
  const sorter = work("sorter");
  const world = { "author/x": one(sorter("en")), "first/x": one(sorter("zh")), "second/x": one(sorter("zh")) };
  const root = inTurn({ ...world, "stayer/x": one(skill()) });
  const options = { dir: folder(), from: [root] };
  const first = await build(options);
  expect(Object.values(outcomesOf(first)).sort()).toEqual(["same-family", "selected", "selected", "selected"]);
  await remove("author", { ...options, redact: true });
  expect(Object.keys(outcomesOf(first))).toEqual(["stayer/x/s/SKILL.md"]);
  inTurn({ "later/x": one(sorter("ru")) }, root, 9);
  const second = await build({ ...options, name: "v2" });
  expect(Object.keys(outcomesOf(second))).toEqual(["stayer/x/s/SKILL.md"]);
  expect([first, second].flatMap((version) => filesHolding(version.folder, "author/x"))).toEqual([]);
});

test("a README that says so makes a translation, and the original's repository clears the translator's own skills", async () => {
  const sorter = work("sorter");
  const README = "A Russian translation of https://github.com/author/x.";
  const authors = inTurn({ "author/x": { LICENSE: MIT, "sorter/SKILL.md": sorter("en") } });
  const translators = inTurn(
    { "translator/y": { LICENSE: MIT, "README.md": README, "a/SKILL.md": sorter("ru"), "b/SKILL.md": skill("ru") } },
    folder(),
    1,
  );
  const shown = ({ manifest }) => manifest.entries.map(({ provenance, storage }) => `${provenance.kind} ${storage}`);
  expect(shown(await build({ dir: folder(), from: [translators] }))).toEqual(["derived pointer", "derived pointer"]);
  expect(shown(await build({ dir: folder(), from: [translators], reference: [authors] }))).toEqual([
    "derived copy",
    "unknown copy",
  ]);
});

test.each([
  ["Übersetzung von https://github.com/a/b", ["a/b"]],
  ["本项目是 [b](https://github.com/a/b) 的中文版", ["a/b"]],
  ["- Chinese translation of the skills: https://github.com/a/b", []],
  ["A translation of this project is at https://github.com/a/b", []],
  ["There is a German version of it at https://github.com/a/kit-de", []],
])("the README line %s names %j as the original", (line, originals) => {
  expect(translatedFrom(line, "me/kit")).toEqual(originals);
});

test("a copy of an older version is a revision, and gives way to the original", async () => {
  const [old, current] = [skill(), skill()];
  const root = inTurn({ "author/x": one(old), "keeper/x": one(old) });
  inTurn({ "author/x": one(current) }, root, 5);
  const version = await build({ dir: folder(), from: [root] });
  expect(candidatesOf(version)).toMatchObject([
    { repository: "author/x", outcome: "selected" },
    {
      outcome: "same-family",
      provenance: { relation: "revision", upstream: "author/x" },
      links: [{ evidence: ["history"] }],
    },
  ]);
});

test("a clone that shares its original's first commit does not take its place", async () => {
  const files = { ...one(skill()), "README.md": "Install from https://github.com/writer/x" };
  const root = folder();
  for (const name of ["clone/x", "writer/x"]) commit(join(root, `${name}.git`), files);
  expect(placesIn(await build({ dir: folder(), from: [root] }))).toEqual(["writer/x/s/SKILL.md"]);
});

test("a template gives one skill before any second, and its skills are no family", async () => {
  const apps = Object.fromEntries(
    ["ash", "elm", "fir", "oak", "yew"].map((name) => [`${name}/SKILL.md`, stamped(name)]),
  );
  const world = { "maker/x": { ...apps, "plain/SKILL.md": skill("en", { body: prose("en", 8) }) } };
  const few = await from(world, { perLanguage: 2, perRepository: 9 });
  const stampedLines = candidatesOf(few).filter(({ template }) => template);
  expect(stampedLines.map(({ outcome }) => outcome).sort()).toEqual([...Array(4).fill("same-template"), "selected"]);
  expect(new Set(stampedLines.map(({ family }) => family)).size).toBe(5);
  expect((await verify(few.folder)).faults).toEqual([]);
  expect(placesIn(await from(world, { perLanguage: 5, perRepository: 9 }))).toHaveLength(5);
});

function threeLanguages() {
  const works = Array.from({ length: 6 }, (_, at) => work(`w${at}`));
  const filesIn = (language, count) => ({
    LICENSE: MIT,
    ...Object.fromEntries(works.slice(0, count).map((write, at) => [`w${at}/SKILL.md`, write(language)])),
  });
  return {
    "author/x": filesIn("en", 6),
    "chinese/x": filesIn("zh", 5),
    "russian/x": filesIn("ru", 4),
    "alone/x": one(skill("ru")),
  };
}

test("--parallel selects whole families, and --originals none that is derived", async () => {
  const [root, dir] = [inTurn(threeLanguages()), folder()];
  const { stdout } = await skillcorpus([
    "build",
    "--dir",
    dir,
    "--from",
    root,
    "--parallel",
    "--languages",
    "en,zh,ru",
  ]);
  expect(stdout).toContain("Too few families have a member in each of en, zh, ru: 4 could be selected");
  const parallel = await readVersion(join(dir, "v1"));
  expect(parallel.manifest.entries.map(({ possibleTranslations }) => possibleTranslations.length)).toEqual(
    Array(12).fill(2),
  );
  expect(outcomesOf(parallel)["alone/x/s/SKILL.md"]).toBe("not-parallel");
  expect((await verify(parallel.folder)).faults).toEqual([]);
  expect(placesIn(await build({ dir, from: [root], base: "v1" }))).toEqual(placesIn(parallel));
  const originals = await build({ dir: folder(), from: [root], originals: true });
  expect(candidatesOf(originals).filter(({ outcome }) => outcome === "derived")).toHaveLength(9);
  await expect(build({ dir: folder(), from: [root], parallel: true })).rejects.toThrow("Too few families");
  await expect(build({ dir, from: [root], parallel: true, originals: true })).rejects.toThrow("Give one of them");
});

test("a table has families too, and the census counts them", async () => {
  const sorter = work("sorter");
  const table = sqliteTable(
    [row("author/x", "s/SKILL.md", sorter("en")), row("translator/x", "s/SKILL.md", sorter("zh"))],
    [],
  );
  const { languages } = await census({ dir: folder(), from: [table] });
  expect([languages.en.translations, languages.zh.translations]).toEqual([0, 1]);
});

test("no family and no owner crosses a split", async () => {
  const others = Array.from({ length: 30 }, (_, at) => [`owner${at}/x`, one(skill(at % 2 ? "en" : "de"))]);
  const version = await from({ ...threeLanguages(), ...Object.fromEntries(others) });
  const out = join(folder(), "split.jsonl");
  const { parts } = await split(version.folder, { shares: [60, 20, 20], out });
  expect(parts.map(({ languages }) => languages.de)).toEqual([9, 3, 3]);
  const rows = jsonLines(out);
  for (const key of ["family", "repository"])
    expect(new Set(rows.map((each) => each[key] + each.split)).size).toBe(new Set(rows.map((each) => each[key])).size);
  expect((await skillcorpus(["split", version.folder, "--shares", "80,x", "--out", out])).status).toBe(2);
});

test("a sheet for a named entry undoes a wrong link", async () => {
  const sorter = work("sorter");
  const options = { dir: folder(), from: [inTurn({ "author/x": one(sorter("en")), "other/x": one(sorter("zh")) })] };
  const first = await build(options);
  const sheet = join(folder(), "sheet.csv");
  await review(first.folder, { out: sheet, entry: ["other/x/sorter"] });
  const rows = parse(readFileSync(sheet), { bom: true, columns: true });
  expect(rows).toMatchObject([
    { why: "named", evidence: expect.stringContaining("derived (translation) from author/x") },
  ]);
  const answered = { ...rows[0], your_credit: "Unrelated", your_reason: "Only the form is alike" };
  writeFileSync(sheet, toCsv([Object.keys(answered), Object.values(answered)]));
  await review(first.folder, { import: [sheet], by: "people" });
  const second = await build({ ...options, base: "v1" });
  expect(entryIn(second, "other/x").provenance).toEqual({ kind: "own", evidence: [{ sign: "curator" }] });
  expect(entryIn(second, "other/x").family).not.toBe(entryIn(second, "author/x").family);
});

test("length counts a Cyrillic letter once, and a Chinese character as three letters", () => {
  expect(["word", "шаги", "步骤a😀"].map(amountOf)).toEqual([
    { characters: 4, textLength: 4 },
    { characters: 4, textLength: 4 },
    { characters: 4, textLength: 8 },
  ]);
});
