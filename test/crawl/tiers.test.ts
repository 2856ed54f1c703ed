import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { loadRules } from "../../dist/format/settings/rules.js";
import { build, census, verify } from "../../dist/index.js";
import { DEFAULT_LIMITS } from "../../dist/rules/limits.js";
import { measure } from "../../dist/rules/skill/measure.js";
import { candidatesOf, skillcorpus } from "../support/cli.js";
import { FakeGithub } from "../support/github.js";
import { folder } from "../support/scratch.js";
import { MIT, prose, skill } from "../support/skills.js";
import { row, sqliteTable } from "../support/table.js";

const ofLength = (text, length) =>
  text
    .replaceAll("\n", " ")
    .slice(0, length - 1)
    .padEnd(length - 1);
const plainGerman = () => prose("de").replace(/\S*[^\0-\x7f]\S*/g, "und");

/** Its English lines lie just where the sample is taken, and the rest is German without an umlaut. */
function misleading() {
  const block = () => `${ofLength(prose("en"), 200)}\n${ofLength(plainGerman(), 200)}\n`;
  return skill("en", { body: Array.from({ length: 12 }, block).join("").trimEnd() });
}

describe("a sketch", () => {
  const settings = { languages: ["en", "de"], profile: "default", licensePolicy: "open", limits: DEFAULT_LIMITS };
  const both = (text, more = {}) => {
    const rules = loadRules({ ...settings, dir: folder(), ...more }).measure;
    return ["sketch", "full"].map((tier) => measure(Buffer.from(text), rules, tier));
  };

  test.each([
    ["plain English", () => skill()],
    [
      "code and a ban",
      () => skill("en", { body: `${prose("en")}\n\n~~~\nls -l\n~~~\n\nDo not redistribute this skill.` }),
    ],
    ["a borrowed word", () => skill("en", { body: `${prose("en")} Meet at the café.` })],
    ["no name", () => skill("en", { name: "" })],
  ])("of a text with %s lacks only the exact evidence of its language", (_, text) => {
    const [sketch, full] = both(text());
    expect(sketch).toEqual({ ...full, evidence: sketch.evidence, isProvisional: true });
  });

  test.each([
    ["German", () => skill("de")],
    ["German without an umlaut", () => skill("de", { body: plainGerman() })],
    ["one Russian line", () => skill("en", { body: `${prose("en", 40)}\n${prose("ru", 1)}` })],
    [
      "a garbled line",
      () => skill("en", { body: `${prose("en")}\n${Buffer.from("Проверить счёты").toString("latin1")}` }),
    ],
    ["only a few words", () => skill("en", { body: "Sort the ledger." })],
    ["English only in its code", () => skill("de", { body: `~~~\n${prose("en", 40)}\n~~~\n${plainGerman()}` })],
  ])("of a text with %s is a full measurement", (_, text) => {
    const [sketch, full] = both(text());
    expect(sketch).toEqual(full);
  });

  test("is a full measurement under the published method", () => {
    const [sketch, full] = both(skill(), { profile: "skillverdict" });
    expect(sketch).toEqual(full);
  });
});

describe("a build from a table", () => {
  let github;
  let options;
  let sketched;
  const lineOf = (version, name) => candidatesOf(version).find(({ repository }) => repository === name);

  beforeAll(async () => {
    const texts = {
      "ann/x": misleading(),
      "bob/x": skill("en", { body: prose("en", 30) }),
      "cat/x": skill("de"),
      "far/x": skill(),
    };
    github = await FakeGithub.start();
    for (const [name, text] of Object.entries(texts))
      github.add(name, { LICENSE: MIT, "s/SKILL.md": text }, { license: "MIT" });
    const table = sqliteTable(
      Object.entries(texts).map(([name, text]) => row(name, "s/SKILL.md", text)),
      Object.keys(texts).map((full_name) => ({ full_name, license: "MIT" })),
    );
    options = { env: github.env, languages: ["en", "de"], perLanguage: 1, from: [table] };
    sketched = await build({ ...options, dir: folder() });
  });

  test("corrects a wrong guess that selection reaches", () => {
    expect(github.requests.some(({ path }) => path.includes("ann/x"))).toBe(true);
    expect(lineOf(sketched, "ann/x")).toMatchObject({ language: "mixed", outcome: "mixed-language" });
  });

  test("says which labels are provisional", async () => {
    expect(candidatesOf(sketched).flatMap(({ provisional, repository }) => (provisional ? repository : []))).toEqual([
      "far/x",
    ]);
    expect(sketched.manifest.funnel.find(({ language }) => language === "en").provisional).toBe(1);
    expect(readFileSync(join(sketched.folder, "README.md"), "utf8")).toContain(
      "The language of 1 candidate is provisional",
    );
    expect((await skillcorpus(["explain", "far/x", "--dir", dirname(sketched.folder)])).stdout).toContain(
      "probably en",
    );
    expect(await verify(sketched.folder)).toMatchObject({ faults: [] });
  });

  test("has the entries of one after a census, which leaves no label provisional", async () => {
    const dir = folder();
    await census({ ...options, dir });
    const full = await build({ ...options, dir });
    expect(sketched.manifest.entries).toEqual(full.manifest.entries);
    expect(candidatesOf(full).filter(({ provisional }) => provisional)).toEqual([]);
    expect(readFileSync(join(full.folder, "README.md"), "utf8")).not.toContain("provisional");
  });

  test("leaves no guess for a later census to count", async () => {
    const dir = folder();
    await build({ ...options, dir, languages: ["de"] });
    const { languages } = await census({ ...options, dir, languages: ["de"] });
    expect([languages.en.files, languages.mixed.files]).toEqual([2, 1]);
  });
});
