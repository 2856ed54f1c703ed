import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { build, estimate, IncompleteError } from "../../../dist/index.js";
import { outcomesOf, spawnSkillcorpus } from "../../support/cli.js";
import { FakeGithub } from "../../support/github.js";
import { folder } from "../../support/scratch.js";
import { MIT, prose, skill } from "../../support/skills.js";

const API = ["search", "graphql", "core"];
const NEVER = new Promise(() => {});
let github;
let clean;
const crawl = (options = {}) => build({ dir: folder(), env: github.env, languages: ["en"], ...options });

beforeAll(async () => {
  github = await FakeGithub.start({
    "one/x": { LICENSE: MIT, "a/SKILL.md": skill(), "b/SKILL.md": skill() },
    "two/x": { "a/SKILL.md": Buffer.concat([Buffer.from(skill()), Buffer.from([0xff])]) },
  });
  clean = (await crawl()).manifest.entries;
  expect(clean).toHaveLength(3);
});

beforeEach(() => {
  Object.assign(github, { requests: [], fault: () => undefined, quota: null });
});

test("goes past 1,000 hits, and a dry run estimates it", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 1250 }, (_, n) => [
      `s${n % 1250}/SKILL.md`,
      skill("en", { body: "x".repeat((n % 50) * 300) }),
    ]),
  );
  const large = await FakeGithub.start({ "big/x": files });
  const options = { dir: folder(), env: large.env, languages: ["en"], maxHits: "all", perLanguage: 1 };
  expect((await estimate(options)).queries[0]).toMatchObject({ claimed: 1125, hits: 1250 });
  expect(large.requests.map(({ kind }) => kind)).toEqual(["search", "search", "search"]);
  const version = await build(options);
  expect(version.manifest.coverage[0]).toMatchObject({ claimed: 1125, received: 1250, complete: true });
  expect(Object.keys(outcomesOf(version))).toHaveLength(1250);
  expect(large.count("raw")).toBe(50);
});

test("a slow search has the likely entries examined before it ends, and asked about once", async () => {
  const slow = await FakeGithub.start();
  // Repositories are asked about a hundred at a time.
  for (let n = 0; n < 100; n++) slow.add(`owner${n}/x`, { LICENSE: MIT, "a/SKILL.md": skill() }, { license: "MIT" });
  const now = Date.now.bind(Date);
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + (slow.count("search") > 0 ? 20_000 : 0));
  onTestFinished(() => clock.mockRestore());
  const dir = folder();
  const count = (query) => {
    const state = new Database(join(dir, ".cache/state.sqlite"), { readonly: true });
    const rows = state.prepare(`SELECT count(*) FROM ${query}`).pluck().get();
    state.close();
    return rows;
  };
  const packagesExamined = () => count("memos WHERE result LIKE '%digest%'");
  const until = (isSo) => vi.waitUntil(isSo, { timeout: 10_000 }).catch(() => {});
  let examinedEarly = 0;

  slow.fault = async ({ kind }) => {
    const searches = kind === "search" ? slow.count("search") : 0;
    if (searches === 3) await until(() => count("measurements") === 100 && count("facts") === 100);
    if (searches === 5) examinedEarly = await until(packagesExamined);
  };
  const questions = () =>
    slow.requests.filter(({ kind, query }) => kind === "search" && /^"[a-z ]+"/.test(query.get("q")));
  const { manifest } = await crawl({ dir, env: slow.env, perLanguage: 1 });
  expect([examinedEarly, packagesExamined(), questions().length]).toEqual([1, 1, 1]);
  expect(manifest.entries[0].provenance.evidence).toEqual([{ sign: "searched" }]);
});

describe("limits", () => {
  test("waits for the quota and never goes over it", async () => {
    github.quota = { limit: 1, seconds: 2 };
    const waits = [];
    await crawl({ onProgress: (event) => event.type === "wait" && waits.push(event) });
    expect(github.requests.filter(({ kind }) => kind === "search").map(({ status }) => status)).toEqual([
      200, 200, 200, 200, 200,
    ]);
    expect(waits[0]).toMatchObject({ reason: "the search quota", until: expect.any(Date) });
  });

  test.each([
    [
      "search",
      { status: 403, headers: { "retry-after": 1 }, body: { message: "You have exceeded a secondary rate limit." } },
    ],
    ["graphql", { headers: { "retry-after": 1 }, body: { errors: [{ type: "RATE_LIMIT" }] } }],
  ])("sends the API nothing while a retry-after from %s runs", async (limited, reply) => {
    github.fault = ({ kind }) => (kind === limited && github.count(kind) === 1 ? reply : undefined);
    expect((await crawl()).manifest.entries).toEqual(clean);
    const calls = github.requests.filter(({ kind }) => API.includes(kind));
    const at = calls.findIndex(({ kind }) => kind === limited);
    expect(calls[at + 1].at).toBeGreaterThanOrEqual(calls[at].at + 1000);
  });

  test.each([
    ["refused", { status: 429, body: Buffer.from("429: Too Many Requests") }],
    ["the wrong bytes", { body: Buffer.from(skill("de")) }],
  ])("goes on through the API when raw files are %s", async (_, reply) => {
    github.fault = ({ kind }) => (kind === "raw" ? reply : undefined);
    expect((await crawl()).manifest.entries).toEqual(clean);
    // Facts, one batch of blobs, and the one blob that is not UTF-8.
    expect([github.count("graphql"), github.count("core")]).toEqual([2, 1]);
  });
});

describe("faults", () => {
  test.each([
    ["a server error", { status: 502, body: Buffer.from("<html>") }],
    ["a dropped connection", { drop: true }],
    [
      "an empty 200",
      { body: Buffer.alloc(0), headers: { "content-type": "application/x-git-upload-pack-advertisement" } },
    ],
  ])("%s on the first request of each kind changes nothing", async (_, reply) => {
    github.fault = ({ kind }) => (github.count(kind) === 1 ? reply : undefined);
    expect((await crawl()).manifest.entries).toEqual(clean);
  });

  test("incomplete results are asked for again, and recorded if they stay so", async () => {
    const partial = { body: { total_count: 3, incomplete_results: true, items: [] } };
    github.fault = ({ kind, query }) =>
      kind === "search" && (github.count(kind) < 3 || query.get("q").includes("Workflow")) ? partial : undefined;
    const { entries, coverage } = (await crawl()).manifest;
    expect(entries).toEqual(clean);
    expect(coverage.map(({ gaps }) => gaps[0]?.reason)).toEqual([undefined, undefined, "incomplete"]);
  });

  test("a refused search is an error and not zero hits", async () => {
    github.fault = () => ({ status: 422, body: { message: "Validation Failed" } });
    await expect(crawl()).rejects.toThrow(/422 Validation Failed/);
  });

  test.each([
    ["git fails", ({ kind, path }) => kind === "git" && path.includes("two/x"), 502, "two/x"],
    [
      "git is refused a repository that the API still sees",
      ({ kind, path }) => kind === "git" && path.includes("two/x"),
      403,
      "two/x",
    ],
    [
      "a file cannot be had",
      ({ kind, path }) => (kind === "raw" && path.includes("two/x")) || kind === "core",
      503,
      "two/x/a/SKILL.md",
    ],
  ])("when %s, the build fails by name, resumes, or publishes without", async (_, isHit, status, what) => {
    const fault = (request) => (isHit(request) ? { status, body: {} } : undefined);
    const options = { dir: folder(), limits: { attempts: 2 } };
    github.fault = fault;
    const error = await crawl(options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(IncompleteError);
    expect(error.missing).toMatchObject([{ what }]);
    expect(existsSync(join(options.dir, "v1"))).toBe(false);

    const without = await crawl({ ...options, name: "partial", allowMissing: true });
    expect(without.manifest.missing).toMatchObject([{ what }]);
    expect(outcomesOf(without)["two/x/a/SKILL.md"]).toBe("unavailable");

    Object.assign(github, { requests: [], fault: () => undefined });
    expect((await crawl(options)).manifest.entries).toEqual(clean);
    expect(github.count("search")).toBe(0);
  });

  test("a request that hangs is given up and made again", async () => {
    github.fault = ({ kind }) => (kind === "search" && github.count(kind) === 1 ? NEVER : undefined);
    // A healthy request that a busy machine holds up is given up too, and the further attempts make up for it.
    expect((await crawl({ limits: { requestSeconds: 0.5, attempts: 20 } })).manifest.entries).toEqual(clean);
  });

  test("a pin that times out is missing", async () => {
    github.fault = ({ kind, path }) => (kind === "git" && path.includes("two/x") ? NEVER : undefined);
    const within = (gitSeconds, more) => crawl({ limits: { gitSeconds, attempts: 1 }, ...more });
    await expect(within(0.5)).rejects.toThrow(/two\/x \(git ran past its deadline/);
    // The deadline grows until the healthy repository meets it, however busy the machine is.
    let version;
    for (let seconds = 0.5; !version?.manifest.entries.length && seconds < 60; seconds *= 2)
      version = await within(seconds, { allowMissing: true }).catch(() => undefined);
    expect(version.manifest.missing).toMatchObject([{ what: "two/x" }]);
    expect(outcomesOf(version)).toMatchObject({ "one/x/a/SKILL.md": "selected", "two/x/a/SKILL.md": "git-timeout" });
  });
});

describe("state", () => {
  /** Starts the command, and holds it at the first request that passes the test. */
  async function startAndHold(dir, isWhere) {
    github.fault = (request) => (isWhere(request) ? NEVER : undefined);
    const running = spawnSkillcorpus(["build", "--dir", dir, "--languages", "en"], { env: github.env });
    while (!github.requests.some(isWhere)) await sleep(10);
    return { running };
  }

  test.each([
    ["SIGKILL", "searching", ({ query }) => query.get("q")?.includes("Workflow"), null],
    ["SIGKILL", "fetching", ({ body }) => body.includes("command=fetch"), null],
    ["SIGINT", "pinning", ({ kind }) => kind === "git", 130],
  ])("after %s while %s, the same command goes on", async (signal, _, isWhere, status) => {
    const dir = folder();
    const { running } = await startAndHold(dir, isWhere);
    await expect(crawl({ dir, name: "other" })).rejects.toThrow(/Another skillcorpus is running/);
    running.child.kill(signal);
    expect((await running).status).toBe(status);
    expect(existsSync(join(dir, "v1"))).toBe(false);
    github.fault = () => undefined;
    expect((await crawl({ dir })).manifest.entries).toEqual(clean);
    // Three phrases, two questions about holders, and the one search that was cut short.
    expect(github.count("search")).toBeLessThanOrEqual(6);
  });

  test("an AbortSignal stops the library with its reason", async () => {
    const controller = new AbortController();
    github.fault = () => (controller.abort(new Error("enough")) ? undefined : NEVER);
    await expect(crawl({ signal: controller.signal })).rejects.toThrow("enough");
  });

  test("the next version searches anew and downloads nothing it has; --reuse-search does not search", async () => {
    const own = await FakeGithub.start({ "a/x": { "SKILL.md": skill() } });
    const options = { dir: folder(), env: own.env };
    await expect(crawl({ ...options, reuseSearch: true })).rejects.toThrow(/no earlier search/);
    await crawl(options);
    own.add("b/x", { "SKILL.md": skill("en", { body: prose("en", 30) }) });
    own.requests = [];
    expect((await crawl({ ...options, name: "v2" })).manifest.entries).toHaveLength(2);
    expect(
      own.requests.filter(
        ({ path, body, kind }) => path.includes("a/x") && (kind === "raw" || body.includes("command=fetch")),
      ),
    ).toEqual([]);
    own.requests = [];
    expect((await crawl({ ...options, name: "v3", reuseSearch: true, perLanguage: 1 })).manifest.entries).toMatchObject(
      [{ repository: "b/x" }],
    );
    expect(own.count("search") + own.count("raw")).toBe(0);
  });

  test.each([
    ["rubbish", (path) => writeFileSync(path, "not a database, whatever its name says"), /is damaged/],
    ["emptied", (path) => writeFileSync(path, ""), /is damaged/],
    ["cut short", (path) => writeFileSync(path, readFileSync(path).subarray(0, 9000)), /is damaged/],
    ["newer", (path) => new Database(path).exec("PRAGMA user_version = 99").close(), /newer skillcorpus/],
  ])("a state file that is %s is an error, and is left as it is", async (_, harm, message) => {
    const dir = folder();
    const path = join(dir, ".cache/state.sqlite");
    await expect(crawl({ dir, reuseSearch: true })).rejects.toThrow(/no earlier search/);
    harm(path);
    const before = readFileSync(path);
    await expect(crawl({ dir })).rejects.toThrow(message);
    expect(readFileSync(path)).toEqual(before);
  });
});
