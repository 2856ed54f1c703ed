import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evaluate } from "../../dist/evaluate/evaluate.js";
import { skillcorpus } from "../support/cli.js";
import { asking, parrot, quick, reportOf, skillText, WORD_CASES, withCases } from "../support/evaluation.js";
import { git } from "../support/git.js";
import { marks, startModel } from "../support/model.js";
import { contents, folder } from "../support/scratch.js";

// What a pull request must get past, with scripted agents.

const WORD = "The word is QUINCE.";
const prompts = (stem, count, should_trigger) =>
  Array.from({ length: count }, (_, at) => ({ query: `${stem} ${at}`, should_trigger }));
const TRIGGERS = [...prompts("Add", 6, true), ...prompts("Paint", 10, false)];
const withProbes = () =>
  withCases(WORD, WORD_CASES, { "evals/cases.json": JSON.stringify({ cases: WORD_CASES, triggers: TRIGGERS }) });

/** An agent that loads the skill that `choose` names, and then says the word that the skill gave it. */
const choosing = (choose) => (request) => {
  const name = request.results.length === 0 && choose(request);
  return name ? { call: ["load_skill", { name }] } : parrot({ system: request.results.join() });
};
const loadingOn = (pattern) =>
  choosing(({ user, system }) => system.includes("- sums:") && pattern.test(user) && "sums");
const auto = async (script) => ({ ...quick(await startModel(script)), activation: "auto" });

test.each([
  [/Question|Add/, []],
  [/Question|Add [0-4]|Paint [01]/, []],
  [/./, ["it loads on 10 of 10 prompts where it should not, which is over 20 %"]],
  [/Question|Add|Paint [0-2]/, ["it loads on 3 of 10 prompts where it should not, which is over 20 %"]],
  [/Question|Add 0/, ["it loads on 1 of 6 prompts where it should, which is under 80 %"]],
])("a skill that loads on %s fails for %j", async (pattern, failures) => {
  expect(await evaluate(withProbes(), await auto(loadingOn(pattern)))).toMatchObject({
    passed: failures.length === 0,
    failures,
  });
});

test("an error of check fails a skill that works, and so does a lift below the floor", async () => {
  const options = quick(await startModel(parrot));
  const broken = withCases(WORD, WORD_CASES, { "SKILL.md": skillText(WORD).replace("Use when", "Use: when") });
  expect((await evaluate(broken, options)).failures).toEqual(["check finds an error (invalid-yaml)"]);
  const needless = { ...quick(await startModel(() => "QUINCE")), minLift: 0.1 };
  expect((await evaluate(withCases(WORD), needless)).failures).toEqual(["the lift of 0.00 is below 0.1"]);
});

/** The judge finds the method followed less well in a sloppy version, which is a regression and no bad case. */
const judging = (request) =>
  request.data ? marks(request, () => [1, 2, request.data.skill?.includes("Sloppy") ? 1 : 2]) : "5";
const JUDGED = [asking("a", { final_output: "A sum" })];

test("a regression still fails after a second push, until it is mended", async () => {
  const [path, options] = [withCases(WORD, JUDGED), { ...quick(await startModel(judging)), judge: "judge" }];
  const outcomes = [];
  for (const body of [WORD, "Sloppy words.", "Sloppy words, and a new line.", "Tidy words again."]) {
    writeFileSync(join(path, "SKILL.md"), skillText(body));
    const { failures, comparedWith } = await evaluate(path, options);
    outcomes.push([comparedWith, ...failures]);
  }
  expect(outcomes).toEqual([[null], ["v1", "regressions: 1"], ["v1", "regressions: 1"], ["v1"]]);
});

function repositoryOf(names, cases = JUDGED) {
  const root = folder(
    Object.fromEntries(
      names.flatMap((name) => [
        [`skills/${name}/SKILL.md`, skillText(WORD).replace("sums", name)],
        [`skills/${name}/evals/cases.json`, JSON.stringify({ cases })],
      ]),
    ),
  );
  for (const args of [["init"], ["add", "."], ["commit", "--message", "First"]]) git(root, args);
  return root;
}

test("skills are evaluated below a folder that is itself named evals", async () => {
  const files = Object.entries(contents(join(repositoryOf(["sums", "means"], WORD_CASES), "skills")));
  const root = folder(Object.fromEntries(files.map(([path, bytes]) => [`evals/repo/${path}`, bytes])));
  const { skills } = await evaluate(join(root, "evals/repo"), quick(await startModel(parrot)));
  expect(skills.map(({ passed }) => passed)).toEqual([true, true]);
});

test("a baseline is a git ref or a folder, needs no workspace, and only what changed is run", async () => {
  const root = repositoryOf(["sums", "means", "modes"]);
  const older = folder(contents(join(root, "skills")));
  const model = await startModel(judging);
  const run = (path, baseline) => evaluate(join(root, path), { ...quick(model), judge: "judge", baseline });
  writeFileSync(join(root, "skills/sums/SKILL.md"), skillText("Sloppy words."));
  writeFileSync(join(root, "skills/means/SKILL.md"), skillText("Tidy words.").replace("sums", "means"));
  for (const baseline of ["HEAD", older]) {
    const { passed, skills, unchanged } = await run("skills", baseline);
    expect([passed, unchanged]).toEqual([false, [join(root, "skills/modes")]]);
    expect(skills).toMatchObject([
      { skill: { name: "means" }, passed: true, comparedWith: baseline },
      { skill: { name: "sums" }, failures: ["regressions: 1"] },
    ]);
  }
  expect(await run("skills/sums")).toMatchObject({ passed: true, comparedWith: null });
  await expect(run("skills/sums", "nowhere")).rejects.toThrow("neither a folder nor a commit");
});

test("the folder's name counts inside a repository, and not for a download", async () => {
  const root = repositoryOf(["means"], WORD_CASES);
  const [inside, download] = [join(root, "skills/means"), folder(contents(withCases(WORD)))];
  writeFileSync(join(inside, "SKILL.md"), skillText(WORD));
  const model = await startModel(parrot);
  expect((await evaluate(inside, quick(model))).failures).toEqual(["check finds an error (name-not-folder)"]);
  expect((await evaluate(download, quick(model))).failures).toEqual([]);
});

test("its rivals are its siblings, and a case for a sibling is scored as such", async () => {
  const forSibling = asking("c", { final_output: "Should defer to the means skill." });
  const root = repositoryOf(["sums", "means"], [...WORD_CASES, forSibling]);
  const model = await startModel(
    choosing(({ user, system }) =>
      user === "Question c" ? "means" : user.startsWith("Question") && system.includes("- sums:") && "sums",
    ),
  );
  const result = await evaluate(join(root, "skills/sums"), { ...quick(model), activation: "auto" });
  expect(result).toMatchObject({
    passed: true,
    triggers: { recall: { total: 2 }, toSiblings: { count: 1, total: 1 } },
  });
  for (const { system } of model.requests) expect(system).toMatch(/^(?![^$]*knitting)[^$]*- means:/);
});

test("--triggers-only runs no case, and passes nothing off as a full run", async () => {
  const options = await auto(loadingOn(/Add/));
  const result = await evaluate(withProbes(), { ...options, triggersOnly: true });
  expect([result.passed, result.lift, reportOf(result).results]).toEqual([true, null, []]);
  expect(existsSync(join(options.out, "reports/v1/report.json"))).toBe(false);
});

test("a better description is drafted from some probes and judged on the others", async () => {
  const agent = choosing(({ user, system }) => system.includes("adding up") && user.startsWith("Add") && "sums");
  const draft = ({ data }) => ({
    json: { explanation: "Too vague.", skill_md: `${data.skill.replace("a sum", "adding up")}Smuggled.` },
  });
  const model = await startModel((request) => (request.data ? draft(request) : agent(request)));
  const path = withProbes();
  const before = contents(path);
  const options = { ...quick(model), activation: "auto", triggersOnly: true, improve: true };
  const { betterDescription: better, notImproved } = await evaluate(path, options);
  expect(better).toMatchObject({ isBetter: true, before: { count: 5, total: 8 }, after: { count: 8, total: 8 } });
  expect(notImproved).toEqual(["No case was run, so the instructions stay."]);
  const at = model.requests.findIndex(({ data }) => data);
  const seen = model.requests[at].data.badCases.map(({ prompt }) => prompt);
  expect(model.requests.slice(at + 1).filter(({ user }) => seen.includes(user))).toEqual([]);
  expect(readFileSync(join(better.folder, "SKILL.md"), "utf8")).toBe(skillText(WORD).replace("a sum", "adding up"));
  expect(contents(path)).toEqual(before);
});

test("--improve says why it leaves a sound skill alone", async () => {
  const { notImproved } = await evaluate(withProbes(), { ...(await auto(loadingOn(/Question|Add/))), improve: true });
  expect(notImproved).toEqual([expect.stringMatching(/instructions stay/), expect.stringMatching(/description stays/)]);
});

test("each assertion has its own result and evidence", async () => {
  const semantic = ["Names the total", "Shows the work"].map((value) => ({ value, check_type: "semantic" }));
  const cases = [asking("a", { final_output: { must_contain: ["5", ...semantic], must_not_contain: ["total"] } })];
  const judge = (request) => {
    const { json } = marks(request, () => [1, 1, 2]);
    const assertions = [1, 2].map((number) => ({ number, passed: number === 1, evidence: `Quote ${number}` }));
    return { json: { steps: json.steps.map((step) => ({ ...step, assertions })) } };
  };
  const model = await startModel((request) => (request.data ? judge(request) : "The total is 5."));
  const result = await evaluate(withCases(WORD, cases), { ...quick(model), judge: "judge" });
  expect(reportOf(result).results[0].withSkill[0].scores[0].assertions).toMatchObject([
    { passed: true, evidence: expect.stringContaining("5") },
    { assertion: expect.stringContaining("Names the total"), passed: true, evidence: "Quote 1" },
    { passed: false, evidence: "Quote 2" },
    { passed: false, evidence: expect.stringContaining("total") },
  ]);
  expect(readFileSync(result.files[0], "utf8")).toContain("Quote 2");
});

test("a dry run needs no model and no folder, gives tokens, and writes nothing", async () => {
  const cwd = repositoryOf(["sums", "means"]);
  const { status, stdout } = await skillcorpus(["evaluate", "skills", "--dry-run"], { cwd });
  expect([status, stdout, git(cwd, ["status", "--short", "--ignored"])]).toEqual([
    0,
    expect.stringContaining("tokens"),
    "",
  ]);
});
