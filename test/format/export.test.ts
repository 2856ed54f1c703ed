import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { remark } from "remark";
import remarkGfm from "remark-gfm";
import { beforeAll, expect, test } from "vitest";
import { build } from "../../dist/index.js";
import { layoutFaults, openPage, testInBrowser } from "../support/browser.js";
import { repositories } from "../support/cli.js";
import { folder, jsonLines } from "../support/scratch.js";
import { MIT, prose, skill } from "../support/skills.js";

const MARKUP = '</script><img src=x onerror="alert(1)"> | [a](https://example.invalid) *b*';
const FORMULA = "=SUM(1,2)";
let version;
const read = (name) => readFileSync(join(version.folder, name), "utf8");

beforeAll(async () => {
  const named = (name, language, sentences) =>
    skill(language, { name: JSON.stringify(name), body: prose(language, sentences) });
  const from = [
    repositories({
      "a/x": { LICENSE: MIT, "><b>/SKILL.md": named(MARKUP, "en", 200), "f/SKILL.md": named(FORMULA, "en", 40) },
      "b/x": { "SKILL.md": named("полив", "ru", 12) },
    }),
  ];
  const dir = folder({
    "corpus.yaml":
      "title: Skills <i>2027</i>\ncreator: The Example Lab\nurl: https://example.invalid/corpus\nremovalContact: out@example.invalid\n",
  });
  version = await build({ dir, from });
});

test("JSONL, CSV and Parquet hold the entries, and no cell is a formula", async () => {
  const { entries } = JSON.parse(readFileSync(join(version.folder, "manifest.json"), "utf8"));
  expect(jsonLines(join(version.folder, "entries.jsonl"))).toEqual(entries);
  const rows = await parquetReadObjects({ file: await asyncBufferFromFile(join(version.folder, "entries.parquet")) });
  expect(rows).toMatchObject(
    entries.map(({ id, name, bytes, license }) => ({
      id,
      name,
      bytes: BigInt(bytes),
      license: license.spdx,
      ownerId: null,
    })),
  );
  expect(read("entries.csv").trimEnd().split("\n")).toHaveLength(4);
  expect(read("entries.csv")).toContain(`,"'${FORMULA}",`);
});

test("the Croissant metadata describes the Parquet file", async () => {
  const { distribution, recordSet, ...rest } = JSON.parse(read("croissant.json"));
  const path = join(version.folder, distribution[0].contentUrl);
  const [row] = await parquetReadObjects({ file: await asyncBufferFromFile(path) });
  expect(distribution[0].sha256).toBe(createHash("sha256").update(readFileSync(path)).digest("hex"));
  expect(recordSet[0].field.map(({ source }) => source.extract.column)).toEqual(Object.keys(row));
  expect(rest).toMatchObject({
    url: "https://example.invalid/corpus",
    creator: { name: "The Example Lab" },
    license: ["https://spdx.org/licenses/CC-BY-4.0", "https://spdx.org/licenses/MIT"],
  });
});

test("names stay text in Markdown, and the datasheet has the curator's details", () => {
  const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
  const textOf = (node) =>
    nodesOf(node)
      .map(({ value }) => value ?? "")
      .join("");
  const [attribution, readme] = ["ATTRIBUTION.md", "README.md"].map((name) =>
    nodesOf(remark().use(remarkGfm).parse(read(name))),
  );
  expect([...attribution, ...readme].filter(({ type }) => ["html", "emphasis", "image"].includes(type))).toEqual([]);
  expect(attribution.filter(({ type }) => type === "tableCell").map(textOf)).toContain(MARKUP);
  for (const part of [
    "Skills <i>2027</i>",
    "The Example Lab",
    "out@example.invalid",
    "Larger skills are preferred",
    "@misc",
  ])
    expect(textOf(readme[0])).toContain(part);
});

test("the checksums cover every other file, in a form that sha256sum reads", () => {
  const checked = execFileSync("sha256sum", ["-c", "SHA256SUMS"], { cwd: version.folder }).toString();
  expect(checked.match(/: OK$/gm)).toHaveLength(16 + 2 * 2);
});

testInBrowser("report.html shows markup as text, searches, sorts and fits a phone", async () => {
  const { page, troubles } = await openPage(join(version.folder, "report.html"), {
    viewport: { width: 360, height: 700 },
  });
  const names = () => page.locator("#entries summary b").allTextContents();
  expect(await page.locator("h1").textContent()).toBe("Skills <i>2027</i>");
  expect((await page.getByLabel("Search entries").boundingBox()).y).toBeLessThan(400);
  await page.getByLabel("Order").selectOption("largest");
  expect(await names()).toEqual([MARKUP, FORMULA, "полив"]);
  for (const summary of await page.locator("#entries summary").all()) await summary.click();
  await page.locator("#entries pre", { hasText: "description:" }).first().waitFor();
  expect(await layoutFaults(page)).toEqual([]);
  await page.getByLabel("Search entries").fill("ПОЛИВАМИ");
  expect(await names()).toEqual(["полив"]);
  await page.reload();
  expect(await names()).toEqual(["полив"]);
  await page.getByLabel("Language").selectOption("en");
  expect(await names()).toEqual([]);
  expect(await page.locator("img").count()).toBe(0);
  expect(troubles).toEqual([]);
});
