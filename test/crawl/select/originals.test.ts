import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { build, explain, verify } from "../../../dist/index.js";
import { candidatesOf, entryIn, outcomesOf, placeOf, repositories } from "../../support/cli.js";
import { commit } from "../../support/git.js";
import { FakeGithub } from "../../support/github.js";
import { folder } from "../../support/scratch.js";
import { licenseText, MIT, prose, skill } from "../../support/skills.js";

const from = (world, options = {}) => build({ dir: folder(), from: [repositories(world)], ...options });
const placesOf = ({ manifest }) => manifest.entries.map(placeOf);
const lock = (source) => JSON.stringify({ version: 1, skills: { s: { source, sourceType: "github" } } });
const text = skill("en", { body: prose("en", 40) });
/** Larger, so that rank alone would choose it. */
const mirrored = `${text}\nMirrored.\n`;

describe("the original stands for its group", () => {
  const others = [skill(), skill(), skill()];
  test.each([
    ["not-installed", { "m/x": { "s/SKILL.md": mirrored, "skills-lock.json": lock("o/x") } }],
    [
      "not-installed",
      {
        "m/x": {
          "s/SKILL.md": mirrored.replace("\n---", "\nmetadata:\n  source: https://github.com/o/x/tree/main/s\n---"),
        },
      },
    ],
    [
      "fuller-package",
      {
        "m/x": { "s/SKILL.md": mirrored, "s/README.md": "a", "s/LICENSE": MIT },
        "o/x": { "s/SKILL.md": text, "s/run.py": "1" },
      },
    ],
    ["not-an-agent-folder", { "m/x": { ".cursor/skills/s/SKILL.md": mirrored } }],
    [
      "not-a-collection",
      {
        "m/x": { "s/SKILL.md": mirrored, "a/SKILL.md": others[0], "b/SKILL.md": others[1] },
        "p/x": { "a/SKILL.md": others[0] },
        "q/x": { "b/SKILL.md": others[1] },
      },
    ],
  ])("%s", async (reason, world) => {
    const version = await from({ "o/x": { "s/SKILL.md": text }, ...world });
    expect(entryIn(version, "m/x")).toBeUndefined();
    expect(entryIn(version, "o/x")).toMatchObject({ originalBecause: reason });
  });

  test("older, even after its folder was renamed; and the curator's word comes first", async () => {
    const root = folder();
    commit(join(root, "o/x.git"), { "first-name/SKILL.md": text }, { time: 1_760_000_000 });
    commit(join(root, "o/x.git"), { "s/SKILL.md": text });
    commit(join(root, "m/x.git"), { "s/SKILL.md": mirrored, "s/more.py": "1" }, { time: 1_765_000_000 });
    const version = await build({ dir: folder(), from: [root] });
    expect(version.manifest.entries).toMatchObject([{ repository: "o/x", originalBecause: "older" }]);
    expect((await explain("m", { dir: version.folder })).skills[0].original).toMatchObject({
      place: "o/x/s/SKILL.md",
      isEntry: true,
    });
    expect(placesOf(await build({ dir: folder({ "corpus.yaml": "prefer: [m]" }), from: [root] }))).toEqual([
      "m/x/s/SKILL.md",
    ]);
  });

  test("in a search, an original among many mirrors is found by its date, and its terms bind", async () => {
    const github = await FakeGithub.start();
    for (let n = 0; n < 9; n++)
      github.add(
        `m${n}/x`,
        { LICENSE: MIT, "s/SKILL.md": mirrored },
        { license: "MIT", createdAt: "2026-05-01T00:00:00Z" },
      );
    github.add(
      "o/x",
      { LICENSE: licenseText("CC-BY-NC-4.0"), "s/SKILL.md": text },
      { createdAt: "2026-01-01T00:00:00Z" },
    );
    const crawl = (prefer) => build({ dir: folder(), env: github.env, languages: ["en"], prefer });
    expect((await crawl()).manifest.entries).toMatchObject([{ repository: "o/x", storage: "pointer" }]);
    expect((await crawl(["m3"])).manifest.entries).toMatchObject([
      { repository: "m3/x", license: { reason: "closed-copy" } },
    ]);
  });

  test("when the original is capped, no mirror takes its place", async () => {
    const world = {
      "o/x": { "big/SKILL.md": skill("en", { body: prose("en", 80) }), "s/SKILL.md": text, "s/run.py": "1" },
      "m/x": { "s/SKILL.md": mirrored },
    };
    const version = await from(world, { perRepository: 1 });
    expect(outcomesOf(version)).toEqual({
      "m/x/s/SKILL.md": "duplicate",
      "o/x/big/SKILL.md": "selected",
      "o/x/s/SKILL.md": "repository-cap",
    });
    expect((await explain("m", { dir: version.folder })).skills[0].original).toMatchObject({
      place: "o/x/s/SKILL.md",
      isEntry: false,
    });
    expect(await verify(version.folder)).toMatchObject({ faults: [] });
  });

  test("a text inside a longer one, and one in two Chinese scripts, are twins; one name in two languages proves nothing", async () => {
    const chinese = skill("zh", { name: "tidy-zh", body: prose("zh", 30) });
    const traditional = chinese.replace(
      /[从对个后灯笼园检计数户车测书账单]/g,
      (each) => "從對個後燈籠園檢計數戶車測書賬單"["从对个后灯笼园检计数户车测书账单".indexOf(each)],
    );
    const version = await from({
      "o/x": { "SKILL.md": text },
      "m/x": { "SKILL.md": `${text}${prose("en", 40)}` },
      "z/x": { "a/SKILL.md": chinese, "b/SKILL.md": traditional },
    });
    const [zh, en] = version.manifest.entries;
    expect(version.manifest.entries).toHaveLength(2);
    expect(en).toMatchObject({ repository: "m/x", originalBecause: "contains-it" });
    expect(en.family).not.toBe(zh.family);
    expect(candidatesOf(version).find(({ repository }) => repository === "o/x")).toMatchObject({
      outcome: "duplicate",
      duplicateOf: en.id,
    });
  });
});
