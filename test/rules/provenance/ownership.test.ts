import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { build, inspect } from "../../../dist/index.js";
import { commit, git } from "../../support/git.js";
import { folder } from "../../support/scratch.js";
import { MIT, prose, skill } from "../../support/skills.js";

const DAY = 86_400;
const STRANGERS_MIT = MIT.replace("The Example Project", "Quarry Guild");
const PROJECT = { "src/ledger-sync.js": "", "src/a.js": "", "src/b.js": "", "src/c.js": "" };
const saying = (line) => skill("en", { body: `${prose("en")}\n\n${line}\n` });
const LOCK = JSON.stringify({ skills: { b: { source: "maker/skills" } } });

async function tidyIn(files) {
  const root = folder({ LICENSE: MIT, ...files });
  git(root, ["init", "--template="]);
  git(root, ["remote", "add", "origin", "https://forge.invalid/host/things.git"]);
  const { provenance, license } = (await inspect(root)).find(({ path }) => /tidy.SKILL/.test(path));
  return { ...provenance, signs: provenance.evidence.map(({ sign }) => sign), reason: license.reason };
}

/** Each commit is a day after the last, and is a pair of its author and its files. */
async function builtFrom(commits) {
  const gitDir = join(folder(), "host/things.git");
  for (const [day, [by, files]] of commits.entries()) commit(gitDir, files, { by, time: 1767225600 + day * DAY });
  return build({ dir: folder(), from: [gitDir] });
}

test.each([
  ["names-owner", { "tidy/SKILL.md": skill("en", { extra: "author: host\n" }) }],
  ["names-repository", { "tidy/SKILL.md": saying("Clone https://github.com/host/things first.") }],
  ["names-repository", { ".claude/skills/tidy/SKILL.md": saying("Edit `src/ledger-sync.js`."), ...PROJECT }],
  ["not-in-lock", { "skills-lock.json": LOCK, "s/b/SKILL.md": skill(), "s/tidy/SKILL.md": skill() }],
])("%s %# makes a skill its host's own", async (sign, files) => {
  expect(await tidyIn(files)).toMatchObject({ kind: "own", signs: [sign], reason: "open" });
});

test.each([
  ["with no sign", "open", { "tidy/SKILL.md": skill() }],
  ["in an agent's folder of a repository of skills", "open", { ".claude/skills/tidy/SKILL.md": skill() }],
  ["in an agent's folder of a project", "unproven", { ".claude/skills/tidy/SKILL.md": skill(), ...PROJECT }],
  [
    "that names a file which most projects have",
    "unproven",
    { ".claude/skills/tidy/SKILL.md": saying("Edit `src/index.js`."), "src/index.js": "", ...PROJECT },
  ],
  [
    "that a project's README offers",
    "open",
    { ".claude/skills/tidy/SKILL.md": skill(), "README.md": "Install the skill `tidy`.", ...PROJECT },
  ],
])("a skill %s is unknown, and %s", async (_, reason, files) => {
  expect(await tidyIn(files)).toMatchObject({ kind: "unknown", reason });
});

test.each([
  [2, "unknown"],
  [3, "own"],
])("a skill that was changed on %i days is %s", async (days, kind) => {
  const text = skill();
  const versions = Array.from({ length: days }, (_, day) => ({ LICENSE: MIT, "a/SKILL.md": `${text}Day ${day}.\n` }));
  const { manifest } = await builtFrom(versions.map((files) => ["host", files]));
  expect(manifest.entries[0].provenance.kind).toBe(kind);
});

test("the pages of a version never call an unknown skill its host's work", async () => {
  const version = await builtFrom([["host", { LICENSE: MIT, "a/SKILL.md": skill() }]]);
  for (const page of ["ATTRIBUTION.md", "report.html"]) {
    const text = readFileSync(join(version.folder, page), "utf8");
    expect(text).toContain("an unknown author");
    expect(text).not.toContain("the authors of host/things");
  }
});

test.each([
  ["says so", { "README.md": "A leaner fork of https://github.com/quarry/kit." }, "quarry/kit"],
  [
    "gives only the original's address",
    { LICENSE: STRANGERS_MIT, "README.md": "git clone https://github.com/quarry-guild/things" },
    "quarry-guild/things",
  ],
])("a repository whose README %s is a fork", async (_, files, upstream) => {
  expect(await tidyIn({ "tidy/SKILL.md": skill(), ...files })).toMatchObject({
    kind: "borrowed",
    upstream,
  });
});

test("what the licence's holder committed before the owner came is not the owner's, however long she worked on it", async () => {
  const text = skill();
  const files = (day) => ({ LICENSE: STRANGERS_MIT, "a/SKILL.md": `${text}Day ${day}.\n` });
  const commits = [0, 1, 2].map((day) => ["Quarry Guild", files(day)]);
  const { manifest } = await builtFrom([...commits, ["host", { ...files(2), "notes.txt": "Mine." }]]);
  expect(manifest.entries[0].provenance).toMatchObject({ kind: "unknown", author: "Quarry Guild" });
});

test("a skill on a shelf of other people's is collected, unless something ties it to its host", async () => {
  const taken = (name) => [`s/${name}/SKILL.md`, skill("en", { name, extra: "source: maker/skills\n" })];
  const shelf = Object.fromEntries(["a", "b", "c", "d"].map(taken));
  expect(await tidyIn({ ...shelf, "s/tidy/SKILL.md": skill() })).toMatchObject({
    kind: "collected",
    reason: "collected",
  });
  const signed = skill("en", { extra: "author: host\n" });
  expect(await tidyIn({ ...shelf, "s/tidy/SKILL.md": signed })).toMatchObject({ kind: "own", reason: "open" });
});

test.each([
  ["two keys", skill("en", { extra: "source_owner: maker\nsource_repo: skills\n" }), "maker/skills"],
  ["a second block", skill("en", { body: `---\nsource: maker/skills\n---\n\n${prose("en")}` }), "maker/skills"],
  [
    "a raw address",
    saying("A localized version based on https://raw.githubusercontent.com/maker/skills/main/SKILL.md"),
    "maker/skills",
  ],
  ["a project's documentation", skill("en", { extra: "source: https://docs.maker.example/guide\n" }), undefined],
])("a source in %s gives the right upstream", async (_, text, upstream) => {
  expect((await tidyIn({ "tidy/SKILL.md": text })).upstream).toBe(upstream);
});

test.each([
  ["a README", { "README.md": "# Things\n\n## License\n\nMIT\n" }, "named-elsewhere"],
  ["a package file", { "package.json": '{ "license": "MIT" }' }, "named-elsewhere"],
  ["a comment above the frontmatter", { "SKILL.md": `<!-- SPDX-License-Identifier: MIT -->\n${skill()}` }, "open"],
])("a licence that only %s names is not called absent", async (_, files, reason) => {
  const [{ license }] = await inspect(folder({ "SKILL.md": skill(), ...files }));
  expect(license.reason).toBe(reason);
});

test("a README's placeholder for the owner makes no fork", async () => {
  const files = { "tidy/SKILL.md": skill(), "README.md": "git clone https://github.com/dein-name/things" };
  expect(await tidyIn(files)).toMatchObject({ kind: "unknown", reason: "open" });
});

test.each([
  ["Kim Reed", "own"],
  ["host", "borrowed"],
])("a skill signed by Kim Reed that %s committed is %s", async (by, kind) => {
  const files = { LICENSE: MIT, "a/SKILL.md": skill("en", { extra: "author: Kim Reed\n" }) };
  expect((await builtFrom([[by, files]])).manifest.entries[0].provenance).toMatchObject({ kind, author: "Kim Reed" });
});

test("a fork that has kept its original's licence is copied under that, and one that has not is a pointer", async () => {
  const files = { "tidy/SKILL.md": skill(), "README.md": "A fork of https://github.com/quarry-guild/kit." };
  expect(await tidyIn({ ...files, LICENSE: STRANGERS_MIT })).toMatchObject({ author: "Quarry Guild", reason: "open" });
  expect(await tidyIn(files)).toMatchObject({ upstream: "quarry-guild/kit", reason: "installed" });
});

test("what a founder began is not the later owner's, even under a licence that names nobody", async () => {
  const files = { LICENSE: MIT, "a/SKILL.md": saying("See https://github.com/host/things.") };
  const { manifest } = await builtFrom([
    ["Kim Reed", files],
    ["host", { ...files, "b/SKILL.md": skill("en", { extra: "author: host\n" }) }],
  ]);
  expect(manifest.entries.map(({ path, provenance }) => `${path} ${provenance.kind}`).sort()).toEqual([
    "a/SKILL.md unknown",
    "b/SKILL.md own",
  ]);
});

test("a skill inside a folder with another holder's licence is credited to that holder", async () => {
  expect(await tidyIn({ "kit/LICENSE": STRANGERS_MIT, "kit/examples/tidy/SKILL.md": skill() })).toMatchObject({
    kind: "unknown",
    author: "Quarry Guild",
    reason: "open",
  });
});
