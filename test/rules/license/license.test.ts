import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDeclared } from "../../../dist/rules/license/declared.js";
import { EvidenceReader } from "../../../dist/rules/license/evidence-reader.js";
import { identifyLicense } from "../../../dist/rules/license/identify.js";
import { loadLicenseRules } from "../../../dist/rules/license/policy.js";
import { LicenseResolver } from "../../../dist/rules/license/resolve.js";
import { declaresClosedTerms } from "../../../dist/rules/license/terms.js";
import { Tree } from "../../../dist/rules/package.js";
import { isRegular } from "../../../dist/rules/tree-file.js";
import { bytesOf, link } from "../../support/git.js";
import { APACHE, licenseText, MIT, RESERVED } from "../../support/skills.js";

const rules = loadLicenseRules("open");
const GPL_ADVICE = "This General Public License does not permit incorporating your program into\nproprietary programs.";
const identify = (text) => identifyLicense(Buffer.from(text), rules.templates());

async function resolve(declared, files, using = rules) {
  const all = { "a/b/SKILL.md": "", ...files };
  const tree = new Tree(Object.entries(all).map(([path, file]) => ({ path, blob: path, mode: file.mode ?? "100644" })));
  const skill = {
    path: "a/b/SKILL.md",
    names: [],
    licenses: [declared ?? []].flat(),
    files: tree.filesOf("a/b/SKILL.md").filter(isRegular),
  };
  const read = async (paths) => new Map(paths.map((path) => [path, bytesOf(all[path])]));
  return (await new LicenseResolver(using).resolve([skill], tree.folders, new EvidenceReader(tree.folders, read)))[0]
    .ifOwn;
}

describe("licence texts", () => {
  test.each([...rules.open].filter((id) => !id.endsWith("-or-later")))(
    "%s survives re-wrapping, and not an added ban",
    (id) => {
      const rewrapped = licenseText(id).replace(/(.{60,}?) /g, "$1\r\n");
      expect(identify(rewrapped)).toMatchObject({ kind: "standard", ids: expect.arrayContaining([id]) });
      expect(identify(`${rewrapped}\n\nResale is forbidden.\n`).kind).toBe("altered");
    },
  );

  test.each([
    ["a Markdown title", MIT.replace("MIT License", "# The MIT License (MIT)"), ["MIT"]],
    [
      "several holders",
      `Copyright (c) 2024-present Example, Inc. and contributors\nCopyright © 2025 示例工作室\nAll rights reserved.\n\n${MIT}`,
      ["MIT"],
    ],
    [
      "a credit",
      `${MIT}\nPortions are adapted from example/tools (https://example.invalid/tools),\nlicensed under MIT.\n`,
      ["MIT"],
    ],
    [
      "a named holder in the terms",
      licenseText("BSD-3-Clause").replace("name of the copyright holder", "name of Example Labs"),
      ["BSD-3-Clause"],
    ],
    ["a spaced range of years", MIT.replace("2026", "2019 - 2026 some_handle and"), ["MIT"]],
    ["a line that names the licence", `Tidy Tools is released under the MIT license:\n\n${MIT}`, ["MIT"]],
    ["GPL 2 with its closing advice", `${licenseText("GPL-2.0-only")}\n${GPL_ADVICE}`, ["GPL-2.0-only"]],
    ["Apache without its appendix", APACHE.slice(0, APACHE.indexOf("APPENDIX")), ["Apache-2.0"]],
    ["two licences in one file", `${APACHE}\n\n${MIT}`, ["Apache-2.0", "MIT"]],
    ["UTF-16", Buffer.from(`\ufeff${MIT}`, "utf16le"), ["MIT"]],
  ])("%s is still standard", (_, text, ids) => expect(identify(text)).toEqual({ kind: "standard", ids }));

  test.each([
    ["a ban in English", `${MIT}\nCommercial use is prohibited.\n`],
    ["a condition in mild words", `${MIT}\nUsers agree to send the author a postcard.\n`],
    ["a ban in Russian", `${MIT}\nПродавать это нельзя.\n`],
    ["a ban in Chinese", `${MIT}\n禁止商用\n`],
    ["a ban in a language the rules do not know", `${MIT}\nMyynti on kielletty.\n`],
    ["the same, on the copyright line", MIT.replace("Project", "Project. Myynti on kielletty.")],
    ["the same, under a credit", `${MIT}\nBased on example/tools.\nMyynti on kielletty\n`],
    ["a restriction on the copyright line", MIT.replace("Project", "Project (non-commercial use only)")],
    ["a word put in", MIT.replace("to any person", "to any employed person")],
    ["a right taken out", MIT.replace(/and\/or\s+sell/, "")],
    ["a grant reversed", MIT.replace("is hereby granted", "is hereby not granted")],
    ["a changed word in a long text", APACHE.replace("irrevocable copyright license", "revocable copyright license")],
  ])("%s makes it altered", (_, text) => expect(identify(text).kind).toBe("altered"));
});

describe("declared values", () => {
  test.each([
    ["mit", "MIT"],
    ["The MIT License", "MIT"],
    ["Apache License, Version 2.0", "Apache-2.0"],
    ["apache 2", "Apache-2.0"],
    ["GPL-3.0", "GPL-3.0-only"],
    ["GNU GPLv3", "GPL-3.0-only"],
    ["GPL-2.0+", "GPL-2.0-or-later"],
    ["GPL v3 or later", "GPL-3.0-or-later"],
    ["LGPL-2.1", "LGPL-2.1-only"],
    ["MIT-0", "MIT-0"],
    ["MIT (c) 2026 Example Labs", "MIT"],
    ["Apache 2.0. Adapted from example/tools", "Apache-2.0"],
    ["https://opensource.org/licenses/MIT", "MIT"],
    ["https://spdx.org/licenses/BSD-3-Clause.html", "BSD-3-Clause"],
    ["https://creativecommons.org/licenses/by/4.0/", "CC-BY-4.0"],
    ["https://creativecommons.org/licenses/by-sa/4.0/deed.de", "CC-BY-SA-4.0"],
    ["http://creativecommons.org/publicdomain/zero/1.0/legalcode", "CC0-1.0"],
    ["https://www.apache.org/licenses/LICENSE-2.0.txt", "Apache-2.0"],
    ["https://www.gnu.org/licenses/agpl-3.0.en.html", "AGPL-3.0-only"],
    ["https://www.mozilla.org/en-US/MPL/2.0/", "MPL-2.0"],
    ["CC BY-NC 4.0", "CC-BY-NC-4.0"],
    ["The Unlicense", "Unlicense"],
    ["(mit or apache-2.0)", "(MIT OR Apache-2.0)"],
    ["MIT/Apache-2.0", "MIT OR Apache-2.0"],
    ["[MIT, CC-BY-4.0]", "MIT AND CC-BY-4.0"],
    ["Apache-2.0 WITH LLVM-exception", "Apache-2.0 WITH LLVM-exception"],
  ])("%s is %s", (value, expression) => expect(readDeclared(value)).toEqual({ kind: "spdx", expression }));

  test.each([
    "https://example.invalid/creativecommons.org/licenses/by/4.0/",
    "https://creativecommons.org/licenses/by/3.0/de/",
    "https://www.gnu.org/licenses/gpl.html",
    "https://example.invalid/tool/blob/main/LICENSE",
  ])("%s names no licence for certain", (value) => expect(readDeclared(value)).toEqual({ kind: "unrecognised" }));

  test.each([
    ["Proprietary", true],
    ["Proprietary. LICENSE.txt has complete terms", true],
    ["UNLICENSED", true],
    ["MIT + Commons Clause", true],
    ["Redistribution not permitted", true],
    ["专有", true],
    ["CC-BY-NC-4.0", true],
    ["GPL-3.0", false],
    ["Unknown", false],
    ["BSD", false],
    ["Beerware", false],
    ["CC-BY-NC-3.0", true],
    ["https://creativecommons.org/licenses/by-nc-sa/4.0/", true],
    ["https://creativecommons.org/licenses/by-nd/4.0/", true],
    ["See LICENSE.txt", false],
  ])("%s closes its copies: %s", (value, closes) => expect(declaresClosedTerms([value], rules)).toBe(closes));
});

describe("the decision", () => {
  test.each([
    ["nothing", null, {}, "no-license", null],
    ["MIT at the root", null, { LICENSE: MIT }, "open", "MIT"],
    ["the nearest folder wins", null, { LICENSE: RESERVED, "a/licence.md": APACHE }, "open", "Apache-2.0"],
    ["reserved inside MIT", null, { LICENSE: MIT, "a/b/LICENSE.txt": RESERVED }, "restrictive", null],
    ["reserved deeper in the package", null, { LICENSE: MIT, "a/b/art/LICENSE": RESERVED }, "restrictive", null],
    ["a sibling's licence", null, { "a/c/LICENSE": MIT }, "no-license", null],
    [
      "files that are only about licences",
      null,
      { LICENSE: MIT, "a/b/license.py": "x", "a/b/license-checklist.md": "x" },
      "open",
      "MIT",
    ],
    [
      "a clause beside MIT",
      null,
      { LICENSE: MIT, "COMMONS-CLAUSE.md": "Commons Clause: no selling." },
      "restrictive",
      null,
    ],
    ["a second file of unknown terms", null, { LICENSE: MIT, "LICENSE-ASSETS": "Ask us first." }, "unrecognised", null],
    ["an altered text", "MIT", { LICENSE: `${MIT}\nNo resale.` }, "altered", null],
    ["dual licence files", null, { "LICENSE-APACHE": APACHE, "LICENSE-MIT": MIT }, "open", "Apache-2.0 AND MIT"],
    ["a link to the root's", null, { LICENSE: MIT, "a/b/LICENSE": link("../../LICENSE") }, "open", "MIT"],
    [
      "a link out of the repository",
      null,
      { LICENSE: MIT, "a/b/LICENSE": link("../../../LICENSE") },
      "unrecognised",
      null,
    ],
    ["a link to itself", null, { "a/b/LICENSE": link("LICENSE") }, "unrecognised", null],
    ["a declared id alone", "GPL-3.0", {}, "open", "GPL-3.0-only"],
    ["a declared choice with one open side", "MIT OR BUSL-1.1", {}, "open", "MIT OR BUSL-1.1"],
    ["a declared pair with one closed side", "MIT AND CC-BY-NC-4.0", {}, "restrictive", "MIT AND CC-BY-NC-4.0"],
    ["proprietary inside MIT", "Proprietary", { LICENSE: MIT }, "restrictive", null],
    ["MIT declared over reserved terms", "MIT", { LICENSE: RESERVED }, "restrictive", null],
    [
      "MIT declared over a non-commercial text",
      "MIT",
      { LICENSE: licenseText("CC-BY-NC-4.0") },
      "restrictive",
      "MIT AND CC-BY-NC-4.0",
    ],
    ["an id with a rider", "MIT, for teachers", { LICENSE: MIT }, "unrecognised", null],
    ["an id with a one-word rider", "MIT (Modified)", { LICENSE: MIT }, "unrecognised", null],
    ["an id that the policy does not list", "Beerware", {}, "outside-policy", "Beerware"],
    ["free text", "Do what seems fair", { LICENSE: MIT }, "unrecognised", null],
    ["a file that is there", "Complete terms in LICENSE.txt", { "a/b/LICENSE.txt": APACHE }, "open", "Apache-2.0"],
    ["the same in Chinese", "完整条款见 LICENSE.txt", { "a/b/LICENSE.txt": APACHE }, "open", "Apache-2.0"],
    ["a file of any name", "See terms.md", { LICENSE: MIT, "a/b/terms.md": RESERVED }, "restrictive", null],
    ["a file that is missing", "Complete terms in LICENSE.txt", { "LICENSE.txt": MIT }, "missing-file", null],
    ["a file at the root, named so", "See LICENSE in the repository root", { LICENSE: MIT }, "open", "MIT"],
    ["a relative path", "../../LICENSE", { LICENSE: MIT }, "open", "MIT"],
    ["an id and a file", "MIT (see LICENSE)", { LICENSE: MIT }, "open", "MIT"],
  ])("%s", async (_, declared, files, reason, spdx) =>
    expect((await resolve(declared, files)).license).toMatchObject({ reason, spdx }),
  );

  test("a copy ships its texts and notices, and the standard text of what was only named", async () => {
    const { texts, standardTexts } = await resolve("CC-BY-4.0", {
      LICENSE: APACHE,
      NOTICE: "Made by Example.",
      "a/c/NOTICE": "Another's.",
    });
    expect(texts.map(({ path }) => path)).toEqual(["LICENSE", "NOTICE"]);
    expect(standardTexts).toEqual(["CC-BY-4.0"]);
  });

  test("the short Apache notice gives a copy, which ships the full text too", async () => {
    const notice = `Copyright 2026 Example\n\n${APACHE.slice(APACHE.lastIndexOf("Licensed under the Apache"))}`;
    expect(await resolve(null, { LICENSE: notice })).toMatchObject({
      license: { reason: "open", spdx: "Apache-2.0" },
      standardTexts: ["Apache-2.0"],
    });
  });

  test("hostile licence files are not worked through", async () => {
    const many = Object.fromEntries(Array.from({ length: 101 }, (_, n) => [`LICENSES/${n}.txt`, MIT]));
    expect((await resolve("MIT", many)).license).toMatchObject({ reason: "unrecognised", files: [] });
    expect(identify(`${MIT}\ncopyright ${"1".repeat(200_000)} x y`).kind).toBe("altered");
  });

  test("the permissive policy leaves copyleft as a pointer", async () => {
    const narrow = loadLicenseRules("permissive");
    expect((await resolve("GPL-3.0", {}, narrow)).license.reason).toBe("outside-policy");
    expect(await resolve("GPL-3.0 OR MIT", {}, narrow)).toMatchObject({
      license: { reason: "open" },
      standardTexts: ["MIT"],
    });
  });

  test("the readers never throw, and noise never gives a copy", async () => {
    const words = fc
      .array(
        fc.constantFrom(
          "MIT",
          "OR",
          "AND",
          "WITH",
          "(",
          ")",
          "+",
          "/",
          "LICENSE",
          "../",
          "[",
          "]",
          "constructor",
          " ",
          "\0",
        ),
      )
      .map((parts) => parts.join(" "));
    const reasonFor = async (declared, files) => (await resolve(declared, files)).license.reason;
    const noisyValue = fc.asyncProperty(fc.oneof(fc.string({ unit: "binary" }), words), async (declared) => {
      // Only a value that names MIT, and is a sound expression, may give a copy.
      const isSound = /MIT/.test(declared) && readDeclared(declared).kind === "spdx";
      if (!isSound) expect(await reasonFor(declared, {}), declared).not.toBe("open");
    });
    const noisyFile = fc.asyncProperty(fc.uint8Array({ maxLength: 400 }), async (bytes) => {
      expect(await reasonFor("MIT", { LICENSE: Buffer.from(bytes) })).not.toBe("open");
    });
    await fc.assert(noisyValue, { numRuns: 500 });
    await fc.assert(noisyFile, { numRuns: 200 });
  });
});
