import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verify } from "../../../dist/corpus/verify.js";
import { build } from "../../../dist/crawl/build.js";
import { balanceOf } from "../../../dist/format/export/balance.js";
import { repositories } from "../../support/cli.js";
import { contents, folder } from "../../support/scratch.js";
import { prose, skill } from "../../support/skills.js";

/** German skills are mostly short and plain, and English ones long and with code. */
function world(overlaps) {
  const repository = (language, n) => {
    const isOdd = overlaps && n % 2 === 1;
    const isLarge = (language === "en") !== isOdd;
    const files = { "a/SKILL.md": skill(language, { body: prose(language, isLarge ? 90 + n : 10 + n) }) };
    return [`${language}${n}/x`, isLarge ? { ...files, "a/run.sh": "true" } : files];
  };
  return [
    repositories(
      Object.fromEntries(
        ["en", "de"].flatMap((language) => [0, 1, 2, 3, 4, 5, 6, 7].map((n) => repository(language, n))),
      ),
    ),
  ];
}
const options = {
  languages: ["de", "en"],
  perLanguage: 4,
  match: true,
  env: { ...process.env, SOURCE_DATE_EPOCH: "1" },
};

test("matched sets are alike, keep the rules, and come out the same each time", async () => {
  const from = world(true);
  const [version, again] = [
    await build({ ...options, from, dir: folder() }),
    await build({ ...options, from, dir: folder() }),
  ];
  const withCode = (language) =>
    version.manifest.entries.filter((entry) => entry.language === language && entry.codeFiles).length;
  expect([version.manifest.entries.length, withCode("de")]).toEqual([8, withCode("en")]);
  expect(readFileSync(join(version.folder, "README.md"), "utf8")).toContain("The sets are matched");
  expect((await verify(version.folder)).faults).toEqual([]);
  expect(contents(again.folder)).toEqual(contents(version.folder));
});

test("a pool that allows no match says so", async () => {
  const version = await build({ ...options, from: world(false), dir: folder() });
  expect(readFileSync(join(version.folder, "report.html"), "utf8")).toContain("The pool does not allow a match");
});

test("a standardised difference is the gap of the means in pooled deviations", () => {
  const set = (language, code) => code.map((codeFiles) => ({ language, codeFiles, bytes: 500, packageBytes: 500 }));
  const { rows } = balanceOf({
    entries: [...set("de", [1, 1, 1, 0]), ...set("en", [1, 0, 0, 0])],
    settings: { languages: ["de", "en"] },
  });
  expect(rows.map(([, german]) => german)).toEqual(["0.00", "0.00", "1.00", "1.00"]);
});

test.each([
  [[10, 10, 1], false],
  [[10, 10, 0], false],
  [[10, 10, 10], true],
])("sets of %j entries are called matched: %s", (sizes, isMatched) => {
  const languages = ["de", "en", "ru"];
  const entries = languages.flatMap((language, at) =>
    Array(sizes[at]).fill({ language, codeFiles: 0, bytes: 500, packageBytes: 500 }),
  );
  const { verdict } = balanceOf({ entries, settings: { languages, perLanguage: 10, match: true } });
  expect(verdict.startsWith("The sets are matched")).toBe(isMatched);
});

test("matched sets are alike in what their skills do", async () => {
  const repository = (language, n) => {
    const calls = n < (language === "en" ? 7 : 2);
    const body = `${prose(language, 90 - 8 * n)}\n\n${calls ? "```sh\ncurl https://tides.example\n```" : ""}`;
    return [`${language}${n}/x`, { "a/SKILL.md": skill(language, { body }) }];
  };
  const from = [
    repositories(
      Object.fromEntries(["en", "de"].flatMap((code) => [...Array(9).keys()].map((n) => repository(code, n)))),
    ),
  ];
  const callersIn = async (match) => {
    const { entries } = (await build({ ...options, match, from, dir: folder() })).manifest;
    return ["en", "de"].map(
      (code) => entries.filter((each) => each.language === code && each.capabilities.includes("network")).length,
    );
  };
  expect(new Set(await callersIn(false)).size).toBe(2);
  expect(new Set(await callersIn(true)).size).toBe(1);
});
