import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { build, cite, remove, review, verify } from "../../dist/index.js";
import { kappa } from "../../src/support/statistics.js";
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
  const rows = parse(readFileSync(out), { bom: true, columns: true });
  const fill = (answers, save = (text) => text, options = {}) => {
    const path = join(folder(), "filled.csv");
    const filled = rows.map((row) => ({ ...row, ...answers[row.skill.split("/")[0]] }));
    writeFileSync(path, save(stringify(filled, { header: true, ...options })));
    return path;
  };
  return { world, root, dir, version, out, rows, fill };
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
    link: entryIn(version, "altered/skills").url,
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
])("%j is refused", async (answers, message) => {
  const { version, fill } = await reviewed();
  await expect(review(version.folder, { import: [fill(answers)] })).rejects.toThrow(message);
});
