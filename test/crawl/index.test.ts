import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { readIndex } from "../../dist/format/index-file.js";
import { build, census, index, inspect, remove } from "../../dist/index.js";
import { entryIn, ROOT, repositories, skillcorpus } from "../support/cli.js";
import { commit } from "../support/git.js";
import { folder } from "../support/scratch.js";
import { MIT, prose, RESERVED, skill } from "../support/skills.js";
import { row, sqliteTable } from "../support/table.js";
import { work } from "../support/translations.js";

const DAY = 86_400;
const START = 1767225600;
const AUTHORS_MIT = MIT.replace("The Example Project", "The Lantern Guild");
const sorter = work("sorter", { sections: 10 });
const texts = {
  present: sorter("en", { wording: () => 0 }),
  earlier: skill("en", { name: "counter", body: prose("en", 30) }),
  later: skill("en", { name: "counter", body: prose("en", 30) }),
  deleted: skill("de", { name: "packer", body: prose("de", 30) }),
  closed: skill("ru", { name: "weigher", body: prose("ru", 30) }),
};
let authors;
let known;

beforeAll(async () => {
  authors = folder();
  const lasting = {
    LICENSE: AUTHORS_MIT,
    "sorter/SKILL.md": texts.present,
    "weigher/SKILL.md": texts.closed,
    "weigher/LICENSE": RESERVED.replace("The Example Project", "The Lantern Guild"),
  };
  const first = { ...lasting, "counter/SKILL.md": texts.earlier, "packer/SKILL.md": texts.deleted };
  commit(join(authors, "guild/skills.git"), first, { time: START });
  commit(join(authors, "guild/skills.git"), { ...lasting, "counter/SKILL.md": texts.later }, { time: START + DAY });
  known = (await index({ from: [authors], out: join(folder(), "known.index") })).out;
});

function hosting(text, { day = 9, files = {} } = {}) {
  const root = folder();
  commit(join(root, "host/x.git"), { LICENSE: MIT, "s/SKILL.md": text, ...files }, { time: START + day * DAY });
  commit(join(root, "other/x.git"), { LICENSE: MIT, "s/SKILL.md": skill() });
  return { dir: folder(), from: [root], reference: [known] };
}

test.each([
  ["a copy", () => texts.present, "borrowed", undefined],
  ["a copy of an earlier version", () => texts.earlier, "borrowed", undefined],
  ["a copy of a deleted skill", () => texts.deleted, "borrowed", undefined],
  [
    "a shortened form under another name",
    () => sorter("en", { as: "brief", wording: () => 0, only: (at) => at < 3 }),
    "borrowed",
    undefined,
  ],
  ["a revision", () => sorter("en", { wording: (at) => at % 2 }), "derived", "revision"],
  ["a translation under another name", () => sorter("zh", { as: "other" }), "derived", "translation"],
])("%s credits its author, and its host's licence grants nothing", async (_, text, kind, relation) => {
  const version = await build(hosting(text()));
  const { provenance, storage } = entryIn(version, "host/x");
  expect([provenance.kind, provenance.relation, provenance.upstream]).toEqual([kind, relation, "guild/skills"]);
  expect(storage).toBe("pointer");
  expect(entryIn(version, "other/x")).toMatchObject({ storage: "copy", provenance: { kind: "unknown" } });
});

test("a copy that has kept its author's notice is copied, and one of a closed skill never is", async () => {
  const files = { "s/LICENSE": AUTHORS_MIT };
  expect(entryIn(await build(hosting(texts.present, { files })), "host/x")).toMatchObject({
    storage: "copy",
    provenance: { upstream: "guild/skills" },
  });
  expect(entryIn(await build(hosting(texts.closed, { files })), "host/x").license.reason).toBe("closed-copy");
});

test("a skill that is older than the indexed one is not accused", async () => {
  expect(entryIn(await build(hosting(texts.present, { day: -9 })), "host/x")).toMatchObject({
    storage: "copy",
    provenance: { kind: "unknown" },
  });
});

test("the indexed author's own skill is hers", async () => {
  const { manifest } = await build({ dir: folder(), from: [authors], reference: [known] });
  expect(manifest.entries.map(({ provenance }) => provenance.kind)).toEqual(["own", "own", "own"]);
});

test("a request reaches the requester's indexed work in others' hands", async () => {
  const options = hosting(texts.deleted);
  await build(options);
  await remove("guild", { dir: options.dir });
  const { manifest } = await build({ ...options, base: "v1" });
  expect(manifest.entries.map(({ repository }) => repository)).toEqual(["other/x"]);
});

test("inspect and the census read an index too", async () => {
  const clone = folder({ LICENSE: MIT, "SKILL.md": texts.deleted });
  const { stdout } = await skillcorpus(["inspect", clone, "--reference", known]);
  expect(stdout).toContain("borrowed from guild/skills");
  expect((await inspect(clone))[0].provenance.kind).toBe("unknown");
  expect(await census(hosting(texts.deleted))).toMatchObject({ groups: 2, originals: 1 });
  expect(await census({ ...hosting(texts.deleted), reference: [] })).toMatchObject({ originals: 2 });
});

test("a table can be indexed", async () => {
  const table = sqliteTable(
    [row("maker/x", "a/SKILL.md", texts.closed)],
    [{ full_name: "maker/x", created_at: "2025-11-01T00:00:00Z" }],
  );
  const { out } = await index({ from: [table], out: join(folder(), "table.index") });
  const version = await build({ ...hosting(texts.closed), reference: [out] });
  expect(entryIn(version, "host/x").provenance.upstream).toBe("maker/x");
});

test("an index is the same each time, and holds no word of a text", async () => {
  const again = await index({ from: [authors], out: join(folder(), "again.index") });
  expect(again).toMatchObject({ repositories: 1, skills: 4 });
  expect(readFileSync(again.out)).toEqual(readFileSync(known));
  expect(readFileSync(known, "utf8")).not.toMatch(/lantern|harbour|Hafen|гавань|sorting|run_/i);
});

test("a skill that its repository has installed is not indexed", async () => {
  const lock = JSON.stringify({ skills: { tidy: { source: "maker/skills", sourceType: "github" } } });
  const from = [repositories({ "host/x": { "skills-lock.json": lock, "tidy/SKILL.md": skill() } })];
  await expect(index({ from, out: join(folder(), "x.index") })).rejects.toThrow(/no skill of their own/);
});

test("a damaged index is refused, and no other file is overwritten", async () => {
  const cut = join(folder(), "cut.index");
  writeFileSync(cut, readFileSync(known).subarray(0, -5));
  await expect(build({ ...hosting(texts.present), reference: [cut] })).rejects.toThrow(/cut.index is damaged/);
  const out = join(folder({ "notes.txt": "Mine." }), "notes.txt");
  await expect(index({ from: [authors], out })).rejects.toThrow(/exists and is no index/);
});

test("the index that ships covers its list, within 5 MB", () => {
  const file = join(ROOT, "data/originals.index");
  const listed = readFileSync(join(ROOT, "data/originals.txt"), "utf8").match(/^[^#\n].*/gm);
  expect(listed.length).toBeGreaterThanOrEqual(100);
  expect(new Set(readIndex(file).map(({ repository }) => repository))).toEqual(new Set(listed));
  expect(statSync(file).size).toBeLessThan(5e6);
});
