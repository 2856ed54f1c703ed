import { mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { build, cite, evaluate, explain, fetch, remove, scan, verify } from "../../dist/index.js";
import { candidatesOf, entryIn, repositories, skillcorpus } from "../support/cli.js";
import { filesHolding, folder } from "../support/scratch.js";
import { MIT, prose, skill } from "../support/skills.js";

const open = (text = skill()) => ({ LICENSE: MIT, "SKILL.md": text });
const settle = (dir, settings) => writeFileSync(join(dir, "corpus.yaml"), JSON.stringify(settings));
const read = (version, name) => readFileSync(join(version.folder, name), "utf8");
const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);

function expectTrueCounts(folderOfVersion, base) {
  const manifest = JSON.parse(readFileSync(join(folderOfVersion, "manifest.json"), "utf8"));
  const { entries, funnel, settings, exclusions = {} } = manifest;
  const candidates = candidatesOf({ folder: folderOfVersion });
  expect(total(funnel.map(({ found }) => found))).toBe(candidates.length);
  for (const { language, found, selected, copies, pointers, shortfall, outcomes } of funnel.slice(0, -1)) {
    const own = entries.filter((entry) => entry.language === language);
    expect([selected, copies + pointers, outcomes.selected ?? 0]).toEqual([own.length, own.length, own.length]);
    expect([total(Object.values(outcomes)), candidates.filter((each) => each.language === language).length]).toEqual([
      found,
      found,
    ]);
    expect(selected + shortfall).toBe(settings.quotas?.[language] ?? settings.perLanguage);
  }
  for (const { id, copies } of entries)
    expect(copies).toBe(candidates.filter(({ duplicateOf }) => duplicateOf === id).length);
  expect(total(Object.values(exclusions))).toBe(candidates.filter(({ outcome }) => outcome === "excluded").length);
  if (!base) return;
  const { kept, repinned, added, left } = manifest.base.changes;
  expect([kept + repinned + added, kept + repinned + total(Object.values(left))]).toEqual([
    entries.length,
    base.manifest.entries.length,
  ]);
}

test("every stated count holds through corrections, --base and redaction", { timeout: 240_000 }, async () => {
  const texts = ["en", "en", "en", "de", "de", "de"].map((language) => skill(language));
  const owners = fc.array(fc.array(fc.constantFrom(...texts), { minLength: 1, maxLength: 4 }), {
    minLength: 4,
    maxLength: 5,
  });
  const check = async (held, quota) => {
    const filesOf = (own) => Object.fromEntries(own.map((text, at) => [`s${at}/SKILL.md`, text]));
    const world = Object.fromEntries(
      held.map((own, at) => [`o${at}/x`, { LICENSE: MIT, ...filesOf([...own, skill()]) }]),
    );
    const options = { dir: folder(), from: [repositories(world)], languages: ["en", "de"], perRepository: 2 };
    const first = await build({ ...options, perLanguage: { default: quota, de: 2 } });
    expectTrueCounts(first.folder);
    settle(options.dir, { exclude: [{ target: "o0", reason: "Spam" }], relabel: [{ target: "o1", language: "de" }] });
    const second = await build({ ...options, base: "v1" });
    expectTrueCounts(second.folder, first);
    for (const owner of ["o2", "o0"]) await remove(owner, { dir: options.dir, redact: true });
    for (const { folder: each } of [first, second]) {
      expectTrueCounts(each);
      expect((await verify(each)).faults).toEqual([]);
    }
  };
  await fc.assert(fc.asyncProperty(owners, fc.integer({ min: 2, max: 9 }), check), {
    seed: 1,
    numRuns: 3,
    endOnFailure: true,
  });
});

test("include forces an eligible skill in, and a shortfall names its cause", async () => {
  const long = () => skill("en", { body: prose("en", 60) });
  const from = [
    repositories({
      "a/x": { "a/SKILL.md": long(), "b/SKILL.md": long() },
      "b/x": { "SKILL.md": skill() },
      "c/x": open("#"),
    }),
  ];
  const dir = folder();
  settle(dir, { include: [{ target: "b/x", reason: "Much cited" }] });
  const version = await build({ dir, from, languages: ["en"], perLanguage: 1 });
  expect([version.manifest.entries, (await verify(version.folder)).faults]).toMatchObject([
    [{ includedBecause: "Much cited" }],
    [],
  ]);
  const short = await build({ dir, from, name: "v2", languages: ["en"], perLanguage: 3, perRepository: 1 });
  expect(read(short, "README.md")).toContain("3 eligible, with 1 held back by the cap of 1 a repository");
  settle(dir, { include: "c" });
  await expect(build({ dir, from, name: "v3" })).rejects.toThrow(/includes c, but .*frontmatter/);
});

test("what is published has no local path, says that copies keep their licences, and verifies as the Hub downloads it", async () => {
  const root = repositories({ "a/x": open(), "b/x": { "SKILL.md": skill() } });
  const version = await build({ dir: folder(), from: [root] });
  expect(filesHolding(version.folder, root)).toEqual([]);
  expect((await fetch(version.folder, { out: folder() })).fetched).toHaveLength(2);
  for (const name of ["CITATION.cff", "croissant.json", ".zenodo.json"])
    expect(read(version, name)).toMatch(/keeps its own\s+licence: MIT/);
  const hub = folder();
  mkdirSync(join(hub, "blobs"));
  const files = readdirSync(version.folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  for (const [at, { path, name }] of files.entries()) {
    const [link, blob] = [join(hub, "snapshots/1", relative(version.folder, path), name), join(hub, "blobs", `${at}`)];
    mkdirSync(dirname(link), { recursive: true });
    renameSync(join(path, name), blob);
    symlinkSync(relative(dirname(link), blob), link);
  }
  const download = join(hub, "snapshots/1");
  expect((await verify(download)).faults).toEqual([]);
  const { origins } = await fetch(download, { out: folder(), from: [root] });
  expect(origins.map(({ from }) => from).sort()).toEqual(["copy", "pin"]);
});

test("a DOI never covers other contents, and an author hears of every version", async () => {
  const options = { dir: folder(), from: [repositories({ "a/x": open(), "b/x": open() })] };
  const { dir } = options;
  settle(dir, { doi: "10.1234/one" });
  const first = await build(options);
  await remove("a", { dir });
  const second = await build({ ...options, base: "v1" });
  expect([first.manifest.about.doi, second.manifest.about.doi]).toEqual(["10.1234/one", undefined]);
  expect((await explain("a", { dir })).alsoIn).toEqual([{ version: "v1", entries: 1, copies: 1 }]);
  await remove("a", { dir, redact: true });
  expect((await cite(first.folder, { update: true })).bibtex).not.toContain("10.1234");
  await expect(cite(second.folder, { doi: "10.1234/ONE" })).rejects.toThrow("other contents");
  expect((await skillcorpus(["remove", "a", "--dir", dir, "--redact"])).stdout).toContain("v1 was redacted earlier");
});

test("requests in a misnamed file stop the build, and a misspelt one gets a word", async () => {
  const from = [repositories({ "a/x": open() })];
  for (const name of ["removals.yml", "Removals.yaml"])
    await expect(build({ dir: folder({ [name]: "removals: [{ target: a }]" }), from })).rejects.toThrow(name);
  const warnings = [];
  const onProgress = ({ message }) => message && warnings.push(message);
  await build({ dir: folder({ "removals.yaml": "removals: [{ target: aa }]" }), from, onProgress });
  expect(warnings).toContainEqual(expect.stringContaining("names aa, which matches nothing"));
});

test.each(["fetch", "scan", "evaluate"])("a request that comes while %s runs is honoured by it", async (command) => {
  const [dir, out] = [folder(), folder()];
  const version = await build({ dir, from: [repositories({ "a/x": open(), "b/x": open() })] });
  const onProgress = () => writeFileSync(join(dir, "removals.yaml"), "removals: [{ target: a }]");
  if (command === "fetch") await fetch(version.folder, { out, onProgress });
  else if (command === "evaluate") await evaluate(version.folder, { structure: true, out, onProgress });
  else await scan(version.folder, { engines: ["hidden-chars"], results: out, samples: false, onProgress });
  const paths = readdirSync(out, { recursive: true }).join();
  expect([paths.includes(entryIn(version, "a/x").id), paths.includes(entryIn(version, "b/x").id)]).toEqual([
    false,
    true,
  ]);
});

test("a new language works as documented, or its file is refused with what it lacks", async () => {
  const body =
    "जब उपयोगकर्ता किसी दस्तावेज़ का सारांश माँगे, तब इस कौशल का उपयोग करें। पहले पूरी फ़ाइल पढ़ें और मुख्य बिंदुओं की सूची बनाएँ। " +
    "इसके बाद हर बिंदु को एक छोटे वाक्य में लिखें। अगर कोई जानकारी स्पष्ट नहीं है, तो उपयोगकर्ता से पूछें। अंत में परिणाम को तालिका में दिखाएँ।";
  const dir = folder({
    "queries/hi.yaml": "name: Hindi\nphrases: [जब उपयोगकर्ता]\nrule: { scripts: [devanagari], minShare: 0.5 }",
    "queries/hr.yaml": "name: Croatian\nphrases: [kada korisnik]",
  });
  const from = [repositories({ "a/x": open(skill("en", { body })) })];
  expect((await build({ dir, from, languages: ["hi"] })).manifest.entries).toMatchObject([{ language: "hi" }]);
  await expect(build({ dir, from, name: "v2", languages: ["hr"] })).rejects.toThrow("needs functionWords");
  await expect(build({ dir, from, name: "v2", languages: ["zh-TW"] })).rejects.toThrow("zh, and not zh-TW");
});
