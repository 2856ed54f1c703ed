import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { build, explain, readVersion, review, verify } from "../../dist/index.js";
import { entryIn, repositories, skillcorpus } from "../support/cli.js";
import { commit, git } from "../support/git.js";
import { FakeGithub } from "../support/github.js";
import { filesHolding, folder } from "../support/scratch.js";
import { noise } from "../support/secrets.js";
import { MIT, skill } from "../support/skills.js";

const open = () => ({ LICENSE: MIT, "a/SKILL.md": skill() });
const DOUBT = { "README.md": "# X\n\n## License\n\nAsk the guild first.\n" };

test("explain and the review sheet quote a passage, and a review clears it", async () => {
  const options = { dir: folder(), from: [repositories({ "o/x": { ...open(), ...DOUBT } })] };
  const first = await build(options);
  const quote = 'README.md, line 5: "Ask the guild first."';
  expect((await skillcorpus(["explain", "o", "--dir", options.dir])).stdout).toContain(quote);
  const out = join(folder(), "sheet.csv");
  await review(first.folder, { out });
  const sheet = readFileSync(out, "utf8");
  expect(sheet).toContain(quote.replaceAll('"', '""'));
  writeFileSync(out, sheet.replace("pointer,MIT,unknown,,,,,", "pointer,MIT,unknown,,en,copy,MIT,It is a joke"));
  await review(first.folder, { import: [out] });
  await build({ ...options, base: "v1" });
  expect((await explain("o", options)).skills[0].storage).toBe("copy");
});

test("a key in the frontmatter, a notice or a quoted passage is in no file of the version", async () => {
  const key = (n) => `ghp_${noise(36, n)}`;
  const from = repositories({
    "a/x": {
      LICENSE: MIT,
      "a/SKILL.md": skill("en", { name: key(1), extra: `license: ${key(2)}\nauthor: ${key(3)}\n` }),
    },
    "b/x": { ...open(), NOTICE: `Built with care\ndeploy_token = ${noise(40, 4)}\n` },
    "c/x": { ...open(), "README.md": `## License\n\nUnlock it with ${noise(40, 5)} first.\n` },
  });
  const version = await build({ dir: folder(), from: [from] });
  expect(version.manifest.entries.map(({ license }) => license.reason)).toEqual([
    "holds-secret",
    "holds-secret",
    "unexplained-terms",
  ]);
  const values = [key(1), key(2), key(3), noise(40, 4), noise(40, 5)];
  expect(values.flatMap((value) => filesHolding(version.folder, value))).toEqual([]);
});

test("the same bytes in the agent folders of three projects are nobody's own", async () => {
  const files = { LICENSE: MIT, ".claude/skills/a/SKILL.md": skill() };
  const { manifest } = await build({
    dir: folder(),
    from: [repositories({ "a/x": files, "b/y": files, "c/z": files })],
  });
  expect(manifest.entries).toMatchObject([
    { storage: "pointer", provenance: { kind: "borrowed", evidence: [{ sign: "installed-widely" }] } },
  ]);
});

test("a clone gives pointers until every one of its remotes is shown to be public", async () => {
  const github = await FakeGithub.start({ "public/x": open() });
  github.add("closed/x", open(), { private: true });
  const root = folder();
  const clone = (name, remotes) => {
    const gitDir = commit(join(root, `clones/${name}.git`), open());
    for (const remote of Object.entries(remotes)) git(gitDir, ["remote", "add", ...remote]);
  };
  clone("vetted", { origin: `${github.url}/public/x` });
  clone("unreachable", { origin: "http://127.0.0.1:9/unreachable/x" });
  clone("renamed", { upstream: "http://127.0.0.1:9/renamed/x" });
  clone("mixed", { mirror: `${github.url}/public/x`, work: `${github.url}/closed/x` });
  clone("private", { work: `${github.url}/closed/x` });
  const warnings = [];
  const options = { dir: folder(), from: [root], env: github.env, onProgress: ({ message }) => warnings.push(message) };
  const reasonsOf = ({ manifest }) =>
    Object.fromEntries(manifest.entries.map((each) => [each.repository, each.license.reason]));
  expect(reasonsOf(await build(options))).toEqual({
    "public/x": "open",
    "unreachable/x": "unvetted",
    "clones/renamed": "unvetted",
    "clones/mixed": "unvetted",
  });
  expect(warnings).toContainEqual(expect.stringMatching(/unreachable\/x gives only pointers.*--assume-public/));
  const admitted = await build({ ...options, base: "v1", assumePublic: true });
  expect(Object.values(reasonsOf(admitted))).toEqual(Array(5).fill("open"));
});

test("verify names the copies of an older version that today's rules refuse", async () => {
  const github = await FakeGithub.start({
    "fine/x": open(),
    "readme/x": { ...open(), ...DOUBT },
    "header/x": { ...open(), "a/run.py": "# Copyright 2026 Other. Lent to partners for the pilot.\n" },
  });
  const relicense = ["readme", "header"].map(
    (owner) => `{ target: ${owner}/x, storage: copy, license: MIT, reason: x }`,
  );
  const dir = folder({ "corpus.yaml": `relicense: [${relicense}]` });
  const { folder: version, manifest } = await build({ dir, env: github.env });
  const entries = manifest.entries.map((entry) => ({ ...entry, license: { ...entry.license, correction: undefined } }));
  writeFileSync(join(version, "manifest.json"), JSON.stringify({ ...manifest, rulesVersion: 3, entries }));
  const idOf = async (repository) => entryIn(await readVersion(version), repository).id;

  expect(await verify(version)).toMatchObject({
    refused: [{ id: await idOf("header/x"), reason: "unexplained-terms" }],
    withoutRepository: 3,
  });
  const { stdout } = await skillcorpus(["verify", version, "--remote"], { env: github.env });
  expect(stdout).toContain(`${await idOf("readme/x")}: a place for terms says something`);
  expect(stdout).toContain("--redact");
  expect(stdout).not.toContain(await idOf("fine/x"));
});
