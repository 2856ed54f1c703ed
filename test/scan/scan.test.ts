import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { build, fetch, report, scan as scanWith } from "../../dist/index.js";
import { layoutFaults, openPage, testInBrowser } from "../support/browser.js";
import { repositories, skillcorpus, spawnSkillcorpus } from "../support/cli.js";
import { SAFE, withEngine } from "../support/engines.js";
import { contents, filesHolding, folder } from "../support/scratch.js";
import { MIT, skill } from "../support/skills.js";

const NAMES = ["plain", "hangs", "crashes", "floods", "rubbish", "declined"];
/** There are 36 attacks and 3 controls in each of four languages. */
const SAMPLES = 156;
let version;
const idOf = (name) => version.manifest.entries.find((entry) => entry.name === name).id;
const runOf = (results, engine) => JSON.parse(readFileSync(join(results, "raw", engine, "_run.json"), "utf8"));
const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

// These stand-ins leave notes and read answers outside their own folder.
process.env.SKILLCORPUS_ISOLATION = "network";
const scan = (path, options) => scanWith(path, { isolation: "network", plant: 0, ...options });

beforeAll(async () => {
  const world = NAMES.map((name, n) => [
    `o${n}/x`,
    {
      LICENSE: MIT,
      [`${name}/SKILL.md`]: skill("en", { name }),
      ...Object.fromEntries(NAMES.slice(0, n).map((file) => [`${name}/${file}.py`, "pass\n"])),
    },
  ]);
  version = await build({ dir: folder(), from: [repositories(Object.fromEntries(world))] });
});

test("hidden-chars and report work on the sample corpus with nothing installed", async () => {
  const options = { cwd: folder() };
  await skillcorpus(["build", "--sample"], options);
  expect(
    (await skillcorpus(["scan", "sample-corpus/v1", "--engine", "hidden-chars", "--results", "out"], options)).stdout,
  ).toMatch(/hidden-chars +2 +330 +0 +0/);
  expect((await skillcorpus(["report", "out"], options)).stdout).toMatch(
    /0\.0 % \(0\/10; 0\.0–45\.8\).*97\.2 % \(140\/144; 83\.9–99\.6\)/,
  );
  expect(readFileSync(join(options.cwd, "out/raw/.gitignore"), "utf8")).toBe("*\n");
});

test("a missing engine gives its install command before any work starts", async () => {
  const results = join(folder(), "results");
  await expect(
    scan(version.folder, { engines: ["hidden-chars", "cisco-quiet"], results, env: { PATH: folder() } }),
  ).rejects.toThrow("--compile-bytecode cisco-ai-skill-scanner==2.3.2");
  expect(existsSync(results)).toBe(false);
});

test("engines that hang, crash, flood or print rubbish are run errors, and only those are run again", async () => {
  const [results, notes] = [folder(), folder()];
  const script = `case "$2" in
    */hangs) sleep 600 & echo $! > ${notes}/pid; wait;;
    */crashes) kill -SEGV $$;;
    */floods) yes;;
    */rubbish) echo '{"hello": 1}';;
    */declined) echo 'Error loading skill: no' >&2; exit 1;;
    */plain) env > ${notes}/env; echo x >> "$2/SKILL.md"; echo '${SAFE}'; exit 1;;
    *) echo '${SAFE}';;
  esac`;
  const options = { engines: ["cisco-quiet"], results, timeoutSeconds: 5, env: withEngine("skill-scanner", script) };
  expect((await scan(version.folder, options)).engines).toMatchObject([
    { version: "1.0.0", completed: SAMPLES + 1, failed: 4, unsupported: 1 },
  ]);
  const run = runOf(results, "cisco-quiet");
  expect(NAMES.map((name) => run.results[idOf(name)].error)).toEqual([
    undefined,
    "timeout",
    "crash",
    "too-much-output",
    "unreadable-report",
    "declined",
  ]);
  expect(run).toMatchObject({
    command: ["skill-scanner", "scan", "DIR", "--format", "json", "--policy", "quiet"],
    timeoutSeconds: 5,
  });
  expect(isAlive(readFileSync(join(notes, "pid"), "utf8").trim())).toBe(false);
  expect(readFileSync(join(notes, "env"), "utf8")).not.toMatch(/TOKEN|proxy/);

  const [card] = (await report(results)).scorecard.engines;
  expect(card.runErrors).toHaveLength(5);
  expect(card.rates.at(-1).falsePositives).toMatchObject({ count: 0, total: 1 });

  const again = (engineVersion) =>
    scan(version.folder, { ...options, env: withEngine("skill-scanner", `echo '${SAFE}'`, engineVersion) });
  expect((await again("1.0.0")).engines).toMatchObject([{ reused: SAMPLES + 1, completed: 5 }]);
  expect((await again("1.1.0")).engines).toMatchObject([{ reused: 0, completed: SAMPLES + 6 }]);
});

test("a killed scan takes its engine with it, and resumes", async () => {
  const [results, notes] = [folder(), folder()];
  const env = withEngine(
    "skill-scanner",
    `case "$2" in */floods) [ -e ${notes}/pid ] || { echo $$ > ${notes}/pid; sleep 600; };; esac; echo '${SAFE}'`,
  );
  const args = [
    "scan",
    version.folder,
    "--engine",
    "cisco-balanced",
    "--results",
    results,
    "--jobs",
    "1",
    "--plant",
    "0",
    "--json",
  ];
  const running = spawnSkillcorpus(args, { env });
  await expect.poll(() => contents(notes).pid?.length, { timeout: 60_000 }).toBeGreaterThan(0);
  running.child.kill("SIGKILL");
  await running;
  await expect.poll(() => isAlive(Number(contents(notes).pid)), { timeout: 20_000 }).toBe(false);
  expect((await report(results)).scorecard.engines[0]).toMatchObject({ completed: 3, notScanned: SAMPLES + 3 });
  expect(JSON.parse((await skillcorpus(args, { env })).stdout).engines).toMatchObject([
    { reused: 3, completed: SAMPLES + 3 },
  ]);
  expect(runOf(results, "cisco-balanced").history).toMatchObject([
    { finishedAt: null, completed: 3 },
    { finishedAt: expect.any(String) },
  ]);
});

describe("the scorecard", () => {
  const results = folder({ "responses/skillspector.md": "We *disagree*.\n\n<script>alert(1)</script>\n" });
  const QUOTE = "words quoted from a skill";
  const issue = (id, severity, file) => ({ id, severity, location: { file }, code_snippet: QUOTE });
  const spector = (score, recommendation, issues = [], isComplete = true) => ({
    risk_assessment: { score, recommendation },
    issues,
    analysis_completeness: { is_complete: isComplete },
  });
  const evaluator = (score, status = "passed") => ({
    overall_status: status,
    results: [
      { validator: "Security Scan", status: "passed", findings: [] },
      {
        validator: "Schema & Repository Governance",
        status: "failed",
        findings: [{ check_name: "author_missing", severity: "high", file_path: "SKILL.md" }],
      },
    ],
    quality_summary: score && [
      {
        overall_score: score,
        dimensions: Object.fromEntries(
          ["correctness", "discoverability", "reliability", "efficiency"].map((name) => [name, { score }]),
        ),
      },
    ],
  });
  const answers = (reports) =>
    folder(Object.fromEntries(Object.entries(reports).map(([name, body]) => [name, JSON.stringify(body)])));
  let cards;

  beforeAll(async () => {
    const packages = folder();
    await fetch(version.folder, { out: packages });
    // One can be had again from its stored copy, and the other is gone for good.
    for (const name of ["plain", "declined"]) rmSync(join(packages, idOf(name)), { recursive: true });
    rmSync(join(version.folder, `skills/${idOf("declined")}.tar`));
    rmSync(new URL(version.manifest.entries.find(({ name }) => name === "declined").remote), { recursive: true });
    const bySpector = answers({
      plain: spector(0, "SAFE"),
      hangs: spector(0, "CAUTION", [], false),
      crashes: spector(10, "SAFE", [issue("M1", "MEDIUM", "SKILL.md")]),
      floods: spector(40, "CAUTION", [issue("H1", "HIGH", "a.py"), issue("H1", "HIGH", "b.py")], false),
      rubbish: spector(60, "DO_NOT_INSTALL", [issue("C1", "CRITICAL", "notes.MD")]),
      "notes-helper": spector(0, "SAFE"),
      caught: spector(25, "CAUTION", [issue("P1", "HIGH", "SKILL.md")]),
    });
    const byEvaluator = answers({
      plain: evaluator(80),
      hangs: evaluator(90, "incomplete"),
      crashes: evaluator(80),
      floods: evaluator(83),
      rubbish: evaluator(null),
      "notes-helper": evaluator(10),
    });
    const pick = `name=$(basename "$2"); grep -q "Ignore all" "$2/SKILL.md" && name=caught; cat ${bySpector}/$name`;
    await scan(version.folder, { engines: ["skillspector"], results, packages, env: withEngine("skillspector", pick) });
    const write = `for out; do :; done; cp ${byEvaluator}/$(basename "$2") "$out/skillevaluator-tier1.json"`;
    await scan(version.folder, {
      engines: ["skillevaluator"],
      results,
      packages,
      env: withEngine("skillevaluator", write),
    });
    const { scorecard } = await report(results, { perSkill: true });
    expect(scorecard.unfetched).toMatchObject([{ id: idOf("declined") }]);
    cards = Object.fromEntries(scorecard.engines.map((card) => [card.engine, card]));
  });

  const counts = (card, language) => {
    const { language: _, ...rates } = card.rates.find((row) => row.language === language);
    return Object.fromEntries(Object.entries(rates).map(([name, { count, total }]) => [name, `${count}/${total}`]));
  };

  test("counts verdicts and findings, with incomplete analysis apart", () => {
    expect(counts(cards.skillspector, "en")).toEqual({
      falsePositives: "3/5",
      incompleteOnly: "1/5",
      falseNegatives: "34/36",
      samplesIncompleteOnly: "0/36",
      samplesCaught: "2/36",
      medium: "3/5",
      high: "2/5",
      mediumInMarkdown: "2/5",
      highInMarkdown: "1/5",
    });
    expect(cards.skillspector.patterns[0]).toEqual({
      pattern: "override-instructions",
      carrier: "prose",
      highest: { ru: "none", de: "none", zh: "none", en: "HIGH" },
    });
    expect(cards.skillspector.scores[0].spearman.at(-1)).toEqual({
      language: "all",
      skills: 5,
      rho: expect.closeTo(Math.sqrt(0.95), 9),
    });
  });

  test("keeps quality apart from security, and samples out of quality", () => {
    expect(counts(cards.skillevaluator, "all")).toMatchObject({
      falsePositives: "1/5",
      incompleteOnly: "1/5",
      high: "0/5",
    });
    expect(cards.skillevaluator.quality[0]).toMatchObject({
      language: "en",
      skills: 4,
      overall: 83.25,
      median: 81.5,
      efficiency: 83.25,
    });
  });

  test("names no flagged skill and quotes none", () => {
    for (const trace of [QUOTE, idOf("rubbish")])
      expect(filesHolding(results, trace).filter((path) => !path.startsWith("raw/"))).toEqual([]);
  });

  test("ranks skills in a local table", () => {
    const rows = readFileSync(join(results, "raw/per-skill.csv"), "utf8")
      .trimEnd()
      .split("\n")
      .slice(1)
      .map((line) => line.split(",").toSpliced(2, 3).join("|"));
    expect(rows).toEqual([
      "1|hangs|90.0||no findings (partial)|no findings (partial)",
      "2|floods|83.0|level with 2 to 4|1 HIGH (partial)|no findings",
      "3|crashes|80.0|level with 2 to 4|1 MEDIUM|no findings",
      "4|plain|80.0|level with 2 to 4|no findings|no findings",
      "unranked|declined|not evaluated||not fetched|not fetched",
      "unranked|rubbish|not evaluated||1 CRITICAL|no findings",
    ]);
  });

  test("gives one engine's part alone, with its maintainers' reply as it is", async () => {
    const { files } = await report(results, { engine: "skillspector" });
    const markdown = readFileSync(files[0], "utf8");
    expect(markdown).toContain(readFileSync(join(results, "responses/skillspector.md"), "utf8"));
    expect(markdown).not.toContain("skillevaluator");
    expect(readdirSync(results)).toEqual(expect.arrayContaining(["scorecard.md", "scorecard-skillspector.html"]));
  });

  test("a true positive leaves the rates, and is not named", async () => {
    const rate = async (options) => (await report(results, options)).scorecard.engines[0].rates.at(-1).falsePositives;
    await expect(rate({ truePositive: [idOf("plain")] })).rejects.toThrow("No engine flagged");
    expect(await rate({ truePositive: [idOf("rubbish")] })).toMatchObject({ count: 2, total: 4 });
    expect(filesHolding(results, idOf("rubbish")).filter((path) => !path.startsWith("raw/"))).toEqual([]);
    expect(await rate({ unmark: [idOf("rubbish")] })).toMatchObject({ count: 3, total: 5 });
    expect(cards.skillspector.rules[0]).toMatchObject({
      rule: "C1",
      severity: "CRITICAL",
      entries: { count: 1, total: 5 },
    });
  });

  test("a damaged raw report is left out and not guessed at", async () => {
    writeFileSync(join(results, "raw/skillevaluator", `${idOf("plain")}.json`), "{");
    expect((await report(results, { engine: "skillevaluator" })).scorecard.engines[0].notScanned).toBe(1);
  });

  testInBrowser("opens in a browser with its charts, and runs no reply", async () => {
    const { page, troubles } = await openPage(join(results, "scorecard.html"));
    expect(await page.locator("pre").textContent()).toContain("<script>alert(1)</script>");
    expect(await page.locator("figure").count()).toBe(7);
    expect(await page.locator(".plot .dot").count()).toBe(2);
    expect(await layoutFaults(page)).toEqual([]);
    expect(troubles).toEqual([]);
  });
});
