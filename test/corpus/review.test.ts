import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { build, cite, diff, explain, remove, review, verify } from "../../dist/index.js";
import { kappa } from "../../dist/support/statistics.js";
import { entryIn, repositories } from "../support/cli.js";
import { commit } from "../support/git.js";
import { folder } from "../support/scratch.js";
import { MIT, prose, skill } from "../support/skills.js";

async function reviewed() {
  const world = {
    "a/skills": { LICENSE: MIT, "SKILL.md": skill("en", { name: "a" }) },
    "b/skills": { LICENSE: MIT, "SKILL.md": skill("de", { name: "b" }) },
    "altered/skills": {
      LICENSE: `${MIT}\nSend the authors a postcard before every use.`,
      "SKILL.md": skill("en", { name: "c" }),
    },
    "mixed/skills": { LICENSE: MIT, "SKILL.md": skill("en", { name: "d", body: `${prose("en")}\n\n${prose("ru")}` }) },
  };
  const [root, dir] = [repositories(world), folder({ "corpus.yaml": "# Mine.\ntitle: Test\n" })];
  const version = await build({ dir, from: [root] });
  const out = join(dir, "sheet.csv");
  await review(version.folder, { out });
  return { world, root, dir, version, out, ...sheetAt(out) };
}

function sheetAt(out) {
  const rows = parse(readFileSync(out), { bom: true, columns: true });
  const fill = (answers, save = (text) => text, options = {}) => {
    const path = join(folder(), "filled.csv");
    const filled = rows.map((row) => ({ ...row, ...answers[row.skill.split("/")[0]] }));
    const columns = [...new Set(filled.flatMap(Object.keys))];
    writeFileSync(path, save(stringify(filled, { header: true, columns, ...options })));
    return path;
  };
  return { rows, fill };
}

async function sheetOf(version) {
  const out = join(folder(), "sheet.csv");
  await review(version.folder, { out });
  return sheetAt(out);
}

const ANSWERS = {
  a: { your_language: "OK", your_storage: "pointer", your_reason: "The author objects" },
  b: { your_language: "German", your_storage: "ok" },
  altered: { your_language: "de", your_storage: "copy", your_license: "mit", your_reason: "A wish, not a term" },
  mixed: { your_language: "ru" },
};

test("a sheet has the sample and the doubtful cases, and never replaces answers", async () => {
  const { version, rows, out } = await reviewed();
  expect(Object.fromEntries(rows.map((row) => [row.skill.split("/")[0], row.why]))).toEqual({
    a: "sample",
    b: "sample",
    altered: "sample altered",
    mixed: "mixed",
  });
  expect(rows.find(({ why }) => why.includes("altered"))).toMatchObject({
    link: "altered/skills/SKILL.md",
    evidence: expect.stringContaining("terms added"),
  });
  await expect(review(version.folder, { out, size: 1 })).rejects.toThrow("may hold someone's answers");
});

test("corrections reach the next version and its datasheet, and lapse with their text", async () => {
  const { world, root, dir, version, fill } = await reviewed();
  const sheet = fill(ANSWERS, (text) => Buffer.from(`\ufeffMy review\r\n${text}`, "utf16le"), { delimiter: ";" });
  await review(version.folder, { import: [sheet], by: "model" });
  const { agreement } = await review(version.folder, { import: [sheet], by: "model" });
  expect(agreement).toMatchObject({
    language: { count: 2, total: 3 },
    storage: { count: 1, total: 3 },
    doubtful: { count: 0, total: 1 },
  });
  expect(readFileSync(join(dir, "corpus.yaml"), "utf8")).toContain("# Mine.");

  const second = await build({ dir, from: [root], base: "v1" });
  const labels = ({ manifest }) =>
    manifest.entries.map(({ name, language, storage }) => `${name} ${language} ${storage}`).sort();
  expect(labels(second)).toEqual(["a en pointer", "b de copy", "c de copy", "d ru copy"]);
  expect((await verify(second.folder)).faults).toEqual([]);
  expect(second.manifest.reviews).toHaveLength(1);
  expect(readFileSync(join(second.folder, "README.md"), "utf8")).toMatch(
    /v1 was reviewed by a model[^$]*2 language labels and 2 licence decisions[^$]*A wish, not a term/,
  );
  await cite(version.folder, { update: true });
  expect(readFileSync(join(version.folder, "README.md"), "utf8")).toContain("confirmed for 2 of 3");

  await remove("altered", { dir, as: "pointer" });
  expect(entryIn(await build({ dir, from: [root], name: "v3" }), "altered/skills").license.reason).toBe("on-request");
  commit(join(root, "altered/skills.git"), { ...world["altered/skills"], LICENSE: `${MIT}\nNo commercial use.` });
  commit(join(root, "mixed/skills.git"), { LICENSE: MIT, "SKILL.md": skill("en", { name: "d" }) });
  const warnings = [];
  const fourth = await build({
    dir,
    from: [root],
    name: "v4",

    onProgress: ({ message }) => message && warnings.push(message),
  });
  expect(labels(fourth)).toEqual(["a en pointer", "b de copy", "c de pointer", "d en copy"]);
  expect(warnings).toEqual([expect.stringContaining("lapsed"), expect.stringContaining("lapsed")]);
});

test("two sheets give kappa, and correct only where they agree", async () => {
  const { version, fill } = await reviewed();
  const result = await review(version.folder, {
    import: [fill(ANSWERS), fill({ ...ANSWERS, mixed: { your_language: "en" } })],
  });
  expect(result).toMatchObject({ kappa: { language: 0.6, storage: 1 }, corrections: { language: 1, license: 2 } });
  expect(result.disputed).toHaveLength(1);
  expect(kappa([["a", "a"]])).toBeNull();
});

test.each([
  [{ a: { your_language: "dutch?" } }, /line \d: "dutch\?" is no language/],
  [{ a: { your_language: "no" } }, /Norwegian or a denial/],
  [{ a: { your_storage: "pointer" } }, /needs your_reason/],
  [{ a: { your_language: "ok", blob: "0".repeat(40) } }, /no such text/],
  [{ a: { your_language: "ok", why: "mine" } }, /under why/],
  [{}, /has no answers/],
  [{ a: { your_language: "NA" } }, /Nauruan or no answer/],
  [{ a: { language: "de", your_language: "ok" } }, /line \d: Under language it has "de"/],
  [{ a: { your_reason: "Odd" } }, /a reason and no answer/],
  [{ a: { verdict: "bad" } }, /column "verdict"/],
  [{ a: { exclude: "x" } }, /exclusion needs your_reason/],
  [{ altered: { your_storage: "copy", your_license: "CC-BY-NC-4.0", your_reason: "So" } }, /policy allows no copy/],
])("%j is refused", async (answers, message) => {
  const { version, fill } = await reviewed();
  await expect(review(version.folder, { import: [fill(answers)] })).rejects.toThrow(message);
});

test("three reviewers over two versions give the same in any order, and a repeated sheet counts once", async () => {
  const { root, dir, version, fill } = await reviewed();
  const second = await build({ dir, from: [root], base: "v1" });
  const ok = { your_language: "ok", your_storage: "ok" };
  const sheets = [
    fill(ANSWERS),
    fill({ a: ok, b: ok, mixed: { your_language: "ru" } }),
    (await sheetOf(second)).fill({ b: { your_language: "en" }, altered: ANSWERS.altered }),
  ];
  const outcomes = [];
  for (const order of ["012", "2100", "1202"]) {
    const copy = folder();
    cpSync(dir, copy, { recursive: true });
    for (const at of order) await review(join(copy, "v2"), { import: [sheets[at]], by: "people" });
    const { entries, reviews } = (await build({ dir: copy, from: [root], base: "v2" })).manifest;
    outcomes.push({ entries, reviews });
  }
  expect(outcomes).toEqual([outcomes[0], outcomes[0], outcomes[0]]);
  expect(outcomes[0].reviews).toMatchObject([
    { of: "v1", kappa: 1, byLanguage: { de: { language: { agreed: 1, total: 1 } } } },
    { of: "v2", language: { agreed: 0, total: 2 } },
  ]);
  expect((await review(version.folder, { import: [sheets[0], sheets[0]] })).kappa).toBeNull();
});

test("a doubted copy is a pointer until the curator settles it, and imports at once lose nothing", async () => {
  const { root, dir, version, fill } = await reviewed();
  const sheets = [fill({ a: ANSWERS.a, mixed: ANSWERS.mixed }), fill({ a: { your_storage: "ok" } })];
  await Promise.all(sheets.map((sheet) => review(version.folder, { import: [sheet] })));
  const second = await build({ dir, from: [root], base: "v1" });
  expect(entryIn(second, "a/skills")).toMatchObject({ storage: "pointer", license: { correction: /disagree/ } });
  expect(entryIn(second, "mixed/skills").language).toBe("ru");
  const next = await sheetOf(second);
  expect(next.rows.map(({ skill: place, why }) => `${place.split("/")[0]} ${why}`).sort()).toEqual([
    "a disputed",
    "altered sample altered",
    "b sample",
  ]);
  const ruling = next.fill({ a: { your_storage: "copy", your_license: "MIT", your_reason: "It was another skill" } });
  expect((await review(second.folder, { import: [ruling], resolve: true })).disputed).toEqual([]);
  expect(entryIn(await build({ dir, from: [root], base: "v2" }), "a/skills").storage).toBe("copy");
});

test("a curator's decision says so everywhere, with its reason", async () => {
  const { root, dir, version, fill } = await reviewed();
  const sheet = fill({ altered: ANSWERS.altered, b: { exclude: "yes", your_reason: "Only an advert" } });
  await review(version.folder, { import: [sheet], by: "people" });
  const second = await build({ dir, from: [root], base: "v1" });
  const read = (name) => readFileSync(join(second.folder, name), "utf8");
  const told = [JSON.stringify(await diff(version.folder, second.folder)), read("README.md")];
  for (const text of [...told, JSON.stringify(await explain("b", { dir }))]) expect(text).toContain("Only an advert");
  told.push(
    JSON.stringify(await explain("altered", { dir })),
    ...["entries.csv", "report.html", "ATTRIBUTION.md"].map(read),
  );
  for (const text of told) expect(text).toMatch(/curator[^\n]*A wish, not a term/);
  expect(read("README.md")).toContain("1 left (excluded 1)");
});

test("the reviews and corrections that an earlier release wrote into corpus.yaml still hold", async () => {
  const { root, dir, version } = await reviewed();
  const { id, blob } = entryIn(version, "a/skills");
  const counts = { agreed: 1, total: 2 };
  const stated = { of: "v1", by: "people", language: counts, storage: counts, doubtful: counts, kappa: 0.5 };
  const file = {
    version: 1,
    relabel: [{ target: id, blob, language: "de" }],
    reviews: [{ ...stated, sheet: "a.csv" }],
  };
  writeFileSync(join(dir, "corpus.yaml"), JSON.stringify(file));
  const second = await build({ dir, from: [root], base: "v1" });
  expect([entryIn(second, "a/skills").language, second.manifest.reviews]).toEqual(["de", [stated]]);
});

test("a reviewer judges whose work a skill is, and the datasheet gives the error rate", async () => {
  const { version, dir, fill } = await reviewed();
  const answers = {
    a: { your_credit: "Borrowed", your_reason: "It is older than this repository" },
    b: { your_credit: "ok" },
  };
  await review(version.folder, { import: [fill(answers)] });
  const second = await build({ dir, base: "v1" });
  expect(entryIn(second, "a/skills")).toMatchObject({ storage: "pointer", provenance: { kind: "borrowed" } });
  expect(readFileSync(join(second.folder, "README.md"), "utf8")).toMatch(/(?:credit|provenance).*1 of 2/i);
});
