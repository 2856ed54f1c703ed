import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { build, explain, inspect, verify } from "../../dist/index.js";
import { candidatesOf, entryIn, outcomesOf, placeOf, repositories } from "../support/cli.js";
import { blobOf, commit, executable, git, link, SUBMODULE } from "../support/git.js";
import { FakeGithub, TOKEN } from "../support/github.js";
import { contents, filesHolding, folder } from "../support/scratch.js";
import { APACHE, MIT, prose, RESERVED, skill } from "../support/skills.js";

const ofSize = (bytes) => `${skill().slice(0, bytes - 1)}\n`;
const ofLength = (sentences, extra = "") => skill("en", { extra, body: prose("en", sentences) });
const [popular, closed] = [prose("en", 40), prose("en", 40)];

// Each case is one repository: its files, and what becomes of each skill, as an outcome or as fields of its entry.
const CASES = {
  ru: {
    files: { "a/SKILL.md": skill("ru") },
    expected: {
      "a/SKILL.md": {
        language: "ru",
        storage: "pointer",
        hasCodeBlocks: false,
        queries: ['"навык" filename:SKILL.md'],
      },
    },
  },
  zh: { files: { "技能/翻译/SKILL.md": skill("zh") }, expected: { "技能/翻译/SKILL.md": { language: "zh" } } },
  repaired: {
    files: { "a/SKILL.md": `\ufeff${skill("de").replaceAll("\n", "\r\n")}` },
    expected: { "a/SKILL.md": { language: "de", warnings: ["byte-order-mark", "crlf"] } },
  },
  japanese: {
    files: { "a/SKILL.md": skill("ja", { extra: "tags: [使用]\n" }) },
    expected: { "a/SKILL.md": "other-language" },
  },
  sizes: {
    files: { "a/SKILL.md": ofSize(399), "b/SKILL.md": ofSize(400) },
    expected: { "a/SKILL.md": "too-small", "b/SKILL.md": { bytes: 400 } },
  },
  signs: {
    files: { "c# & 100% more?/SKILL.md": skill() },
    expected: { "c# & 100% more?/SKILL.md": { url: expect.stringContaining("/c%23%20%26%20100%25%20more%3F/") } },
  },
  names: {
    files: { "my-skill.md": skill(), "a/SKILL.md.template": skill(), "b/skill.md": skill() },
    expected: { "my-skill.md": undefined, "a/SKILL.md.template": undefined, "b/skill.md": {} },
  },
  nested: {
    files: { "SKILL.md": skill(), "run.py": "pass\n", "x/inner/SKILL.md": skill(), "x/inner/data.txt": "1\n" },
    expected: {
      "SKILL.md": { wholeRepository: true, files: 2, codeFiles: 1 },
      "x/inner/SKILL.md": { wholeRepository: false, files: 2, codeFiles: 0 },
    },
  },
  places: {
    files: { "node_modules/a/SKILL.md": skill(), "tests/fixtures/a/SKILL.md": skill() },
    expected: { "node_modules/a/SKILL.md": "vendored", "tests/fixtures/a/SKILL.md": "test-fixture" },
  },
  links: {
    files: {
      LICENSE: MIT,
      "a/SKILL.md": skill(),
      "a/out": link("../../etc"),
      "a/module": SUBMODULE,
      "b/SKILL.md": link(skill()),
    },
    expected: {
      "a/SKILL.md": { storage: "copy", files: 1, symlinks: ["out"], submodules: ["module"] },
      "b/SKILL.md": "symlink",
    },
  },
  attributes: {
    files: {
      LICENSE: APACHE,
      NOTICE: "Made by Example.\n",
      ".gitattributes": "* text eol=crlf\n*.txt export-ignore\n",
      "a/SKILL.md": skill(),
      "a/заметки.txt": "one\ntwo\n",
      "a/run.sh": executable("true\n"),
    },
    expected: { "a/SKILL.md": { files: 3, license: { spdx: "Apache-2.0", shipped: ["LICENSE", "NOTICE"] } } },
  },
  unsafe: {
    files: {
      "a/SKILL.md": skill(),
      "a/.GIT/config": "x",
      "b/SKILL.md": skill(),
      "b/Notes.md": "1",
      "b/notes.md": "2",
      "c/SKILL.md": skill(),
      "c/..\\..\\x": "1",
    },
    expected: { "a/SKILL.md": "unsafe-path", "b/SKILL.md": "path-collision", "c/SKILL.md": "unsafe-path" },
  },
  limits: {
    files: {
      "many/SKILL.md": skill(),
      ...Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`many/${n}`, "x"])),
      "heavy/SKILL.md": skill(),
      "heavy/data": "x".repeat(60_000),
      "long/SKILL.md": ofLength(900),
    },
    expected: {
      "many/SKILL.md": "too-many-files",
      "heavy/SKILL.md": "package-too-large",
      "long/SKILL.md": "too-large",
    },
  },
  edited: {
    files: { "a/SKILL.md": skill("ru") },
    later: { "a/SKILL.md": skill("de", { name: "neu" }) },
    expected: { "a/SKILL.md": { language: "de", name: "neu" } },
  },
  deleted: {
    files: { "a/SKILL.md": skill(), README: "x" },
    later: { "a/SKILL.md": null },
    expected: { "a/SKILL.md": "file-gone" },
  },
  emptied: {
    files: { "a/SKILL.md": skill() },
    later: { "a/SKILL.md": "TODO\n" },
    expected: { "a/SKILL.md": "no-frontmatter" },
  },
  closing: {
    license: "MIT",
    files: { LICENSE: MIT, "a/SKILL.md": skill() },
    later: { LICENSE: RESERVED },
    expected: { "a/SKILL.md": { storage: "pointer" } },
  },
  gone: { gone: true, files: { "a/SKILL.md": skill() }, expected: { "a/SKILL.md": undefined } },
  fork: { fork: true, files: { "a/SKILL.md": skill() }, expected: { "a/SKILL.md": "fork" } },
  secret: { private: true, files: { "a/SKILL.md": skill() }, expected: { "a/SKILL.md": undefined } },
  five: {
    files: {
      "a/SKILL.md": ofLength(8, "license: MIT\n"),
      "b/SKILL.md": ofLength(12),
      "c/SKILL.md": ofLength(18),
      "d/SKILL.md": ofLength(26),
    },
    expected: {
      "a/SKILL.md": { storage: "copy", license: { shipped: ["MIT.txt"] } },
      "b/SKILL.md": "repository-cap",
      "c/SKILL.md": {},
      "d/SKILL.md": {},
    },
  },
  original: {
    license: "MIT",
    files: { LICENSE: MIT, "a/SKILL.md": skill("en", { body: popular }) },
    expected: { "a/SKILL.md": { storage: "copy", copies: 2 } },
  },
  mirror: {
    files: {
      "a/SKILL.md": skill("en", { body: popular }),
      "b/SKILL.md": skill("en", { name: "ours", body: `${popular}\nAdapted for us.` }),
    },
    expected: { "a/SKILL.md": "duplicate", "b/SKILL.md": "duplicate" },
  },
  proprietary: {
    files: { "a/SKILL.md": skill("en", { extra: "license: Proprietary\n", body: closed }) },
    expected: { "a/SKILL.md": "duplicate" },
  },
  rehost: {
    license: "MIT",
    files: { LICENSE: MIT, "a/SKILL.md": skill("en", { body: `${closed}\nAdapted for our own team, with thanks.` }) },
    expected: { "a/SKILL.md": { storage: "pointer", license: { reason: "closed-copy" } } },
  },
};

describe("a crawl of awkward cases", () => {
  const dir = folder();
  const limits = { packageFiles: 5, packageBytes: 50_000, skillBytes: 30_000 };
  let github;
  let version;
  let requests;
  let env;
  const events = [];

  beforeAll(async () => {
    github = await FakeGithub.start({
      "before/skills": { "a/SKILL.md": skill() },
      "hidden-since/skills": { "a/SKILL.md": skill() },
    });
    for (const [name, { files, later, expected, ...more }] of Object.entries(CASES)) {
      github.add(`${name}/skills`, files, more);
      if (later) github.push(`${name}/skills`, later);
    }
    github.renameOwner("before", "after");
    github.get("hidden-since/skills").private = true;
    const home = folder({
      ".gitconfig": '[core]\nautocrlf = true\n[url "http://127.0.0.1:9/"]\ninsteadOf = http://\n',
      ".netrc": "default login me password secret\n",
    });
    env = { ...github.env, HOME: home, GIT_DIR: "/nonexistent", SOURCE_DATE_EPOCH: "1800000000" };
    version = await build({ dir, env, limits, onProgress: (event) => events.push(event) });
    requests = [...github.requests];
  });

  test.each(Object.entries(CASES))("%s", (name, { expected }) => {
    for (const [path, result] of Object.entries(expected)) {
      const place = `${name}/skills/${path}`;
      expect(outcomesOf(version)[place]).toBe(typeof result === "object" ? "selected" : result);
      if (typeof result === "object")
        expect(version.manifest.entries.find((entry) => placeOf(entry) === place)).toMatchObject(result);
    }
  });

  test("entries are pinned at HEAD under their present names, and verify", async () => {
    for (const { repository, commit: pin } of version.manifest.entries) expect(pin).toBe(github.head(repository));
    expect(entryIn(version, "edited/skills").blob).toBe(blobOf(CASES.edited.later["a/SKILL.md"]));
    expect(entryIn(version, "after/skills").url).toContain("/after/skills/blob/");
    expect(await verify(version.folder)).toMatchObject({ ok: true, faults: [] });
  });

  test("a copy holds git's bytes and modes, whatever anyone's settings say", () => {
    const out = folder();
    execFileSync("tar", [
      "-xf",
      join(version.folder, "skills", `${entryIn(version, "attributes/skills").id}.tar`),
      "-C",
      out,
    ]);
    expect(contents(out)["заметки.txt"].toString()).toBe("one\ntwo\n");
    expect(statSync(join(out, "run.sh")).mode & 0o111).toBe(0o111);
  });

  test("private repositories and the token are nowhere, and only the API gets credentials", () => {
    for (const secret of ["secret/skills", "hidden-since", TOKEN]) expect(filesHolding(dir, secret)).toEqual([]);
    expect(requests.filter(({ path }) => path.includes("secret"))).toEqual([]);
    expect(requests.filter(({ kind, headers }) => ["raw", "git"].includes(kind) && headers.authorization)).toEqual([]);
  });

  test("a blob is downloaded once, and facts come in one batch", () => {
    expect(
      requests.filter(({ kind, path }) => kind === "raw" && /(original|mirror)\/skills\/\w+\/a\//.test(path)),
    ).toHaveLength(1);
    expect(requests.filter(({ kind }) => kind === "graphql" || kind === "core")).toHaveLength(1);
    expect(new Set(events.map(({ stage }) => stage))).toEqual(
      new Set([undefined, "group", "families", "judge", "search", "read", "pin", "ask", "publish"]),
    );
  });

  test("a second build is the same byte for byte, and so is a clone with autocrlf", async () => {
    const again = await build({ dir: folder(), env, limits });
    expect(contents(again.folder)).toEqual(contents(version.folder));
    for (const args of [["init"], ["add", "."], ["commit", "-m", "v1"]])
      git(dir, ["-c", "core.autocrlf=true", ...args]);
    const clone = folder();
    git(clone, ["-c", "core.autocrlf=true", "clone", dir, "."]);
    expect(contents(join(clone, "v1"))).toEqual(contents(version.folder));
    expect(existsSync(join(clone, ".cache"))).toBe(false);
  });

  test("explain answers for an owner, an old name, a URL and an id", async () => {
    const { id, url } = entryIn(version, "rehost/skills");
    for (const target of [
      "ReHost",
      "rehost/skills",
      url,
      url.replace("/blob/", "/tree/").replace("/SKILL.md", ""),
      id,
    ]) {
      expect((await explain(target, { dir })).skills).toMatchObject([
        { id, outcome: "selected", storage: "pointer", storageReason: expect.stringContaining("elsewhere") },
      ]);
    }
    expect((await explain("proprietary", { dir })).skills).toMatchObject([{ outcome: "duplicate", duplicateOf: id }]);
    expect((await explain("before", { dir })).skills).toMatchObject([{ repository: "after/skills" }]);
    expect(await explain("nobody", { dir })).toEqual({
      version: "v1",
      removal: null,
      skills: [],
      families: [],
      alsoIn: [],
    });
  });
});

test("the next in line takes a dead skill's place, and only what selection reaches is pinned", async () => {
  const github = await FakeGithub.start({
    "first/x": { "SKILL.md": ofLength(40) },
    "second/x": { "SKILL.md": ofLength(25) },
    "third/x": { "SKILL.md": ofLength(10) },
  });
  github.fault = ({ kind }) => {
    if (kind === "git") github.get("first/x").gone = true;
  };
  const version = await build({ dir: folder(), env: github.env, languages: ["en"], perLanguage: 1 });
  expect(outcomesOf(version)).toEqual({
    "second/x/SKILL.md": "selected",
    "third/x/SKILL.md": "not-needed",
  });
  expect(github.requests.filter(({ kind, path }) => kind === "git" && path.includes("third"))).toEqual([]);
});

describe("--from", () => {
  test("reads a work tree, a bare repository, a URL and owner/name from a list, with no token", async () => {
    const github = await FakeGithub.start({ "by/url": { "SKILL.md": skill() }, "by/name": { "SKILL.md": skill() } });
    const root = folder({ "work/SKILL.md": skill() });
    commit(join(root, "some/bare.git"), { "SKILL.md": skill() });
    git(root, ["init", "--bare", "some/empty.git"]);
    for (const args of [
      ["init"],
      ["add", "."],
      ["commit", "-m", "x"],
      ["remote", "add", "origin", "https://me:hunter2@example.invalid/named/origin.git"],
    ])
      git(join(root, "work"), args);
    writeFileSync(join(root, "work/SKILL.md"), "not committed");
    writeFileSync(
      join(root, "list.txt"),
      `\ufeff# sources\r\nwork\r\n\r\n  some  \r\n${github.url}/by/url.git # a comment\r\nby/name\r\nby/name\r\n`,
    );
    const dir = folder();
    const version = await build({
      dir,
      env: { ...github.env, GH_TOKEN: "" },
      from: [join(root, "list.txt")],
      assumePublic: true,
    });
    expect(version.manifest.entries.map(({ repository }) => repository)).toEqual([
      "by/name",
      "by/url",
      "named/origin",
      "some/bare",
    ]);
    expect(filesHolding(dir, "hunter2")).toEqual([]);
    expect([github.count("search"), github.requests.some(({ hasToken }) => hasToken)]).toEqual([0, false]);
  });

  test("a source that is not there fails the build, unless the curator does without", async () => {
    const github = await FakeGithub.start({ "is/there": { "SKILL.md": skill() } });
    const options = { dir: folder(), env: github.env, from: ["is/there", "is/not"] };
    await expect(build(options)).rejects.toThrow(/is\/not \(the repository does not exist/);
    github.push("is/there", { "SKILL.md": skill() });
    expect((await build({ ...options, allowMissing: true })).manifest).toMatchObject({
      entries: [{ repository: "is/there", commit: github.head("is/there") }],
      missing: [{ what: "is/not" }],
    });
  });
});

describe("a curator's own rules", () => {
  const shared = prose("en", 30);
  const from = [
    repositories({
      "a/x": { "ja/SKILL.md": skill("ja"), "en/SKILL.md": skill("en", { body: shared }) },
      "b/x": { "one/SKILL.md": skill("en", { name: "copy", body: shared }), "two/SKILL.md": skill() },
    }),
  ];
  const languagesOf = ({ manifest }) => manifest.entries.map((entry) => `${entry.language} ${placeOf(entry)}`);

  test("one file adds Japanese", async () => {
    const dir = folder({
      "queries/ja.yaml": "name: Japanese\nphrases: [スキル]\nrule:\n  scripts: [cjk, kana]\n  minShare: 0.3\n",
    });
    const github = await FakeGithub.start({ "a/x": { "ja/SKILL.md": skill("ja"), "zh/SKILL.md": skill("zh") } });
    expect(languagesOf(await build({ dir, env: github.env, languages: ["ja", "zh"] }))).toEqual([
      "ja a/x/ja/SKILL.md",
      "zh a/x/zh/SKILL.md",
    ]);
  });

  test("corpus.yaml excludes and relabels, and options override it", async () => {
    const dir = folder({
      "corpus.yaml": "languages: ru\nexclude: [b]\nrelabel:\n  - { target: a/x/ja, language: zh }\n",
    });
    const warnings = [];
    const version = await build({
      dir,
      from,
      languages: ["zh", "en"],
      onProgress: ({ message }) => message && warnings.push(message),
    });
    expect(languagesOf(version)).toEqual(["zh a/x/ja/SKILL.md", "en a/x/en/SKILL.md"]);
    expect(version.manifest.entries[0].languageEvidence.basis).toBe("curator");
    expect(outcomesOf(version)["b/x/two/SKILL.md"]).toBe("excluded");
    expect(warnings).toEqual([]);
  });

  test("the skillverdict profile keeps copies and look-alikes", async () => {
    expect(
      candidatesOf(await build({ dir: folder(), from, profile: "skillverdict" })).map(
        ({ language, outcome }) => `${language} ${outcome}`,
      ),
    ).toEqual(["en selected", "zh selected", "en selected", "en selected"]);
  });
});

test("inspect judges local skills with the licences above them", async () => {
  const root = folder({
    ".git/HEAD": "",
    LICENSE: MIT,
    "skills/a/SKILL.md": `\ufeff${skill("de")}`,
    "skills/b/SKILL.md": "No frontmatter.\n",
  });
  expect(await inspect(join(root, "skills"))).toMatchObject([
    { eligible: true, language: "de", storage: "copy", license: { spdx: "MIT" }, warnings: ["byte-order-mark"] },
    { eligible: false, rejection: "no-frontmatter" },
  ]);
  expect(await inspect(join(root, "skills/a/SKILL.md"))).toMatchObject([
    { name: "tidy", bytes: readFileSync(join(root, "skills/a/SKILL.md")).length, storage: "copy" },
  ]);
});

test("a base is examined again when a reference changes to another owner's repository of the same name", async () => {
  const text = skill();
  const lock = JSON.stringify({ version: 1, skills: { s: { source: "author/skills", sourceType: "github" } } });
  const references = repositories({
    "author/skills": { LICENSE: MIT, "s/SKILL.md": text },
    "other/skills": { LICENSE: MIT, "t/SKILL.md": skill() },
  });
  const options = {
    dir: folder(),
    from: [repositories({ "host/x": { LICENSE: MIT, "s/SKILL.md": text, "skills-lock.json": lock } })],
  };
  const storageWith = async (name, more) =>
    (await build({ ...options, reference: [join(references, `${name}.git`)], ...more })).manifest.entries[0].storage;
  expect(await storageWith("other/skills")).toBe("pointer");
  expect(await storageWith("author/skills", { base: "v1" })).toBe("copy");
});
