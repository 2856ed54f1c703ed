import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { build } from "../../dist/crawl/build.js";
import { verify } from "../../dist/index.js";
import { entryIn } from "../support/cli.js";
import { executable } from "../support/git.js";
import { FakeGithub } from "../support/github.js";
import { folder } from "../support/scratch.js";
import { MIT, skill } from "../support/skills.js";

function copyOfVersion() {
  const root = folder();
  cpSync(version.folder, root, { recursive: true });
  return root;
}

let version;
let copy;

beforeAll(async () => {
  const github = await FakeGithub.start({
    "open/x": { LICENSE: MIT, "a/SKILL.md": skill(), "a/run.sh": executable("true\n") },
    "closed/x": { "a/SKILL.md": skill("de"), "b/SKILL.md": skill() },
  });
  version = await build({ dir: folder(), env: github.env, perLanguage: 4 });
  copy = entryIn(version, "open/x");
});

describe("verify", () => {
  const flipByte = (path, at) => {
    const bytes = readFileSync(path);
    bytes[(at + bytes.length) % bytes.length] ^= 1;
    writeFileSync(path, bytes);
  };

  test.each([
    ["a changed byte in a copy", (root) => flipByte(join(root, `skills/${copy.id}.tar`), 600)],
    ["a changed byte in its padding", (root) => flipByte(join(root, `skills/${copy.id}.tar`), -1)],
    ["a changed licence text", (root) => flipByte(join(root, `licenses/${copy.id}/LICENSE`), 50)],
    ["a missing copy", (root) => rmSync(join(root, `skills/${copy.id}.tar`))],
    ["a missing licence text", (root) => rmSync(join(root, `licenses/${copy.id}/LICENSE`))],
    ["an extra file", (root) => writeFileSync(join(root, `licenses/${copy.id}/extra`), "")],
  ])("names the entry for %s", async (_, harm) => {
    const root = copyOfVersion();
    harm(root);
    const { ok, faults } = await verify(root);
    expect([ok, ...new Set(faults.map(({ id }) => id))]).toEqual([false, copy.id]);
  });

  test.each([
    ["schema", (manifest) => Object.assign(manifest.entries[0], { storage: "link" }), /storage/],
    ["format", (manifest) => Object.assign(manifest, { schemaVersion: 2 }), /upgrade skillcorpus/],
    ["cap", (manifest) => Object.assign(manifest.settings, { perLanguage: 1 }), /more than 1 entries/],
    [
      "licence",
      (manifest) => Object.assign(manifest.entries.find(({ id }) => id === copy.id).license, { spdx: "CC-BY-NC-4.0" }),
      /without an allowed licence/,
    ],
  ])("finds a breach of the %s", async (_, harm, problem) => {
    const root = copyOfVersion();
    const manifest = structuredClone(version.manifest);
    harm(manifest);
    writeFileSync(join(root, "manifest.json"), JSON.stringify(manifest));
    expect((await verify(root)).faults).toContainEqual(
      expect.objectContaining({ problem: expect.stringMatching(problem) }),
    );
  });
});
