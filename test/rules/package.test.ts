import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { build, fetch } from "../../dist/index.js";
import { entryIn, repositories } from "../support/cli.js";
import { commit, executable } from "../support/git.js";
import { contents, folder } from "../support/scratch.js";
import { MIT, prose, skill } from "../support/skills.js";

const from = (world, options = {}) => build({ dir: folder(), from: [repositories(world)], ...options });
const text = skill("en", { body: prose("en", 40) });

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
