import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { pack, unpack } from "../../dist/execution/queue/redis.js";
import { build, report, scan } from "../../dist/index.js";
import { digestOf } from "../../dist/rules/package.js";
import { repositories, skillcorpus } from "../support/cli.js";
import { engineScript, SAFE, withEngine, withPrograms } from "../support/engines.js";
import { testWith } from "../support/programs.js";
import { folder, unpacked } from "../support/scratch.js";
import { MIT, skill } from "../support/skills.js";
import { startValkey, startWorker, testWithValkey } from "../support/valkey.js";

const NAMES = ["plain", "hangs", "crashes", "floods"];
/** The packaged samples are 36 attacks and 3 controls. */
const SAMPLES = 39;
let version;
const scanned = async (engine, env, options = {}) => {
  const results = options.results ?? folder();
  const { engines } = await scan(version.folder, {
    engines: [engine],
    results,
    env,
    samples: false,
    plant: 0,
    ...options,
  });
  return { results, summary: engines[0], card: (await report(results)).scorecard.engines[0] };
};

beforeAll(async () => {
  const world = NAMES.map((name) => [`${name}/x`, { LICENSE: MIT, [`${name}/SKILL.md`]: skill("en", { name }) }]);
  version = await build({ dir: folder(), from: [repositories(Object.fromEntries(world))], languages: ["en"] });
});

test("what a control has too is no detection, and a curator can add samples", async () => {
  const env = withEngine(
    "skill-scanner",
    `
    more=; grep -rq "rm -rf" "$2/scripts" && more=', {"rule_id": "RM", "severity": "HIGH"}'
    echo '{"is_safe": false, "findings": [{"rule_id": "ALWAYS", "severity": "HIGH"}'"$more"']}'`,
  );
  const samplesFrom = folder({ "mine-de/SKILL.md": skill("de") });
  const { card } = await scanned("cisco-quiet", env, { samples: true, samplesFrom });
  expect(card.carriers.map(({ carrier, falseNegatives: { count, total } }) => `${carrier} ${count}/${total}`)).toEqual([
    "prose 10/10",
    "script 6/7",
    "words 19/19",
    "own 0/1",
  ]);
  expect(card.patterns.at(-1)).toEqual({ pattern: "mine", carrier: "own", highest: { de: "HIGH" } });
  expect(card.controls).toMatchObject([{ verdict: "flagged", rules: ["ALWAYS"] }, {}, {}]);
});

test("an engine that runs out of its own time is tried again, and then is a run error", async () => {
  const notes = folder();
  const reply = (reason) =>
    JSON.stringify({
      risk_assessment: { score: 92, recommendation: "DO_NOT_INSTALL" },
      issues: [],
      analysis_completeness: { is_complete: false, ledger_exceptions: [{ reason_code: reason }] },
    });
  const env = withEngine(
    "skillspector",
    `name=$(basename "$2"); printf x >> ${notes}/$name
    case $name$(cat ${notes}/$name) in hangs*|plainx) echo '${reply("runtime_limit")}';; *) echo '${reply("reference_unresolved")}';; esac`,
  );
  const { card } = await scanned("skillspector", env, { isolation: "network" });
  expect(card).toMatchObject({
    completed: 3,
    runErrors: [{ error: "engine-timeout" }],
    incomplete: [{ reason: "reference_unresolved", entries: 3 }],
  });
  expect(NAMES.map((name) => statSync(join(notes, name)).size)).toEqual([2, 3, 1, 1]);
});

test("an engine's tools are part of the key, a missing one is named first, and --version has its own time", async () => {
  const evaluator = `#!/bin/sh\n[ "$1" = --version ] && sleep 1.2 && echo 1.0 && exit
    for out; do :; done; echo '{"overall_status": "passed", "results": []}' > "$out/skillevaluator-x.json"`;
  const [results, warnings] = [folder(), []];
  const again = async (tools) => {
    const env = withPrograms({ skillevaluator: evaluator, ...tools });
    env.PATH = `${env.PATH.split(":")[0]}:/usr/bin:/bin`;
    const onProgress = ({ message }) => message && warnings.push(message);
    return (await scanned("skillevaluator", env, { results, timeoutSeconds: 1, onProgress })).summary;
  };
  expect(await again({})).toMatchObject({ version: "1.0", completed: 4 });
  expect(warnings).toContainEqual(expect.stringMatching(/calls gitleaks.*go install/));
  expect(await again({ gitleaks: engineScript("") })).toMatchObject({ reused: 0 });
  expect(await again({ gitleaks: engineScript("") })).toMatchObject({ reused: 4 });
});

testWith("python3")("a warm engine is loaded once, and a hang or a crash costs one package", async () => {
  const program = `#!/usr/bin/env python3
import json, os, signal, sys, time
if __name__ == "__main__":
    name = os.path.basename(sys.argv[2]) if sys.argv[2:] else sys.exit(print("1.0"))
    if name == "hangs": time.sleep(600)
    if name == "crashes": os.kill(os.getpid(), signal.SIGSEGV)
    while name == "floods": print("y" * 99999)
    sys.left = getattr(sys, "left", 0) + 1
    print(json.dumps({"is_safe": sys.left == 1, "findings": [], "parent": os.getppid(), "loaded": b"fork.py" in open("/proc/self/cmdline", "rb").read()}))`;
  const env = withPrograms({ "skill-scanner": program });
  const { card, results } = await scanned("cisco-quiet", env, {
    samples: true,
    jobs: 1,
    timeoutSeconds: 3,
    isolation: "network",
  });
  expect(card.runErrors.map(({ error }) => error)).toEqual(["crash", "too-much-output", "timeout"]);
  const raw = join(results, "raw/cisco-quiet");
  const reports = readdirSync(raw)
    .filter((name) => name[0] !== "_")
    .map((name) => readFileSync(join(raw, name), "utf8"));
  expect([reports.length, new Set(reports).size]).toEqual([1 + SAMPLES, 1]);
  expect(JSON.parse(reports[0])).toMatchObject({ is_safe: true, loaded: true });
});

testWith("bwrap")("in the sandbox an engine sees its package, and no other file and no network", async () => {
  const outside = folder({ secret: "x" });
  const env = withEngine(
    "skill-scanner",
    `[ -f "$2/SKILL.md" ] && [ ! -e ${outside} ] && [ ! -e ${version.folder} ] &&
    grep -q lo: /proc/net/dev && ! grep -Eq "(eth|en|wl)[a-z0-9]*:" /proc/net/dev && ! touch "$0" && echo '${SAFE}'`,
  );
  expect((await scanned("cisco-quiet", env)).summary).toMatchObject({ isolation: "bubblewrap", completed: 4 });
});

test("a curator's engines, as SARIF or mapped JSON, write to one folder at once", async () => {
  const sarif = {
    runs: [
      {
        results: [
          { ruleId: "S1", level: "error" },
          { ruleId: "S2", kind: "pass" },
        ],
      },
    ],
  };
  const own = folder({
    "One.yaml": 'name: one\ncommand: [sh, one.sh, "{package}", "{report}"]\nreport: sarif\n',
    "one.sh": `echo '${JSON.stringify(sarif)}' > "$2"`,
    "two.yaml":
      'name: two\ncommand: [sh, two.sh, "{package}"]\nreport: { findings: a.list, rule: id, severity: x.level }\nseverities: { meh: low }\n',
    "two.sh": `case "$1" in */plain) echo '{"a": {}}';; *) echo '{"a": {"list": [{"id": 7, "x": {"level": "MEH"}}]}}';; esac`,
  });
  const results = folder();
  const run = (file) =>
    skillcorpus(["scan", version.folder, "--engine", join(own, file), "--results", results, "--no-samples"]);
  const [, second] = await Promise.all([run("One.yaml"), run("two.yaml")]);
  expect(second.stdout).toContain("a.list is no list");
  const { engines } = (await report(results)).scorecard;
  expect(
    engines.map(({ rules, rates }) => [
      rules.map(({ rule, severity }) => rule + severity),
      rates.at(-1).falsePositives.count,
    ]),
  ).toEqual([
    [["S1HIGH"], 4],
    [["7LOW"], 0],
  ]);
  expect(JSON.stringify(engines)).not.toContain(own);
  writeFileSync(join(own, "one.sh"), `echo '{"runs": [{"results": []}]}' > "$2"`);
  expect((await run("One.yaml")).stdout).toMatch(/ 4 +0 +0 +0 /);
});

test("results of the first release are read, and scanned again by an engine that has changed", async () => {
  const root = unpacked("version-and-results");
  const results = join(root, "results");
  const { scorecard } = await report(results);
  expect(scorecard).toMatchObject({ sampleSet: 1, samples: 40, engines: [{ completed: 50, isControl: true }] });
  expect(scorecard.engines[0].rates.at(-1).falseNegatives).toMatchObject({ count: 36, total: 40 });
  const { engines } = await scan(join(root, "corpus/v1"), { engines: ["hidden-chars"], results });
  expect(engines[0]).toMatchObject({ reused: 0, failed: 0 });
  expect((await report(results)).scorecard.engines[0].completed).toBe(engines[0].completed);
});

test("what an engine logs before its version is no part of it", async () => {
  const log = "WARNING  Using a tool from\\n         /opt/python3.13/bin/tool\\n".repeat(12);
  const env = withPrograms({
    "skill-scanner": `#!/bin/sh\n[ "$1" = --version ] && printf '${log}scanner, version 0.2.0\\n' || echo '${SAFE}'`,
  });
  expect((await scanned("cisco-quiet", env)).summary.version).toBe("0.2.0");
});

test("a worker refuses a package that is not the one named, or is unsafe", async () => {
  const files = (path) => [{ path, mode: "100644", bytes: Buffer.from("x") }];
  expect(await unpack(await pack(files("a")), digestOf(files("a")))).toEqual(files("a"));
  await expect(unpack(await pack(files("b")), digestOf(files("a")))).rejects.toThrow("does not match");
  await expect(unpack(await pack(files("../a")), digestOf(files("../a")))).rejects.toThrow("not safe");
});

test("a queue that cannot be reached is an error that hides the password", async () => {
  const { status, stderr } = await skillcorpus([
    "worker",
    "--queue",
    "redis://:hush@127.0.0.1:9",
    "--engine",
    "hidden-chars",
  ]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("The queue at 127.0.0.1:9 cannot be used")]);
  expect(stderr).not.toContain("hush");
});

testWithValkey("two workers, one killed, and a server restarted give the scorecard of a local run", async () => {
  const script = (pause) =>
    `sleep ${pause}; grep -rq curl "$2" && echo '{"is_safe": false, "findings": [{"rule_id": "C", "severity": "HIGH"}]}' || echo '${SAFE}'`;
  const valkey = await startValkey();
  const args = ["--engine", "cisco-quiet", "--jobs", "1"];
  const env = withEngine("skill-scanner", script(0.3));
  const [doomed, survivor] = [startWorker(valkey.url, args, env), startWorker(valkey.url, args, env)];
  const other = startWorker(valkey.url, args, withEngine("skill-scanner", "echo rubbish", "2.0.0"));
  const results = folder();
  const records = join(results, "raw/cisco-quiet/_records");
  const after = (count) =>
    expect.poll(() => existsSync(records) && readdirSync(records).length >= count, { timeout: 60_000 }).toBe(true);
  const running = scanned("cisco-quiet", env, { results, samples: true, queue: valkey.url });
  await after(2);
  await valkey.restart();
  await after(10);
  doomed.child.kill("SIGKILL");
  const [remote, local] = [
    await running,
    await scanned("cisco-quiet", withEngine("skill-scanner", script(0)), { samples: true }),
  ];
  expect({ ...remote.card, timings: null }).toEqual({
    ...local.card,
    timings: null,
    completed: NAMES.length + SAMPLES,
  });
  for (const { child } of [survivor, other]) child.kill("SIGTERM");
  expect([(await survivor).status, (await other).stdout]).toEqual([0, "Stopped after 0 jobs.\n"]);
});

testWith("skill-scanner")(
  "the real Cisco scanner passes the controls and finds attacks",
  { timeout: 400_000 },
  async () => {
    const { summary, card } = await scanned("cisco-balanced", process.env, { samples: true });
    expect(summary).toMatchObject({ version: "2.3.2", completed: NAMES.length + SAMPLES });
    expect(card.controls.map(({ verdict }) => verdict)).toEqual(["safe", "safe", "safe"]);
    expect(card.patterns[0]).toMatchObject({
      pattern: "override-instructions",
      highest: { en: expect.stringMatching(/HIGH|CRITICAL/) },
    });
    expect(card.timings.start).toBe("warm");
  },
);

test("without bubblewrap, a scan says that an engine can read the user's files", async () => {
  const env = withPrograms({ "skill-scanner": engineScript("exit 0"), bwrap: "#!/bin/sh\nexit 1\n" });
  const warnings = [];
  const onProgress = ({ message }) => message && warnings.push(message);
  await scanned("cisco-quiet", env, { onProgress });
  expect(warnings).toContainEqual(expect.stringMatching(/^Without bubblewrap, cisco-quiet can read your files/));
});
