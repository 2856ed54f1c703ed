import {
  appendFileSync,
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { writeArchive } from "../../dist/format/packages/archive.js";
import { build, diff, fetch, verify } from "../../dist/index.js";
import { digestOf, streamed } from "../../dist/rules/package.js";
import { entryIn, skillcorpus } from "../support/cli.js";
import { executable } from "../support/git.js";
import { FakeGithub } from "../support/github.js";
import { contents, folder } from "../support/scratch.js";
import { MIT, prose, RESERVED, skill } from "../support/skills.js";

const files = { open: skill(), closed: skill("de") };
const dir = folder();
let github;
let version;
let copy;
let pointer;

beforeAll(async () => {
  github = await FakeGithub.start({
    "open/x": { LICENSE: MIT, "a/SKILL.md": files.open, "a/run.sh": executable("true\n") },
    "closed/x": { "a/SKILL.md": files.closed, "b/SKILL.md": skill() },
    "dies/x": { "SKILL.md": skill() },
    "forced/x": { LICENSE: MIT, "a/SKILL.md": skill() },
  });
  version = await build({ dir, env: github.env, perLanguage: 4 });
  [copy, pointer] = [entryIn(version, "open/x"), entryIn(version, "closed/x")];
  github.push("open/x", { "a/SKILL.md": skill() });
  github.push("closed/x", { "a/SKILL.md": null });
});

const manifestWith = (entries) =>
  join(folder({ "manifest.json": JSON.stringify({ ...version.manifest, entries }) }), "manifest.json");

describe("fetch", () => {
  test("lays out every package from the manifest alone, after HEAD has moved, with one fetch a repository", async () => {
    const out = folder();
    github.requests = [];
    const result = await fetch(manifestWith(version.manifest.entries), { out, env: github.env });
    expect(result).toMatchObject({ failed: [], fetched: version.manifest.entries.map(({ id }) => id).sort() });
    expect(contents(join(out, copy.id))).toEqual({
      "SKILL.md": Buffer.from(files.open),
      "run.sh": Buffer.from("true\n"),
    });
    expect(readFileSync(join(out, pointer.id, "SKILL.md"), "utf8")).toBe(files.closed);
    expect(github.requests.filter(({ body }) => body.includes("command=fetch"))).toHaveLength(4);
    expect(github.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test("uses stored copies, skips what is there and replaces a user's changes only when told to", async () => {
    const out = folder();
    const outside = folder({ kept: "mine" });
    const options = { out, storage: "copy" };
    github.requests = [];
    const { fetched } = await fetch(version.folder, options);
    const whole = contents(out);
    const harms = [
      (path) => appendFileSync(join(path, "SKILL.md"), "x"),
      (path) => writeFileSync(join(path, "extra"), ""),
      (path) => chmodSync(join(path, "run.sh"), 0o644),
      (path) => rmSync(path, { recursive: true }) ?? symlinkSync(outside, path),
    ];
    for (const [at, harm] of harms.entries()) {
      harm(join(out, copy.id));
      const overwrite = at < 2;
      if (overwrite) {
        const mine = contents(out);
        expect((await fetch(version.folder, options)).failed[0].reason).toContain("--overwrite");
        expect(contents(out)).toEqual(mine);
      }
      expect(await fetch(version.folder, { ...options, overwrite })).toMatchObject({
        fetched: [copy.id],
        present: fetched.filter((id) => id !== copy.id),
      });
      expect(contents(out)).toEqual(whole);
    }
    expect(readdirSync(outside)).toEqual(["kept"]);
    expect(github.requests).toEqual([]);
  });

  test("filters by language", async () => {
    expect((await fetch(version.folder, { out: folder(), languages: ["de"], env: github.env })).fetched).toEqual([
      pointer.id,
    ]);
  });

  test.each([
    ["an id that climbs out", { id: "../escape" }],
    ["a commit that is a flag", { commit: "--upload-pack=true" }],
  ])("refuses a manifest with %s", async (_, change) => {
    await expect(fetch(manifestWith([{ ...pointer, ...change }]), { out: folder() })).rejects.toThrow(/entries\[0\]/);
  });

  test("a remote cannot make git run a program, and a wrong digest writes nothing", async () => {
    const out = folder();
    const marker = join(out, "ran");
    const changes = [
      { remote: `ext::touch ${marker}` },
      { remote: `--upload-pack=touch ${marker}` },
      { remote: "ssh://127.0.0.1/a/b" },
      { digest: `sha256:${"0".repeat(64)}` },
    ];
    const entries = changes.map((change, n) => ({ ...pointer, id: `bad-00000000000${n}`, ...change }));
    expect((await fetch(manifestWith(entries), { out, env: github.env })).failed).toHaveLength(4);
    expect(readdirSync(out)).toEqual([]);
  });

  test("a stored copy whose paths leave its folder is not written, though its digest matches", async () => {
    const evil = [{ path: "../../escape", mode: "100644", bytes: Buffer.from("x") }];
    const root = folder({
      "manifest.json": readFileSync(manifestWith([{ ...copy, digest: digestOf(evil), remote: "ssh://127.0.0.1/a/b" }])),
    });
    await writeArchive(join(root, `skills/${copy.id}.tar`), evil.map(streamed));
    const out = folder();
    const events = [];
    const { failed } = await fetch(root, { out: join(out, "deep"), onProgress: (event) => events.push(event) });
    expect([failed.length, JSON.stringify(events)]).toEqual([1, expect.stringContaining("is altered")]);
    expect(contents(out)).toEqual({});
  });
});

describe("once pins have died", () => {
  beforeAll(() => {
    github.get("dies/x").gone = true;
    github.push("forced/x", { LICENSE: RESERVED }, { force: true });
    github.add(
      "new/x",
      {
        LICENSE: MIT,
        "a/SKILL.md": skill("en", { body: prose("en", 50) }),
        "b/SKILL.md": skill("en", { body: prose("en", 40) }),
      },
      { license: "MIT" },
    );
    github.reindex();
  });

  test("fetch names a dead pointer, brings the others and exits 1", async () => {
    const out = folder();
    const { status, stdout } = await skillcorpus(["fetch", version.folder, "--out", out], { env: github.env });
    expect([status, readdirSync(out).length]).toEqual([1, 4]);
    expect(stdout).toContain(entryIn(version, "dies/x").id);
    expect(existsSync(join(out, pointer.id))).toBe(true);
  });

  test("verify --remote finds them, and exits 1", async () => {
    const { status, stdout } = await skillcorpus(["verify", version.folder, "--remote", "--json"], { env: github.env });
    expect([status, ...JSON.parse(stdout).faults.map(({ id }) => id)]).toEqual([
      1,
      entryIn(version, "forced/x").id,
      entryIn(version, "dies/x").id,
    ]);
  });

  test("--base keeps the rest as it was and fills the gap, and diff says why", async () => {
    const next = await build({ dir, env: github.env, base: "v1" });
    const kept = ({ manifest }) =>
      manifest.entries
        .filter(({ repository }) => ["open/x", "closed/x"].includes(repository))
        .map(({ possibleTranslations, ...entry }) => entry);
    expect(next.manifest).toMatchObject({ name: "v2", settings: { perLanguage: 4 } });
    expect(kept(next)).toEqual(kept(version));
    expect((await verify(next.folder)).faults).toEqual([]);
    const { unchanged, changes } = await diff(version.folder, next.folder);
    expect(unchanged).toBe(3);
    expect(changes.map(({ change, repository, reason }) => [change, repository, reason])).toEqual([
      ["added", "new/x", "it is newly found"],
      ["dropped", "dies/x", "its pinned commit can no longer be had"],
      ["re-pinned", "forced/x", "the old commit can no longer be had; the package is the same"],
      ["license", "forced/x", "its terms restrict copying"],
      ["storage", "forced/x", "its terms restrict copying"],
    ]);
  });
});
