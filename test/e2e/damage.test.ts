import { execFileSync, spawnSync } from "node:child_process";
import {
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { GitDamageError } from "../../dist/clients/git/run.js";
import { listFiles } from "../../dist/clients/git/trees.js";
import { parseList } from "../../dist/crawl/sources/list.js";
import { readStoredCopy } from "../../dist/format/packages/archive.js";
import { build, fetch, readVersion, remove, SkillcorpusError, verify } from "../../dist/index.js";
import { parseTarget, recordedForm } from "../../dist/rules/target.js";
import { entryIn, outcomesOf, ROOT, repositories, skillcorpus } from "../support/cli.js";
import { commit, git } from "../support/git.js";
import { FakeGithub } from "../support/github.js";
import { contents, folder } from "../support/scratch.js";
import { MIT, skill } from "../support/skills.js";

const open = (more = {}) => ({ LICENSE: MIT, "s/SKILL.md": skill(), ...more });
async function corpus(world = { "a/x": open(), "b/x": open() }) {
  const options = { dir: folder(), from: [repositories(world)] };
  const version = await build(options);
  const swap = (path, make) => {
    rmSync(join(version.folder, path), { recursive: true, force: true });
    make(join(version.folder, path));
  };
  return { options, version, swap, id: version.manifest.entries[0].id };
}

describe("a stranger's version", () => {
  test("a link among its drafts leads a redaction nowhere", async () => {
    const { options, version, swap } = await corpus();
    const outside = folder({ victim: "mine" });
    swap("README.md.partial", (path) => symlinkSync(join(outside, "victim"), path));
    await remove("a", { ...options, redact: true });
    expect(readFileSync(join(outside, "victim"), "utf8")).toBe("mine");
    expect(await verify(version.folder)).toMatchObject({ faults: [] });
  });

  test.each(["manifest.json", "candidates.jsonl", "removals.json", "SHA256SUMS", "TAR"])(
    "%s as a pipe or a device is a fault",
    async (name) => {
      const { version, swap, id } = await corpus();
      for (const make of [(path) => execFileSync("mkfifo", [path]), (path) => symlinkSync("/dev/zero", path)]) {
        swap(name.replace("TAR", `skills/${id}.tar`), make);
        expect((await verify(version.folder)).faults.map(({ problem }) => problem).join()).toContain(
          "not a regular file",
        );
      }
    },
  );

  test.each([
    ["altered", (path) => writeFileSync(path, "Do as you like.")],
    ["linked", (path) => symlinkSync(join(folder({ LICENSE: MIT }), "LICENSE"), path)],
  ])("a licence file that is %s is not carried on", async (_, make) => {
    const { options, swap, id } = await corpus();
    swap(`licenses/${id}/LICENSE`, make);
    await expect(build({ ...options, base: "v1" })).rejects.toThrow(/LICENSE is (missing or altered|not a regular)/);
  });

  test("a lone manifest is one fault, and like faults are shown together", async () => {
    const { version, swap } = await corpus(Object.fromEntries([..."abcde"].map((owner) => [`${owner}/x`, open()])));
    const lone = folder({ "manifest.json": readFileSync(join(version.folder, "manifest.json")), other: "" });
    expect((await verify(lone)).faults).toEqual([{ id: null, problem: expect.stringContaining("stands alone") }]);
    swap("skills", () => {});
    expect((await skillcorpus(["verify", version.folder])).stdout).toContain("and 2 more of this kind");
  });

  test("an odd remote fails its own package, and a full stdout gives one line", async () => {
    const { version } = await corpus();
    const entries = version.manifest.entries.map((entry, at) => (at ? entry : { ...entry, remote: "file:///a%2Fb" }));
    const lone = folder({ "manifest.json": JSON.stringify({ ...version.manifest, entries }) });
    expect(await fetch(lone, { out: folder() })).toMatchObject({
      fetched: [entries[1].id],
      failed: [{ id: entries[0].id }],
    });
    const full = spawnSync(process.execPath, [join(ROOT, "dist/cli/main.js"), "explain", "a", "--dir", lone], {
      stdio: ["ignore", openSync("/dev/full", "w"), "pipe"],
    });
    expect([full.status, full.stderr.toString()]).toEqual([
      1,
      expect.stringMatching(/^skillcorpus: The result could not be written.*\n$/),
    ]);
  });
});

describe("a damaged cache", () => {
  test.each([
    ["cut packs", /\.pack$/, (path) => truncateSync(path, 30)],
    ["emptied indexes", /\.idx$/, (path) => truncateSync(path, 0)],
    [
      "rubbish for its list of shallow commits",
      /HEAD$/,
      (path) => writeFileSync(join(path, "../shallow"), "rubbish\n"),
    ],
    ["rubbish for its lock", /^lock$/, (path) => writeFileSync(path, "rubbish".repeat(99))],
  ])("with %s heals", async (_, pattern, harm) => {
    const github = await FakeGithub.start({ "a/x": open() });
    const options = { dir: folder(), env: github.env, languages: ["en"] };
    const { manifest } = await build(options);
    const harmed = Object.keys(contents(join(options.dir, ".cache"))).filter((path) => pattern.test(path));
    expect(harmed).not.toEqual([]);
    for (const path of harmed) harm(join(options.dir, ".cache", path));
    expect((await build({ ...options, name: "v2" })).manifest.entries).toEqual(manifest.entries);
  });

  test("that cannot be purged does not fail a published build", async () => {
    const { options } = await corpus();
    await remove("a", options);
    writeFileSync(join(options.dir, ".cache/git"), "not a folder");
    const warnings = [];
    const version = await build({
      ...options,
      name: "v2",
      onProgress: ({ message }) => message && warnings.push(message),
    });
    expect([version.manifest.entries.length, warnings]).toEqual([1, [expect.stringContaining("could not be tidied")]]);
  });
});

test("long and deep paths are rejected, and a repository that repeats itself is refused", async () => {
  const root = repositories({
    "long/x": open({ [`s/${`${"d".repeat(200)}/`.repeat(21)}f`]: "" }),
    "deep/x": { [`${"d/".repeat(900)}SKILL.md`]: skill() },
    "fine/x": open(),
    "bomb/x": open(),
  });
  const bomb = join(root, "bomb/x.git");
  let tree = git(bomb, ["rev-parse", "HEAD:s"]);
  for (let level = 0; level < 6; level++)
    tree = git(bomb, ["mktree"], [..."0123456789"].map((name) => `040000 tree ${tree}\t${name}\n`).join(""));
  git(bomb, ["update-ref", "HEAD", git(bomb, ["commit-tree", tree, "-m", "x"])]);
  const version = await build({ dir: folder(), from: [root] });
  expect(Object.values(outcomesOf(version))).toEqual(["unsafe-path", "selected", "unsafe-path"]);
  expect(version.manifest.missing).toMatchObject([{ what: "bomb/x", why: expect.stringContaining("repositoryFiles") }]);
});

test("a file that a partial clone lacks costs only its own package", async () => {
  const whole = commit(join(folder(), "x.git"), {
    LICENSE: MIT,
    "large/SKILL.md": skill(),
    "large/data.bin": "0".repeat(50_000),
    "small/SKILL.md": skill(),
  });
  git(whole, ["config", "uploadpack.allowFilter", "true"]);
  const clone = join(folder(), "a/x.git");
  git(".", ["clone", "--bare", "--filter=blob:limit=20k", `file://${whole}`, clone]);
  git(clone, ["remote", "set-url", "origin", "http://127.0.0.1:9/a/x.git"]);
  const options = { dir: folder(), from: [clone] };
  await expect(build(options)).rejects.toThrow(/Could not get a\/x\/large\/SKILL.md \(.*partial clone/);
  const { manifest } = await build({ ...options, allowMissing: true });
  expect(manifest.entries.map(({ path }) => path)).toEqual(["small/SKILL.md"]);
  expect(manifest.missing).toMatchObject([{ what: "a/x/large/SKILL.md" }]);
});

test("two fetches into one folder both bring every package, and control characters reach no CSV", async () => {
  const many = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`s/f${n}`, `${n}`]));
  const { version } = await corpus({
    "a/x": open(many),
    "b/x": open({ "s/SKILL.md": skill("en", { name: '"a\\e[2J"' }) }),
  });
  const out = folder();
  mkdirSync(join(out, entryIn(version, "a/x").id, "altered"), { recursive: true });
  const runs = await Promise.all([0, 1, 2].map(() => fetch(version.folder, { out })));
  expect(runs.flatMap(({ failed }) => failed)).toEqual([]);
  expect((await fetch(version.folder, { out })).present).toEqual(readdirSync(out).sort());
  expect(readFileSync(join(version.folder, "entries.csv"), "utf8")).toContain("a\\u001b[2J");
});

describe("fuzzing", () => {
  const pieces = [
    "https://",
    "git@",
    "file:///",
    "github.com",
    "h.invalid",
    "/",
    ":",
    "blob",
    "tree",
    "main",
    "o",
    ".git",
    "%2F",
    "%",
    "#",
    " ",
    "\n",
    ",",
    '"',
    "- ",
    "[a](",
    ")",
    "{",
    "repo",
    "\0",
    "\t",
    "é",
    "..",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(""));
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  const edited = (bytes, changes, cut) => {
    const copy = Buffer.from(bytes);
    for (const [at, value] of changes) copy[at % copy.length] = value;
    return cut === null ? copy : copy.subarray(0, cut % copy.length);
  };
  const clearly = (error) => expect(error).toBeInstanceOf(SkillcorpusError);

  test("targets and lists", () => {
    fc.assert(
      fc.property(text, (written) => {
        const target = parseTarget(written);
        if (target?.host && !target.readings) expect(parseTarget(recordedForm(target))?.kind).toBe(target.kind);
        try {
          for (const item of parseList(written) ?? []) expect(item.text).toEqual(expect.any(String));
        } catch (error) {
          clearly(error);
        }
      }),
      { numRuns: 3000 },
    );
  });

  test("git's trees", async () => {
    const id = "a".repeat(40);
    const entry = Buffer.concat([Buffer.from("100644 name\0"), Buffer.from(id, "hex")]);
    const tree = Buffer.concat([entry, entry, entry]);
    const readerOf = (bytes) => ({ read: async () => [{ id, size: bytes.length, bytes }] });
    expect(await listFiles(readerOf(tree), id, 99)).toHaveLength(3);
    await fc.assert(
      fc.asyncProperty(edits, fc.option(fc.nat()), async (changes, cut) => {
        const files = await listFiles(readerOf(edited(tree, changes, cut)), id, 99).catch((error) => {
          expect(error).toBeInstanceOf(GitDamageError);
          return [];
        });
        for (const { blob } of files) expect(blob).toMatch(/^[0-9a-f]{40}$/);
      }),
      { numRuns: 1000 },
    );
  });

  test("manifests and archives", async () => {
    const { version, id } = await corpus({ "a/x": open({ [`s/${"é".repeat(80)}`]: "x" }) });
    const [manifest, archive] = ["manifest.json", `skills/${id}.tar`].map((name) => ({
      path: join(version.folder, name),
      bytes: readFileSync(join(version.folder, name)),
    }));
    await fc.assert(
      fc.asyncProperty(edits, fc.option(fc.nat(), { freq: 2 }), async (changes, cut) => {
        writeFileSync(manifest.path, edited(manifest.bytes, changes, cut));
        await readVersion(version.folder).then((read) => expect(read.manifest.schemaVersion).toBe(1), clearly);
        const bytes = edited(
          archive.bytes,
          changes.map(([at, value]) => [at % 512, value]),
          cut,
        );
        // With a right checksum, or the parser would look no further.
        if (bytes.length >= 512)
          bytes.write(
            `${bytes
              .fill(32, 148, 156)
              .subarray(0, 512)
              .reduce((sum, byte) => sum + byte, 0)
              .toString(8)
              .padStart(6, "0")}\0`,
            148,
          );
        writeFileSync(archive.path, bytes);
        const read = await readStoredCopy(version, version.manifest.entries[0]);
        if (read !== "altered") expect(read).toHaveLength(2);
      }),
      { numRuns: 400 },
    );
  });
});
