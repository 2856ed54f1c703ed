import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { build } from "../../dist/crawl/build.js";
import { inspect } from "../../dist/crawl/inspect/inspect.js";
import { candidatesOf } from "../support/cli.js";
import { git } from "../support/git.js";
import { folder } from "../support/scratch.js";
import { MIT, prose, RESERVED, skill } from "../support/skills.js";

const shared = skill("en", { body: prose("en", 40) });
const FILES = {
  LICENSE: MIT,
  ".gitignore": "ignored/\n",
  "open/SKILL.md": skill(),
  "tagged/SKILL.md": skill(),
  "tagged/run.py": "# SPDX-License-Identifier: CC-BY-NC-4.0\n",
  "original/SKILL.md": shared,
  "closed/SKILL.md": shared.replace("---\n\n", "license: Proprietary\n---\n\n").replace("sorting.", "it."),
  "colliding/SKILL.md": skill(),
  "colliding/a.txt": "a",
  "colliding/A.txt": "b",
  "overruled/SKILL.md": skill(),
  "asked/SKILL.md": skill(),
  "excluded/SKILL.md": skill(),
};

test("inspect gives the answer that build gives", async () => {
  const clone = folder({ ...FILES, "open/ignored/LICENSE": RESERVED });
  for (const args of [["init"], ["remote", "add", "origin", "file:///an/example"], ["add", "."], ["commit", "-m", "x"]])
    git(clone, args);
  git(clone, ["remote", "set-url", "origin", "https://example.invalid/an/example"]);
  const dir = folder({
    "corpus.yaml":
      "exclude: an/example/excluded\nrelicense: [{ target: an/example/overruled, storage: pointer, reason: doubt }]",
    "removals.yaml": "removals: [{ target: an/example/asked, as: pointer }]",
  });
  const version = await build({ dir, from: [clone], assumePublic: true, perRepository: 99, profile: "skillverdict" });
  const built = candidatesOf(version).map(({ id, path, outcome }) => [
    path,
    version.manifest.entries.find((entry) => entry.id === id)?.license.reason ?? outcome,
  ]);
  const answer = ({ path, rejection, license }) => [relative(clone, path), rejection ?? license.reason];
  const inspected = (await inspect(clone, { dir, profile: "skillverdict" })).map(answer);
  expect(inspected).toEqual(built);
  expect(inspected.map(([, code]) => code)).toEqual([
    "on-request",
    "restrictive",
    "path-collision",
    "excluded",
    "open",
    "closed-copy",
    "curator",
    "restrictive",
  ]);
  expect((await inspect(join(clone, "tagged/SKILL.md"), { dir }))[0].storage).toBe("pointer");
});
