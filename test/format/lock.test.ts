import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readLock } from "../../dist/format/lock.js";
import { build, diff, remove, scan } from "../../dist/index.js";
import { entryIn, outcomesOf, repositories } from "../support/cli.js";
import { commit, git } from "../support/git.js";
import { FakeGithub } from "../support/github.js";
import { filesHolding, folder, unpacked } from "../support/scratch.js";
import { MIT, skill } from "../support/skills.js";
import { work } from "../support/translations.js";

const one = (text = skill(), path = "s") => ({ LICENSE: MIT, [`${path}/SKILL.md`]: text });

test("the three locks of release 0.4.0 become one, which knows all that they did without any version or cache", async () => {
  const dir = unpacked("three-locks");
  const texts = JSON.parse(readFileSync(join(dir, "texts.json")));
  const root = folder();
  const world = {
    "translator/x": one(texts.translation),
    "spammer/x": one(texts.excluded, "moved"),
    "mirror/x": one(texts.closed),
    "copier/x": one(texts.removed),
    "stayer/x": one(texts.stays),
  };
  for (const [name, files] of Object.entries(world)) commit(join(root, `${name}.git`), files, { time: 1770000000 });
  expect([...(await readLock(dir)).sources.keys()]).toEqual(["v1", "v2"]);
  for (const name of ["v3", "v4"]) {
    const version = await build({ dir, from: [root], languages: ["en", "ru"], name });
    expect(outcomesOf(version)).toEqual({
      "mirror/x/s/SKILL.md": "selected",
      "spammer/x/moved/SKILL.md": "excluded",
      "stayer/x/s/SKILL.md": "selected",
    });
    expect(entryIn(version, "mirror/x").storage).toBe("pointer");
    expect(readdirSync(dir).filter((file) => file.includes(".lock."))).toEqual(["corpus.lock.json"]);
  }
});

test("two curators' requests merge in git, and both hold", async () => {
  const options = { dir: folder(), from: [repositories({ "ann/x": one(), "ben/x": one(), "cat/x": one() })] };
  const { dir } = options;
  await build(options);
  const save = () => [git(dir, ["add", "-A"]), git(dir, ["commit", "-qm", "Work"])];
  git(dir, ["init", "-qb", "main"]);
  save();
  for (const [branch, owner] of [
    ["first", "ann"],
    ["second", "ben"],
  ]) {
    git(dir, ["checkout", "-qb", branch, "main"]);
    await remove(owner, { dir });
    save();
  }
  git(dir, ["merge", "-q", "-m", "Both", "first"]);
  expect((await readLock(dir)).requests.size).toBe(2);
  expect(Object.keys(outcomesOf(await build({ ...options, name: "v2" })))).toEqual(["cat/x/s/SKILL.md"]);
});

test.each(["removals.yaml", "reviews.jsonl", "corpus.lock.json", "corpus.yaml"])(
  "a conflict in %s is named as one",
  async (name) => {
    const dir = folder({ [name]: "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n" });
    await expect(build({ dir, sample: true })).rejects.toThrow(
      new RegExp(`${name}.* has the markers of a merge conflict`),
    );
  },
);

test("a takedown reaches the remembered sources, and results that moved with the project", async () => {
  const github = await FakeGithub.start({ "quillfeather/x": one(skill("en", { name: "quokka" })), "ada/x": one() });
  const [project, env] = [join(folder(), "before"), github.env];
  const first = await build({ dir: join(project, "corpus"), env, from: ["quillfeather/x", `${github.url}/ada/x`] });
  await scan(first.folder, { engines: ["hidden-chars"], samples: false, results: join(project, "results") });
  renameSync(project, `${project}-moved`);
  const dir = join(`${project}-moved`, "corpus");
  await remove("quillfeather", { dir, env, redact: true });
  github.requests.length = 0;
  await build({ dir, env, base: "v1" });
  expect(github.requests.filter(({ path }) => path.includes("quillfeather"))).toEqual([]);
  expect(filesHolding(`${project}-moved`, "quillfeather").filter((path) => !path.includes(".cache"))).toEqual([
    "corpus/removals.yaml",
  ]);
  expect(filesHolding(`${project}-moved`, "quokka")).toEqual([]);
  expect(existsSync(join(`${project}-moved`, "results"))).toBe(true);
});

test("a corrected credit shows in diff and in the report, and no build repeats the evidence", async () => {
  const sorter = work("sorter");
  const options = {
    dir: folder(),
    from: [repositories({ "author/x": one(sorter("en")), "other/x": one(sorter("zh")) })],
  };
  const first = await build(options);
  expect(readFileSync(join(first.folder, "report.html"), "utf8")).toMatch(/presumably [^"]*author\/x\)?; translated/);
  const second = await build({ ...options, base: "v1" });
  expect(entryIn(second, "other/x").provenance).toEqual(entryIn(first, "other/x").provenance);
  writeFileSync(join(options.dir, "corpus.yaml"), "recredit:\n");
  appendFileSync(
    join(options.dir, "corpus.yaml"),
    "  - { target: other/x, credit: author/x, reason: Its README says so }\n",
  );
  const third = await build({ ...options, base: "v2" });
  expect((await diff(second.folder, third.folder)).changes).toMatchObject([
    { change: "credit", reason: "the curator corrected it: Its README says so" },
  ]);
  expect(readFileSync(join(third.folder, "report.html"), "utf8")).toContain(
    "credited by the curator: Its README says so",
  );
});
