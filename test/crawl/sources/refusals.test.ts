import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Pacer } from "../../../dist/clients/github/pacer.js";
import { build, estimate, fetch, verify } from "../../../dist/index.js";
import { outcomesOf } from "../../support/cli.js";
import { FakeGithub, TOKEN } from "../../support/github.js";
import { filesHolding, folder } from "../../support/scratch.js";
import { MIT, prose, skill } from "../../support/skills.js";

const world = (count) =>
  FakeGithub.start(Object.fromEntries(Array.from({ length: count }, (_, n) => [`o${n}/x`, { "s/SKILL.md": skill() }])));
const crawl = (github, options = {}) => build({ dir: folder(), env: github.env, languages: ["en"], ...options });
const repositoriesOf = ({ manifest }) => manifest.entries.map(({ repository }) => repository);
const anonymous = (github) => ({ ...github.env, GH_TOKEN: "" });
const refused = (github, status) => github.requests.filter((request) => request.status === status);

function manifestAlone(version) {
  const path = join(folder(), "manifest.json");
  copyFileSync(join(version.folder, "manifest.json"), path);
  return path;
}

describe("tokens and policies", () => {
  test("a refusal for a missing scope is said whole, and is not asked again", async () => {
    const github = await world(1);
    const message = `${"Your token has not been granted the required scopes. ".repeat(4)}It needs ['read:user'].`;
    github.fault = ({ kind }) =>
      kind === "graphql" ? { body: { errors: [{ type: "INSUFFICIENT_SCOPES", message }] } } : undefined;
    await expect(crawl(github)).rejects.toThrow("read:user");
    expect(github.count("graphql")).toBe(1);
  });

  test("a repository that refuses tokens is read without, and a private one that does is not named", async () => {
    const github = await world(2);
    github.add("strict/open", { LICENSE: MIT, "SKILL.md": skill() }, { refusesTokens: true, license: "MIT" });
    const closed = github.add("strict/closed", { "SKILL.md": skill() }, { refusesTokens: true });
    github.fault = ({ kind }) => {
      if (kind === "graphql") closed.private = true;
      return kind === "raw" ? { status: 429, body: {} } : undefined;
    };
    const version = await crawl(github);
    expect(repositoriesOf(version)).toEqual(["o0/x", "o1/x", "strict/open"]);
    expect(filesHolding(version.folder, "strict/closed")).toEqual([]);
    expect(refused(github, 403)).toEqual([]);
  });

  test("with anonymous calls spent, a raw download shows that a repository is public", async () => {
    const github = await world(0);
    for (const name of ["strict/a", "strict/b"]) github.add(name, { "SKILL.md": skill() }, { refusesTokens: true });
    const headers = {
      "x-ratelimit-limit": 60,
      "x-ratelimit-remaining": 0,
      "x-ratelimit-reset": Math.ceil(Date.now() / 1000) + 3600,
    };
    github.fault = ({ kind }) => (kind === "core" ? { status: 451, headers, body: {} } : undefined);
    expect(repositoriesOf(await crawl(github))).toHaveLength(1);
    expect(github.count("core")).toBe(1);
  });
});

describe("throttled git", () => {
  test("goes on with the token, which is written nowhere and sent to no other server", async () => {
    const [github, other] = [await world(6), await FakeGithub.start({ "far/x": { "SKILL.md": skill() } })];
    github.gitLimit = { limit: 1, ms: 3_600_000 };
    const dir = folder();
    const from = [0, 1, 2, 3, 4, 5].map((n) => `o${n}/x`).concat(`${other.url}/far/x.git`);
    expect(repositoriesOf(await crawl(github, { dir, from }))).toHaveLength(7);
    expect(github.requests.some(({ kind, hasToken }) => kind === "git" && hasToken)).toBe(true);
    expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
    expect([TOKEN, btoa(`x-access-token:${TOKEN}`)].flatMap((secret) => filesHolding(dir, secret))).toEqual([]);
  });

  test("without a token, everything waits and then comes", async () => {
    const github = await world(6);
    const manifest = manifestAlone(await crawl(github));
    github.gitLimit = { limit: 3, ms: 1500 };
    github.get("o0/x").refusesTokens = true;
    expect(await fetch(manifest, { out: folder(), env: anonymous(github) })).toMatchObject({ failed: [] });
    expect(refused(github, 401).length).toBeLessThan(12);
    expect(await fetch(manifest, { out: folder(), env: github.env })).toMatchObject({ failed: [] });
  });

  test("a repository that turns private between its facts and its pin leaves nothing behind", async () => {
    const github = await world(1);
    const secret = github.add("secret/x", { "s/SKILL.md": skill(), "s/key.txt": "never published" });
    github.gitLimit = { limit: 0, ms: 3_600_000 };
    github.fault = ({ kind, hasToken, path }) => {
      if (kind === "git" && hasToken && path.includes("secret")) secret.private = true;
    };
    const dir = folder();
    const version = await crawl(github, { dir });
    expect(secret.private).toBe(true);
    expect(Object.keys(outcomesOf(version))).toEqual(["o0/x/s/SKILL.md"]);
    expect([...filesHolding(version.folder, "secret/x"), ...filesHolding(dir, "never published")]).toEqual([]);
  });

  test("gone is said only when it is known, and a refusal kills no pin of the base", async () => {
    const github = await world(3);
    const dir = folder();
    const version = await crawl(github, { dir });
    github.get("o0/x").gone = true;
    github.fault = ({ kind, path }) =>
      path.includes("o1/x") && kind !== "raw" ? { status: 403, body: {} } : undefined;
    const { faults } = await verify(version.folder, { remote: true, env: anonymous(github) });
    expect(faults.map(({ problem }) => problem).sort()).toEqual([
      expect.stringMatching(/o0\/x.* is gone/),
      expect.stringMatching(/o1\/x.*refused or throttled/),
    ]);
    const next = await crawl(github, { dir, base: "v1", allowMissing: true, limits: { attempts: 2 } });
    expect(repositoriesOf(next)).toEqual(["o1/x", "o2/x"]);
    expect(next.manifest.base.deadPins).toHaveLength(1);
  });
});

describe("searches", () => {
  const chinese = () => ({ "s/SKILL.md": skill("zh", { body: `## 概述\n\n${prose("zh", 20)}` }) });

  test("are spread over the quota's window, and never go over the quota", async () => {
    const clock = {
      time: 0,
      now: () => clock.time,
      async sleep(ms) {
        clock.time += ms;
      },
    };
    const pacer = new Pacer({}, clock);
    const sentAt = [];
    const minuteOf = (time) => Math.floor(time / 60_000);
    while (sentAt.length < 30) {
      await pacer.turn("search");
      sentAt.push(clock.time);
      const used = sentAt.filter((time) => minuteOf(time) === minuteOf(clock.time)).length;
      expect(used).toBeLessThanOrEqual(10);
      const reset = 60 * (minuteOf(clock.time) + 1);
      clock.time += 300;
      const headers = { "x-ratelimit-limit": 10, "x-ratelimit-remaining": 10 - used, "x-ratelimit-reset": reset };
      pacer.observe("search", { headers }, null);
    }
    expect(Math.min(...sentAt.slice(1).map((time, at) => time - sentAt[at]))).toBeGreaterThan(4000);
    expect(sentAt.at(-1)).toBeLessThan(180_000);
  });

  test("a phrase that finds nothing is named, and calls up the reserves in the default profile", async () => {
    const github = Object.assign(await FakeGithub.start({ "a/x": chinese() }), { wholeRuns: true });
    const warnings = [];
    const options = {
      dir: folder(),
      languages: ["zh"],
      onProgress: ({ message }) => message && warnings.push(message),
    };
    expect((await crawl(github, options)).manifest.entries[0].queries).toEqual(['"概述" filename:SKILL.md']);
    expect(warnings[0]).toMatch(/"技能" found nothing; the reserve phrases/);
    expect(repositoriesOf(await crawl(github, { ...options, name: "v2", reuseSearch: true }))).toEqual(["a/x"]);
    expect(await estimate({ ...options, env: github.env })).toMatchObject({
      isFloor: true,
      holderSearches: 1,
      requests: 14,
    });
    await expect(crawl(github, { languages: ["zh"], profile: "skillverdict" })).rejects.toThrow(
      /no entries.*No search found/,
    );
  });

  test.each([
    ["claims hits and lists none", { body: { total_count: 5000, incomplete_results: false, items: [] } }, "incomplete"],
    ["is refused", { status: 422, body: { message: "Validation Failed" } }, "unavailable"],
  ])("one that %s is a gap", async (_, reply, reason) => {
    const github = await world(1);
    github.fault = ({ query }) => (query.get("q")?.includes("Workflow") ? reply : undefined);
    const { coverage } = (await crawl(github, { allowMissing: true, maxHits: "all" })).manifest;
    expect(coverage[2]).toMatchObject({ complete: false, gaps: [{ reason }] });
    if (reply.status) await expect(crawl(github)).rejects.toThrow(/search for "Workflow".*--allow-missing/);
  });

  test("a reused search keeps its own maxHits", async () => {
    const [github, dir] = [await world(1), folder()];
    await crawl(github, { dir, maxHits: 7 });
    expect((await crawl(github, { dir, name: "v2", reuseSearch: true })).manifest.settings.maxHits).toBe(7);
  });

  test("a build whose every file is left out fails, and says why", async () => {
    const github = await FakeGithub.start({ "a/x": { "node_modules/s/SKILL.md": skill() } });
    await expect(crawl(github)).rejects.toThrow(/no entries.*1 as vendored/);
  });
});
