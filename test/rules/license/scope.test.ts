import { describe, expect, test } from "vitest";
import { inspect } from "../../../dist/index.js";
import { loadLicenseRules } from "../../../dist/rules/license/policy.js";
import { filledText } from "../../../dist/rules/license/templates.js";
import { folder } from "../../support/scratch.js";
import { APACHE, licenseText, MIT, prose, skill } from "../../support/skills.js";

const lock = (source) => JSON.stringify({ version: 1, skills: { s: { source, sourceType: "github" } } });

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
