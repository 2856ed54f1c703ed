import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { build, explain, fetch, inspect, verify } from "../../../src/index.js";
import { loadLicenseRules } from "../../../src/rules/license/policy.js";
import { filledText } from "../../../src/rules/license/templates.js";
import { candidatesOf, entryIn, outcomesOf, placeOf, repositories } from "../../support/cli.js";
import { commit, executable } from "../../support/git.js";
import { FakeGithub } from "../../support/github.js";
import { contents, folder } from "../../support/scratch.js";
import { APACHE, licenseText, MIT, prose, skill } from "../../support/skills.js";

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

  test("a text inside a longer one, and one in two Chinese scripts, are twins; one name in two languages is marked", async () => {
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
    expect(en).toMatchObject({ repository: "m/x", originalBecause: "contains-it", possibleTranslations: [zh.id] });
    expect(candidatesOf(version).find(({ repository }) => repository === "o/x")).toMatchObject({
      outcome: "duplicate",
      duplicateOf: en.id,
    });
  });
});

const inspected = async (files, options) => {
  const all = await inspect(folder({ ".git/HEAD": "", "skills/s/SKILL.md": skill(), ...files }), options);
  return all.find(({ path }) => path.endsWith("skills/s/SKILL.md"));
};
const own = (more) => ({ "skills/s/SKILL.md": skill("en", more) });
const ending = (words) => own({ body: `${prose("en")}\n\n${words}` });

describe("under an MIT licence at the root", () => {
  test.each([
    ["an English README", { "README.md": "# Tools\n\n## License\n\nMIT, but commercial use is not permitted." }],
    ["a German one further down", { "skills/README.md": "Diese Skills dürfen nicht weitergegeben werden." }],
    ["a Russian LICENSING file", { "LICENSING.md": "Коммерческое использование запрещено." }],
    ["a Chinese README", { "README.zh-CN.md": "## 版权声明\n\n未经许可，严禁转载。" }],
    ["a README that names its folder", { "README.md": "## License\n\n`skills/s` is proprietary." }],
    ["a NOTICE", { NOTICE: "The prompts are licensed under CC BY-NC 4.0." }],
    ["its own last line", ending("© 2026 Example. All rights reserved.")],
    ["its own words", ending("This skill may not be resold or redistributed.")],
    ["a comment", ending("<!-- For internal use only -->")],
    ["plugin.json", { ".claude-plugin/plugin.json": '{"license": "UNLICENSED"}' }],
    ["metadata", own({ extra: "metadata:\n  license: Proprietary\n" })],
    ["an SPDX comment", own({ extra: "# SPDX-License-Identifier: CC-BY-ND-4.0\n" })],
    ["a licence lost in broken YAML", own({ extra: "tags: a: b\n  license: CC-BY-NC-4.0\n" })],
    ["an inner MIT with a ban", { "skills/s/lib/LICENSE": `${MIT}\nNo resale.` }],
    ["an inner licence that nobody knows", { "skills/s/lib/plotter-LICENSE.txt": "Ask us first." }],
    ["a translation with a ban", { "LICENSE.ru.md": "Перевод. Коммерческое использование запрещено." }],
    ["a commercial licence", { "LICENSE-COMMERCIAL.md": "Companies need to buy a licence." }],
    ["a source without an owner", own({ extra: "source: harbour-skills (Apache 2.0)\n" })],
    ["an installer's lock file", { "skills-lock.json": lock("someone/else") }],
    ["a ban under a heading of limits", ending("## 使用限制\n\n- 禁止商业用途")],
    [
      "a ban in a part of the licence section",
      { "README.md": "## License\n\nSee below.\n\n### Restrictions\n\nCommercial use is prohibited." },
    ],
  ])("%s makes a pointer", async (_, files) =>
    expect((await inspected({ LICENSE: MIT, ...files })).storage).toBe("pointer"),
  );

  test.each([
    [
      "a skill about licences",
      ending(
        "Use this skill to find packages that may not be redistributed.\n\n## Families\n\n- CC BY-NC is non-commercial.",
      ),
    ],
    ["restrictions that are its subject", ending("# Licensing\n\n## Restrictions\n\nCommercial use is prohibited.")],
    [
      "restrictions on what others made",
      { "README.md": "## License\n\nMIT.\n\n### Third-party restrictions\n\nCommercial use is prohibited." },
    ],
    [
      "restrictions after the licence section",
      ending("## License\n\nMIT.\n\n## The service\n\n### Restrictions\n\nCommercial use is prohibited."),
    ],
    ["an example", ending("```\nCopyright X. All rights reserved.\n```")],
    ["a disclaimer", { "README.md": "## Disclaimer\n\nThese skills are for educational purposes only." }],
    ["a ban on another folder", { "README.md": "## License\n\n`skills/other` is proprietary.", "skills/other/a": "" }],
    ["a ban on the logo", { "README.md": "## License\n\nMIT. The logo may not be redistributed." }],
    ["leave for any use", { "README.md": "## License\n\nFree for commercial and non-commercial use." }],
    ["what it does not ship", { NOTICE: "This repository does not redistribute the compiler." }],
    ["the old formula", { NOTICE: "Copyright 2026 Example. All rights reserved." }],
    [
      "a page about licences",
      { "skills/s/references/license.md": "MIT and BSD are permissive. Proprietary code is all rights reserved." },
    ],
    ["a library's licence beside it", { "skills/s/plotter-LICENSE.txt": APACHE }],
    [
      "a translation",
      { "LICENSE.de.md": "Inoffizielle Übersetzung: Jeder darf die Software ohne Einschränkung nutzen." },
    ],
    [
      "a name and an address above the text",
      { LICENSE: `Harbour Tools - skills for agents\nhttps://example.invalid\n\n${MIT}` },
    ],
  ])("%s leaves a copy", async (_, files) =>
    expect((await inspected({ LICENSE: MIT, ...files })).license).toMatchObject({ reason: "open", spdx: "MIT" }),
  );

  test("inner licences are recorded, and held to the policy", async () => {
    const font = `Copyright 2019 The Harbour Sans Project Authors, with Reserved Font Name "Harbour".\n\n${licenseText("OFL-1.1")}`;
    const files = {
      LICENSE: MIT,
      "skills/s/fonts/Harbour-OFL.txt": font,
      "skills/s/lib/COPYING": licenseText("GPL-3.0-only"),
    };
    expect((await inspected(files)).license).toMatchObject({ reason: "open", inner: ["OFL-1.1", "GPL-3.0-only"] });
    expect((await inspected(files, { licensePolicy: "permissive" })).license.reason).toBe("outside-policy");
  });
});

test.each([
  ["a library's licence grants nothing", { "oss_licenses.txt": MIT, "plotter-LICENSE": MIT }, null],
  [
    "dep5",
    {
      ".reuse/dep5": "Files: *\nLicense: CC-BY-NC-4.0\n\nFiles: skills/*\nLicense: MIT\n",
      "LICENSES/MIT.txt": MIT,
      "LICENSES/CC-BY-NC-4.0.txt": licenseText("CC-BY-NC-4.0"),
    },
    "MIT",
  ],
  [
    "REUSE.toml against it",
    { "REUSE.toml": '[[annotations]]\npath = "**/*.md"\nSPDX-License-Identifier = "CC-BY-NC-4.0"', LICENSE: MIT },
    null,
  ],
  [
    "an offer beside a GPL",
    { COPYING: licenseText("GPL-3.0-only"), "COMMERCIAL-LICENSE.md": "For proprietary products, write to us." },
    "GPL-3.0-only",
  ],
  [
    "a choice",
    {
      LICENSE: "Licensed under either of LICENSE-MIT or LICENSE-APACHE, at your option.",
      "LICENSE-MIT": MIT,
      "LICENSE-APACHE": APACHE,
    },
    "Apache-2.0 OR MIT",
  ],
  ["open metadata", own({ extra: "metadata:\n  license: ISC\n" }), "ISC"],
])("%s", async (_, files, spdx) => {
  const { license, storage } = await inspected(files);
  expect(storage === "copy" ? license.spdx : null).toBe(spdx);
});

test("inspect shows the words that alter a licence", async () => {
  const { licenseRemarks } = await inspected({ LICENSE: `${MIT.replace("sublicense, ", "")}\nBuy us a coffee first.` });
  expect(licenseRemarks).toEqual(["LICENSE adds to MIT: Buy us a coffee first.", "LICENSE lacks: sublicense"]);
});

test("no shipped standard text has a blank for its holder", () => {
  for (const id of loadLicenseRules("open").open)
    expect(filledText(id, "the authors").slice(0, 400), id).not.toMatch(
      /<(?:year|owner|copyright|name)|\[(?:year|copyright)|YEAR/i,
    );
  expect(filledText("MIT", "the authors of o/x")).toContain("Copyright (c) the authors of o/x\n");
});

describe("reading", () => {
  const russian = skill("ru", { body: `${prose("ru")}\n\nRun the report with the default settings.` });
  const encoded = (source, encoding) => {
    const pairs = !encoding.startsWith("windows")
      ? Array.from({ length: 0x7e00 }, (_, n) => [0x81 + (n >> 8), n & 0xff])
      : Array.from({ length: 128 }, (_, n) => [128 + n]);
    const decoder = new TextDecoder(encoding);
    const table = new Map(pairs.map((bytes) => [decoder.decode(new Uint8Array(bytes)), bytes]));
    return Buffer.from([...source].flatMap((each) => (each < "\x80" ? [each.charCodeAt(0)] : table.get(each))));
  };
  const japanese = skill("en", {
    body: "サーバーのログとアクセスをチェックして、タスクリストをアップデートします。\n".repeat(12),
  });
  // The same codes as in EUC-JP, less their high bit and between escapes.
  const escaped = encoded(japanese, "euc-jp")
    .toString("latin1")
    .replace(/[\x80-\xff]+/g, (run) => `\x1b$B${Buffer.from(run, "latin1").toString("ascii")}\x1b(B`);
  const misread = (source, encoding) => new TextDecoder(encoding).decode(Buffer.from(source), { stream: true });
  const padding = "It keeps the old name alive for commands that still call it by that name. ".repeat(6);
  test.each([
    [
      "Windows-1251",
      encoded(russian, "windows-1251"),
      { language: "ru", eligible: true, warnings: ["legacy-encoding"] },
    ],
    ["GBK", encoded(skill("zh", { body: prose("zh", 30) }), "gbk"), { language: "zh", eligible: true }],
    ["Shift_JIS full of katakana", encoded(japanese, "shift_jis"), { language: "ja", warnings: ["legacy-encoding"] }],
    ["ISO-2022-JP", escaped, { language: null, rejection: "garbled" }],
    ["Russian misread as Windows-1251", misread(russian, "windows-1251"), { rejection: "garbled" }],
    ["German misread as Windows-1252", misread(skill("de"), "windows-1252"), { rejection: "garbled" }],
    ["letters saved as question marks", russian.replace(/[а-яё]/gi, "?"), { rejection: "garbled" }],
    [
      "a comment on top",
      `<!--\n made by a script\n-->\n\n${skill()}`,
      { eligible: true, warnings: ["leading-comment", "loose-marker"] },
    ],
    [
      "a description that begins with #",
      skill().replace("description: ", "description: #1 way. "),
      { eligible: true, warnings: ["value-cut"] },
    ],
    [
      "a template",
      skill("de", { name: "skill-name", body: `${"[Hier den Schritt genau beschreiben]\n".repeat(12)}Fertig.` }),
      { rejection: "blank-template" },
    ],
    [
      "a stub",
      skill("en", { body: `This skill was renamed. Use \`/tidy-up\` instead.\n\n${padding}` }),
      { rejection: "moved-stub" },
    ],
    [
      "a wrapper",
      skill("en", { body: `Read ../../core/tidy/SKILL.md and follow it.\n\n${padding}` }),
      { rejection: "wrapper" },
    ],
    [
      "a skill that makes templates",
      skill("en", { name: "template", body: `${prose("en")}\n[Name of the customer]` }),
      { eligible: true },
    ],
  ])("%s", async (_, bytes, expected) =>
    expect(await inspected({ "skills/s/SKILL.md": bytes })).toMatchObject(expected),
  );
});

test("a package says what it lacks, and fetches to its digest", async () => {
  const version = await from({
    "o/x": {
      "s/SKILL.md": skill("en", {
        body: `${prose("en")}\nRun $ROOT/tools/sum.py, see [rules](../common/rules.md), then bin/go and ../out.txt.`,
      }),
      "s/bin/go": executable("#!/bin/sh"),
      "s/a.lua": "",
      "s/deck.pptx": "version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
      "s/parts/SKILL.md": "# An index",
      "s/parts/real/SKILL.md": skill(),
      "tools/sum.py": "",
      "common/rules.md": "",
    },
    "p/x": {
      LICENSE: MIT,
      "SKILL.md": skill(),
      "lib.js": "// SPDX-License-Identifier: PolyForm-Noncommercial-1.0.0\n",
    },
  });
  const entry = entryIn(version, "o/x");
  expect(entry).toMatchObject({
    warnings: ["outside-references", "lfs-files"],
    outsideReferences: ["common/rules.md", "tools/sum.py"],
    lfsFiles: ["deck.pptx"],
    nestedSkills: ["parts/real"],
    codeFiles: 0,
    scriptFiles: 2,
  });
  expect(entryIn(version, "p/x").license.reason).toBe("restrictive");
  const out = folder();
  expect(await fetch(version.folder, { out })).toMatchObject({ failed: [] });
  expect(Object.keys(contents(join(out, entry.id)))).toContain("parts/SKILL.md");
  expect(readFileSync(join(version.folder, "README.md"), "utf8")).toContain("must have a name");
});

test("an entry from before nestedSkills still leaves out every folder with a SKILL.md", async () => {
  const root = folder();
  commit(join(root, "o/x.git"), { "s/SKILL.md": text });
  const { manifest } = await build({ dir: folder(), from: [root] });
  commit(join(root, "o/x.git"), { "s/SKILL.md": text, "s/parts/SKILL.md": "# An index" });
  const [{ commit: newer }] = (await build({ dir: folder(), from: [root] })).manifest.entries;
  const old = { ...manifest, entries: [{ ...manifest.entries[0], commit: newer, nestedSkills: undefined }] };
  expect((await fetch(folder({ "manifest.json": JSON.stringify(old) }), { out: folder() })).fetched).toHaveLength(1);
});
