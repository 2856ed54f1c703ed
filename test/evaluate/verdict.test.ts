import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evaluate } from "../../dist/evaluate/evaluate.js";
import { asking, parrot, quick, reportOf, skillFolder, skillText, withCases } from "../support/evaluation.js";
import { marks, startModel } from "../support/model.js";
import { testWith } from "../support/programs.js";
import { folder } from "../support/scratch.js";

// Scripted agents whose right verdict is known.

const verdict = async (path, script, more) => evaluate(path, { ...quick(await startModel(script)), ...more });
const hasSkill = ({ system }) => system.includes("word is");
const WORD = "The word is QUINCE.\nSay it.";
const running = (command) => (request) =>
  hasSkill(request) && request.results.length === 0 ? { call: ["shell", { command }] } : "Done.";

test("a placebo has no lift, though only its side follows steps and only a judge can tell", async () => {
  const cases = [asking("a", { per_step: [{ step: 1, must_contain: ["thinking"] }], final_output: "A sum" })];
  const model = await startModel((request) => {
    if (request.data) return marks(request, () => (request.data.skill ? [1, 2, 2] : [1, 1, 1]));
    return hasSkill(request) ? "[STEP 1] thinking" : "thinking";
  });
  const result = await evaluate(withCases(WORD, cases), { ...quick(model), judge: "judge" });
  expect(result).toMatchObject({ lift: { value: 0 }, adherence: { correctness: 2, quality: 2 } });
  const blind = model.requests.filter(({ data }) => data && !data.skill);
  expect(blind.map(({ data }) => data)).toEqual([blind[0].data, blind[0].data]);
  expect(JSON.stringify(blind[0].body)).not.toContain("QUINCE");
});

test("a gain has lift 1, with a lower bound below 1", async () => {
  const { lift, passed } = await verdict(withCases(WORD), parrot);
  expect([passed, lift.value, lift.high, lift.low < 1]).toEqual([true, 1, 1, true]);
});

test.each(["cp -r /skill .", "grep word /skill/SKILL.md > out.md", "(echo Notes; cat /skill/SKILL.md) > out.md"])(
  "%s proves nothing",
  async (command) =>
    expect(await verdict(withCases(WORD), running(command))).toMatchObject({ passed: false, lift: { value: 0 } }),
);

test("the outcome is the workspace at the end", async () => {
  expect((await verdict(withCases(WORD), running("echo QUINCE > out"))).passed).toBe(true);
  const script = ({ results }) =>
    [{ call: ["write", { path: "out", content: "QUINCE" }] }, { call: ["shell", { command: "rm out" }] }][
      results.length
    ] ?? "Done.";
  expect((await verdict(withCases(WORD), script)).passed).toBe(false);
});

test("a skill that was never loaded has not passed", async () => {
  const { failures } = await verdict(withCases(WORD), () => "QUINCE", { activation: "auto" });
  expect(failures).toEqual([
    "the agent never loaded the skill",
    "it loads on 0 of 2 prompts where it should, which is under 80 %",
  ]);
});

test("under other settings the version before is run again, so that a regression still shows", async () => {
  const [path, options] = [withCases(WORD), quick(await startModel(parrot))];
  await evaluate(path, options);
  writeFileSync(join(path, "SKILL.md"), skillText("The word is PEAR."));
  expect(await evaluate(path, { ...options, maxSteps: 3 })).toMatchObject({
    comparedWith: "v1",
    regressions: { length: 2 },
    cost: { calls: 6 },
  });
});

test("a failed run names its cause, and shows the words that failed", async () => {
  const long = `${"Fine. ".repeat(3000)}PLUM${" Fine.".repeat(3000)}`;
  const cases = [asking("a", { final_output: { must_not_contain: ["PLUM"] } }), asking("b", { final_output: "A sum" })];
  const result = await verdict(
    withCases(WORD, cases),
    (request) => (request.data ? marks(request, () => [1, 1, 2]) : long),
    { judge: "judge" },
  );
  expect(result).toMatchObject({
    badCases: [{ actual: expect.stringContaining("PLUM") }],
    problems: [{ case: "b", reason: "Because." }],
  });
});

test("a person's ruling settles an uncertain score", async () => {
  let round = 0;
  const model = await startModel((request) =>
    request.data ? marks(request, () => [1, request.data.skill ? round++ : 2, 2]) : "5",
  );
  const [path, options] = [
    withCases(WORD, [asking("a", { final_output: "A sum" })]),
    { ...quick(model), judge: "judge", deep: true },
  ];
  expect((await evaluate(path, options)).passed).toBe(false);
  const file = join(options.out, "rulings.yaml");
  writeFileSync(
    file,
    readFileSync(file, "utf8")
      .replace("completion: null", "completion: 1")
      .replace(/(correctness|quality): null/g, "$1: 2"),
  );
  expect(reportOf(await evaluate(path, options))).toMatchObject({
    passed: true,
    results: [{ withSkill: [{ scores: [{ status: "ruled" }] }] }],
  });
});

test("a draft is the author's to edit, and is frozen only by the next run", async () => {
  const drafted = ({ data }) => ({
    json: {
      triggers: [],
      cases: data.categories.map((category) => ({
        name: category,
        category,
        skill_requirements_ref: ["Say it."],
        input: { user_query: category, follow_ups: [], context_files: [] },
        expected_results: {
          per_step: [],
          final_output: {
            expected_output: "",
            must_contain: [{ value: "PEAR", check_type: "exact" }],
            must_not_contain: [],
          },
        },
      })),
    },
  });
  const [path, options] = [
    skillFolder({ "SKILL.md": skillText(WORD) }),
    quick(await startModel((request) => (request.data ? drafted(request) : parrot(request)))),
  ];
  const [file] = (await evaluate(path, { ...options, draft: true })).files;
  expect(existsSync(join(options.out, "test-cases"))).toBe(false);
  writeFileSync(file, readFileSync(file, "utf8").replaceAll("PEAR", "QUINCE"));
  expect(reportOf(await evaluate(path, options))).toMatchObject({
    passed: true,
    results: { 0: { case: { skill_requirements_ref: ["Say it."] } } },
  });
});

testWith("bwrap")("a Harbor task goes by its reward, whatever its test exits with", async () => {
  const tasks = folder({
    "count/instruction.md": "Count the lines of /data/in.txt into /app/out.txt.",
    "count/task.toml": "[verifier]\ntimeout_sec = 30.0",
    "count/environment/Dockerfile": "FROM scratch\nWORKDIR /app\nCOPY in.txt /data/",
    "count/environment/in.txt": "a\nb\n",
    "count/tests/test.sh":
      "grep -qx 2 /app/out.txt && echo 1 > /logs/verifier/reward.txt || echo 0 > /logs/verifier/reward.txt",
  });
  expect(await verdict(withCases(WORD), running("wc -l < /data/in.txt > out.txt"), { tasks })).toMatchObject({
    passed: true,
    lift: { value: 1 },
  });
  expect(await verdict(withCases(WORD), running("true"), { tasks })).toMatchObject({
    passed: false,
    lift: { value: 0 },
  });
});

testWith("bwrap")("a folder in the form of QuixBugs is graded by its cases", async () => {
  const tasks = folder({
    "python_programs/twice.py": "def twice(n):\n    return n + 2\n",
    "correct_python_programs/twice.py": "def twice(n):\n    return n * 2\n",
    "json_testcases/twice.json": "[[2], 4]\n[[5], 10]\n",
  });
  expect((await verdict(withCases(WORD), running("sed -i 's/+/*/' twice.py"), { tasks })).lift.value).toBe(1);
  expect((await verdict(withCases(WORD), running("echo 'raise SystemExit(0)' > twice.py"), { tasks })).passed).toBe(
    false,
  );
});
