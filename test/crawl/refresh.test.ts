import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { diff } from "../../dist/corpus/diff.js";
import { explain } from "../../dist/corpus/explain.js";
import { verify } from "../../dist/corpus/verify.js";
import { build } from "../../dist/crawl/build.js";
import { remove } from "../../dist/stores.js";
import { entryIn } from "../support/cli.js";
import { FakeGithub } from "../support/github.js";
import { contents, folder } from "../support/scratch.js";
import { APACHE, MIT, prose, skill } from "../support/skills.js";

const long = () => skill("en", { body: prose("en", 40) });

async function corpus() {
  const texts = Object.fromEntries(["stays", "moves", "edited", "goes", "relicensed"].map((name) => [name, long()]));
  const github = await FakeGithub.start(
    Object.fromEntries(
      Object.entries(texts).map(([name, text]) => [`${name}/x`, { LICENSE: MIT, "a/SKILL.md": text }]),
    ),
  );
  const options = { dir: folder(), env: github.env, languages: ["en"], perLanguage: 5 };
  const first = await build(options);
  return {
    github,
    texts,
    options,
    first,
    refresh: (more) => build({ ...options, base: "latest", refresh: true, ...more }),
  };
}

test("a refresh follows moves, and diff tells moved, edited, relicensed and gone apart", async () => {
  const { github, texts, options, first, refresh } = await corpus();
  github.push("moves/x", {
    "a/SKILL.md": null,
    "deep/b/SKILL.md": `${texts.moves}One more line.`,
    "c/SKILL.md": long(),
  });
  github.push("edited/x", { "a/run.sh": "true" });
  github.push("goes/x", { "a/SKILL.md": null, "new/SKILL.md": long() });
  github.push("relicensed/x", { LICENSE: APACHE });
  github.add("fresh/x", { LICENSE: MIT, "a/SKILL.md": long() });
  const second = await refresh();
  const { id } = entryIn(first, "moves/x");
  expect(entryIn(second, "moves/x")).toMatchObject({
    path: "deep/b/SKILL.md",
    formerIds: [id],
    commit: github.head("moves/x"),
  });
  const { changes } = await diff(first.folder, second.folder);
  expect(
    changes.flatMap(({ change, repository }) => (change === "re-pinned" ? [] : `${repository} ${change}`)).sort(),
  ).toEqual([
    "edited/x edited",
    "fresh/x added",
    "goes/x gone",
    "moves/x edited",
    "moves/x moved",
    "relicensed/x license",
  ]);
  expect((await verify(second.folder)).faults).toEqual([]);
  expect((await explain(id, options)).skills[0]).toMatchObject({ path: "deep/b/SKILL.md", outcome: "selected" });
});

test("a correction and a removal follow a skill through a move", async () => {
  const { github, texts, options, first, refresh } = await corpus();
  const { id } = entryIn(first, "moves/x");
  writeFileSync(join(options.dir, "corpus.yaml"), `relicense: [{target: ${id}, storage: pointer, reason: asked}]`);
  github.push("moves/x", { "a/SKILL.md": null, "b/SKILL.md": texts.moves });
  const moved = entryIn(await refresh(), "moves/x");
  expect(moved.license.reason).toBe("curator");
  github.push("moves/x", { "b/SKILL.md": texts.moves + prose("en", 90) });
  await refresh();
  const { versions } = await remove(id, { ...options, redact: true });
  expect(versions.map(({ entries }) => entries)).toEqual([[id], [moved.id], [moved.id]]);
});

test("--if-changed rests with one listing a repository, until a repository or a request changes", async () => {
  const { github, options, refresh } = await corpus();
  const before = contents(options.dir);
  github.requests = [];
  expect(await refresh({ ifChanged: true })).toMatchObject({ isUnchanged: true, manifest: { name: "v1" } });
  expect(contents(options.dir)).toEqual(before);
  expect(github.requests.filter(({ path }) => !path.endsWith("git-upload-pack"))).toHaveLength(5);
  github.push("stays/x", { "README.md": "New" });
  expect((await refresh({ ifChanged: true })).manifest.name).toBe("v2");
  await remove("goes", options);
  expect((await refresh({ ifChanged: true })).manifest.name).toBe("v3");
  expect((await refresh({ ifChanged: true })).isUnchanged).toBe(true);
});

test("a slip in corpus.yaml stops the build, and a rule whose skill has gone does not", async () => {
  const { github, options, refresh } = await corpus();
  writeFileSync(join(options.dir, "corpus.yaml"), "exclude: [nobody]");
  await expect(refresh()).rejects.toThrow("names nobody");
  expect(existsSync(join(options.dir, "v2"))).toBe(false);
  writeFileSync(join(options.dir, "corpus.yaml"), "exclude: [goes/x/a]");
  github.push("goes/x", { "a/SKILL.md": null });
  github.reindex();
  expect((await refresh()).manifest.entries).toHaveLength(4);
});

test("an entry whose repository could not be asked is kept at its pin, and is not called gone", async () => {
  const { github, first, refresh } = await corpus();
  github.push("stays/x", { "a/more.md": "More." });
  github.fault = ({ kind, path }) => (kind === "git" && path.startsWith("/stays/") ? { status: 403, body: {} } : null);
  const limits = { attempts: 1 };
  await expect(refresh({ limits })).rejects.toThrow("--allow-missing");
  const second = await refresh({ limits, allowMissing: true });
  expect(entryIn(second, "stays/x")).toMatchObject({ commit: entryIn(first, "stays/x").commit });
  expect((await diff(first.folder, second.folder)).changes).toEqual([]);
});

test("a new skill at the path that another has left is added, and the other has moved", async () => {
  const { github, texts, first, refresh } = await corpus();
  github.push("moves/x", { "a/SKILL.md": long(), "b/SKILL.md": texts.moves });
  github.reindex();
  const second = await refresh({ perLanguage: 6 });
  expect(second.manifest.base.changes).toMatchObject({ kept: 4, repinned: 1, added: 1 });
  const { changes } = await diff(first.folder, second.folder);
  expect(changes.map(({ change, path }) => `${change} ${path}`)).toEqual([
    "added a/SKILL.md",
    "moved b/SKILL.md",
    "re-pinned b/SKILL.md",
  ]);
});
