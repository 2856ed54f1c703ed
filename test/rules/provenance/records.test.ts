import { join } from "node:path";
import { expect, test } from "vitest";
import { inspect } from "../../../dist/index.js";
import { isSameParty } from "../../../dist/rules/provenance/names.js";
import { folder } from "../../support/scratch.js";
import { MIT, prose, skill } from "../../support/skills.js";

async function upstreamOf(files, { extra = "", text = "", name = "host/x" } = {}) {
  const own = {
    LICENSE: MIT,
    "skills/tidy/SKILL.md": skill("en", { extra, body: `${prose("en")}\n${text}` }),
    ...files,
  };
  const root = folder(Object.fromEntries(Object.entries(own).map(([path, content]) => [`${name}/${path}`, content])));
  const [{ provenance }] = await inspect(join(root, name), { dir: root });
  return provenance.upstream ?? provenance.kind;
}

const json = JSON.stringify;

test.each([
  ["an object under the skill's name", { ".kit/state.json": json({ got: { tidy: { origin: "maker/kit" } } }) }],
  ["a list of tables", { "kit.toml": '[[items]]\ndir = "skills/tidy"\ngit = "https://github.com/maker/kit.git"' }],
  ["skills listed under their repository", { "deps.yaml": "maker/kit:\n  skills: [other, tidy]" }],
  ["a nested source", { "kit.lock": json({ all: [{ name: "tidy", source: { owner: "maker", repo: "kit" } }] }) }],
  ["a name as the key of its address", { "skills/from.json": json({ tidy: "github:maker/kit#v2" }) }],
  ["a list of addresses", { "kit.yml": "wanted:\n  - https://github.com/maker/kit/tree/main/skills/tidy" }],
  ["a table", { "skills.tsv": "name\tfrom\ntidy\tmaker/kit" }],
  ["another forge", { ".kit.json": json([{ skill: "tidy", url: "https://forge.example.invalid/maker/kit.git" }]) }],
  ["a record in the skill's folder", { "skills/tidy/.fetched.yaml": "upstream: maker/kit" }],
])("%s credits its repository", async (_, files) => expect(await upstreamOf(files)).toBe("maker/kit"));

test.each([
  [
    "a record of another skill",
    {
      "kit.json": json([
        { name: "tidy", path: "skills/tidy" },
        { name: "b", repo: "maker/kit" },
      ]),
    },
  ],
  ["a local path", { "plugins.json": json({ plugins: [{ name: "tidy", source: "skills/tidy" }] }) }],
  ["a home page", { "plugins.json": json({ plugins: [{ name: "tidy", homepage: "https://github.com/maker/tool" }] }) }],
  ["the host's own address", { "kit.json": json({ tidy: { repo: "host/older" } }) }],
])("%s credits nobody", async (_, files) => expect(await upstreamOf(files)).toBe("unknown"));

test("an address under any key is evidence, unless it is of the tool that the skill is about", async () => {
  const extra = "x-kit:\n  seen_at: https://github.com/maker/sorter\n";
  expect(await upstreamOf({}, { extra })).toBe("maker/sorter");
  expect(await upstreamOf({}, { extra, text: "Run sorter on each file." })).toBe("unknown");
  expect(await upstreamOf({}, { extra: `metadata: '{"a":{"origin":"maker/kit"}}'\n` })).toBe("maker/kit");
});

test("a repository that is named after an author is not that author's", async () => {
  expect(await upstreamOf({}, { extra: "author: Quarry\n", name: "host/quarry-skills" })).toBe("borrowed");
  expect(await upstreamOf({}, { extra: "author: quarry-kit\n", name: "host/quarry-kit" })).toBe("own");
});

test.each([
  ["Jordan", "dan", false],
  ["Pat Stone", "Pat Rivers", false],
  ["Marble", "mar", false],
  ["Pat Stone", "pstone", true],
  ["Pat Stone", "patstone42", true],
  ["Pat Stone (@quarry)", "quarry", true],
  ["Quarry Inc", "quarryhq", true],
  ["someone@quarry.example", "Quarry Labs", true],
])("%s and %s are one party: %s", (a, b, expected) => {
  expect([isSameParty(a, b), isSameParty(b, a)]).toEqual([expected, expected]);
});
