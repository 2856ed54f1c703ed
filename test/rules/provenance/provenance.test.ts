import { expect, test } from "vitest";
import { inspect } from "../../../dist/crawl/inspect/inspect.js";
import { holderBefore } from "../../../dist/rules/provenance/first-holder.js";
import { git } from "../../support/git.js";
import { folder } from "../../support/scratch.js";
import { APACHE, MIT, prose, skill } from "../../support/skills.js";

const CLAWHUB = JSON.stringify({ version: 1, registry: "https://clawhub.ai", slug: "tidy", installedAt: 1 });
const lock = (name, source) => JSON.stringify({ skills: { [name]: { source, sourceType: "github" } } });
const saying = (line) => skill("en", { body: `${prose("en")}\n\n${line}\n` });
const many = (count, make = () => skill()) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`skills/s${n}/SKILL.md`, make(n)]));

/** What the rules make of skills/tidy, beside two plain skills, in a repository under MIT. */
async function tidyAmong(files, name = "host/things") {
  const root = folder({ LICENSE: MIT, "skills/tidy/SKILL.md": skill(), ...many(2), ...files });
  git(root, ["init", "--template="]);
  git(root, ["remote", "add", "origin", `https://forge.invalid/${name}.git`]);
  return (await inspect(root)).findLast(({ path }) => /tidy.SKILL/.test(path));
}
const withKey = (extra) => ({ "skills/tidy/SKILL.md": skill("en", { extra: `${extra}\n` }) });

test.each([
  ["lock-file", { "skills-lock.json": lock("tidy", "maker/skills") }, "maker/skills"],
  [
    "lock-file",
    {
      "skills-lock.json": lock("Neat Desk", "maker/skills"),
      "skills/tidy/SKILL.md": skill("en", { name: "Neat Desk" }),
    },
    "maker/skills",
  ],
  ["lock-file", { ".clawhub/lock.json": JSON.stringify({ skills: { tidy: { installedAt: 1 } } }) }, "clawhub:tidy"],
  ["origin-file", { "skills/tidy/.clawhub/origin.json": CLAWHUB }, "clawhub:tidy"],
  ["source-key", withKey('metadata: {"agent": {"upstream": "maker/skills"}}'), "maker/skills"],
  ["author-key", withKey("metadata:\n  author: github.com/maker/skills"), "maker/skills"],
  ["author-key", withKey("author:\n  name: Quarry Guild"), undefined],
  ["credit-line", { "skills/tidy/SKILL.md": saying("Adapted from https://github.com/maker/tools.") }, "maker/tools"],
  ["credit-line", { "skills/tidy/README.md": "改编自 https://github.com/maker/tools" }, "maker/tools"],
  ["credit-line", { "README.md": "## Credits\n\n- `tidy`: https://github.com/maker/tools" }, "maker/tools"],
  ["credit-line", { "THIRD_PARTY_NOTICES.md": "## `tidy`\n\nhttps://github.com/maker/tools" }, "maker/tools"],
  ["vendored-folder", { "x/external/tidy/SKILL.md": skill() }, undefined],
])("%s %# makes a skill borrowed, and the host's licence grants nothing", async (sign, files, upstream) => {
  const { provenance, storage, license } = await tidyAmong(files);
  expect([provenance.kind, provenance.evidence[0].sign, provenance.upstream]).toEqual(["borrowed", sign, upstream]);
  expect([storage, license.reason]).toEqual(["pointer", "installed"]);
});

test.each([
  ["a lock that names the owner", { "skills-lock.json": lock("tidy", "Host/other") }],
  ["a lock of other skills", { "skills-lock.json": lock("s0", "maker/skills") }],
  ["the licence's holder as author", withKey("author: Example Project <mail@example.invalid>")],
  ["an agent as author", withKey("author: Claude Code")],
  ["an initial as author", withKey("author: M.")],
  ["one author on most skills", many(4, () => skill("en", { extra: "author: Quarry Guild\n" }))],
  ["an inspiration", { "skills/tidy/SKILL.md": saying("Inspired by https://github.com/maker/tools.") }],
  [
    "the source of the tool that it is about",
    { "skills/tidy/SKILL.md": saying("Source: https://github.com/maker/tools") },
  ],
  ["a plain link in the README", { "README.md": "- `tidy` drives https://github.com/maker/tools" }],
  ["a collection of one's own", { "README.md": "A curated collection of skills for our team.", ...many(30) }],
])("%s leaves a skill under its host's licence", async (_, files) => {
  const kind = expect.stringMatching(/^(own|unknown)$/);
  expect(await tidyAmong(files)).toMatchObject({ provenance: { kind }, storage: "copy" });
});

test.each([
  [
    "says-it-gathers",
    { "README.md": "This repository aggregates skills from the community.", ...many(5) },
    "host/things",
  ],
  ["named-as-collection", many(20), "host/awesome-skills"],
  ["mostly-borrowed", many(6, (n) => skill("en", { extra: `source: maker${n}/skills\n` })), "host/things"],
])("%s makes the rest collected, but for what names the owner", async (sign, files, name) => {
  const provenance = { kind: "collected", evidence: [{ sign }] };
  expect(await tidyAmong(files, name)).toMatchObject({ provenance, license: { reason: "collected" } });
  expect(await tidyAmong({ ...files, ...withKey("author: host") }, name)).toMatchObject({ storage: "copy" });
});

test("a borrowed skill's own licence grants a copy, and names its author", async () => {
  const { provenance, license } = await tidyAmong({
    "skills/tidy/LICENSE": MIT.replace("The Example Project", "Quarry Guild"),
  });
  expect(provenance).toMatchObject({ kind: "borrowed", author: "Quarry Guild" });
  expect(license).toMatchObject({ reason: "open", files: [{ path: "skills/tidy/LICENSE" }] });
});

test("only like dates are compared", () => {
  const precedes = (a, b) => holderBefore([{ dates: b }], [{ dates: a }]) !== undefined;
  const author = { created: "2025-11-01", committed: "2026-01-01" };
  expect([precedes(author, { created: "2025-12-01" }), precedes({ created: "2025-12-01" }, author)]).toEqual([
    true,
    false,
  ]);
  expect(precedes({ committed: "2025-01-01" }, { created: "2026-01-01" })).toBe(false);
});

test.each([
  ["copy", { LICENSE: `${MIT}\nThe MIT licence covers the code. The skills are licensed under CC-BY-4.0.` }],
  ["pointer", { LICENSE: `${MIT}\nThe MIT licence covers the code. The skills are licensed under CC-BY-NC-4.0.` }],
  ["pointer", { LICENSE: `${MIT}\nThe MIT licence covers the code. The skills are under the Quarry licence.` }],
  ["copy", { LICENSE: "Wählen Sie LICENSE-APACHE oder LICENSE-MIT.", "LICENSE-MIT": MIT, "LICENSE-APACHE": APACHE }],
  [
    "copy",
    {
      LICENSE: APACHE.replace(
        "may choose to offer, and charge a fee for, acceptance of support,",
        "may offer support,",
      ),
    },
  ],
  ["pointer", { LICENSE: APACHE.replaceAll("irrevocable", "revocable") }],
  ["copy", { "skills/tidy/references/license-kinds.md": "# 授权\n\n- CC0：随意使用。\n- CC BY-NC：禁止商用。\n" }],
  ["pointer", withKey('metadata: {"agent": {"license": "Proprietary"}}')],
  ["pointer", { "skills/tidy/SKILL.md": saying("This skill is not to be distributed.") }],
])("licence wording %#: a %s", async (storage, files) => expect((await tidyAmong(files)).storage).toBe(storage));
