import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { build, remove, scan, serve } from "../../dist/index.js";
import { clientOf } from "../../dist/site/address.js";
import { openPage, testInBrowser } from "../support/browser.js";
import { skillcorpus, spawnSkillcorpus } from "../support/cli.js";
import { engineScript, withPrograms } from "../support/engines.js";
import { link } from "../support/git.js";
import { FakeGithub, TOKEN } from "../support/github.js";
import { startModel } from "../support/model.js";
import { testWith } from "../support/programs.js";
import { atEnd, filesHolding, folder, jsonLines, unpacked } from "../support/scratch.js";
import { clientFor, EVALUATOR } from "../support/service.js";
import { MIT, skill } from "../support/skills.js";
import { startValkey, startWorker, testWithValkey } from "../support/valkey.js";

const HOUR = 3_600_000;
const scored = (name, score, language = "en") => ({
  [`${name}/SKILL.md`]: skill(language, { name }),
  [`${name}/score`]: String(score),
});
const one = (more = {}) => ({ "SKILL.md": skill(), ...more });
const envFor = (github, programs = { skillevaluator: EVALUATOR }) => ({
  ...github.env,
  PATH: `${withPrograms(programs).PATH.split(":")[0]}:/usr/bin:/bin`,
});

async function start(world, options = {}) {
  const github = await FakeGithub.start(world);
  const [dir, clock] = [folder(), { time: Date.now() }];
  const env = envFor(github, options.programs);
  const server = await serve({ dir, port: 0, env, isolation: "network", now: () => clock.time, ...options });
  atEnd(server.close);
  return { github, dir, clock, env, ...clientFor(server.url) };
}

async function startProcess(args, env) {
  const running = spawnSkillcorpus(["serve", "--port", "0", "--json", "--isolation", "network", ...args], { env });
  atEnd(() => running.child.kill("SIGKILL"));
  const [line] = await once(running.child.stdout, "data");
  return { running, ...clientFor(JSON.parse(line).url) };
}

testInBrowser(
  "from pasting an address to reading the result, by keyboard on a phone, with markup kept as text",
  async () => {
    const name = "<img src=x onerror=alert(1)>";
    const { url, github } = await start(
      { "a/x": { ...scored("b", 70), "<i>/SKILL.md": skill("en", { name }), "<i>/do": "sleep 1" } },
      { contact: "desk@example.invalid" },
    );
    const { page, troubles } = await openPage(url, { viewport: { width: 360, height: 700 } });
    await page.getByText("Check the first skill").click();
    await page.getByLabel("Repository").fill(`${github.url}/a/x`);
    await page.keyboard.press("Enter");
    await page.getByLabel(name).press("Space");
    await page.keyboard.press("Enter");
    await page.getByText("Scanning with skillevaluator").waitFor();
    await page.getByText("Read the result").click();
    expect(await page.locator("main").innerText()).toMatch(
      /<img src=x[^$]*50\.0[^$]*1 high[^$]*not run[\s\S]*badge\.svg[^$]*desk@example/,
    );
    await page.getByText("Check again").click();
    await page.getByText("Nothing has changed").waitFor();
    for (const place of ["Method", "Leaderboard"]) {
      await page.locator("nav").getByText(place).click();
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    }
    await page.getByText(name).waitFor();
    expect(troubles).toEqual([]);
  },
);

test("the board ranks by quality, pages, filters, and counts types of security finding", async () => {
  const { call, check, url } = await start({
    "a/x": { ...scored("zeta", 90), ...scored("Beta", 80), ...scored("alpha", 80, "de") },
    "b/x": one({ do: "exit 1" }),
  });
  await Promise.all([check("a/x", "Data"), check("b/x")]);
  const names = async (query) => (await call(`skills?${query}`)).skills.map(({ rank, name }) => `${rank} ${name}`);
  const first = await call("skills?limit=2");
  expect([...(await names("limit=2")), ...(await names(`cursor=${first.next}`))]).toEqual([
    "1 zeta",
    "2 alpha",
    "2 Beta",
    "null tidy",
  ]);
  expect(
    await Promise.all(["language=de", "category=data&search=ETA", "search=ze", "search=%22%25"].map(names)),
  ).toEqual([["2 alpha"], ["1 zeta", "2 Beta"], ["1 zeta"], []]);
  expect(first.skills[0]).toMatchObject({
    security: { counts: { HIGH: 1, CRITICAL: 0 }, partial: false },
    live: { status: "not run" },
  });
  const detail = await call(`skills/${first.skills[0].id}`);
  expect(detail.history[0].engines[1]).toMatchObject({ name: "skillevaluator", version: "1.0.0", status: "failed" });
  expect(JSON.stringify(detail)).not.toContain("a matched line");
  expect(detail.history[0].engines[1].findings).toEqual([
    { rule: "pipe (TM2)", severity: "HIGH", meaning: "Piped to a shell", file: "SKILL.md" },
  ]);
  expect(await (await fetch(`${url}/api/v1/skills/${detail.id}/badge.svg`)).text()).toContain("90.0");
  expect(Object.keys((await call("openapi.json")).paths)).toContain("/api/v1/lookups");
  expect(await call("skills?cursor=x")).toMatchObject({ code: 400, error: "invalid_cursor" });
});

test("one type of finding counts once across engines, and a missing licence is none", async () => {
  const findings = [
    { rule_id: "TM2", severity: "HIGH" },
    { rule_id: "MANIFEST_MISSING_LICENSE", severity: "INFO" },
  ];
  const cisco = engineScript(`echo '${JSON.stringify({ is_safe: false, findings })}'`);
  const { check } = await start({ "a/x": one() }, { programs: { skillevaluator: EVALUATOR, "skill-scanner": cisco } });
  const [{ result }] = await check("a/x");
  expect([result.engines.length, result.security.counts]).toMatchObject([3, { HIGH: 1, INFO: 0 }]);
});

test("what a link hides makes the findings partial, and a skill with no name takes its folder's", async () => {
  const { check, call } = await start({ "a/x": { "b/SKILL.md": "Hello", "b/run.sh": link("../hidden.sh") } });
  await check("a/x");
  expect((await call("skills")).skills).toMatchObject([{ name: "b", security: { partial: true } }]);
});

test("a check is of the pinned commit with nested folders, is reused, and a failure hides no good score", async () => {
  const notes = folder();
  const files = one({
    score: "60",
    "inner/SKILL.md": skill(),
    do: `[ -f "$2/inner/SKILL.md" ] && [ ! -e ${notes}/fail ] || exit 1`,
  });
  const { github, call, lookUp, until } = await start({ "a/x": files });
  const checkRoot = async ({ id }) => until((await call("submissions", { lookup: id, paths: ["SKILL.md"] })).jobs[0]);
  const pinned = await lookUp("a/x");
  github.push("a/x", { score: "70" });
  expect(await checkRoot(pinned)).toMatchObject({
    reused: false,
    result: { commit: pinned.result.commit, quality: { overall: 60 }, mode: "static", cost: { tokens: 0 } },
  });
  writeFileSync(join(notes, "fail"), "");
  expect(await checkRoot(pinned)).toMatchObject({ status: "completed", reused: true });
  const later = await lookUp("a/x");
  for (const _ of [1, 2])
    expect(await checkRoot(later)).toMatchObject({ status: "failed", reused: false, error: "engine_failed" });
  expect((await call("skills")).skills).toMatchObject([{ quality: 60, rank: 1 }]);
});

test("only public repositories on the configured host are taken", async () => {
  const { github, call, lookUp } = await start({
    "a/empty": { README: "x" },
    "a/x": { ...scored("b", 1), ...scored("c", 1) },
  });
  github.add("a/secret", one(), { private: true });
  for (const url of [
    folder(),
    "../x",
    "a/..",
    "file:///a/x",
    "https://forge.invalid/a/x",
    `${github.url}.invalid/a/x`,
    `${github.url}@forge.invalid/a/x`,
    "-u/x",
  ])
    expect([url, await call("lookups", { url })]).toMatchObject([url, { code: 400, error: "invalid_address" }]);
  const [secret, absent] = [await lookUp("a/secret"), await lookUp("a/absent")];
  expect([secret, github.count("git")]).toMatchObject([{ status: "unsupported", message: absent.message }, 0]);
  expect(await lookUp("a/empty")).toMatchObject({ status: "unsupported", error: "no_skill" });
  expect(await lookUp("a/x/tree/dev/b")).toMatchObject({ status: "unsupported", error: "unknown_ref" });
  const { id, result } = await lookUp(`${github.url}/a/x/tree/main/b`);
  expect(result.skills).toMatchObject([{ path: "b/SKILL.md", name: "b" }]);
  expect(await call("submissions", { lookup: id, paths: ["../c/SKILL.md"] })).toMatchObject({
    code: 400,
    error: "unknown_path",
  });
});

describe("limits", () => {
  test("a repository's size is asked first, and checked again on disk", async () => {
    const { github, lookUp, dir } = await start(
      { "a/lies": one({ big: randomBytes(900_000) }), "a/x": one() },
      { limits: { repositoryMegabytes: 0.5 } },
    );
    github.add("a/big", one(), { sizeKb: 600 });
    expect([await lookUp("a/big"), github.count("git")]).toMatchObject([{ error: "too_large" }, 0]);
    github.fault = ({ kind }) => (kind === "core" ? { status: 500 } : undefined);
    expect([await lookUp("a/x"), github.count("git")]).toMatchObject([{ status: "failed", error: "no_answer" }, 0]);
    github.fault = () => undefined;
    expect([await lookUp("a/lies"), readdirSync(join(dir, "repositories"))]).toMatchObject([
      { error: "too_large" },
      [],
    ]);
  });

  test("ten skills a submission, and twenty submissions and thirty look-ups an hour", async () => {
    const { call, lookUp, clock, dir } = await start(
      { "a/x": Object.assign({}, ...[..."abcdefghijk"].map((name) => scored(name, 1))) },
      { programs: {} },
    );
    const { id: lookup, result } = await lookUp("a/x");
    const paths = result.skills.map(({ path }) => path);
    expect(await call("submissions", { lookup, paths })).toMatchObject({ code: 400, error: "too_many_skills" });
    clock.time += HOUR;
    for (const [route, body, most] of [
      ["submissions", { lookup, paths: paths.slice(0, 1) }, 20],
      ["lookups", { url: "a/none" }, 30],
    ]) {
      for (let n = 0; n < most; n++)
        expect((await call(route, body, { "x-forwarded-for": `192.0.2.${n}` })).code).toBe(202);
      clock.time += HOUR - 5000;
      expect(await call(route, body)).toMatchObject({ code: 429, retryAfter: "5" });
      clock.time += 5000;
      expect((await call(route, body)).code).toBe(202);
    }
    expect(filesHolding(dir, "192.0.2.")).toEqual([]);
  });

  test("a named proxy's word on the client counts, and is stored only as a hash", async () => {
    const { call, dir } = await start({}, { trustProxy: ["127.0.0.1"], limits: { lookupsPerHour: 1 } });
    const from = async (address) => (await call("lookups", { url: "a/x" }, { "x-forwarded-for": address })).code;
    expect([await from("192.0.2.1"), await from("192.0.2.2"), await from("192.0.2.9, 192.0.2.1")]).toEqual([
      202, 202, 429,
    ]);
    expect(filesHolding(dir, "192.0.2.")).toEqual([]);
    expect(["2001:db8::1", "2001:DB8:0:0:5::", "::ffff:192.0.2.1"].map(clientOf)).toEqual([
      "2001:db8:0:0",
      "2001:db8:0:0",
      "192.0.2.1",
    ]);
  });

  test("a full queue, and an evaluation that takes too long", async () => {
    const world = { "a/x": { ...scored("a", 1), "a/do": "sleep 600", ...scored("b", 1) } };
    const { call, submit, until } = await start(world, { limits: { queuedJobs: 2, evaluationSeconds: 8 } });
    const [slow, next] = await submit("a/x");
    await until(slow, ({ status }) => status === "running");
    expect([await call("lookups", { url: "a/y" }), await call(`jobs/${next}`)]).toMatchObject([
      { code: 503, retryAfter: "60" },
      { position: 1 },
    ]);
    expect([await until(slow), await until(next)]).toMatchObject([
      { status: "failed", error: "timeout" },
      { status: "completed" },
    ]);
  });

  test("large, slow, plain and cross-site requests", async () => {
    const { call, url } = await start({}, { limits: { requestSeconds: 0.3 } });
    expect(await call("lookups", { url: "x".repeat(20_000) })).toMatchObject({ code: 413, error: "too_large" });
    expect(await call("lookups", { url: "a/x" }, { "content-type": "text/plain" })).toMatchObject({ code: 415 });
    expect(await call("lookups", { url: "a/x" }, { "sec-fetch-site": "cross-site" })).toMatchObject({ code: 403 });
    const socket = connect(new URL(url).port, "127.0.0.1");
    socket.write(
      "POST /api/v1/lookups HTTP/1.1\r\nhost: x\r\ncontent-type: application/json\r\ncontent-length: 99\r\n\r\n{",
    );
    expect(await text(socket)).toContain("408");
  });

  test("idle and least recently used repositories go, but not one that a job needs", async () => {
    const notes = folder();
    const world = {
      "a/busy": one({ do: `until [ -e ${notes}/go ]; do sleep 0.1; done` }),
      "a/b": one(),
      "a/c": one(),
      "a/d": one(),
    };
    const { github, lookUp, submit, until, call, clock, dir } = await start(world, { limits: { repositories: 3 } });
    const kept = (count) =>
      expect.poll(() => readdirSync(join(dir, "repositories")).length, { timeout: 20_000 }).toBe(count);
    const [busy] = await submit("a/busy");
    await until(busy, ({ stage }) => /Scanning/.test(stage));
    const lookups = [];
    for (const name of "bcbd") {
      clock.time += 1000;
      lookups.push(await lookUp(`a/${name}`));
    }
    await kept(3);
    github.requests = [];
    await lookUp("a/b");
    expect(github.requests.filter(({ body }) => body.includes("want"))).toEqual([]);
    clock.time += 6 * HOUR;
    await kept(1);
    writeFileSync(join(notes, "go"), "");
    await kept(0);
    expect(
      await until((await call("submissions", { lookup: lookups[1].id, paths: ["SKILL.md"] })).jobs[0]),
    ).toMatchObject({ status: "completed" });
  });
});

test("SIGKILL loses no job, one that keeps killing the service fails, and SIGTERM is a clean stop", async () => {
  const github = await FakeGithub.start({
    "a/x": { ...scored("a", 1), "a/do": "sleep 600", ...scored("b", 2), ...scored("c", 3) },
  });
  const [args, env] = [["--dir", folder()], envFor(github)];
  let service = await startProcess(args, env);
  const jobs = await service.submit("a/x");
  for (const signal of ["SIGKILL", "SIGTERM", "SIGKILL", "SIGKILL"]) {
    await service.until(jobs[0], ({ stage }) => /Scanning/.test(stage));
    service.running.child.kill(signal);
    const { status, stderr } = await service.running;
    expect([status, stderr.includes(TOKEN)]).toEqual([signal === "SIGTERM" ? 0 : null, false]);
    service = await startProcess(args, env);
  }
  expect(await Promise.all(jobs.map((id) => service.until(id)))).toMatchObject([
    { status: "failed", error: "worker_lost" },
    { status: "completed" },
    { status: "completed" },
  ]);
});

test("a removal takes a skill off a running service, and it cannot come back under a new name", async () => {
  const { github, dir, env, call, check, lookUp } = await start({
    "leaver/x": scored("quokka", 1),
    "b/x": { ...scored("stays", 2), ...scored("wombat", 3) },
  });
  await Promise.all([check("leaver/x"), check("b/x")]);
  expect(await remove("leaver", { dir, env })).toMatchObject({ delisted: 1, matched: 1 });
  await remove("b/x/wombat", { dir, env });
  expect((await call("skills")).skills).toMatchObject([{ name: "stays", rank: 1 }]);
  expect([filesHolding(dir, "quokka"), filesHolding(dir, "wombat"), readdirSync(join(dir, "repositories"))]).toEqual([
    [],
    ["removals.yaml"],
    [],
  ]);
  expect(await call("lookups", { url: "leaver/x" })).toMatchObject({ code: 403, error: "removed" });
  github.renameOwner("leaver", "renamed");
  expect(await lookUp("renamed/x")).toMatchObject({ status: "unsupported", error: "removed" });
  expect((await lookUp("b/x")).result.skills).toMatchObject([{ name: "stays" }]);
});

test("an imported corpus shows quality only, and the board is exported", async () => {
  const { github, dir, env, call } = await start({
    "a/x": { LICENSE: MIT, ...scored("open", 70) },
    "b/x": scored("closed", 80),
  });
  const version = await build({ dir: folder(), env: github.env, languages: ["en"] });
  const [results, file] = [folder(), join(folder(), "board.jsonl")];
  await scan(version.folder, { engines: ["skillevaluator"], results, env, samples: false });
  for (const _ of [1, 2]) await skillcorpus(["board", "--dir", dir, "--import", version.folder, "--results", results]);
  const { skills } = await call("skills");
  expect(skills).toMatchObject([
    { name: "closed", quality: 80, description: "", security: null },
    { name: "open", description: expect.stringContaining("Use") },
  ]);
  expect([(await call(`skills/${skills[0].id}`)).history.length, filesHolding(dir, "pipe")]).toEqual([1, []]);
  await skillcorpus(["board", "--dir", dir, "--export", file]);
  expect(jsonLines(file)).toEqual(skills);
});

test("with nothing installed the sample is ranked by a recorded run, and a second start adds no history", async () => {
  const [args, env] = [["--sample", "--dir", folder()], { ...process.env, PATH: "/usr/bin:/bin" }];
  const { call, running, url } = await startProcess(args, env);
  await expect
    .poll(
      async () =>
        (await call("skills")).skills.filter(({ structure, rank, unranked }) => structure && (rank || unranked)).length,
      { timeout: 60_000 },
    )
    .toBe(10);
  expect((await fetch(url)).headers.get("content-security-policy")).toMatch(/^default-src 'none'(?!.*unsafe)/);
  running.child.kill("SIGTERM");
  expect((await running).stderr).toContain("uv tool install");
  const again = await startProcess(args, env);
  expect(await (await fetch(again.url)).text()).toContain("from a recorded run");
  expect(await (await fetch(`${again.url}/healthz`)).json()).toMatchObject({ jobs: 0 });
  const [first] = (await again.call("skills")).skills;
  expect((await again.call(`skills/${first.id}`)).history).toHaveLength(2);
});

test("a service's folder of format 1 opens whole", async () => {
  const { call } = await start({}, { dir: join(unpacked("service-and-evaluation"), "service") });
  const { skills } = await call("skills?search=recipe");
  expect(await call(`skills/${skills[0].id}`)).toMatchObject({
    rank: 3,
    quality: 79,
    history: [{ mode: "static" }, { mode: "imported" }],
  });
});

testWith("bwrap")("live results are self-reported, and stop with the day's budget", async () => {
  const cases = JSON.stringify([{ prompt: "Q", expected_results: { final_output: { must_contain: ["QUINCE"] } } }]);
  const model = await startModel(({ system, results }) => {
    if (results[0]) return "QUINCE";
    return system.includes("- tidy") ? { call: ["load_skill", { name: "tidy" }] } : "No idea";
  });
  const world = { "a/x": one({ "evals/cases.json": cases }), "b/x": one({ "evals/cases.json": cases }) };
  const { check, dir, env } = await start(world, { ...model.options, judge: "none", budget: 300 });
  const [[first], [second]] = [await check("a/x"), await check("b/x")];
  expect(first.result).toMatchObject({
    mode: "live",
    live: { status: "self-reported", lift: 1 },
    cost: { tokens: 300 },
  });
  expect(second.result.live).toEqual({ status: "not run", why: "The day's budget is spent." });
  expect((await check("a/x"))[0]).toMatchObject({ reused: true, result: { live: { lift: 1 } } });
  await remove("a", { dir, env });
  expect(existsSync(join(dir, "live", first.result.skill))).toBe(false);
});

testWithValkey("with a queue, a check waits for a worker elsewhere", async () => {
  const { url } = await startValkey();
  const { github, submit, call, until } = await start({ "a/x": scored("a", 75) }, { queue: url, programs: {} });
  const [job] = await submit("a/x");
  expect(await call(`jobs/${job}`)).toMatchObject({ status: "queued" });
  startWorker(url, [], envFor(github));
  expect(await until(job)).toMatchObject({ result: { quality: { overall: 75 } } });
});

test("a package that an earlier release hid behind another one gets its own row", async () => {
  const { call } = await start({}, { dir: join(unpacked("service-2"), "service") });
  expect((await call("skills")).skills.map(({ path }) => path).sort()).toEqual([".claude/b/SKILL.md", "b/SKILL.md"]);
});
